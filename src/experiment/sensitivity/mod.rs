//! Which parameters matter: Sobol's indices and Morris's screening, with chance kept apart.
//!
//! Runs come in blocks. Each has a base point A on two seeds, and for each parameter A with that one moved, on the first
//! seed. Sobol's method moves it to its value at a second point B, which is run too. Morris's moves it by half its range.

mod estimates;
mod indices;
mod trend;

pub use indices::Indices;

use super::{
    Plan,
    span::{Span, sobol},
};
use crate::{Error, Result, Start, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// With fewer blocks a bootstrap cannot be trusted.
const LEAST_BLOCKS: u64 = 16;

/// The places of the runs in a block. Those with one parameter moved follow, and last that at B.
const BASE: usize = 0;
const AGAIN: usize = 1;
const MOVED: usize = 2;

/// How sensitivity is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Each parameter's share of the variance, alone and in all.
    #[default]
    Sobol,
    /// The mean size of each parameter's effect, from far fewer runs.
    Morris,
}

impl std::str::FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Ok([Self::Sobol, Self::Morris][text::find("method", name, ["sobol", "morris"])?])
    }
}

/// A study of which parameters matter, each drawn evenly from its range.
#[derive(Clone, Debug)]
pub struct Sensitivity {
    /// How each run starts, apart from what is varied.
    pub start: Start,
    /// Each is `NAME=A..B`, or `NAME=a,b,c`.
    pub vary: Vec<String>,
    /// The columns of a run to report on. With none, all that vary.
    pub metrics: Vec<String>,
    /// How it is measured.
    pub method: Method,
    /// The most runs to make. With none, 512 blocks for Sobol's method and 64 for Morris's.
    pub runs: Option<u64>,
    /// For a report: what repeats the study.
    pub command: String,
}

impl Sensitivity {
    /// By Sobol's method, of every metric.
    pub fn new(start: Start, vary: Vec<String>) -> Self {
        Self { start, vary, metrics: Vec::new(), method: Method::Sobol, runs: None, command: String::new() }
    }

    /// Its runs, for a folder.
    pub fn plan(&self) -> Result<Plan> {
        let sample = Sample { method: self.method, spans: Span::parse_all(&self.vary, &self.start)? };
        let usual = if self.method == Method::Sobol { 512 } else { 64 };
        let (blocks, least) = (self.runs.map_or(usual, |runs| runs / sample.block()), LEAST_BLOCKS * sample.block());
        (blocks >= LEAST_BLOCKS).ok_or_else(|| {
            Error::Invalid(format!(
                "--runs must be at least {least} for {}",
                text::counted(sample.spans.len(), "parameter")
            ))
        })?;
        let mut plan = Plan::new(&self.start, (Span::corners(&sample.spans), true), blocks, &self.command)?;
        let (manifest, names) = (&mut plan.manifest, self.start.model().quantities());
        let chosen = self.metrics.iter().map(|name| Ok(names[text::find("column", name, &names)?].clone()));
        manifest.chosen = chosen.collect::<Result<_>>()?;
        (manifest.design.sample, manifest.design.is_table) = (Some(sample), false);
        manifest.check().map_err(Error::Invalid).map(|()| plan)
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Sample {
    method: Method,
    spans: Vec<Span>,
}

impl Sample {
    pub fn is_sound(&self, axes: usize) -> bool {
        Span::is_sound(&self.spans) && self.spans.len() == axes
    }

    /// The runs in one.
    pub fn block(&self) -> u64 {
        (MOVED + self.spans.len() + usize::from(self.method == Method::Sobol)) as u64
    }

    /// Each block has two seeds.
    pub fn seeds_before(&self, run: u64) -> u64 {
        let place = (run % self.block()) as usize;
        2 * (run / self.block()) + u64::from(place == AGAIN || place == MOVED + self.spans.len())
    }

    /// For each parameter, how far along its span it is at a block's A, and at its B.
    fn ends(&self, block: u64, seed: u64) -> impl Iterator<Item = [f64; 2]> {
        (0..self.spans.len()).map(move |parameter| {
            let base = sobol(block, parameter, seed);
            match self.method {
                Method::Sobol => [base, sobol(block, self.spans.len() + parameter, seed)],
                Method::Morris => [base, (base + 0.5).fract()],
            }
        })
    }

    /// Whether the run at a place in a block has a parameter as it is at B.
    fn is_moved(&self, place: usize, parameter: usize) -> bool {
        place == MOVED + parameter || place == MOVED + self.spans.len()
    }

    pub fn values(&self, run: u64, seed: u64) -> impl Iterator<Item = Value> {
        let (ends, place) = (self.ends(run / self.block(), seed).enumerate(), (run % self.block()) as usize);
        ends.map(move |(parameter, ends)| self.spans[parameter].at(ends[usize::from(self.is_moved(place, parameter))]))
    }
}
