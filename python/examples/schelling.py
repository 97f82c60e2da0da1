"""Schelling's segregation model: python schelling.py watch"""

import floe


class Resident(floe.Actor):
    def is_happy(self, town: "Schelling") -> bool:
        return self.count_around(type(self), town.radius) >= town.needs


class Orange(Resident):
    colour = "orange"


class Blue(Resident):
    colour = "sky"


class Schelling(floe.Model):
    """Two groups, whose members move until enough of their neighbours are of their own."""

    size = floe.param(40, "Cells a side.", (1, 16_384))
    agents = floe.param(1000, "Agents, half of each group.", (1, 10**8))
    radius = floe.param(1, "An agent's neighbours are in the square of this radius.", (0, 16_384), live=True)
    needs = floe.param(3, "The neighbours of its own group that make an agent happy.", (0, 10**8), live=True)
    ticks = 20

    def shape(self) -> floe.Grid:
        return floe.Grid(self.size, self.size)

    def setup(self) -> None:
        for number in range(self.agents):
            self.scatter(Blue if number % 2 else Orange, 1)

    def step(self) -> None:
        for resident in self.each(Resident):
            if not resident.is_happy(self):
                resident.jump()

    @floe.metric
    def happy(self) -> floe.Share:
        return sum(resident.is_happy(self) for resident in self.actors(Resident)) / self.count(Resident)


if __name__ == "__main__":
    floe.main(Schelling)
