//! Where each actor is in continuous space and which way it faces, and the search within a radius.

use super::buckets::Buckets;
use crate::{
    Actor, Cell, Found, Shape, Species, Vector,
    population::{BLOCK, Population, Record},
    support::prefetch,
};
use fearless_simd::{Level, dispatch, i16x32, i32x16, prelude::*};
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
    /// By record, an x and a y in 16 bits each. In a world that wraps they go round as it does.
    coarse: Vec<[i32; BLOCK]>,
    vectors: Level,
    coarse_scale: Vector,
    buckets: [OnceLock<Box<Buckets>>; Species::LIMIT],
    /// The bits of the radius of the last search in buckets, as a guess at the next.
    last_radius: AtomicU64,
}

impl Points {
    pub fn new(shape: Shape, vectors: Level) -> Self {
        let ((points, headings, coarse, buckets, last_radius), Vector { x, y }) = (Default::default(), shape.extent());
        let coarse_scale = if shape.wraps() {
            Vector::new(65_536.0 / x, 65_536.0 / y)
        } else {
            Vector::new(1.0, 1.0) * (32_768.0 / x.max(y))
        };
        Self { shape, points, headings, coarse, vectors, coarse_scale, buckets, last_radius }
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
        self.coarse.resize(blocks, [0; BLOCK]);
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

    #[inline(always)]
    pub fn relocate(&mut self, record: Record, to: Vector) {
        let from = self.point(record);
        self.write(record, to);
        self.buckets[record.species().number()].take_unless(|buckets| buckets.relocate(record, from, to));
    }

    #[inline]
    fn write(&mut self, record: Record, point: Vector) {
        self.coarse.as_flattened_mut()[record.index()] = self.coarse(point);
        self.points[record.index()] = point;
    }

    #[inline]
    fn coarse(&self, point: Vector) -> i32 {
        // Beside 2⁵² a number is rounded into the low bits, which is quicker than `as`.
        let rounded = |at: f64, scale: f64| (at * scale + (1u64 << 52) as f64).to_bits() as i32;
        rounded(point.y, self.coarse_scale.y) << 16 | rounded(point.x, self.coarse_scale.x) & 0xffff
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
        let slots = population.slots(species);
        if slots.blocks.len() > FEW_BLOCKS && slots.living > 0 {
            return self.search_buckets(population, (centre, radius), (species, except), found);
        }
        // Each coarse coordinate is less than 1 off.
        let (reach, first) = (radius * self.coarse_scale.x.max(self.coarse_scale.y) + 2.0, found.len());
        let (coarse_centre, limit) = (self.coarse(centre), (reach * reach) as i32);
        dispatch!(self.vectors, simd => {
            let (coarse_centre, limit) = (i32x16::splat(simd, coarse_centre).bitcast(), i32x16::splat(simd, limit));
            let (all, blocks) = (&self.coarse[..], &population.blocks[..]);
            for &block in &slots.blocks {
                let Some(coarse) = all.get(block as usize) else { break };
                let own = u64::from(except.index() / BLOCK == block as usize) << (except.index() % BLOCK);
                let close = within(simd, coarse, coarse_centre, limit) & blocks[block as usize].living & !own;
                found.push_records(Record::new(block as usize * BLOCK, species), close);
            }
            let (points, actor, way_to, most) = (&self.points[..], population.actors(), self.shape.ways_from(centre), radius * radius);
            found.complete_from(first, #[inline(always)] move |record| {
                let way = way_to(points[record.index()]);
                (way.length_squared() <= most).then(|| (actor(record), way))
            });
        });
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
        let (first, way_to) = (found.len(), self.shape.ways_from(centre));
        buckets.for_each_around(centre, radius, |record, point| {
            let way = way_to(point);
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
        prefetch(self.coarse.as_flattened(), far.index());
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

/// A bit for each of a block whose coarse square distance is at most a limit.
#[inline(always)]
fn within<S: Simd>(simd: S, coarse: &[i32; BLOCK], centre: i16x32<S>, limit: i32x16<S>) -> u64 {
    let mut beyond = 0;
    for (sixteen, points) in coarse.as_chunks::<16>().0.iter().enumerate() {
        let way = i32x16::from_slice(simd, points).bitcast::<i16x32<S>>() - centre;
        beyond |= way.pairwise_dot_product(way).simd_gt(limit).to_bitmask() << (16 * sixteen);
    }
    !beyond
}
