def check_accuracy(actual, expected, messages, texts):
    """Return an error message, or None if `actual` is accurate enough. The message reveals no held-out label."""
    labels, min_percent = expected
    if not isinstance(actual, list | tuple) or len(actual) != len(texts):
        return f"Return a list with one folder for each text: {len(texts)} in all."
    if not set(actual) <= {folder for _, folder in messages}:
        return "It chose a folder that is not in `messages`."
    correct_count = sum(predicted == folder for predicted, folder in zip(actual, labels, strict=True))
    if 100 * correct_count < min_percent * len(texts):
        return f"It sorts {correct_count} of these {len(texts)} messages correctly, which is less than {min_percent}%."
    return None
