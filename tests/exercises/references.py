"""For each exercise, random inputs and a right answer that owe nothing to its solution or to its cases."""

import inspect
import math
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from functools import cache

import numpy as np
import ot
from scipy import optimize, special, stats
from scipy.spatial import KDTree, distance

with suppress(ImportError):
    import torch

DRAWS = 12
REFERENCES = {}


def reference(change=lambda case: {}, tensors=False, draws=DRAWS):
    """Register a right answer. `change` adapts a random problem to the exercise."""

    def register(function):
        REFERENCES[function.__name__] = function, change, tensors, draws
        return function

    return register


class Draw(dict):
    """A random balanced problem, with a value for each name that the exercises share."""

    def __init__(self, seed):
        self.seed, self.random = seed, np.random.default_rng([2024, seed])
        n, m = self.n, self.m = self.random.integers(2, 7, 2).tolist()
        plan = self.uniform(n, m) * 10.0 ** (seed % 4 - 2)
        super().__init__(
            n=n,
            m=m,
            plan=plan,
            source=plan.sum(1),
            target=plan.sum(0),
            cost_matrix=self.uniform(n, m),
            kernel=self.uniform(n, m),
            u=self.uniform(n),
            v=self.uniform(m),
            f=self.normal(n),
            g=self.normal(m),
            source_xy=self.normal(n, 2),
            target_xy=self.normal(m, 2),
            reg=float(self.uniform()),
            iterations=seed % 4 + 1,
        )

    def uniform(self, *shape):
        return self.random.uniform(0.2, 3, shape)

    def normal(self, *shape):
        return self.random.normal(size=shape)

    def with_zeros(self):
        """The plan with some routes empty, but no row or column."""
        keep = self.random.random((self.n, self.m)) < 0.6
        keep[self.random.integers(self.n)] = keep[:, self.random.integers(self.m)] = True
        return self["plan"] * keep


@cache
def examples(name):
    """Pairs of arguments and the value that they should give."""
    function, change, tensors, draws = REFERENCES[name]
    pairs = []
    for draw in map(Draw, range(draws)):
        case = draw | change(draw)
        arguments = [case[parameter] for parameter in inspect.signature(function).parameters]
        value = function(*arguments)
        if tensors:
            arguments = [torch.tensor(x) if isinstance(x, np.ndarray) else x for x in arguments]
        pairs.append((arguments, value))
    return pairs


def table(rows, columns, entry):
    return np.array([[entry(i, j) for j in range(len(columns))] for i in range(len(rows))])


def slopes(function, point, step=1e-5):
    """The gradient, by central differences."""
    moves = step * np.eye(point.size).reshape(-1, *point.shape)
    found = np.array([(function(point + move) - function(point - move)) / (2 * step) for move in moves])
    return found.reshape(point.shape + found.shape[1:])


def entropic_plan(costs, source, target, reg):
    return ot.sinkhorn(
        source, target, costs, reg, stopThr=1e-14 * source.sum(), numItermax=50_000, warn=False
    )


def rows_first(cost_matrix, source, target, reg, iterations, method):
    """POT repairs the columns first, so it is given the transposed problem."""
    return ot.sinkhorn(target, source, cost_matrix.T, reg, method, iterations, stopThr=0, warn=False).T


def at_tiny_reg(draw):
    return {"reg": 1e-4} if draw.seed % 2 else {}


def in_decimals(exponents):
    """log Σ exp by the plain formula, in numbers whose range is wide enough for it."""
    return float(sum(Decimal(x).exp() for x in exponents).ln())


# Lessons 00 to 03


@reference()
def total_stock(source):
    return math.fsum(source)


@reference()
def amounts_sent(plan):
    return [math.fsum(row) for row in plan]


def perhaps_broken(draw):
    plan, kind = draw.with_zeros(), draw.seed % 5
    i, j = draw.random.integers(draw.n), draw.random.integers(draw.m)
    if kind == 0:
        plan[i, j] = -plan.max() / 7
    weights = {"source": plan.sum(1) * (1 + 1e-15), "target": plan.sum(0)}
    if kind in (1, 2):
        plan[i, j] += plan.max()
        plan[i - (kind == 1), j - (kind == 2)] += 0 if draw.seed % 2 else plan.max()
        weights |= {"target": plan.sum(0)} if kind == 1 else {"source": plan.sum(1)}
    return {"plan": plan} | weights


@reference(perhaps_broken, draws=60)
def is_feasible(plan, source, target):
    sums = zip(map(math.fsum, [*plan, *plan.T]), [*source, *target], strict=True)
    return min(plan.flat) >= 0 and all(math.isclose(*pair) for pair in sums)


@reference()
def plan_cost(cost_matrix, plan):
    return np.trace(cost_matrix.T @ plan)


