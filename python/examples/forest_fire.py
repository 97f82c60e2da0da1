"""A forest fire, which shows percolation: python forest_fire.py watch"""

from enum import Enum

import floe


class Patch(Enum):
    BARE = 0
    TREE = 1
    BURNING = 2
    BURNT = 3


class ForestFire(floe.Model):
    """A fire spreads from the left edge of a forest, from tree to tree."""

    size = floe.param(100, "Cells a side.", (1, 16_384))
    density = floe.param(0.6, "The chance that a cell holds a tree.", (0, 1))
    ticks = 1_000_000
    meant_to_end = True

    def shape(self) -> floe.Grid:
        return floe.Grid(self.size, self.size)

    @floe.layer(marks={Patch.TREE: ("T", "green"), Patch.BURNING: ("*", "red"), Patch.BURNT: ("#", "grey")})
    def forest(self, cell: floe.Cell) -> Patch:
        if not self.dice.chance(self.density):
            return Patch.BARE
        return Patch.BURNING if cell.col == 1 else Patch.TREE

    def step(self) -> None:
        for fire in self.forest.cells_with(Patch.BURNING):
            for cell in self.neighbours(fire, kind=floe.Neighbourhood.FOUR):
                if self.forest[cell] == Patch.TREE:
                    self.forest[cell] = Patch.BURNING
            self.forest[fire] = Patch.BURNT

    @floe.metric
    def burning(self) -> int:
        """Trees on fire."""
        return self.forest.count(Patch.BURNING)

    @floe.metric
    def burnt(self) -> int:
        """Trees burnt out."""
        return self.forest.count(Patch.BURNT)

    @floe.metric
    def crossed(self) -> bool:
        """1 once the fire has reached the right column."""
        return any(self.forest[row, self.size] in (Patch.BURNING, Patch.BURNT) for row in range(1, self.size + 1))

    @floe.ending
    def burnt_out(self) -> bool:
        return self.burning() == 0


if __name__ == "__main__":
    floe.main(ForestFire)
