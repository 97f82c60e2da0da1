//! The part of a column that is a polynomial in each parameter, and in each pair of them.
//!
//! Its variance is known exactly, so only what is left has to be estimated from the runs. That is a control variate: a poor
//! trend widens the intervals, and biases nothing.

use super::{BASE, MOVED, Sample};
use crate::experiment::statistics::Tally;

const DEGREE: usize = 10;
/// Pairs have terms up to this degree, if there are enough blocks and not too many parameters.
const PAIR_DEGREE: usize = 5;
const PAIR_BLOCKS: u64 = 128;
const PAIR_PARAMETERS: usize = 12;
/// A term is kept if it is so many standard errors from 0. Pairs have more terms, and so more that chance could favour.
const CLEAR: f64 = 3.5;
const PAIR_CLEAR: f64 = 4.0;

/// Legendre's polynomials from degree 1 on, each with a variance of 1 over 0 to 1.
pub(super) type Polynomials = [f64; DEGREE];

pub(super) fn polynomials(part: f64) -> Polynomials {
    let (x, mut before, mut last) = (2.0 * part - 1.0, 0.0, 1.0);
    std::array::from_fn(|place| {
        let n = place as f64;
        (before, last) = (last, ((2.0 * n + 1.0) * x * last - n * before) / (n + 1.0));
        last * (2.0 * n + 3.0).sqrt()
    })
}

/// A block's runs of one column, with the polynomials of each parameter at A and at B.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub sample: &'a Sample,
    pub polynomials: &'a [[Polynomials; 2]],
    pub values: &'a [f64],
}

/// A parameter, and the place of one of its polynomials.
type Factor = (usize, usize);

#[derive(Clone, Copy)]
struct Term {
    one: Factor,
    other: Option<Factor>,
    weight: f64,
}

impl Block<'_> {
    /// At A, and at B.
    fn ends(&self, (parameter, degree): Factor) -> [f64; 2] {
        self.polynomials[parameter].each_ref().map(|all| all[degree])
    }
}

impl Term {
    fn at(&self, block: Block, place: usize) -> f64 {
        let factor = |factor: Factor| block.ends(factor)[usize::from(block.sample.is_moved(place, factor.0))];
        self.weight * factor(self.one) * self.other.map_or(1.0, factor)
    }

    /// Its polynomial times what is left of each run, averaged so that each of its values counts alike.
    fn covariance(&self, block: Block, left: &[f64]) -> f64 {
        let (sum, runs, last) = (left.iter().sum::<f64>(), left.len() as f64, left[left.len() - 1]);
        let ([a, b], moved) = (block.ends(self.one), left[MOVED + self.one.0]);
        let Some(other) = self.other else {
            return (a * (sum - moved - last) / (runs - 2.0) + b * (moved + last) / 2.0) / 2.0;
        };
        let ([other_a, other_b], other_moved) = (block.ends(other), left[MOVED + other.0]);
        let unmoved = (sum - moved - other_moved - last) / (runs - 3.0);
        (other_a * (a * unmoved + b * moved) + other_b * (a * other_moved + b * last)) / 4.0
    }
}

pub(super) struct Trend {
    mean: f64,
    terms: Vec<Term>,
}

impl Trend {
    /// With every term at 0.
    pub fn flat(parameters: usize, blocks: u64, mean: f64) -> Self {
        let factors =
            |below: usize, degrees| (0..below).flat_map(move |own| (0..degrees).map(move |degree| (own, degree)));
        let alone = factors(parameters, DEGREE).map(|one| Term { one, other: None, weight: 0.0 });
        let paired =
            factors(parameters, PAIR_DEGREE).filter(|_| blocks >= PAIR_BLOCKS && parameters <= PAIR_PARAMETERS);
        let paired = paired.flat_map(|one| {
            factors(one.0, PAIR_DEGREE).map(move |other| Term { one, other: Some(other), weight: 0.0 })
        });
        Self { mean, terms: alone.chain(paired).collect() }
    }

    fn kept(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| term.weight != 0.0)
    }

    /// What is left of each run.
    pub fn left(&self, block: Block) -> Vec<f64> {
        let mut left = Vec::from_iter(block.values.iter().map(|value| value - self.mean));
        self.kept()
            .for_each(|term| left.iter_mut().enumerate().for_each(|(place, left)| *left -= term.at(block, place)));
        left
    }

    /// For each parameter, what a block says of the variance that its own terms add to that of what is left, and the
    /// same for its pairs.
    pub fn variances(&self, block: Block, left: &[f64]) -> Vec<[f64; 2]> {
        let mut variances = vec![[0.0; 2]; block.polynomials.len()];
        for term in self.kept() {
            let variance = term.weight * (term.weight + 2.0 * term.covariance(block, left));
            let parameters = [term.one].into_iter().chain(term.other).map(|factor| factor.0);
            parameters.for_each(|parameter| variances[parameter][usize::from(term.other.is_some())] += variance);
        }
        variances
    }
}

/// One pass over the runs, which improves a trend by what it leaves.
pub(super) struct Fitting {
    trend: Trend,
    mean: Tally,
    /// By term.
    corrections: Vec<Tally>,
}

impl Fitting {
    pub fn new(trend: Trend) -> Self {
        Self { corrections: vec![Tally::default(); trend.terms.len()], trend, mean: Tally::default() }
    }

    pub fn add(&mut self, block: Block) {
        let left = self.trend.left(block);
        self.mean.add((left[BASE] + left[left.len() - 1]) / 2.0);
        self.corrections
            .iter_mut()
            .zip(&self.trend.terms)
            .for_each(|(tally, term)| tally.add(term.covariance(block, &left)));
    }

    pub fn finish(mut self) -> Trend {
        self.trend.mean += self.mean.mean();
        for (term, tally) in self.trend.terms.iter_mut().zip(&self.corrections) {
            let (corrected, clear) =
                (term.weight + tally.mean(), if term.other.is_some() { PAIR_CLEAR } else { CLEAR });
            term.weight =
                if corrected.abs() > clear * tally.sd() / (tally.runs as f64).sqrt() { corrected } else { 0.0 };
        }
        self.trend
    }
}
