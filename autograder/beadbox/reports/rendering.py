"""Rendering the templates. Everything is escaped, except Markdown that a lesson's author wrote."""

import functools
import os
import re
from pathlib import Path
from urllib.parse import quote

import jinja2
from markupsafe import Markup, escape
lazy from markdown_it import MarkdownIt

from beadbox.core.course import Course
from beadbox.core.results import TaskResult
from beadbox.reports.listings import render_listing, render_repair, render_trace_table

TEMPLATE_DIRECTORY = Path(__file__).with_name("templates")
# By display status, which is also a CSS class: a symbol and a caption, so that no status depends on colour alone.
STATUS_LABELS = frozendict(
    passed=("✓", "Right"),
    part=("◐", "Partly right"),
    wrong=("✗", "Not right yet"),
    error=("!", "Stops with an error"),
    timeout=("∞", "Takes too long"),
    not_started=("–", "Not started"),
    needs_teacher=("?", "Waits for the teacher"),
    dropped=("∅", "Dropped"),
)


def get_display_status(task: TaskResult) -> str:
    """Return the key in `STATUS_LABELS` for `task`. Unlike `task.status`, it reflects a manual score."""
    if task.is_dropped:
        return "dropped"
    if task.score is None:
        return "needs_teacher"
    if task.score > 0:
        return "passed" if task.score >= task.max_score else "part"
    if task.status in ("passed", "needs_teacher") and task.max_score:
        return "wrong"
    return "passed" if task.status == "needs_teacher" else task.status


def format_number(value: float) -> str:
    return f"{round(value, 2):g}"


@functools.lru_cache(1024)
def render_code_spans(text: str) -> Markup:
    """Return `text` as HTML, with each span between backticks as a code element."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


@functools.lru_cache(256)
def render_markdown(text: str, allow_html: bool = False) -> Markup:
    return Markup(MarkdownIt("commonmark", {"html": allow_html}).enable("table").render(text))


@functools.lru_cache(8192)
def quote_segment(name: str) -> str:
    return quote(name, safe="", errors="replace")


@functools.cache
def _get_feedback_base_url(course: Course) -> str:
    relative_path = os.path.relpath(course.get_step_directory("feedback"), course.get_report_path("").parent)
    return quote(Path(relative_path).as_posix())


def get_reports_url(class_id: str) -> str:
    """Return the URL of `reports/`, relative to the pages of `class_id`."""
    return "../../" if class_id else ""


def get_feedback_url(student: str, lesson: str, course: Course) -> str:
    """Return the URL of the feedback page of `student`, relative to `reports/`."""
    lesson = quote_segment(lesson)
    return f"{_get_feedback_base_url(course)}/{quote_segment(student)}/{lesson}/{lesson}.html"


@functools.cache
def _get_environment(cache_directory: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATE_DIRECTORY),
        # Compiling the templates takes longer than rendering them for a class.
        bytecode_cache=jinja2.FileSystemBytecodeCache(str(cache_directory)),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    filters = (format_number, render_code_spans, render_markdown, quote_segment, get_feedback_url)
    listings = (render_listing, render_repair, render_trace_table)
    environment.filters |= {function.__name__: function for function in (*filters, *listings)}
    environment.globals["STATUS_LABELS"] = STATUS_LABELS
    return environment


def render_template(course: Course, name: str, /, **context: object) -> str:
    cache_directory = course.private_directory / "pages"
    cache_directory.mkdir(parents=True, exist_ok=True)
    return _get_environment(cache_directory).get_template(name).render(context, course=course)
