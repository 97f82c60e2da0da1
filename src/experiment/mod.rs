//! Experiments: [sweeps](Sweep) over parameters, [comparisons](Compare) of scenarios, [sensitivity](Sensitivity),
//! [tuning](Tune) one parameter to goals, [calibration](Calibrate) against data, and their [reports](report).

mod axis;
mod calibrate;
mod compare;
mod course;
mod effect;
mod figures;
mod folder;
mod manifest;
mod page;
mod plan;
mod pool;
mod report;
mod runs;
mod sensitivity;
mod shard;
mod span;
mod statistics;
mod summary;
mod sweep;
mod tables;
mod tune;

pub use axis::Axis;
pub use calibrate::{Calibrate, Calibration, Observed};
pub use compare::{Compare, Comparison};
pub use plan::{Plan, Row};
pub use report::{Findings, read_rows, report};
pub use sensitivity::{Indices, Method, Sensitivity};
pub use shard::Shard;
pub use statistics::{Estimate, Statistics};
pub use summary::Summary;
pub use sweep::{Sweep, Swept};
pub use tune::{Answer, Edge, Tune, Verdict};
