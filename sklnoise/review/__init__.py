"""Look before you fix: the audit report, and the evidence that cleaning helped."""

from sklnoise._core.reasons import Explanation, Reason
from sklnoise._noise.sources.summary import Annotator, Source
from sklnoise.review.auditing import audit
from sklnoise.review.comparison import CleaningComparison, Option, compare_cleaning
from sklnoise.review.findings import ClassNoise, Conflict, Confusion, Suspect
from sklnoise.review.report import AuditReport
from sklnoise.review.source_search import PossibleSource
from sklnoise.review.verdict import Estimate

__all__ = [
    "Annotator",
    "AuditReport",
    "ClassNoise",
    "CleaningComparison",
    "Conflict",
    "Confusion",
    "Estimate",
    "Explanation",
    "Option",
    "PossibleSource",
    "Reason",
    "Source",
    "Suspect",
    "audit",
    "compare_cleaning",
]
