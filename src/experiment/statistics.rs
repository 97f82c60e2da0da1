//! Means and their 95% intervals.

use crate::{pictures::Point, text};
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};
use std::fmt;

pub(super) const Z: f64 = 1.959_963_984_540_054;

/// A column's mean over some runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistics {
    /// The runs that gave a finite number.
    pub runs: u64,
    /// Their mean.
    pub mean: f64,
    /// Their standard deviation, which for one run is NaN.
    pub sd: f64,
    /// The lower end of the mean's 95% interval.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

/// A number with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The best value.
    pub value: f64,
    /// The lower end of the interval.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

impl Estimate {
    pub(super) fn point(self, x: f64) -> Point {
        Point { x, y: self.value, band: Some((self.low, self.high)) }
    }

    pub(super) fn json(self) -> serde_json::Value {
        serde_json::json!({ "value": text::json_number(self.value), "interval": ([self.low, self.high].map(text::json_number)) })
    }

    /// With as many decimal places as the interval calls for, or `None` if it has no width.
    fn digits(self) -> Option<[String; 3]> {
        let (all, width) = ([self.value, self.low, self.high], self.high - self.low);
        let decimals = (1.0 - width.log10().floor()).clamp(0.0, 9.0) as usize;
        let decimals = if all.iter().all(|number| number.fract() == 0.0) { 0 } else { decimals };
        (width > 0.0).then(|| all.map(|number| format!("{:.decimals$}", text::tidied(number, decimals))))
    }

    pub(super) fn in_words(self) -> String {
        let words = |[value, low, high]: [String; 3]| format!("{value} (95% interval {low} to {high})");
        self.digits().map_or_else(|| text::rounded(self.value), words)
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.digits() {
            Some([value, low, high]) => write!(f, "{value} [{low}, {high}]"),
            None => f.write_str(&text::rounded(self.value)),
        }
    }
}

impl Statistics {
    pub(super) fn estimate(self) -> Estimate {
        Estimate { value: self.mean, low: self.low, high: self.high }
    }

    pub(super) fn point(self, x: f64) -> Point {
        self.estimate().point(x)
    }

    pub(super) fn in_words(self) -> String {
        self.estimate().in_words()
    }

    pub(super) fn json(self) -> serde_json::Value {
        let [mean, sd, low, high] = [self.mean, self.sd, self.low, self.high].map(text::json_number);
        serde_json::json!({ "runs": self.runs, "mean": mean, "sd": sd, "low": low, "high": high })
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.estimate().fmt(f)
    }
}

/// What a column's mean can be.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    /// Whether it is a share of runs.
    is_share: bool,
    least: f64,
    most: f64,
}

impl Scale {
    /// So many values on one side of 0 would come by chance less often than an interval may miss.
    const TELLING: u64 = 6;

    /// Where a type gives no bounds, a column with no negative value has none, and one within 0 and 1 stays there.
    pub fn new(is_share: bool, [least, most]: [Option<f64>; 2], all: &Tally) -> Self {
        let seems_positive = least.is_none() && all.runs >= Self::TELLING && !all.has_negative;
        let least = least.or(seems_positive.then_some(0.0)).unwrap_or(f64::NEG_INFINITY);
        Self {
            is_share,
            least,
            most: most.or((seems_positive && !all.has_above_one).then_some(1.0)).unwrap_or(f64::INFINITY),
        }
    }

    /// For values that are not known to be 0 or 1 at every tick.
    pub fn share_if(self, is_share: bool) -> Self {
        Self { is_share, ..self }
    }
}

