"""A review in progress: which question is up, and the learning that goes on behind it."""

import logging
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from sklnoise._core.errors import InputError
from sklnoise.review.findings import Suspect
from sklnoise.review.questions import Question, write_questions
from sklnoise.review.report import AuditReport
from sklnoise.review.source_search import PossibleSource

_N_PREPARED = 10


class Session(Protocol):
    """The sheet and the cleaner. Methods are thread-safe, and may raise `InputError`.

    A decision has a `position`, `tag`, `given` and `label`; a label of None drops the row.
    """

    report: AuditReport
    possible_sources: list[PossibleSource]
    sheet: Path
    output: Any

    def decisions(self) -> Sequence[Any]: ...
    def decide(self, suspect: Suspect, label: Any, *, new: bool = False) -> Any: ...
    def undo(self) -> Any: ...
    def refit(self) -> AuditReport: ...
    def finish(self) -> list[str]: ...


class Progress:
    """Only the sheet holds decisions. One thread may run `learn` while one other calls the rest."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.history: list[tuple[Question, Any]] = []
        """This run's questions, each with its decision, or None if it was skipped."""
        self.summary: list[str] = []
        self.failure = ""
        """Why the last attempt to learn failed."""
        self._n_changes = self._n_learnt = 0
        self._changed, self._is_closed = threading.Event(), False
        self._prepared: list[Question] = []
        self.question = self._next()

    @property
    def is_learning(self) -> bool:
        return self._n_learnt < self._n_changes

    def decide(self, suspect: Suspect, label: Any, *, new: bool = False) -> None:
        """Store a decision on the question, or on another tag of its row."""
        question = self.question
        assert question is not None
        try:
            self.history.append((question, self.session.decide(suspect, label, new=new)))
        finally:  # even a refusal may have found decisions that someone else saved
            self._move_on()

    def skip(self) -> None:
        """Leave the question out of this run."""
        assert self.question is not None
        self.history.append((self.question, None))
        self.question = self._next()

    def undo(self) -> None:
        """Take back the last decision or skip, and ask its question again."""
        try:
            is_decision = self.history and self.history[-1][1] is not None
            if not self.history or (is_decision and self.session.undo() is None):
                self.history.clear()
                raise InputError("Nothing more can be undone. Edit earlier decisions in the sheet.")
            self.question = self.history.pop()[0]
        finally:
            self._move_on()

    def finish(self) -> None:
        """Write the cleaned file."""
        self.summary = self.session.finish()

    def learn(self) -> None:
        """Refit whenever the decisions change, and prepare the next questions, until `close`."""
        while self._changed.wait() and not self._is_closed:
            self._changed.clear()
            n_changes = self._n_changes
            try:
                self._prepared, self.failure = self._prepare(self.session.refit()), ""
            except Exception as error:  # the review can go on with the last fit
                self.failure = str(error) or type(error).__name__
                if not (isinstance(error, InputError) or self._is_closed):
                    logging.getLogger(__name__).exception("Learning from the decisions failed.")
            self._n_learnt = n_changes

    def close(self) -> None:
        """Make `learn` return."""
        self._is_closed = True
        self._changed.set()

    def _move_on(self) -> None:
        self._n_changes += 1
        self._changed.set()
        if self.question is None or not self._open([self.question.case.suspect]):
            self.question = self._next()

    def _next(self) -> Question | None:
        questions = {question.case.suspect: question for question in self._prepared}
        if waiting := self._open(list(questions)):
            return questions[waiting[0]]
        self._prepared = prepared = self._prepare(self.session.report)
        return prepared[0] if prepared else None

    def _prepare(self, report: AuditReport) -> list[Question]:
        n_unlearnt = max(len(self.session.decisions()) - report.estimate.n_reviewed, 0)
        suspects = report.to_review(_N_PREPARED + n_unlearnt + len(self._skipped()))
        return write_questions(report, self._open(suspects)[:_N_PREPARED])

    def _open(self, suspects: Sequence[Suspect]) -> list[Suspect]:
        decisions = self.session.decisions()
        dropped = {each.position for each in decisions if each.label is None}
        closed = {(each.position, each.tag) for each in (*decisions, *self._skipped())}
        return [
            s for s in suspects if s.position not in dropped and (s.position, s.tag) not in closed
        ]

    def _skipped(self) -> list[Suspect]:
        return [question.case.suspect for question, decision in self.history if decision is None]
