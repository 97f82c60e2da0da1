"""A rule that goes wrong gives an exception that names its line, its tick and its actor."""

import inspect
import random

import numpy as np
import pytest

import floe

SEEN, TOTAL, TABLE, NEXT = [], 0, np.arange(3), {1: 1, 2: 2}


def world_of(turn):
    class Hare(floe.Actor):
        energy: int = 2
        step = turn

    class Field(floe.Model):
        grass = floe.Layer(int)

        def shape(self):
            return floe.Grid(4, 4)

        def setup(self):
            self.scatter(Hare, 1)

        def step(self):
            for hare in self.each(Hare):
                hare.energy -= 1
                hare.step(self)

    return Field


def last_line(turn):
    lines, first = inspect.getsourcelines(turn)
    return f"test_faults.py, line {first + len(lines) - 1}"


def divides(hare, field):
    hare.energy += int(0 / hare.energy)


def indexes(hare, field):
    hare.energy += 0 * TABLE[3 - hare.energy]


def leaves_the_grid(hare, field):
    field.grass[hare.energy, 1] = 1


def acts_dead(hare, field):
    if hare.energy == 0:
        hare.die()
    hare.walk()


def reads_none(hare, field):
    hare.energy += 0 if hare.energy else hare.random_other(type(hare)).energy


def overflows(hare, field):
    hare.energy = hare.energy or (2**62 + hare.energy) * 4


def raises(hare, field):
    if hare.energy < 1:
        raise ValueError(f"only {hare.energy} left")


def takes_the_most_of_nothing(hare, field):
    hare.energy = max(hare.energy for _ in range(hare.energy))


def misses_a_key(hare, field):
    hare.energy = NEXT[hare.energy]


@pytest.mark.parametrize(
    ("turn", "error", "cause"),
    [
        (takes_the_most_of_nothing, ValueError, "max()"),
        (misses_a_key, KeyError, ""),
        (divides, ZeroDivisionError, "division by zero"),
        (indexes, IndexError, "out of bounds"),
        (leaves_the_grid, IndexError, "(0, 1)"),
        (acts_dead, RuntimeError, "hare 1 is dead"),
        (reads_none, AttributeError, "'NoneType' object has no attribute 'energy'"),
        (overflows, OverflowError, ""),
        (raises, ValueError, "only 0 left"),
    ],
)
def test_a_fault_is_placed(turn, error, cause, compile):
    with pytest.raises(error) as caught:
        floe.run(world_of(turn), compile=compile)
    assert cause in str(caught.value)
    assert f"{last_line(turn)}, in tick 2, for hare 1" in str(caught.value)


def draws(hare, field):
    hare.energy = random.randrange(5)


def draws_with_numpy(hare, field):
    hare.energy = np.random.randint(5)


def appends(hare, field):
    SEEN.append(hare.energy)


def counts(hare, field):
    global TOTAL
    TOTAL += 1


@pytest.mark.parametrize(
    ("turn", "name"),
    [(draws, "`random.randrange`"), (draws_with_numpy, "`np.random"), (appends, "`SEEN`"), (counts, "`TOTAL`")],
)
def test_what_would_not_repeat_is_refused_by_name(turn, name, compile):
    with pytest.raises(floe.ModelError) as caught:
        floe.run(world_of(turn), compile=compile)
    assert name in str(caught.value) and last_line(turn) in str(caught.value)


def misspells(hare, field):
    hare.energy = hare.enrgy


def narrows(hare, field):
    hare.energy /= 2


def opens(hare, field):
    open("log.txt")  # noqa: SIM115


def recurses(hare, field):
    hare.step(field)


def truncates(hare, field):
    shares = [0] * 3
    shares[hare.energy] += 0.5


def orders_a_set(hare, field):
    hare.energy = list({hare.energy, 9})[0]  # noqa: RUF015


def formats(hare, field):
    hare.energy += 1
    print(f"{hare.energy}")


def asks_the_dice_as_in_mesa(hare, field):
    hare.energy = int(field.dice.random())


def slices_what_a_verb_found(hare, field):
    hare.around(type(hare))[:1]


class Stoat(floe.Actor):
    pass


def makes_an_actor(hare, field):
    Stoat()


@pytest.mark.parametrize(
    ("turn", "advice"),
    [
        (truncates, "start it with floats"),
        (orders_a_set, "a set has no order"),
        (formats, "an f-string"),
        (asks_the_dice_as_in_mesa, "did you mean `fraction`?"),
        (slices_what_a_verb_found, "`list(...)`"),
        (makes_an_actor, "`spawn` or `scatter`"),
        (misspells, "did you mean `energy`?"),
        (narrows, "the field `energy` holds"),
        (opens, "`open` is not something that a compiled rule can use"),
        (recurses, "calls itself"),
    ],
)
def test_what_cannot_be_compiled_gets_three_lines(turn, advice):
    with pytest.raises(floe.CompileError) as caught:
        floe.run(world_of(turn), compile=True)
    first, _, _ = str(caught.value).splitlines()
    assert first.startswith(last_line(turn)) and advice in first


def test_the_interpreter_can_print(capsys):
    floe.run(world_of(lambda hare, field: print(hare, hare.energy)), ticks=2, compile=False)
    assert capsys.readouterr().out == "Hare(id=1) 1\nHare(id=1) 0\n"


def test_a_metric_cannot_draw(compile):
    class Gambler(floe.Model):
        def step(self):
            pass

        @floe.metric
        def luck(self):
            return self.dice.fraction()

    with pytest.raises(RuntimeError, match="cannot change the world"):
        floe.run(Gambler, ticks=1, compile=compile)


def test_a_tick_that_failed_cannot_be_saved_or_gone_on_from(tmp_path):
    field = floe.Simulation(world_of(raises), compile=False)
    with pytest.raises(ValueError):
        field.run(5)
    for attempt in (field.step, lambda: field.save(tmp_path / "field.save")):
        with pytest.raises(floe.FloeError):
            attempt()


def test_a_fault_in_a_sweep_comes_out_of_it():
    with pytest.raises(ValueError, match="only 0 left"):
        floe.sweep(world_of(raises), runs=8, threads=2)


def test_a_name_that_floe_needs_is_refused():
    class Clock(floe.Model):
        ticks = floe.param(5, "How long it runs.")

        def step(self):
            pass

    with pytest.raises(floe.ModelError, match="`Clock.ticks` would hide"):
        floe.run(Clock)
