"""Wolves and sheep, as the ABMFrameworksComparison benchmark has them: python wolf_sheep.py watch"""

import floe


class Animal(floe.Actor):
    energy: float
    meal = 0

    def setup(self, meadow: "WolfSheep") -> None:
        self.energy = meadow.dice.below(2 * self.meal)

    def die_or_breed(self, meadow: "WolfSheep", chance: float) -> None:
        if self.energy < 0:
            self.die()
        elif meadow.dice.chance(chance):
            self.energy /= 2
            self.spawn_copy()


class Wolf(Animal):
    meal = 13

    def step(self, meadow: "WolfSheep") -> None:
        self.shift(meadow.dice.pick(floe.EIGHT))
        self.energy -= 1
        if self.eat(Sheep):
            self.energy += self.meal
        self.die_or_breed(meadow, meadow.wolf_breed)


class Sheep(Animal):
    meal = 5

    def step(self, meadow: "WolfSheep") -> None:
        cell = self.shift(meadow.dice.pick(floe.EIGHT))
        self.energy -= 1
        if meadow.grass[cell] == 0:
            meadow.grass[cell] = meadow.regrowth + 1
            self.energy += self.meal
        self.die_or_breed(meadow, meadow.sheep_breed)


class WolfSheep(floe.Model):
    """Sheep eat grass, and wolves eat sheep."""

    size = floe.param(25, "Cells a side.", (1, 16_384))
    sheep = floe.param(60, "Sheep at the start.", (0, 10**8))
    wolves = floe.param(40, "Wolves at the start.", (0, 10**8))
    sheep_breed = floe.param(0.2, "A sheep's chance to breed in a tick.", (0, 1), live=True)
    wolf_breed = floe.param(0.1, "A wolf's chance to breed in a tick.", (0, 1), live=True)
    regrowth = floe.param(20, "The ticks that eaten grass takes to grow back.", (1, 10_000), live=True)
    ticks = 100

    def shape(self) -> floe.Grid:
        return floe.Grid(self.size, self.size, shared=True)

    # The ticks that must end before a cell has grass again.
    @floe.layer(shades=(1, 0))
    def grass(self, cell: floe.Cell) -> int:
        return 0 if self.dice.chance(0.5) else self.dice.between(1, self.regrowth)

    def setup(self) -> None:
        self.scatter(Wolf, self.wolves)
        self.scatter(Sheep, self.sheep)

    def step(self) -> None:
        for sheep in self.each(Sheep):
            sheep.step(self)
        for wolf in self.each(Wolf):
            wolf.step(self)
        self.grass.add(-1, least=0)

    @floe.metric("sheep")
    def sheep_alive(self) -> int:
        return self.count(Sheep)

    @floe.metric("wolves")
    def wolves_alive(self) -> int:
        return self.count(Wolf)

    @floe.metric("grass")
    def cells_with_grass(self) -> int:
        return self.grass.count(0)


if __name__ == "__main__":
    floe.main(WolfSheep)
