//! The links of one kind: for each actor a list of the others, from the oldest to the youngest.

use crate::{Actor, Found, memory::Memory, population::Record, support::prefetch};
use std::ops::Range;

/// With all the room that lists may have to spare, so many can still be counted in 32 bits.
pub(crate) const MAX_LINKS: u64 = 250_000_000;

/// More pairs than this do not fit the processor's cache, so memory is asked for so many ahead.
const MANY: usize = 1 << 17;
const AHEAD: usize = 16;

pub(crate) struct Links {
    pub count: u64,
    pub outgoing: Lists,
    /// If they are directed. Otherwise each is among the outgoing at both its ends.
    incoming: Option<Lists>,
}

impl Links {
    pub fn new(is_directed: bool) -> Self {
        Self { count: 0, outgoing: Lists::default(), incoming: is_directed.then(Lists::default) }
    }

    pub fn is_directed(&self) -> bool {
        self.incoming.is_some()
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.is_directed());
    }

    #[inline]
    pub fn incoming(&self) -> &Lists {
        self.incoming.as_ref().unwrap_or(&self.outgoing)
    }

    fn incoming_mut(&mut self) -> &mut Lists {
        self.incoming.as_mut().unwrap_or(&mut self.outgoing)
    }

    /// Returns whether it is new. Without a weight a new one has 1, and an old one keeps its own.
    pub fn insert(&mut self, from: Actor, to: Actor, weight: Option<f64>) -> bool {
        assert!(self.count < MAX_LINKS, "the world has grown past the limit of {MAX_LINKS} links of a kind");
        let is_new = self.outgoing.insert(from.record, to, weight);
        self.incoming_mut().insert(to.record, from, weight);
        self.count += u64::from(is_new);
        is_new
    }

    pub fn remove(&mut self, from: Actor, to: Actor) -> bool {
        let was_there = self.outgoing.remove(from.record, to) && self.incoming_mut().remove(to.record, from);
        self.count -= u64::from(was_there);
        was_there
    }

    pub fn remove_all(&mut self, actor: Actor) {
        while let Some(&other) = self.outgoing.of(actor.record).last() {
            self.remove(actor, other);
        }
        while let Some(&other) = self.incoming().of(actor.record).last() {
            self.remove(other, actor);
        }
    }

    /// Gives an actor's links to its new handle.
    pub fn hand_over(&mut self, old: Actor, new: Actor) {
        for place in self.outgoing.range(old.record) {
            let other = self.outgoing.others[place];
            self.incoming_mut().replace(other.record, new);
        }
        if let Some(incoming) = &mut self.incoming {
            incoming.of(old.record).iter().for_each(|other| self.outgoing.replace(other.record, new));
            incoming.swap(old.record, new.record);
        }
        self.outgoing.swap(old.record, new.record);
    }

    /// Inserts links between places in a list of actors from the oldest on.
    pub fn insert_all(&mut self, actors: &[Actor], pairs: &[[u32; 2]]) {
        if self.count > 0 {
            return pairs
                .iter()
                .for_each(|pair| _ = self.insert(actors[pair[0] as usize], actors[pair[1] as usize], None));
        }
        if let Some(incoming) = &mut self.incoming {
            self.outgoing = Lists::sorted(actors, pairs, |[from, to]| [[from, to]]);
            *incoming = Lists::sorted(actors, pairs, |[from, to]| [[to, from]]);
        } else {
            self.outgoing = Lists::sorted(actors, pairs, |[from, to]| [[from, to], [to, from]]);
        }
        self.count = self.outgoing.total as u64 / if self.is_directed() { 1 } else { 2 };
    }

    /// What so many take, with what it takes to make them.
    pub fn memory(links: u64) -> Memory {
        Memory::fixed(32) * links
    }
}

#[derive(Clone, Copy, Default)]
struct Run {
    start: u32,
    len: u32,
    room: u32,
}