@reference(draws=1)
def two_shops():
    return ot.emd([1800.0, 1200], [1000.0, 1000, 1000], 1 - np.eye(2, 3))


@reference()
def normalise(plan):
    return plan / np.linalg.norm(plan.ravel(), 1)


@reference()
def distance_matrix(source_xy, target_xy):
    return distance.cdist(source_xy, target_xy)


@reference()
def greedy_plan(cost_matrix, source, target):
    plan = np.zeros_like(cost_matrix)
    for _, (i, j) in sorted((cost, route) for route, cost in np.ndenumerate(cost_matrix)):
        plan[i, j] = min(source[i] - sum(plan[i]), target[j] - sum(plan[:, j]))
    return plan


@reference()
def column_rules(n, m):
    return slopes(lambda flat: flat.reshape(n, m).sum(0), np.zeros(n * m)).T


@reference(lambda draw: {"source": draw["source"] + draw["u"]})
def add_dummy(cost_matrix, source, target):
    return [[*row, 0] for row in cost_matrix], [*target, math.fsum([*source, *-target])]


@reference()
def income(f, g, source, target):
    """What she would earn route by route, under any feasible plan."""
    return np.vdot(np.add.outer(f, g), ot.emd(source, target, np.zeros((len(f), len(g)))))


@reference()
def delivery_prices(cost_matrix, f):
    n, m = cost_matrix.shape
    ceilings = table(f, range(m), lambda i, j: cost_matrix[i, j] - f[i]).ravel()
    return optimize.linprog(-np.ones(m), np.tile(np.eye(m), (n, 1)), ceilings, bounds=(None, None)).x


def perhaps_a_proof(draw):
    costs = draw["cost_matrix"].copy()
    plan, log = ot.emd(draw["source"], draw["target"], costs, log=True)
    costs[draw.random.integers(draw.n), draw.random.integers(draw.m)] += [0, 0.3, -0.3, 1e-5][
        draw.seed // 4 % 4
    ]
    return {"cost_matrix": costs, "plan": plan * (plan > 1e-12), "f": log["u"], "g": log["v"]}


@reference(perhaps_a_proof, draws=64)
def proves_optimal(cost_matrix, plan, f, g):
    """Weak duality: the prices are acceptable, and earn what the plan costs."""
    acceptable = all(f[i] + g[j] < cost + 1e-9 for (i, j), cost in np.ndenumerate(cost_matrix))
    return acceptable and math.isclose(
        f @ plan.sum(1) + g @ plan.sum(0), np.vdot(cost_matrix, plan), rel_tol=1e-11
    )


@reference(lambda draw: dict(zip(("a", "b", "total"), draw.uniform(3), strict=True)))
def kiln_price(a, b, total):
    """The slope of the smallest bill in the size of the order."""
    return slopes(lambda t: optimize.minimize_scalar(lambda x: a * x**2 + b * (t - x) ** 2).fun, total)


# Lessons 04 to 08


@reference(lambda draw: {"plan": draw.with_zeros()})
def entropic_objective(cost_matrix, plan, reg):
    return np.vdot(cost_matrix, plan) - reg * special.entr(plan).sum()


@reference(lambda draw: {"costs": draw["v"]})
def softmin_shares(costs, reg):
    return special.softmax(-costs / reg)


@reference()
def independent_plan(source, target):
    return entropic_plan(np.zeros((len(source), len(target))), source, target, 1)


@reference(lambda draw: {"budget": draw["reg"]})
def reg_for_budget(source, target, budget):
    most_information = min(stats.entropy(np.ones_like(weights)) for weights in (source, target))
    return optimize.brentq(lambda reg: reg * sum(target) * most_information - budget, 0, 1e6)


@reference(lambda draw: {"reg": 1 + draw["reg"]})
def plan_from_prices(cost_matrix, f, g, reg):
    """Where each route's part of the Lagrangian is flat."""

    def amount(i, j):
        return optimize.brentq(lambda p: cost_matrix[i, j] + reg * math.log(p) - f[i] - g[j], 1e-9, 1e9)

    return table(f, g, amount)


@reference()
def gibbs_kernel(cost_matrix, reg):
    return stats.expon.sf(cost_matrix, scale=reg)


@reference()
def scaled_plan(u, kernel, v):
    return np.diag(u) @ kernel @ np.diag(v)


@reference(lambda draw: {"reg": 1 + draw["reg"]})
def dual_value(cost_matrix, source, target, f, g, reg):
    """The Lagrangian at its lowest point. The lesson's f holds the −1, so the multiplier is f + λ."""
    plan = plan_from_prices(cost_matrix, f, g, reg)
    rules = (f + reg) @ (plan.sum(1) - source) + g @ (plan.sum(0) - target)
    return entropic_objective(cost_matrix, plan, reg) - rules


