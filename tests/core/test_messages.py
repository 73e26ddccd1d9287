"""Diagnostics and their templates. The source is checked statically, because many codes are used only on rare paths."""

import ast
import itertools
import json
import string
from collections import Counter
from typing import NamedTuple

import msgspec
import pytest

from beadbox.core import messages
from beadbox.core.messages import TEMPLATES, render_message
from beadbox.core.refusal_messages import format_refusal_message
from beadbox.core.results import Result
from beadbox.core.settings import Limits
from beadbox.execution.sandbox.audit import EVENTS_BY_CODE
from beadbox.gradebook.database import Gradebook
from beadkit.diagnosis.messages import EDIT_TEMPLATES
from beadkit.diagnosis.relations import LIST_RELATIONS, NUMBER_RELATIONS
from beadkit.diagnostics import create_diagnostic, wrap_text
from beadkit.verdict import STOP_CODES
from nbgrader_course import create_answer_cell, create_test_cell, grade_class
from support import CHECKOUT, ENTROPY, create_solved_notebook, get_task, run_beadbox, write_submission

SOURCE_DIRECTORY = CHECKOUT / "autograder"
# Each callable that takes a code, with the index of that argument and the parameters that it adds itself.
FACTORIES = {
    "create_diagnostic": (0, set()),
    "Diagnostic": (0, set()),
    "UnreadableFileError": (0, set()),
    "_add_note": (1, set()),
    "_create_mismatch": (0, {"subject"}),
    "Refusal": (0, {"target"}),
}
LIMIT_CODES = {f"{prefix}-{limit}" for prefix in ("exceeded", "hint") for limit in Limits.__struct_fields__}
# The codes of the calls that `resolve_strings` cannot resolve, by top-level function or class.
COMPUTED_CODES = {
    "AuditHook": set(EVENTS_BY_CODE),
    "diagnose_worker_stop": LIMIT_CODES & TEMPLATES.keys(),  # it skips a code that has no template
    "diagnose_exception": set(STOP_CODES.values()),
    "_relate_lists": set(LIST_RELATIONS),
    "_relate_numbers": set(NUMBER_RELATIONS),
    "_find_cause": {f"edit-{kind}" for kind in EDIT_TEMPLATES},
    "decode_refusals": set(),  # it only decodes the code of a `Refusal`
}
FORMAT_LIKE_TEXTS = ["{", "}", "{}", "{0}", "{{text}}", "{text}", "{text!r:>99}", "{count:plural}", "%s %(text)s"]


class CallSite(NamedTuple):
    location: str
    definition_name: str
    codes: set[str] | None  # None if they cannot be resolved
    parameter_names: set[str]


def get_callee_name(node):
    return ast.unparse(node).rpartition(".")[2]


def collect_assignments(nodes):
    """Return the expression that `nodes` assign to each name, or an `ast.List` of them if there are several."""
    bindings = {}
    for node in nodes:
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                pairs = zip(targets, values, strict=False)
            case ast.Assign([target], value):
                pairs = [(target, value)]
            case _:
                continue
        for target, value in pairs:
            name = ast.unparse(target)
            bindings[name] = ast.List([bindings[name], value]) if name in bindings else value
    return bindings


def bind_loop_variables(generator, bindings):
    """Return the values of the variables of `for key, value in table.items()`, where `table` is a dict literal."""
    match generator.target, generator.iter:
        case ast.Tuple([ast.Name(key), ast.Name(value)]), ast.Call(ast.Attribute(ast.Name(name), "items")):
            if isinstance(table := bindings.get(name), ast.Dict):
                return {key: ast.List(table.keys), value: ast.List(table.values)}
    return dict.fromkeys(node.id for node in ast.walk(generator.target) if isinstance(node, ast.Name))


