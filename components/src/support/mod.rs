//! Bits and memory. Nothing here knows of worlds.

pub(crate) mod bits;
pub mod memory;
pub(crate) mod prefetch;
mod ranked;

pub(crate) use {prefetch::prefetch, ranked::RankedSet};
