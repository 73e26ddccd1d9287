"""The search for the smallest edit that makes a student's code pass. It reads the solution, so no handout has it."""
