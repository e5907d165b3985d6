"""Did cleaning help, and which cleaner should be used?"""

from sklnoise.review.comparison.comparing import compare_cleaning
from sklnoise.review.comparison.verdict import CleaningComparison, Option

__all__ = ["CleaningComparison", "Option", "compare_cleaning"]
