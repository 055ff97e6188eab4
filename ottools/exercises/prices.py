"""Exercises of lesson 03."""

from collections.abc import Iterator

import numpy as np

from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case


def income(f: np.ndarray, g: np.ndarray, source: np.ndarray, target: np.ndarray) -> float:
    return f @ source + g @ target


def delivery_prices(cost_matrix: np.ndarray, f: np.ndarray) -> np.ndarray:
    return (cost_matrix - f[:, None]).min(axis=0)


def proves_optimal(cost_matrix: np.ndarray, plan: np.ndarray, f: np.ndarray, g: np.ndarray) -> bool:
    slack = cost_matrix - f[:, None] - g
    acceptable = (slack >= -1e-9).all()
    used_routes_are_tight = (np.abs(slack[plan > 0]) <= 1e-9).all()
    return bool(acceptable and used_routes_are_tight)


def kiln_price(a: float, b: float, total: float) -> float:
    # 2ax = μ and 2by = μ, so x + y = μ/(2a) + μ/(2b), which must equal the total.
    return total / (1 / (2 * a) + 1 / (2 * b))


def _proofs_good_and_bad(case: Case) -> Iterator[Case]:
    """Proofs, and prices that fail on one route alone, for every route."""
    f, g, shape = case["f"], case["g"], case["plan"].shape
    used = np.indices(shape).sum(axis=0) % 3 != 1  # a pattern that leaves out a third of the routes
    slack = np.where(used, 0, case["cost_matrix"])

    def with_slack(slack: np.ndarray, unit: float = 1) -> Case:
        costs = (f[:, None] + g).round(1) + slack
        return {"cost_matrix": unit * costs, "plan": case["plan"] * used, "f": unit * f, "g": unit * g}

    yield with_slack(slack)
    yield with_slack(0 * slack)  # unused routes may be tight too
    yield with_slack(slack + 0.5)
    yield with_slack(slack - 0.2 * used)
    for route in np.ndindex(shape):
        flawed = slack.copy()
        flawed[route] = 0.5 if used[route] else -0.5
        yield with_slack(flawed)
    yield from (with_slack(0 * slack + rounding) for rounding in (1e-11, -1e-11))
    yield from (with_slack(flaw, unit=1e-5) for flaw in (slack + 0.5, -slack))


def _judge_proof(answer: np.ndarray, case: Case) -> str | None:
    if answer == proves_optimal(**case):
        return None
    slack = _slack(case["cost_matrix"], case["f"], case["g"])
    if not answer:
        noise = np.abs(slack[case["plan"] > 0]).max()
        rounding = f" Rounding leaves a slack of {noise:.0e} on a route in use." if noise else ""
        return f"These prices do prove this plan best.{rounding}"
    i, j = np.argwhere((slack < -1e-9) | ((slack > 1e-9) & (case["plan"] > 0)))[0]
    return f"These prices do not prove this plan best: route `[{i}, {j}]` has a slack of {slack[i, j]:.2g}."


def _slack(costs: np.ndarray, f: np.ndarray, g: np.ndarray) -> np.ndarray:
    return costs - f[:, None] - g


EXERCISES = [
    Exercise(
        income,
        hints=[
            "What does she earn at mill i, where she collects `source[i]` sacks at the price `f[i]`? And at "
            "bakery j?",
            "For two vectors, `a @ b` multiplies them entry by entry and adds up. You need one such product "
            "for the mills, and one for the bakeries.",
        ],
        mistakes={
            "not weighted": (
                lambda f, g, r, c: f.sum() + g.sum(),
                "The prices are per sack: weight them by the amounts.",
            ),
            "subtracted": (
                lambda f, g, r, c: f @ r - g @ c,
                "She is paid at both ends, so the two parts add.",
            ),
            "collection only": (lambda f, g, r, c: f @ r, "That is only what she earns by collecting."),
        },
    ),
    Exercise(
        delivery_prices,
        hints=[
            "A route is acceptable if `f[i] + g[j]` is at most its cost. What does one route say about "
            "`g[j]`?",
            "Each mill i sets a ceiling on `g[j]`, namely `cost_matrix[i, j] - f[i]`. The price must stay "
            "under all of them.",
            "`cost_matrix - f[:, None]` holds all the ceilings. Take the lowest in each column.",
        ],
        mistakes={
            "wrong axis": (
                lambda costs, f: (costs - f[:, None]).min(1),
                "That is one price for each mill: which axis runs down a column?",
            ),
            "largest bound": (
                lambda costs, f: (costs - f[:, None]).max(0),
                "The price must be acceptable on every route, so the smallest bound decides.",
            ),
            "sign of f": (
                lambda costs, f: (costs + f[:, None]).min(0),
                "Solve f + g ≤ C for g again, and watch the sign of f.",
            ),
            "f unused": (
                lambda costs, f: costs.min(0),
                "What she charges at the mill leaves less to charge here: use f.",
            ),
        },
    ),
    Exercise(
        proves_optimal,
        hints=[
            "A proof has two parts. One is about every route, and the other only about the routes that the "
            "plan uses.",
            "Both are about the slack, `cost_matrix - f[:, None] - g`. Where may it be negative, and where "
            "may it be positive?",
            "No slack may be below `-1e-9`, and the entries `slack[plan > 0]` must all be within `1e-9` of "
            "0. Use `.all()` on each test.",
        ],
        mistakes={
            "acceptable only": (
                lambda costs, plan, f, g: (_slack(costs, f, g) >= -1e-9).all(),
                "Acceptable prices give a bound, but it must also be reached: look at the routes in use.",
            ),
            "tight only": (
                lambda costs, plan, f, g: np.allclose(_slack(costs, f, g)[plan > 0], 0),
                "The routes in use are tight, but are the prices acceptable on the others?",
            ),
            "tight means used": (
                lambda costs, plan, f, g: (
                    (_slack(costs, f, g) >= -1e-9).all()
                    and ((_slack(costs, f, g) <= 1e-9) == (plan > 0)).all()
                ),
                "A tight route may be unused.",
            ),
            "all tight": (
                lambda costs, plan, f, g: np.allclose(_slack(costs, f, g), 0),
                "Only the routes in use need to be tight.",
            ),
            "no tolerance": (
                lambda costs, plan, f, g: (
                    (_slack(costs, f, g) >= 0).all() and (_slack(costs, f, g)[plan > 0] == 0).all()
                ),
                "Count a slack within `1e-9` of zero as zero.",
            ),
        },
        vary=_proofs_good_and_bad,
        judge=_judge_proof,
    ),
    Exercise(
        kiln_price,
        hints=[
            "Follow the recipe. The Lagrangian is a·x² + b·y² − μ(x + y − total).",
            "Set its derivatives in x and in y to 0. That gives each kiln's output in terms of μ.",
            "The first kiln makes x = μ/(2a), and the second likewise. Put both into x + y = total, and "
            "solve for μ.",
        ],
        mistakes={
            "missing 2": (
                lambda a, b, total: kiln_price(a, b, total) / 2,
                "The derivative of a·x² is 2a·x: a 2 is missing.",
            ),
            "output": (
                lambda a, b, total: total * b / (a + b),
                "That is x, the first kiln's output. We want μ.",
            ),
        },
        vary=lambda case: [{"a": case["u"][0], "b": case["v"][0], "total": case["source"][0]}],
    ),
]
