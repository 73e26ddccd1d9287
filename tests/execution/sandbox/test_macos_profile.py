"""The text of the Seatbelt profile. These tests do not run it, and it has never run on macOS."""

import re

import pytest

macos = pytest.importorskip("beadbox.execution.sandbox.macos", reason="Windows has no `resource` module")


def parse_rules(profile):
    """Return the top-level S-expressions of `profile` as nested lists."""
    stack = [[]]
    for token in re.findall(r'"(?:\\.|[^"\\])*"|[()]|[^\s()]+', profile):
        if token == "(":
            stack.append([])
        else:
            item = stack.pop() if token == ")" else token.strip('"')
            stack[-1].append(item)
    (rules,) = stack
    return rules


@pytest.mark.parametrize("allows_subprocesses", [False, True])
def test_the_profile_hides_other_processes(tmp_path, allows_subprocesses):
    path_policy = macos.PathPolicy([], allows_subprocesses)
    rules = parse_rules(macos.format_profile(path_policy, tmp_path / 'a "b" (c)', allows_subprocesses))
    ((_, _, *filters),) = [rule for rule in rules if "sysctl-read" in rule]
    assert filters and all(isinstance(item, list) for item in filters)
    names = {value for kind, value in filters if kind == "sysctl-name"}
    prefixes = tuple(value for kind, value in filters if kind != "sysctl-name")
    sysctls = "hw.ncpu", "kern.osrelease", "kern.procargs", "kern.procargs2", "kern.proc.all", "kern.proc.pid.1"
    assert [name for name in sysctls if name in names or name.startswith(prefixes)] == ["hw.ncpu", "kern.osrelease"]
    # The last matching rule decides.
    process_rules = [rule for rule in rules if "process-info*" in rule]
    assert process_rules == [["deny", "process-info*"], ["allow", "process-info*", ["target", "self"]]]
