//! All that a parameter can be in a sample, and points that fill several such spans evenly.

use super::{Axis, axis};
use crate::{Error, Result, Start, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Sobol's method takes two dimensions of the sequence for each.
const MOST_SPANS: usize = 128;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Span {
    pub name: String,
    values: Values,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Values {
    Real(f64, f64),
    Whole(f64, f64),
    Listed(Vec<Value>),
}

/// A coordinate, from 0 up to 1, of a point of a scrambled Sobol sequence. Each run of a power of 2 of them is even.
pub(super) fn sobol(point: u64, dimension: usize, seed: u64) -> f64 {
    let scramble = xxhash_rust::xxh3::xxh3_64_with_seed(&(point >> 16).to_le_bytes(), seed) as u32;
    sobol_burley::sample(point as u32 & 0xffff, dimension as u32, scramble).into()
}

impl Span {
    /// Each from `NAME=A..B`, or from the values of an [`Axis`].
    pub fn parse_all(typed: &[String], start: &Start) -> Result<Vec<Self>> {
        if !(1..=MOST_SPANS).contains(&typed.len()) {
            return Err(Error::Invalid(format!("give --vary NAME=A..B for 1 to {MOST_SPANS} parameters")));
        }
        typed.iter().map(|typed| Self::parse(typed, start)).collect()
    }

    fn parse(typed: &str, start: &Start) -> Result<Self> {
        let (name, list) = axis::split(typed, start)?;
        let values = if list.contains("..") && !list.contains(':') {
            let (low, high) = axis::ends(typed, list, name, start)?;
            if start.settings.spec(name)?.default.is_f64() { Values::Real(low, high) } else { Values::Whole(low, high) }
        } else {
            Values::Listed(Axis::parse(typed, start)?.values)
        };
        let span = Self { name: name.into(), values };
        let [low, high] = span.ends();
        (low != high).ok_or_else(|| axis::refusal(typed, "that is one value: give a range, or use --set"))?;
        Ok(span)
    }

    pub fn is_sound(spans: &[Self]) -> bool {
        let is_sound = |span: &Self| match &span.values {
            Values::Real(low, high) | Values::Whole(low, high) => low < high,
            Values::Listed(values) => !values.is_empty(),
        };
        (1..=MOST_SPANS).contains(&spans.len()) && spans.iter().all(is_sound)
    }

    /// The value so far along it, from 0 to 1. Each whole number or listed value has an equal stretch.
    pub fn at(&self, part: f64) -> Value {
        match self.values {
            Values::Real(low, high) => {
                let decimals = (7.0 - (high - low).log10()).clamp(0.0, 300.0) as usize;
                text::json_number(text::tidied(low + (high - low) * part, decimals).clamp(low, high))
            }
            Values::Whole(low, high) => text::json_number((low + (high - low + 1.0) * part).floor().clamp(low, high)),
            Values::Listed(ref values) => values[((values.len() as f64 * part) as usize).min(values.len() - 1)].clone(),
        }
    }

    pub fn ends(&self) -> [Value; 2] {
        match &self.values {
            Values::Real(low, high) | Values::Whole(low, high) => [*low, *high].map(text::json_number),
            Values::Listed(values) => [values[0].clone(), values[values.len() - 1].clone()],
        }
    }

    /// Whether it is all the numbers between its ends.
    pub fn is_range(&self) -> bool {
        !matches!(self.values, Values::Listed(_))
    }

    /// A table of two rows: all at their lower ends, and all at their upper.
    pub fn corners(spans: &[Self]) -> Vec<Axis> {
        spans.iter().map(|span| Axis { name: span.name.clone(), values: span.ends().into() }).collect()
    }

    /// A Latin hypercube of so many rows, whose columns are in the order of Sobol's sequence.
    pub fn sample(spans: &[Self], rows: u64) -> Vec<Axis> {
        let column = |(dimension, span): (usize, &Self)| {
            let (mut order, mut values) = (Vec::from_iter(0..rows), vec![Value::Null; rows as usize]);
            order.sort_by_cached_key(|&row| sobol(row, dimension, 0).to_bits());
            for (rank, row) in order.into_iter().enumerate() {
                values[row as usize] = span.at((rank as f64 + 0.5) / rows as f64);
            }
            Axis { name: span.name.clone(), values }
        };
        spans.iter().enumerate().map(column).collect()
    }
}
