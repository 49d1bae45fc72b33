"""A map of papers: one round island a topic, with similar topics close together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]

_WATER = 0.45  # between two islands, as a share of the mean radius
_MARGIN = 0.02
_STEPS = 300


def positions(groups: Sequence[NDArray[np.float32]]) -> list[Points]:
    """For each group of vectors, their places in the unit square."""
    if not groups:
        return []
    centres = np.stack([group.mean(axis=0) for group in groups]).astype(np.float64)
    radii = np.sqrt([len(group) for group in groups])  # an island's area is its number of papers
    places = _arrange(centres, radii)
    # Takes a vector to the direction in which the topics that it resembles lie.
    compass = (centres - centres.mean(axis=0)).T @ (places - places.mean(axis=0))
    islands = [
        place + radius * _island(group.astype(np.float64), compass)
        for group, place, radius in zip(groups, places, radii, strict=True)
    ]
    everything = np.concatenate(islands)
    low, high = everything.min(axis=0), everything.max(axis=0)
    scale = (1 - 2 * _MARGIN) / max(float((high - low).max()), 1e-9)
    return [0.5 + (island - (low + high) / 2) * scale for island in islands]


def _arrange(centres: Points, radii: Points) -> Points:
    """Start from the centres' two main axes, draw the islands together, and part any overlap."""
    turns = np.arange(len(centres)) * 2.4
    places = _main_axes(centres) + 1e-3 * np.column_stack([np.cos(turns), np.sin(turns)])
    places *= np.linalg.norm(radii) / np.abs(places).max()
    needed = radii[:, None] + radii + _WATER * radii.mean()
    np.fill_diagonal(needed, 0)
    unlike = np.linalg.norm(centres[:, None] - centres, axis=2)
    neighbours = np.argsort(unlike, axis=1, kind="stable")[:, :4]
    for step in range(_STEPS):
        pull = max(0.0, 1 - 1.5 * step / _STEPS)  # the last third only parts
        places += pull * (0.1 * (places[neighbours].mean(axis=1) - places) - 0.02 * places)
        apart = places[:, None] - places
        distance = np.maximum(np.linalg.norm(apart, axis=2), 1e-9)
        overlap = np.maximum(needed - distance, 0)
        places += 0.5 * (apart * (overlap / distance)[:, :, None]).sum(axis=1)
    return np.asarray(places)


def _island(vectors: Points, compass: Points) -> Points:
    """Papers by their own two main axes, spread over the unit disc and turned to the compass."""
    if len(vectors) == 1:
        return np.zeros((1, 2))
    flat = _main_axes(vectors)
    left, _, right = np.linalg.svd(flat.T @ (vectors @ compass))
    flat = flat @ left @ right
    rank = np.argsort(np.argsort(np.linalg.norm(flat, axis=1), kind="stable"))
    radius, angle = np.sqrt((rank + 0.5) / len(flat)), np.arctan2(flat[:, 1], flat[:, 0])
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _main_axes(vectors: Points) -> Points:
    centred = vectors - vectors.mean(axis=0)
    _, axes = np.linalg.eigh(centred.T @ centred)
    return np.asarray(centred @ axes[:, :-3:-1])
