//! A random step for every one of a species, eight seats at a time.

use super::{Grid, seats::BLOCK};
use crate::{Cell, Dice, Offset, Position, Species, actors::Slices, dice::split};
use fearless_simd::{dispatch, i16x16, i32x8, prelude::*, u8x32, u32x8};

impl Grid {
    /// For a bounded grid of shared cells.
    #[inline(always)]
    pub(crate) fn drift<const N: usize>(
        &mut self,
        species: Species,
        offsets: &[Offset; N],
        positions: &mut Slices<Position>,
    ) {
        self.unindex(species);
        let steps = offsets.map(|offset| Cell::new(offset.rows, offset.cols).bits());
        let corner = Cell::near(self.shape.rows() as i32, self.shape.cols() as i32);
        dispatch!(self.vectors, simd => {
            // Copies can stay in registers.
            let (mut dice, mut positions, steps) = (self.dice.clone(), positions.reborrow(), steps);
            let corner: i16x16<_> = i32x8::splat(simd, corner.bits()).bitcast();
            for &block in &self.rosters[species.number()].blocks {
                let (living, cells) = (self.seats.company(block), self.seats.cells_of_mut(block));
                for half in 0..living.halves() {
                    for first in [0, 8, 16, 24].map(|first| half % 2 * BLOCK / 2 + first) {
                        // A cell's bits are a pair of 16-bit coordinates, and negative for the dead.
                        let from = i32x8::from_slice(simd, &cells[first..first + 8]);
                        let to = from.bitcast::<i16x16<_>>().saturating_add(eight_of(simd, &steps, &mut dice).bitcast::<i16x16<_>>());
                        let to = from.simd_lt(0).select(from, to.max(1).min(corner).bitcast::<i32x8<_>>());
                        to.store_slice(&mut cells[first..first + 8]);
                        positions.follow(living.first.seat() + first, to);
                    }
                }
            }
            self.dice = dice;
        });
    }
}

/// Eight picks, each as likely as another.
#[inline(always)]
fn eight_of<S: Simd, const N: usize>(simd: S, items: &[i32; N], dice: &mut Dice) -> i32x8<S> {
    let mut bits = dice.bits();
    if 8usize.is_multiple_of(N) {
        // Each lane takes three bits, and becomes the places of the four bytes that they pick.
        let picks = u32x8::splat(simd, (bits >> 32) as u32) >> u32x8::from_fn(simd, |lane| 4 * lane as u32) & 7;
        let places: u8x32<S> = (picks * 0x0404_0404 + u32::from_ne_bytes([0, 1, 2, 3])).bitcast();
        return i32x8::from_fn(simd, |lane| items[lane % N]).swizzle_dyn(places);
    }
    let mut picks = [0; 8];
    for item in &mut picks {
        // One draw holds eight picks of up to 32, with a bias below 2^-24.
        let (pick, rest) = split(if N <= 32 { bits } else { dice.bits() }, N as u32);
        (*item, bits) = (items[pick as usize], rest);
    }
    i32x8::from_slice(simd, &picks)
}