def find_calls(node, bindings):
    """Yield each call in `node` with the bindings that are visible there. An unknown value is None."""
    if isinstance(node, ast.FunctionDef):
        bindings = bindings | collect_assignments(ast.walk(node))
    for generator in getattr(node, "generators", []):
        bindings = bindings | bind_loop_variables(generator, bindings)
    if isinstance(node, ast.Call):
        yield node, bindings
    for child in ast.iter_child_nodes(node):
        yield from find_calls(child, bindings)


def resolve_strings(node, bindings):
    """Return every string that the expression `node` can evaluate to. Raise LookupError if they are unknown."""
    match node:
        case ast.Constant(str(text)):
            return {text}
        case ast.Name(name):
            return resolve_strings(bindings[name], bindings)
        case ast.FormattedValue(value):
            return resolve_strings(value, bindings)
        case ast.IfExp(_, body, orelse):
            return resolve_strings(body, bindings) | resolve_strings(orelse, bindings)
        case ast.List(items):
            return {*resolve_strings(item, bindings) for item in items}
        case ast.JoinedStr(parts):
            return set(map("".join, itertools.product(*(resolve_strings(part, bindings) for part in parts))))
    raise LookupError(node)


def get_parameter_names(call, bindings):
    """Return the names of the keyword arguments of `call`, and the keys of the dict literals that it passes."""
    unpacked = [bindings.get(ast.unparse(keyword.value)) for keyword in call.keywords if not keyword.arg]
    keys = [*node.keys for node in [*call.args, *unpacked] if isinstance(node, ast.Dict)]
    return {keyword.arg for keyword in call.keywords if keyword.arg} | {key.value for key in keys}


def find_call_sites(path, statement, module_bindings):
    """Yield each call in the top-level `statement` to a member of `FACTORIES`, or to a partial of a member."""
    for call, bindings in find_calls(statement, module_bindings):
        callee_name, parameter_names = get_callee_name(call.func), set()
        match bindings.get(callee_name):
            case ast.Call(callee, [factory]) as partial if get_callee_name(callee) == "partial":
                callee_name, parameter_names = get_callee_name(factory), get_parameter_names(partial, bindings)
        if callee_name in FACTORIES:
            code_index, implicit_names = FACTORIES[callee_name]
            try:
                codes = resolve_strings(call.args[code_index], bindings)
            except LookupError:
                codes = None
            parameter_names |= implicit_names | get_parameter_names(call, bindings)
            location = f"{path.relative_to(SOURCE_DIRECTORY)}:{call.lineno}"
            yield CallSite(location, getattr(statement, "name", ""), codes, parameter_names)


@pytest.fixture(scope="module")
def call_sites():
    sites = []
    for path in sorted(SOURCE_DIRECTORY.rglob("*.py")):
        statements = ast.parse(path.read_bytes()).body
        bindings = collect_assignments(statements)
        sites += [*find_call_sites(path, statement, bindings) for statement in statements]
    return sites


def get_codes(site):
    return COMPUTED_CODES.get(site.definition_name, set()) if site.codes is None else site.codes


def get_field_names(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name is not None}


def test_only_factories_and_the_listed_definitions_pass_a_computed_code(call_sites):
    """If this fails, add the new definition to `FACTORIES` or `COMPUTED_CODES`, so that its codes are checked."""
    definition_names = {site.definition_name for site in call_sites if site.codes is None}
    assert definition_names - FACTORIES.keys() == COMPUTED_CODES.keys()


def test_every_code_has_a_template(call_sites):
    assert [(site.location, code) for site in call_sites for code in get_codes(site) - TEMPLATES.keys()] == []


def test_every_call_passes_all_fields_of_its_template(call_sites):
    missing_fields = [
        (site.location, code, field_name)
        for site in call_sites
        for code in get_codes(site) & TEMPLATES.keys()
        for field_name in get_field_names(TEMPLATES[code]) - site.parameter_names
    ]
    assert missing_fields == []


def test_every_template_is_used(call_sites):
    assert TEMPLATES.keys() - {*get_codes(site) for site in call_sites} == set()


