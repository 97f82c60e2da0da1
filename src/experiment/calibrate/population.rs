//! Approximate Bayesian computation by sequential Monte Carlo, in the unit cube.
//!
//! The population is the runs so far that came nearest to the data. Each generation is proposed around it, and each member
//! is weighted by the prior over the mixture of all the proposals. At the end a regression takes out what distance is left.

use super::matrix::{Cholesky, Weighted, dot};
use crate::{Dice, Distribution, experiment::span::sobol, math};

/// The members that a proposal is centred on.
const CENTRES: usize = 150;

pub(super) struct Particle {
    pub point: Vec<f64>,
    /// Each of the run's summaries, less the data's.
    pub misses: Vec<f64>,
    /// Breaks ties, so that no generation is favoured.
    pub lot: f64,
}

struct Proposal {
    spread: Cholesky,
    centres: Vec<Vec<f64>>,
    whitened: Vec<Vec<f64>>,
    /// With those that fell outside the cube.
    draws: f64,
}

impl Proposal {
    fn density(&self, point: &[f64]) -> f64 {
        let white = self.spread.whiten(point.iter().copied());
        let scale = -self.spread.ln_determinant() - white.len() as f64 * math::ln(std::f64::consts::TAU) / 2.0;
        let square = |centre: &Vec<f64>| centre.iter().zip(&white).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
        self.whitened.iter().map(|centre| math::exp(scale - square(centre) / 2.0)).sum::<f64>() / CENTRES as f64
    }
}

pub(super) struct Population {
    size: usize,
    dimensions: usize,
    seed: u64,
    pub dice: Dice,
    members: Vec<Particle>,
    /// How much each summary varies among the latest runs, which makes them comparable.
    scales: Vec<f64>,
    /// How many points have been drawn from the prior.
    from_prior: u64,
    proposals: Vec<Proposal>,
}

/// Points of the cube, with weights that add up to 1.
pub(super) struct Posterior {
    pub points: Vec<Vec<f64>>,
    pub weights: Vec<f64>,
}

impl Posterior {
    pub fn weighted(&self) -> Weighted<'_> {
        Weighted { rows: self.points.iter().map(Vec::as_slice).collect(), weights: &self.weights }
    }

    /// So many of its points, each about as often as it is heavy.
    pub fn resampled(&self, count: usize) -> Vec<Vec<f64>> {
        let (mut place, mut below) = (0, self.weights[0]);
        let pick = |nth: usize| {
            while below < (nth as f64 + 0.5) / count as f64 && place + 1 < self.weights.len() {
                place += 1;
                below += self.weights[place];
            }
            self.points[place].clone()
        };
        (0..count).map(pick).collect()
    }
}

impl Population {
    pub fn new(size: usize, dimensions: usize, summaries: usize, seed: u64) -> Self {
        let (members, proposals, dice) = (Vec::new(), Vec::new(), Dice::new(!seed));
        Self { size, dimensions, seed, dice, members, scales: vec![1.0; summaries], from_prior: 0, proposals }
    }

    /// Whether enough runs have given numbers to go on with.
    pub fn is_viable(&self) -> bool {
        self.members.len() >= 10
    }

    /// From the latest proposal, or from the prior before there is one.
    pub fn draw(&mut self) -> Vec<f64> {
        let Some(proposal) = self.proposals.last_mut() else {
            self.from_prior += 1;
            return (0..self.dimensions).map(|dimension| sobol(self.from_prior - 1, dimension, self.seed)).collect();
        };
        loop {
            proposal.draws += 1.0;
            let centre = &proposal.centres[self.dice.below(CENTRES as u32) as usize];
            let normal = Vec::from_iter((0..self.dimensions).map(|_| self.dice.normal(0.0, 1.0)));
            let point = Vec::from_iter(proposal.spread.correlate(&normal).zip(centre).map(|(step, from)| from + step));
            if point.iter().all(|part| (0.0..1.0).contains(part)) {
                return point;
            }
        }
    }

