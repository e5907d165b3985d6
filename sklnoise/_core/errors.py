"""Failures that the user can put right. Any other exception is a bug of ours."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any


class InputError(ValueError):
    """A table, a file or a parameter cannot be used. The message names the cause and the remedy."""


class OptionError(InputError):
    """The table may be sound, but an option names what it does not have, or makes no sense."""


class OutputError(InputError):
    """An output cannot or must not be written."""


class NoFeaturesError(InputError):
    """No column of a table can serve as a feature."""


class MissingPackageError(ImportError):
    """An optional package is not installed. The message gives the line that installs it."""


@contextmanager
def checking_input() -> Iterator[None]:
    """Report as `InputError` what a library refuses. Wrap only checks of the user's input."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(str(error)) from error


def require(module: str, extra: str, purpose: str) -> Any:
    """Import an optional package; `purpose` is the plural subject of "need"."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingPackageError(
            f'{purpose} need {module.partition(".")[0]}: pip install "sklnoise[{extra}]"'
        ) from error