/// A list for each record, all in one vector. One that outgrows its room moves to the end.
#[derive(Default)]
pub(crate) struct Lists {
    runs: Vec<Run>,
    others: Vec<Actor>,
    /// Beside `others`, once any is not 1.
    weights: Option<Vec<f64>>,
    total: usize,
}

impl Lists {
    /// From entries of an owner and another. Grouped by the other and then dealt to their owners, they come out in order.
    fn sorted<const N: usize>(
        actors: &[Actor],
        pairs: &[[u32; 2]],
        entries: impl Fn([u32; 2]) -> [[u32; 2]; N],
    ) -> Self {
        let (nodes, pairs_ahead) =
            (actors.len(), |ahead: usize| pairs.get(ahead).into_iter().flat_map(|&pair| entries(pair)));
        let is_large = pairs.len() > MANY;
        let starts = |side: usize| {
            let mut starts = vec![0u32; nodes];
            for (place, &pair) in pairs.iter().enumerate() {
                if is_large {
                    pairs_ahead(place + AHEAD).for_each(|entry| prefetch(&starts, entry[side] as usize));
                }
                entries(pair).into_iter().for_each(|entry| starts[entry[side] as usize] += 1);
            }
            starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            starts
        };
        let (own_starts, size) = (starts(0), N * pairs.len());
        let (mut ends, mut owners) = (if N == 2 { own_starts.clone() } else { starts(1) }, vec![0; size]);
        for (place, &pair) in pairs.iter().enumerate() {
            if is_large {
                pairs_ahead(place + 2 * AHEAD).for_each(|[_, other]| prefetch(&ends, other as usize));
                pairs_ahead(place + AHEAD).for_each(|[_, other]| prefetch(&owners, ends[other as usize] as usize));
            }
            for [owner, other] in entries(pair) {
                owners[ends[other as usize] as usize] = owner;
                ends[other as usize] += 1;
            }
        }
        // For each owner, where its next goes and who its last was, so that a pair that comes twice counts once.
        let mut cursors = Vec::from_iter(own_starts.iter().map(|&start| (start, u32::MAX)));
        let (mut others, mut other) = (vec![Actor::NOBODY; size], 0);
        for (place, &owner) in owners.iter().enumerate() {
            if is_large
                && let Some(&[near, far]) =
                    owners.get(place + 2 * AHEAD).map(|&far| [owners[place + AHEAD], far]).as_ref()
            {
                prefetch(&cursors, far as usize);
                prefetch(&others, cursors[near as usize].0 as usize);
            }
            other += u32::from(ends[other as usize] as usize <= place);
            while ends[other as usize] as usize <= place {
                other += 1;
            }
            let (next, last) = &mut cursors[owner as usize];
            if std::mem::replace(last, other) != other {
                others[*next as usize] = actors[other as usize];
                *next += 1;
            }
        }
        let mut lists = Self { others, ..Self::default() };
        for ((actor, start), (end, _)) in actors.iter().zip(own_starts).zip(cursors) {
            *lists.run(actor.record) = Run { start, len: end - start, room: end - start };
            lists.total += (end - start) as usize;
        }
        lists
    }

    fn run(&mut self, record: Record) -> &mut Run {
        if record.index() >= self.runs.len() {
            self.runs.resize((record.index() + 1).next_multiple_of(64), Run::default());
        }
        &mut self.runs[record.index()]
    }

    #[inline]
    fn range(&self, record: Record) -> Range<usize> {
        self.runs.get(record.index()).map_or(0..0, |run| run.start as usize..(run.start + run.len) as usize)
    }

    #[inline]
    pub fn of(&self, record: Record) -> &[Actor] {
        &self.others[self.range(record)]
    }

    #[inline]
    pub fn copy_of(&self, record: Record) -> Found<Actor> {
        let range = self.range(record);
        Found::of(&self.others[range.start..], range.len())
    }

