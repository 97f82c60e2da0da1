//! Which step leads nearest to an aim, and which farthest.

use crate::{Cell, Offset, Shape};

/// A set of the directions in [`Offset::EIGHT`], a bit for each.
pub(crate) type Directions = u8;

/// The eight directions in order of how near to an aim they lead: byte n holds those that n others beat.
#[derive(Clone, Copy)]
pub(crate) struct Ranking(u64);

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
    #[inline]
    pub fn of(way: Offset) -> Self {
        let (row, col) = ((way.rows + NEAR) as usize, (way.cols + NEAR) as usize);
        if row | col < 32 { RANKINGS[row][col] } else { Self::work_out(way) }
    }

    /// The same on any grid. Half way round a wrapping one, a step either way leads nearer.
    pub fn on(shape: Shape, at: Cell, target: Cell) -> Self {
        let way = shape.offset(at, target);
        let is_half_way = |way: i32, side: u32| 2 * (way.unsigned_abs() + 1) > side;
        if shape.wraps() && (is_half_way(way.rows, shape.rows()) || is_half_way(way.cols, shape.cols())) {
            return Self::by(Offset::EIGHT.map(|step| shape.offset(shape.shift(at, step), target).length_squared()));
        }
        Self::of(way)
    }

    #[inline]
    fn among(self, open: Directions) -> u64 {
        self.0 & u64::from_ne_bytes([open; 8])
    }

    #[inline]
    pub fn nearest(self, open: Directions) -> Directions {
        (self.among(open) >> (self.among(open).trailing_zeros() & 56)) as Directions
    }

    #[inline]
    pub fn farthest(self, open: Directions) -> Directions {
        (self.among(open) >> ((self.among(open) | 1).ilog2() & 56)) as Directions
    }
}
