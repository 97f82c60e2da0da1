//! Choosing steps: toward an aim, away from it, or at random.

use super::{
    Actor, Cells, Grid,
    exclusive::{Content, EMPTY, Exclusive, content_of},
};
use crate::{Aim, Cell, Dice, Group, Offset, Shape, Walk, Walked};
use std::hint::select_unpredictable;

/// A set of the directions in [`Offset::EIGHT`], a bit for each.
pub(super) type Directions = u8;

const SIDEWAYS: Directions = 0b0101_1010;

/// For each set of directions, its members and then, at 8, how many they are.
static MEMBERS: [[u8; 9]; 256] = {
    let (mut table, mut entry) = ([[0; 9]; 256], 0);
    while entry < 256 * 8 {
        let (set, direction) = (entry / 8, entry % 8);
        if set >> direction & 1 == 1 {
            table[set][table[set][8] as usize] = direction as u8;
            table[set][8] += 1;
        }
        entry += 1;
    }
    table
};

#[inline(always)]
fn any_of(directions: Directions, dice: &mut Dice) -> Offset {
    let members = &MEMBERS[usize::from(directions)];
    Offset::EIGHT[usize::from(members[dice.below(members[8].into()) as usize % 8]) % 8]
}

/// The eight directions in order of how near to an aim they lead: byte n holds those that n others beat.
#[derive(Clone, Copy)]
struct Ranking(u64);

/// The rankings for aims this close are looked up.
const NEAR: i32 = 15;

static RANKINGS: [[Ranking; 32]; 32] = {
    let (mut table, mut entry) = ([[Ranking(0); 32]; 32], 0);
    while entry < 32 * 32 {
        table[entry / 32][entry % 32] =
            Ranking::work_out(Offset::new(entry as i32 / 32 - NEAR, entry as i32 % 32 - NEAR));
        entry += 1;
    }
    table
};

impl Ranking {
    const fn by(distances: [u64; 8]) -> Self {
        let (mut ranking, mut direction) = (0, 0);
        while direction < 8 {
            let (mut beaten_by, mut other) = (0, 0);
            while other < 8 {
                beaten_by += (distances[other] < distances[direction]) as usize;
                other += 1;
            }
            ranking |= 1 << (8 * beaten_by + direction);
            direction += 1;
        }
        Self(ranking)
    }

    #[inline(never)]
    const fn work_out(way: Offset) -> Self {
        let (mut distances, mut direction) = ([0; 8], 0);
        while direction < 8 {
            let step = Offset::EIGHT[direction];
            distances[direction] = Offset::new(way.rows - step.rows, way.cols - step.cols).length_squared();
            direction += 1;
        }
        Self::by(distances)
    }

    /// For an aim that lies `way` off.
    #[inline(always)]
    fn of(way: Offset) -> Self {
        let (row, col) = ((way.rows + NEAR) as usize, (way.cols + NEAR) as usize);
        if row | col < 32 { RANKINGS[row][col] } else { Self::work_out(way) }
    }

    /// The same on any grid. Half way round a wrapping one, a step either way leads nearer.
    fn on(shape: Shape, at: Cell, target: Cell) -> Self {
        let way = shape.offset(at, target);
        let is_half_way = |way: i32, side: u32| 2 * (way.unsigned_abs() + 1) > side;
        if shape.wraps() && (is_half_way(way.rows, shape.rows()) || is_half_way(way.cols, shape.cols())) {
            return Self::by(Offset::EIGHT.map(|step| shape.offset(shape.shift(at, step), target).length_squared()));
        }
        Self::of(way)
    }

    #[inline(always)]
    fn among(self, open: Directions) -> u64 {
        self.0 & u64::from_ne_bytes([open; 8])
    }

    #[inline(always)]
    fn nearest(self, open: Directions) -> Directions {
        (self.among(open) >> (self.among(open).trailing_zeros() & 56)) as Directions
    }

    #[inline(always)]
    fn farthest(self, open: Directions) -> Directions {
        (self.among(open) >> ((self.among(open) | 1).ilog2() & 56)) as Directions
    }
}

/// A walk in progress on a bounded grid of exclusive cells.
struct Trail<'a> {
    cells: &'a Exclusive,
    dice: &'a mut Dice,
    walk: Walk,
    prey: Content,
    place: usize,
    /// From the walker to its aim, or to where it began if it has none.
    way: Offset,
}

