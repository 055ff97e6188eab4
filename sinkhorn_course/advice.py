"""An IPython extension that explains two errors. Only the kernels that the course starts load it."""

from importlib import invalidate_caches
from typing import Any

from IPython.display import display

RUN_ABOVE = (
    "If a cell above sets that name, it has not been run since this kernel started. "
    "Choose Run → Run All Above Selected Cell, and then run this cell again."
)


def advise(result: Any) -> None:
    error = result and result.error_in_exec
    if not isinstance(error, NameError | ModuleNotFoundError) or isinstance(error, UnboundLocalError):
        return
    from ottools.checker.feedback import Feedback  # only now, so that a kernel does not wait for NumPy
    from ottools.course import arrival

    if isinstance(error, NameError):
        display(Feedback("Advice", RUN_ABOVE))
    elif error.name in arrival.LIBRARIES and (news := arrival.status()):
        display(Feedback("Advice", news))


def load_ipython_extension(shell: Any) -> None:
    shell.events.register("pre_run_cell", lambda _: invalidate_caches())  # torch may have just arrived
    shell.events.register("post_run_cell", advise)
