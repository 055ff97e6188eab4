"""An explorer's arguments as text: numbers, names, arrays and problems."""

import io
import json
import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any

import numpy as np

from ottools.checks import in_numpy
from ottools.problem import Problem


def pack(value: Any) -> str:
    return b64encode(zlib.compress(json.dumps(_plain(value)).encode())).decode()


def unpack(text: str) -> Any:
    return json.loads(zlib.decompress(b64decode(text)), object_hook=_restored)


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
