//! A model of the engine's, from what the package has read off a Python class.

use crate::{
    boundary::{World, run},
    convert::{FloeError, Setting, caught, detached},
};
use floe::{
    AnyModel, Error, LayerBlueprint, LayerValue, Measure,
    dynamic::{Dynamic, Kind, Layers, ModelBuilder, NewParam, Values, host, name},
    prelude::*,
};
use pyo3::prelude::*;
use std::{panic::resume_unwind, path::PathBuf, sync::Arc};

/// The numbers of the rules that every model has. Its metrics, endings and looks follow.
pub const STEP: u64 = 0;
const SOW: u64 = 1;
const SET_UP: u64 = 2;
const SET_UP_ACTOR: u64 = 3;
const PREPARE: u64 = 4;

/// What a layer's values are kept as.
#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Byte,
    Whole,
    Real,
}

/// What the interpreter makes its values with.
#[derive(FromPyObject)]
pub struct Classes {
    pub species: Vec<Py<PyAny>>,
    pub cell: Py<PyAny>,
    pub vector: Py<PyAny>,
}

/// A model's rules, and what their verbs need to know of it.
pub struct Rules {
    /// It has `interpret`, `explain` and `shape`.
    pub python: Py<PyAny>,
    /// The address of the compiled rules.
    pub entry: Option<usize>,
    pub classes: Classes,
    pub species_names: Vec<String>,
    pub layers: Vec<Storage>,
    pub params: usize,
    /// For each word of an actor's fields.
    pub owners: Vec<Group>,
    /// By species.
    defaults: Vec<Vec<u64>>,
    globals: Vec<u64>,
}

impl Rules {
    #[inline]
    pub fn give_defaults(&self, values: &mut Values, actor: Actor, species: Species) {
        values
            .row_mut(actor)
            .iter_mut()
            .zip(&self.defaults[species.number()])
            .for_each(|(word, default)| *word = *default);
    }
}

#[derive(FromPyObject)]
struct TypeOf {
    kind: String,
    names: Vec<String>,
}

impl TypeOf {
    fn kind(&self) -> Kind {
        match &*self.kind {
            _ if !self.names.is_empty() => Kind::Choice(self.names.clone()),
            "Float" => Kind::Float,
            "Int" => Kind::Whole,
            "Bool" => Kind::Truth,
            "Vector" => Kind::Vector,
            "Cell" => Kind::Cell,
            _ => Kind::Actor,
        }
    }
}

#[derive(FromPyObject)]
struct Param {
    name: String,
    about: String,
    holds: TypeOf,
    default: Setting,
    range: Option<(f64, f64)>,
    live: bool,
}

#[derive(FromPyObject)]
struct Field {
    name: String,
    holds: TypeOf,
    word: usize,
    owners: u32,
}

#[derive(FromPyObject)]
struct Glyph {
    name: String,
    glyph: char,
    colour: Option<String>,
    /// The rule of a look, or the value of a layer's mark.
    number: u64,
}

#[derive(FromPyObject)]
struct SpeciesOf {
    shown: Glyph,
    looks: Vec<Glyph>,
    defaults: Vec<u64>,
}

#[derive(FromPyObject)]
struct LayerOf {
    name: String,
    holds: TypeOf,
    fill: f64,
    landscape: Option<PathBuf>,
    colour: Option<String>,
    /// The values at which its tint is none and full.
    shades: Option<(f64, f64)>,
    marks: Vec<Glyph>,
}

/// A metric or an ending.
#[derive(FromPyObject)]
struct Gauge {
    name: String,
    about: String,
    kind: String,
    rule: u64,
}

#[derive(FromPyObject)]
struct Declaration {
    name: String,
    about: String,
    revision: String,
    ticks: u64,
    meant_to_end: bool,
    params: Vec<Param>,
    fields: Vec<Field>,
    globals: Vec<Field>,
    global_defaults: Vec<u64>,
    species: Vec<SpeciesOf>,
    layers: Vec<LayerOf>,
    links: Vec<(String, bool)>,
    metrics: Vec<Gauge>,
    endings: Vec<Gauge>,
    histograms: Vec<Field>,
}

/// A model that the engine can run.
#[pyclass(frozen, from_py_object, module = "floe._native")]
#[derive(Clone)]
pub struct Model(pub AnyModel);

pub fn built_in() -> floe::Result<Vec<AnyModel>> {
    Ok(vec![AnyModel::of::<floe::sea::Sea>()?, AnyModel::of::<floe::valley::Valley>()?])
}

