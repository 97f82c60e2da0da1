//! The verbs that move an actor.

use super::{Actors, Components, Order, PlaceError};
use crate::{
    Actor, Cell, Group, Offset, Position, Species,
    grid::{Company, Edges},
};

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
    pub(crate) aim: Aim,
    pub(crate) steps: u32,
    pub(crate) prey: Option<Species>,
    pub(crate) diagonals: bool,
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

impl<C: Components> Actors<'_, C> {
    /// Steps from neighbour to open neighbour. A cell is open if it is empty or holds the walker's prey, and always
    /// where cells are shared. Ties between steps are broken at random.
    #[inline(always)]
    pub fn walk(&mut self, actor: Actor, walk: impl Into<Walk>) -> Walked {
        let walk = walk.into();
        let Some((end, walked)) = self.grid.walk_at_once(actor, walk) else {
            // Taken apart, so that the walk need not be in memory on the way that does not come here.
            return self.walk_step_by_step(actor, walk.aim, walk.steps, walk.prey, walk.diagonals);
        };
        if let Some(prey) = walked.ate {
            self.write_body(prey, Cell::NOWHERE, false);
        }
        if walked.steps > 0 {
            self.positions.set(actor.seat(), Position(end));
        }
        walked
    }

    #[cold]
    fn walk_step_by_step(
        &mut self,
        actor: Actor,
        aim: Aim,
        steps: u32,
        prey: Option<Species>,
        diagonals: bool,
    ) -> Walked {
        let walk = Walk { aim, steps, prey, diagonals };
        let mut walked = Walked { steps: 0, ate: None };
        while walked.steps < walk.steps && walked.ate.is_none() {
            let from = self.grid.living_cell(actor);
            let Some(next) = self.grid.next_step(from, walk) else { break };
            walked = Walked { steps: walked.steps + 1, ate: walk.prey.and_then(|prey| self.eat_on(next, prey)) };
            self.relocate(actor, from, next);
        }
        walked
    }

    /// Moves by an offset, as [`Shape::shift`](crate::Shape::shift) does, unless cells are exclusive and that one is
    /// taken. Returns the cell where the actor then is.
    #[inline(always)]
    pub fn shift(&mut self, actor: Actor, offset: Offset) -> Cell {
        let from = self.grid.living_cell(actor);
        let to = self.shape().shift(from, offset);
        if !self.grid.has_room(to) {
            return from;
        }
        self.relocate(actor, from, to);
        to
    }

    /// [Shifts](Actors::shift) every one of a species, in slot order, by one of these offsets drawn for each.
    #[inline(always)]
    pub fn shift_each<const N: usize>(&mut self, species: Species, offsets: &[Offset; N]) {
        const { assert!(N > 0, "there must be an offset to draw") };
        if self.shape().is_shared() && !self.shape().wraps() {
            self.grid.drift(species.into(), offsets, Edges, &mut self.positions, |_| {});
        } else {
            self.each(species, Order::Fixed, |actors, actor| {
                let offset = actors.dice().pick(offsets);
                actors.shift(actor, offset);
            });
        }
    }

    /// Moves by an offset if the cell [ahead](crate::Grid::ahead) is open, and returns whether it was.
    #[inline(always)]
    pub fn step(&mut self, actor: Actor, offset: Offset, walls: Species) -> bool {
        let from = self.grid.living_cell(actor);
        self.ahead(from, offset, walls).map(|to| self.relocate(actor, from, to)).is_some()
    }

    /// Every one of a species or group, in slot order, tries a [step](Actors::step) by one of these offsets drawn for
    /// each.
    #[inline(always)]
    pub fn step_each<const N: usize>(&mut self, group: impl Into<Group>, offsets: &[Offset; N], walls: Species) {
        self.step_all(group.into(), offsets, walls, |_| {});
    }

    /// Every one of a species or group, in slot order, tries the same [step](Actors::step). Then each whose way was not
    /// open has a turn.
    #[inline(always)]
    pub fn push_each(
        &mut self,
        group: impl Into<Group>,
        offset: Offset,
        walls: Species,
        mut blocked: impl FnMut(&mut Self, Actor),
    ) {
        let (mut stuck, next_id) = (std::mem::take(&mut self.grid.stuck), self.grid.next_id());
        self.step_all(group.into(), &[offset], walls, |stayed| stuck.push(stayed));
        for stayed in stuck.drain(..) {
            for actor in stayed.actors() {
                if self.grid.is_alive_since(actor, next_id) {
                    blocked(self, actor);
                }
            }
        }
        self.grid.stuck = stuck;
    }

    #[inline(always)]
    fn step_all<const N: usize>(
        &mut self,
        group: Group,
        offsets: &[Offset; N],
        walls: Species,
        mut stayed: impl FnMut(Company),
    ) {
        const { assert!(N > 0, "there must be an offset to draw") };
        if self.shape().is_shared() && !self.shape().wraps() && !group.contains(walls) {
            return self.grid.drift(group, offsets, walls, &mut self.positions, stayed);
        }
        std::hint::cold_path();
        self.each(group, Order::Fixed, |actors, actor| {
            let offset = actors.dice().pick(offsets);
            if !actors.step(actor, offset, walls) {
                stayed(Company::of(actor));
            }
        });
    }

    /// Moves straight to a cell, however far.
    #[inline(always)]
    pub fn move_to(&mut self, actor: Actor, cell: Cell) -> Result<(), PlaceError> {
        let from = self.grid.living_cell(actor);
        match self.check_room(cell) {
            Ok(()) => self.relocate(actor, from, cell),
            Err(_) if cell == from => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Moves to a random empty cell and returns it, or stays if the grid is full.
    #[inline]
    pub fn jump(&mut self, actor: Actor) -> Option<Cell> {
        let cell = self.random_empty_cell()?;
        self.relocate(actor, self.grid.living_cell(actor), cell);
        Some(cell)
    }
}
