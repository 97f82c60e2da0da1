"""What rewritten rules call: the built-ins that the compiler lacks, or has otherwise than the interpreter."""

from collections.abc import Iterable, Sequence
from typing import Any

from floe import math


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


def least(pairs: Sequence[tuple[Any, Any]]) -> Any:
    if len(pairs) == 0:
        raise ValueError("min() of nothing")
    best = pairs[0]
    for pair in pairs:
        if pair[0] < best[0]:
            best = pair
    return best[1]


def greatest(pairs: Sequence[tuple[Any, Any]]) -> Any:
    if len(pairs) == 0:
        raise ValueError("max() of nothing")
    best = pairs[0]
    for pair in pairs:
        if pair[0] > best[0]:
            best = pair
    return best[1]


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
