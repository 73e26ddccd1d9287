"""Moodle: a zip of `Ana Ruiz_4071_assignsubmission_file/`, and a worksheet with the emails and times that it lacks.

The number is a participant's or, since Moodle 4.1, a group's, and the two can be equal. A group's work is stored
under an id of its own. Up to Moodle 4.0, each member has a copy of the files, under `Team A-Ana Ruiz_4071_...`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

from beadbox.core import worksheets
from beadbox.core.course import TIMESTAMP_FILE
from beadbox.core.datetimes import parse_timestamp
from beadbox.core.errors import InputFileError
from beadbox.core.files import write_file
from beadbox.core.tables import Table, normalize_heading, normalize_text
from beadbox.core.worksheets import Participant
from beadbox.gradebook.attempts import Attempt, find_attempt, normalize_timestamp, read_submission
from beadbox.gradebook.database import Gradebook
from beadbox.gradebook.students import MEMBER_KEY, MOODLE_KEY, ROW_KEY, Person, StudentIndex, is_same_name, split_words
from beadbox.gradebook.tables.students import StudentRegistry
from beadbox.submissions.archive import Files
from beadbox.submissions.importers.base import Importer, IncomingSubmission, SplitResult, is_submitted_after
from beadbox.submissions.roster import create_person

ENTRY_NAME = re.compile(r"(?s)(?P<address>(?P<name>[^_]*)_(?:(?P<id>\d+)?_)?assignsubmission_)[a-z]+(?:_(?P<file>.*))?")
OLD_HYPHENATED_NAME = re.compile(r"[^_]*-[^_]*_\d+_assignsubmission_[a-z]+_")  # up to Moodle 4.0


class MoodleImporter(Importer):
    platform = "Moodle"
    duplicate_name_advice = "; Moodle's --worksheet tells namesakes apart"

    def split_files(self, files: Files) -> SplitResult | None:
        submissions, other_files = self.group_files(files, ENTRY_NAME, self._parse_match)
        if 2 * len(other_files) > len(files):
            return None
        # Anonymous grading calls everybody `Participant`, in the teacher's language and after any group's name.
        names = {submission.person.name for submission in submissions}
        suffixes = {name.rpartition("-")[2] for name in names}
        is_repeated_word = len(suffixes) == 1 and len(names) < len(submissions) and " " not in min(suffixes)
        if suffixes == {"Participant"} or is_repeated_word:
            for submission in submissions:
                submission.person.name = " ".join([submission.person.name, *submission.person.keys.values()])
                submission.is_anonymous = True
        return submissions, other_files

    def _parse_match(self, match: re.Match[str]) -> IncomingSubmission:
        name = normalize_text(match["name"])
        person = Person(name, {MOODLE_KEY.format(self.lesson): match["id"] or name})  # the default group has no number
        return IncomingSubmission(self, person, match[0], f"{match['address']}file" if match["id"] else "")

    def correct_names(self, submissions: list[IncomingSubmission], students: StudentIndex) -> None:
        """Remove the group from names such as `Team A-Ana Ruiz`."""
        if not all(OLD_HYPHENATED_NAME.match(submission.origin) for submission in submissions):
            return
        prefixes = [_find_group_prefix(submission, submissions, students) for submission in submissions]
        if any(prefixes):
            for submission, prefix in zip(submissions, prefixes, strict=True):
                name = submission.person.name
                submission.group = prefix or name[: name.index("-") + 1]
                submission.person.name = name.removeprefix(submission.group).strip() or name

    @staticmethod
    def format_local_time(timestamp: str, time_zone: tzinfo) -> str:
        return parse_timestamp(timestamp).astimezone(time_zone).replace(tzinfo=None).isoformat()


def _find_group_prefix(submission: IncomingSubmission, peers: list[IncomingSubmission], students: StudentIndex) -> str:
    """Return a prefix that precedes a known student or that a copy of the files shares, as names have hyphens too."""
    if students.find_students(name := submission.person.name):
        return ""
    prefixes = [name[: hyphen.end()] for hyphen in re.finditer("-(?=.* )", name)]
    for prefix in prefixes:
        if students.find_students(name.removeprefix(prefix)) and (" " in prefix or len(peers) > 1):
            return prefix
    copies = [peer.person.name for peer in peers if peer is not submission and peer.files == submission.files]
    return max((prefix for prefix in prefixes if any(copy.startswith(prefix) for copy in copies)), default="")


class Worksheet:
    """The grading worksheet that is collected with a download."""

    def __init__(self, path: Path, lesson: str, time_zone: tzinfo) -> None:
        self.table, self.lesson, self.time_zone = worksheets.read_worksheet(path), lesson, time_zone
        if worksheets.is_canvas_gradebook(self.table):
            raise InputFileError(f"{path} is Canvas's gradebook. To take the class from it, give it with --roster.")
        self.rows, self.key_kind = worksheets.read_participants(self.table), MOODLE_KEY.format(lesson)
        self.group_rows: dict[IncomingSubmission, list[Participant]] = {}

    def complete_submissions(self, submissions: Sequence[IncomingSubmission], students: StudentRegistry) -> list[str]:
        """Give each submission its time, and an individual's also its name and email. Return notes for the teacher."""
        numbers = {submission: submission.person.keys.get(self.key_kind, "") for submission in submissions}
        self.group_rows = {item: _find_group_rows(self.rows, item.person.name, numbers[item]) for item in submissions}
        rows_by_number = {} if any(self.group_rows.values()) else {row.number: row for row in self.rows}
        known_groups, unmatched_names = students.get_groups(), []
        for submission, number in numbers.items():
            # Within one lesson, a group in one Moodle assignment can have the number of a participant in another.
            rows, name = self.group_rows[submission], submission.person.name
            owner = students.owners.get((self.key_kind, number))
            if owner and bool(rows) != (owner in known_groups) and not is_same_name(students.names[owner], name):
                del submission.person.keys[self.key_kind]
            if (row := rows_by_number.get(number)) and _is_participant_name(row, name):
                self._identify_submitter(submission, row, students)
                rows = [row]
            if not rows:
                unmatched_names.append(name)
            submission.timestamp = worksheets.read_timestamp(self.table, rows, self.time_zone)
        if len(unmatched_names) == len(submissions):
            raise InputFileError(f"{self.table.path} and these hand-ins are not from the same Moodle assignment.")
        file_name, names = self.table.path.name, ", ".join(unmatched_names)
        if worksheets.find_columns(self.table).submission_time is None:
            return [f"{file_name} has no column Last modified (submission), so no times were read."]
        return [f"{file_name} has no row, and so no time, for: {names}."] if unmatched_names else []

    def _identify_submitter(self, submission: IncomingSubmission, row: Participant, students: StudentRegistry) -> None:
        """Add the email of `row`, and replace a name such as `Participant 6001` or `Team A-Ana Ruiz` by its name."""
        person, participant = submission.person, create_person(row)
        submission.group = next((group for group in row.groups if person.name.startswith(f"{group}-")), "")
        ends_with_name = normalize_heading(person.name).endswith(normalize_heading(row.name))
        if row.name and (ends_with_name or _is_anonymous_name(row, person.name)):
            owner = students.owners.get((self.key_kind, person.keys.get(self.key_kind, "")))
            if owner and not is_same_name(students.names[owner], row.name):
                # It was first collected without a worksheet. It keeps its id, to which the teacher's scores refer.
                (candidates,) = students.match_persons([participant])
                if candidates and owner not in candidates:
                    return
                if not candidates and owner not in students.enrolled:
                    students.set_name(owner, participant)
            person.name, submission.is_anonymous = row.name, False
        person.keys |= participant.keys

    def record_groups(self, submissions: Mapping[str, IncomingSubmission], students: StudentRegistry) -> None:
        """Record the members of each group in `submissions`, which are keyed by student id."""
        for student, submission in submissions.items():
            for row in self.group_rows.get(submission, []):
                students.record_keys(student, {ROW_KEY.format(self.lesson): row.number})
        _record_members(self.rows, self.lesson, students)


