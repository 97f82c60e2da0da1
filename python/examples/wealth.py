"""Inequality from fair exchange, in a world with no space: python wealth.py watch"""

import floe


class Person(floe.Actor):
    coins: int = 1


class Wealth(floe.Model):
    """Everyone who has a coin gives one to anyone at random."""

    people = floe.param(1000, "How many there are.", (1, 10**8))
    histograms = ("coins",)
    ticks = 200

    def setup(self) -> None:
        self.scatter(Person, self.people)

    def step(self) -> None:
        for giver in self.each(Person):
            if giver.coins > 0:
                giver.coins -= 1
                self.random_actor(Person).coins += 1

    @floe.metric("gini")
    def inequality(self) -> floe.Share:
        """Gini's coefficient of the coins."""
        return self.gini(Person, "coins")

    @floe.metric
    def broke(self) -> floe.Share:
        """The share with nothing."""
        return self.count(Person, coins=0) / self.count(Person)


if __name__ == "__main__":
    floe.main(Wealth)
