"""What our autograd functions share: they work under `torch.func`, and have no second derivative."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

NO_SECOND = "ottools.nn has no second derivative: do not use create_graph=True."


class Batched(torch.autograd.Function):
    """A function that takes batch axes, so that `vmap` has only to put one more in front."""

    @classmethod
    def vmap(cls, info: Any, in_dims: Any, *inputs: Any) -> Any:
        def in_front(value: Any, axis: int | None) -> Any:
            if not isinstance(value, Tensor):
                return value
            return value.expand(info.batch_size, *value.shape) if axis is None else value.movedim(axis, 0)

        return cls.apply(*map(in_front, inputs, in_dims)), 0


class Plainly(Batched):
    """`Plainly.apply(function, *inputs)` calls it on ordinary tensors, whose values it may look at."""

    @staticmethod
    def forward(function: Callable[..., Any], *inputs: Any) -> Any:
        return function(*inputs)

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        """There is nothing to keep."""

    @staticmethod
    def backward(ctx: Any, *upstream: Any) -> Any:
        raise RuntimeError(NO_SECOND)


def pull_back(function: Callable[..., Any], *inputs: Any) -> Any:
    """A backward pass. `torch.func` asks for a graph of each, and is refused only if it goes on to use it."""
    if torch.is_grad_enabled() and not torch._C._are_functorch_transforms_active():
        raise RuntimeError(NO_SECOND)
    return Plainly.apply(function, *inputs)
