import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from scipy.spatial.distance import cdist
from scipy.special import softmax, xlogy

import ottools
from ottools.exercises import catalogue
from ottools.exercises.checker import attempt

TASKS = list(catalogue())
each_task = pytest.mark.parametrize("task", TASKS, ids=lambda task: task.name)


def check(name, answer):
    return ottools.exercise(name).check(answer)


@each_task
def test_each_usual_mistake_fails_and_is_named(task):
    assert task.mistakes
    for mistake, diagnosis in task.mistakes.values():
        verdict = task.check(mistake)
        assert verdict.heading == "Not yet" and diagnosis in verdict.text


@each_task
@pytest.mark.parametrize(
    "nonsense",
    ["42", {}, [[1], [1, 2]], np.nan, 1j, (1, 2), ("a", None), [], np.ones((2, 2, 2)), range(3), object()],
)
def test_nonsense_gets_a_verdict(task, nonsense):
    assert task.check(lambda *_: nonsense).heading == "Not yet"


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("amounts_sent", lambda plan: [sum(row) for row in plan]),
        ("plan_cost", np.vdot),
        ("two_shops", np.array([[1000.0, 0, 800], [0, 1000, 200]])),
        ("distance_matrix", cdist),
        ("column_rules", lambda n, m: np.kron(np.ones(n), np.eye(m)).astype(bool)),
        ("add_dummy", lambda C, r, c: [np.c_[C, 0 * r], [*c, sum(r) - sum(c)]]),
        ("kiln_price", lambda a, b, total: 2 * a * b * total / (a + b)),
        ("entropic_objective", lambda C, P, reg: (C * P + reg * xlogy(P, P)).sum()),
        ("softmin_shares", lambda costs, reg: softmax(-costs / reg)),
        ("scaled_plan", lambda u, K, v: np.diag(u) @ K @ np.diag(v)),
        ("solve_to_tolerance", lambda *arguments: ottools.sinkhorn(*arguments).plan),
        ("log_sum_exp", np.logaddexp.reduce),
    ],
)
def test_other_right_answers_pass(name, answer):
    assert check(name, answer)


@pytest.mark.parametrize(
    ("name", "answer", "words"),
    [
        ("amounts_sent", lambda plan: np.ones(len(plan)) @ plan, "column sums"),
        ("plan_cost", lambda C, P: -np.vdot(C, P), "sign"),
        ("gibbs_kernel", lambda C, reg: reg * np.exp(-C / reg), "factor of λ"),
        ("plan_cost", lambda C, P: print((C * P).sum()), "`return` missing"),
        ("normalise", lambda plan: np.divide(plan, plan.sum(), out=plan), "changed its input `plan`"),
        ("scaled_plan", lambda u, K, v: u * K * v, "needs `[..., :, None]`"),
        ("update_v", lambda K, u, c: c / (K @ u), "Do you need a `.T`"),
        ("plan_cost", 1272, "Pass the function itself"),
        ("plan_cost", lambda plan: 0, "called your function with `(cost_matrix, plan)`"),
        ("two_shops", [[600, 600, 600], [400, 400, 400]], "costs 2,000. There is a cheaper one"),
        ("solve_to_tolerance", lambda C, r, c, *_: np.outer(r, c) / r.sum(), "not a scaling of the kernel"),
    ],
)
def test_the_verdict_says_what_is_wrong(name, answer, words):
    verdict = check(name, answer)
    assert not verdict and words in verdict.text


def test_marking_the_callers_tensor_counts_as_changing_it():
    torch = pytest.importorskip("torch")
    verdict = check(
        "descent_step", lambda loss, x, rate: x - rate * torch.autograd.grad(loss(x.requires_grad_()), x)[0]
    )
    assert "changed its input `position`" in verdict.text


def test_clamping_a_short_distance_is_wrong():
    pytest.importorskip("torch")

    def answer(plan, x, y):
        offsets = x[:, None] - y
        return (plan[..., None] * offsets / offsets.norm(dim=-1, keepdim=True).clamp(min=1)).sum(1)

    assert check("distance_gradient", answer).heading == "Not yet"


def test_an_exception_is_shown_with_its_line_and_as_text():
    def answer(plan):
        raise KeyError("<script>")

    verdict = check("amounts_sent", answer)
    assert f"line {answer.__code__.co_firstlineno + 1}" in verdict.text
    assert 'raise KeyError("<script>")' in verdict.details
    assert "<script>" not in verdict.as_html()


def test_an_endless_loop_gets_a_verdict(monkeypatch):
    def answer(plan):
        while True:
            plan = plan + 0

    monkeypatch.setattr(attempt, "PATIENCE", 0.05)
    assert "still running" in check("amounts_sent", answer).text


def test_a_wrong_value_does_not_give_the_answer_away():
    assert "800" not in repr(check("two_shops", [[1, 2], [3, 4]]))


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(ValueError, match="Did you mean 'plan_cost'"):
        ottools.exercise("plancost")


def test_each_call_shows_once_wherever_it_stands_in_the_cell():
    shell = InteractiveShell.instance()
    try:
        with capture_output() as shown:
            shell.run_cell(
                "import ottools\ntask = ottools.exercise('normalise')\ntask.check(len)\ntask.hint()"
            )
    finally:
        InteractiveShell.clear_instance()
    assert [output.data["text/plain"].split(".")[0] for output in shown.outputs] == ["Not yet", "Hint"]
