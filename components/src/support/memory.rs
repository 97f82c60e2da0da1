//! Asking whether memory can be had before it is taken, since a failed allocation aborts the program.

use std::{
    fmt,
    iter::Sum,
    ops::{Add, Mul},
};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// Less than this is not worth the time that asking takes.
const SMALL: u64 = 32 << 20;

/// An amount of memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    /// The bytes that will be written to.
    used: u64,
    /// Those and the spare capacity of lists, which counts only against a limit on address space.
    reserved: u64,
}

/// Work that was refused because it would not fit.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{what} needs about {} of memory, and only {} can be had", Bytes(*needed), Bytes(*available))]
pub struct OutOfMemory {
    what: String,
    needed: u64,
    available: u64,
}

impl Memory {
    /// For arrays that are made at their full size.
    pub fn fixed(bytes: u64) -> Self {
        Self { used: bytes, reserved: bytes }
    }

    /// For lists that double as they fill.
    pub fn growing(bytes: u64) -> Self {
        Self { used: bytes, reserved: bytes.saturating_mul(2) }
    }

    /// The bytes that will be written to.
    pub fn used(self) -> u64 {
        self.used
    }

    /// What is left to take once this many bytes have been.
    pub fn less(self, bytes: u64) -> Self {
        Self { used: self.used.saturating_sub(bytes), reserved: self.reserved.saturating_sub(bytes) }
    }

    /// Refuses `what` unless the process can take this much more.
    pub fn check(self, what: impl FnOnce() -> String) -> Result<(), OutOfMemory> {
        if self.reserved < SMALL {
            return Ok(());
        }
        let (needed, available) = match free_memory() {
            Some(free) if free < self.used => (self.used, free),
            _ if can_reserve(self.reserved + SMALL) => return Ok(()),
            _ => (self.reserved + SMALL, most_to_reserve(self.reserved + SMALL)),
        };
        Err(OutOfMemory { what: what(), needed, available })
    }

    /// The same within a rule, from which it unwinds with the [`OutOfMemory`].
    pub fn expect_room(self, what: impl FnOnce() -> String) {
        self.check(what).unwrap_or_else(|error| std::panic::resume_unwind(Box::new(error)));
    }
}

/// What the machine has free, or the process's control group if that has less.
fn free_memory() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    let group = system.process(own).and_then(|process| process.cgroup_limits());
    // A group's own figure of free memory leaves out the file cache, which it would give up.
    let in_group = group.map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss) + group.free_swap);
    (system.total_memory() > 0).then(|| in_group.min(system.available_memory() + system.free_swap()))
}

/// The pages are never touched, so this takes no time.
fn can_reserve(bytes: u64) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_reserved = usize::try_from(bytes).is_ok_and(|bytes| trial.try_reserve_exact(bytes).is_ok());
    // Unused, the allocation could be optimised away.
    std::hint::black_box(&mut trial);
    is_reserved
}

fn most_to_reserve(too_much: u64) -> u64 {
    (1..=12)
        .map(|halvings| too_much >> halvings)
        .fold(0, |most, more| most + more * u64::from(can_reserve(most + more)))
}

impl Add for Memory {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { used: self.used + other.used, reserved: self.reserved + other.reserved }
    }
}

impl Mul<u64> for Memory {
    type Output = Self;

    fn mul(self, times: u64) -> Self {
        Self { used: self.used * times, reserved: self.reserved * times }
    }
}

impl Sum for Memory {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

struct Bytes(u64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 >> 20 {
            mebibytes @ ..1024 => write!(f, "{mebibytes} MiB"),
            mebibytes => write!(f, "{:.1} GiB", mebibytes as f64 / 1024.0),
        }
    }
}
