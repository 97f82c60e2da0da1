//! The points of a numerous species, sorted into square buckets that lie row by row in memory.

use crate::{Shape, Vector, population::Record, support::prefetch};
use std::ops::Range;

/// How many a bucket holds on average.
const LOAD: f64 = 2.0;
const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    /// NaN once it has left the bucket.
    point: Vector,
    record: Record,
    /// The next in a list of those who came later.
    next: u32,
}

#[derive(Clone, Copy)]
struct Bucket {
    /// Where its entries begin, and so where those of the bucket before it end.
    start: u32,
    latecomers: u32,
}

pub(super) struct Buckets {
    wraps: bool,
    cols: i32,
    rows: i32,
    /// The buckets to a cell, across and down.
    scale: Vector,
    buckets: Vec<Bucket>,
    /// Those who were there when it was built, and then the latecomers.
    entries: Vec<Entry>,
    /// By record.
    entry_of: Vec<u32>,
}

impl Buckets {
    pub fn build(shape: Shape, points: &[Vector], records: &[Record]) -> Self {
        let (extent, count) = (shape.extent(), records.len() as f64);
        let side = (LOAD * extent.x * extent.y / count).sqrt();
        let [cols, rows] = [extent.x, extent.y].map(|length| (length / side).clamp(1.0, count) as i32);
        let mut this = Self {
            wraps: shape.wraps(),
            cols,
            rows,
            scale: Vector::new(f64::from(cols) / extent.x, f64::from(rows) / extent.y),
            buckets: vec![Bucket { start: 0, latecomers: END }; (cols * rows) as usize + 1],
            entries: Vec::with_capacity(records.len() + records.len() / 4 + 1),
            entry_of: vec![END; points.len()],
        };
        for record in records {
            let bucket = this.bucket(points[record.index()]);
            this.buckets[bucket].start += 1;
        }
        this.buckets.iter_mut().fold(0, |before, bucket| (bucket.start += before, bucket.start).1);
        this.entries.resize(records.len(), Entry { point: Vector::ZERO, record: Record(0), next: END });
        for &record in records {
            let (point, bucket) = (points[record.index()], this.bucket(points[record.index()]));
            let place = &mut this.buckets[bucket].start;
            *place -= 1;
            (this.entries[*place as usize], this.entry_of[record.index()]) =
                (Entry { point, record, next: END }, *place);
        }
        this
    }

    #[inline]
    fn bucket(&self, point: Vector) -> usize {
        let (col, row) = ((point.x * self.scale.x) as i32, (point.y * self.scale.y) as i32);
        (row.min(self.rows - 1) * self.cols + col.min(self.cols - 1)) as usize
    }

    /// Returns false if so many have come late that it is better built again.
    pub fn insert(&mut self, record: Record, point: Vector) -> bool {
        if self.entries.len() == self.entries.capacity() {
            return false;
        }
        let (bucket, place) = (self.bucket(point), self.entries.len() as u32);
        let next = std::mem::replace(&mut self.buckets[bucket].latecomers, place);
        self.entries.push(Entry { point, record, next });
        self.entry_of.resize(self.entry_of.len().max(record.index() + 1), END);
        self.entry_of[record.index()] = place;
        true
    }

    pub fn remove(&mut self, record: Record) {
        self.entries[self.entry_of[record.index()] as usize].point.x = f64::NAN;
    }

    /// Returns as [`Buckets::insert`] does.
    pub fn relocate(&mut self, record: Record, from: Vector, to: Vector) -> bool {
        if self.bucket(from) == self.bucket(to) {
            self.entries[self.entry_of[record.index()] as usize].point = to;
            return true;
        }
        self.remove(record);
        self.insert(record, to)
    }

    /// The runs of buckets that cover a square, each with the bucket after it.
    #[inline(always)]
    fn for_each_run(&self, centre: Vector, radius: f64, mut visit: impl FnMut(&[Bucket])) {
        let along = |at: f64, scale: f64, side: i32| -> [Range<i32>; 2] {
            // A side is added so that dropping the fraction rounds down, and a little more than rounding can lose.
            let (at, reach) = (at * scale + f64::from(side), (radius * scale + 1e-6).min(side.into()));
            let (low, high) = ((at - reach) as i32 - side, (at + reach) as i32 - side + 1);
            match self.wraps {
                true if high - low >= side => [0..side, 0..0],
                true if low < 0 => [0..high, low + side..side],
                true if high > side => [low..side, 0..high - side],
                _ => [low.max(0)..high.min(side), 0..0],
            }
        };
        let ([west, east], [north, south]) =
            (along(centre.x, self.scale.x, self.cols), along(centre.y, self.scale.y, self.rows));
        for first in north.chain(south).map(|row| row * self.cols) {
            visit(&self.buckets[(first + west.start) as usize..=(first + west.end) as usize]);
            if !east.is_empty() {
                visit(&self.buckets[(first + east.start) as usize..=(first + east.end) as usize]);
            }
        }
    }

    /// All within a radius, and some more, of which some have a point of NaN.
    #[inline(always)]
    pub fn for_each_around(&self, centre: Vector, radius: f64, mut visit: impl FnMut(Record, Vector)) {
        self.for_each_run(centre, radius, |run| {
            let Some((after, buckets)) = run.split_last() else { return };
            self.entries[run[0].start as usize..after.start as usize].iter().for_each(|it| visit(it.record, it.point));
            for mut next in buckets.iter().map(|bucket| bucket.latecomers) {
                while let Some(entry) = self.entries.get(next as usize) {
                    visit(entry.record, entry.point);
                    next = entry.next;
                }
            }
        });
    }

    pub fn prefetch_record(&self, record: Record) {
        prefetch(&self.entry_of, record.index());
    }

    pub fn prefetch_buckets(&self, centre: Vector, radius: f64) {
        self.for_each_run(centre, radius, |run| [0, run.len() - 1].into_iter().for_each(|end| prefetch(run, end)));
    }

    pub fn prefetch_entries(&self, centre: Vector, radius: f64) {
        self.for_each_run(centre, radius, |run| {
            let (start, end) = (run[0].start as usize, run[run.len() - 1].start as usize);
            (start..end.min(start + 16)).step_by(2).for_each(|entry| prefetch(&self.entries, entry));
        });
    }
}
