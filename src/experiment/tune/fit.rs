//! Where a noisy response crosses a level, from the runs around the place.
//!
//! The response is taken to be straight there, or logistic if it is a share. Each candidate place is scored by the
//! best such curve through it, and the 95% interval holds those whose likelihood is not significantly below the best.

use crate::experiment::statistics::{Tally, Z};

const CANDIDATES: u32 = 150;

/// A place and its 95% interval.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

pub(super) struct Crossing<'a> {
    pub points: &'a [(f64, Tally)],
    pub level: f64,
    pub rises: bool,
    pub is_share: bool,
}

impl Crossing<'_> {
    /// Looks from `low` to `high`.
    pub fn estimate(&self, low: f64, high: f64) -> Estimate {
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
        let slack = if first < last { (place(1) - place(0)) / 2.0 } else { 0.0 };
        Estimate {
            value: (place(top_from) + place(top_to)) / 2.0,
            low: place(first) - slack,
            high: place(last) + slack,
        }
    }

    /// Each point's way from the candidate, positive where the response should be above the level.
    fn ways(&self, candidate: f64) -> impl Iterator<Item = (f64, &Tally)> {
        self.points
            .iter()
            .map(move |(value, tally)| (if self.rises { value - candidate } else { candidate - value }, tally))
    }

    fn straight(&self, candidate: f64) -> f64 {
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            self.ways(candidate).map(|(way, tally)| tally.runs as f64 * term(way, tally.mean() - self.level)).sum()
        };
        let slope = (sum(&|way, above| way * above) / sum(&|way, _| way * way)).max(0.0);
        let scatter: f64 = self.points.iter().map(|(_, tally)| tally.squares).sum();
        let residue = scatter + sum(&|way, above| (above - slope * way).powi(2));
        -(sum(&|_, _| 1.0) - 2.0).max(1.0) / 2.0 * residue.max(f64::MIN_POSITIVE).ln()
    }

    fn logistic(&self, candidate: f64, width: f64) -> f64 {
        let softplus = |x: f64| x.max(0.0) + (-x.abs()).exp().ln_1p();
        let score = |steepness: f64| -> f64 {
            let (slope, odds) = (steepness.exp() / width, (self.level / (1.0 - self.level)).ln());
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
