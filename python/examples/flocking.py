"""Birds that flock in continuous space: python flocking.py watch --tps 30"""

import floe

COHERE, ALIGN, SEPARATE = 0.03, 0.05, 0.015


class Bird(floe.Actor):
    velocity: floe.Vector
    seen: int

    def setup(self, sky: "Flocking") -> None:
        self.velocity = floe.Vector(sky.dice.uniform(-1, 1), sky.dice.uniform(-1, 1))

    def fly(self, sky: "Flocking") -> None:
        others, pull = self.near(Bird, sky.sight), floe.Vector(0, 0)
        for other, offset in others:
            attraction = COHERE - SEPARATE if offset.length_squared() < 1 else COHERE
            pull += attraction * offset + ALIGN * other.velocity
        self.seen = len(others)
        self.velocity = (self.velocity + pull / max(self.seen, 1)).unit()
        self.advance(self.velocity)


class Flocking(floe.Model):
    """Each bird steers toward those it sees, flies as they do, and keeps off the closest."""

    size = floe.param(100, "The side of the sky.", (1, 16_384))
    birds = floe.param(200, "How many fly.", (1, 10**8))
    sight = floe.param(5.0, "How far a bird sees.", (0, 1e5), live=True)
    ticks = 100

    def shape(self) -> floe.Plane:
        return floe.Plane(self.size, self.size, wraps=True)

    def setup(self) -> None:
        self.scatter(Bird, self.birds)

    def step(self) -> None:
        for bird in self.each(Bird):
            bird.fly(self)

    @floe.metric
    def order(self) -> float:
        """The length of the birds' mean velocity."""
        return sum((bird.velocity for bird in self.actors(Bird)), floe.Vector(0, 0)).length() / self.count(Bird)

    @floe.metric("neighbours")
    def mean_seen(self) -> float:
        """How many a bird saw."""
        return self.mean(Bird, "seen")


if __name__ == "__main__":
    floe.main(Flocking)