    /// The weight of each of [`Lists::of`].
    pub fn weights_of(&self, record: Record) -> impl Iterator<Item = f64> + Clone {
        self.range(record).map(|place| self.weight_at(place))
    }

    fn weight_at(&self, place: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[place])
    }

    /// Where in all the lists the other is, or belongs.
    fn place(&self, record: Record, other: Actor) -> Result<usize, usize> {
        let start = self.range(record).start;
        let place = self.of(record).binary_search_by_key(&other.seniority(), |actor| actor.seniority());
        place.map(|place| start + place).map_err(|place| start + place)
    }

    pub fn weight(&self, record: Record, other: Actor) -> Option<f64> {
        self.place(record, other).ok().map(|place| self.weight_at(place))
    }

    fn insert(&mut self, record: Record, other: Actor, weight: Option<f64>) -> bool {
        if self.run(record).len == self.run(record).room && self.place(record, other).is_err() {
            self.make_room(record);
        }
        if weight.is_some_and(|weight| weight != 1.0) && self.weights.is_none() {
            self.weights = Some(vec![1.0; self.others.len()]);
        }
        let found = self.place(record, other);
        let (Ok(place) | Err(place), end) = (found, self.range(record).end);
        if found.is_err() {
            self.copy(place..end, place + 1);
            (self.others[place], self.total) = (other, self.total + 1);
            self.run(record).len += 1;
        }
        if let Some((weights, weight)) = self.weights.as_mut().zip(weight.or(found.is_err().then_some(1.0))) {
            weights[place] = weight;
        }
        found.is_err()
    }

    fn remove(&mut self, record: Record, other: Actor) -> bool {
        let Ok(place) = self.place(record, other) else { return false };
        self.copy(place + 1..self.range(record).end, place);
        self.run(record).len -= 1;
        self.total -= 1;
        true
    }

    /// Puts an actor's new handle where its old one is.
    fn replace(&mut self, record: Record, other: Actor) {
        self.place(record, other).into_iter().for_each(|place| self.others[place] = other);
    }

    fn swap(&mut self, one: Record, other: Record) {
        let run = std::mem::take(self.run(one));
        *self.run(one) = std::mem::replace(self.run(other), run);
    }

    fn copy(&mut self, from: Range<usize>, to: usize) {
        self.others.copy_within(from.clone(), to);
        self.weights.iter_mut().for_each(|weights| weights.copy_within(from.clone(), to));
    }

    fn resize(&mut self, len: usize) {
        self.others.resize(len, Actor::NOBODY);
        self.weights.iter_mut().for_each(|weights| weights.resize(len, 1.0));
    }

    /// Unwinds with an `OutOfMemory` if the lists cannot grow.
    fn make_room(&mut self, record: Record) {
        if self.others.len() > 4 * (self.total + self.runs.len()) {
            self.compact();
        }
        let (range, start) = (self.range(record), self.others.len());
        let room = (2 * range.len()).max(4);
        if start + room > self.others.capacity() {
            Links::memory(start as u64).expect_room(|| format!("growing past {} links", self.total / 2));
        }
        self.resize(start + room);
        *self.run(record) = Run { start: start as u32, len: range.len() as u32, room: room as u32 };
        self.copy(range, start);
    }

    fn compact(&mut self) {
        let (mut order, mut end) = (Vec::from_iter(0..self.runs.len()), 0);
        order.sort_unstable_by_key(|&index| self.runs[index].start);
        for index in order {
            let Run { start, len, .. } = self.runs[index];
            self.copy(start as usize..(start + len) as usize, end as usize);
            (self.runs[index], end) = (Run { start: end, len, room: len }, end + len);
        }
        self.resize(end as usize);
    }

    /// Asks memory for the list of one whose turn is near, and for where that of a farther one is.
    pub fn prefetch(&self, near: Record, far: Record) {
        prefetch(&self.runs, far.index());
        [0, 7].into_iter().for_each(|later| prefetch(&self.others, self.range(near).start + later));
    }
}
