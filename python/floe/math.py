"""The functions of `math`, with the same bits on every platform. A rule that imports `math` gets these."""

import math as _math
from collections.abc import Callable

from floe._native import Function

_LN, _ATAN2, _HYPOT, _POW = Function("ln"), Function("atan2"), Function("hypot"), Function("powf")
_LARGEST = 1.7976931348623157e308


def _checked(result: float, x: float) -> float:
    if not abs(result) <= _LARGEST and abs(x) <= _LARGEST:
        if result > 0:
            raise OverflowError("math range error")
        raise ValueError("math domain error")
    return result


def _portable(name: str) -> Callable[[float], float]:
    function = Function(name)

    def portable(x: float) -> float:
        return _checked(function(x, 0.0), x)

    return portable


acos, acosh, asin, asinh, atan, atanh = map(_portable, ["acos", "acosh", "asin", "asinh", "atan", "atanh"])
cos, cosh, sin, sinh, tan, tanh = map(_portable, ["cos", "cosh", "sin", "sinh", "tan", "tanh"])
exp, exp2, expm1, log1p, log2, log10 = map(_portable, ["exp", "exp2", "exp_m1", "ln_1p", "log2", "log10"])
cbrt, erf, erfc, gamma, lgamma = map(_portable, ["cbrt", "erf", "erfc", "gamma", "ln_gamma"])


def log(x: float, base: float = _math.e) -> float:
    """The logarithm."""
    if x <= 0 or base <= 0:
        raise ValueError("math domain error")
    return _LN(x, 0.0) if base == _math.e else _LN(x, 0.0) / _LN(base, 0.0)


def sqrt(x: float) -> float:
    """The square root."""
    if x < 0:
        raise ValueError("math domain error")
    return _math.sqrt(x)


def atan2(y: float, x: float) -> float:
    """The angle of (x, y), in radians."""
    return _ATAN2(y, x)


def hypot(x: float, y: float) -> float:
    """The length of (x, y)."""
    return _HYPOT(x, y)


def dist(one: tuple[float, float], other: tuple[float, float]) -> float:
    """The distance between two points, which knows of no wrapping."""
    return _HYPOT(one[0] - other[0], one[1] - other[1])


def pow(x: float, y: float) -> float:
    """x to the power y."""
    return 1.0 * x * x if y == 2 else _checked(_POW(x, y), 0.0 * x * y)
