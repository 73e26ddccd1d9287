def check_accuracy(actual, expected, train, patients):
    if not isinstance(actual, list | tuple) or len(actual) != len(expected):
        return f"It should give a list with one answer for each of the {len(expected)} patients."
    if any(predicted not in (0, 1) for predicted in actual):
        return "Each answer should be 1 or 0."
    correct_count = sum(predicted == label for predicted, label in zip(actual, expected, strict=True))
    min_correct_count = 40 if len(patients) == len(train) else 18  # of 60 training rows, or of 30 held-out rows
    if correct_count >= min_correct_count:
        return None
    summary = (
        "is wrong far more often than a coin"
        if 3 * correct_count <= len(expected)
        else f"does not reach {min_correct_count}"
    )
    return f"It {summary}: it is right on {correct_count} of {len(expected)} patients."
