"""Findings as a code and parameters. Logic reads the code, and only `render_diagnostic` produces text."""

import string
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .messages import TEMPLATES


@dataclass(frozen=True)
class Diagnostic:
    code: str
    parameters: "dict[str, str | int | float | Diagnostic | list[str | Diagnostic] | None]" = field(hash=False)


def create_diagnostic(code: str, /, **parameters: Any) -> Diagnostic:
    return Diagnostic(code, parameters)


def wrap_text(text: str) -> Diagnostic:
    """Return a diagnostic for a sentence that a lesson's author wrote."""
    return Diagnostic("text", {"text": text})


@dataclass
class DiagnosticFormatter(string.Formatter):
    """Renders nested diagnostics, and adds the format specifications `plural`, `names` and `join:SEPARATOR`."""

    templates: Mapping[str, str]

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Diagnostic):
            return self.vformat(self.templates[value.code], (), value.parameters).rstrip(" ")
        if format_spec == "plural":
            return "" if value == 1 else "s"
        if format_spec == "names":
            return " and ".join(f"`{name}`" for name in value)
        if format_spec.startswith("join:"):
            return format_spec.removeprefix("join:").join(self.format_field(item, "") for item in value)
        return "" if value is None else format(value, format_spec)


def render_diagnostic(diagnostic: Diagnostic, templates: Mapping[str, str] = TEMPLATES) -> str:
    return DiagnosticFormatter(templates).format_field(diagnostic, "")
