"""Writing the feedback pages and the reports from the final results. Only changed pages are rewritten."""

import hashlib
import shutil
import sys
from pathlib import Path

import msgspec

from beadbox import __version__
from beadbox.core.course import Course
from beadbox.core.files import compute_digest, read_files, write_file
from beadbox.gradebook.final_results import Basis
from beadbox.gradebook.lesson_results import LessonResults
from beadbox.gradebook.terms import CourseResults
from beadbox.reports.class_report import render_class_report
from beadbox.reports.course_report import render_course_report
from beadbox.reports.feedback import build_feedback, render_feedback
from beadbox.reports.rendering import TEMPLATE_DIRECTORY
from beadbox.reports.similarity import Fingerprint, collect_lesson_ngrams, compute_fingerprint, find_similar_pairs
from beadbox.reports.statement import build_statement, render_statements
from beadkit.resources import MANIFEST


class CachedPage(msgspec.Struct, array_like=True):
    result_digest: bytes
    size: int  # detects a replaced file: stock nbgrader writes to the same path
    fingerprint: Fingerprint


class PageCache(msgspec.Struct):
    """What was last published for a lesson. Losing it costs only time."""

    source_digest: str = ""  # of the master notebooks and the renderer
    lesson_ngrams: set[int] = set()
    students: dict[str, CachedPage] = {}
    results_digest: bytes = b""


def publish_pages(course: Course, results: CourseResults, verified_lesson: str | None) -> None:
    """Update every page. Those of `verified_lesson` are also rewritten if they were deleted or replaced."""
    if not (graded_lessons := [lesson for lesson in results.lessons.values() if lesson.is_graded]):
        return
    class_ids = results.list_class_pages()
    renderer_digest = compute_digest(read_files(TEMPLATE_DIRECTORY), __version__, sys.version, class_ids)
    for lesson in graded_lessons:
        _publish_lesson(course, lesson, class_ids, renderer_digest, verify_files=lesson.lesson == verified_lesson)
    _publish_statements(course, results, renderer_digest)
    for class_id in ("", *class_ids):
        _write_if_changed(course.get_report_path("index", class_id), render_course_report(course, results, class_id))
    for directory in course.root.glob("reports/classes/*/"):
        if directory.name not in class_ids:
            shutil.rmtree(directory)


def _read_cache[Cache](path: Path, cache_type: type[Cache]) -> Cache:
    try:
        return msgspec.msgpack.decode(path.read_bytes(), type=cache_type)
    except FileNotFoundError, msgspec.MsgspecError:
        return cache_type()


def _publish_lesson(
    course: Course, lesson: LessonResults, class_ids: list[str], renderer_digest: str, verify_files: bool
) -> None:
    name, results_digest = lesson.lesson, _hash_value(lesson)
    sources = [*course.get_source_directory(name).glob(pattern) for pattern in ("*.ipynb", MANIFEST)]
    source_digest = compute_digest({path.name: path.read_bytes() for path in sources}, renderer_digest)
    cache = _read_cache(cache_path := course.private_directory / "pages" / f"{name}.pages", PageCache)
    if (cache.source_digest, cache.results_digest) == (source_digest, results_digest) and not verify_files:
        return
    if cache.results_digest != results_digest:  # or after an interruption it would describe replaced pages
        cache_path.unlink(missing_ok=True)
    known_students = {*cache.students, *(final.id for final in (*lesson.students, *lesson.group_results))}
    if cache.source_digest != source_digest:
        cache = PageCache(source_digest, collect_lesson_ngrams(course, name))
    cache.students, cache.results_digest = _write_feedback(course, lesson, cache, verify_files), results_digest
    for student in known_students - cache.students.keys():
        course.get_feedback_path(student, name).unlink(missing_ok=True)
    tasks = next((result.tasks for result in lesson.results if result.tasks), [])
    # One member stands for a group, whose shared work is no sign of copying.
    groups = {final.group_key: final.id for final in lesson.students if final.id in cache.students}
    pairs = find_similar_pairs({student: cache.students[student].fingerprint for student in groups.values()}, tasks)
    for class_id in ("", *class_ids):
        _write_if_changed(course.get_report_path(name, class_id), render_class_report(course, lesson, pairs, class_id))
    _write_if_changed(cache_path, msgspec.msgpack.encode(cache))


def _publish_statements(course: Course, results: CourseResults, renderer_digest: str) -> None:
    cache_path, terms = course.private_directory / "pages" / "statements.digests", results.terms.values()
    old_digests, digests = _read_cache(cache_path, dict[str, bytes]), {}
    stale_paths = set(course.get_statement_path("any").parent.glob("*.html"))
    for grades in zip(*(term.grades for term in terms), strict=True):
        student, name, path = grades[0].id, grades[0].name, course.get_statement_path(grades[0].id)
        statements = [build_statement(course, *pair, results.index) for pair in zip(terms, grades, strict=True)]
        digests[student] = _hash_value((name, statements, renderer_digest, course.root.name))
        if digests[student] != old_digests.get(student) or path not in stale_paths:
            cache_path.unlink(missing_ok=True)
            write_file(path, render_statements(course, name, statements))
        stale_paths.discard(path)
    for path in stale_paths:
        path.unlink()
    _write_if_changed(cache_path, msgspec.msgpack.encode(digests))


def _write_feedback(course: Course, lesson: LessonResults, cache: PageCache, verify: bool) -> dict[str, CachedPage]:
    pages, is_open = {}, bool(lesson.open_period)
    for final in lesson.students:
        if final.basis is Basis.NO_WORK:
            continue
        path, page = course.get_feedback_path(final.id, lesson.lesson), cache.students.get(final.id)
        result_digest = _hash_value((final, is_open))
        if not page or page.result_digest != result_digest or (verify and not _has_size(path, page.size)):
            write_file(path, content := render_feedback(course, build_feedback(lesson.lesson, final, is_open)))
            fingerprint = compute_fingerprint(final.result, cache.lesson_ngrams) if final.result else {}
            page = CachedPage(result_digest, len(content), fingerprint)
        pages[final.id] = page
    return pages


def _hash_value(value: object) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(value)).digest()


def _has_size(path: Path, size: int) -> bool:
    return path.is_file() and path.stat().st_size == size


def _write_if_changed(path: Path, content: str | bytes) -> None:
    content = content.encode(errors="replace") if isinstance(content, str) else content
    if not _has_size(path, len(content)) or path.read_bytes() != content:
        write_file(path, content)
