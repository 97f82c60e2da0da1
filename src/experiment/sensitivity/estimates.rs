//! From blocks of runs to one column's indices, with bootstrap intervals.
//!
//! Each index is a ratio of means over blocks. They are summed in a bounded number of groups, which are what is resampled.

use super::{
    AGAIN, BASE, MOVED, Method,
    trend::{Block, Trend},
};
use crate::{Dice, experiment::Estimate};

const GROUPS: u64 = 128;
const RESAMPLES: usize = 1000;

/// The places of a block's terms. Each parameter's three follow.
const COUNT: usize = 0;
const LEVEL: usize = 1;
const SQUARE: usize = 2;
const NOISE: usize = 3;
const OWN: usize = 4;

/// One column's indices.
pub(super) struct Estimates {
    /// The share of the variance that is left when all the parameters are fixed.
    pub noise: Estimate,
    /// For each parameter: Sobol's first and total index, or Morris's μ*, μ and σ.
    pub parameters: Vec<Vec<Estimate>>,
}

pub(super) struct Sums {
    method: Method,
    trend: Trend,
    /// Blocks that follow one another fill the ranges evenly, so each group is a fair sample by itself.
    group_size: u64,
    groups: Vec<Vec<f64>>,
    blocks: u64,
}

impl Sums {
    pub fn new(method: Method, trend: Trend, blocks: u64) -> Self {
        Self { method, trend, group_size: blocks.div_ceil(GROUPS).next_power_of_two(), groups: Vec::new(), blocks: 0 }
    }

    /// `is_upward` tells for each parameter whether it was moved up its span.
    pub fn add(&mut self, block: Block, is_upward: impl Fn(usize) -> bool) {
        let left = self.trend.left(block);
        let (base, again, last) = (left[BASE], left[AGAIN], left[left.len() - 1]);
        let (level, square) = (left.iter().sum::<f64>(), left.iter().map(|left| left * left).sum::<f64>());
        let noise = (again - base).powi(2) / 2.0;
        let mut terms = vec![1.0, level / left.len() as f64, square / left.len() as f64, noise];
        for (parameter, [own, paired]) in self.trend.variances(block, &left).into_iter().enumerate() {
            // Against the other seed, a move differs by its effect and by chance, and the base by chance alone.
            let moved = left[MOVED + parameter];
            let (effect, square) = (moved - base, (moved - again).powi(2) / 2.0 - noise);
            terms.extend(match self.method {
                Method::Sobol => [own + last * effect, own + paired + square, own + paired / 2.0],
                Method::Morris => {
                    let size = (moved - again).abs() - (base - again).abs();
                    [2.0 * size, if is_upward(parameter) { 2.0 * effect } else { -2.0 * effect }, 8.0 * square]
                }
            });
        }
        match self.groups.last_mut().filter(|_| !self.blocks.is_multiple_of(self.group_size)) {
            Some(group) => add(group, &terms),
            None => self.groups.push(terms),
        }
        self.blocks += 1;
    }

    /// The noise's share, and then each parameter's indices.
    fn indices(&self, sums: &[f64]) -> Vec<f64> {
        let (mean, own) = (|place: usize| sums[place] / sums[COUNT], sums[OWN..].as_chunks::<3>().0);
        let own = own.iter().map(|sums_of_one| sums_of_one.map(|sum| sum / sums[COUNT]));
        let smooth: f64 = if self.method == Method::Sobol { own.clone().map(|[.., smooth]| smooth).sum() } else { 0.0 };
        let variance = mean(SQUARE) - mean(LEVEL).powi(2) + smooth;
        let share = |part: f64| if variance > 0.0 { (part / variance).clamp(0.0, 1.0) } else { 0.0 };
        let indices = own.flat_map(|[one, other, third]| match self.method {
            Method::Sobol => vec![share(one), share(other)],
            Method::Morris => vec![one.max(0.0), other, (third - other * other).max(0.0).sqrt()],
        });
        [share(mean(NOISE))].into_iter().chain(indices).collect()
    }

    /// `None` if there are too few blocks whose numbers are all finite.
    pub fn finish(&self) -> Option<Estimates> {
        let (mut dice, count) = (Dice::new(0), Some(self.groups.len()).filter(|&count| count >= 8)?);
        let of = |pick: &mut dyn FnMut(usize) -> usize| {
            let mut sums = vec![0.0; self.groups[0].len()];
            (0..count).for_each(|place| add(&mut sums, &self.groups[pick(place)]));
            self.indices(&sums)
        };
        let resampled = Vec::from_iter((0..RESAMPLES).map(|_| of(&mut |_| dice.below(count as u32) as usize)));
        let mut all = of(&mut |place| place).into_iter().enumerate().map(|(index, value)| {
            let mut values = Vec::from_iter(resampled.iter().map(|indices| indices[index]));
            values.sort_by(f64::total_cmp);
            let tail = RESAMPLES / 40;
            Estimate { value, low: values[tail - 1].min(value), high: values[RESAMPLES - tail].max(value) }
        });
        let (noise, each) = (all.next()?, if self.method == Method::Sobol { 2 } else { 3 });
        Some(Estimates { noise, parameters: Vec::from_iter(all).chunks(each).map(reconciled).collect() })
    }
}

/// Indices are estimated apart, but a total is never below its first, nor μ* below the size of μ.
fn reconciled(indices: &[Estimate]) -> Vec<Estimate> {
    let at = |value: f64, Estimate { low, high, .. }| Estimate { value, low: low.min(value), high: high.max(value) };
    match *indices {
        [first, total] if first.value > total.value => {
            let [first_doubt, total_doubt] = [first, total].map(|it| (it.high - it.low).powi(2) + f64::MIN_POSITIVE);
            let value = total.value + (first.value - total.value) * total_doubt / (first_doubt + total_doubt);
            vec![at(value, first), at(value, total)]
        }
        [size, mean, spread] => {
            let (low, high) = (size.low.max(mean.low).max(-mean.high), size.high.max(mean.high).max(-mean.low));
            vec![Estimate { value: size.value.max(mean.value.abs()), low, high }, mean, spread]
        }
        _ => indices.into(),
    }
}

fn add(sums: &mut [f64], terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
