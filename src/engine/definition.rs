//! A model with its type forgotten, which is how the tools know it.

use super::{
    Blueprint, Distribution, Legend, Mark, Model,
    blueprint::{Ending, Gauge, HasLook, Metric, Question},
    cbor::encode,
    erased::{AnyTyped, Recipe, Typed},
    fields::RESERVED,
    habits::OwnState,
    layers::AnyLayer,
    legend::{Colour, Meaning, MetricKind, Tint},
    parts::Part,
};
use crate::{Error, Result, text};
use bevy_ecs::schedule::Schedule;
use floe_components::{LinkKind, Species, params::ParamSpec};
use std::{
    any::TypeId,
    collections::BTreeSet,
    fmt,
    sync::{Arc, OnceLock},
};

#[derive(Clone, Debug)]
pub(crate) struct Input(pub(super) Vec<u8>);

pub(crate) struct Definition {
    pub name: &'static str,
    pub about: &'static str,
    pub params: Vec<ParamSpec>,
    pub species: Vec<&'static str>,
    /// The name of each kind, and whether it is directed.
    pub links: Vec<(&'static str, bool)>,
    /// By species.
    pub(super) looks: Vec<Vec<HasLook>>,
    pub(super) histograms: Vec<(&'static str, Gauge<Distribution>)>,
    /// What tells its rules from those of another model of its name, where its program cannot.
    pub revision: Option<String>,
    pub fields: Vec<String>,
    /// By species, the places of the fields that mean nothing for it.
    pub(super) idle_fields: Vec<Vec<usize>>,
    pub layers: Vec<Box<dyn AnyLayer>>,
    pub metrics: Vec<Metric>,
    pub endings: Vec<Ending>,
    pub legend: Arc<Legend>,
    pub question: Option<Question>,
    pub ticks: u64,
    pub is_meant_to_end: bool,
    /// Those that give the rows and the columns.
    pub size_params: Option<[&'static str; 2]>,
    pub population_params: Vec<&'static str>,
    pub input_schema: Option<serde_json::Value>,
    pub(super) parts: Vec<Part>,
    pub(super) input: Option<Part>,
    pub(super) summary: Option<Gauge<String>>,
    pub(super) own_state: OwnState,
    /// Whether it has been found to keep none, where that had to be tried.
    pub(super) repeats_itself: OnceLock<bool>,
    pub(super) rust_type: Option<TypeId>,
    pub(super) typed: Box<dyn AnyTyped>,
}

/// Any [`Model`], for code that works with all of them. It is cheap to clone.
#[derive(Clone)]
pub struct AnyModel(pub(crate) Arc<Definition>);

impl AnyModel {
    /// The model `M`, or what is wrong with how it is declared.
    pub fn of<M: Model>() -> Result<Self> {
        Ok(Self::made_from(Recipe::<M>::of_type())?.0)
    }

    /// With a schedule of its systems.
    pub(crate) fn made_from<M: Model>(recipe: Recipe<M>) -> Result<(Self, Schedule)> {
        let (mut model, name) = (recipe.blueprint(), recipe.name);
        let fault = |fault| Error::Model { model: name, fault };
        if let Some((place, species)) =
            model.species.iter().enumerate().find(|(place, it)| it.species.number() != *place)
        {
            let name = species.name;
            return Err(fault(format!("declares `{name}` out of order: make it `Species::new({place})`")));
        }
        if let Some((place, links)) = model.links.iter().enumerate().find(|(place, it)| it.kind.number() != *place) {
            return Err(fault(format!("declares `{}` out of order: make it `LinkKind::new({place})`", links.name)));
        }
        let (params, fields) = (recipe.params.clone(), recipe.fields.names());
        let mut named = model.species.iter().flat_map(|species| species.fields.iter().flatten());
        if let Some(name) = named.find(|name| fields.iter().all(|field| field != *name)) {
            return Err(fault(format!("names an actor field `{name}` that it does not have")));
        }
        let idle_fields = model.species.iter().map(|species| {
            let is_idle = |&place: &usize| species.fields.as_ref().is_some_and(|own| !own.contains(&&*fields[place]));
            (0..fields.len()).filter(is_idle).collect()
        });
        let is_whole = |name: &&str| params.iter().any(|spec| spec.name == *name && spec.default.is_u64());
        let usual_sizes = [["rows", "cols"], ["height", "width"], ["size"; 2], ["side"; 2]];
        let definition = Definition {
            size_params: model.size_params.or_else(|| usual_sizes.into_iter().find(|names| names.iter().all(is_whole))),
            name,
            about: recipe.about,
            params,
            species: model.species.iter().map(|species| species.name).collect(),
            idle_fields: idle_fields.collect(),
            fields,
            legend: Arc::new(legend(&model)),
            links: model.links.iter().map(|links| (links.name, links.is_directed)).collect(),
            looks: model
                .species
                .iter_mut()
                .map(|species| species.looks.drain(..).map(|look| look.1).collect())
                .collect(),
            histograms: model.histograms,
            revision: recipe.revision.clone(),
            layers: model.layers,
            metrics: model.metrics,
            endings: model.endings,
            question: model.question,
            ticks: model.ticks,
            is_meant_to_end: model.is_meant_to_end,
            population_params: model.population_params,
            input_schema: model.input_schema,
            parts: model.parts,
            input: model.input,
            summary: model.summary,
            own_state: model.own_state,
            repeats_itself: OnceLock::new(),
            rust_type: recipe.rust_type,
            typed: Box::new(Typed { recipe, species: model.species, links: model.links.into() }),
        };
        definition.check().map_err(fault)?;
        Ok((Self(Arc::new(definition)), model.schedule))
    }

    /// The name that users type.
    pub fn name(&self) -> &'static str {
        self.0.name
    }

    /// The names of its metrics, in the order in which they are reported.
    pub fn metrics(&self) -> impl Iterator<Item = &'static str> {
        self.0.metrics.iter().map(|metric| metric.name)
    }

    /// The names of [`AnySimulation::quantities`](super::AnySimulation::quantities).
    pub(crate) fn quantities(&self) -> Vec<String> {
        quantities(&self.0.legend.metrics)
    }

    /// The species with this name.
    pub fn species(&self, name: &str) -> Result<Species> {
        text::find("species", name, &self.0.species).map(Species::new)
    }

    /// The name of a species.
    pub fn species_name(&self, species: Species) -> &'static str {
        self.0.species[species.number()]
    }

