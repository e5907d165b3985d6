"""The `sklnoise` command: the only code that prints, or opens users' files."""

from sklnoise.cli.entry import main, run_program

__all__ = ["main", "run_program"]
