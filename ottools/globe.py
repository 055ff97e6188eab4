"""Places given by latitude and longitude."""

import re
from typing import Any

import numpy as np

from ottools import tables
from ottools.checks import Matrix

RADIUS = 6371.0088  # the Earth's mean radius, in kilometres


def named_columns(places: Any) -> list[Any] | None:
    """A table's column for the latitude and its column for the longitude, if its labels tell."""
    found = [
        [
            column
            for column in getattr(places, "columns", ())
            if re.fullmatch(pattern, str(column).strip().lower())
        ]
        for pattern in (r"lat(itude)?", r"long(itude)?|lon|lng")
    ]
    return [columns[0] for columns in found] if all(len(columns) == 1 for columns in found) else None


def check_degrees(places: Matrix, name: str, labels: tables.Labels) -> None:
    if (is_off := (np.abs(places) > [90, 360]).any(axis=1)).any():
        k = int(is_off.argmax())
        raise ValueError(
            f"{name} has latitude {places[k, 0]:g} and longitude {places[k, 1]:g} in row "
            f"{labels[k] if labels else k!r}. Give degrees, with the latitude first."
        )


def on_the_sphere(places: Matrix) -> Matrix:
    """Points in space, on a sphere of radius 1."""
    latitude, longitude = np.radians(places).T
    return np.c_[np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]


def arcs(chords: Matrix) -> Matrix:
    """Kilometres along the surface, from the straight distances between points on that sphere."""
    return 2 * RADIUS * np.arcsin((chords / 2).clip(max=1))


def flattened(*sides: Matrix) -> list[Matrix]:
    """A map in kilometres, with north at the top and its seam in the widest gap between the longitudes."""
    latitudes, longitudes = np.vstack(sides).T
    around = np.sort(longitudes % 360)
    west = around[np.diff(around, prepend=around[-1] - 360).argmax()]
    squeeze = np.cos(np.radians(latitudes.mean()))
    return [
        RADIUS * np.radians(np.c_[(side[:, 1] % 360 - west) % 360 * squeeze, side[:, 0]]) for side in sides
    ]