    /// The kind of link with this name.
    pub fn link_kind(&self, name: &str) -> Result<LinkKind> {
        text::find("kind of link", name, self.0.links.iter().map(|(name, _)| name)).map(LinkKind::new)
    }

    /// Its kinds of link.
    pub fn link_kinds(&self) -> impl Iterator<Item = LinkKind> + use<> {
        (0..self.0.links.len()).map(LinkKind::new)
    }

    /// The name of a kind of link.
    pub fn link_name(&self, kind: LinkKind) -> &'static str {
        self.0.links[kind.number()].0
    }

    /// Whether links of a kind lead only one way.
    pub fn is_directed(&self, kind: LinkKind) -> bool {
        self.0.links[kind.number()].1
    }

    /// The names of its layers.
    pub fn layers(&self) -> impl Iterator<Item = &'static str> {
        self.0.layers.iter().map(|layer| layer.name())
    }

    /// Whether a layer holds only whole numbers.
    pub fn is_layer_whole(&self, name: &str) -> Result<bool> {
        text::find("layer", name, self.layers()).map(|place| !self.0.layers[place].can_hold(0.5))
    }

    /// The names of its actors' fields.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.0.fields.iter().map(String::as_str)
    }

    /// Its tick limit where a user sets none.
    pub fn tick_limit(&self) -> u64 {
        self.0.ticks
    }

    pub(crate) fn takes_input(&self) -> bool {
        self.0.input.is_some()
    }

    /// Whether an actor's field can hold a value.
    pub(crate) fn can_hold(&self, field: &str, value: serde_json::Value) -> bool {
        self.0.typed.can_hold(field, value)
    }

    /// A value of its [input resource](Blueprint::input).
    pub(crate) fn input(&self, value: &serde_json::Value) -> Result<Input> {
        let input = self.0.input.as_ref().ok_or_else(|| Error::Invalid(format!("`{}` takes no input", self.name())))?;
        let bytes = encode(value).and_then(|bytes| (input.load)(&bytes, &|_| true).map(|_| bytes));
        bytes
            .map(Input)
            .map_err(|why| Error::Invalid(format!("`input` cannot be {}: {why}", text::shortened(&value.to_string()))))
    }

    /// Its species.
    pub fn all_species(&self) -> impl Iterator<Item = Species> + use<> {
        (0..self.0.species.len()).map(Species::new)
    }
}

/// The names of the numbers that a run with these metrics comes to, in the order that goals and tables rely on.
pub(crate) fn quantities(metrics: &[String]) -> Vec<String> {
    let means = metrics.iter().map(|name| format!("mean_{name}"));
    ["ticks".into()].into_iter().chain(metrics.iter().cloned()).chain(means).collect()
}

