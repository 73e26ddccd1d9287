"""Removing the regions of a cell that nbgrader's delimiters mark: solutions, hidden tests and mark schemes."""

CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def replace_regions(source: str, begin: str, end: str, stub: str | None = None) -> tuple[str, list[str]]:
    """Return `source` with `stub`, or nothing, instead of each region; and the lines that were inside the regions."""
    kept_lines, removed_lines, is_inside = list[str](), list[str](), False
    for line in source.split("\n"):
        if begin in line:
            is_inside, indent = True, line[: len(line) - len(line.lstrip())]
            kept_lines += [] if stub is None else [indent + stub_line for stub_line in stub.split("\n")]
        elif end in line:
            is_inside = False
        else:
            (removed_lines if is_inside else kept_lines).append(line)
    if is_inside:
        raise ValueError(f"a cell has {begin} and no {end}")
    return "\n".join(kept_lines), removed_lines
