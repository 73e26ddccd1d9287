"""Which back end a lesson gets, on a simulated computer without Landlock."""

from dataclasses import replace

import pytest
import typer.testing

from beadbox import cli
from beadbox.core.errors import NoSandboxError
from beadbox.core.settings import Limits
from beadbox.execution import sandbox
from beadbox.execution.backends import create_backend, describe_environment, select_backend
from beadbox.execution.preloading import find_imported_modules
from beadbox.execution.protocol import BackendConfig
from fault_injection import write_course

CONFIG = BackendConfig([], Limits())


@pytest.fixture(autouse=True)
def remove_landlock(monkeypatch):
    monkeypatch.setattr(sandbox, "get_unavailable_reason", lambda: "there is no sandbox")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import a, b.c as d\nfrom e.f import g, h", {"a", "b", "e"}),
        ("try: import a\nexcept: pass; import b  # import c", {"a", "b"}),
        ("%matplotlib inline\nfrom . import a\n# we import data\nprint('import b')", set()),
    ],
)
def test_imports_are_found(code, expected):
    assert find_imported_modules(code) == expected


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"required_modules": frozenset({"seaborn", "numpy", "math"})}, "needs seaborn, which"),
        ({"required_modules": frozenset({"multiprocessing"})}, "needs multiprocessing"),
        ({"interpreter": "python3"}, "names an interpreter"),
        ({"limits": Limits(processes=1)}, "allows processes"),
        ({"name": "process"}, "there is no sandbox"),
    ],
)
def test_no_back_end_starts_without_a_sandbox_unless_it_is_trusted(changes, reason):
    with pytest.raises(NoSandboxError, match=reason):
        create_backend(replace(CONFIG, **changes))


def test_trust_or_a_module_that_exists_nowhere_does_not_remove_the_sandbox():
    config = replace(CONFIG, is_trusted=True, required_modules=frozenset({"helpers", "sklearn", "PIL"}))
    assert select_backend(config) == "wasm"
    assert describe_environment(config) != describe_environment(replace(config, name="process"))


def test_a_missing_library_is_named_in_the_question(tmp_path):
    write_course(tmp_path, {"x": ("import openpyxl\nx = 1", "assert x == 1")}, {"ana": {}})
    arguments = ["grade", "ps1", "--course", str(tmp_path)]
    refused = typer.testing.CliRunner().invoke(cli.app, arguments, input="n\n")
    assert "needs openpyxl" in refused.stderr and "Nothing was graded" in str(refused.exception)
    assert not (tmp_path / "autograded").exists()
    assert "Mean so far: 1.0 of 1" in typer.testing.CliRunner().invoke(cli.app, arguments, input="y\n").stdout