def test_no_code_is_in_two_tables():
    tables = [table for name, table in vars(messages).items() if name.endswith("_TEMPLATES")]
    table_counts = Counter([*table for table in tables])
    assert table_counts == dict.fromkeys(TEMPLATES, 1)


@pytest.mark.parametrize("text", FORMAT_LIKE_TEXTS)
def test_format_syntax_in_a_parameter_is_rendered_literally(text):
    nested = create_diagnostic("not-graded", causes=[text, wrap_text(text)])
    assert render_message(wrap_text(text)) == text
    assert render_message(nested) == f"Not marked: {text}; {text}."
    assert render_message(create_diagnostic("names", names=[text, text])) == f"`{text}` and `{text}`"
    assert f"may not read {text}." in format_refusal_message("refused-read", text)


def assert_diagnostics_render_to_stored_text(result):
    assert list(map(render_message, result.diagnostics)) == result.notes
    for task in result.tasks:
        assert " ".join(map(render_message, task.diagnostics)) == task.message
        assert (render_message(task.reason_diagnostic) if task.reason_diagnostic else "") == task.reason


def test_the_diagnostics_of_a_lesson_result_render_to_its_text_after_decoding(course, lessons):
    lesson = lessons(ENTROPY)
    answers_by_student = {
        "known-mistake": {"surprise": "def surprise(p): return math.log(1 / p)"},
        "wrong-key": {"counts": "def counts(labels): return {'{0}': 1}"},
        "exception": {"surprise": "def surprise(p): raise ValueError('{text} {0:>9}')"},
        "over-limit": {"loaded_die": "def loaded_die(sixes): return range(10**11)"},
        "missing-library": {"surprise": "from absent_library import log2\ndef surprise(p): return -log2(p)"},
        "invalid-choice": {"doubled_box": "doubled_box = 'A or C'"},
    }
    for student, answers in answers_by_student.items():
        write_submission(course, ENTROPY, student, create_solved_notebook(lesson, **answers))
    write_submission(course, ENTROPY, "blank", lesson.release)
    write_submission(course, ENTROPY, "unreadable", "{", "{file}.ipynb")
    write_submission(course, ENTROPY, "known-mistake", create_solved_notebook(lesson, surprise=""), "copy.ipynb")

    output = run_beadbox("grade", ENTROPY, "--json", cwd=course.root).stdout
    results = {result.id: result for result in msgspec.convert(json.loads(output)["students"], list[Result])}
    with Gradebook.open(course) as gradebook:
        stored_results = [
            gradebook.results.read_mirrored_result(ENTROPY, student)
            for student in gradebook.results.read_results(ENTROPY)
        ]
    assert len(results) == len(stored_results) == 8
    for result in [*results.values(), *stored_results]:
        assert_diagnostics_render_to_stored_text(result)
    assert "ValueError: {text} {0:>9}" in get_task(results["exception"], "surprise").message
    assert get_task(results["known-mistake"], "surprise").reason.startswith("The answer is")
    assert "{file}.ipynb is damaged" in results["unreadable"].notes[0]


def test_the_diagnostics_of_an_nbgrader_result_render_to_its_text_after_decoding(tmp_path):
    def create_notebook(source):
        return [create_answer_cell(source), create_test_cell("assert x > 0, '{x:>9}'\nx", points=2)]

    sources = {"wrong": "x = 0", "partial-credit": "x = 0.5", "exception": "x = int('{text}')"}
    submissions = {student: create_notebook(source) for student, source in sources.items()}
    results = msgspec.convert(grade_class(tmp_path, create_notebook("x = 2"), submissions), dict[str, Result])
    for result in results.values():
        assert_diagnostics_render_to_stored_text(result)
    assert results["wrong"].tasks[0].reason == "{x:>9}"
    assert results["partial-credit"].tasks[0].message == "The test gave 0.5 of its 2 points."
    assert "x = int('{text}')" in results["exception"].notes[0]
