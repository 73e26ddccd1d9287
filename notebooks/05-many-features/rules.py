"""Probes that check the result's type: the comparison accepts a list for an array, but the next task does not."""


def reject_list(result):
    if isinstance(result, list | tuple):
        raise TypeError("the answer holds a plain list where the task asks for a numpy array. `np.array` makes one.")


def call_expecting_array(function, *arguments):
    result = function(*arguments)
    reject_list(result)
    return result


def call_expecting_arrays(function, *arguments):
    result = function(*arguments)
    for item in result if isinstance(result, list | tuple) else []:
        reject_list(item)
    return result
