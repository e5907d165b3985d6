"""The bytes of a user's file, which may be compressed, and are read more than once."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from sklnoise._core.errors import InputError, OptionError
from sklnoise.io.limits import MAX_BYTES, check_bytes, check_shape

COMPRESSIONS: dict[str, Callable[..., Any]] = {
    # With no name or time in its header, the same copy is the same bytes.
    ".gz": lambda file, mode: gzip.GzipFile("", mode, 6, file, mtime=0),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}
_BYTE_ORDER_MARK = "\ufeff"
_CHUNK = 2**20


def split_suffix(path: Path) -> tuple[str, str]:
    """Return the suffix of the format and that of the compression. Either may be empty."""
    suffix = path.suffix.lower()
    return (Path(path.stem).suffix.lower(), suffix) if suffix in COMPRESSIONS else (suffix, "")


def stem_of(path: Path) -> str:
    """Return a file's name without the suffixes of its format and compression."""
    return path.name[: len(path.name) - len("".join(split_suffix(path)))]


def default_output(file: Path) -> Path:
    """Name pets.cleaned.csv after pets.csv."""
    stem = stem_of(file)
    return file.with_name(f"{stem}.cleaned{file.name.removeprefix(stem)}")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a file that is missing, locked or unreadable as the user's to put right."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error


class StoredFile:
    """A file within the limit on size."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.suffix, self.compression = split_suffix(path)
        self._stamp = self._take_stamp()
        self._piped: bytes | None = None
        if not path.is_file():  # a pipe can be read only once
            with path.open("rb") as pipe:
                self._piped = b"".join(self._chunks(pipe))
        check_bytes(path, self._stamp[0], MAX_BYTES)

    def check_text_size(self) -> None:
        """Refuse too much text in one quick pass, which also tests any compression."""
        n_lines, has_quotes = 0, False
        with self.open() as file:
            try:
                for chunk in self._chunks(file):
                    n_lines, has_quotes = n_lines + chunk.count(b"\n"), has_quotes or b'"' in chunk
            except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
                raise InputError(
                    f"{self.path} is cut short, damaged or not compressed as its name says "
                    f"({error}). Fetch it again, or correct its name."
                ) from error
        if not has_quotes:  # or a row may have many lines, and they are counted as they are read
            check_shape(n_lines - 1, 1)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the content."""
        file = self.path.open("rb") if self._piped is None else io.BytesIO(self._piped)
        with file, self._through_compression(file, "rb") as content:
            yield content

    @contextmanager
    def create_copy(self, path: Path) -> Iterator[IO[bytes]]:
        """Open a new file that is compressed as this one is."""
        with path.open("wb") as file, self._through_compression(file, "wb") as content:
            yield content

    def check_unchanged(self) -> None:
        """Refuse to lay the changes over other rows than those that were judged."""
        if self._piped is None and not (self.path.exists() and self._take_stamp() == self._stamp):
            raise InputError(f"{self.path} changed after it was read. Run the command again.")

    def _take_stamp(self) -> tuple[int, int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns, status.st_ino

    def _through_compression(self, file: IO[bytes], mode: str) -> IO[bytes]:
        return COMPRESSIONS[self.compression](file, mode) if self.compression else file

    def _chunks(self, file: IO[bytes]) -> Iterator[bytes]:
        size = 0
        while chunk := file.read(_CHUNK):
            size += len(chunk)
            check_bytes(self.path, size, MAX_BYTES)
            yield chunk


class TextFile:
    """The lines of a file, with their own line ends, less any byte order mark."""

    def __init__(self, file: StoredFile, encoding: str) -> None:
        self._file, self._encoding, self._mark = file, encoding, ""
        try:
            "".encode(encoding)
        except LookupError as error:
            raise OptionError(f"There is no encoding {encoding!r}.") from error
        file.check_text_size()

    def lines(self) -> Iterator[str]:
        """Read the file from its start."""
        try:
            with self._file.open() as file, self._as_text(file) as text:
                if "\0" in (first := text.readline()):
                    raise UnicodeError  # UTF-16 with no mark passes for UTF-8
                self._mark = _BYTE_ORDER_MARK * first.startswith(_BYTE_ORDER_MARK)
                yield first.removeprefix(self._mark)
                yield from text
        except UnicodeError as error:
            raise InputError(
                f"{self._file.path} is not {self._encoding} text. Save it as UTF-8, or name its "
                "encoding, such as --encoding cp1252 or --encoding utf-16. If it is no text, "
                "correct its suffix."
            ) from error

    @contextmanager
    def create_copy(self, path: Path) -> Iterator[IO[str]]:
        """Open a new file with the same encoding, mark and compression."""
        try:
            with self._file.create_copy(path) as file, self._as_text(file) as text:
                text.write(self._mark)
                yield text
        except UnicodeEncodeError as error:
            raise InputError(
                f"{error.object[error.start : error.end]!r} cannot be written in "
                f"{self._encoding}. Save {self._file.path} as UTF-8."
            ) from error

    def _as_text(self, file: IO[bytes]) -> IO[str]:
        return io.TextIOWrapper(file, self._encoding, newline="")
