//! Running every combination of some parameters many times.

use super::{Axis, Plan, Row, Shard, Summary, axis::MOST_COMBINATIONS, pool, runs::Worker, span::Span};
use crate::{Error, Progress, Result, Start, outputs::actor_columns};
use std::{iter::repeat_n, num::NonZeroU64, ops::Range, path::Path};

/// Every combination of some parameters, each run many times. Run i has the start's seed + i.
///
/// ```
/// use floe::{AnyModel, Start, experiment::Sweep, sea::Sea};
///
/// let mut start = Start::of(&AnyModel::of::<Sea>()?);
/// start.ticks = Some(100);
/// let swept = Sweep::new(start).vary("whales=0,4")?.run(&())?;
/// let kills = |combination| swept.summary.statistics(combination, "kills").map(|kills| kills.mean);
/// assert!(swept.rows.len() == 20 && kills(0)? == 0.0 && kills(1)? > 0.0);
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sweep {
    /// How each run starts, apart from what is varied.
    pub start: Start,
    /// The last changes fastest.
    pub vary: Vec<Axis>,
    /// Whether the axes are the columns of a table, so that combination n has the nth value of each.
    pub is_table: bool,
    /// The runs of each combination.
    pub runs: u64,
    /// For a folder: keeps every run's metrics at every Nth tick.
    pub series: Option<NonZeroU64>,
    /// For a folder: keeps every run's actors as they are at its end.
    pub has_actors: bool,
    /// For a report: what repeats the sweep.
    pub command: String,
}

/// What a sweep came to.
pub struct Swept {
    /// By seed and then by combination.
    pub rows: Vec<Row>,
    /// The means over each combination's runs.
    pub summary: Summary,
}

impl Sweep {
    /// With nothing varied, and the start's own number of runs or 10.
    pub fn new(start: Start) -> Self {
        Self {
            runs: start.runs.unwrap_or(10),
            start,
            vary: Vec::new(),
            is_table: false,
            series: None,
            has_actors: false,
            command: String::new(),
        }
    }

    /// Varies one more parameter, written as `--vary` is.
    pub fn vary(self, typed: &str) -> Result<Self> {
        let axis = Axis::parse(typed, &self.start)?;
        self.with_axis(axis)
    }

    /// Varies one more parameter. Each row of a table is run with each of its values.
    pub fn with_axis(mut self, mut axis: Axis) -> Result<Self> {
        if let Some(rows) = self.vary.first().map(|column| column.values.len()).filter(|_| self.is_table) {
            let times = axis.values.len();
            (rows as u64 * times as u64 <= MOST_COMBINATIONS).ok_or_else(too_many)?;
            for column in &mut self.vary {
                column.values = column.values.iter().flat_map(|value| repeat_n(value.clone(), times)).collect();
            }
            axis.values = repeat_n(axis.values, rows).flatten().collect();
        }
        self.vary.push(axis);
        Ok(self)
    }

    /// Runs the rows of a file whose columns are parameters, in place of all that was varied.
    pub fn rows(self, path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { vary: Axis::read_columns(path.as_ref(), &self.start)?, is_table: true, ..self })
    }

    /// Runs so many combinations that fill some ranges evenly, in place of all that was varied. Each range is written
    /// `NAME=A..B`, or as a list.
    pub fn sample(self, ranges: &[String], combinations: u64) -> Result<Self> {
        (combinations <= MOST_COMBINATIONS).ok_or_else(too_many)?;
        Ok(Self { vary: Span::sample(&Span::parse_all(ranges, &self.start)?, combinations), is_table: true, ..self })
    }

    /// Its runs, for a folder.
    pub fn plan(&self) -> Result<Plan> {
        let mut plan = Plan::new(&self.start, (self.vary.clone(), self.is_table), self.runs, &self.command)?;
        plan.manifest.design.series = self.series.map(u64::from);
        if self.has_actors {
            let first = plan.start_of(&plan.manifest.design, 0)?.simulation()?;
            plan.manifest.design.actors = actor_columns(&first).map(String::from).collect();
        }
        Ok(plan)
    }

    /// How many runs it has in all. They are numbered from 0, by seed and then by combination.
    pub fn total(&self) -> Result<u64> {
        Ok(self.plan()?.manifest.total())
    }

    /// Makes all the runs, and writes no file.
    pub fn run(&self, progress: &dyn Progress) -> Result<Swept> {
        let mut rows = Vec::new();
        self.run_each(0..u64::MAX, progress, |row| rows.push(row))?;
        Ok(Swept { summary: self.summarise(&rows)?, rows })
    }

    /// Makes the runs of these numbers that it has, and hands each to `take` in order.
    pub fn run_each(&self, runs: Range<u64>, progress: &dyn Progress, mut take: impl FnMut(Row) + Send) -> Result<()> {
        let plan = self.plan()?;
        let (threads, end) = (plan.prepare()?, runs.end.min(plan.manifest.total()));
        let work = |worker: &mut Worker, run, rows: &mut Vec<Row>| {
            worker.run(&plan, run, progress, |_, _| Ok(())).map(|row| rows.push(row))
        };
        pool::in_order(&threads, runs.start.min(end)..end, Vec::new, work, |batch, done| {
            batch.into_iter().for_each(&mut take);
            progress.report(done, end);
            Ok(())
        })
    }

    /// The means over some of its rows.
    pub fn summarise(&self, rows: &[Row]) -> Result<Summary> {
        let manifest = self.plan()?.manifest;
        let mut summary = Summary::new(&manifest, 0..manifest.design.combinations());
        rows.iter().for_each(|row| summary.add(row));
        Ok(summary)
    }

    /// Makes all the runs that a folder still lacks, as [`Plan::run_into`] does.
    pub fn run_into(&self, folder: impl AsRef<Path>, progress: &dyn Progress) -> Result<u64> {
        self.plan()?.run_into(folder, Shard::WHOLE, progress)
    }
}

fn too_many() -> Error {
    Error::Invalid(format!("that is more than the limit of {MOST_COMBINATIONS} combinations"))
}
