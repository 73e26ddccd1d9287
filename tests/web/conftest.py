from graded_class import graded_course, page, shared_graded_course  # noqa: F401
