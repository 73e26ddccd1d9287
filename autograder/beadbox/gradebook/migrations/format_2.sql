-- An `attempts.Attempt`. Rows are never deleted.
CREATE TABLE beadbox_attempt (id INTEGER PRIMARY KEY, lesson TEXT NOT NULL, student TEXT NOT NULL, digest TEXT NOT NULL, stamp TEXT NOT NULL, late BOOLEAN NOT NULL, work TEXT NOT NULL, platform TEXT NOT NULL, origin TEXT NOT NULL, platform_stamp TEXT NOT NULL, accepted BOOLEAN NOT NULL, recorded TEXT NOT NULL, local_time TEXT NOT NULL);
CREATE INDEX beadbox_attempt_lesson ON beadbox_attempt (lesson);
INSERT INTO beadbox_attempt SELECT NULL, lesson, student, '', stamp, late, work, '', '', stamp, 1, collected, '' FROM beadbox_version ORDER BY collected;
DROP TABLE beadbox_version;
-- With these two, `beadbox_result` is a `StoredResult`, and its `digest` is that of the attempt.
ALTER TABLE beadbox_result ADD COLUMN lesson_key TEXT NOT NULL DEFAULT '';
ALTER TABLE beadbox_result ADD COLUMN grader_key TEXT NOT NULL DEFAULT 'format 1';
-- The score that the teacher gave to the answer, and the grader's status and score for it then. NULL in older rows.
ALTER TABLE beadbox_seen ADD COLUMN score FLOAT;
ALTER TABLE beadbox_seen ADD COLUMN outcome TEXT;
-- One row for each backup. The highest number tells a gradebook from an older copy of itself.
CREATE TABLE beadbox_revision (revision INTEGER PRIMARY KEY);
-- The lessons that the teacher has released, and whether `close` was run since.
CREATE TABLE beadbox_lesson (lesson TEXT NOT NULL PRIMARY KEY, closed BOOLEAN NOT NULL);
