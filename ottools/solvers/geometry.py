"""What the dual asks of a kernel, and the kernel of a stored cost matrix. `clouds` and `grid` store none."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from math import exp, inf
from typing import Any

from ottools.checks import Array

# Processors are slow on numbers close to underflow, so no stored entry is below exp(LOWEST_EXPONENT). To make
# that harmless, all are stored times exp(HEADROOM): an entry that gets clipped is then truly 0 in float64.
# We give `clip` an upper end of inf, since NumPy takes three times as long without one.
LOWEST_EXPONENT, HEADROOM = -350, 500


class Kernel(ABC):
    """K = exp((f + g − C) / λ), where f and g are the prices that it has absorbed."""

    xp: Any
    reg: float
    f: Array
    g: Array

    @property
    def noise(self) -> float:
        """How much rougher than float64 a sweep is. A kernel may start with rough sweeps, to save time."""
        return 0.0

    def sharpen(self) -> None:  # noqa: B027
        """Make no more rough sweeps."""

    @abstractmethod
    def absorb(self, g: Array, reg: float) -> None:
        """Become the kernel at `reg` whose prices are near `g`, with no row or column all but 0."""

    @abstractmethod
    def sweep(self, v: Array, source: Array, power: float = 1) -> tuple[Array, Array]:
        """K v, and Kᵀ u for u = source / (K v) ** power."""

    @abstractmethod
    def times(self, values: Array) -> Array:
        """K @ values."""

    def into_plan(self, u: Array, v: Array) -> Any:
        return Scaled(self, u, v)


@dataclass
class Scaled:
    """The plan u * K * v, for a kernel that is not stored."""

    kernel: Kernel
    u: Array
    v: Array

    def __matmul__(self, values: Array) -> Array:
        return self.u * self.kernel.times(self.v.mT * values)

    def __imul__(self, factor: Array) -> "Scaled":
        self.u = self.u * factor
        return self


class Shifted(Kernel):
    """The kernel of the costs C_ij − a_i − b_j, from one of C that is not stored."""

    def __init__(self, make: Callable[[float], Kernel], a: Array, b: Array, reg: float) -> None:
        self.inner, self.a, self.b = make(reg), a, b
        self.xp = self.inner.xp
        self.absorb(0 * b, reg)

    @property
    def noise(self) -> float:
        return self.inner.noise

    def sharpen(self) -> None:
        self.inner.sharpen()

    def absorb(self, g: Array, reg: float) -> None:
        self.inner.absorb(g + self.b, reg)
        self.f, self.g, self.reg = self.inner.f - self.a, self.inner.g - self.b, reg

    def sweep(self, v: Array, source: Array, power: float = 1) -> tuple[Array, Array]:
        return self.inner.sweep(v, source, power)

    def times(self, values: Array) -> Array:
        return self.inner.times(values)

    def into_plan(self, u: Array, v: Array) -> Any:
        return self.inner.into_plan(u, v)


class StoredKernel(Kernel):
    """It holds the one n × m matrix that lasts from step to step."""

    def __init__(self, xp: Any, cost_matrix: Array, reg: float) -> None:
        """The textbook's kernel, with no prices. At the first stage's λ it is safe."""
        self.xp, self.cost_matrix, self.reg = xp, cost_matrix, reg
        self.f = self.g = 0.0
        self._stored, self._unit = cost_matrix * (-1 / reg), 1.0  # K is their product
        xp.exp(self._stored, out=self._stored)

    def absorb(self, g: Array, reg: float) -> None:
        """f gives every row a top entry of 1. Then g is raised until every column has one too."""
        xp = self.xp
        exponent = xp.subtract(g, self.cost_matrix, out=self._stored)
        f = -xp.amax(exponent, axis=-1, keepdims=True)
        exponent += f
        lift = -xp.amax(exponent, axis=-2, keepdims=True)
        exponent += lift + HEADROOM * reg
        xp.clip(exponent, LOWEST_EXPONENT * reg, inf, out=exponent)
        exponent *= 1 / reg
        self._stored, self._unit = xp.exp(exponent, out=exponent), exp(-HEADROOM)
        self.f, self.g, self.reg = f, g + lift, reg

    def sweep(self, v: Array, source: Array, power: float = 1) -> tuple[Array, Array]:
        row_sums = self.times(v.mT)
        u = source / (row_sums if power == 1 else row_sums**power)
        return row_sums, self._in_units(u.mT @ self._stored)

    def times(self, values: Array) -> Array:
        return self._in_units(self._stored @ values)

    def _in_units(self, stored: Array) -> Array:
        if self._unit != 1:
            stored *= self._unit
        return stored

    def scaled(self, u: Array, v: Array) -> Array:
        """u * K * v, as a new matrix."""
        scaled = self._stored * u
        scaled *= v * self._unit
        return scaled

    def into_plan(self, u: Array, v: Array) -> Array:
        """u * K * v, which uses the kernel up and so needs no second matrix."""
        plan, self._stored = self._in_units(self._stored), None  # first, so that clipped entries underflow
        plan *= u
        plan *= v
        return plan
