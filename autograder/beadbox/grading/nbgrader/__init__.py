"""The grader for plain nbgrader assignments, which have master notebooks in `source/` and no lesson of ours."""
