"""Least squares that survives bad scaling and redundant columns.

Columns are centred and scaled to unit length. If they are then far from collinear, the normal
equations XᵀX β = Xᵀy are accurate and fastest. Otherwise the SVD of the QR factor is used.

Three kinds of column are left out: constant ones, the commonest level of each category, and a twin
of an earlier column. Any dependence that remains has no natural column to blame, so those columns
share their effect by the smallest coefficients that fit, whatever their order.
"""

from collections.abc import Callable, Sequence

import numpy as np

from mltui import Bools, Dataset, Feature, Finding, Floats, Ints, Model, counted, listed
from mltui_builtin.linear.moments import Moments, over_blocks

# The normal equations lose about log10 of the summed variance inflation factors in digits.
_MAX_INFLATION = 1e5
_RANK_TOLERANCE = 1e-12
_ROUNDING = 8 * np.finfo(np.float64).eps


class LeastSquares:
    """The solution, and an orthonormal basis of the design that inference starts from.

    `whitening` is (columns, rank), and Xc · whitening has orthonormal columns. So (XcᵀXc)⁻¹ is
    whitening · whiteningᵀ, and `coef` = whitening · `projection`, where the projection is yc in
    that basis. `kept` lists the columns in use, and `twins` maps a column to the one it repeats.
    """

    def __init__(self, moments: Moments, features: Sequence[Feature]) -> None:
        self.moments, self.features = moments, features
        self.references = _reference_levels(moments, features)
        usable = moments.varies.copy()
        usable[self.references] = False
        self.kept: Ints = np.flatnonzero(usable)
        self.twins: dict[int, int] = {}
        self._lengths = np.sqrt(moments.squares)
        self._span: Floats | None = None
        whitening, self.projection = self._by_cholesky() or self._by_svd()
        self.rank = len(self.projection)
        self.n_parameters = self.rank + moments.center
        self.whitening = np.zeros((moments.width, self.rank))
        self.whitening[self.kept] = whitening / self._lengths[self.kept, None]
        self.coef: Floats = self.whitening @ self.projection
        self.intercept = moments.intercept(self.coef)

    def _by_cholesky(self) -> tuple[Floats, Floats] | None:
        if self.moments.wide:
            return None
        lengths = self._lengths[self.kept]
        correlations = self.moments.gram_of(self.kept) / np.outer(lengths, lengths)
        try:
            whitening = np.linalg.inv(np.linalg.cholesky(correlations)).T
        except np.linalg.LinAlgError:
            return None
        if not np.square(whitening).sum() < _MAX_INFLATION:
            return None
        return whitening, self.moments.xy[self.kept] / lengths @ whitening

    def _by_svd(self) -> tuple[Floats, Floats]:
        moments, kept = self.moments, self.kept
        R = moments.factor[:, kept] / self._lengths[kept]
        # A column far from zero, such as a timestamp, has few digits left once it is centred.
        noise = _RANK_TOLERANCE + _ROUNDING * np.abs(moments.x_mean[kept]) / moments.sd[kept]
        if not moments.wide:
            self.twins = {int(kept[j]): int(kept[i]) for j, i in _twins(R, noise).items()}
            single = ~np.isin(kept, list(self.twins))
            self.kept, R, noise = kept[single], R[:, single], noise[single]
        U, singular, Vt = np.linalg.svd(R, full_matrices=False)
        real = singular > np.abs(Vt) @ noise
        if real.sum() < len(self.kept):
            self._span = Vt[real].T
        return Vt[real].T / singular[real], moments.factor[:, -1] @ U[:, real]

    def residuals(self) -> Floats:
        m = self.moments

        def block(rows: slice) -> Floats:
            return m.y[rows] - m.y_mean - (m.X[rows] - m.x_mean) @ self.coef

        return np.concatenate(over_blocks(block, m.rows, m.width))

    def leverage(self) -> Floats:
        return leverage(self.moments, self.whitening)

    def determined(self, contrasts: Floats) -> Bools:
        """Which rows of `contrasts` · coef are the same for every solution that fits as well."""
        if self._span is None:
            return np.ones(len(contrasts), dtype=bool)
        scaled = contrasts[:, self.kept] / self._lengths[self.kept]
        inside = np.square(scaled @ self._span).sum(axis=1)
        whole: Bools = inside >= (1 - 1e-10) * np.square(scaled).sum(axis=1)
        return whole

    def independent_columns(self) -> Ints:
        """As many of the kept columns as the rank, which span the same space."""
        if self._span is None:
            return self.kept
        from scipy.linalg import qr

        return np.sort(self.kept[qr(self._span.T, mode="r", pivoting=True)[1][: self.rank]])

    def findings(self) -> list[Finding]:
        found = []

        def add(code: str, columns: Sequence[int], message: str, lesson: str) -> None:
            sources = dict.fromkeys(self.features[j].source for j in columns)
            found.append(Finding(code, message, tuple(sources), lesson))

        names = [feature.name for feature in self.features]
        if constant := np.flatnonzero(~self.moments.varies).tolist():
            message = f"Left out as constant: {listed(names[j] for j in constant)}."
            add("constant", constant, message, "assumptions")
        if self.n_parameters >= self.moments.rows:
            message = (
                f"With {counted(self.moments.rows, 'row')} for "
                f"{counted(len(self.kept) + self.moments.center, 'coefficient')}, the fit can "
                "match any target, so its training score means nothing. Use ridge or lasso, "
                "fewer terms, or more rows."
            )
            add("too_few_rows", [], message, "regularization")
            return found
        if self.twins:
            pairs = listed((f"{names[j]} repeats {names[i]}" for j, i in self.twins.items()), 4)
            message = (
                f"Up to a change of units, {pairs}. Each repeat was left out, and the column "
                "that it repeats carries the effect of both."
            )
            add("collinear", [*self.twins, *self.twins.values()], message, "assumptions")
        if self._span is not None:
            tangled = self.kept[np.square(self._span).sum(axis=1) < 1 - 1e-10].tolist()
            message = (
                f"{listed((names[j] for j in tangled), 5)} are collinear: some can be computed "
                "from the others. They share their effect, so their coefficients cannot be read "
                "one by one. Drop the redundant ones, or use a penalty."
            )
            add("collinear", tangled, message, "assumptions")
        return found


