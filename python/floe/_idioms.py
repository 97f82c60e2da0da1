"""What rewritten rules call: the built-ins that the compiler lacks, or has otherwise than the interpreter."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

from floe import _native, math


def power(base: Any, exponent: Any) -> Any:
    """`**`, with the same bits on every platform."""
    if isinstance(base, int) and isinstance(exponent, int) and exponent >= 0:
        return base**exponent
    return (
        math.pow(base, exponent)
        if isinstance(base, int | float) and isinstance(exponent, int | float)
        else base**exponent
    )


def whole_power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise ValueError("in a compiled rule an int has no negative power: make it a float first")
    result = 1
    while exponent:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if exponent:
            base *= base
    return result


def total(items: Iterable[Any], start: Any = 0) -> Any:
    """`sum`, which from Python 3.12 on rounds floats in another way."""
    for item in items:
        start = start + item
    return start


def contains(items: Iterable[Any], wanted: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item == wanted:
            return True
    return False


def extreme(pairs: Sequence[tuple[Any, Any]], is_max: bool) -> Any:
    """The second of the pair whose first is the least, or the greatest."""
    if len(pairs) == 0:
        raise ValueError("min() or max() of nothing")
    best = pairs[0]
    for pair in pairs:
        if pair[0] > best[0] if is_max else pair[0] < best[0]:
            best = pair
    return best[1]


def extreme_or(pairs: Sequence[tuple[Any, Any]], is_max: bool, default: Any) -> Any:
    return extreme(pairs, is_max) if len(pairs) > 0 else default


def first_or(items: Sequence[Any], default: Any) -> Any:
    return items[0] if len(items) > 0 else default


def backward(items: Iterable[Any]) -> list[Any]:
    """The compiler's `reversed`."""
    return list(items)[::-1]


def is_same(one: Any, other: Any) -> bool:
    """The interpreter's `is`, since it makes a new object each time that it meets an actor."""
    return one is other or isinstance(one, _native.Handle) and one == other


class Table:
    """The compiler's constant `dict`. Each has a class of its own."""

    entries: ClassVar[Mapping[Any, Any]]
    _keys: ClassVar[tuple[Any, ...]]
    _values: ClassVar[tuple[Any, ...]]

    def __contains__(self, key: Any) -> bool:
        return contains(self._keys, key)

    def __getitem__(self, key: Any) -> Any:
        for place, known in enumerate(self._keys):
            if known == key:
                return self._values[place]
        raise KeyError("this key is not in the dict")

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def keys(self) -> tuple[Any, ...]:
        return self._keys

    def values(self) -> tuple[Any, ...]:
        return self._values

    def items(self) -> list[tuple[Any, Any]]:
        return [(key, self._values[place]) for place, key in enumerate(self._keys)]


def in_order(pairs: list[tuple[Any, Any]], reverse: bool = False) -> list[Any]:
    """A stable merge sort by the first of each pair. numba's own sort takes seconds to compile."""
    width = 1
    while width < len(pairs):
        merged = pairs[:0]
        for left in range(0, len(pairs), 2 * width):
            middle, end = min(left + width, len(pairs)), min(left + 2 * width, len(pairs))
            right = middle
            while left < middle or right < end:
                if (
                    left == middle
                    or right < end
                    and (pairs[left][0] < pairs[right][0] if reverse else pairs[right][0] < pairs[left][0])
                ):
                    merged.append(pairs[right])
                    right += 1
                else:
                    merged.append(pairs[left])
                    left += 1
        pairs, width = merged, 2 * width
    return [pair[1] for pair in pairs]


def raise_flag(flag: list[bool]) -> bool:
    flag[0] = True
    return True


def show(value: Any) -> None:
    """The compiler keeps this value for the message of the exception that follows."""


def is_instance(actor: Any, group: Any) -> Any:
    """The compiler's `isinstance`."""


def class_of(actor: Any) -> Any:
    """The compiler's `type`."""
