//! A number for each of some actors: its statistics, and its histogram.

use serde::{Deserialize, Serialize};

/// The most bins that a histogram has.
const BINS: f64 = 24.0;

/// Some numbers, from [`View::distribution`](super::View::distribution) or collected from any iterator. A statistic of
/// no numbers is NaN, but for their sum.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Distribution(Vec<f64>);

impl FromIterator<f64> for Distribution {
    #[inline]
    fn from_iter<I: IntoIterator<Item = f64>>(numbers: I) -> Self {
        let mut all = Vec::new();
        numbers.into_iter().for_each(|number| all.push(number));
        Self(all)
    }
}

impl Distribution {
    /// Added up in order.
    pub fn sum(&self) -> f64 {
        self.0.iter().fold(0.0, |sum, number| sum + number)
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        self.sum() / self.0.len() as f64
    }

    /// The standard deviation of these numbers themselves, not as a sample.
    pub fn sd(&self) -> f64 {
        let mean = self.mean();
        self.0.iter().map(|number| (number - mean) * (number - mean)).collect::<Self>().mean().sqrt()
    }

    /// The number that this share of them is below, between two where it falls between, as NumPy and R have it.
    #[track_caller]
    pub fn quantile(mut self, share: f64) -> f64 {
        assert!((0.0..=1.0).contains(&share), "a quantile must be from 0 to 1, not {share}");
        if self.0.is_empty() || self.0.iter().any(|number| number.is_nan()) {
            return f64::NAN;
        }
        let place = share * (self.0.len() - 1) as f64;
        let (_, &mut below, above) = self.0.select_nth_unstable_by(place as usize, f64::total_cmp);
        let next = above.iter().copied().min_by(f64::total_cmp).filter(|_| place.fract() > 0.0);
        next.map_or(below, |next| below + place.fract() * (next - below))
    }

    /// Gini's coefficient: 0 if all have the same, and nearly 1 if one has everything.
    pub fn gini(mut self) -> f64 {
        self.sort();
        let (count, total) = (self.0.len() as f64, self.sum());
        let weighed =
            self.0.iter().fold((0.0, 1.0 - count), |(sum, weight), number| (sum + weight * number, weight + 2.0));
        if weighed.0 == 0.0 && count > 0.0 { 0.0 } else { weighed.0 / (count * total) }
    }

    /// Small whole numbers are counted, which takes a fraction of the time.
    fn sort(&mut self) {
        let mut counts = [0; 256];
        let count = |&number: &f64| (counts[usize::from(number as u8)] += 1, f64::from(number as u8) == number).1;
        if !self.0.iter().all(count) {
            return self.0.sort_unstable_by(f64::total_cmp);
        }
        self.0.clear();
        (0..).zip(counts).for_each(|(number, count)| self.0.extend(std::iter::repeat_n(f64::from(number), count)));
    }

    /// With bins of a round width. What is not finite is left out.
    pub(crate) fn histogram(&self, name: &str) -> Histogram {
        let finite = || self.0.iter().copied().filter(|number| number.is_finite());
        let (least, most) = (finite().reduce(f64::min).unwrap_or(0.0), finite().reduce(f64::max).unwrap_or(0.0));
        let is_whole = finite().all(|number| number.fract() == 0.0);
        let narrowest =
            (most / (BINS - 1.0) - least / (BINS - 1.0)).max(if is_whole { 1.0 } else { most.abs() * 1e-9 });
        let power = crate::math::powf(10.0, crate::math::log10(narrowest).floor());
        let width = [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= narrowest).unwrap_or(10.0) * power;
        let low = (least / width).floor() * width;
        let bin = |number: f64| (((number - low) / width) as usize).min(BINS as usize);
        let mut counts = vec![0; bin(most) + 1];
        finite().for_each(|number| counts[bin(number)] += 1);
        Histogram { name: name.into(), low, width, is_whole, counts }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Histogram {
    pub name: String,
    /// Where the first bin begins.
    pub low: f64,
    pub width: f64,
    pub is_whole: bool,
    pub counts: Vec<u32>,
}

impl Histogram {
    /// Where a bin begins.
    pub fn edge(&self, bin: usize) -> f64 {
        self.low + self.width * bin as f64
    }

    /// Its lower end and its upper, as text.
    pub fn ends(&self) -> [String; 2] {
        [self.low, self.edge(self.counts.len()) - f64::from(self.is_whole)].map(crate::text::rounded)
    }
}
