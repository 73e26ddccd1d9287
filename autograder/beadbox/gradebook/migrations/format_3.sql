-- `id` is from `compute_class_id`. In every other table, an empty class means none, or all.
CREATE TABLE beadbox_class (id TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL);
ALTER TABLE beadbox_person ADD COLUMN class_id TEXT NOT NULL DEFAULT '';
ALTER TABLE beadbox_person ADD COLUMN former_class_id TEXT NOT NULL DEFAULT '';
ALTER TABLE beadbox_person ADD COLUMN allowance_seconds INTEGER NOT NULL DEFAULT 0;
ALTER TABLE beadbox_person ADD COLUMN ever_enrolled BOOLEAN NOT NULL DEFAULT 0;
UPDATE beadbox_person SET ever_enrolled = enrolled;
-- A student's earlier name, under which a platform or a roster may still list them.
CREATE TABLE beadbox_alias (student TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (student, name));
-- A `Listing`: a row of the rosters as they were last read. They are read again, for their classes.
CREATE TABLE beadbox_listing (student TEXT NOT NULL, name TEXT NOT NULL, class_id TEXT NOT NULL, email TEXT NOT NULL);
UPDATE beadbox_roster SET digest = 'format 2';
-- A `ClassDecisions`.
CREATE TABLE beadbox_class_decision (lesson TEXT NOT NULL, class_id TEXT NOT NULL, released TEXT, is_closed BOOLEAN, attempt_rule TEXT, PRIMARY KEY (lesson, class_id));
INSERT INTO beadbox_class_decision SELECT lesson, '', '', closed, NULL FROM beadbox_lesson;
DROP TABLE beadbox_lesson;
-- A `StudentDecisions`.
CREATE TABLE beadbox_student_decision (lesson TEXT NOT NULL, student TEXT NOT NULL, group_id TEXT NOT NULL, excuse TEXT, attempt_choice TEXT NOT NULL, total FLOAT, total_maximum FLOAT NOT NULL, total_attempts TEXT NOT NULL, total_comment TEXT NOT NULL, former_class_id TEXT NOT NULL, is_exempt BOOLEAN NOT NULL, PRIMARY KEY (lesson, student));
-- A `TaskRule`.
CREATE TABLE beadbox_task_rule (lesson TEXT NOT NULL, class_id TEXT NOT NULL, notebook TEXT NOT NULL, cell TEXT NOT NULL, mistake TEXT NOT NULL, points FLOAT NOT NULL, PRIMARY KEY (lesson, class_id, notebook, cell, mistake));
-- A name in the `my_name` of the student's submission that the teacher has accepted or rejected as a partner's.
CREATE TABLE beadbox_reviewed_claim (lesson TEXT NOT NULL, student TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (lesson, student, name));
-- Percentage points on a term grade. An empty term is the whole course.
CREATE TABLE beadbox_bonus (student TEXT NOT NULL, term TEXT NOT NULL, reason TEXT NOT NULL, points FLOAT NOT NULL, PRIMARY KEY (student, term, reason));
-- A `ScoreState` for each change. An empty lesson holds the student's bonuses. `former_id` is that of a merged entry.
CREATE TABLE beadbox_history (id INTEGER PRIMARY KEY, lesson TEXT NOT NULL, student TEXT NOT NULL, recorded TEXT NOT NULL, former_id TEXT NOT NULL, state BLOB NOT NULL);
CREATE INDEX beadbox_history_student ON beadbox_history (lesson, student);
-- The manual score of an answer other than the one that nbgrader's `grade` row refers to. NULL: it was taken back.
CREATE TABLE beadbox_other_score (lesson TEXT NOT NULL, student TEXT NOT NULL, notebook TEXT NOT NULL, cell TEXT NOT NULL, answer TEXT NOT NULL, score FLOAT, outcome TEXT, PRIMARY KEY (lesson, student, notebook, cell, answer));
-- One result for each attempt. `mirrored` is NULL unless nbgrader's tables hold it, and then lists its part credits.
ALTER TABLE beadbox_result RENAME TO beadbox_old_result;
CREATE TABLE beadbox_result (lesson TEXT NOT NULL, student TEXT NOT NULL, digest TEXT NOT NULL, lesson_key TEXT NOT NULL, grader_key TEXT NOT NULL, mirrored TEXT, result BLOB NOT NULL, PRIMARY KEY (lesson, student, digest));
INSERT INTO beadbox_result SELECT lesson, student, digest, lesson_key, grader_key, '[]', result FROM beadbox_old_result;
DROP TABLE beadbox_old_result;
