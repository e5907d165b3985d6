"""Write files all together or not at all, so that a failure or a crash leaves the old ones."""

import os
import secrets
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from sklnoise._core.errors import OutputError

Writer = Callable[[Path], object]


def write_together(
    writers: Mapping[Path, Writer],
    *,
    as_private_as: Path,
    last_check: Callable[[], object] = lambda: None,
) -> None:
    """Have each writer fill a draft, and move them into place unless `last_check` then raises."""
    drafts = {
        path: path.resolve().with_name(f".sklnoise-{secrets.token_hex(4)}{path.suffix}")
        for path in writers
    }
    try:
        for path, write in writers.items():
            mode = as_private_as.stat().st_mode if as_private_as.exists() else 0
            drafts[path].touch(mode & 0o066 | 0o600, exist_ok=False)
            write(drafts[path])
            _sync(drafts[path], os.O_RDWR)
        last_check()
        for path, draft in drafts.items():
            draft.replace(path.resolve())
            with suppress(OSError):  # Windows and some file systems cannot sync a folder
                _sync(draft.parent, os.O_RDONLY)
    except OSError as error:
        raise OutputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _sync(path: Path, access: int) -> None:
    descriptor = os.open(path, access)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