def _find_group_rows(rows: Sequence[Participant], name: str, number: str) -> list[Participant]:
    """Return the rows of the members of the group `name`; none if the submission is an individual's."""
    if any(row.number == number and row.name == name for row in rows):
        return []
    return [row for row in rows if _clean_group_name(name) in map(_clean_group_name, filter(None, row.groups))]


def _clean_group_name(name: str) -> str:
    """Remove the characters that Moodle removes or replaces in a file name."""
    return re.sub(r"""(amp|lt|gt);|[\s_&<>"`|':\\/]""", "", name).casefold()


def _is_anonymous_name(row: Participant, name: str) -> bool:
    return name.endswith((row.anonymous_name, f" {row.number}"))


def _is_participant_name(row: Participant, name: str) -> bool:
    """Return whether the submission `name`, which has the number of `row`, is that participant's and not a group's."""
    is_similar = is_same_name(row.name, name) or bool({*split_words(row.name)} & {*split_words(name)})
    return not row.name or is_similar or _is_anonymous_name(row, name)


def match_rows(rows: Sequence[Participant], lesson: str, students: StudentIndex) -> dict[str, str]:
    """Return, by participant number, the id of the student or group whose submission to `lesson` counts for a row."""
    kind, groups = MOODLE_KEY.format(lesson), {*students.get_owners(ROW_KEY.format(lesson)).values()}
    if not (matches := _match_groups(rows, lesson, students)):  # submissions are all groups' or all individuals'
        for row in rows:
            if (student := students.owners.get((kind, row.number))) and student not in groups:
                has_email = students.owners.get(("email", row.email)) == student
                if has_email or _is_participant_name(row, students.names[student]):
                    matches[row.number] = student
    # The other students' work was collected otherwise. A student with another number is in another Moodle assignment.
    unmatched_rows = [row for row in rows if row.number not in matches]
    persons = [Person(row.name, create_person(row).keys | {kind: ""}) for row in unmatched_rows]
    for row, candidates in zip(unmatched_rows, students.match_persons(persons), strict=True):
        if len(candidates) == 1 and kind not in students.keys[candidates[0]]:
            matches[row.number] = candidates[0]
    return matches


