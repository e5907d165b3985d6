"""Run a command, and turn its failures into a message and an exit code."""

import gc
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from sklnoise._core.errors import InputError, MissingPackageError, OptionError, OutputError
from sklnoise.cli.exit_codes import Exit
from sklnoise.cli.parser import parse_arguments

_OUT_OF_MEMORY = (
    "The table is too large for the memory that is free. Leave out columns with --ignore, split "
    "it, or save it as Parquet files in a folder and clean the folder."
)
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")]


def run_program() -> int:
    """Run `main` as a process of its own, whose garbage collector is ours to set."""
    # Imports and a file's records make millions of lasting objects, which each sweep would walk.
    gc.set_threshold(1_000_000)
    code = main()
    gc.freeze()  # or the interpreter would sweep them all on its way out
    return code


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv` (by default the program's own) and return its exit code."""
    args = parse_arguments(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _interruptible(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return int(import_module(f"sklnoise.cli.commands.{args.command}").run(args))
    except OptionError as error:
        return _fail(error, Exit.USAGE)
    except OutputError as error:
        return _fail(error, Exit.OUTPUT)
    except InputError as error:
        return _fail(error, Exit.INPUT)
    except MissingPackageError as error:
        return _fail(error, Exit.MISSING_PACKAGE)
    except MemoryError:
        return _fail(_OUT_OF_MEMORY, Exit.INPUT)
    except BrokenPipeError:  # a reader such as `head` has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return int(Exit.DONE)
    except KeyboardInterrupt:
        return _fail("Interrupted.", Exit.INTERRUPTED)


@contextmanager
def _interruptible() -> Iterator[None]:
    """Treat a request to stop, or a closed terminal, as Ctrl-C: unfinished files are removed."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    # One that is ignored, as under nohup, stays so.
    heeded = [each for each in _STOP_SIGNALS if signal.getsignal(each) != signal.SIG_IGN]
    previous = {each: signal.signal(each, signal.default_int_handler) for each in heeded}
    try:
        yield
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)


def _show_warning(message: Any, *_: Any, **__: Any) -> None:
    print(f"sklnoise: warning: {message}", file=sys.stderr)


def _fail(message: Any, code: Exit) -> int:
    print(f"sklnoise: {message}", file=sys.stderr)
    return int(code)