def leverage(moments: Moments, whitening: Floats) -> Floats:
    """The diagonal of the hat matrix: how far each row's own target moves its prediction."""

    def block(rows: slice) -> Floats:
        basis = (moments.X[rows] - moments.x_mean) @ whitening
        distances: Floats = np.einsum("ij,ij->i", basis, basis)
        return distances + moments.center / moments.total

    hat = np.concatenate(over_blocks(block, moments.rows, moments.width))
    return hat if moments.weights is None else hat * moments.weights


def left_out(
    data: Dataset, residuals: Floats, hat: Floats, fit: Callable[[Dataset], Model]
) -> Floats | None:
    """Leave-one-out predictions, yᵢ - eᵢ / (1 - hᵢ).

    A row with leverage 1, such as the only one of its level, has no closed form and is refitted.
    """
    alone = hat > 1 - 1e-6
    if alone.all():
        return None
    predictions: Floats = data.y - residuals / np.where(alone, 1, 1 - hat)
    for row in np.flatnonzero(alone):
        others = np.arange(data.n_rows) != row
        weights = None if data.weights is None else data.weights[others]
        rest = Dataset(data.X[others], data.y[others], weights=weights, features=data.features)
        predictions[row] = fit(rest).predict(data.X[row : row + 1])[0]
    return predictions


def _reference_levels(moments: Moments, features: Sequence[Feature]) -> list[int]:
    """The commonest level of each category, which the other levels are measured from."""
    categories: dict[str, list[int]] = {}
    for j, feature in enumerate(features):
        if feature.kind == "level" and moments.varies[j]:
            categories.setdefault(feature.source, []).append(j)
    shares = moments.x_mean if moments.center else moments.squares / moments.total
    references = [
        levels[int(shares[levels].round(12).argmax())]
        for levels in categories.values()
        if len(levels) > 1 and abs(shares[levels].sum() - 1) < 1e-10
    ]
    # Without an intercept, the first category's levels stand in for it.
    return references if moments.center else references[1:]


def _twins(R: Floats, noise: Floats) -> dict[int, int]:
    """Each unit column that equals an earlier one, up to sign, and the first such column."""
    cosines = R.T @ R
    twins: dict[int, int] = {}
    for j, i in np.argwhere(np.tril(np.abs(cosines) > 1 - 1e-8, -1)).tolist():
        if j in twins or i in twins:
            continue
        if np.linalg.norm(R[:, j] - np.sign(cosines[i, j]) * R[:, i]) <= noise[i] + noise[j]:
            twins[j] = i
    return twins
