//! Where each actor is in continuous space and which way it faces, and the search within a radius.

use super::buckets::Buckets;
use crate::{
    Actor, Cell, Found, Shape, Species, Vector,
    population::{BLOCK, Population, Record},
    support::{bits::ones, prefetch},
};
use fearless_simd::{Level, dispatch, prelude::*, u8x16};
use std::sync::{
    OnceLock,
    atomic::{AtomicU64, Ordering::Relaxed},
};

/// A species of no more blocks than this is sifted whole, which is quicker than keeping buckets.
const FEW_BLOCKS: usize = 48;
const NOWHERE: Vector = Vector::new(f64::NAN, f64::NAN);

pub(crate) struct Points {
    shape: Shape,
    /// By record.
    points: Vec<Vector>,
    /// By record, and of any length but 0.
    headings: Vec<Vector>,
    /// By block, each x and then each y in 256ths of the world, which go round as it does.
    coarse: Vec<[[u8; BLOCK]; 2]>,
    coarse_scale: Vector,
    buckets: [OnceLock<Box<Buckets>>; Species::LIMIT],
    /// The bits of the radius of the last search in buckets, as a guess at the next.
    last_radius: AtomicU64,
}

impl Points {
    pub fn new(shape: Shape) -> Self {
        let (points, headings, coarse, buckets, last_radius) = Default::default();
        let coarse_scale = Vector::new(256.0 / shape.extent().x, 256.0 / shape.extent().y);
        Self { shape, points, headings, coarse, coarse_scale, buckets, last_radius }
    }

    #[inline]
    pub fn point(&self, record: Record) -> Vector {
        self.points[record.index()]
    }

    #[inline]
    pub fn heading(&mut self, record: Record) -> &mut Vector {
        &mut self.headings[record.index()]
    }

    #[inline]
    pub fn pose(&self, record: Record) -> [Vector; 2] {
        [self.point(record), self.headings[record.index()]]
    }

    /// For someone who is born on a cell, or is moved to it by the verbs of cells.
    pub(super) fn enter(&mut self, record: Record, cell: Cell) {
        let blocks = self.coarse.len().max(record.index() / BLOCK + 1);
        self.points.resize(blocks * BLOCK, NOWHERE);
        self.headings.resize(blocks * BLOCK, Vector::EAST);
        self.coarse.resize(blocks, [[0; BLOCK]; 2]);
        let point = Some(self.point(record)).filter(|&point| point.is_finite() && Cell::under(point) == cell);
        let point = point.unwrap_or(cell.centre());
        self.write(record, point);
        self.buckets[record.species().number()].take_unless(|buckets| buckets.insert(record, point));
    }

    pub(super) fn leave(&mut self, record: Record) {
        self.buckets[record.species().number()].get_mut().into_iter().for_each(|buckets| buckets.remove(record));
    }

    /// Leaves nothing of a life for the next.
    pub fn forget(&mut self, record: Record) {
        (self.points[record.index()], self.headings[record.index()]) = (NOWHERE, Vector::EAST);
    }

    #[inline]
    pub fn relocate(&mut self, record: Record, to: Vector) {
        let from = self.point(record);
        self.write(record, to);
        self.buckets[record.species().number()].take_unless(|buckets| buckets.relocate(record, from, to));
    }

    #[inline]
    fn write(&mut self, record: Record, point: Vector) {
        let ([xs, ys], bit) = (&mut self.coarse[record.index() / BLOCK], record.index() % BLOCK);
        (xs[bit], ys[bit]) = ((point.x * self.coarse_scale.x) as u8, (point.y * self.coarse_scale.y) as u8);
        self.points[record.index()] = point;
    }

