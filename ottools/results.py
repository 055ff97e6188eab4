"""What the solvers hand back."""

import html
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ottools import tables
from ottools.checks import Asked, Matrix, Vector, numbers
from ottools.problem import default_names

SHOWN = 12  # the most places on a side for which a plan prints as a table
BUSIEST = 5  # routes that a larger plan lists instead


@dataclass(frozen=True, eq=False, repr=False)
class _Result:
    plan: Matrix
    cost: float
    f: Vector
    g: Vector
    asked: Asked = field(default=Asked(), kw_only=True)

    @property
    def source_names(self) -> list[str]:
        """The names from a `Problem` or a table, or A, B, C."""
        return [str(label) for label in self._labels(0)]

    @property
    def target_names(self) -> list[str]:
        """The same for the targets, or a, b, c."""
        return [str(label) for label in self._labels(1)]

    @property
    def unit(self) -> str:
        """What the amounts count, as given to `Problem`."""
        return self.asked.unit

    @property
    def unsent(self) -> Vector:
        """What is left at each source. With `penalty`, one that sends more than it has gets less than 0."""
        return self.asked.source - self._sums(1)

    @property
    def unmet(self) -> Vector:
        """What each target still wants."""
        return self.asked.target - self._sums(0)

    def apply(self, values: ArrayLike) -> Matrix:
        """`plan @ values`, for values with a row for each target. For clouds and grids it needs no plan."""
        targets = (
            tables.labels(dict.fromkeys(self._labels(1)))
            if hasattr(values, "iloc") and self.asked.labels[1] is not None
            else None
        )
        array = numbers(tables.in_order(values, "values", targets, "the targets"), "values").astype(float)
        if array.ndim not in (1, 2) or len(array) != len(self.g):
            raise ValueError(
                f"values has shape {array.shape}, but needs a row for each of {len(self.g):,} targets."
            )
        return self._times(array.reshape(len(array), -1)).reshape(len(self.f), *array.shape[1:])

    def table(self) -> Any:
        """The plan as a pandas DataFrame, with the labels that the costs had."""
        import pandas

        return pandas.DataFrame(self.plan, self._labels(0), self._labels(1), copy=True)

    def routes(self) -> Any:
        """A DataFrame with a row for each route in use: source, target, amount, unit_cost and cost."""
        import pandas

        i, j = np.nonzero(self.plan)
        source, target = (
            pandas.Series(list(self._labels(axis))).to_numpy()[k] for axis, k in enumerate((i, j))
        )
        amounts, costs = self.plan[i, j], np.asarray(self.asked.cost_matrix)[i, j]
        columns = {"source": source, "target": target, "amount": amounts, "unit_cost": costs}
        return pandas.DataFrame(columns | {"cost": amounts * costs})

    def sources(self) -> Any:
        """A DataFrame with a row for each source: its weight, what it shipped and has left, and f."""
        return self._places(0, self.asked.source, self.f)

    def targets(self) -> Any:
        """The same for the targets, with the price g. What is `left` is what a target still wants."""
        return self._places(1, self.asked.target, self.g)

    def _places(self, axis: int, weights: Vector, prices: Vector) -> Any:
        import pandas

        shipped = self._sums(1 - axis)
        columns = {"weight": weights, "shipped": shipped, "left": weights - shipped, "price": prices}
        return pandas.DataFrame(columns, self._labels(axis))

    def _times(self, values: Matrix) -> Matrix:
        return self.plan @ values

    def _sums(self, axis: int) -> Vector:
        return self.plan.sum(axis=axis)

    def _labels(self, axis: int) -> Any:
        given = self.asked.labels[axis]
        return (
            default_names(len((self.f, self.g)[axis]), ("source", "target")[axis]) if given is None else given
        )

    def _summary(self) -> str:
        return f"cost {amount(self.cost, abs(self.cost), digits=7)}"

    def _lines(self) -> tuple[list[list[str]], str]:
        """Rows of text, the first of which is their heading, and a line to close with."""
        (n, m), closing = self.plan.shape, self._summary()
        total = float(self.plan.sum())
        if self.asked.source is not None:
            gaps = {"left at the sources": self.unsent.clip(0).sum(), "unmet": self.unmet.clip(0).sum()}
            closing += "".join(
                f"; {amount(gap, max(gap, total))} {self.unit} {what}"
                for what, gap in gaps.items()
                if self.asked.may_leave and gap > 1e-6 * total
            )
        if max(n, m) <= SHOWN:
            return self._whole_table(), closing + f"; the plan is in {self.unit}" * (self.unit != "units")
        rows = np.argsort(-self.plan.max(axis=1), kind="stable")[:BUSIEST]  # the busiest routes start there
        busiest = np.argsort(-self.plan[rows], axis=None, kind="stable")[:BUSIEST]
        sources, targets, largest = self._labels(0), self._labels(1), float(self.plan[rows[0]].max())
        listing = [
            [str(sources[rows[k]]), str(targets[j]), amount(self.plan[rows[k], j], largest)]
            for k, j in zip(*np.divmod(busiest, m), strict=True)
            if self.plan[rows[k], j] > 0
        ]
        size = f"{amount(total, total)} {self.unit} from {n:,} sources to {m:,} targets"
        used = f"on {np.count_nonzero(self.plan):,} routes, of which these are the busiest"
        return [["from", "to", self.unit], *listing], f"{size}, {used}; {closing}"

    def _whole_table(self) -> list[list[str]]:
        with_sums = np.vstack([self.plan, self.plan.sum(axis=0)])
        largest, names = float(self.plan.max()), [*self.source_names, "received"]
        body = [
            [name, *(amount(value, largest) for value in (*row, row.sum()))]
            for name, row in zip(names, with_sums, strict=True)
        ]
        return [["from \\ to", *self.target_names, "sent"], *body]

    def __repr__(self) -> str:
        rows, closing = self._lines()
        rows = [[_printable(cell) for cell in row] for row in rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join([*("  ".join(map(str.rjust, row, widths)) for row in rows), _printable(closing)])

    def _repr_html_(self) -> str:
        rows, closing = self._lines()
        head, *body = ([html.escape(cell) for cell in row] for row in rows)
        top = "".join(f"<th>{cell}</th>" for cell in head)
        lines = "".join(
            f"<tr><th>{label}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
            for label, *cells in body
        )
        table = f"<table><thead><tr>{top}</tr></thead><tbody>{lines}</tbody></table>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}<p>{html.escape(closing)}</p></div>'


def _printable(text: str) -> str:
    """A name cannot steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


@dataclass(frozen=True, eq=False, repr=False)
class ExactResult(_Result):
    """A cheapest `plan`, its `cost`, and prices with `f[i] + g[j] <= cost_matrix[i, j]` that prove it."""


@dataclass(frozen=True, eq=False, repr=False)
class SinkhornResult(_Result):
    """The entropic optimum, with `plan == exp((f[:, None] + g - cost_matrix) / reg)`.

    `cost` is ⟨C, P⟩, and `objective` is what was minimised: with equal totals, ⟨C, P⟩ + λ Σ P log P. A weight
    of zero has the price `-inf`.
    """

    objective: float
    iterations: int
    marginal_error: float

    def _summary(self) -> str:
        return f"{super()._summary()}, objective {amount(self.objective, abs(self.objective), digits=7)}"


class ConvergenceError(RuntimeError):
    """A solver ran out of iterations. `result` is where it had got to: its marginals do not fit yet."""

    def __init__(self, message: str, result: Any) -> None:
        super().__init__(message)
        self.result = result

    def __reduce__(self) -> tuple[type, tuple[str, Any]]:
        # Without this the error cannot come back from a worker process.
        return type(self), (str(self), self.result)


def objective(f: Vector, g: Vector, sent: Vector, received: Vector) -> float:
    """⟨C, P⟩ + λ Σ P log P for a plan in which C + λ log P is f + g on every route."""
    rows, columns = sent > 0, received > 0
    return float(f[rows] @ sent[rows] + g[columns] @ received[columns])


def amount(value: float, scale: float, digits: int = 4) -> str:
    """`value` with as many decimals as give a number of size `scale` that many digits.

    >>> amount(576.117, 576), amount(0.25, 0.5), amount(-1e-13, 1000)
    ('576.1', '0.2500', '0')
    """
    if not 1e-5 < scale < 1e10 or not np.isfinite(value):
        return f"{value:.{digits}g}"
    decimals = max(0, digits - 1 - int(np.floor(np.log10(scale * (1 + 1e-6)))))
    return f"{value:z,.{decimals}f}"