def _match_groups(rows: Sequence[Participant], lesson: str, students: StudentIndex) -> dict[str, str]:
    """Return the id of each member's group, by participant number."""
    recorded_groups = students.get_owners(ROW_KEY.format(lesson))
    numbers = {student: number for number, student in students.get_owners(MOODLE_KEY.format(lesson)).items()}
    matches: dict[str, str] = {}
    for group in sorted({*numbers, *recorded_groups.values()}):
        members = _find_group_rows(rows, students.names[group], numbers.get(group, ""))
        if group in recorded_groups.values():
            # Two classes can each have a group of this name, and --place can store a group under another name.
            recorded_members = [row for row in rows if recorded_groups.get(row.number) == group]
            members = (members or recorded_members) if recorded_members else []
        for row in members:
            if (other := matches.setdefault(row.number, group)) != group:
                advice = "Collect each download again with its --worksheet."
                raise InputFileError(f"The group of {row.name or row.number} could be {other} or {group}. {advice}")
    return matches


def _record_members(rows: Sequence[Participant], lesson: str, students: StudentRegistry) -> None:
    """Record the students whose row counts for a group's submission, or for one that is stored under another id."""
    kind, matches, groups = MEMBER_KEY.format(lesson), match_rows(rows, lesson, students), students.get_groups()
    for row, candidates in zip(rows, match_participants(rows, students), strict=True):
        if not candidates and row.name and matches.get(row.number) in groups:
            candidates = [students.add_student(create_person(row))]
        if len(candidates) == 1:
            students.delete_key(kind, member := candidates[0])
            if (owner := matches.get(row.number, member)) != member or (row.number in matches and owner in groups):
                students.record_keys(owner, {kind: member})


def match_participants(rows: Sequence[Participant], students: StudentIndex) -> list[list[str]]:
    return students.match_persons([create_person(row) for row in rows])


def apply_worksheet_times(gradebook: Gradebook, students: StudentRegistry, lesson: str, table: Table) -> None:
    """Commit the group members and the submission times in the worksheet `table` for collected submissions."""
    rows, time_zone, timestamps = worksheets.read_participants(table), gradebook.course.settings.get_time_zone(), {}
    with gradebook.begin_transaction():
        _record_members(rows, lesson, students)
        matches = match_rows(rows, lesson, students)
        for student in dict.fromkeys(matches.values()):
            student_rows = [row for row in rows if matches.get(row.number) == student]
            timestamps[student] = worksheets.read_timestamp(table, student_rows, time_zone)
    with gradebook.begin_transaction():
        attempts = gradebook.attempts.read_attempts(lesson)
        submitters = set(gradebook.course.list_submitters(lesson))
        for student in filter(timestamps.get, timestamps):
            if student in submitters:
                _apply_timestamp(gradebook, lesson, student, attempts[student], timestamps[student])
            elif not attempts[student]:  # it was submitted after the download
                gradebook.attempts.record_attempt(
                    lesson, student, Attempt("", platform_stamp=timestamps[student], accepted=False)
                )


def _apply_timestamp(gradebook: Gradebook, lesson: str, student: str, attempts: list[Attempt], timestamp: str) -> None:
    """Give `timestamp` to a submission that has none. That of a newer submission becomes an uncollected attempt."""
    course = gradebook.course
    submission = read_submission(course, student, lesson)
    current = find_attempt(attempts, submission)
    known_timestamps = {attempt.platform_stamp for attempt in attempts if attempt.is_collected} - {""}
    if timestamp in known_timestamps or current.platform not in ("", MoodleImporter.platform):
        return
    local_time = MoodleImporter.format_local_time(timestamp, course.settings.get_time_zone())
    has_time = bool(normalize_timestamp(submission.timestamp))
    is_later = has_time and timestamp > max(known_timestamps, default=timestamp)
    if is_later or is_submitted_after(timestamp, current):
        attempt = Attempt("", platform_stamp=timestamp, accepted=False, local_time=local_time)
    elif not has_time:
        attempt = replace(current, stamp=timestamp, platform_stamp=timestamp, local_time=local_time)
        write_file(course.get_submitted_directory(student, lesson) / TIMESTAMP_FILE, timestamp)
    else:
        return
    if attempts[-1:] != [attempt]:
        gradebook.attempts.record_attempt(lesson, student, attempt)
