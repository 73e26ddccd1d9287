def check_error_count(actual, expected, messages, texts, threshold):
    """Return a message if `actual` has more wrong labels than `expected` allows, else None.

    For real messages, which always allow some errors, it gives the error count but never identifies the texts.
    """
    labels, max_errors = expected
    if not isinstance(actual, list | tuple) or len(actual) != len(texts) or not set(actual) <= {"spam", "ham"}:
        return f'Return a list with "spam" or "ham" for each text: {len(texts)} in all.'
    wrong_indexes = [index for index, label in enumerate(labels) if actual[index] != label]
    if wrong_indexes and not max_errors:
        index = wrong_indexes[0]
        return f'It calls "{texts[index]}" {actual[index]}, but the recipe gives {labels[index]}.'
    if len(wrong_indexes) > max_errors:
        return (
            f"It labels {len(wrong_indexes)} of the {len(texts)} texts wrongly. Here at most {max_errors} may be wrong."
        )
    return None
