//! Finding the values of one parameter that meet goals.

mod answer;
mod evidence;
mod fit;
mod goal;
mod question;
mod search;
#[cfg(test)]
mod tests;

pub use answer::{Answer, Edge};
pub use evidence::Verdict;

use super::{
    Estimate, Row,
    folder::{Folder, TUNE},
    plan::{Plan, run_one},
    pool,
    tables::{is_close, write_result},
};
use crate::{Error, Progress, Result, Start, files::Lock, table::Writer, text};
use goal::Goal;
use question::Question;
use rayon::ThreadPool;
use search::Search;
use serde_json::{Value, json};
use std::{ops::RangeInclusive, path::Path};

/// The pairs of runs that must come out alike before the parameter is said to change nothing.
const PAIRS: u32 = 16;

/// A search for the values of one parameter at which the means over runs meet goals.
///
/// ```
/// use floe::{AnyModel, Start, experiment::{Tune, Verdict}, sea::Sea};
///
/// let mut start = Start::of(&AnyModel::of::<Sea>()?);
/// start.ticks = Some(20);
/// let tune = Tune { vary: Some("whales=0..9".into()), goals: vec!["kills<=0".into()], ..Tune::new(start) };
/// let answer = tune.run(None, &())?;
/// assert_eq!(answer.verdict, Verdict::OneRange);
/// assert_eq!(answer.ranges[0][1].as_ref().map(|edge| edge.at.value), Some(0.0));
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tune {
    /// How each run starts, apart from the parameter.
    pub start: Start,
    /// `NAME=A..B`, or the model's own.
    pub vary: Option<String>,
    /// Such as `survived>=0.95`. With none, the model's own.
    pub goals: Vec<String>,
    /// The most runs to make, within [`Tune::RUNS`].
    pub runs: u64,
    /// An edge is known well enough when its interval reaches this far either side. With none, a 400th of the range.
    pub within: Option<f64>,
    /// For a report: what repeats the search.
    pub command: String,
}

impl Tune {
    /// The budgets of runs that a search can have.
    pub const RUNS: RangeInclusive<u64> = 200..=1_000_000;

    /// The model's own question, in 2,000 runs.
    pub fn new(start: Start) -> Self {
        Self { start, vary: None, goals: Vec::new(), runs: 2000, within: None, command: String::new() }
    }

    /// Searches. A folder gets the runs that are finished, whatever becomes of the search, and then the report.
    pub fn run(&self, folder: Option<&Path>, progress: &dyn Progress) -> Result<Answer> {
        let mut question = Question::new(self)?;
        let plan = Plan::new(&self.start, (vec![question.axis()], false), self.runs, &self.command)?;
        let mut runs = Runs { threads: plan.prepare()?, plan: &plan, progress, rows: Vec::new() };
        let goals: Value = question.goals.iter().map(Goal::to_string).collect();
        let design =
            json!({ "design": plan.manifest.design, "goals": goals, "runs": self.runs, "within": question.within });
        let kept = folder.map(|path| Kept::open(Folder(path.into()), design)).transpose()?;
        let answer = runs.has_effect(&question).and_then(|has_effect| {
            question.most_runs -= runs.rows.len() as u64;
            let search = Search::run(&question, &mut |values| {
                // Every run has the next seed, so that no two share their luck.
                let seeds = plan.manifest.design.seed + runs.rows.len() as u64..;
                runs.make(values.iter().copied().zip(seeds).collect())
            })?;
            Ok(Answer::new(&search, &plan.manifest, runs.rows.len() as u64, has_effect))
        });
        kept.iter().try_for_each(|kept| kept.write(&runs, answer.as_ref().ok()))?;
        answer
    }
}

struct Runs<'a> {
    plan: &'a Plan,
    threads: ThreadPool,
    progress: &'a dyn Progress,
    /// Each with its value of the parameter.
    rows: Vec<(f64, Row)>,
}

impl Runs<'_> {
    /// Makes a run for each value and seed, and returns their numbers.
    fn make(&mut self, wanted: Vec<(f64, u64)>) -> Result<Vec<Vec<f64>>> {
        let Self { plan, progress, ref mut rows, .. } = *self;
        let (name, before) = (&*plan.manifest.design.vary[0].name, rows.len());
        let work = |simulation: &mut _, nth: u64, batch: &mut Vec<_>| {
            let (value, seed) = wanted[nth as usize];
            let start = plan.start.with([(name, &text::json_number(value))])?;
            run_one(&start, simulation, seed, progress, || format!("{name}={value}"), |_, _| Ok(()))
                .map(|row| batch.push((value, row)))
        };
        pool::in_order(&self.threads, 0..wanted.len() as u64, Vec::new, work, |batch, _| {
            rows.extend(batch);
            progress.report(rows.len() as u64, plan.manifest.runs);
            Ok(())
        })?;
        Ok(rows[before..].iter().map(|(_, row)| row.numbers.clone()).collect())
    }

    /// Whether the parameter changes a run, by pairs on one seed: the low end against values across the range.
    fn has_effect(&mut self, question: &Question) -> Result<bool> {
        for pair in 0..PAIRS {
            let (seed, value) = (
                self.plan.manifest.design.seed + u64::from(pair),
                question.along(1.0 - f64::from(pair) / f64::from(PAIRS)),
            );
            let numbers = self
                .make(vec![(question.low, seed), (if value > question.low { value } else { question.high }, seed)])?;
            if !numbers[0].iter().copied().zip(numbers[1].iter().copied()).all(is_close) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// A search's folder. Only the same search may write it again, and then only to add to it.
struct Kept {
    folder: Folder,
    marker: Lock,
    design: Value,
}

impl Kept {
    fn open(folder: Folder, design: Value) -> Result<Self> {
        let marker = folder.claim(TUNE, Lock::take)?;
        if marker.path.exists() {
            let kept = &folder.read_json(TUNE)?["asked"];
            kept.is_object()
                .ok_or_else(|| folder.refusal("it holds the results of an earlier search: choose another --out"))?;
            folder.expect_same(kept, &design)?;
        }
        Ok(Self { folder, marker, design })
    }

    fn write(&self, runs: &Runs, answer: Option<&Answer>) -> Result<()> {
        let (path, mut table) = (self.folder.0.join("runs.csv"), Writer::new(Vec::new()));
        let mut write = || {
            table.header(runs.plan.manifest.design.runs_header())?;
            runs.rows
                .iter()
                .try_for_each(|(value, row)| table.number(*value).and_then(|()| write_result(&mut table, row)))
        };
        let rows = write().and_then(|()| table.into_inner()).map_err(Error::writing(&path))?;
        let earlier = if path.exists() { std::fs::read(&path).map_err(Error::reading(&path))? } else { Vec::new() };
        if answer.is_none() && earlier.starts_with(&rows) {
            return Ok(());
        } else if !rows.starts_with(&earlier) {
            return Err(self.folder.refusal(
                "this build gives other runs than those there, which are left as they are: choose another --out",
            ));
        }
        let mut kept = answer.map_or(json!({}), Answer::json);
        kept["asked"] = self.design.clone();
        self.marker.replace(|file| writeln!(file, "{kept:#}").map_err(Error::writing(&self.marker.path)))?;
        Lock::take(&path)?.replace(|file| file.write_all(&rows).map_err(Error::writing(&path)))?;
        answer.iter().try_for_each(|answer| answer.write_page(&self.folder))
    }
}
