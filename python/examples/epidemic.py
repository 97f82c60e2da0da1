"""An epidemic on a network of contacts: python epidemic.py watch --set people=100 --set first_cases=2"""

from enum import Enum, auto

import floe


class State(Enum):
    SUSCEPTIBLE = auto()
    INFECTED = auto()
    RECOVERED = auto()


class Person(floe.Actor):
    state: State
    glyph = "S"

    def spread(self, town: "Epidemic") -> None:
        for contact in self.linked(town.contact):
            if town.dice.chance(town.spread) and contact.state == State.SUSCEPTIBLE:
                contact.state = State.INFECTED
        if town.dice.chance(town.recovery):
            self.state = State.RECOVERED

    @floe.look("I", "red")
    def infected(self) -> bool:
        return self.state == State.INFECTED

    @floe.look("R", "green")
    def recovered(self) -> bool:
        return self.state == State.RECOVERED


class Epidemic(floe.Model):
    """The infected pass a disease to their contacts, and recover for good."""

    people = floe.param(10_000, "How many there are.", (0, 10**8))
    contacts = floe.param(10.0, "How many contacts a person has, on average.", (0, 1e6))
    first_cases = floe.param(20, "Those who start infected.", (0, 10**8))
    spread = floe.param(0.05, "The chance of infecting one contact in a tick.", (0, 1), live=True)
    recovery = floe.param(0.2, "The chance of recovering in a tick.", (0, 1), live=True)
    contact = floe.Links(Person)
    meant_to_end = True

    def setup(self) -> None:
        self.scatter(Person, self.people)
        self.contact.connect_random(Person, int(self.people * self.contacts / 2))

    def prepare(self) -> None:
        for case in self.random_actors(Person, self.first_cases):
            case.state = State.INFECTED

    def step(self) -> None:
        for person in self.each(Person, state=State.INFECTED):
            person.spread(self)

    @floe.metric
    def infected(self) -> int:
        """People infected now."""
        return self.count(Person, state=State.INFECTED)

    @floe.metric
    def reached(self) -> floe.Share:
        """The share ever infected."""
        return 1 - self.count(Person, state=State.SUSCEPTIBLE) / self.count(Person)

    @floe.ending
    def over(self) -> bool:
        return self.infected() == 0


if __name__ == "__main__":
    floe.main(Epidemic)
