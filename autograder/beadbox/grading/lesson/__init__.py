"""The grader for lessons that are declared with `beadbox.declare`."""
