//! One machine's part of a sweep.

use std::{fmt, str::FromStr};

/// A part of a sweep, parsed from `I/N`. Of each N runs in a row it has one, and another one each time, so that no shard gets all the slow ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    /// From 0.
    pub(super) index: u64,
    pub(super) count: u64,
}

impl Shard {
    /// The whole sweep.
    pub const WHOLE: Self = Self { index: 0, count: 1 };
    pub(super) const MOST: u64 = 10_000;

    pub(super) fn all(count: u64) -> impl Iterator<Item = Self> {
        (0..count).map(move |index| Self { index, count })
    }

    /// The index of the shard that has a run.
    pub(super) fn owner(run: u64, count: u64) -> u64 {
        (run + run / count) % count
    }

    /// The run that is this shard's nth.
    pub(super) fn run(self, nth: u64) -> u64 {
        nth * self.count + (self.index + self.count - nth % self.count) % self.count
    }

    /// How many of the first `total` runs it has.
    pub(super) fn share(self, total: u64) -> u64 {
        total / self.count + u64::from(self.run(total / self.count) < total)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.trim().parse::<u64>().ok().zip(count.trim().parse().ok()));
        let numbers = numbers.filter(|&(index, count)| (1..=count).contains(&index) && count <= Self::MOST);
        numbers
            .map(|(index, count)| Self { index: index - 1, count })
            .ok_or("write it as I/N, with I from 1 to N and N at most 10000")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index + 1, self.count)
    }
}
