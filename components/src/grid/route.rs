//! Choosing steps: toward an aim, away from it, or at random.

use super::{
    Actor, Grid,
    bits::{MEMBERS, one_of},
    exclusive::{Content, EMPTY, Exclusive, content_of},
    ranking::Ranking,
};
use crate::{Aim, Cell, Dice, Group, Offset, Walk, Walked};
use std::hint::select_unpredictable;

/// A set of the directions in [`Offset::EIGHT`], a bit for each.
pub(super) type Directions = u8;

const SIDEWAYS: Directions = 0b0101_1010;

/// The place of one of the directions in [`Offset::EIGHT`], each as likely as another.
#[inline(always)]
fn any_of(directions: Directions, dice: &mut Dice) -> usize {
    let members = &MEMBERS[usize::from(directions)];
    usize::from(members[dice.below(members[8].into()) as usize % 8]) % 8
}

/// Each of [`Offset::EIGHT`] as a change of a cell's [bits](Cell::bits).
const STEPS: [i32; 8] = {
    let (mut steps, mut direction) = ([0; 8], 0);
    while direction < 8 {
        steps[direction] = Offset::EIGHT[direction].bits();
        direction += 1;
    }
    steps
};

/// A walk in progress on a bounded grid of exclusive cells.
struct Trail<'a> {
    cells: &'a Exclusive,
    dice: &'a mut Dice,
    walk: Walk,
    prey: Content,
    place: usize,
    at: Cell,
    steps: u32,
}

/// How a step ended.
#[derive(PartialEq)]
enum Leg {
    GoesOn,
    Ate,
    Stopped,
}

impl Trail<'_> {
    #[inline(always)]
    fn content(&self, by: isize) -> Content {
        self.cells.contents[self.place.wrapping_add_signed(by)]
    }

    #[inline(always)]
    fn is_open(&self, content: Content) -> bool {
        (content == EMPTY) | (content == self.prey)
    }

    #[inline(always)]
    fn advance(&mut self, places: isize, cell: i32) {
        (self.place, self.at) = (self.place.wrapping_add_signed(places), Cell::from_bits(self.at.bits() + cell));
        self.steps += 1;
    }

    /// Takes steps until they are spent. Returns whether the last was onto prey.
    #[inline(always)]
    fn follow(&mut self, leg: impl Fn(&mut Self) -> Leg) -> bool {
        while self.steps < self.walk.steps {
            match leg(self) {
                Leg::GoesOn => {}
                ended => return ended == Leg::Ate,
            }
        }
        false
    }

    #[inline(always)]
    fn step(&mut self, direction: usize) -> Leg {
        self.advance(self.cells.steps[direction], STEPS[direction]);
        if self.walk.prey.is_some() && self.content(0) != EMPTY { Leg::Ate } else { Leg::GoesOn }
    }

    /// One step in one of the `best` open directions.
    #[inline(always)]
    fn choose(&mut self, best: impl Fn(Directions) -> Directions) -> Leg {
        match best(self.cells.open_directions(self.place, self.prey) & self.walk.directions()) {
            0 => Leg::Stopped,
            best => {
                let direction = if matches!(self.walk.aim, Aim::Random) {
                    any_of(best, self.dice)
                } else {
                    one_of(best.into(), self.dice.bits()) as usize % 8
                };
                self.step(direction)
            }
        }
    }

    /// Nothing beats the straight step.
    #[inline(always)]
    fn approach(&mut self, target: Cell) -> Leg {
        if target == self.at {
            return Leg::Stopped;
        }
        let way = target - self.at;
        if self.walk.diagonals {
            let step = Offset::new(way.rows.signum(), way.cols.signum());
            let by = step.rows as isize * self.cells.stride as isize + step.cols as isize;
            let content = self.content(by);
            if self.is_open(content) {
                self.advance(by, step.bits());
                return if content == EMPTY { Leg::GoesOn } else { Leg::Ate };
            }
        }
        self.choose(|open| Ranking::of(way).nearest(open))
    }

    #[inline(always)]
    fn flee(&mut self, threat: Cell) -> Leg {
        let way = threat - self.at;
        self.choose(|open| Ranking::of(way).farthest(open))
    }

    /// A random neighbour that proves open is a random open neighbour. Two more tries cost less than a branch that
    /// goes the wrong way.
    #[inline(always)]
    fn wander(&mut self) -> Leg {
        let bits = self.dice.bits();
        let [first, second, third] = [bits, bits >> 32, bits >> 61].map(|bits| bits as usize % 8);
        let is_open = |direction: usize| self.is_open(self.content(self.cells.steps[direction]));
        let direction =
            select_unpredictable(is_open(first), first, select_unpredictable(is_open(second), second, third));
        if self.walk.diagonals && is_open(direction) { self.step(direction) } else { self.choose(|open| open) }
    }
}

