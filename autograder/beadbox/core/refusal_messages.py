"""The operations that the sandbox refuses, by diagnostic code. Each completes "Its code tried to ...".

Workers import this module, so it supports Python 3.10.
"""

REFUSAL_TEMPLATES = {
    "refused-network": "use the network",
    "refused-subprocess": "start another program",
    "refused-signal": "signal another program",
    "refused-registry": "change the Windows registry",
    "refused-read": "read {target}",
    "refused-write": "change {target}",
    "refused-line": "run `{target}`",
    "refused-in-child": "use a file or socket in a child process",
    "refused-unknown": "access a file or make a system call",
}
REFUSAL_PREFIX = "While it is graded, a notebook may not "
REFUSAL_ADVICE = {"refused-subprocess": " A teacher can allow it with `processes` under [limits] in beadbox.toml."}


def format_refusal_message(code: str, target: str) -> str:
    """Return the message of the PermissionError that a submission gets."""
    return f"{REFUSAL_PREFIX}{REFUSAL_TEMPLATES[code].format(target=target)}.{REFUSAL_ADVICE.get(code, '')}"
