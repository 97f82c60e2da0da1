//! Experiments: [sweeps](Sweep) over parameters, [tuning](Tune) one to meet goals, and their [reports](report).

mod axis;
mod course;
mod folder;
mod manifest;
mod page;
mod plan;
mod pool;
mod report;
mod shard;
mod statistics;
mod summary;
mod sweep;
mod tables;
mod tune;

pub use axis::Axis;
pub use plan::Row;
pub use report::{read_rows, report};
pub use shard::Shard;
pub use statistics::Statistics;
pub use summary::Summary;
pub use sweep::{Sweep, Swept};
pub use tune::{Answer, Edge, Estimate, Tune, Verdict};