impl Trail<'_> {
    #[inline(always)]
    fn after(&self, step: Offset) -> usize {
        self.place.wrapping_add_signed(step.rows as isize * self.cells.stride as isize + step.cols as isize)
    }

    #[inline(always)]
    fn is_open(&self, step: Offset) -> bool {
        let content = self.cells.contents[self.after(step)];
        (content == EMPTY) | (content == self.prey)
    }

    /// Takes the steps that `likely` offers while they are open, and otherwise one of the `best` open ones. Returns the
    /// steps taken and what was on the last cell.
    #[inline(always)]
    fn follow(
        &mut self,
        likely: impl Fn(&mut Self) -> Option<Offset>,
        best: impl Fn(Offset, Directions) -> Directions,
    ) -> (u32, Content) {
        for taken in 0..self.walk.steps {
            let step = match likely(self).filter(|&step| self.walk.diagonals && self.is_open(step)) {
                Some(step) => step,
                None => {
                    match best(self.way, self.cells.open_directions(self.place, self.prey) & self.walk.directions()) {
                        0 => return (taken, EMPTY),
                        best => any_of(best, self.dice),
                    }
                }
            };
            (self.place, self.way) =
                (self.after(step), Offset::new(self.way.rows - step.rows, self.way.cols - step.cols));
            if self.walk.prey.is_some() && self.cells.contents[self.place] != EMPTY {
                return (taken + 1, self.prey);
            }
        }
        (self.walk.steps, EMPTY)
    }

    /// Nothing beats the straight step.
    #[inline(always)]
    fn straight(&mut self) -> Option<Offset> {
        (self.way != Offset::new(0, 0)).then(|| Offset::new(self.way.rows.signum(), self.way.cols.signum()))
    }

    /// A random neighbour that proves open is a random open neighbour. A second try costs less than a branch that goes
    /// the wrong way.
    #[inline(always)]
    fn random(&mut self) -> Option<Offset> {
        let bits = self.dice.bits();
        let (first, second) = (bits as usize % 8, (bits >> 61) as usize);
        Some(Offset::EIGHT[select_unpredictable(self.is_open(Offset::EIGHT[first]), first, second)])
    }
}

impl Grid {
    /// Makes a whole walk on a bounded grid of exclusive cells, or gives `None` on any other. Only the walker's last
    /// cell is written.
    #[inline(always)]
    pub(crate) fn walk_at_once(&mut self, actor: Actor, walk: Walk) -> Option<(Cell, Walked)> {
        let seat = self.living_seat(actor);
        if self.shape.wraps() {
            return None;
        }
        let Cells::Exclusive(cells) = &mut self.cells else { return None };
        let (place, target) = (cells.place(seat.cell), walk.aim.target().unwrap_or(seat.cell));
        cells.contents[place] = EMPTY;
        let prey = walk.prey.map_or(EMPTY, content_of);
        let mut trail = Trail { cells, dice: &mut self.dice, walk, prey, place, way: target - seat.cell };
        let (steps, found) =
            match walk.aim {
                Aim::Toward(_) => trail.follow(Trail::straight, |way, open| {
                    if way == Offset::new(0, 0) { 0 } else { Ranking::of(way).nearest(open) }
                }),
                Aim::Away(_) => trail.follow(|_| None, |way, open| Ranking::of(way).farthest(open)),
                Aim::Random => trail.follow(Trail::random, |_, open| open),
            };
        let (place, end) = (trail.place, Cell::near(target.row() - trail.way.rows, target.col() - trail.way.cols));
        let ate = (found != EMPTY).then(|| cells.occupant_at(place));
        cells.put(actor, seat.species(), place);
        if let Some(prey) = ate {
            let seat = self.strike_off(prey, Cell::NOWHERE, true);
            self.note(seat, false);
        }
        self.note_move::<true>(actor, seat, end);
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
            & match &self.cells {
                Cells::Exclusive(cells) if is_inland => {
                    cells.open_directions(cells.place(at), walk.prey.map_or(EMPTY, content_of))
                }
                Cells::Shared if is_inland => Directions::MAX,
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
        (best != 0).then(|| shape.shift(at, any_of(best, &mut self.dice)))
    }
}

impl Walk {
    #[inline(always)]
    fn directions(self) -> Directions {
        if self.diagonals { Directions::MAX } else { SIDEWAYS }
    }
}

impl Aim {
    #[inline(always)]
    fn target(self) -> Option<Cell> {
        match self {
            Self::Random => None,
            Self::Toward(cell) | Self::Away(cell) => Some(cell),
        }
    }
}
