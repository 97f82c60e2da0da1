//! Draws from the usual distributions. Like all of the dice, they never change.

use super::{
    Dice, Vector,
    math::{exp, ln, ln_1p, ln_gamma},
};
use std::{collections::HashMap, ops::Range};

/// From this mean on, Hörmann's transformed rejection holds, and takes no longer for a larger one.
const LARGE_MEAN: f64 = 10.0;

impl Dice {
    /// A real number in the range, any as likely as another.
    #[inline]
    pub fn uniform(&mut self, range: Range<f64>) -> f64 {
        range.start + (range.end - range.start) * self.fraction()
    }

    /// A vector of length 1, at any angle.
    pub fn direction(&mut self) -> Vector {
        self.in_disc().unit()
    }

    fn in_disc(&mut self) -> Vector {
        loop {
            let point = Vector::new(self.uniform(-1.0..1.0), self.uniform(-1.0..1.0));
            if point != Vector::ZERO && point.length_squared() < 1.0 {
                return point;
            }
        }
    }

    /// From the normal distribution with this mean and standard deviation.
    #[track_caller]
    pub fn normal(&mut self, mean: f64, sd: f64) -> f64 {
        assert!(sd >= 0.0, "a standard deviation cannot be {sd}");
        // Marsaglia's polar method.
        let point = self.in_disc();
        mean + sd * point.x * (-2.0 * ln(point.length_squared()) / point.length_squared()).sqrt()
    }

    /// From the exponential distribution with this mean, which is 1 over its rate.
    #[track_caller]
    pub fn exponential(&mut self, mean: f64) -> f64 {
        assert!(mean >= 0.0, "the mean of an exponential draw cannot be {mean}");
        -mean * ln_1p(-self.fraction())
    }

    /// From the Poisson distribution with this mean, of at most a thousand million.
    #[track_caller]
    pub fn poisson(&mut self, mean: f64) -> u32 {
        assert!((0.0..=1e9).contains(&mean), "the mean of a Poisson draw must be from 0 to 1e9, not {mean}");
        if mean < LARGE_MEAN {
            return self.by_inversion(exp(-mean), |count| mean / (count + 1.0));
        }
        let b = 0.931 + 2.53 * mean.sqrt();
        let hat = Hat { a: 0.02483 * b - 0.059, b, centre: mean + 0.43, squeeze: 0.9277 - 3.6224 / (b - 2.0) };
        let scale = ln(1.1239 + 1.1328 / (b - 3.4));
        self.by_rejection(hat, u32::MAX, |count| count * ln(mean) - mean - ln_gamma(count + 1.0) - scale)
    }

    /// How many of so many trials succeed, each with this probability.
    #[track_caller]
    pub fn binomial(&mut self, trials: u32, probability: f64) -> u32 {
        assert!((0.0..=1.0).contains(&probability), "a probability must be from 0 to 1, not {probability}");
        if probability > 0.5 {
            return trials - self.binomial(trials, 1.0 - probability);
        }
        let (all, odds) = (f64::from(trials), probability / (1.0 - probability));
        if all * probability < LARGE_MEAN {
            return self.by_inversion(exp(all * ln_1p(-probability)), |count| odds * (all - count) / (count + 1.0));
        }
        let (sd, mode) = ((all * probability * (1.0 - probability)).sqrt(), ((all + 1.0) * probability).floor());
        let b = 1.15 + 2.53 * sd;
        let a = 0.0248 * b - 0.0873 + 0.01 * probability;
        let hat = Hat { a, b, centre: all * probability + 0.5, squeeze: 0.92 - 4.2 / b };
        let ln_weight = |count: f64| count * ln(odds) - ln_gamma(count + 1.0) - ln_gamma(all - count + 1.0);
        self.by_rejection(hat, trials, |count| ln_weight(count) - ln_weight(mode) - ln((2.83 + 5.1 / b) * sd))
    }

    /// A count, given the chance of 0 and the ratio of each chance to the one before it.
    fn by_inversion(&mut self, mut chance: f64, ratio: impl Fn(f64) -> f64) -> u32 {
        let (mut left, mut count) = (self.fraction(), 0);
        loop {
            (left, chance) = (left - chance, chance * ratio(count.into()));
            if left < 0.0 || chance == 0.0 {
                return count;
            }
            count += 1;
        }
    }

    fn by_rejection(&mut self, Hat { a, b, centre, squeeze }: Hat, most: u32, ln_height: impl Fn(f64) -> f64) -> u32 {
        loop {
            let (across, up) = (self.uniform(-0.5..0.5), self.fraction());
            let margin = 0.5 - across.abs();
            let count = ((2.0 * a / margin + b) * across + centre).floor();
            if (0.0..=most.into()).contains(&count)
                && (margin >= 0.07 && up <= squeeze || ln(up / (a / (margin * margin) + b)) <= ln_height(count))
            {
                return count as u32;
            }
        }
    }

    /// The place of one of the weights, each as likely as it is heavy, or `None` if all are 0. It draws once.
    #[track_caller]
    pub fn weighted(&mut self, weights: impl IntoIterator<Item = f64, IntoIter: Clone>) -> Option<usize> {
        let (weights, mut total) = (weights.into_iter(), 0.0);
        for weight in weights.clone() {
            total += weight;
            assert!(weight >= 0.0 && total < f64::INFINITY, "a weight must be finite and not negative, not {weight}");
        }
        let (mut left, mut picked) = (self.fraction() * total, None);
        for (place, weight) in weights.enumerate().filter(|&(_, weight)| weight > 0.0) {
            (left, picked) = (left - weight, Some(place));
            if left < 0.0 {
                break;
            }
        }
        picked
    }

    /// So many of the items, none twice, in a random order; or all, if they are fewer. It draws once for each.
    pub fn sample<T: Copy>(&mut self, items: &[T], count: u32) -> Vec<T> {
        self.distinct_below(items.len() as u32, count).into_iter().map(|place| items[place as usize]).collect()
    }

    /// A [sample](Dice::sample) of the numbers below `end`.
    pub fn distinct_below(&mut self, end: u32, count: u32) -> Vec<u32> {
        // The first steps of a shuffle, keeping only the places that it has changed.
        let mut moved = HashMap::new();
        let mut draw = |next: u32| {
            let (place, displaced) = (next + self.below(end - next), moved.remove(&next).unwrap_or(next));
            if place == next { displaced } else { moved.insert(place, displaced).unwrap_or(place) }
        };
        (0..count.min(end)).map(&mut draw).collect()
    }
}

/// The function that a rejection samples under, with the letters of Hörmann's two papers of 1993.
struct Hat {
    a: f64,
    b: f64,
    centre: f64,
    squeeze: f64,
}
