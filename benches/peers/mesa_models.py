"""Wolf–sheep and Schelling in Mesa, by the rules of Floe's examples and in the way of Mesa's own."""

from typing import Any

import mesa
from mesa.discrete_space import CellAgent, OrthogonalMooreGrid

EIGHT = [(row, col) for row in (-1, 0, 1) for col in (-1, 0, 1) if row or col]


class Animal(CellAgent):
    meal = 0

    def __init__(self, model: "WolfSheep", cell: Any, energy: float) -> None:
        super().__init__(model)
        self.cell, self.energy = cell, energy

    def eat(self) -> bool:
        raise NotImplementedError

    def step(self, breed: float) -> None:
        (row, col), (down, across), last = self.cell.coordinate, self.random.choice(EIGHT), self.model.size - 1
        self.cell = self.model.grid[min(max(row + down, 0), last), min(max(col + across, 0), last)]
        self.energy += self.meal * self.eat() - 1
        if self.energy < 0:
            self.remove()
        elif self.random.random() < breed:
            self.energy /= 2
            type(self)(self.model, self.cell, self.energy)


class Sheep(Animal):
    meal = 5

    def eat(self) -> bool:
        has_grass = self.model.bare_until[self.cell] < self.model.tick
        if has_grass:
            self.model.bare_until[self.cell] = self.model.tick + self.model.regrowth
        return has_grass


class Wolf(Animal):
    meal = 13

    def eat(self) -> bool:
        prey = [agent for agent in self.cell.agents if isinstance(agent, Sheep)]
        if prey:
            self.random.choice(prey).remove()
        return bool(prey)


class WolfSheep(mesa.Model):
    ticks = 100

    def __init__(
        self,
        seed: int,
        size: int = 25,
        sheep: int = 60,
        wolves: int = 40,
        sheep_breed: float = 0.2,
        wolf_breed: float = 0.1,
        regrowth: int = 20,
    ) -> None:
        super().__init__(rng=seed)
        self.size, self.regrowth, self.breeds, self.tick = size, regrowth, {Sheep: sheep_breed, Wolf: wolf_breed}, 0
        self.grid = OrthogonalMooreGrid((size, size), random=self.random)
        cells = self.grid.all_cells
        self.bare_until = {cell: self.random.randrange(2) * self.random.randint(1, regrowth) for cell in cells}
        for species, count in [(Sheep, sheep), (Wolf, wolves)]:
            for _ in range(count):
                species(self, cells.select_random_cell(), self.random.randrange(2 * species.meal))

    def step(self) -> None:
        self.tick += 1
        for species, breed in self.breeds.items():
            self.agents_by_type[species].shuffle_do("step", breed)


class Resident(CellAgent):
    def __init__(self, model: "Schelling", group: int) -> None:
        super().__init__(model)
        self.cell, self.group = model.grid.select_random_empty_cell(), group

    def step(self) -> None:
        around = self.cell.get_neighborhood(self.model.radius).agents
        if sum(other.group == self.group for other in around) < self.model.needs:
            self.cell = self.model.grid.select_random_empty_cell()


class Schelling(mesa.Model):
    ticks = 20

    def __init__(self, seed: int, size: int = 40, agents: int = 1000, radius: int = 1, needs: int = 3) -> None:
        super().__init__(rng=seed)
        self.radius, self.needs = radius, needs
        self.grid = OrthogonalMooreGrid((size, size), capacity=1, random=self.random)
        for number in range(agents):
            Resident(self, number % 2)

    def step(self) -> None:
        self.agents.shuffle_do("step")