impl Grid {
    /// Makes a whole walk on a bounded grid of exclusive cells, or gives `None` on any other. Only the walker's last
    /// cell is written.
    #[inline(always)]
    pub(crate) fn walk_at_once(&mut self, actor: Actor, walk: Walk) -> Option<(Cell, Walked)> {
        let from = self.living_cell(actor);
        if self.shape.wraps() | self.shape.is_shared() {
            return None;
        }
        let (place, prey) = (self.cells.place(from), walk.prey.map_or(EMPTY, content_of));
        self.cells.contents[place] = EMPTY;
        let mut trail = Trail { cells: &self.cells, dice: &mut self.dice, walk, prey, place, at: from, steps: 0 };
        let has_eaten = match walk.aim {
            Aim::Toward(target) => trail.follow(
                #[inline(always)]
                |trail| trail.approach(target),
            ),
            Aim::Away(threat) => trail.follow(
                #[inline(always)]
                |trail| trail.flee(threat),
            ),
            Aim::Random => trail.follow(
                #[inline(always)]
                |trail| trail.wander(),
            ),
        };
        let Trail { place, at: end, steps, .. } = trail;
        let ate = has_eaten.then(|| self.cells.occupant_at(place));
        if let Some(prey) = ate {
            self.strike_off(prey, Cell::NOWHERE, true);
            self.note(prey, end, false);
        }
        self.put(actor, place);
        self.note_move(actor, from, end);
        Some((end, Walked { steps, ate }))
    }

    /// The next cell of a walk on any kind of grid, or `None` if it has arrived or is boxed in.
    pub(crate) fn next_step(&mut self, at: Cell, walk: Walk) -> Option<Cell> {
        let shape = self.shape;
        let is_open = |cell: Cell| {
            let holds_prey = || walk.prey.is_some_and(|prey| self.count_on(cell, prey) > 0);
            cell != at && (shape.is_shared() || self.count_on(cell, Group::ALL) == 0 || holds_prey())
        };
        let is_inland = shape.wrapping().is_flat_around(at, 1);
        let open = walk.directions()
            & match shape.is_shared() {
                false if is_inland => {
                    self.cells.open_directions(self.cells.place(at), walk.prey.map_or(EMPTY, content_of))
                }
                true if is_inland => Directions::MAX,
                _ => (0..8).fold(0, |open, direction| {
                    open | Directions::from(shape.neighbour(at, Offset::EIGHT[direction]).is_some_and(is_open))
                        << direction
                }),
            };
        let best = match walk.aim {
            Aim::Toward(target) if target == at => 0,
            Aim::Toward(target) => Ranking::on(shape, at, target).nearest(open),
            Aim::Away(target) => Ranking::on(shape, at, target).farthest(open),
            Aim::Random => open,
        };
        (best != 0).then(|| shape.shift(at, Offset::EIGHT[any_of(best, &mut self.dice)]))
    }
}

impl Walk {
    #[inline(always)]
    fn directions(self) -> Directions {
        if self.diagonals { Directions::MAX } else { SIDEWAYS }
    }
}
