"""scikit-learn's Pipeline, extended to steps that change the training labels."""

from collections.abc import Iterator
from typing import Any, Self

from sklearn import pipeline as stock
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping
from sklearn.utils.metaestimators import available_if

from sklnoise.compose.stages import fit_in_stages, is_passthrough
from sklnoise.compose.training_set import TrainingSet, is_resampler


class Pipeline(stock.Pipeline):
    """A scikit-learn Pipeline in which any step but the last may be a cleaner.

    During `fit` a cleaner softens, relabels, drops or weights the training rows for the steps after
    it, and per-row fit parameters stay aligned. When predicting and scoring it is skipped, so that
    validation labels stay as given. Samplers of other libraries (steps with `fit_resample`) work
    in the same way. Without a cleaner this is :class:`sklearn.pipeline.Pipeline`.

    Parameters
    ----------
    steps : list of (str, estimator)
        Transformers and cleaners in any order, then a last estimator.
    transform_input : list of str
        Fit parameters, such as ``X_val``, that pass through the transformers before the step that
        takes them. They are never cleaned. The default, and the need for metadata routing, are
        scikit-learn's.
    memory : str or joblib.Memory, default=None
        Caches fitted transformers and cleaners. To tune a cleaner's own thresholds cheaply, set
        the cleaner's `memory`.
    verbose : bool, default=False
        Print the time that the steps take.

    See Also
    --------
    CleanedClassifier : A cleaner and a classifier as one step of any pipeline.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.preprocessing import StandardScaler
    >>> from sklearn.svm import SVC
    >>> from sklnoise import CPRC, Pipeline
    >>> X, y = load_iris(return_X_y=True)
    >>> y[0] = 2  # a wrong label
    >>> pipe = Pipeline([("scale", StandardScaler()), ("clean", CPRC()), ("model", SVC())])
    >>> int(pipe.fit(X, y)["clean"].labels_[0])
    0
    """

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Fit each step on what the steps before it leave.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (n_samples, n_features)
            What the first step takes.
        y : array-like of shape (n_samples,) or (n_samples, n_tags)
            The labels in doubt. They are not modified.
        **params : dict
            Named ``step__parameter``, or as the steps request them under metadata routing. Pass
            per-row values for all the rows of X, whatever a cleaner drops.

        Returns
        -------
        self : Pipeline
        """
        if not self._cleaners():
            return super().fit(X, y, **params)
        fit_in_stages(self, TrainingSet(X, y, params), resample=False)
        return self

    def _ends_in_data(self) -> bool:
        return is_resampler(self._final_estimator) or bool(
            self._cleaners() and is_passthrough(self._final_estimator)
        )

    @available_if(_ends_in_data)
    def fit_resample(self, X: Any, y: Any, **params: Any) -> tuple[Any, Any]:
        """Fit a pipeline that ends in a cleaner, and return the transformed, cleaned table.

        Parameters
        ----------
        X, y, **params
            As for `fit`.

        Returns
        -------
        X_clean, y_clean
            What a further step would be fitted on.
        """
        return fit_in_stages(self, TrainingSet(X, y, params), resample=True)

    def _ends_in_pure_cleaner(self) -> bool:
        last = getattr(self, "_final_estimator", None)  # an empty pipeline has none
        return is_resampler(last) and not hasattr(last, "predict")

    @available_if(lambda self: hasattr(self._without_cleaners(), "transform"))
    def transform(self, X: Any, **params: Any) -> Any:
        """Apply the transformers and skip the cleaners, as `predict` does."""
        return self._without_cleaners().transform(X, **params)

    @available_if(lambda self: hasattr(self._without_cleaners(), "fit_transform"))
    def fit_transform(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Fit and transform. With a cleaner inside this raises, as it cannot return the labels."""
        # Were the method merely hidden, an outer pipeline would call fit, then transform, and
        # train on the uncleaned labels without a word.
        if self._cleaners() or self._ends_in_pure_cleaner():
            raise TypeError(
                "A pipeline with a cleaner cannot act as a transformer: fit_transform would lose "
                "the cleaned labels. Put its steps directly in one sklnoise.Pipeline with the "
                "model, or end it with the cleaner and call fit_resample."
            )
        return super().fit_transform(X, y, **params)

    @available_if(lambda self: hasattr(self._final_estimator, "fit_predict"))
    def fit_predict(self, X: Any, y: Any = None, **params: Any) -> Any:
        """Fit and predict. With a cleaner inside this raises, as rows may have been dropped."""
        if self._cleaners():
            raise TypeError(
                "fit_predict is not defined for a pipeline with a cleaner, which may drop rows. "
                "Call fit, then predict."
            )
        return super().fit_predict(X, y, **params)

    def get_metadata_routing(self) -> MetadataRouter:
        """Return scikit-learn's routing, with `fit` also reaching the cleaners."""
        router = super().get_metadata_routing()
        mapping = MethodMapping().add(caller="fit", callee="fit")
        return router.add(method_mapping=mapping, **self._cleaners())

    def _iter(self, *args: Any, **kwargs: Any) -> Iterator[tuple[int, str, Any]]:
        # Every inherited method that applies fitted steps walks them through this one.
        skipped = self._skipped()
        return (entry for entry in super()._iter(*args, **kwargs) if entry[1] not in skipped)

    def _cleaners(self) -> dict[str, Any]:
        try:
            return {name: step for name, step in self.steps[:-1] if is_resampler(step)}
        except TypeError, ValueError:  # malformed steps, which scikit-learn's fit explains
            return {}

    def _skipped(self) -> set[str]:
        """Name the cleaners, and a last one too, so that `pipeline[:-1]` still transforms."""
        last = {self.steps[-1][0]} if self._ends_in_pure_cleaner() else set()
        return set(self._cleaners()) | last

    def _without_cleaners(self) -> stock.Pipeline:
        if not (skipped := self._skipped()):
            return stock.Pipeline(self.steps)
        return stock.Pipeline([(n, "passthrough" if n in skipped else s) for n, s in self.steps])


def make_pipeline(*steps: Any, **options: Any) -> Pipeline:
    """Build a :class:`Pipeline`, naming each step after its class.

    Parameters
    ----------
    *steps : estimators
        Transformers and cleaners in any order, then a last estimator.
    **options : dict
        `memory`, `transform_input` and `verbose`, as for :class:`Pipeline`.

    Returns
    -------
    pipeline : Pipeline

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> from sklnoise import CPRC, make_pipeline
    >>> make_pipeline(CPRC(), SVC())
    Pipeline(steps=[('cprc', CPRC()), ('svc', SVC())])
    """
    return Pipeline(stock.make_pipeline(*steps).steps, **options)
