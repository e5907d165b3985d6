"""`python -m sklnoise` is the `sklnoise` command."""

from sklnoise.cli import run_program

if __name__ == "__main__":
    raise SystemExit(run_program())