/// Welford's running mean and variance. What is not a finite number is left out.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub runs: u64,
    sum: f64,
    centre: f64,
    /// The sum of squared deviations.
    pub squares: f64,
    /// Whether any value was neither 0 nor 1.
    pub is_graded: bool,
    has_negative: bool,
    has_above_one: bool,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, value: f64) {
        if value.is_finite() {
            let before = value - self.centre;
            self.runs += 1;
            self.sum += value;
            self.centre += before / self.runs as f64;
            self.squares += before * (value - self.centre);
            self.is_graded |= value != 0.0 && value != 1.0;
            self.has_negative |= value < 0.0;
            self.has_above_one |= value > 1.0;
        }
    }

    pub fn merge(&mut self, other: &Self) {
        let (apart, runs) = (other.centre - self.centre, self.runs + other.runs);
        let share = other.runs as f64 / runs.max(1) as f64;
        self.squares += other.squares + apart * apart * self.runs as f64 * share;
        (self.runs, self.sum, self.centre) = (runs, self.sum + other.sum, self.centre + apart * share);
        self.is_graded |= other.is_graded;
        self.has_negative |= other.has_negative;
        self.has_above_one |= other.has_above_one;
    }

    /// From the plain sum, so that 19 of 20 is 0.95.
    pub fn mean(&self) -> f64 {
        self.sum / self.runs as f64
    }

    /// NaN for fewer than two values.
    pub fn sd(&self) -> f64 {
        if self.runs > 1 { (self.squares / (self.runs - 1) as f64).sqrt() } else { f64::NAN }
    }

    pub fn statistics(&self, scale: Scale) -> Statistics {
        let (low, high) = self.interval(scale.is_share);
        let within = |end: f64| {
            if end < scale.least {
                scale.least
            } else if end > scale.most {
                scale.most
            } else {
                end
            }
        };
        Statistics { runs: self.runs, mean: self.mean(), sd: self.sd(), low: within(low), high: within(high) }
    }

    /// For differences between the two runs of pairs. Where each run gives yes or no, the interval is Agresti and Min's,
    /// which has a width even if no pair differed.
    pub fn paired(&self, is_yes_or_no: bool) -> Statistics {
        let (pairs, discordant) = (self.runs as f64 + 2.0, (self.squares + self.sum * self.mean()).round() + 1.0);
        let (middle, half) = (self.sum / pairs, Z * (discordant - self.sum * self.sum / pairs).sqrt() / pairs);
        let (low, high) =
            if is_yes_or_no { ((middle - half).max(-1.0), (middle + half).min(1.0)) } else { self.interval(false) };
        Statistics { runs: self.runs, mean: self.mean(), sd: self.sd(), low, high }
    }

    /// The chance of a mean as far above a level as this one, or else as far below, if the true mean were at it.
    pub fn p_value(&self, level: f64, is_above: bool, is_share: bool) -> f64 {
        if is_share {
            let (chance, times) = if is_above { (1.0 - level, self.runs as f64 - self.sum) } else { (level, self.sum) };
            return Binomial::new(chance, self.runs).map_or(1.0, |runs| runs.cdf(times as u64));
        }
        let t = (level - self.mean()) / self.sd() * (self.runs as f64).sqrt() * if is_above { 1.0 } else { -1.0 };
        match StudentsT::new(0.0, 1.0, self.runs as f64 - 1.0) {
            Ok(student) if t.is_finite() => student.cdf(t),
            _ => f64::from(t != f64::NEG_INFINITY),
        }
    }

    /// Wilson's for a share, and otherwise Student's.
    fn interval(&self, is_share: bool) -> (f64, f64) {
        let (runs, mean) = (self.runs as f64, self.mean());
        if is_share {
            let (middle, half) =
                (mean + Z * Z / (2.0 * runs), Z * (mean * (1.0 - mean) / runs + Z * Z / (4.0 * runs * runs)).sqrt());
            let scale = 1.0 + Z * Z / runs;
            return (
                if mean == 0.0 { 0.0 } else { (middle - half) / scale },
                if mean == 1.0 { 1.0 } else { (middle + half) / scale },
            );
        }
        let half = student(self.runs) * self.sd() / runs.sqrt();
        (mean - half, mean + half)
    }
}

/// The latest answer is kept, since nearly every row of a table asks the same.
fn student(runs: u64) -> f64 {
    thread_local!(static LATEST: std::cell::Cell<(u64, f64)> = const { std::cell::Cell::new((0, f64::NAN)) });
    if LATEST.get().0 != runs {
        // With this many runs a first-order correction is exact to seven digits.
        let exact = || StudentsT::new(0.0, 1.0, runs as f64 - 1.0).map_or(f64::NAN, |t| t.inverse_cdf(0.975));
        LATEST.set((runs, if runs > 10_000 { Z + (Z * Z * Z + Z) / (4.0 * (runs - 1) as f64) } else { exact() }));
    }
    LATEST.get().1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rounded(values: impl IntoIterator<Item = f64>, is_share: bool) -> String {
        let mut tally = Tally::default();
        values.into_iter().for_each(|value| tally.add(value));
        format!("{:.4?}", tally.interval(is_share))
    }

    #[test]
    fn intervals_are_those_of_the_textbooks() {
        assert_eq!(rounded((0..10).map(|run| f64::from(run < 8)), true), "(0.4902, 0.9433)");
        assert_eq!(rounded([0.0; 20], true), "(0.0000, 0.1611)");
        assert_eq!(rounded([1.0, 2.0, 3.0, 4.0, 5.0], false), "(1.0368, 4.9632)");
        assert_eq!(rounded([7.0], false), "(NaN, NaN)");
    }
}
