//! What a sweep found: the column and the parameter with the clearest effect, in a sentence.

use super::{Summary, statistics::Tally};
use crate::text;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

/// A parameter with more values than this in a table has them pooled.
const MOST_LEVELS: usize = 12;
const POOLS: usize = 8;

/// A value of a parameter, or a pool of close ones.
pub(super) struct Level {
    /// The number, or else its place.
    pub x: f64,
    pub name: String,
    pub combinations: Vec<u64>,
}

/// How one column goes with one parameter.
#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub column: usize,
    pub axis: usize,
    /// Of the variance between runs.
    share: f64,
    /// By an analysis of variance, which counts the other parameters' effects as chance.
    p_value: f64,
}

impl Summary {
    /// In order.
    pub(super) fn levels(&self, axis: usize) -> Vec<Level> {
        let (design, mut names) = (&self.manifest.design, indexmap::IndexSet::<_, std::hash::RandomState>::default());
        let mut placed = Vec::from_iter((0..design.combinations()).filter_map(|combination| {
            let (_, value) = design.values(combination).nth(axis)?;
            let name = text::bare(&value);
            Some((value.as_f64().unwrap_or_else(|| names.insert_full(name.clone()).0 as f64), name, combination))
        }));
        placed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut chunks = Vec::from_iter(placed.chunk_by(|a, b| a.0 == b.0));
        let is_pooled = design.is_table && names.is_empty() && chunks.len() > MOST_LEVELS;
        if is_pooled {
            chunks = (0..POOLS)
                .map(|pool| &placed[pool * placed.len() / POOLS..(pool + 1) * placed.len() / POOLS])
                .collect();
        }
        let level = |chunk: &[(f64, String, u64)]| {
            let x = if is_pooled { chunk.iter().map(|it| it.0).sum::<f64>() / chunk.len() as f64 } else { chunk[0].0 };
            let name = if is_pooled { format!("about {}", text::rounded(x)) } else { chunk[0].1.clone() };
            Level { x, name, combinations: chunk.iter().map(|it| it.2).collect() }
        };
        chunks.into_iter().map(level).collect()
    }

    pub(super) fn pooled(&self, level: &Level, column: usize) -> Tally {
        let mut pooled = Tally::default();
        level.combinations.iter().for_each(|&combination| pooled.merge(self.tally(combination, column)));
        pooled
    }

    /// For each column that varies, from the most interesting on, the parameter that explains most of it.
    pub(super) fn effects(&self) -> Vec<Effect> {
        let axes = if self.is_whole() { 0..self.manifest.design.vary.len() } else { 0..0 };
        let levels = Vec::from_iter(axes.map(|axis| self.levels(axis)));
        let effect = |column: usize, (axis, levels): (usize, &Vec<Level>)| {
            let (all, groups) = (self.overall(column), levels.len() as f64);
            let within: f64 = levels.iter().map(|level| self.pooled(level, column).squares).sum();
            let (between, freedom) = ((all.squares - within).max(0.0), [groups - 1.0, all.runs as f64 - groups]);
            let ratio = between / freedom[0] / (within / freedom[1]);
            let p_value = match FisherSnedecor::new(freedom[0], freedom[1]) {
                Ok(test) if ratio.is_finite() => test.sf(ratio),
                Ok(_) => 0.0,
                Err(_) => 1.0,
            };
            Effect { column, axis, share: between / all.squares, p_value }
        };
        let best = |column| {
            let all = levels.iter().enumerate().map(|axis| effect(column, axis));
            all.min_by(|a, b| a.p_value.total_cmp(&b.p_value).then(b.share.total_cmp(&a.share)))
        };
        self.varying_columns().into_iter().filter_map(best).collect()
    }

    /// A sentence, and the column that it is about.
    pub(super) fn finding(&self, effects: &[Effect]) -> (String, Option<usize>) {
        let (manifest, design) = (&self.manifest, &self.manifest.design);
        let tests = (effects.len() * design.vary.len()) as f64;
        let clear = || effects.iter().filter(|effect| effect.p_value * tests < 0.05);
        let strongest = clear().map(|effect| effect.share).fold(0.0, f64::max);
        let Some(&Effect { column, axis, .. }) = clear().find(|effect| effect.share >= strongest / 3.0) else {
            let first = self.varying_columns().first().copied();
            let column = first.unwrap_or(manifest.columns_by_interest()[0]);
            let (subject, mean) = (manifest.subject(column), self.overall(column).statistics(self.scale(column)));
            let sentence = match first {
                None => format!("Every run gave the same results: {subject} is {mean}."),
                Some(_) if effects.is_empty() => {
                    format!("Over {}, {subject} is {}.", text::counted(manifest.total(), "run"), mean.in_words())
                }
                Some(_) => "These runs show no effect of any one parameter that chance could not explain.".into(),
            };
            return (sentence, first);
        };
        let (levels, name) = (self.levels(axis), &design.vary[axis].name);
        let means = levels.iter().map(|level| (self.pooled(level, column).mean(), &level.name));
        let means = Vec::from_iter(means.filter(|(mean, _)| mean.is_finite()));
        let pick = |sign: f64| {
            means.iter().copied().reduce(|a, b| if sign * b.0 > sign * a.0 { b } else { a }).unwrap_or(means[0])
        };
        let (first, last, least, most) = (means[0], means[means.len() - 1], pick(-1.0), pick(1.0));
        let is_steady = design.vary[axis].values[0].is_number() && (last.0 - first.0).abs() >= 0.9 * (most.0 - least.0);
        let [from, to] = if is_steady { [first, last] } else { [most, least] };
        let ([one, other], verb) = ([from.0, to.0].map(text::rounded), if to.0 > from.0 { "rises" } else { "falls" });
        let how = match is_steady {
            true => format!("{verb} from {one} to {other} as {name} goes from {} to {}", from.1, to.1),
            false => {
                format!("is highest, {one}, where {name} is {}, and lowest, {other}, where it is {}", from.1, to.1)
            }
        };
        let rest = if design.vary.len() > 1 { ", on average over what else is varied" } else { "" };
        (format!("{} {how}{rest}.", text::capitalised(&manifest.subject(column))), Some(column))
    }
}
