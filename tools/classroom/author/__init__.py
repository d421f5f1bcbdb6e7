"""Verifying exercises, the handout and the autograder."""
