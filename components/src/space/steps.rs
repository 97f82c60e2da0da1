//! A step for every one of a group, eight at a time, on a bounded grid of shared cells.

use super::{Cells, Space, stacks::Stacks};
use crate::{
    Cell, Group, Offset, Position, Shape, Species,
    population::{BLOCK, Block, Population, Slices},
};
use bevy_ecs::change_detection::Tick;
use fearless_simd::{dispatch, i16x16, i32x8, mask32x8, prelude::*, u8x16, u8x32, u32x8};
use std::ops::{BitXor, Shr};

/// One of `N` for each slot of each species, all from one draw: a hash of the draw and the slot.
#[derive(Clone, Copy)]
pub(crate) struct Picks<const N: usize>(pub u64);

impl<const N: usize> Picks<N> {
    pub fn of(self, species: Species, slot: u32) -> usize {
        ((u64::from(self.hash(Self::counter(species, slot), u32::wrapping_mul)) * N as u64) >> 31) as usize
    }

    #[inline]
    fn counter(species: Species, slot: u32) -> u32 {
        (species.number() as u32) << 27 | slot
    }

    /// 31 random bits, for one counter or for a vector of them.
    #[inline(always)]
    fn hash<T: Copy + BitXor<Output = T> + BitXor<u32, Output = T> + Shr<u32, Output = T>>(
        self,
        counter: T,
        times: impl Fn(T, u32) -> T,
    ) -> T {
        let bits = times(counter ^ self.0 as u32, 0xed5a_d4bb);
        let bits = times(bits ^ bits >> 15 ^ (self.0 >> 32) as u32, 0xac4c_1b51);
        times(bits ^ bits >> 14, 0x3184_8bab) >> 1
    }

    /// The items that [`Picks::of`] gives eight slots from this one on.
    #[inline(always)]
    fn eight<S: Simd>(self, simd: S, items: [i32; N], species: Species, slot: u32) -> i32x8<S> {
        let counters = u32x8::from_fn(simd, |lane| lane as u32) + Self::counter(species, slot);
        let hashes: i32x8<S> = self
            .hash(
                counters,
                #[inline(always)]
                |bits, factor| bits * factor,
            )
            .bitcast();
        let mut picked = i32x8::splat(simd, items[0]);
        for (place, &item) in items.iter().enumerate().skip(1) {
            let least = ((place as u64) << 31).div_ceil(N as u64) as i32;
            picked = hashes.simd_gt(least - 1).select(i32x8::splat(simd, item), picked);
        }
        picked
    }
}

impl Space {
    /// Moves each by its pick of the offsets unless that leaves the grid or ends on one of `walls`, and tells `stayed` of
    /// the others in each block. Returns false, and does nothing, where vectors cannot serve.
    #[inline]
    pub fn step_all<const N: usize>(
        &mut self,
        (population, positions): (&mut Population, &mut Slices<Position>),
        group: Group,
        (offsets, picks): (&[Offset; N], Picks<N>),
        walls: Species,
        mut stayed: impl FnMut(u32, u64),
    ) -> bool {
        self.drop_indexes(population, group);
        let (Cells::Shared(all), false) =
            (&self.cells, self.shape.wraps() | self.shape.is_continuous() || group.contains(walls))
        else {
            return false;
        };
        // Like a cell's bits, a step is a pair of 16-bit numbers.
        let (steps, walls) =
            (offsets.map(|offset| Cell::new(offset.rows, offset.cols).bits()), self.stacks(all, population, walls));
        dispatch!(self.vectors, simd => {
            // Copies, which the compiler can keep in registers.
            let (floor, picks, steps, now) = (Floor::new(simd, self.shape, walls), picks, steps, positions.now);
            population.for_each_block_mut(group, #[inline(always)] |block, Block { living, rank, species }, cells| {
                let (mut moved, mut bodies) = (0, positions.block(block));
                by_eights(living, #[inline(always)] |first| {
                    let from = i32x8::from_slice(simd, &cells[first..first + 8]);
                    let (to, moves) = floor.step(from, picks.eight(simd, steps, species, rank * BLOCK as u32 + first as u32));
                    moves.select(to, from).store_slice(&mut cells[first..first + 8]);
                    if let Some((values, changed)) = &mut bodies {
                        follow(&mut values[first..first + 8], (&mut changed[first..first + 8], now), to, moves);
                    }
                    moved |= moves.to_bitmask() << first;
                });
                stayed(block as u32, living & !moved);
            });
        });
        true
    }
}

