"""Changing `beadbox.toml` while keeping its comments and layout."""

import contextlib
from collections.abc import Iterator, MutableMapping
from typing import Any

import tomlkit

from beadbox.core.course import Course
from beadbox.core.files import write_file
from beadbox.core.settings import SETTINGS_FILE_NAME

type SettingsTable = MutableMapping[str, Any]


@contextlib.contextmanager
def edit_settings(course: Course) -> Iterator[SettingsTable]:
    """Yield the settings as a document, and write it if it has changed. `course.settings` stays cached."""
    path = course.root / SETTINGS_FILE_NAME
    text = path.read_text("utf-8-sig").replace("\xa0", " ") if path.is_file() else ""
    yield (document := tomlkit.parse(text))
    if (new_text := document.as_string()) != text:
        write_file(path, new_text)


def set_table(document: SettingsTable, name: str, values: dict[str, Any]) -> None:
    """Replace the top-level table `name`, in whichever of TOML's forms it was written, by `values`."""
    if name in document and document[name].unwrap() == values:
        return
    document.pop(name, None)
    if values:
        document[name] = values
