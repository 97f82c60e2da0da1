//! What a search is asked: the parameter, its range and the goals.

use super::{Goal, Tune};
use crate::{
    Error, Result,
    experiment::{Axis, axis},
    text,
};

#[derive(Clone)]
pub(super) struct Question {
    pub parameter: &'static str,
    pub low: f64,
    pub high: f64,
    pub is_whole: bool,
    pub goals: Vec<Goal>,
    /// An edge is known well enough when its interval reaches this far either side.
    pub within: f64,
    pub most_runs: u64,
}

impl Question {
    /// What is left out is the model's own question.
    pub fn new(tune: &Tune) -> Result<Self> {
        let Tune { start, goals, within, .. } = tune;
        let vary = tune.vary.as_deref();
        let (model, own) = (start.model(), start.model().0.question.as_ref());
        let unasked = |flag| Error::Invalid(format!("`{}` has no question of its own: give {flag}", model.name()));
        let typed = vary
            .or(own.map(|own| own.vary))
            .ok_or_else(|| unasked("--vary NAME=A..B and --goal \"METRIC>=NUMBER\""))?;
        let (parameter, range) = axis::split(typed, start)?;
        if range.contains(':') {
            return Err(axis::refusal(typed, "a search chooses its own values, so give no step"));
        }
        let (low, high) = axis::ends(typed, range, parameter, start)?;
        if low == high {
            return Err(axis::refusal(typed, "a search needs two different ends"));
        }
        let goals: Vec<&str> = match &goals[..] {
            [] => own.ok_or_else(|| unasked("--goal \"METRIC>=NUMBER\""))?.goals.clone(),
            goals => goals.iter().map(String::as_str).collect(),
        };
        let goals = goals.into_iter().map(|goal| Goal::parse(goal, model)).collect::<Result<_>>()?;
        let (is_whole, within) =
            (!start.settings.spec(parameter)?.default.is_f64(), within.unwrap_or((high - low) / 400.0));
        if !(within.is_finite() && within > 0.0) {
            return Err(Error::invalid("--within must be a number above 0"));
        }
        Tune::RUNS.contains(&tune.runs).ok_or_else(|| {
            Error::Invalid(format!("--runs must be from {} to {}", Tune::RUNS.start(), Tune::RUNS.end()))
        })?;
        Ok(Self { parameter, low, high, is_whole, goals, within, most_runs: tune.runs })
    }

    pub fn axis(&self) -> Axis {
        Axis { name: self.parameter.into(), values: [self.low, self.high].map(text::json_number).into() }
    }

    /// The decimal places that an answer is given to.
    pub fn decimals(&self) -> usize {
        if self.is_whole { 0 } else { (0.5 - self.within.log10()).ceil().clamp(0.0, 15.0) as usize }
    }

    /// A value that is short to type, and in range.
    pub fn rounded(&self, value: f64) -> f64 {
        text::tidied(value, self.decimals() + usize::from(!self.is_whole)).clamp(self.low, self.high)
    }

    /// The value so far along the range, from 0 to 1.
    pub fn along(&self, part: f64) -> f64 {
        self.rounded(self.low + (self.high - self.low) * part)
    }
}