@reference(lambda draw: {"target": draw["v"]})
def repair_columns(plan, target):
    return ot.bregman.projC(plan, target)


@reference()
def update_v(kernel, u, target):
    return np.linalg.solve(np.diag((np.diag(u) @ kernel).sum(0)), target)


@reference()
def sinkhorn_plan(cost_matrix, source, target, reg, iterations):
    return rows_first(cost_matrix, source, target, reg, iterations, "sinkhorn")


@reference(lambda draw: {"plan": draw["plan"] * draw.uniform(draw.n, draw.m) / 1.6})
def marginal_error(plan, source, target):
    return distance.cityblock([*plan.sum(1), *plan.sum(0)], [*source, *target]) / math.fsum(target)


@reference(lambda draw: {"reg": draw["reg"] / 4, "tol": 1e-7})
def solve_to_tolerance(cost_matrix, source, target, reg, tol):
    return entropic_plan(cost_matrix, source, target, reg)


@reference(lambda draw: {"plan": draw.with_zeros() * 0.8 if draw.seed % 3 else draw["plan"]})
def fill_gaps(plan, source, target):
    left, wanted = source - plan.sum(1), target - plan.sum(0)
    return plan + independent_plan(left, wanted) if left.any() else plan


@reference(lambda draw: {"limit": 100 * draw["reg"]})
def underflow_reg(cost_matrix, limit):
    return optimize.brentq(lambda reg: min(limit - cost / reg for cost in cost_matrix.flat), 1e-9, 1e3)


@reference(lambda draw: {"x": draw["g"] * [1, 1500][draw.seed % 2] - [0, 0, 1000][draw.seed % 3]})
def log_sum_exp(x):
    return in_decimals(x)


@reference(at_tiny_reg)
def update_g(cost_matrix, f, target, reg):
    """The price at which each column adds up to its demand."""

    def excess(g, j):
        return np.logaddexp.reduce((f + g - cost_matrix[:, j]) / reg) - math.log(target[j])

    return [optimize.brentq(excess, -100, 100, args=j) for j in range(len(target))]


@reference(at_tiny_reg)
def log_sinkhorn_plan(cost_matrix, source, target, reg, iterations):
    return rows_first(cost_matrix, source, target, reg, iterations, "sinkhorn_log")


# Lessons 09 and 10


def in_a_batch(draw):
    batch = [(), (3,), (2, 3)][draw.seed % 3]
    names = ("u", "kernel", "v", "cost_matrix")
    return {name: draw.uniform(*batch, *draw[name].shape) for name in names} | at_tiny_reg(draw)


@reference(in_a_batch, tensors=True)
def batched_plan(u, kernel, v):
    return np.einsum("...i,...ij,...j->...ij", u, kernel, v)


@reference(in_a_batch, tensors=True)
def batched_softmin(cost_matrix, reg):
    return -reg * np.apply_along_axis(in_decimals, -1, -cost_matrix / reg)


@reference(tensors=True)
def squared_distances(source_xy, target_xy):
    return distance.cdist(source_xy, target_xy, "sqeuclidean")


@reference(
    lambda draw: {
        "loss": lambda x: (x**3).sum() * (x[0, 1] + 1),
        "position": draw["kernel"],
        "rate": draw["reg"],
    },
    tensors=True,
)
def descent_step(loss, position, rate):
    return position - rate * slopes(loss, position)


@reference(tensors=True)
def position_gradient(plan, source_xy, target_xy):
    return slopes(lambda x: np.vdot(plan, distance.cdist(x, target_xy, "sqeuclidean")), source_xy)


@reference(tensors=True)
def relocation_slopes(f):
    """By equation (2), the objective changes as f · r does."""
    tonne = np.eye(len(f))
    return table(f, f, lambda i, k: f @ (tonne[k] - tonne[i]))


def solved(draw):
    """The entropic plan, and the parts of W = C from the lesson's n + m equations."""
    costs, source, target, reg = draw["cost_matrix"], draw["source"], draw["target"], 0.5 + draw["reg"]
    plan = entropic_plan(costs, source, target, reg)
    equations = np.block([[np.diag(source), plan], [plan.T, np.diag(target)]])
    parts = np.linalg.lstsq(equations, [*(plan * costs).sum(1), *(plan * costs).sum(0)], rcond=1e-10)[0]
    return {"plan": plan, "reg": reg, "row_part": parts[: draw.n], "column_part": parts[draw.n :]}


@reference(solved, tensors=True, draws=4)
def cost_gradient(cost_matrix, plan, row_part, column_part, reg):
    return slopes(lambda C: np.vdot(C, entropic_plan(C, plan.sum(1), plan.sum(0), reg)), cost_matrix, 1e-4)


