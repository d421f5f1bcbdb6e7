"""The learner's loop, stories and `make check`."""
