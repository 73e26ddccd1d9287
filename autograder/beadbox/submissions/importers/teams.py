"""Teams: `Submitted files/<student>/<assignment>/Version 2/<file name>`, with every assignment in one download."""

import re
from collections import Counter, defaultdict

from beadbox.core.errors import InputFileError, NotFoundError, UsageError
from beadbox.core.tables import normalize_text
from beadbox.gradebook.students import Person
from beadbox.submissions.archive import EntryPath, Files
from beadbox.submissions.importers.base import Importer, IncomingSubmission, SplitResult

SUBMITTED, WORKING = "Submitted files", "Working files"
VERSION_DIRECTORY = re.compile(r"\D+ (\d+)")  # Teams translates the word
VERSION_WORD = re.compile(r"(?i)[vw]er[sz]|вер[сз]|inačica|različica|έκδοση|sürüm|バージョン|版本|버전")


class TeamsImporter(Importer):
    platform = "Teams"

    def split_files(self, files: Files) -> SplitResult | None:
        if not (depth := _find_assignment_depth(files)):
            return None
        # Work in progress is under a second root directory, which has no versions.
        paths = [path for path in files if len(path) > depth]
        submitted_paths = [path for path in paths if _parse_version(path, depth) or SUBMITTED in path]
        if not (roots := {path[: depth - 2] for path in submitted_paths if WORKING not in path}):
            raise InputFileError(f"This holds only {WORKING}, which nobody has handed in. Download {SUBMITTED}.")
        submitted_files = {path: files[path] for path in paths if path[: depth - 2] in roots}
        title = self.download.assignment or self._select_title(submitted_files, depth)
        versions: dict[EntryPath, dict[int, Files]] = defaultdict(lambda: defaultdict(dict))
        for path, content in submitted_files.items():
            if path[depth - 1].casefold() == title.casefold():
                number = _parse_version(path, depth)
                versions[path[: depth - 1]][number][path[depth + 1 if number else depth :]] = content
        if not versions:
            titles = ", ".join(sorted({path[depth - 1] for path in paths}))
            raise NotFoundError(f"There is no assignment {title!r} in it, only {titles}.")
        submissions = []
        for directory, files_by_number in versions.items():
            *earlier, latest = (files_by_number[number] for number in sorted(files_by_number))
            person, origin = Person(normalize_text(directory[-1])), "/".join(directory)
            submissions.append(IncomingSubmission(self, person, origin, files=latest, earlier_versions=earlier))
        return submissions, {path: content for path, content in files.items() if len(path) <= depth}

    def _select_title(self, files: Files, depth: int) -> str:
        """Return the title of the only assignment in which most notebooks are this lesson's."""
        votes: Counter[str] = Counter()
        for path, content in files.items():
            is_notebook = self.inspector.summarize_file(content).is_notebook
            votes[path[depth - 1]] += 1 if self.inspector.is_lesson_notebook(content) else -int(is_notebook)
        if len(titles := sorted(+votes or votes)) != 1:  # unary plus keeps the positive counts
            raise UsageError(f"Say with --assignment which of these is {self.lesson}: {', '.join(titles)}.")
        return titles[0]


def _parse_version(path: EntryPath, depth: int) -> int:
    match = VERSION_DIRECTORY.fullmatch(path[depth]) if path[depth + 1 :] else None
    return int(match[1]) if match else 0


def _find_assignment_depth(files: Files) -> int:
    """Return the number of components in an assignment directory's path, or 0 if `files` are not from Teams."""
    depths = [index + 3 for path in files for index, part in enumerate(path[:-3]) if part in (SUBMITTED, WORKING)]
    if depths:
        return Counter(depths).most_common(1)[0][0]
    for depth in range(5, 1, -1):  # in another language, only the version directories are recognizable
        paths = [path for path in files if path[depth + 1 :] and VERSION_DIRECTORY.fullmatch(path[depth])]
        students, titles = {path[depth - 2] for path in paths}, {path[depth - 1] for path in paths}
        is_class = len(students) >= max(3, len(titles)) and any(path[depth].endswith(" 1") for path in paths)
        if 4 * len(paths) > len(files) and (is_class or any(VERSION_WORD.match(path[depth]) for path in paths)):
            return depth
    return 0