#[pymethods]
impl Model {
    #[new]
    fn new(declaration: Declaration, rules: Bound<PyAny>, classes: Classes, entry: Option<usize>) -> PyResult<Self> {
        let (py, own) = (rules.py(), declaration);
        let looks = own.species.iter().flat_map(|species| species.looks.iter().chain([&species.shown]));
        let colours = looks.chain(own.layers.iter().flat_map(|layer| &layer.marks)).map(|glyph| &glyph.colour);
        for typed in colours.chain(own.layers.iter().map(|layer| &layer.colour)).flatten() {
            serde_json::from_value::<Colour>(typed.as_str().into())
                .map_err(|error| FloeError::new_err(format!("`{typed}` is no colour: {error}")))?;
        }
        let storage = |layer: &LayerOf| match layer.holds.kind() {
            Kind::Float => Storage::Real,
            Kind::Whole => Storage::Whole,
            _ => Storage::Byte,
        };
        let owners = own.fields.iter().flat_map(|field| vec![host::group_of(field.owners); field.holds.kind().words()]);
        let rules = Rules {
            python: rules.unbind(),
            entry,
            classes,
            species_names: own.species.iter().map(|species| species.shown.name.clone()).collect(),
            layers: own.layers.iter().map(storage).collect(),
            params: own.params.len(),
            owners: owners.collect(),
            defaults: own.species.iter().map(|species| species.defaults.clone()).collect(),
            globals: own.global_defaults.clone(),
        };
        let read = |path: &PathBuf| {
            caught(|| std::fs::read(path).map_err(|cause| Error::Io { action: "read", path: path.clone(), cause }))
        };
        let landscapes =
            own.layers.iter().map(|layer| layer.landscape.as_ref().map(|path| read(path).map(Arc::from)).transpose());
        let landscapes = landscapes.collect::<PyResult<Vec<Option<Arc<[u8]>>>>>()?;
        detached(py, || build(own, rules, landscapes)).map(Self)
    }
}

fn build(mut own: Declaration, rules: Rules, landscapes: Vec<Option<Arc<[u8]>>>) -> floe::Result<AnyModel> {
    let mut builder = ModelBuilder::new(&own.name, &own.about);
    for param in std::mem::take(&mut own.params) {
        match param.default {
            Setting::Whole(place) if !param.holds.names.is_empty() => {
                add(&mut builder, NewParam::choice(&param.name, &param.holds.names, place as usize), &param)
            }
            Setting::Whole(whole) => add(&mut builder, NewParam::new(&param.name, whole), &param),
            Setting::Real(real) => add(&mut builder, NewParam::new(&param.name, real), &param),
            Setting::Truth(truth) => add(&mut builder, NewParam::new(&param.name, truth), &param),
            Setting::Text(_) => return Err(Error::invalid("a parameter is a number, a bool or an enum")),
        }
    }
    own.fields
        .iter()
        .for_each(|field| _ = builder.field_of::<i64>(host::group_of(field.owners), &field.name, field.holds.kind()));
    own.globals.iter().for_each(|global| _ = builder.global::<i64>(&global.name, global.holds.kind()));
    builder.revision(&own.revision);
    builder.attach(rules);
    builder.sow(|world| {
        let params = world.params().clone();
        world.resource_mut::<Values>().words_mut().1.copy_from_slice(&params.attached::<Rules>().globals);
        or_unwind(in_set_up(world, SOW, None));
    });
    builder.populate(|world| in_set_up(world, SET_UP, None));
    builder.prepare(|world| in_set_up(world, PREPARE, None));
    builder.placed(|world, actor| {
        let (species, (_, params, values, _)) = (world.species(actor), world.parts());
        params.attached::<Rules>().give_defaults(values, actor, species);
        or_unwind(in_set_up(world, SET_UP_ACTOR, Some(actor)));
    });
    builder.build(shape, move |model| declare(&own, &landscapes, model))
}

fn add<T: floe::dynamic::FieldValue + Into<serde_json::Value>>(
    builder: &mut ModelBuilder,
    new: NewParam<T>,
    param: &Param,
) {
    let new = param.range.into_iter().fold(new.about(&param.about), |new, (least, most)| new.range(least, most));
    builder.param(if param.live { new.live() } else { new });
}

/// The engine takes an error out of a system, a metric or a shape this way.
#[inline]
fn or_unwind<T>(result: floe::Result<T>) -> T {
    result.unwrap_or_else(|error| resume_unwind(Box::new(error)))
}

fn shape(params: &Dynamic) -> Shape {
    let asked = Python::attach(|py| {
        params.attached::<Rules>().python.call_method1(py, "shape", (params.words(),))?.extract(py)
    });
    let Some::<(i64, i64, bool, bool, bool)>((rows, cols, wraps, is_shared, is_continuous)) =
        or_unwind(asked.map_err(|error: PyErr| Error::Rule(Box::new(error))))
    else {
        return Shape::SPACELESS;
    };
    let [rows, cols] = [rows, cols].map(|side| side.clamp(0, u32::MAX.into()) as u32);
    let shape = Shape::new(rows, cols);
    let shape = if wraps { shape.wrapping() } else { shape };
    let shape = if is_shared { shape.shared() } else { shape };
    if is_continuous { shape.continuous() } else { shape }
}

