"""Everyday Python means the same compiled as interpreted."""

import enum
import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import floe

PAYOFF = np.array([[3, 0], [5, 1]])
WEIGHTS = [0.5, 1, 2.5]


@dataclass(frozen=True)
class Costs:
    move: float = 0.25


COSTS = Costs()


class Mood(enum.Enum):
    CALM = "calm"
    CROSS = "cross"


def both(model, **options):
    one, other = (floe.run(model, seed=2, ticks=6, series=True, compile=it, **options) for it in (True, False))
    pd.testing.assert_frame_equal(one.actors, other.actors, check_exact=True)
    pd.testing.assert_frame_equal(one.series, other.series, check_exact=True)
    assert one.digest == other.digest
    return one


def clamp(value, low=0.0, high=1.0):
    return max(low, min(high, value))


def test_arithmetic_is_pythons():
    class Sums(floe.Model):
        whole: int = -7
        real: float

        def step(self):
            n, x = self.dice.between(-50, 50), self.dice.uniform(-9, 9)
            self.whole += n // 7 + n % -5 + (n >> 1) + (n << 3) + n**2 + round(x) + int(x) + math.floor(x) + abs(n)
            self.real += x // 2 + x % 1.5 + n / 3 + x**2 + abs(x) ** 0.3 + 2**-1 + clamp(x, high=2) + divmod(n, 4)[1]
            self.real += math.exp(x) + math.sin(x) * math.log(abs(x)) + math.atan2(x, n) + math.tanh(x) + round(x, 2)
            self.real += PAYOFF[n % 2, 0] * WEIGHTS[n % 3] + COSTS.move + math.pi + (x > 0) + math.sqrt(n * n)

        @floe.metric
        def halves(self):
            return round(0.5) + round(1.5) + round(2.5) + (-7 // 2) * 10 + (-7 % 2) * 100

    assert both(Sums).final["halves"] == 64


def test_lists_generators_and_keys():
    class Ant(floe.Actor):
        load: float
        rank: int

        def setup(self, model):
            self.load = model.dice.fraction()

        def step(self, model):
            others = self.around(Ant, 3)
            if others and any(model.dice.chance(0.3) for _ in others) and not all(it.load > 0.5 for it in others):
                self.load += max(others, key=lambda it: it.load).load - min(it.load for it in others)
            heavy = sorted((it for it in others if it.load > 0.2), key=lambda it: -it.load)
            for place, other in enumerate(heavy[:2]):
                other.rank += place + 1
            cells = [cell for cell in model.neighbours(self.cell) if model.is_empty(cell)]
            if cells:
                model.dice.shuffle(cells)
                self.move_to(model.dice.weighted(cells, [1.0 + cell.row for cell in cells]))
            seen = []
            for other in others:
                seen.append(other.rank)
            self.rank += sum(seen) % 3 + len(model.dice.sample(others, 2)) + (self in others)

    class Nest(floe.Model):
        def shape(self):
            return floe.Grid(9, 9, wraps=True)

        def setup(self):
            self.scatter(Ant, 25)

        def step(self):
            for ant in self.each(Ant):
                ant.step(self)

    assert both(Nest).actors["rank"].min() > 0


def test_inheritance_references_and_changes_of_species():
    class Animal(floe.Actor):
        mood: Mood
        friend: "Animal | None"
        home: floe.Cell
        age: int
        pace = 1

        @property
        def is_old(self):
            return self.age > 3

        def step(self):
            self.age += 1
            self.walk(self.pace)
            if not self.friend:
                self.friend = self.random_other(Animal)
            elif isinstance(self.friend, Frog) and self.friend != self:
                self.friend.mood = Mood.CROSS if self.friend.mood is Mood.CALM else Mood.CALM

    class Frog(Animal):
        pace = 2

        def step(self):
            super().step()
            match self.mood:
                case Mood.CROSS if self.is_old:
                    self.die()
                case _:
                    self.home = self.cell + (0, 1)

    class Tadpole(Animal):
        def step(self):
            super().step()
            if self.model.dice.chance(0.4):
                self.change_species(Frog).age += 1

    class Pond(floe.Model):
        def shape(self):
            return floe.Grid(8, 8, shared=True)

        def setup(self):
            self.scatter(Tadpole, 40)

        def step(self):
            for animal in self.each(Animal):
                animal.step()

    actors = both(Pond).actors
    assert set(actors.species) == {"frog", "tadpole"} and len(actors) < 40
    assert set(actors.mood) == {"calm", "cross"}


def test_points_links_and_layers_in_one_world():
    class Moth(floe.Actor):
        def step(self, night):
            self.turn(night.dice.normal(0, 30))
            self.forward(0.8)
            night.scent[self.point] += 1.0
            night.visited[self.cell] = True
            closest = self.closest(Moth, 4)
            if closest is not None and not self.is_linked(closest, night.follows):
                self.link(closest, night.follows, self.way_to(closest.point).length())
            for other in self.linked(night.follows):
                if (self.link_weight(other, night.follows) or 0.0) > 2.5:
                    self.unlink(other, night.follows)
            self.face(night.scent.best_cell(self.cell, 2).centre - self.point)

    class Night(floe.Model):
        scent, visited, follows = floe.Layer(float), floe.Layer(bool), floe.Links(directed=True)

        def shape(self):
            return floe.Plane(20, 12, wraps=True)

        def setup(self):
            for _ in range(15):
                self.spawn_at(Moth, self.random_point())

        def step(self):
            for moth in self.each(Moth):
                moth.step(self)
            self.scent.diffuse(0.5)

        @floe.metric
        def total_scent(self):
            return self.scent.total()

    run = both(Night)
    assert run.final["total_scent"] == pytest.approx(15 * 6)
    assert run.layers["scent"].shape == (12, 20) and len(run.links) > 0


SETTINGS = {"rounds": 2, "noise": 0.25}
REWARDS = {(Mood.CALM, Mood.CALM): 3, (Mood.CALM, Mood.CROSS): 0, (Mood.CROSS, Mood.CALM): 5.5}
SIZE_AND_SHARE, ROWS = (3, 0.5), [[1, 2], [0.5, 3]]


def test_dicts_enums_and_the_other_built_ins():
    class Trader(floe.Actor):
        mood: Mood
        score: float

        def step(self, model):
            self.mood = model.dice.pick(list(Mood))
            others = [it for it in model.actors(Trader) if it is not self]
            others.sort(key=lambda it: it.score, reverse=True)
            for place, other in enumerate(reversed(others)):
                self.score += place * REWARDS.get((self.mood, other.mood), 1.0)
            for _ in range(SETTINGS["rounds"] + SIZE_AND_SHARE[0]):
                other = next((it for it in others if model.dice.chance(SETTINGS["noise"])), None)
                if other is not None and (self.mood, other.mood) in REWARDS:
                    self.score += REWARDS[self.mood, other.mood] + ROWS[other.id % 2][self.id % 2]
            self.score -= max((it.score for it in others if it.mood is Mood.CROSS), default=0.0) / 9
            self.score += sum(reward for _, reward in REWARDS.items()) + len(others)

    class Market(floe.Model):
        def setup(self):
            self.scatter(Trader, 5)

        def step(self):
            for trader in self.each(Trader):
                trader.step(self)

        @floe.metric
        def mean_score(self):
            return self.mean(Trader, "score")

    assert both(Market).final["mean_score"] > 0
