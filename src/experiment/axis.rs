//! A varied parameter and its values.

use crate::{Error, Result, scenario::Start, sheet::Sheet, text};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(super) const MOST_COMBINATIONS: u64 = 1_000_000;

/// A varied parameter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    pub(super) name: String,
    pub(super) values: Vec<Value>,
}

/// The parameter and the values of `NAME=VALUES`.
pub(super) fn split<'a>(typed: &'a str, start: &Start) -> Result<(&'static str, &'a str)> {
    let (name, values) = typed.split_once('=').ok_or_else(|| refusal(typed, "write it as NAME=VALUES"))?;
    Ok((start.settings.spec(name)?.name, values))
}

pub(super) fn refusal(typed: &str, why: &str) -> Error {
    Error::Invalid(format!("--vary {}: {why}", text::shortened(typed)))
}

/// A value as the parameter holds it, if the run can take it.
pub(super) fn conform(start: &Start, name: &str, value: Value) -> Result<Value> {
    let mut start = start.clone();
    start.set(name, value)?;
    start.settings.get(name).cloned()
}

/// The ends of `A..B`, in order.
pub(super) fn ends(typed: &str, range: &str, name: &str, start: &Start) -> Result<(f64, f64)> {
    let number = |end: &str| conform(start, name, end.into()).map(|end| end.as_f64());
    let (low, high) = range
        .split_once("..")
        .filter(|_| !range.contains("..."))
        .ok_or_else(|| refusal(typed, "write the range as A..B"))?;
    let ends = number(low)?
        .zip(number(high)?)
        .ok_or_else(|| refusal(typed, "only a number has a range; list other values as a,b,c"))?;
    if ends.0 <= ends.1 { Ok(ends) } else { Err(refusal(typed, "a range runs from its lower end to its higher")) }
}

impl Axis {
    /// From `NAME=A..B:STEP`, whose step is 1 if it is left out, or from `NAME=a,b,c`.
    pub fn parse(typed: &str, start: &Start) -> Result<Self> {
        let (name, list) = split(typed, start)?;
        let is_text = start.settings.spec(name).is_ok_and(|spec| spec.default.is_string() && spec.choices.is_empty());
        let values: Vec<Value> = if list.contains("..") && !is_text {
            let (range, step) = list.split_once(':').unwrap_or((list, "1"));
            let (low, high) = ends(typed, range, name, start)?;
            let step = step.trim().parse().ok().filter(|step: &f64| step.is_finite() && *step > 0.0);
            let step =
                step.ok_or_else(|| refusal(typed, "the step must be a number above 0, with a point for a fraction"))?;
            let steps = (high - low) / step;
            if steps >= MOST_COMBINATIONS as f64 {
                return Err(refusal(typed, &format!("that is more than the limit of {MOST_COMBINATIONS} values")));
            } else if !list.contains(':') && (steps - steps.round()).abs() > 1e-6 {
                return Err(refusal(typed, "give a step, as in A..B:0.1"));
            }
            let decimals =
                [low, step].map(|number| number.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len()));
            let value = |place: u32| {
                // A step that was rounded, such as a sixth, may land a hair past the end.
                text::json_number(text::tidied(low + f64::from(place) * step, decimals[0].max(decimals[1])).min(high))
            };
            (0..=(steps + 1e-6) as u32).map(value).collect()
        } else {
            list.split(',').map(Value::from).collect()
        };
        Self::new(name, values, start)
    }

    /// A parameter with these values, each of which it must be able to take.
    pub fn new(name: &str, values: impl IntoIterator<Item = impl Into<Value>>, start: &Start) -> Result<Self> {
        let (axis, mut seen) = (Self::column(name, values, start)?, std::collections::BTreeSet::new());
        match axis.values.iter().map(text::bare).find(|value| !seen.insert(value.clone())) {
            Some(value) => Err(refusal(&axis.name, &format!("it has `{}` twice", text::shortened(&value)))),
            None => Ok(axis),
        }
    }

    /// The same for a column of a [table](super::Sweep::is_table), in which a value may come again.
    pub fn column(name: &str, values: impl IntoIterator<Item = impl Into<Value>>, start: &Start) -> Result<Self> {
        let name = start.settings.spec(name)?.name;
        let values: Vec<Value> =
            values.into_iter().map(|value| conform(start, name, value.into())).collect::<Result<_>>()?;
        if values.iter().any(|value| text::bare(value).contains(char::is_control)) {
            return Err(refusal(name, "a value holds a control character"));
        }
        (!values.is_empty())
            .then(|| Self { name: name.into(), values })
            .ok_or_else(|| refusal(name, "it has no values"))
    }

    /// The columns of a file that are headed `NAME` or `param_NAME`. If any has that prefix, the others are left out.
    pub(super) fn read_columns(path: &std::path::Path, start: &Start) -> Result<Vec<Self>> {
        let spec = |name: &str| {
            let name = text::fold(name).replace(' ', "_");
            let bare = name.strip_prefix("param_").filter(|_| start.settings.spec(&name).is_err());
            start.settings.spec(bare.unwrap_or(&name))
        };
        let sheet = Sheet::read(path, |name| spec(name).is_ok())?;
        let (columns, is_prefixed) = (sheet.columns()?, |name: &str| text::fold(name).starts_with("param_"));
        let has_prefixes = columns.iter().any(|(_, name)| is_prefixed(name));
        // In a table of runs, a metric may have the name of a parameter.
        let is_a_result = |name: &str| text::find("column", name, start.model().quantities()).is_ok();
        let column = |&(place, name): &(usize, &str)| {
            let spec = spec(name).map_err(|error| sheet.fault(sheet.header_line, error))?;
            let value = |(line, fields): &(usize, Vec<String>)| {
                let field = Some(&*fields[place]).filter(|field| !field.is_empty());
                let field = field.ok_or_else(|| sheet.fault(*line, format!("`{}` has no value", spec.name)))?;
                let number = sheet.number(field).filter(|_| spec.default.is_number() && field.contains(','));
                let value = number.map_or_else(|| field.into(), text::json_number);
                conform(start, spec.name, value).map_err(|error| sheet.fault(*line, error))
            };
            Self::column(spec.name, sheet.rows.iter().map(value).collect::<Result<Vec<_>>>()?, start)
        };
        columns
            .iter()
            .filter(|(_, name)| !has_prefixes || is_prefixed(name) || spec(name).is_ok() && !is_a_result(name))
            .map(column)
            .collect()
    }

    /// The parameter.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its values.
    pub fn values(&self) -> &[Value] {
        &self.values
    }
}
