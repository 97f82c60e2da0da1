"""The run's own randomness."""

from collections.abc import MutableSequence, Sequence
from typing import Any, TypeVar

from floe._verbs import verb
from floe.values import Vector

T = TypeVar("T")


class Dice:
    """All chance in a rule comes from `model.dice`, so that a seed repeats a run."""

    @verb
    def chance(self, probability: float) -> bool:
        """True with this probability."""

    @verb
    def below(self, end: int) -> int:
        """From 0 up to but not including `end`, or 0 if that is 0."""

    def between(self, least: int, most: int) -> int:
        """A whole number, both ends included."""
        if most < least:
            raise ValueError("`between` needs the least first")
        return least + self.below(most - least + 1)

    @verb
    def fraction(self) -> float:
        """From 0 up to but not including 1."""

    @verb
    def uniform(self, low: float, high: float) -> float:
        """Any float between the two."""

    @verb
    def normal(self, mean: float = 0.0, sd: float = 1.0) -> float:
        """From the normal distribution."""

    @verb
    def exponential(self, mean: float) -> float:
        """From the exponential distribution with this mean, which is 1 over its rate."""

    @verb
    def poisson(self, mean: float) -> int:
        """From the Poisson distribution."""

    @verb
    def binomial(self, trials: int, probability: float) -> int:
        """How many trials succeed."""

    @verb
    def direction(self) -> Vector:
        """A vector of length 1, at any angle."""

    def pick(self, items: Sequence[T]) -> T:
        """One of the items. There must be one."""
        if len(items) == 0:
            raise IndexError("there is nothing to pick from")
        return items[self.below(len(items))]

    def weighted(self, items: Sequence[T], weights: Sequence[float]) -> T:
        """One of the items, each as likely as its weight is large."""
        total, picked = 0.0, -1
        for weight in weights:
            if not weight >= 0:
                raise ValueError("a weight cannot be negative or NaN")
            total += weight
        if len(items) != len(weights) or not 0 < total < 1e308:
            raise ValueError("`weighted` needs a finite weight for each item, and one above 0")
        left = self.fraction() * total
        for place, weight in enumerate(weights):
            if weight > 0 and left >= 0:
                left, picked = left - weight, place
        return items[picked]

    def shuffle(self, items: MutableSequence[Any]) -> None:
        """Puts a list in a random order."""
        for place in range(len(items) - 1):
            other = place + self.below(len(items) - place)
            items[place], items[other] = items[other], items[place]

    def sample(self, items: Sequence[T], count: int) -> list[T]:
        """So many of the items, none twice; or all, if they are fewer."""
        listed = list(items)
        self.shuffle(listed)
        return listed[: max(count, 0)]
