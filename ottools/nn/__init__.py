"""Sinkhorn as PyTorch modules, with gradients by implicit differentiation.

They keep the dtype and device of their input, and compute in float64. A batch may hold 100,000,000 routes in
all. Their errors are those of `ottools.sinkhorn`. Asking for a second derivative raises one too, and so does
a result that is too large for its dtype. They work under `torch.func.grad`, `jacrev` and `vmap`.
`torch.compile` runs them uncompiled, between two graphs. On Apple's GPUs, float32 stands in for float64.
"""

try:
    import torch  # noqa: F401
except ImportError as error:
    raise ImportError(
        "This needs PyTorch. In the course's folder, run `python course.py setup`; "
        "in an environment of your own, run `python -m pip install torch`."
    ) from error

from ottools.nn.modules import SinkhornDistance, SinkhornDivergence, log_plan

__all__ = ["SinkhornDistance", "SinkhornDivergence", "log_plan"]
