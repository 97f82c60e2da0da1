//! A goal, such as `survived>=0.95`, which speaks of a column's mean over runs.

use crate::{AnyModel, Error, Result, text};
use std::fmt;

#[derive(Clone)]
pub(super) struct Goal {
    pub name: String,
    /// Its place among a run's numbers.
    pub column: usize,
    pub level: f64,
    pub is_floor: bool,
}

impl Goal {
    pub fn parse(typed: &str, model: &AnyModel) -> Result<Self> {
        let refusal = |why: &str| Error::Invalid(format!("--goal {}: {why}", text::shortened(typed)));
        let parts = typed.split_once(">=").or_else(|| typed.split_once("<="));
        let (name, level) =
            parts.ok_or_else(|| refusal("write it as \"NAME>=NUMBER\" or \"NAME<=NUMBER\", in quotes"))?;
        let (mut names, level) =
            (model.quantities(), level.trim().parse().ok().filter(|level: &f64| level.is_finite()));
        let (column, level) = (
            text::find("column", name, &names)?,
            level.ok_or_else(|| refusal("it must end in a number, with a point for a fraction"))?,
        );
        let is_share = column
            .checked_sub(1)
            .and_then(|metric| model.0.metrics.get(metric))
            .is_some_and(|metric| metric.is_yes_or_no);
        if is_share && (level <= 0.0 || level >= 1.0) {
            return Err(refusal(
                "this is a share of runs, and no number of runs can show it to be 0 or 1: ask for 0.01 or 0.99",
            ));
        }
        Ok(Self { name: names.swap_remove(column), column, level, is_floor: typed.contains(">=") })
    }

    pub fn holds(&self, mean: f64) -> bool {
        if self.is_floor { mean >= self.level } else { mean <= self.level }
    }
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}{}", self.name, if self.is_floor { ">=" } else { "<=" }, self.level)
    }
}
