//! Where a noisy response crosses a level, from the runs around the place.
//!
//! The response is taken to be straight there, or logistic if it is a share. Each candidate place is scored by the
//! best such curve through it, and the 95% interval holds those whose likelihood is not significantly below the best.
//! Where even the best curve does not fit, as at a step, the place is only bracketed by runs that are clear either way.

use super::Estimate;
use super::Goal;
use crate::experiment::statistics::{Tally, Z};

const CANDIDATES: u32 = 150;

pub(super) struct Crossing<'a> {
    pub points: &'a [(f64, Tally)],
    pub goal: &'a Goal,
    /// Whether the goal holds above the place.
    pub opens: bool,
    pub is_share: bool,
}

impl Crossing<'_> {
    /// Looks from `low` to `high`. If no curve fits, the estimate is a bracket and comes as an error.
    pub fn estimate(&self, low: f64, high: f64) -> Result<Estimate, Estimate> {
        let place = |nth: u32| low + (high - low) * f64::from(nth) / f64::from(CANDIDATES);
        let scores: Vec<f64> = (0..=CANDIDATES)
            .map(|nth| if self.is_share { self.logistic(place(nth), high - low) } else { self.straight(place(nth)) })
            .collect();
        let best = scores.iter().copied().fold(f64::MIN, f64::max);
        let ends = |slack: f64| {
            let mut within = (0..).zip(&scores).filter(|(_, score)| **score >= best - slack).map(|(nth, _)| nth);
            within.next().map_or((0, CANDIDATES), |first| (first, within.last().unwrap_or(first)))
        };
        let ((first, last), (top_from, top_to)) = (ends(Z * Z / 2.0), ends(1e-6));
        // The interval ends somewhere between two candidates.
        let slack = (place(1) - place(0)) / 2.0;
        let value = (place(top_from) + place(top_to)) / 2.0;
        let estimate = Estimate { value, low: place(first) - slack, high: place(last) + slack };
        if self.fits(value, best) { Ok(estimate) } else { Err(self.bracket(low, high)) }
    }

    /// The variance of one run.
    fn noise(&self) -> f64 {
        let (squares, freedom) =
            self.points.iter().fold((0.0, 0), |sum, (_, tally)| (sum.0 + tally.squares, sum.1 + tally.runs - 1));
        if self.is_share { self.goal.level * (1.0 - self.goal.level) } else { squares / freedom.max(1) as f64 }
    }

    /// Whether the points' means lie as near to the best curve as noise would leave them.
    fn fits(&self, value: f64, score: f64) -> bool {
        let freedom = self.points.len().saturating_sub(2).max(1) as f64;
        let most = freedom + 3.0 * (2.0 * freedom).sqrt();
        if !self.is_share {
            return self.misfit(value) < most * self.noise();
        }
        let term = |share: f64| if share > 0.0 { share * share.ln() } else { 0.0 };
        let perfect: f64 = self
            .points
            .iter()
            .map(|(_, tally)| tally.runs as f64 * (term(tally.mean()) + term(1.0 - tally.mean())))
            .sum();
        2.0 * (perfect - score) < most
    }

    fn bracket(&self, low: f64, high: f64) -> Estimate {
        let is_clear = |tally: &Tally| {
            (tally.mean() - self.goal.level).powi(2) * tally.runs as f64 >= 2.5f64.powi(2) * self.noise()
        };
        let clear = |is_above| {
            let points = self
                .points
                .iter()
                .filter(move |(_, tally)| is_clear(tally) && (self.goal.holds(tally.mean()) == self.opens) == is_above);
            points.map(|point| point.0)
        };
        let (below, above) = (clear(false).fold(low, f64::max), clear(true).fold(high, f64::min));
        // The end at which the goal fails is not itself in doubt.
        let (low, high, hair) = (below.min(above), below.max(above), 1e-4 * (above - below).abs().min(1.0));
        let (low, high) = if self.opens { (low + hair, high) } else { (low, high - hair) };
        Estimate { value: (low + high) / 2.0, low, high }
    }

    /// Each point's way from the candidate, positive where the response should be above the level.
    fn ways(&self, candidate: f64) -> impl Iterator<Item = (f64, &Tally)> {
        self.points.iter().map(move |(value, tally)| {
            (if self.opens == self.goal.is_floor { value - candidate } else { candidate - value }, tally)
        })
    }

    /// The squares by which the means miss the best line through a candidate.
    fn misfit(&self, candidate: f64) -> f64 {
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            self.ways(candidate).map(|(way, tally)| tally.runs as f64 * term(way, tally.mean() - self.goal.level)).sum()
        };
        let slope = (sum(&|way, above| way * above) / sum(&|way, _| way * way)).max(0.0);
        sum(&|way, above| (above - slope * way).powi(2))
    }

    fn straight(&self, candidate: f64) -> f64 {
        let (runs, scatter) =
            self.points.iter().fold((0.0, 0.0), |sum, (_, tally)| (sum.0 + tally.runs as f64, sum.1 + tally.squares));
        -(runs - 2.0f64).max(1.0) / 2.0 * (scatter + self.misfit(candidate)).max(f64::MIN_POSITIVE).ln()
    }

    fn logistic(&self, candidate: f64, width: f64) -> f64 {
        let softplus = |x: f64| x.max(0.0) + (-x.abs()).exp().ln_1p();
        let score = |steepness: f64| -> f64 {
            let (slope, odds) = (steepness.exp() / width, (self.goal.level / (1.0 - self.goal.level)).ln());
            let term = |odds: f64, share: f64| -share * softplus(-odds) - (1.0 - share) * softplus(odds);
            self.ways(candidate).map(|(way, tally)| tally.runs as f64 * term(odds + slope * way, tally.mean())).sum()
        };
        // The score has one peak in the slope, so thirds find it.
        let (mut low, mut high) = (-5.0, 12.0);
        for _ in 0..18 {
            let third = (high - low) / 3.0;
            if score(low + third) < score(high - third) - 1e-12 { low += third } else { high -= third }
        }
        score((low + high) / 2.0)
    }
}