    /// Keeps the nearest of its members and these.
    pub fn admit(&mut self, mut newcomers: Vec<Particle>) {
        newcomers.retain(|particle| particle.misses.iter().all(|miss| miss.is_finite()));
        for (summary, scale) in self.scales.iter_mut().enumerate() {
            let misses = || newcomers.iter().map(|particle| particle.misses[summary]).collect::<Distribution>();
            let spreads = [(misses().quantile(0.75) - misses().quantile(0.25)) / 1.35, misses().sd()];
            *scale = spreads.into_iter().find(|&spread| spread > 1e-12 * misses().mean().abs()).unwrap_or(*scale);
        }
        self.members.extend(newcomers);
        let distance =
            |it: &Particle| it.misses.iter().zip(&self.scales).map(|(miss, scale)| (miss / scale).powi(2)).sum::<f64>();
        self.members.sort_by_cached_key(|particle| (distance(particle).to_bits(), particle.lot.to_bits()));
        self.members.truncate(self.size);
    }

    fn as_it_is(&self) -> Posterior {
        let proposed = |point: &[f64]| self.proposals.iter().map(|it| it.draws * it.density(point)).sum::<f64>();
        let weights =
            Vec::from_iter(self.members.iter().map(|it| 1.0 / (self.from_prior as f64 + proposed(&it.point))));
        let (total, points) = (weights.iter().sum::<f64>(), self.members.iter().map(|it| it.point.clone()).collect());
        Posterior { points, weights: weights.iter().map(|weight| weight / total).collect() }
    }

    pub fn begin_generation(&mut self) {
        let posterior = self.as_it_is();
        // Narrower steps in more dimensions, or most would leave the cube.
        let (mut covariances, narrowing) =
            (posterior.weighted().covariances(), (3.0 / self.dimensions as f64).min(1.0));
        covariances.iter_mut().flatten().for_each(|covariance| *covariance *= narrowing);
        let (spread, centres) = (Cholesky::of(covariances), posterior.resampled(CENTRES));
        let whitened = centres.iter().map(|centre| spread.whiten(centre.iter().copied())).collect();
        self.proposals.push(Proposal { spread, centres, whitened, draws: 0.0 });
    }

    /// Each member is moved to where a linear regression says that it would have met the data, if the data lie among the
    /// members' summaries. What the regression does not know widens the result.
    pub fn posterior(&self) -> Posterior {
        let mut posterior = self.as_it_is();
        let weights = posterior.weights.clone();
        let scaled =
            |it: &Particle| Vec::from_iter(it.misses.iter().zip(&self.scales).map(|(miss, scale)| miss / scale));
        let misses = Vec::from_iter(self.members.iter().map(scaled));
        let misses = Weighted { rows: misses.iter().map(Vec::as_slice).collect(), weights: &weights };
        let (means, spread) = (misses.means(), Cholesky::of(misses.covariances()));
        let whiten = |row: &[f64]| spread.whiten(row.iter().zip(&means).map(|(miss, mean)| miss - mean));
        let (white, data) =
            (Vec::from_iter(misses.rows.iter().map(|row| whiten(row))), whiten(&vec![0.0; means.len()]));
        let (effective, terms, leverage) =
            (1.0 / dot(&weights, &weights), means.len() as f64 + 1.0, 1.0 + dot(&data, &data));
        if effective < 2.0 * terms || leverage > 20.0 + 4.0 * terms {
            return posterior;
        }
        let widening = ((effective + leverage) / (effective - terms)).sqrt();
        for (dimension, mean) in posterior.weighted().means().into_iter().enumerate() {
            let off = Vec::from_iter(posterior.points.iter().map(|point| point[dimension] - mean));
            let slopes = Vec::from_iter((0..means.len()).map(|term| misses.mean(|row| white[row][term] * off[row])));
            for (row, point) in posterior.points.iter_mut().enumerate() {
                let residual = off[row] - dot(&slopes, &white[row]);
                point[dimension] = (mean + dot(&slopes, &data) + widening * residual).clamp(0.0, 1.0);
            }
        }
        posterior
    }
}
