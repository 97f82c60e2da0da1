//! A step for every one of a group, eight seats at a time, on a bounded grid of shared cells.

use super::{Company, Grid, stacks::Stacks};
use crate::{Cell, Dice, Group, Offset, Position, Shape, Species, actors::Slices, dice::split};
use fearless_simd::{dispatch, i16x16, i32x8, mask32x8, prelude::*, u8x16, u8x32, u32x8, u64x4};

/// What ends a step early. As a type it costs the steps no test.
pub(crate) trait Bounds: Copy {
    fn walls(self) -> Option<Species>;
}

/// A step goes as far as the edge allows.
#[derive(Clone, Copy)]
pub(crate) struct Edges;

impl Bounds for Edges {
    #[inline(always)]
    fn walls(self) -> Option<Species> {
        None
    }
}

/// A step off the grid or onto one of these is not taken.
impl Bounds for Species {
    #[inline(always)]
    fn walls(self) -> Option<Species> {
        Some(self)
    }
}

impl Grid {
    /// Each moves by one of the offsets. `stayed` hears of those whose step was not taken.
    #[inline(always)]
    pub(crate) fn drift<const N: usize>(
        &mut self,
        group: Group,
        offsets: &[Offset; N],
        bounds: impl Bounds,
        positions: &mut Slices<Position>,
        mut stayed: impl FnMut(Company),
    ) {
        self.expect_declared_group(group);
        if *self.indexed.get_mut() & group.bits() != 0 {
            self.vacancies = None;
            self.forget_indexes(group);
        }
        if let Some(walls) = bounds.walls() {
            self.pack_stacks(walls);
        }
        // Like a cell's bits, a step is a pair of 16-bit numbers.
        let steps = offsets.map(|offset| Cell::new(offset.rows, offset.cols).bits());
        dispatch!(self.vectors, simd => self.drift_with(simd, group, steps, bounds, positions.reborrow(), &mut stayed));
    }

    #[inline(always)]
    fn drift_with<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        group: Group,
        steps: [i32; N],
        bounds: impl Bounds,
        mut positions: Slices<Position>,
        stayed: &mut impl FnMut(Company),
    ) {
        let walls = bounds.walls().map(|walls| self.rosters[walls.number()].stacks.get().expect("they are built"));
        let floor = Floor::new(simd, self.shape, walls);
        // A copy of the dice can stay in a register.
        let mut picks = Picks { items: steps, dice: self.dice.clone(), bytes: u32x8::splat(simd, 0) };
        for species in self.members(group) {
            for &block in &self.rosters[species.number()].blocks {
                let (living, cells, mut moved) = (self.seats.company(block), self.seats.cells_of_mut(block), 0);
                living.by_eights(
                    #[inline(always)]
                    |first| {
                        let from = i32x8::from_slice(simd, &cells[first..first + 8]);
                        let (to, moves) = floor.step(from, picks.eight(first));
                        moves.select(to, from).store_slice(&mut cells[first..first + 8]);
                        positions.follow(living.first.seat() + first, to, moves);
                        moved |= moves.to_bitmask() << first;
                    },
                );
                stayed(Company { seats: living.seats & !moved, ..living });
            }
        }
        self.dice = picks.dice;
    }
}

/// The edges and the walls, as vectors need them.
struct Floor<'a, S: Simd> {
    corner: i16x16<S>,
    strides: i16x16<S>,
    walls: Option<&'a [bool]>,
    packed_walls: Option<u8x32<S>>,
}

impl<'a, S: Simd> Floor<'a, S> {
    #[inline(always)]
    fn new(simd: S, shape: Shape, walls: Option<&'a Stacks>) -> Self {
        let (rows, cols) = (shape.rows() as i32, shape.cols() as i32);
        let packed = walls.and_then(|walls| walls.packed.as_ref());
        Self {
            corner: i32x8::splat(simd, Cell::near(rows, cols).bits()).bitcast(),
            strides: i32x8::splat(simd, Cell::near(cols, 1).bits()).bitcast(),
            walls: walls.map(|walls| &*walls.occupied),
            packed_walls: packed.map(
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
        // The cells of the dead are negative, and a wall is made so too.
        let Some(walls) = self.walls else { return (to, from.simd_ge(0)) };
        let indexes: u32x8<S> = (nearest - 1).pairwise_dot_product(self.strides).bitcast();
        let wall: i32x8<S> = match self.packed_walls {
            Some(bits) => {
                // The top byte of each lane fetches the byte that has the cell's bit.
                let bytes = bits.swizzle_dyn_within_blocks((indexes << 21).bitcast::<u8x32<S>>());
                (bytes.bitcast::<u32x8<S>>() << (indexes & 7)).bitcast()
            }
            None => i32x8::from_fn(from.simd, |lane| -i32::from(walls[indexes[lane] as usize])),
        };
        (to, to.simd_eq(wanted.bitcast::<i32x8<S>>()) & (from | wall).simd_ge(0))
    }
}

/// Picks, each item as likely as another.
struct Picks<S: Simd, const N: usize> {
    items: [i32; N],
    dice: Dice,
    /// Each lane has one byte of the latest draw, four times over.
    bytes: u32x8<S>,
}

impl<S: Simd, const N: usize> Picks<S, N> {
    /// For the eight seats from this one of a block. Those before it must have had theirs.
    #[inline(always)]
    fn eight(&mut self, first: usize) -> i32x8<S> {
        let (simd, items) = (self.bytes.simd, self.items);
        if N == 1 {
            return i32x8::splat(simd, items[0]);
        } else if !8usize.is_multiple_of(N) {
            return i32x8::from_slice(simd, &self.one_by_one());
        }
        let used = (first / 8 * if N == 8 { 4 } else { 2 }) as u32 % 8;
        if used == 0 {
            let draw: u8x32<S> = u64x4::splat(simd, self.dice.bits().to_le()).bitcast();
            self.bytes = draw.swizzle_dyn_within_blocks(u8x32::from_fn(simd, |byte| byte as u8 / 4)).bitcast();
        }
        // A few of the byte's bits become the places of an item's four bytes.
        let picks = (self.bytes >> used) & (0x0101_0101 * (N as u32 - 1));
        let places: u8x32<S> = (picks << 2 | u32::from_ne_bytes([0, 1, 2, 3])).bitcast();
        let items = i32x8::from_fn(simd, |lane| items[lane % N]);
        if N == 8 { items.swizzle_dyn(places) } else { items.swizzle_dyn_within_blocks(places) }
    }

    #[inline(always)]
    fn one_by_one(&mut self) -> [i32; 8] {
        let mut bits = self.dice.bits();
        std::array::from_fn(|_| {
            // One draw holds eight picks of up to 32, with a bias below 2^-24.
            let (pick, rest) = split(if N <= 32 { bits } else { self.dice.bits() }, N as u32);
            bits = rest;
            self.items[pick as usize]
        })
    }
}
