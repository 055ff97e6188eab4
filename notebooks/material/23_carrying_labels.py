"""The exercises and questions of lesson 23."""

import numpy as np

from ottools import Exercise
from ottools.checker import Case
from ottools.problem import squared_distances
from ottools.questions import Choice, Worked, calculation, number, vector


def vote_shares(plan: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    received = plan.T @ np.eye(classes)[labels]
    return received / received.sum(axis=1)[:, None]


def scaled_reg(source_xy: np.ndarray, target_xy: np.ndarray, fraction: float) -> float:
    x, y = source_xy - source_xy.mean(axis=0), target_xy - target_xy.mean(axis=0)
    return fraction * ((x[:, None] - y) ** 2).sum(axis=2).mean()


def weights_for_shares(labels: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return shares[labels] / np.bincount(labels)[labels]


def _centred(points: np.ndarray) -> np.ndarray:
    return points - points.mean(axis=0)


def _with_labels(case: Case) -> list[Case]:
    labels = np.array([1, 0, 1, 3, 0, 1])[: case["n"]]
    return [case | {"labels": labels, "classes": classes} for classes in (labels.max() + 1, 5)]


EXERCISES = [
    Exercise(
        vote_shares,
        hints=[
            "Column j of the plan says what target j receives from each source. Add up the entries whose "
            "sources have the same label.",
            "`np.eye(classes)[labels]` is the matrix Y, with one row for each source. `plan.T @ Y` adds up "
            "what each target receives from each class.",
            "Divide each row of `plan.T @ np.eye(classes)[labels]` by its own sum.",
        ],
        mistakes={
            "amounts": (
                lambda plan, labels, classes: plan.T @ np.eye(classes)[labels],
                "Those are the amounts. Divide by what each target receives in all, to get shares.",
            ),
            "shares of the sources": (
                lambda plan, labels, classes: (plan.T / plan.sum(axis=1)) @ np.eye(classes)[labels],
                "You divided by what each source sends. Divide by what each target receives.",
            ),
            "heaviest route": (
                lambda plan, labels, classes: np.eye(classes)[labels[plan.argmax(axis=0)]],
                "That gives the whole vote to the heaviest route. Every source votes with what it sends.",
            ),
        },
        vary=_with_labels,
    ),
    Exercise(
        scaled_reg,
        hints=[
            "First centre each set: subtract its own mean point, which is `.mean(axis=0)`.",
            "For centred sets x and y, `x[:, None] - y` holds the difference for every pair. Square it, and "
            "add up along the last axis.",
            "The costs are `((x[:, None] - y) ** 2).sum(axis=2)`. Multiply their mean by `fraction`.",
        ],
        mistakes={
            "not centred": (
                lambda x, y, fraction: fraction * squared_distances(x, y).mean(),
                "Centre each set on its own mean first. A shift must not change λ.",
            ),
            "not squared": (
                lambda x, y, fraction: fraction * np.sqrt(squared_distances(_centred(x), _centred(y))).mean(),
                "That is the mean distance. The cost is the squared distance.",
            ),
            "mean of the coordinates": (
                lambda x, y, fraction: scaled_reg(x, y, fraction) / x.shape[1],
                "Add up the squares over the coordinates first, and then take the mean over the pairs.",
            ),
        },
        vary=lambda case: [case | {"fraction": case["reg"] / 10}],
    ),
    Exercise(
        weights_for_shares,
        hints=[
            "Suppose that 4 sources have label 0, and that this class must weigh 0.6 in all. What does each "
            "of the four weigh?",
            "`np.bincount(labels)` counts the sources of each class. Divide each share by its count.",
            "`shares[labels]` gives each source the share of its class. Divide it by "
            "`np.bincount(labels)[labels]`.",
        ],
        mistakes={
            "whole share": (
                lambda labels, shares: shares[labels],
                "Each source has the whole share of its class. The sources of a class must divide it.",
            ),
            "all the sources": (
                lambda labels, shares: shares[labels] / len(labels),
                "You divided by the number of all sources. Divide by the number in the source's own class.",
            ),
            "only rescaled": (
                lambda labels, shares: shares[labels] / shares[labels].sum(),
                "The total is 1, but a class with more sources gets too much. Divide by each class's count.",
            ),
        },
        inputs=[
            {"labels": np.array(labels), "shares": np.array(shares)}
            for labels, shares in [
                ([0, 0, 1], [0.6, 0.4]),
                ([2, 0, 1, 0, 2, 0], [0.3, 0.2, 0.5]),
                ([1, 3, 1, 0, 2, 1, 3], [0.25, 0.6, 0.0, 0.15]),
            ]
        ],
    ),
]


@calculation
def share_of_the_vote(random: np.random.Generator) -> Worked:
    loads = random.integers(1, 10, 4)
    ours, total = loads[0] + loads[2], loads.sum()
    return Worked(
        "Four sources have the labels Adélie, Gentoo, Adélie and Chinstrap, in that order. One target's "
        f"column of the plan is ${vector(loads)}$. What share of its vote goes to Adélie, to two decimal "
        "places?",
        ours / total,
        f"The two Adélie sources send ${loads[0]} + {loads[2]} = {ours}$, and the target receives {total} in "
        f"all. The share is ${ours}/{total}$, which is {number(ours / total, 2)} to two places.",
        [
            (max(loads[0], loads[2]) / total, "That counts only one Adélie source. Both of them vote."),
            (0.5, "That gives each source one vote. A source votes with the amount that it sends."),
            (ours / (total - ours), "That divides by the other classes only. Divide by the whole column."),
        ],
        decimals=2,
    )


@calculation
def most_votes_that_can_be_right(random: np.random.Generator) -> Worked:
    old, new = (5 * (1 + random.multinomial(17, random.dirichlet([2, 2, 2]))) for _ in range(2))
    smaller = np.minimum(old, new)
    return Worked(
        f"Three classes have the percentages ${vector(old)}$ of the sources' weight, and ${vector(new)}$ of "
        "the targets' weight. The totals are hard. At most what percentage of the plan's mass can join a "
        "source and a target of the same class?",
        smaller.sum(),
        "A class cannot send more than its sources hold, or receive more than its targets want. So we add "
        f"up the smaller number of each class: ${' + '.join(map(str, smaller))} = {smaller.sum()}$.",
        [
            (100, "That needs equal shares. A class with too much weight must send some to another class."),
            (100 - smaller.sum(), "That is the least percentage that must join different classes."),
            (smaller.max(), "That counts only one class. Each class can keep some of its mass."),
        ],
    )


QUESTIONS = [
    share_of_the_vote,
    most_votes_that_can_be_right,
    Choice(
        "scales_that_read_too_high",
        "We carry labels with hard totals, the squared distance and a fixed $\\lambda$. Then a faulty "
        "instrument adds the same amount to one measurement of every target. What happens to the plan?",
        right=(
            "It stays exactly the same",
            "A shift adds one number to each row of the costs, and one to each column. That only rescales "
            "the kernel's rows and columns, and Sinkhorn's scalings undo it.",
        ),
        wrong=[
            (
                "It sends more from the sources that are now nearest",
                "That can happen with soft totals. With hard totals, every source sends exactly its weight.",
            ),
            (
                "It becomes sharper, because the costs are larger",
                "The total cost of every feasible plan changes by the same amount, so none is favoured.",
            ),
        ],
    ),
    Choice(
        "tuned_on_the_test_labels",
        "A colleague tries twenty values of $\\lambda$, measures the accuracy of each with the targets' true "
        "labels, and reports the best. What is wrong with that number?",
        right=(
            "It needed the labels that the method is supposed to find",
            "A user with unlabelled targets cannot make that choice. The best of twenty results tends to be "
            "higher than what that user would get.",
        ),
        wrong=[
            (
                "Nothing, because the plans were computed without those labels",
                "Each plan was, but the choice between the plans used the labels.",
            ),
            (
                "Twenty values are too few to find the best one",
                "More values could only raise the reported number, and a user still could not choose.",
            ),
        ],
    ),
]