fn in_set_up(world: &mut Setup<Dynamic>, rule: u64, actor: Option<Actor>) -> floe::Result<()> {
    let (actors, params, values, layers) = world.parts();
    run(rule, actor, params, World::ToChange(actors, values, layers)).map(drop)
}

fn step(mut stage: Stage, params: Res<Dynamic>, mut values: ResMut<Values>, mut layers: ResMut<Layers>) {
    or_unwind(stage.act(|actors| run(STEP, None, &params, World::ToChange(actors, &mut values, &mut layers))));
}

#[inline]
fn measure(view: &View<Dynamic>, rule: u64, actor: Option<Actor>) -> f64 {
    or_unwind(run(rule, actor, view.params(), World::ToLookAt(view, view.resource(), view.resource())))
}

fn colour(typed: &Option<String>) -> Option<Colour> {
    serde_json::from_value(typed.as_deref()?.into()).ok()
}

fn declare(own: &Declaration, landscapes: &[Option<Arc<[u8]>>], model: &mut Blueprint<Dynamic>) {
    for (number, SpeciesOf { shown, looks, .. }) in own.species.iter().enumerate() {
        let species = model.species(Species::new(number), name(&shown.name), shown.glyph);
        colour(&shown.colour).into_iter().for_each(|colour| _ = species.colour(colour));
        for &Glyph { name: ref called, glyph, colour: ref typed, number } in looks {
            let has_it = move |view: &View<Dynamic>, actor| measure(view, number, Some(actor)) != 0.0;
            species.look_where(name(called), glyph, colour(typed).unwrap_or(Colour::Red), has_it);
        }
    }
    for (number, (called, is_directed)) in own.links.iter().enumerate() {
        let links = model.links(LinkKind::new(number), name(called));
        is_directed.then(|| links.directed());
    }
    for (layer, landscape) in own.layers.iter().zip(landscapes) {
        match layer.holds.kind() {
            Kind::Float => _ = declare_layer(model, layer, landscape, |real| real),
            Kind::Whole => _ = declare_layer(model, layer, landscape, |real| real as i32),
            Kind::Choice(names) => _ = declare_layer(model, layer, landscape, |real| real as u8).choices(&names),
            _ => {
                _ = declare_layer(model, layer, landscape, |real| real as u8)
                    .choices(&[format!("no_{}", layer.name), layer.name.clone()])
            }
        }
    }
    model.phases(step);
    for &Gauge { name: ref called, ref about, ref kind, rule } in &own.metrics {
        match &**kind {
            "Bool" => model.metric(name(called), name(about), move |view| measure(view, rule, None) != 0.0),
            "Share" => model.metric(name(called), name(about), move |view| Share(measure(view, rule, None))),
            "RunningTotal" => {
                model.metric(name(called), name(about), move |view| floe::RunningTotal(measure(view, rule, None)))
            }
            _ => model.metric(name(called), name(about), move |view| measure(view, rule, None)),
        }
    }
    own.endings.iter().for_each(|&Gauge { name: ref called, rule, .. }| {
        model.ending(name(called), move |view| measure(view, rule, None) != 0.0)
    });
    for &Field { name: ref called, ref holds, word, owners } in &own.histograms {
        let is_float = holds.kind() == Kind::Float;
        model.histogram(name(called), move |view| {
            view.resource::<Values>().numbers(view, host::group_of(owners), word, is_float)
        });
    }
    model.ticks(own.ticks);
    own.meant_to_end.then(|| model.meant_to_end());
}

fn declare_layer<'m, T: LayerValue + Measure>(
    model: &'m mut Blueprint<Dynamic>,
    own: &LayerOf,
    landscape: &Option<Arc<[u8]>>,
    value: fn(f64) -> T,
) -> &'m mut LayerBlueprint<T> {
    let fill = value(own.fill);
    let (_, layer) = model.listed_layer(name(&own.name), move |_, _, _| fill);
    landscape.clone().into_iter().for_each(|file| _ = layer.landscape(file));
    own.marks.iter().for_each(|mark| {
        _ = layer.mark(value(mark.number as f64), mark.glyph, colour(&mark.colour).unwrap_or(Colour::Grey))
    });
    match (colour(&own.colour), own.shades) {
        (colour, Some((none, full))) => {
            layer.tint(colour.unwrap_or(Colour::Green), move |value: T| (value.real() - none) / (full - none))
        }
        (Some(colour), None) => layer.colour(colour),
        (None, None) => layer,
    }
}
