"""`sklnoise review`: decide on the suspects in a browser, while the cleaner learns."""

from argparse import Namespace
from functools import partial

from sklnoise._core.wording import plural
from sklnoise.cli.exit_codes import Exit
from sklnoise.cli.session import open_session
from sklnoise.review.server import serve


def run(args: Namespace) -> Exit:
    """Review `args.file`."""
    session = open_session(args)
    print(session.report, end="\n\n")
    try:
        serve(
            session,
            title=args.file.name,
            port=args.port,
            open_browser=not args.no_browser,
            announce=partial(print, "Review at this address, and stop with Ctrl-C:\n ", flush=True),
        )
    finally:
        n_decided = plural(len(session.decisions()), "decision")
        unfinished = f"{n_decided} saved. Run the same command to go on."
        print(*session.summary or [unfinished], sep="\n")
    return Exit.DONE
