//! Means and their 95% intervals.

use statrs::distribution::{ContinuousCDF, StudentsT};

pub(super) const Z: f64 = 1.959_963_984_540_054;

/// Welford's running mean and variance. What is not a finite number is left out.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub runs: u64,
    sum: f64,
    centre: f64,
    /// The sum of squared deviations.
    pub squares: f64,
    /// Whether any value was neither 0 nor 1.
    pub is_graded: bool,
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
        }
    }

    pub fn merge(&mut self, other: &Self) {
        let (apart, runs) = (other.centre - self.centre, self.runs + other.runs);
        let share = other.runs as f64 / runs.max(1) as f64;
        self.squares += other.squares + apart * apart * self.runs as f64 * share;
        (self.runs, self.sum, self.centre) = (runs, self.sum + other.sum, self.centre + apart * share);
        self.is_graded |= other.is_graded;
    }

    /// From the plain sum, so that 19 of 20 is 0.95.
    pub fn mean(&self) -> f64 {
        self.sum / self.runs as f64
    }

    /// NaN for fewer than two values.
    pub fn sd(&self) -> f64 {
        if self.runs > 1 { (self.squares / (self.runs - 1) as f64).sqrt() } else { f64::NAN }
    }

    /// Wilson's for a share, and otherwise Student's.
    pub fn interval(&self, is_share: bool) -> (f64, f64) {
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
