"""Vectors at a few bits for each coordinate, by the Lloyd–Max quantiser for a normal variable."""

from functools import cache

import numpy as np

TERM_BITS, POINT_BITS = 2, 4
_POSITIVE_LEVELS = {2: (0.453, 1.51), 4: (0.128, 0.388, 0.657, 0.942, 1.256, 1.618, 2.069, 2.733)}


def quantise(vectors: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """Bytes, and for each vector the factor that restores its length."""
    levels, scales = _levels(bits), np.sqrt(np.mean(vectors**2, axis=1))
    codes = (
        ((levels[1:] + levels[:-1]) / 2).searchsorted(vectors / scales[:, None]).astype(np.uint8)
    )
    shifts = np.arange(0, 8, bits, dtype=np.uint8)
    return (codes.reshape(len(vectors), -1, len(shifts)) << shifts).sum(2, np.uint8), scales


def restore(packed: np.ndarray, bits: int) -> np.ndarray:
    return _bytes(bits).take(packed, axis=0).reshape(len(packed), packed.shape[1] * 8 // bits)


def _levels(bits: int) -> np.ndarray:
    positive = np.array(_POSITIVE_LEVELS[bits], np.float32)
    return np.concatenate([-positive[::-1], positive])


@cache
def _bytes(bits: int) -> np.ndarray:
    """The coordinates that each byte stands for."""
    return _levels(bits)[np.arange(256)[:, None] >> np.arange(0, 8, bits) & (1 << bits) - 1]
