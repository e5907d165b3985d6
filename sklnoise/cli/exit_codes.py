"""The ways in which a command ends."""

from enum import IntEnum


class Exit(IntEnum):
    """Exit codes. Python itself exits with 1, on an unexpected error."""

    DONE = 0
    USAGE = 2
    INPUT = 3
    OUTPUT = 4
    MISSING_PACKAGE = 5
    TOO_NOISY = 6
    CHANGED_FEATURES = 7
    INTERRUPTED = 130
