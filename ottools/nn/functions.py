"""What our autograd functions share: they suit `torch.func` and `compile`, and have no second derivative."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import torch
from torch import Tensor

NO_SECOND = "ottools.nn has no second derivative: do not use create_graph=True."
Inputs = ParamSpec("Inputs")
Output = TypeVar("Output")


def uncompiled(function: Callable[Inputs, Output]) -> Callable[Inputs, Output]:
    """`torch.compiler.disable`, but only once it is needed: it imports the compiler, which takes a second."""

    def call(*args: Inputs.args, **kwargs: Inputs.kwargs) -> Output:
        chosen = torch.compiler.disable(function) if torch.compiler.is_compiling() else function
        return chosen(*args, **kwargs)

    call.__code__ = call.__code__.replace()  # a copy, as the compiler limits each code's variants to 8
    return wraps(function)(call)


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


class _Probe(torch.autograd.Function):
    """`torch.func` refuses a function that has no `setup_context`. That tells us whether it is at work."""

    @staticmethod
    def forward(ctx: Any) -> None:
        """There is nothing to do."""


@uncompiled
def pull_back(function: Callable[..., Any], *inputs: Any) -> Any:
    """A backward pass. `torch.func` asks for a graph of each, and is refused only if it goes on to use it."""
    if torch.is_grad_enabled():
        try:
            _Probe.apply()
        except RuntimeError:
            return Plainly.apply(function, *inputs)
        raise RuntimeError(NO_SECOND)
    return Plainly.apply(function, *inputs)
