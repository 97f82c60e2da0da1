//! The part of a column that is a smooth function of each parameter by itself.
//!
//! Its variance is known exactly, so only what is left has to be estimated from the runs. That is a control variate: a poor
//! trend widens the intervals, and biases nothing.

use super::{BASE, Sample};
use crate::experiment::statistics::Tally;

const DEGREE: usize = 10;
/// A term is kept if it is so many standard errors from 0.
const CLEAR: f64 = 3.5;

/// Legendre's polynomials from degree 1 on, each with a variance of 1 over 0 to 1.
pub(super) type Terms = [f64; DEGREE];

pub(super) fn terms(part: f64) -> Terms {
    let (x, mut before, mut last) = (2.0 * part - 1.0, 0.0, 1.0);
    std::array::from_fn(|place| {
        let n = place as f64;
        (before, last) = (last, ((2.0 * n + 1.0) * x * last - n * before) / (n + 1.0));
        last * (2.0 * n + 3.0).sqrt()
    })
}

/// A block's runs of one column, with the terms of each parameter at A and at B.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub sample: &'a Sample,
    pub terms: &'a [[Terms; 2]],
    pub values: &'a [f64],
}

#[derive(Clone)]
pub(super) struct Trend {
    pub mean: f64,
    /// By parameter.
    weights: Vec<Terms>,
}

impl Trend {
    pub fn flat(parameters: usize, mean: f64) -> Self {
        Self { mean, weights: vec![[0.0; DEGREE]; parameters] }
    }

    pub fn variance(&self, parameter: usize) -> f64 {
        self.weights[parameter].iter().map(|weight| weight * weight).sum()
    }

    /// Each parameter's part at A and at B, and what is left of each run.
    pub fn split(&self, block: Block) -> (Vec<[f64; 2]>, Vec<f64>) {
        let part = |weights: &Terms, terms: &Terms| weights.iter().zip(terms).map(|(a, b)| a * b).sum::<f64>();
        let parts = self
            .weights
            .iter()
            .zip(block.terms)
            .map(|(weights, ends)| ends.each_ref().map(|terms| part(weights, terms)));
        let parts = Vec::from_iter(parts);
        let trend = |place| {
            parts
                .iter()
                .enumerate()
                .map(|(own, ends)| ends[usize::from(block.sample.is_moved(place, own))])
                .sum::<f64>()
        };
        let left = block.values.iter().enumerate().map(|(place, value)| value - self.mean - trend(place)).collect();
        (parts, left)
    }
}

/// A parameter's terms times what is left, averaged so that its values at A and at B count alike.
pub(super) fn covariance(block: Block, parameter: usize, left: &[f64], [at_a, at_b]: [f64; 2]) -> f64 {
    let (moved, last) = (left[super::MOVED + parameter], left[left.len() - 1]);
    let unmoved = left.iter().enumerate().filter(|(place, _)| !block.sample.is_moved(*place, parameter));
    (at_a * unmoved.map(|(_, left)| left).sum::<f64>() / (left.len() - 2) as f64 + at_b * (moved + last) / 2.0) / 2.0
}

/// One pass over the runs, which improves a trend by what it leaves.
pub(super) struct Fitting {
    trend: Trend,
    mean: Tally,
    /// By parameter and term.
    corrections: Vec<[Tally; DEGREE]>,
}

impl Fitting {
    pub fn new(trend: Trend) -> Self {
        Self { corrections: vec![Default::default(); trend.weights.len()], trend, mean: Tally::default() }
    }

    pub fn add(&mut self, block: Block) {
        let (_, left) = self.trend.split(block);
        self.mean.add((left[BASE] + left[left.len() - 1]) / 2.0);
        for (parameter, (tallies, [at_a, at_b])) in self.corrections.iter_mut().zip(block.terms).enumerate() {
            let ends = [[1.0, 0.0], [0.0, 1.0]].map(|unit| covariance(block, parameter, &left, unit));
            tallies
                .iter_mut()
                .zip(at_a.iter().zip(at_b))
                .for_each(|(tally, (a, b))| tally.add(a * ends[0] + b * ends[1]));
        }
    }

    pub fn finish(mut self) -> Trend {
        self.trend.mean += self.mean.mean();
        for (weight, tally) in self.trend.weights.as_flattened_mut().iter_mut().zip(self.corrections.as_flattened()) {
            let corrected = *weight + tally.mean();
            *weight = if corrected.abs() > CLEAR * tally.sd() / (tally.runs as f64).sqrt() { corrected } else { 0.0 };
        }
        self.trend
    }
}