    /// Adds those of a species within a radius of a point of the world, in slot order, each with the way to it.
    #[inline]
    pub fn search(
        &self,
        population: &Population,
        (centre, radius): (Vector, f64),
        (species, except): (Species, Record),
        found: &mut Found<(Actor, Vector)>,
    ) {
        let (shape, squared, blocks) = (self.shape, radius * radius, &population.slots(species).blocks);
        if blocks.len() > FEW_BLOCKS && population.slots(species).living > 0 {
            return self.search_buckets(population, (centre, radius), (species, except), found);
        }
        let [across, down] = [(centre.x, self.coarse_scale.x), (centre.y, self.coarse_scale.y)].map(|(at, scale)| {
            let (at, reach) = (at * scale + 256.0, (radius * scale + 1e-6).min(256.0));
            let (low, high) = ((at - reach) as i32, (at + reach) as i32);
            [low as u8, (high - low).min(255) as u8]
        });
        for &block in blocks {
            let Some(coarse) = self.coarse.get(block as usize) else { break };
            let own = u64::from(except.index() / BLOCK == block as usize) << (except.index() % BLOCK);
            let candidates = within(coarse, across, down) & population.blocks[block as usize].living & !own;
            let (points, actor) = (&self.points.as_chunks::<BLOCK>().0[block as usize], population.of_block(block));
            found.extend_where(ones(candidates).map(|bit| {
                let way = shape.way(centre, points[bit as usize]);
                ((actor(bit), way), way.length_squared() <= squared)
            }));
        }
    }

    #[inline(never)]
    fn search_buckets(
        &self,
        population: &Population,
        (centre, radius): (Vector, f64),
        (species, except): (Species, Record),
        found: &mut Found<(Actor, Vector)>,
    ) {
        let buckets = self.buckets[species.number()].get_or_init(|| {
            let records = Vec::from_iter(population.standing_of(species.into()).map(|(record, _)| record));
            Box::new(Buckets::build(self.shape, &self.points, &records))
        });
        self.last_radius.store(radius.to_bits(), Relaxed);
        let (first, shape) = (found.len(), self.shape);
        buckets.for_each_around(centre, radius, |record, point| {
            let way = shape.way(centre, point);
            found.push_if((record.into(), way), (way.length_squared() <= radius * radius) & (record != except));
        });
        found[first..].iter().for_each(|(actor, _)| population.prefetch_number(actor.record));
        found[first..].sort_unstable_by_key(|(actor, _)| actor.record.0);
        found[first..].iter_mut().for_each(|(actor, _)| *actor = population.actor(actor.record));
    }

    /// Asks memory for what three turns to come will need, if they search their own species: the farther off, the less
    /// is known of that yet.
    pub fn prefetch(&self, [near, between, far]: [Record; 3]) {
        prefetch(&self.points, far.index());
        prefetch(&self.headings, far.index());
        let Some(buckets) = self.buckets[far.species().number()].get() else { return };
        let (radius, point) = (f64::from_bits(self.last_radius.load(Relaxed)), |record| self.point(record));
        buckets.prefetch_record(far);
        if point(near).is_finite() && point(between).is_finite() {
            buckets.prefetch_buckets(point(between), radius);
            buckets.prefetch_entries(point(near), radius);
        }
    }
}

trait TakeUnless {
    /// Drops the buckets, if they are built and cannot be kept up.
    fn take_unless(&mut self, keep_up: impl FnOnce(&mut Buckets) -> bool);
}

impl TakeUnless for OnceLock<Box<Buckets>> {
    #[inline]
    fn take_unless(&mut self, keep_up: impl FnOnce(&mut Buckets) -> bool) {
        if self.get_mut().is_some_and(|buckets| !keep_up(buckets)) {
            self.take();
        }
    }
}

/// A bit for each of a block whose coarse coordinates are both within a span: a start and a width.
#[inline(always)]
fn within([xs, ys]: &[[u8; BLOCK]; 2], [left, width]: [u8; 2], [top, height]: [u8; 2]) -> u64 {
    dispatch!(Level::baseline(), simd => {
        let mut bits = 0;
        for first in [0, 16, 32, 48] {
            let (xs, ys) = (u8x16::from_slice(simd, &xs[first..first + 16]), u8x16::from_slice(simd, &ys[first..first + 16]));
            bits |= ((xs - left).simd_le(width) & (ys - top).simd_le(height)).to_bitmask() << first;
        }
        bits
    })
}
