"""Libraries that some Pythons lack. A test is skipped at the moment when it uses one that is missing."""

import pytest


class Optional:
    def __init__(self, name):
        self._name = name

    def __getattr__(self, attribute):
        if attribute.startswith("_"):  # pytest asks every value in a module for such names
            raise AttributeError(attribute)
        return getattr(pytest.importorskip(self._name), attribute)


ot, torch = Optional("ot"), Optional("torch")
