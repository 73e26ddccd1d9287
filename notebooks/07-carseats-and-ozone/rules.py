import math


def check_volume_error(actual, expected, felled, standing):
    if not isinstance(actual, list | tuple) or len(actual) != len(expected):
        return f"Return one volume for each of the {len(expected)} standing trees."
    relative_error = sum(abs(estimate - volume) for estimate, volume in zip(actual, expected, strict=True)) / sum(
        expected
    )
    if not math.isfinite(relative_error):
        return "Some of your volumes are infinite, or not numbers."
    if relative_error > 0.05:
        return f"Your misses add up to {100 * relative_error:.3g}% of the timber. They may be 5% at most."
    return None
