"""The self-check of one answer: whether it ran, whether it passes the examples, and what is wrong with it."""

import contextlib
import functools
import random
import re
import time
from typing import Any

from .calling import refuse_input
from .cell_history import find_cell_failure, find_defining_run, find_deleted_name
from .diagnosis.explanation import explain_failure
from .diagnosis.relations import find_relation
from .diagnosis.runner import CandidateRunner
from .diagnosis.single_edit import find_single_edit
from .diagnosis.source import Source, count_statements
from .diagnosis.trace_table import record_trace, render_trace
from .diagnostics import create_diagnostic
from .example_run import ExampleRun
from .notices import Notice
from .own_code import list_used_names, read_own_source
from .questions import check_answer_format
from .resources import LessonContext
from .serialization import decode_value, encode_value
from .shortcuts import find_shortcut
from .verdict import format_comparison

# The repair search ends this long after the check began.
DIAGNOSIS_SECONDS, TRACE_SECONDS = 0.24, 0.03


def run_self_check(context: LessonContext, name: str, namespace: dict[str, Any], explains: bool = True) -> Notice:
    """Unless it `explains`, the notice has no diagnosis, which is the slow part."""
    manifest = context.read_manifest()
    if name not in manifest["questions"] and name not in manifest["tasks"]:
        return Notice("waiting", create_diagnostic("unknown-task", name=name))
    if notice := _check_definition(name, namespace, manifest):
        return notice
    if name in manifest["questions"]:
        return _check_question(name, namespace.get(name), manifest["questions"][name])
    random_state = random.getstate()
    try:
        with refuse_input():
            return TaskCheck(context, manifest, name, namespace).create_notice(explains)
    finally:
        random.setstate(random_state)


def _check_definition(name: str, namespace: dict[str, Any], manifest: dict[str, Any]) -> Notice | None:
    """Return a notice if the kernel's `name` is not what grading would get from the notebook."""
    used_names = list_used_names(name, namespace)
    for used_name in used_names:
        if failure := find_cell_failure(used_name):
            advice = [create_diagnostic("quote-choice")] if manifest["questions"].get(used_name) else []
            return Notice("wrong", create_diagnostic("cell-failed", name=used_name), [failure, *advice])
    if deleted_name := find_deleted_name(used_names, namespace):
        details = [create_diagnostic("definition-deleted", name=deleted_name)]
        return Notice("wrong", create_diagnostic("task-failed", name=name), details)
    for used_name in used_names:
        if (run := find_defining_run(used_name)) and re.search(rf"(?m)^{used_name}\s*=[^#\n]*\binput\(", run.source):
            return Notice("wrong", create_diagnostic("task-failed", name=name), [create_diagnostic("reads-input")])
    if name not in namespace:
        return Notice("waiting", create_diagnostic("answer-undefined", name=name), [create_diagnostic("run-all")])
    if name in manifest["tasks"] and not callable(namespace[name]):
        return Notice(
            "wrong",
            create_diagnostic("function-replaced", name=name),
            [create_diagnostic("rename-variable", name=name)],
        )
    return None


def _check_question(name: str, value: Any, options: str) -> Notice:
    if value is None:
        return Notice("waiting", create_diagnostic("question-unanswered", name=name))
    if failure := check_answer_format(decode_value(encode_value(value)), options):
        return Notice("wrong", create_diagnostic("question-malformed", name=name), [failure])
    title = create_diagnostic("question-noted", answer=repr(value))
    return Notice("passed", title, [create_diagnostic("result-after-grading")])


class TaskCheck:
    def __init__(self, context: LessonContext, manifest: dict[str, Any], name: str, namespace: dict[str, Any]) -> None:
        self.context, self.manifest, self.name, self.namespace = context, manifest, name, namespace
        self.run = ExampleRun(context, manifest, name, namespace)

    def create_notice(self, explains: bool) -> Notice:
        run, create_title = self.run, functools.partial(create_diagnostic, name=self.name)
        if (smallest := run.find_smallest_failure()) and (notice := self._find_prerequisite()):
            return notice
        if shortcut := find_shortcut(self.namespace, run.rules, list(self.manifest["tasks"])):
            details = [create_diagnostic("library-shortcut", name=shortcut)]
            return Notice("wrong", create_title("task-shortcut"), details)
        if not smallest:
            title = create_title("task-passed", example_count=len(run.cases))
            return Notice("passed", title, [create_diagnostic("more-inputs")])
        (index, failure), mistake = smallest, run.find_known_mistake()
        details = [create_diagnostic("hint", text=mistake.hint), failure] if mistake else [failure]
        actual, expected = format_comparison(run.rules, run.cases[index], run.outcomes[index])
        rows = {"Call": run.task["examples"][index], "Yours": actual, "Wanted": expected}
        rows["Printed"] = run.outcomes[index].printed
        notice = Notice("wrong", create_title("task-failed"), details, rows, run.task["hints"])
        if explains:
            with contextlib.suppress(
                Exception
            ):  # the verdict stands, whatever the student's code does to the diagnosis
                self._add_diagnosis(notice, index, bool(mistake))
        return notice

    def _find_prerequisite(self) -> Notice | None:
        """Return a notice if the student must first write this function, mend another, or run the cells above."""
        create_title, hints = functools.partial(create_diagnostic, name=self.name), self.run.task["hints"]
        stub_name = next((o.function_name for o in self.run.outcomes if o.error == "NotImplementedError"), None)
        source = self._read_source() if stub_name == self.name else None
        if source and count_statements(source.functions[0]) > self.run.task["stub_length"]:
            return Notice("wrong", create_title("task-failed"), [create_diagnostic("stub-left-over")], {}, hints)
        if stub_name == self.name:
            return Notice("waiting", create_title("task-not-started"), [create_diagnostic("replace-stub")], {}, hints)
        if stub_name:
            return Notice("waiting", create_title("task-blocked", dependency=stub_name))
        used_names, task_names = list_used_names(self.name, self.namespace), list(self.manifest["tasks"])
        for name in used_names:
            if name not in self.namespace and name in (*self.manifest["defines"], *task_names):
                title = create_title("task-needs-name", dependency=name)
                return Notice("waiting", title, [create_diagnostic("run-all")])
        for name in task_names[: task_names.index(self.name)]:
            if name in used_names and not self._passes_examples(name):
                return Notice("waiting", create_title("dependency-wrong", dependency=name))
        return None

    def _passes_examples(self, name: str) -> bool:
        is_function = callable(self.namespace[name])
        return is_function and not any(ExampleRun(self.context, self.manifest, name, self.namespace).failures)

    def _read_source(self) -> Source | None:
        return read_own_source(self.name, self.namespace, [*self.manifest["defines"], *self.manifest["tasks"]])

    def _add_diagnosis(self, notice: Notice, index: int, is_known: bool) -> None:
        run, source, repair = self.run, self._read_source(), None
        if source:
            runner = CandidateRunner(self.context, self.namespace, run.rules, run.trials, source)
            with runner.start_session(TRACE_SECONDS):
                notice.trace_html = render_trace(record_trace(runner, source, index), source.text)
            with runner.start_session(run.start_time + DIAGNOSIS_SECONDS - time.perf_counter()):
                repair = find_single_edit(runner, source, index)
        relation = None if run.rules.accept else find_relation(run.cases, run.outcomes, run.failures)
        if explanation := explain_failure(source, run.outcomes[index], relation, repair, is_known):
            notice.details = list(dict.fromkeys([*notice.details, *explanation.diagnostics]))
            if source and explanation.line:
                notice.rows = {"Your line": source.lines[explanation.line - 1].strip()} | notice.rows
