"""Sample inputs in the forms in which people have them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from . import _native
from ._errors import InputError

Samples = Iterable[Any] | Callable[[], Iterable[Any]]
"""Arrays that stack the samples, one for each input, in order or in a dict by name. Or any iterable of samples or
of batches, or a function that gives one. A sample is an array, or for several inputs a list or a dict of arrays."""


def listed(samples: Samples, model: _native.Loaded, flags: list[str]) -> list[list[Any]]:
    """The arrays of each sample. They are read several times over, so an iterator's are kept."""
    import numpy as np

    shapes = model.input_shapes(flags)

    def is_array(value: object) -> bool:
        return hasattr(value, "__array__")

    def in_order(value: Any) -> list[Any]:
        if isinstance(value, Mapping):
            return model.in_order(dict(value), flags)
        return list(value) if isinstance(value, list | tuple) and all(map(is_array, value)) else [value]

    def rows(arrays: list[Any]) -> Iterator[list[Any]]:
        lengths = {array.shape[:1] for array in arrays}
        if len(lengths) != 1 or () in lengths:
            found = ", ".join(str(array.shape) for array in arrays)
            raise InputError(f"error: stacks of samples must have one first extent, but the shapes are {found}")
        return ([array[index, ...] for array in arrays] for index in range(len(arrays[0])))

    def is_batch(array: Any, shape: list[int | None] | None) -> bool:
        return shape is not None and array.ndim == len(shape) and shape[:1] in ([1], [None])

    given = samples() if callable(samples) else samples
    if isinstance(given, str | bytes) or not (is_array(given) or isinstance(given, Iterable)):
        raise TypeError(f"samples must be arrays or an iterable of them, not {type(given).__name__}")
    are_stacks = isinstance(given, list | tuple) and 1 < len(shapes) == len(given) and all(map(is_array, given))
    if is_array(given) or isinstance(given, Mapping) or are_stacks:
        return list(rows([np.asarray(stack) for stack in in_order(given)]))
    found: list[list[Any]] = []
    for sample in given:
        # A generator may fill one buffer over and over.
        arrays = [np.asarray(array).copy() for array in in_order(sample)]
        if len(arrays) != len(shapes):
            counts = f"{len(arrays)} arrays, but the model takes {len(shapes)}"
            raise InputError(f"error: sample {len(found)} has {counts}")
        found.extend(rows(arrays) if all(map(is_batch, arrays, shapes)) else [arrays])
    return found
