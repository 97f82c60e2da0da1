//! The nearest marked cell of a plane, when it is close, in a fixed number of steps with next to no branch.

use super::{
    bits::one_of,
    plane::{CENTRE, Plane, WINDOW_REACH},
};
use crate::{Cell, Offset};
use std::hint::select_unpredictable;

/// A [`glance`] sees every cell whose squared distance is below this.
pub(super) const GLANCE_SEES: u32 = 64;

/// The same for the window around the seeker, which is tried first.
const WINDOW_SEES: usize = (WINDOW_REACH as usize + 1).pow(2);

/// For each squared distance, the cells of the window that are strictly closer.
const CLOSER_THAN: [u64; WINDOW_SEES + 1] = {
    let (mut discs, mut bit) = ([0; WINDOW_SEES + 1], 0);
    while bit < 64 {
        let mut squared = ((bit / 8 - WINDOW_REACH).pow(2) + (bit % 8 - WINDOW_REACH).pow(2)) as usize + 1;
        while squared < discs.len() {
            discs[squared] |= 1 << bit;
            squared += 1;
        }
        bit += 1;
    }
    discs
};

/// Tables for the eight columns west of the seeker, and for its own column and the seven east of it.
struct Side {
    /// For a row's eight cells, a bit at the squared distance of each.
    distances: [u64; 256],
    /// For each squared distance, the cells at just that distance, with row 0 the seeker's.
    rings: [u64; GLANCE_SEES as usize],
}

impl Side {
    const fn new(first_column: i32) -> Self {
        let (mut side, mut entry) = (Self { distances: [0; 256], rings: [0; GLANCE_SEES as usize] }, 0);
        while entry < 256 * 8 {
            let (row, bit) = (entry / 8, entry % 8);
            let across = (first_column + bit as i32).pow(2) as usize;
            if row >> bit & 1 == 1 && across < 64 {
                side.distances[row] |= 1 << across;
            }
            if row * row + across < 64 {
                side.rings[row * row + across] |= 1 << entry;
            }
            entry += 1;
        }
        side
    }
}

static WEST: Side = Side::new(-8);
static EAST: Side = Side::new(0);

/// The way to the nearest marked cell whose squared distance is below both `sight` and [`GLANCE_SEES`].
#[inline(always)]
pub(super) fn glance(plane: &Plane, from: Cell, sight: u32, ignores_own_cell: bool, luck: u64) -> Option<Offset> {
    let visible = CLOSER_THAN[WINDOW_SEES.min(sight as usize)] & !(CENTRE * u64::from(ignores_own_cell));
    let seen = plane.window_around(from) & visible;
    if seen == 0 {
        return beyond_the_window(plane, from, sight, luck);
    }
    // Each disc, from the largest down, narrows the choice if it holds anyone.
    let nearest = [13, 10, 9, 8, 5, 4, 2, 1].into_iter().fold(seen, |nearest, squared| {
        let inside = seen & CLOSER_THAN[squared];
        select_unpredictable(inside != 0, inside, nearest)
    });
    let bit = one_of(nearest, luck) as i32;
    Some(Offset::new(bit / 8 - WINDOW_REACH, bit % 8 - WINDOW_REACH))
}

#[inline(always)]
fn beyond_the_window(plane: &Plane, from: Cell, sight: u32, luck: u64) -> Option<Offset> {
    // Four quadrants, the northern ones upside down and without the seeker's row, so that row n is n rows away.
    let south = |left| plane.window(from.row(), left);
    let north = |left| plane.window(from.row() - 7, left).swap_bytes() & !0xff;
    let quadrants = [south(from.col()), south(from.col() - 8), north(from.col()), north(from.col() - 8)];
    let (east, west) = ((quadrants[0] | quadrants[2]).to_le_bytes(), (quadrants[1] | quadrants[3]).to_le_bytes());
    let distances = (0..8).fold(0, |distances, row| {
        distances | (EAST.distances[usize::from(east[row])] | WEST.distances[usize::from(west[row])]) << (row * row)
    });
    let least = (distances & !1).trailing_zeros();
    if least >= sight.min(GLANCE_SEES) {
        return None;
    }
    // A ring crosses each row of a quadrant at most once, so bit 8 × row + quadrant can stand for that cell.
    let tied = (0..4).fold(0, |tied, quadrant| {
        let on_ring = quadrants[quadrant] & [&EAST, &WEST][quadrant % 2].rings[least as usize];
        tied | ((on_ring + 0x7f7f_7f7f_7f7f_7f7f) & 0x8080_8080_8080_8080) >> (7 - quadrant)
    });
    let bit = one_of(tied, luck);
    let (rows, sign) = (bit as i32 / 8, |negative: u32| 1 - 2 * i32::from(negative != 0));
    let cols = (EAST.rings[least as usize] >> (bit & 56)).trailing_zeros() as i32;
    Some(Offset::new(rows * sign(bit & 2), cols * sign(bit & 1)))
}
