"""The English text of each diagnostic that grading creates, by code."""

from beadbox.core.refusal_messages import REFUSAL_TEMPLATES
from beadkit.diagnostics import Diagnostic, render_diagnostic
from beadkit.messages import TEMPLATES as KIT_TEMPLATES

# For the student.
TASK_TEMPLATES = {
    "not-started": "Not started.",
    "not-answered": "Not answered.",
    "name-undefined": "Its cell gives no `{name}` to mark. Look at the name, and at how the lines are indented.",
    "other-definition-invalid": "Another try at it could not be run. {error}",
    "unexpected-unit": "The question does not ask for `{unit}`. Write only the number.",
    "examples-only": "It is right on the examples but on few other inputs. It must work for any input.",
    "deferred": "{cause} Your teacher will mark this.",
    "conflicting-answers": "Your files give several different answers, so your teacher will mark this.",
    "passed-with-references": "Right in itself. It will work in your notebook once you mend {cause}.",
    "passed-but-slow": "Right, but slow on large inputs. Does a loop compute the same thing again?",
    "fails-with-references": "It has a fault of its own: mending {names:names} will not be enough.",
    "larger-change": "No small change was found that mends it. Read the task again, and try this input by hand.",
    "worker-crashed": "Python itself stopped while it ran this code.",
    "notebook-not-found": "No readable {file} was found.",
    "test-not-run": "This test could not be run.",
    "test-failed": "The test failed.",
    "hidden-test-failed": "A hidden test failed.",
    "test-raised": "The test stopped with {error}.",
    "hidden-test-raised": "A hidden test stopped with {error}.",
    "raised-at-line": "It came from your line `{line}`.",
    "earlier-failure": "Before that, {failure}",
    "partial-credit": "The test gave {score:g} of its {max_score:g} points.",
}
# For the teacher.
NOTE_TEMPLATES = {
    "in-notebook": "{notebook}: {note}",
    "file-selected": "Marked {file}.",
    "best-file-selected": "Marked {file}, the best of {file_count} files.",
    "copy-selected": "Marked {file} as {expected_file}.",
    "fullest-copy-selected": "Marked {file} as {expected_file}, the fullest of {file_count}.",
    "answer-from-other-file": "`{name}` was taken from {file}.",
    "script-submitted": "It is a script, not a notebook; its functions were marked.",
    "stub-removed": "`{name}` was marked without the `raise NotImplementedError()` above its code.",
    "answer-in-text-cell": "`{name}` was in a text cell, and was marked as code.",
    "name-corrected": "`{actual}` was marked as `{expected}`.",
    "bare-answer": "What was typed for `{name}` was read as `{source}`.",
    "given-code-restored": "Given code was deleted or changed; the teacher's copy of it was run first.",
    "check-cells-restored": "Restored {count} deleted or edited check cell{count:plural}.",
    "answer-in-other-cell": "`{name}` was found in cell {cell_number}, outside its own cell.",
    "cell-ids-missing": "Its cells had lost their labels; the answers were found by what they define.",
    "several-definitions": "`{name}` is defined {count} times; the one in cell {cell_number} counted.",
    "passed-earlier": "`{name}` was right at its place in cell {cell_number}, though not at the end.",
    "kept-despite-dependency": "`{name}` keeps its marks: it is right once the student mends {cause}.",
    "kept-despite-timeout": "`{name}` keeps its marks: it ran out of time only with the student's helpers.",
    "statement-dropped": "Left out `{line}`. {cause}",
    "cells-matched-by-text": "Cells had lost their labels, and were found by their text and place.",
    "duplicate-cell-id": "{count} cells had the id `{name}`; those that were edited all counted.",
    "text-cell-run": "`{name}` was a text cell, and was run as code.",
    "teacher-cells-restored": "Restored {count} deleted or edited cell{count:plural} of the teacher's.",
    "answer-moved": "The answer to `{name}` was found outside its own cell.",
    "failure-outside-tests": "Outside the tests, {failure}",
    "code-dropped": "Left out the code that begins `{line}`. {cause}",
    "group-work": "Worked with {names:join:, }.",
    "attempt-counted": "Attempt {number} of {count} counts: {reason}.",
    "excused": "Excused.",
    "manual-total": "You gave the total.",
}
# The notes that the teacher should act on.
ALERT_TEMPLATES = {
    "not-graded": "Not marked: {causes:join:; }.",
    "file-unreadable": "{error}.",
    "files-differ": "Its files hold different answers: {scores:join:, }. {file} counted.",
    "answers-differ": "Its files answer `{name}` in {count} ways: {answers:join:; }.",
    "files-skipped": "Only {limit} files were graded. Not graded: {files:join:, }.",
    "copies-differ": (
        "{file_count} different copies of {expected_file} were handed in. Marked {file}, the best of {scores:join:, }."
    ),
    "carried-solution-suspected": (
        "Its code for {names:names} equals the solution that a later lesson carries. "
        "It was marked as the student's own."
    ),
    "carried-solution-discarded": (
        "It holds the solutions of {names:names} that a later lesson carries. Those copies earned nothing."
    ),
    "operation-refused": "Its code tried to {refusal}, which was refused.",
    "task-deferred": "`{name}` waits for your mark. {cause}",
    "answer-unreadable": "`{name}` has an answer that could not be read, so it waits for your mark.",
    "lookup-table-suspected": "`{name}` is right only on the visible examples: too narrow, or looked up?",
    "notebook-deferred": "{file} waits for you.",
    "notebook-missing": "{file} was not handed in, and scores 0.",
    "side-files-replaced": (
        "Your version of {files} was used, and the student's differs. To use the student's, "
        "list the file under Autograde.exclude_overwriting in nbgrader_config.py."
    ),
    "library-shadowed": "Left out {files}, which would replace a library that your notebook imports.",
    "test-deferred": "The test `{name}` waits for you: {cause}",
    "solution-blocked": "Tests wait for you, because your own solution fails them here too: {cause}",
    "solution-fails": "Your own solution fails the test `{name}` too.",
    "score-above-maximum": "The test `{name}` gave {score:g} points of {max_score:g}, so it waits for you.",
    "invalid-timestamp": "Its timestamp.txt holds {text!r}, which is not a time, so its time is unknown.",
    "extension-misspelt": "It is late, unless the extension for {name!r} is theirs. Correct that name.",
    "attempts-undecided": "Which attempt counts depends on your marks for attempt {numbers:join: and }.",
    "better-attempt": "Attempt {number} scores {score:g}, more than the one that counts. See `beadbox attempts`.",
    "latest-attempt-unreadable": "The latest attempt could not be read, so an earlier one counts.",
    "excused-with-work": "Excused, but has handed in work. It counts only if you take the excuse back.",
    "total-unconfirmed": (
        "The work or the lesson's points changed after you gave the total {total:g} of {maximum:g}. "
        "Give it again, or take it back."
    ),
    "partner-claimed": "my_name also names {name!r}{identity}. Confirm or reject that with `beadbox group`.",
    "claimed-as-partner": "Named as a partner by {name}, and waits until you confirm or reject that.",
    "submission-superseded": (
        "Moodle has newer work. Download all submissions again, and collect them with --worksheet."
    ),
}
# Parameters of the diagnostics above.
FRAGMENT_TEMPLATES = {
    "names": "{names:names}",
    "chosen-attempt": "the teacher chose it",
    "best-attempt": "it scores highest",
    "latest-attempt": "it is the latest",
    "protected-attempt": "a late or damaged attempt takes nothing away",
    "unknown-partner": ", who matches no student",
    "ambiguous-partner": ", who could be {students:join: or }",
    "listed-files": "{files:join:, }",
    "truncated-files": "{files:join:, } and {omitted_count} more",
    "file-score": "{file} scores {score:g}",
    "copy-score": "{file} ({score:g})",
    "internal-error": "beadbox itself failed on this hand-in ({error}: {text}). Grade again",
    "no-file": "there is no file",
    "no-notebook": "there is no notebook",
    "only-blank-readable": "{error}, and {file} is blank",
    "file-error": "{file} {cause}",
    "file-empty": "is empty",
    "file-damaged": "is damaged or cut short",
    "file-not-notebook": "is not a notebook",
    "file-unknown-format": "is not a notebook or a Python script",
    "file-too-large": "is too large. {advice}",
    "code-too-large": "holds too much code. {advice}",
    "other-lesson": "is the notebook of lesson {lesson}",
    "no-tasks": "holds none of this lesson's tasks",
    "other-assignment": "is not a copy of this assignment's notebooks",
    "limit-exceeded": "{sentences:join: } {advice}.",
    "raise-limit": "The limit is {name} = {value:g}; a teacher can raise it under [limits] in beadbox.toml",
    "raise-cell-timeout": (
        "The limit is {seconds:g} s a cell; a teacher can raise Execute.timeout in nbgrader_config.py"
    ),
    "exceeded-seconds": "It did not finish in time.",
    "exceeded-memory_mb": "It used too much memory.",
    "exceeded-output_mb": "It printed or returned too much.",
    "exceeded-result_items": "It returned far too many items.",
    "exceeded-result_depth": "It returned lists nested too deeply.",
    "exceeded-processes": "It started too many other programs.",
    "hint-seconds": "Is there a loop that never ends?",
    "hint-memory_mb": "Is it building a huge list?",
    "hint-output_mb": "Is there a `print` in a loop that never ends?",
    "hint-result_depth": "Does a list contain itself?",
    "worker-exited": "It ended Python.",
    "unknown-dependency": "the code that it rests on (does it fail on large inputs, or use one name for two things?)",
    "chained-assignment": (
        "It uses chained assignment, such as `table[name][rows] = value`, which works in pandas 2 "
        "but has no effect in the grader's pandas. `table.loc[rows, name] = value` works in both."
    ),
    "other-pandas-version": (
        "Its saved self-check passed the examples, which fail here. The student may have another version of pandas."
    ),
    "module-missing": "It imports `{module}`, which the grader does not have.",
    "feature-removed": "It uses what an older {library} accepts and the grader's does not ({error}: {text}).",
    "feature-missing": "It uses what other Pythons have and the grader's lacks ({error}: {text}).",
    "solution-fails-in-wasm": "The solution fails in the wasm sandbox too; see [backends] in beadbox.toml.",
    "differs-in-wasm": "It involves `{text}`, which can be slower or give another result in the wasm sandbox.",
    "builtin-error": "`{name}`",
    "unnamed-error": "an error",
    "error-text": "{error}: {text}",
    "statement-failed": "the code that begins `{line}` failed with {error}.",
    "statement-failed-with-text": "the code that begins `{line}` failed with {error}: {text}.",
    "helper-replaced": "the student's code redefines `{name}`, which the test uses.",
    "wildcard-used": "the answer uses `{name}`, which matches any expected value.",
    "test-cases-missing": "it ran {actual} test cases, and {expected} with your solution.",
    "library-missing": "the answer needs a library that is missing here ({error}: {text}).",
    "solution-needs-subprocess": "it starts another program. {advice}.",
    "solution-refused": "it tries to {refusal}.",
}
TEMPLATES = KIT_TEMPLATES | REFUSAL_TEMPLATES | TASK_TEMPLATES | NOTE_TEMPLATES | ALERT_TEMPLATES | FRAGMENT_TEMPLATES


def render_message(diagnostic: Diagnostic) -> str:
    return render_diagnostic(diagnostic, TEMPLATES)
