"""An explorer as text, from which a page of the book makes it again with no kernel."""

import io
import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np

from ottools.checks import in_numpy
from ottools.explorers.base import Explorer
from ottools.problem import Problem


def recipe(explorer: Explorer) -> str | None:
    """Its class, arguments and values. A class from outside `ottools` has none: a page would lack it."""
    name = type(explorer).__name__
    if getattr(import_module("ottools.explorers"), name, None) is not type(explorer):
        return None
    moved = {key: value for key, value in explorer.values.items() if value != explorer.controls[key].start}
    return b64encode(zlib.compress(json.dumps(_plain([name, *explorer.arguments, moved])).encode())).decode()


def revive(text: str) -> Explorer:
    name, args, kwargs, moved = json.loads(zlib.decompress(b64decode(text)), object_hook=_restored)
    explorer: Explorer = getattr(import_module("ottools.explorers"), name)(*args, **kwargs)
    explorer.set(**{key: value for key, value in moved.items() if key in explorer.controls})
    return explorer


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple | range):
        return [_plain(part) for part in value]
    if isinstance(value, Mapping):
        return {"pairs": _plain(list(value.items()))}  # JSON's own keys could not be numbers
    if isinstance(value, Problem):
        return {"problem": _plain(vars(value))}
    if (array := in_numpy(value)).ndim == 0:
        return array.item()
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return {"array": b64encode(zlib.compress(file.getvalue())).decode()}


def _restored(tagged: dict[str, Any]) -> Any:
    if "pairs" in tagged:
        return dict(tagged["pairs"])
    if "problem" in tagged:
        return Problem(**tagged["problem"])
    return np.load(io.BytesIO(zlib.decompress(b64decode(tagged["array"]))))