/// Gives the first of every eight places in a block, as far as the living may reach. A test before each eight would be
/// wrongly guessed too often to pay.
#[inline(always)]
fn by_eights(living: u64, mut visit: impl FnMut(usize)) {
    for half in 0..usize::from(living != 0) + usize::from(living >> 32 != 0) {
        let first = half % 2 * BLOCK / 2;
        visit(first);
        visit(first + 8);
        visit(first + 16);
        if (living >> (first + 24)) as u8 != 0 {
            visit(first + 24);
        }
    }
}

/// Sets the positions of those among eight who move.
#[inline(always)]
fn follow<S: Simd>(values: &mut [Position], (changed, now): (&mut [Tick], Tick), cells: i32x8<S>, moves: mask32x8<S>) {
    let simd = cells.simd;
    let cells = moves.select(cells, i32x8::from_fn(simd, |row| values[row].bits()));
    let ticks =
        moves.select(i32x8::splat(simd, now.get() as i32), i32x8::from_fn(simd, |row| changed[row].get() as i32));
    (0..8).for_each(|row| values[row] = Position(Cell::from_bits(cells[row])));
    (0..8).for_each(|row| changed[row] = Tick::new(ticks[row] as u32));
}

/// The edges and the walls, as vectors need them.
struct Floor<'a, S: Simd> {
    corner: i16x16<S>,
    strides: i16x16<S>,
    walls: &'a [bool],
    packed_walls: Option<u8x32<S>>,
}

impl<'a, S: Simd> Floor<'a, S> {
    #[inline(always)]
    fn new(simd: S, shape: Shape, walls: &'a Stacks) -> Self {
        let (rows, cols) = (shape.rows() as i32, shape.cols() as i32);
        Self {
            corner: i32x8::splat(simd, Cell::near(rows, cols).bits()).bitcast(),
            strides: i32x8::splat(simd, Cell::near(cols, 1).bits()).bitcast(),
            walls: &walls.occupied,
            packed_walls: walls.packed().map(
                #[inline(always)]
                |bits| u8x32::block_splat(u8x16::from_slice(simd, bits)),
            ),
        }
    }

    /// Where steps lead from the cells with these [bits](Cell::bits), and which of them are taken.
    #[inline(always)]
    fn step(&self, from: i32x8<S>, steps: i32x8<S>) -> (i32x8<S>, mask32x8<S>) {
        let wanted = from.bitcast::<i16x16<S>>().saturating_add(steps.bitcast::<i16x16<S>>());
        let nearest = wanted.max(1).min(self.corner);
        let to: i32x8<S> = nearest.bitcast();
        let indexes: u32x8<S> = (nearest - 1).pairwise_dot_product(self.strides).bitcast();
        let wall: i32x8<S> = match self.packed_walls {
            Some(bits) => {
                // The top byte of each lane fetches the byte that has the cell's bit.
                let bytes = bits.swizzle_dyn_within_blocks((indexes << 21).bitcast::<u8x32<S>>());
                (bytes.bitcast::<u32x8<S>>() << (indexes & 7)).bitcast()
            }
            None => i32x8::from_fn(from.simd, |lane| -i32::from(self.walls[indexes[lane] as usize])),
        };
        // The cells of the dead are negative, and a wall has been made so too.
        (to, to.simd_eq(wanted.bitcast::<i32x8<S>>()) & (from | wall).simd_ge(0))
    }
}
