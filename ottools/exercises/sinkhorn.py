"""Exercises of lesson 06."""

import numpy as np

from ottools.exercises.checker import Exercise


def repair_columns(plan: np.ndarray, target: np.ndarray) -> np.ndarray:
    return plan * (target / plan.sum(axis=0))


def update_v(kernel: np.ndarray, u: np.ndarray, target: np.ndarray) -> np.ndarray:
    return target / (kernel.T @ u)


def sinkhorn_plan(
    cost_matrix: np.ndarray, source: np.ndarray, target: np.ndarray, reg: float, iterations: int
) -> np.ndarray:
    kernel = np.exp(-cost_matrix / reg)
    v = np.ones(len(target))
    for _ in range(iterations):
        u = source / (kernel @ v)
        v = target / (kernel.T @ u)
    return u[:, None] * kernel * v


def _both_at_once(costs: np.ndarray, r: np.ndarray, c: np.ndarray, reg: float, iterations: int) -> np.ndarray:
    kernel, u, v = np.exp(-costs / reg), np.ones(len(r)), np.ones(len(c))
    for _ in range(iterations):
        u, v = r / (kernel @ v), c / (kernel.T @ u)
    return u[:, None] * kernel * v


EXERCISES = [
    Exercise(
        repair_columns,
        hints=[
            "A column adds up to 500, and should add up to 400. By what do you multiply it?",
            "`plan.sum(axis=0)` gives the present sums of the columns. Each column's factor is what it "
            "wants over what it has.",
            "The m factors line up with the columns as they are, so multiply the plan by them, with no `[:, "
            "None]`. Use `*`, since `*=` would change the original.",
        ],
        mistakes={
            "upside down": (
                lambda plan, c: plan * (plan.sum(0) / c),
                "The factor is upside down: wanted over actual.",
            ),
            "sums of 1": (
                lambda plan, c: plan / plan.sum(0),
                "Each of your columns adds up to 1, not to its demand.",
            ),
            "factors": (lambda plan, c: c / plan.sum(0), "Those are the factors. Apply them to the plan."),
        },
        vary=lambda case: [case | {"target": case["target"] + 2 + np.arange(case["m"])}],
    ),
    Exercise(
        update_v,
        hints=[
            "Entry (i, j) of the plan is `u[i] * kernel[i, j] * v[j]`. Add that up over i. Which factor can "
            "be taken out of the sum?",
            "Column j adds up to `v[j]` times the sum over i of `u[i] * kernel[i, j]`. Set this equal to "
            "`target[j]`, and solve for `v[j]`.",
            "Mirror `u = source / (kernel @ v)`. The sum now runs down the columns of the kernel, so you "
            "need its transpose, `kernel.T`.",
        ],
        mistakes={
            "upside down": (
                lambda k, u, c: (k.T @ u) / c,
                "The fraction is upside down: wanted over actual.",
            ),
            "u unused": (lambda k, u, c: c / k.sum(0), "The rows have been scaled already: use u."),
            "not added up": (lambda k, u, c: c / (u[:, None] * k), "`*` does not add up over i. Use `@`."),
        },
    ),
    Exercise(
        sinkhorn_plan,
        hints=[
            "There are three stages: what you set up once, what you repeat, and what you return. You have "
            "written a line for each already.",
            "Before the loop, build the kernel from `cost_matrix` and `reg`, and set `v = "
            "np.ones(len(target))`. The loop runs `iterations` times.",
            "In the loop, `u = source / (kernel @ v)` comes first, and then your update of v, from that new "
            "u. After the loop, scale the kernel's rows by u and its columns by v.",
        ],
        mistakes={
            "no λ": (
                lambda costs, r, c, reg, k: sinkhorn_plan(costs, r, c, 1, k),
                "You have left λ out of the kernel.",
            ),
            "sign of the exponent": (
                lambda costs, r, c, reg, k: sinkhorn_plan(-costs, r, c, reg, k),
                "The kernel's exponent has the wrong sign.",
            ),
            "times λ": (
                lambda costs, r, c, reg, k: sinkhorn_plan(costs, r, c, 1 / reg, k),
                "Divide the costs by λ; you multiply.",
            ),
            "v first": (
                lambda costs, r, c, reg, k: sinkhorn_plan(costs.T, c, r, reg, k).T,
                "You update v first. That has the same limit, but here we asked for u first.",
            ),
            "one iteration": (
                lambda costs, r, c, reg, k: sinkhorn_plan(costs, r, c, reg, 1),
                "You make one iteration only. Does each pass use the last one's v?",
            ),
            "old u": (_both_at_once, "Your v is computed from the old u. Update one after the other."),
            "to the end": (
                lambda costs, r, c, reg, k: sinkhorn_plan(costs, r, c, reg, 1000),
                "You run to the end. Stop after `iterations` iterations.",
            ),
            "one too few": (
                lambda costs, r, c, reg, k: sinkhorn_plan(costs, r, c, reg, k - 1),
                "Your loop makes one iteration too few.",
            ),
        },
    ),
]