@reference(
    lambda draw: {"source_xy": np.vstack([draw["source_xy"][1:], draw["target_xy"][-1]])}, tensors=True
)
def distance_gradient(plan, source_xy, target_xy):
    """A central difference gives a route of length 0 no slope, as the exercise asks."""
    return slopes(lambda x: np.vdot(plan, distance.cdist(x, target_xy)), source_xy)


# Lessons 11 to 14


@reference(lambda draw: {"plan": normalise(draw.with_zeros())})
def kl_form(cost_matrix, plan, reg):
    information = stats.entropy(plan.sum(0)) + stats.entropy(plan.sum(1)) - stats.entropy(plan.ravel())
    return np.vdot(cost_matrix, plan) + reg * information


@reference(
    lambda draw: {
        "measure": lambda x, y: distance.cdist(x, y).mean(),
        "x": draw["f"][:, None],
        "y": draw["v"][:, None],
    }
)
def debiased(measure, x, y):
    """For the mean gap, it is half the square of the energy distance."""
    return stats.energy_distance(x.ravel(), y.ravel()) ** 2 / 2


@reference(lambda draw: {"x": draw["f"], "y": draw["u"]})
def sorted_cost(x, y):
    return ot.emd2([], [], np.subtract.outer(x, y) ** 2)


@reference(lambda draw: {"boxes": draw.random.integers(0, 9, 3 * draw.n) ** 3})
def box_weights(boxes):
    return [count / len(boxes) for _, count in sorted(Counter(boxes).items())]


def colours(draw):
    counts = {"pixels": draw.m + 3, "colours": draw.n, "shifts": draw.n, "wanted": draw.m}
    return {name: draw.random.random((count, 3)) for name, count in counts.items()} | {"blend": draw["reg"]}


@reference(colours)
def barycentres(plan, wanted):
    return [np.average(wanted, axis=0, weights=row) for row in plan]


@reference(colours)
def shift_by_nearest(pixels, colours, shifts):
    return [pixel + shifts[KDTree(colours).query(pixel)[1]] for pixel in pixels]


@reference(colours)
def shift_softly(pixels, colours, shifts, blend):
    bells = (stats.multivariate_normal.pdf(colours, pixel, blend / 2) for pixel in pixels)
    return pixels + [np.average(shifts, axis=0, weights=bell) for bell in bells]


def puzzles(draw):
    places = draw.random.permuted(np.tile(np.arange(draw.m), (draw.n + 2, 1)), axis=1)
    plans = special.softmax(draw.normal(*places.shape, draw.m) + 2.5 * np.eye(draw.m)[places], axis=-1)
    return {"plans": plans, "places": places, "pieces": draw.normal(*places.shape, draw.n)}


@reference(puzzles, tensors=True)
def put_together(plans, pieces):
    return np.einsum("dij,dip->djp", plans, pieces)


@reference(puzzles, tensors=True)
def matching_loss(plans, places):
    return torch.nn.functional.nll_loss(torch.tensor(plans).log().mT, torch.tensor(places)).item()


@reference(puzzles, tensors=True)
def share_wholly_right(plans, places):
    wrong = {digit for (digit, i), j in np.ndenumerate(places) if plans[digit, i, j] < max(plans[digit, i])}
    return 1 - len(wrong) / len(places)


@reference(
    lambda draw: {"queries": draw.normal(draw.n, draw.seed + 1), "keys": draw.normal(draw.m, draw.seed + 1)},
    tensors=True,
)
def attention_weights(queries, keys):
    inputs = map(torch.tensor, (queries, keys, np.eye(len(keys))))
    return torch.nn.functional.scaled_dot_product_attention(*inputs).numpy()


@reference(at_tiny_reg)
def absorbed_kernel(cost_matrix, g, reg):
    shares = special.softmax((g - cost_matrix) / reg, axis=1)
    return [row / max(row) for row in shares]


@reference(lambda draw: {"regs": draw["u"][:2], "prices": draw.normal(2, draw.m)})
def predict_prices(regs, prices, reg):
    return np.polyval(np.polyfit(regs, prices, 1), reg)


@reference(lambda draw: {"points": draw.normal(2, draw.m), "steps": draw.normal(2, draw.m)})
def anderson_mix(points, steps):
    t = optimize.minimize_scalar(lambda t: np.square([t, 1 - t] @ steps).sum()).x
    return [t, 1 - t] @ (points + steps)


@reference()
def curvature_matrix(plan):
    """How fast the column sums grow with g/λ, while the rows are kept right."""
    return slopes(lambda g: plan.sum(1) @ special.softmax(np.log(plan) + g, axis=1), np.zeros(plan.shape[1]))
