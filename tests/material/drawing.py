"""A calculation as a learner meets it: only the numbers in its text, and the answer as it is printed."""

import re

import pytest

import ottools


def numbers_in(text):
    """In order. Subscripts, and exponents of one digit such as squares, are not among them."""
    return [float(found) for found in re.findall(r"-?\d+(?:\.\d+)?", re.sub(r"_\{[^}]*\}|[_^]\d", "", text))]


def draws(name, count=40):
    """For each of many seeds: the numbers, and something that equals any value which rounds to the answer."""
    shown = [ottools.question(name).ask(seed) for seed in range(count)]
    answers = [re.match(r"\$(.*?)\$", asked.right.text)[1] for asked in shown]
    decimals = max(len(answer.partition(".")[2]) for answer in answers)
    slack = 0.5001 * 10.0**-decimals if decimals else 0.5001 * ("whole" in shown[0].text) + 1e-6
    for asked, answer in zip(shown, answers, strict=True):
        yield numbers_in(asked.text), pytest.approx(float(answer), abs=slack)
