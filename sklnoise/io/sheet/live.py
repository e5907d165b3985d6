"""A sheet that is filled in by a program, and is the only store of its decisions."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sklnoise._core.errors import InputError, OutputError
from sklnoise._core.wording import plural
from sklnoise.io.drafts import write_together
from sklnoise.io.sheet.decisions import Decision, Review, read_review
from sklnoise.io.sheet.form import SheetForm
from sklnoise.io.sheet.keys import label_text
from sklnoise.io.sheet.lines import Line, Page, read_text
from sklnoise.io.spreadsheet import as_inert


class LiveSheet:
    """A CSV or TSV sheet, each change to which is on disk before its method returns.

    The file is replaced whole, so a crash leaves the old sheet or the new one. The decisions in
    the lines `earlier` count too, and never change.
    """

    review: Review

    def __init__(
        self,
        path: Path,
        form: SheetForm,
        earlier: Sequence[Line],
        encoding: str,
        as_private_as: Path,
    ) -> None:
        self.path, self._form, self._earlier = path, form, earlier
        self._encoding, self._table = encoding, as_private_as
        self._page = Page(str(path), [form.header([])], 0)
        self._separator = "\t" if path.suffix.lower() == ".tsv" else ","
        self._history: list[tuple[Decision, Page]] = []
        self._load()

    def decisions(self) -> list[Decision]:
        """Return all the decisions, with those made here last and in order."""
        turn = {decision[:2]: at for at, (decision, _) in enumerate(self._history)}
        return sorted(self.review.decisions(), key=lambda decision: turn.get(decision[:2], -1))

    def decide(self, suspect: Any, label: Any, *, new: bool = False) -> Decision:
        """Record the right label of a suspect, or None to drop its row."""
        self.check_unchanged()
        page, lines = self._with_line(suspect)
        column, records = page.column("decision"), list(page.records)
        assert column is not None
        for line in lines:
            record = records[line.number - 1] = list(records[line.number - 1])
            record += [""] * (column + 1 - len(record))
            record[column] = self._put_in_words(label, line, new)
        before = self._page
        self._save(page._replace(records=records))
        about = (suspect.position, suspect.tag)
        decision = next(each for each in self.review.decisions() if each[:2] == about)
        self._history.append((decision, before))
        return decision

    def undo(self) -> Decision | None:
        """Take back the last decision that was made here, and return it."""
        self.check_unchanged()
        if not self._history:
            return None
        self._save(self._history[-1][1])
        return self._history.pop()[0]

    def check_unchanged(self) -> None:
        """If another program has saved the sheet, take it as it now is, and say so."""
        if self._read_bytes() == self._saved:
            return
        had = self.decisions()
        self._load()
        self._history.clear()
        if not self._saved:
            raise InputError(
                f"{self.path} was moved, emptied or deleted, so that was not saved. Do it again, "
                "and the sheet is written anew with all its decisions."
            )
        n_gone = len(set(had) - set(self.decisions()))
        gone = f" It no longer has {plural(n_gone, 'earlier decision')}." * bool(n_gone)
        raise InputError(
            f"Another program changed {self.path}, so that was not saved. The sheet has been read "
            f"again, and you can go on.{gone}"
        )

    def _load(self) -> None:
        saved, page, separator = self._read_bytes(), self._page, self._separator
        if saved:
            page, separator = read_text(self.path, self._encoding)
        self.review = read_review([*self._earlier, *page.lines()], self._form)
        self._saved, self._page, self._separator = saved, page, separator

    def _with_line(self, suspect: Any) -> tuple[Page, list[Line]]:
        """Return the page with a line for the suspect, and all such lines."""
        if lines := list(self._lines_about(suspect, self._page)):
            return self._page, lines
        page, header = self._page, self._form.header([suspect])
        if not self._saved and len(page.records) == 1:
            page = page._replace(records=[header])
        record = [""] * len(page.records[page.header])
        (cells,) = self._form.lines([suspect])
        for name, cell in zip(header, cells, strict=True):
            if (at := page.column(name)) is not None:
                record[at] = str(as_inert(cell))
        page = page._replace(records=[*page.records, record])
        return page, list(self._lines_about(suspect, page))

    def _lines_about(self, suspect: Any, page: Page) -> Iterator[Line]:
        find = self._form.target.find
        for line in page.lines():
            key = self._form.read_key(line.key)
            if key.position == suspect.position and (
                key.tag in (None, suspect.tag) or len(set(find([key.tag, suspect.tag]))) == 1
            ):
                yield line

    def _put_in_words(self, label: Any, line: Line, new: bool) -> str:
        """Write a decision as a person would in this line."""
        if label is None:
            return self._plainly("drop")
        text = label_text(label)
        if self._form.target.code_of(text) is None:
            # Each line declares its class, so that any other line may be cleared.
            is_declared = new or self.review.target.code_of(text) is not None
            return f"{'new' if is_declared else 'label'}: {text}"
        words = map(self._plainly, ("keep", "accept"))
        return next((word for word in words if self._means(line, word, text)), f"label: {text}")

    def _means(self, line: Line, word: str, text: str) -> bool:
        try:
            review = read_review([line._replace(decision=word)], self._form)
        except InputError:  # the line's cells were edited
            return False
        return list(review.codes.values()) == [review.target.code_of(text)]

    def _plainly(self, word: str) -> str:
        return word if self.review.target.code_of(word) is None else f"decision: {word}"

    def _save(self, page: Page) -> None:
        review = read_review([*self._earlier, *page.lines()], self._form, warn=False)
        text = io.StringIO()
        csv.writer(text, delimiter=self._separator, quoting=csv.QUOTE_ALL).writerows(page.records)
        content = text.getvalue().encode("utf-8-sig")

        def write(draft: Path) -> None:
            draft.write_bytes(content)
            if self.path.exists():
                draft.chmod(self.path.stat().st_mode | 0o600)

        try:
            write_together(
                {self.path: write}, as_private_as=self._table, last_check=self.check_unchanged
            )
        except OutputError as error:
            raise OutputError(
                f"That was not saved. {error} The earlier decisions are safe. Free some space, or "
                "close the sheet in other programs, and try again."
            ) from error
        self.review, self._page, self._saved = review, page, content

    def _read_bytes(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise InputError(
                f"Cannot read {self.path}: {error.strerror or error}. Close it in other programs."
            ) from error
