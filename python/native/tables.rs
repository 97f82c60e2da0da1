//! Tables as columns of NumPy arrays, with the names that the CSV files have.

use crate::convert::object;
use floe::{AnySimulation, Group, Life, Lives};
use numpy::{IntoPyArray, PyArray1};
use pyo3::{
    IntoPyObjectExt,
    prelude::*,
    types::{PyDict, PyList},
};
use serde_json::Value;
use std::num::NonZeroU64;

pub enum Column {
    Wholes(Vec<i64>),
    Reals(Vec<f64>),
    /// Places among some names.
    Names(Vec<i64>, Vec<&'static str>),
    Any(Vec<Value>),
}

pub type Table = Vec<(String, Column)>;

/// A column of names is a pair of its places and the names. One that is not all of a kind is a list.
pub fn columns(py: Python<'_>, table: Table) -> PyResult<Bound<'_, PyDict>> {
    let all = PyDict::new(py);
    for (name, column) in table {
        let column = match column {
            Column::Wholes(wholes) => wholes.into_pyarray(py).into_any(),
            Column::Reals(reals) => reals.into_pyarray(py).into_any(),
            Column::Names(places, names) => (places.into_pyarray(py), names).into_bound_py_any(py)?,
            Column::Any(values) if let Some(wholes) = each(&values, Value::as_i64) => {
                PyArray1::from_vec(py, wholes).into_any()
            }
            Column::Any(values) if let Some(reals) = each(&values, real) => PyArray1::from_vec(py, reals).into_any(),
            Column::Any(values) => {
                PyList::new(py, values.iter().map(|value| object(py, value)).collect::<PyResult<Vec<_>>>()?)?.into_any()
            }
        };
        all.set_item(name, column)?;
    }
    Ok(all)
}

fn each<T>(values: &[Value], convert: fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    values.iter().map(convert).collect()
}

/// A field that is not finite is given as text.
fn real(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str().filter(|text| ["NaN", "inf", "-inf"].contains(text))?.parse().ok())
}

pub fn actors(run: &AnySimulation) -> Table {
    let (grid, model, actors) = (run.grid(), run.model(), Vec::from_iter(run.grid().actors(Group::ALL)));
    let wholes = |number: &dyn Fn(floe::Actor) -> i64| actors.iter().map(|&actor| number(actor)).collect();
    let mut table: Table = vec![
        ("tick".into(), Column::Wholes(wholes(&|_| grid.tick() as i64))),
        ("id".into(), Column::Wholes(wholes(&|actor| grid.id(actor).number() as i64))),
        (
            "species".into(),
            Column::Names(
                wholes(&|actor| grid.species(actor).number() as i64),
                model.all_species().map(|species| model.species_name(species)).collect(),
            ),
        ),
    ];
    if !grid.shape().is_spaceless() {
        table.push(("row".into(), Column::Wholes(wholes(&|actor| grid.cell(actor).row().into()))));
        table.push(("col".into(), Column::Wholes(wholes(&|actor| grid.cell(actor).col().into()))));
    }
    for (place, name) in run.pose_names().enumerate() {
        table.push((
            name.into(),
            Column::Reals(actors.iter().filter_map(|&actor| Some(run.pose(actor).nth(place)?.1)).collect()),
        ));
    }
    let mut fields = Vec::from_iter(model.fields().map(|_| Vec::with_capacity(actors.len())));
    let mut row = Vec::new();
    for &actor in &actors {
        run.shown_fields(actor, &mut row);
        fields.iter_mut().zip(row.drain(..)).for_each(|(column, value)| column.push(value));
    }
    table.extend(model.fields().map(Into::into).zip(fields.into_iter().map(Column::Any)));
    table
}

pub fn links(run: &AnySimulation) -> Table {
    let (grid, model) = (run.grid(), run.model());
    let id = |actor| grid.id(actor).number() as i64;
    let all = model.link_kinds().flat_map(|kind| {
        grid.links(kind).map(move |(from, to, weight)| (kind.number() as i64, id(from), id(to), weight))
    });
    let (kinds, from, to, weights): (Vec<_>, _, _, _) = all.collect();
    let (ticks, names) =
        (vec![grid.tick() as i64; kinds.len()], model.link_kinds().map(|kind| model.link_name(kind)).collect());
    let columns = [
        Column::Wholes(ticks),
        Column::Names(kinds, names),
        Column::Wholes(from),
        Column::Wholes(to),
        Column::Reals(weights),
    ];
    ["tick", "kind", "from", "to", "weight"].map(String::from).into_iter().zip(columns).collect()
}

/// The tick and the metrics of every Nth tick of a run, and of its last, end to end.
pub struct Series {
    every: NonZeroU64,
    numbers: Vec<f64>,
}

impl Series {
    pub fn new(every: NonZeroU64) -> Self {
        Self { every, numbers: Vec::new() }
    }

    #[inline]
    pub fn note(&mut self, run: &AnySimulation) {
        if run.tick() % self.every == 0 {
            self.numbers.extend([run.tick() as f64].into_iter().chain(run.metrics()));
        }
    }

    pub fn finish(&mut self, run: &AnySimulation) {
        if run.tick() % self.every != 0 {
            self.every = NonZeroU64::MIN;
            self.note(run);
        }
    }
}

impl<'py> IntoPyObject<'py> for Series {
    type Target = PyArray1<f64>;
    type Output = Bound<'py, PyArray1<f64>>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(self.numbers.into_pyarray(py))
    }
}

pub fn lives(run: &AnySimulation, lives: &[Life]) -> Table {
    let (model, mut causes) = (run.model(), Vec::from_iter(lives.iter().filter_map(|life| life.cause)));
    causes.sort_unstable();
    causes.dedup();
    let wholes = |number: &dyn Fn(&Life) -> Option<u64>| {
        lives.iter().map(|life| number(life).map_or(-1, u64::cast_signed)).collect()
    };
    let cause = |life: &Life| causes.binary_search(&life.cause?).ok().map(|place| place as u64);
    let species = model.all_species().map(|species| model.species_name(species)).collect();
    // -1 stands for none.
    let columns = [
        Column::Wholes(wholes(&|life| Some(life.id))),
        Column::Names(wholes(&|life| Some(life.species.number() as u64)), species),
        Column::Wholes(wholes(&|life| life.parent)),
        Column::Wholes(wholes(&|life| life.born)),
        Column::Wholes(wholes(&|life| life.died)),
        Column::Names(wholes(&cause), causes.clone()),
        Column::Wholes(wholes(&|life| life.by)),
    ];
    Lives::COLUMNS.map(String::from).into_iter().zip(columns).collect()
}
