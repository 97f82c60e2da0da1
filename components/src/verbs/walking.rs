//! The verb that walks from neighbour to neighbour.

use super::{Actors, Grid};
use crate::{
    Actor, Cell, Components, Dice, Species,
    space::{AnyTerrain, Directions, Terrain},
    support::bits::one_of_eight,
};

/// North, east, south and west among [`Offset::EIGHT`](crate::Offset::EIGHT).
const SIDEWAYS: Directions = 0b0101_1010;

/// What steers a walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    /// Any open neighbour, drawn afresh at each step.
    Random,
    /// The open neighbour nearest to a cell, even if that loses ground. The walk ends on arrival.
    Toward(Cell),
    /// The open neighbour farthest from a cell.
    Away(Cell),
}

impl Aim {
    /// Toward a cell if there is one, and otherwise at random.
    #[inline]
    pub fn toward(target: Option<Cell>) -> Self {
        target.map_or(Self::Random, Self::Toward)
    }

    /// Away from a cell if there is one, and otherwise at random.
    #[inline]
    pub fn away(threat: Option<Cell>) -> Self {
        threat.map_or(Self::Random, Self::Away)
    }
}

/// How to [walk](Actors::walk): `Walk::new(aim).steps(3).eating(FISH)`. A bare [`Aim`] is a walk of one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Walk {
    aim: Aim,
    steps: u32,
    prey: Option<Species>,
    diagonals: bool,
}

impl Walk {
    /// One step to one of the eight neighbours.
    #[inline]
    pub const fn new(aim: Aim) -> Self {
        Self { aim, steps: 1, prey: None, diagonals: true }
    }

    /// Up to this many steps.
    #[inline]
    pub const fn steps(self, steps: u32) -> Self {
        Self { steps, ..self }
    }

    /// Cells that hold this species are open too. A step onto one eats one of them and ends the walk.
    #[inline]
    pub const fn eating(self, prey: Species) -> Self {
        Self { prey: Some(prey), ..self }
    }

    /// Only north, east, south and west.
    #[inline]
    pub const fn without_diagonals(self) -> Self {
        Self { diagonals: false, ..self }
    }
}

impl From<Aim> for Walk {
    #[inline]
    fn from(aim: Aim) -> Self {
        Self::new(aim)
    }
}

/// How a walk went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Walked {
    /// The steps taken, which are fewer than asked for if it ate, arrived or was boxed in.
    pub steps: u32,
    /// Whom it ate.
    pub ate: Option<Actor>,
}

/// Where a walk ends, how many steps it takes, and whether the last is onto prey.
type Route = (Cell, u32, bool);

impl Walk {
    #[inline(always)]
    fn route<T: Terrain>(self, terrain: T, dice: &mut Dice) -> Route {
        // A loop for each aim, so that none asks at every step what the aim is.
        match self.aim {
            Aim::Random => self.follow(
                terrain,
                #[inline(always)]
                |terrain| self.step(terrain, dice, |open| open),
            ),
            Aim::Away(threat) => self.follow(
                terrain,
                #[inline(always)]
                |terrain| {
                    let ranking = terrain.ranking(threat);
                    self.step(terrain, dice, |open| ranking.farthest(open))
                },
            ),
            Aim::Toward(target) => self.follow(
                terrain,
                #[inline(always)]
                |terrain| {
                    if terrain.cell() == target {
                        return None;
                    } else if self.diagonals
                        && let Some(is_on_prey) = terrain.step_straight(target)
                    {
                        dice.bits();
                        return Some(is_on_prey);
                    }
                    let ranking = terrain.ranking(target);
                    self.step(terrain, dice, |open| ranking.nearest(open))
                },
            ),
        }
    }

    #[inline(always)]
    fn follow<T: Terrain>(self, mut terrain: T, mut step: impl FnMut(&mut T) -> Option<bool>) -> Route {
        let mut steps = 0;
        while steps < self.steps
            && let Some(is_on_prey) = step(&mut terrain)
        {
            steps += 1;
            if is_on_prey {
                return (terrain.cell(), steps, true);
            }
        }
        (terrain.cell(), steps, false)
    }

    /// Takes one of the `best` open steps, if there is one, and returns whether it is onto prey.
    #[inline(always)]
    fn step(
        self,
        terrain: &mut impl Terrain,
        dice: &mut Dice,
        best: impl Fn(Directions) -> Directions,
    ) -> Option<bool> {
        let best = best(terrain.open() & if self.diagonals { Directions::MAX } else { SIDEWAYS });
        (best != 0).then(|| terrain.step(one_of_eight(best, dice.bits())))
    }
}

impl Grid {
    /// The walk is taken apart, so that it need not be in memory on the way that does not come here.
    #[inline(never)]
    fn route_on_any_grid(&mut self, cell: Cell, aim: Aim, steps: u32, prey: Option<Species>, diagonals: bool) -> Route {
        let on_the_grid = |cell| self.shape().locate(cell).unwrap_or(cell);
        let aim = if let Aim::Toward(target) = aim { Aim::Toward(on_the_grid(target)) } else { aim };
        Walk { aim, steps, prey, diagonals }
            .route(AnyTerrain { space: &self.space, population: &self.population, prey, cell }, &mut self.dice)
    }
}

impl<C: Components> Actors<'_, C> {
    /// Steps from neighbour to open neighbour. A cell is open if it is empty or holds the walker's prey, and always
    /// where cells are shared. Each step draws once, to pick among the best in the order of
    /// [`Offset::EIGHT`](crate::Offset::EIGHT), and prey is eaten as by [`Actors::eat_on`].
    #[inline(always)]
    pub fn walk(&mut self, actor: Actor, walk: impl Into<Walk>) -> Walked {
        let (walk, from, grid) = (walk.into(), self.living_cell(actor), &mut *self.grid);
        grid.expect_within(from, walk.steps);
        if walk.prey == Some(actor.record.species()) {
            // Its species' stacks must be built while it is still in them.
            grid.is_on(from, actor.record.species());
        }
        // One random step never asks about the walker's own cell, and the processor would stall on a look just after its change.
        let looks_back = walk.steps > 1 || walk.aim != Aim::Random;
        if looks_back {
            grid.space.leave(actor.record, from);
        }
        let (end, steps, is_on_prey) = match grid.space.walled_terrain(from, walk.prey) {
            Some(terrain) => walk.route(terrain, &mut grid.dice),
            None => grid.route_on_any_grid(from, walk.aim, walk.steps, walk.prey, walk.diagonals),
        };
        if !looks_back {
            grid.space.leave(actor.record, from);
        }
        let mut ate = None;
        if is_on_prey
            && let Some(prey) = walk.prey
            && let Some(record) = grid.space.pick_on(&grid.population, end, prey, &mut grid.dice)
        {
            self.eat(*ate.insert(self.meet(record)));
        }
        if steps > 0 {
            self.put_down(actor.record, end)
        } else {
            self.grid.space.enter(actor.record, from)
        }
        Walked { steps, ate }
    }
}