impl fmt::Debug for AnyModel {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

fn legend<M: Model>(model: &Blueprint<M>) -> Legend {
    let mut marks =
        vec![Mark { name: "empty".into(), glyph: Legend::EMPTY, colour: Colour::Grey, meaning: Meaning::Empty }];
    for (number, species) in (0..).zip(&model.species) {
        let (name, colour) = (species.name, species.colour);
        marks.push(Mark { name: name.into(), glyph: species.glyph, colour, meaning: Meaning::Actor(number) });
        marks.extend(species.looks.iter().map(|&((name, glyph, colour), _)| Mark {
            name: name.into(),
            glyph,
            colour,
            meaning: Meaning::Look(number),
        }));
        let dead = |glyph| Mark { name: format!("dead {name}"), glyph, colour, meaning: Meaning::Remains(number) };
        marks.extend(species.remains.map(dead));
    }
    for (layer, values) in (0..).zip(&model.layers) {
        let mark =
            |(name, glyph, colour, number)| Mark { name, glyph, colour, meaning: Meaning::Value { layer, number } };
        marks.extend(values.marks().into_iter().map(mark));
    }
    let tints =
        model.layers.iter().filter_map(|layer| Some(Tint { name: layer.name().into(), colour: layer.tint_colour()? }));
    let metrics: Vec<String> = model.metrics.iter().map(|metric| metric.name.into()).collect();
    let phase =
        model.phase.map(|axes| axes.map(|name| metrics.iter().position(|metric| metric == name).unwrap_or(usize::MAX)));
    let mut graded = (0..metrics.len()).filter(|&metric| !model.metrics[metric].is_yes_or_no);
    let phase = phase.or_else(|| Some([graded.next()?, graded.next()?]));
    let kinds = model.metrics.iter().map(|metric| match metric {
        Metric { is_yes_or_no: true, .. } => MetricKind::YesOrNo,
        Metric { is_running_total: true, .. } => MetricKind::RunningTotal,
        _ => MetricKind::Level,
    });
    Legend { marks, tints: tints.collect(), phase, metrics, metric_kinds: kinds.collect() }
}

impl Definition {
    fn check(&self) -> Result<(), String> {
        self.own_state.check()?;
        const COLUMNS: [&str; 4] = ["tick", "ticks", "seed", "outcome"];
        let metrics = || self.metrics.iter().map(|metric| metric.name);
        let is_taken = |name: &&str| {
            COLUMNS.contains(name)
                || name.strip_prefix("mean_").is_some_and(|rest| metrics().any(|other| other == rest))
                || name.starts_with("param_")
        };
        if let Some(name) = metrics().find(is_taken) {
            return Err(format!("has a metric `{name}`, which would collide with a column of its tables: rename it"));
        }
        let layers = || self.layers.iter().map(|layer| layer.name());
        let names = metrics()
            .chain(layers())
            .chain(self.species.iter().copied())
            .chain(self.links.iter().map(|links| links.0))
            .chain([self.name]);
        let is_snake_case = |name: &str| {
            name.starts_with(char::is_alphabetic)
                && name.chars().all(|c| c == '_' || c.is_alphanumeric() && !c.is_uppercase())
        };
        if let Some(name) =
            names.chain(self.endings.iter().map(|ending| ending.outcome)).find(|name| !is_snake_case(name))
        {
            return Err(format!("has the name `{name}`: write names in snake_case"));
        }
        let glyphs = || self.legend.marks.iter().map(|mark| mark.glyph);
        if let Some(glyph) = glyphs().find(|glyph| glyph.is_whitespace() || glyph.is_control()) {
            return Err(format!("has the glyph {glyph:?}, which a map could not show: choose a visible one"));
        }
        if !self.legend.is_sound() {
            return Err("has a phase plot of a metric that it does not declare".into());
        }
        if self.legend.marks.len() > 255 || self.layers.len() > 32 {
            return Err("has more than 255 glyphs or 32 layers".into());
        }
        distinct("glyph", "choose another; `.` is the empty cell", glyphs())?;
        distinct("parameter", "rename one", self.params.iter().map(|spec| spec.name))?;
        distinct("metric", "rename one", metrics())?;
        distinct("species", "rename one", &self.species)?;
        distinct("layer", "rename one", layers())?;
        distinct("kind of link", "rename one", self.links.iter().map(|links| links.0))?;
        self.layers.iter().try_for_each(|layer| layer.check())?;
        distinct(
            "layer type",
            "give each layer a newtype of its own",
            self.layers.iter().filter_map(|layer| layer.value_type()),
        )?;
        distinct("resource or tag", "rename one", self.parts.iter().map(|part| &part.name))?;
        if let Some(name) = self.fields.iter().find(|name| RESERVED.contains(&name.as_str())) {
            return Err(format!(
                "has an actor field `{name}`, a word that is reserved for tables and scenarios: rename it or its component"
            ));
        }
        let mut named = (self.size_params.iter().flatten().chain(&self.population_params))
            .chain(self.layers.iter().flat_map(|layer| layer.start_params()));
        if let Some(name) = named.find(|name| self.params.iter().all(|spec| spec.name != **name)) {
            return Err(format!("names a parameter `{name}` that it does not have"));
        }
        distinct("actor field", "rename it or its component", self.fields.iter())
    }
}

fn distinct<T: Ord + Copy + fmt::Display>(
    kind: &str,
    advice: &str,
    all: impl IntoIterator<Item = T>,
) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    all.into_iter()
        .find(|&item| !seen.insert(item))
        .map_or(Ok(()), |item| Err(format!("has the {kind} `{item}` twice: {advice}")))
}
