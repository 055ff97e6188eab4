"""The explorers of one page."""

import json
from collections.abc import Iterable

from ottools.explorers import Explorer, revive

_awake: dict[int, Explorer] = {}


def answer(request: str, files: Iterable[memoryview] = ()) -> str:
    """The view after an event. An explorer's first request brings its recipe."""
    asked = json.loads(request)
    if "recipe" in asked:
        _awake[asked["explorer"]] = revive(asked["recipe"])
    return _awake[asked["explorer"]].answer(asked["event"] | {"files": list(map(bytes, files))})
