-- The gradebook at format 1. The later scripts change it.
-- nbgrader's tables at its migration e43177bfe90b. A test compares them with nbgrader's.
CREATE TABLE IF NOT EXISTS student (id VARCHAR(128) NOT NULL PRIMARY KEY, first_name VARCHAR(128), last_name VARCHAR(128), email VARCHAR(128), lms_user_id VARCHAR(128));
CREATE TABLE IF NOT EXISTS course (id VARCHAR(128) NOT NULL PRIMARY KEY);
CREATE TABLE IF NOT EXISTS assignment (id VARCHAR(32) NOT NULL PRIMARY KEY, name VARCHAR(128) NOT NULL UNIQUE, duedate DATETIME, course_id VARCHAR(128) NOT NULL REFERENCES course (id));
CREATE TABLE IF NOT EXISTS notebook (id VARCHAR(32) NOT NULL PRIMARY KEY, name VARCHAR(128) NOT NULL, assignment_id VARCHAR(32) REFERENCES assignment (id), kernelspec VARCHAR(1024), UNIQUE (name, assignment_id));
CREATE TABLE IF NOT EXISTS submitted_assignment (id VARCHAR(32) NOT NULL PRIMARY KEY, assignment_id VARCHAR(32) REFERENCES assignment (id), student_id VARCHAR(128) REFERENCES student (id), timestamp DATETIME, extension DATETIME, UNIQUE (assignment_id, student_id));
CREATE TABLE IF NOT EXISTS base_cell (id VARCHAR(32) NOT NULL PRIMARY KEY, name VARCHAR(128) NOT NULL, notebook_id VARCHAR(32) NOT NULL REFERENCES notebook (id), type VARCHAR(50), UNIQUE (name, notebook_id, type));
CREATE TABLE IF NOT EXISTS source_cell (id VARCHAR(32) NOT NULL PRIMARY KEY, name VARCHAR(128) NOT NULL, cell_type VARCHAR(8) NOT NULL, locked BOOLEAN NOT NULL, source TEXT, checksum VARCHAR(128), notebook_id VARCHAR(32) REFERENCES notebook (id), UNIQUE (name, notebook_id));
CREATE TABLE IF NOT EXISTS submitted_notebook (id VARCHAR(32) NOT NULL PRIMARY KEY, assignment_id VARCHAR(32) REFERENCES submitted_assignment (id), notebook_id VARCHAR(32) REFERENCES notebook (id), flagged BOOLEAN, late_submission_penalty FLOAT, UNIQUE (notebook_id, assignment_id));
CREATE TABLE IF NOT EXISTS grade_cells (id VARCHAR(32) NOT NULL PRIMARY KEY REFERENCES base_cell (id), max_score FLOAT NOT NULL, cell_type VARCHAR(8) NOT NULL);
CREATE TABLE IF NOT EXISTS solution_cells (id VARCHAR(32) NOT NULL PRIMARY KEY REFERENCES base_cell (id));
CREATE TABLE IF NOT EXISTS task_cells (id VARCHAR(32) NOT NULL PRIMARY KEY REFERENCES base_cell (id), max_score FLOAT NOT NULL, cell_type VARCHAR(8) NOT NULL);
CREATE TABLE IF NOT EXISTS grade (id VARCHAR(32) NOT NULL PRIMARY KEY, notebook_id VARCHAR(32) REFERENCES submitted_notebook (id), cell_id VARCHAR(32) REFERENCES base_cell (id), auto_score FLOAT, manual_score FLOAT, extra_credit FLOAT, needs_manual_grade BOOLEAN NOT NULL, UNIQUE (cell_id, notebook_id));
CREATE TABLE IF NOT EXISTS comment (id VARCHAR(32) NOT NULL PRIMARY KEY, notebook_id VARCHAR(32) REFERENCES submitted_notebook (id), cell_id VARCHAR(32) REFERENCES base_cell (id), auto_comment TEXT, manual_comment TEXT, UNIQUE (cell_id, notebook_id));
CREATE TABLE IF NOT EXISTS alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO alembic_version SELECT 'e43177bfe90b' WHERE NOT EXISTS (SELECT * FROM alembic_version);

-- beadbox's tables.
-- A `results.Result` as the grader returned it, and a digest of all that it depended on.
CREATE TABLE IF NOT EXISTS beadbox_result (lesson TEXT NOT NULL, student TEXT NOT NULL, digest TEXT NOT NULL, result BLOB NOT NULL, PRIMARY KEY (lesson, student));
-- A digest of the answer that the teacher read when giving a manual score.
CREATE TABLE IF NOT EXISTS beadbox_seen (lesson TEXT NOT NULL, student TEXT NOT NULL, notebook TEXT NOT NULL, cell TEXT NOT NULL, answer TEXT NOT NULL, PRIMARY KEY (lesson, student, notebook, cell));
-- A student's name as it was typed, and whether the roster lists them.
CREATE TABLE IF NOT EXISTS beadbox_person (student TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL, enrolled BOOLEAN NOT NULL DEFAULT 0);
-- What distinguishes students with the same name: an e-mail address, or their number on the roster or a platform.
CREATE TABLE IF NOT EXISTS beadbox_key (kind TEXT NOT NULL, value TEXT NOT NULL, student TEXT NOT NULL, PRIMARY KEY (kind, value));
-- The roster that was last read.
CREATE TABLE IF NOT EXISTS beadbox_roster (digest TEXT NOT NULL);
-- The submission in submitted/: its timestamp.txt, whether the platform called it late, and its name there.
CREATE TABLE IF NOT EXISTS beadbox_hand_in (lesson TEXT NOT NULL, student TEXT NOT NULL, stamp TEXT NOT NULL DEFAULT '', late BOOLEAN NOT NULL DEFAULT 0, platform TEXT NOT NULL DEFAULT '', address TEXT NOT NULL DEFAULT '', PRIMARY KEY (lesson, student));
-- Each version ever collected, by a digest of its cells, with its earliest time.
CREATE TABLE IF NOT EXISTS beadbox_version (lesson TEXT NOT NULL, student TEXT NOT NULL, work TEXT NOT NULL, stamp TEXT NOT NULL, late BOOLEAN NOT NULL, collected TEXT NOT NULL, PRIMARY KEY (lesson, student, work));
-- A file in unplaced/<lesson>/. Its reason is emptied when it is placed.
CREATE TABLE IF NOT EXISTS beadbox_unplaced (lesson TEXT NOT NULL, file TEXT NOT NULL, origin TEXT NOT NULL, digest TEXT NOT NULL, reason TEXT NOT NULL, PRIMARY KEY (lesson, file));
-- The manual scores and comments of a deleted cell, in case it is restored. `handed` is a submitted_notebook.
CREATE TABLE IF NOT EXISTS beadbox_set_aside (notebook TEXT NOT NULL, cell TEXT NOT NULL, type TEXT NOT NULL, handed TEXT NOT NULL, manual_score FLOAT, extra_credit FLOAT, manual_comment TEXT);
