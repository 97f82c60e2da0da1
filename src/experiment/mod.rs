//! Experiments: sweeps over parameters, the search for values that meet goals, and their reports.

mod axis;
mod course;
mod folder;
mod page;
mod plan;
mod pool;
mod report;
mod rows;
mod shard;
mod statistics;
mod summary;
mod sweep;
pub(crate) mod tune;

pub(crate) use axis::Axis;
pub(crate) use folder::Folder;
pub(crate) use plan::Plan;
pub(crate) use report::report;
pub(crate) use shard::Shard;
pub(crate) use sweep::sweep;

/// Is told how many runs are done, out of how many.
pub(crate) type OnProgress<'a> = &'a mut (dyn FnMut(u64, u64) + Send);
