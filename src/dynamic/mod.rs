//! Models that are built at run time, with no Rust type for their parameters or their actors' fields.
//!
//! Such a model is declared on the same [`Blueprint`] as any other, its rules have the same verbs, and it gets every tool.
//!
//! ```
//! use floe::{Start, dynamic::*, prelude::*};
//!
//! let mut builder = ModelBuilder::new("wealth", "Everyone who has a coin gives one away.");
//! let people = builder.param(NewParam::new("people", 100).about("How many there are.").range(1, 10_000));
//! let coins = builder.field::<i64>("coins");
//! builder.placed(move |town, person| town.resource_mut::<Values>().set(person, coins, 1));
//! let model = builder.build(|_| Shape::SPACELESS, move |model| {
//!     const PERSON: Species = Species::new(0);
//!     model.species(PERSON, "person", 'P').starts(move |params| params.get(people) as u64);
//!     model.phases(move |mut town: Stage, mut values: ResMut<Values>| {
//!         town.each(PERSON, Order::Shuffled, |town, giver| {
//!             if values.get(giver, coins) > 0 && let Some(taker) = town.random_actor(PERSON) {
//!                 values.update(giver, coins, |coins| coins - 1);
//!                 values.update(taker, coins, |coins| coins + 1);
//!             }
//!         });
//!     });
//!     model.metric("coins", "Coins in all.", move |town| {
//!         town.actors(PERSON).map(|person| town.resource::<Values>().get(person, coins)).sum::<i64>()
//!     });
//!     model.ticks(20);
//! })?;
//!
//! let mut start = Start::of(&model);
//! start.set("people", 30)?;
//! assert_eq!(start.run(&Default::default(), &())?.simulation.metric("coins")?, 30.0);
//! # Ok::<(), floe::Error>(())
//! ```

mod kinds;
mod values;

pub use crate::engine::Layers;
#[doc(hidden)]
pub use floe_components::host;
pub use kinds::{FieldValue, Kind};
pub use values::{Field, Global, Values};

use crate::{
    Actor, AnyModel, Blueprint, Error, Group, Layer, LayerBlueprint, LayerValue, Model, Result, Setup, Shape,
    engine::{Home, Recipe},
};
use bevy_ecs::resource::Resource;
use floe_components::params::{ParamSpec, Params};
use serde_json::Value;
use std::{
    any::Any,
    collections::BTreeSet,
    marker::PhantomData,
    ops::{Index, IndexMut},
    sync::{Arc, Mutex, PoisonError},
};
use values::Schema;

/// Text for a [`Blueprint`], which keeps its names for good. The same text is kept only once.
pub fn name(text: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = names.get(text).copied().unwrap_or_else(|| Box::leak(text.into()));
    names.insert(name);
    name
}

type Placed = dyn Fn(&mut Setup<Dynamic>, Actor) + Send + Sync;
type SetUp = dyn Fn(&mut Setup<Dynamic>) -> Result<()> + Send + Sync;
type Sow = dyn Fn(&mut Setup<Dynamic>) + Send + Sync;
type ShapeOf = dyn Fn(&Dynamic) -> Shape + Send + Sync;

/// What a model of a Rust type has as methods.
#[derive(Default)]
struct Methods {
    shape: Option<Box<ShapeOf>>,
    placed: Option<Box<Placed>>,
    populate: Option<Box<SetUp>>,
    prepare: Option<Box<SetUp>>,
    sow: Option<Box<Sow>>,
    schema: Arc<Schema>,
    attached: Option<Box<dyn Any + Send + Sync>>,
}

/// The parameters of a model that was built at run time. Its systems take them as `Res<Dynamic>`, and a plain `Stage`.
#[derive(Resource, Clone, Default)]
pub struct Dynamic {
    words: Vec<u64>,
    methods: Arc<Methods>,
}

impl Dynamic {
    /// A parameter's value.
    #[inline]
    pub fn get<T: FieldValue>(&self, Param(word, _): Param<T>) -> T {
        T::read(&self.words[word..])
    }

    /// A word for each parameter, in order.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// What was [attached](ModelBuilder::attach) to its model. Panics if that is nothing, or of another type.
    #[inline]
    pub fn attached<T: Any>(&self) -> &T {
        self.methods
            .attached
            .as_ref()
            .and_then(|value| value.downcast_ref())
            .expect("no such value is attached to the model")
    }

    fn schema(&self) -> &Schema {
        &self.methods.schema
    }
}

/// A [`ModelBuilder`] gives all that these would.
impl Params for Dynamic {
    const ABOUT: &'static str = "";

    fn specs() -> Vec<ParamSpec> {
        Vec::new()
    }

    fn values(&self) -> Vec<Value> {
        Vec::new()
    }

    fn from_values(_: &[Value]) -> Result<Self, &'static str> {
        Ok(Self::default())
    }
}

impl Model for Dynamic {
    const NAME: &'static str = "dynamic";
    type Components = ();

    fn declare(_: &mut Blueprint<Self>) {}

    fn shape(&self) -> Shape {
        self.methods.shape.as_ref().map_or(Shape::new(0, 0), |shape| shape(self))
    }

    fn sow(&self, world: &mut Setup<Self>) {
        self.methods.sow.iter().for_each(|sow| sow(world));
    }

    fn placed(&self, world: &mut Setup<Self>, actor: Actor) {
        self.methods.placed.iter().for_each(|placed| placed(world, actor));
    }

    fn prepare(&self, world: &mut Setup<Self>) -> Result<()> {
        self.methods.prepare.iter().try_for_each(|prepare| prepare(world))
    }

    fn populate(&self, world: &mut Setup<Self>) -> Result<()> {
        match &self.methods.populate {
            Some(populate) => populate(world),
            None => world.scatter_starting_numbers(),
        }
    }
}

/// A parameter of a model that is being built, to [get](Dynamic::get) its value by.
#[derive(Clone, Copy, Debug)]
pub struct Param<T>(usize, PhantomData<T>);

/// What is said of a parameter before it is [added](ModelBuilder::param).
pub struct NewParam<T>(ParamSpec, Kind, PhantomData<T>);

impl<T: FieldValue + Into<Value>> NewParam<T> {
    /// With its default: a number or a `bool`.
    pub fn new(called: &str, default: T) -> Self {
        let default = default.into();
        Self(
            ParamSpec { name: name(called), about: "", default, range: None, choices: Vec::new(), live: false },
            T::KIND,
            PhantomData,
        )
    }

    /// What it means.
    pub fn about(self, about: &str) -> Self {
        Self(ParamSpec { about: name(about), ..self.0 }, self.1, self.2)
    }

    /// The least and the most that a number may be.
    pub fn range(self, least: impl Into<f64>, most: impl Into<f64>) -> Self {
        Self(ParamSpec { range: Some(least.into()..=most.into()), ..self.0 }, self.1, self.2)
    }

    /// It can change in mid-run.
    pub fn live(self) -> Self {
        Self(ParamSpec { live: true, ..self.0 }, self.1, self.2)
    }
}

impl NewParam<i64> {
    /// One of some names. Its value and its default are places among them.
    pub fn choice(called: &str, choices: &[String], default: usize) -> Self {
        let (kind, choices) =
            (Kind::Choice(choices.into()), choices.iter().map(|choice| choice.as_str().into()).collect());
        Self(ParamSpec { default: kind.shown(&[default as u64]), choices, ..Self::new(called, 0).0 }, kind, PhantomData)
    }
}

/// Collects a model's parameters and its actors' fields.
pub struct ModelBuilder {
    name: &'static str,
    about: &'static str,
    params: Vec<(ParamSpec, Kind)>,
    schema: Schema,
    revision: Option<String>,
    methods: Methods,
}

impl ModelBuilder {
    /// With the name that users type, and a sentence on what it is.
    pub fn new(called: &str, about: &str) -> Self {
        Self {
            name: name(called),
            about: name(about),
            params: Vec::new(),
            schema: Schema::default(),
            revision: None,
            methods: Methods::default(),
        }
    }

    /// Adds a parameter.
    pub fn param<T>(&mut self, NewParam(spec, kind, _): NewParam<T>) -> Param<T> {
        self.params.push((spec, kind));
        Param(self.params.len() - 1, PhantomData)
    }

    /// Gives every actor a field.
    pub fn field<T: FieldValue>(&mut self, name: &str) -> Field<T> {
        self.field_of(Group::ALL, name, T::KIND)
    }

    /// Gives some species a field of any kind, whose words follow those of the field before it.
    pub fn field_of<T>(&mut self, owners: impl Into<Group>, name: &str, kind: Kind) -> Field<T> {
        Field(self.schema.fields.add(name, kind, owners.into()), PhantomData)
    }

    /// The same for the world as a whole.
    pub fn global<T>(&mut self, name: &str, kind: Kind) -> Global<T> {
        Global(self.schema.globals.add(name, kind, Group::ALL), PhantomData)
    }

    /// Names this version of its rules. A sweep does not go on under another.
    pub fn revision(&mut self, revision: &str) {
        self.revision = Some(revision.into());
    }

    /// Keeps a value for its rules to [find](Dynamic::attached). A system that captures nothing is quicker to start again.
    pub fn attach(&mut self, value: impl Any + Send + Sync) {
        self.methods.attached = Some(Box::new(value));
    }

    /// Begins the set-up, as [`Model::sow`] does.
    pub fn sow(&mut self, sow: impl Fn(&mut Setup<Dynamic>) + Send + Sync + 'static) {
        self.methods.sow = Some(Box::new(sow));
    }

    /// Sets a new actor up, as [`Model::placed`] does.
    pub fn placed(&mut self, placed: impl Fn(&mut Setup<Dynamic>, Actor) + Send + Sync + 'static) {
        self.methods.placed = Some(Box::new(placed));
    }

    /// Ends the set-up, as [`Model::prepare`] does.
    pub fn prepare(&mut self, prepare: impl Fn(&mut Setup<Dynamic>) -> Result<()> + Send + Sync + 'static) {
        self.methods.prepare = Some(Box::new(prepare));
    }

    /// Places the actors that a run starts with, as [`Model::populate`] does.
    pub fn populate(&mut self, populate: impl Fn(&mut Setup<Dynamic>) -> Result<()> + Send + Sync + 'static) {
        self.methods.populate = Some(Box::new(populate));
    }

    /// The model with this [shape](Model::shape) and [declaration](Model::declare), or what is wrong with it. `declare` is
    /// called again for each run.
    pub fn build(
        self,
        shape: impl Fn(&Dynamic) -> Shape + Send + Sync + 'static,
        declare: impl Fn(&mut Blueprint<Dynamic>) + Send + Sync + 'static,
    ) -> Result<AnyModel> {
        let fields = Arc::new(self.schema);
        let methods = Arc::new(Methods { shape: Some(Box::new(shape)), schema: fields.clone(), ..self.methods });
        let (name, about, params) = (self.name, self.about, self.params.iter().map(|(spec, _)| spec.clone()).collect());
        let from_values = Box::new(move |values: &[Value]| {
            let mut words = vec![0; values.len()];
            for (word, ((spec, kind), value)) in self.params.iter().zip(values).enumerate() {
                kind.read(value, &mut words[word..]).map_err(|_| spec.name)?;
            }
            Ok(Dynamic { words, methods: methods.clone() })
        });
        let declare = Box::new(move |model: &mut Blueprint<Dynamic>| {
            model.parts.push(Values::part());
            declare(model);
        });
        let (rust_type, revision) = (None, self.revision);
        let (model, _) =
            AnyModel::made_from(Recipe { name, about, params, from_values, fields, declare, rust_type, revision })?;
        model
            .settings()
            .layout(None)
            .map_err(|error| Error::Model { model: name, fault: format!("cannot have its defaults: {error}") })?;
        Ok(model)
    }
}

impl<'a> Setup<'_, 'a, Dynamic> {
    /// All that a system would take, at once.
    pub fn parts(&mut self) -> (&mut crate::Actors<'a>, &Dynamic, &mut Values, &mut Layers) {
        self.with_resources()
    }
}

/// One of a model's [`Layers`].
#[derive(Clone, Copy, Debug)]
pub struct LayerId<T>(usize, PhantomData<T>);

impl<T> LayerId<T> {
    /// The layer that had so many declared before it, which must hold this type.
    pub fn nth(place: usize) -> Self {
        Self(place, PhantomData)
    }
}

impl Blueprint<Dynamic> {
    /// Adds a layer, as [`Blueprint::layer`] does. Systems take all such as `ResMut<Layers>`.
    pub fn listed_layer<T: LayerValue>(
        &mut self,
        name: &'static str,
        start: impl Fn(&Dynamic, crate::Cell, &mut crate::Dice) -> T + Send + Sync + 'static,
    ) -> (LayerId<T>, &mut LayerBlueprint<T>) {
        let place = self.layers.iter().filter(|layer| layer.value_type().is_none()).count();
        (LayerId::nth(place), self.layer_in(Home::Listed(place), name, start))
    }
}

impl LayerBlueprint<u8> {
    /// It holds only the places among these names.
    pub fn choices(&mut self, names: &[String]) -> &mut Self {
        self.name_values((0..=u8::MAX).zip(names.iter().cloned()))
    }
}

impl<T: LayerValue> Index<LayerId<T>> for Layers {
    type Output = Layer<T>;

    #[inline]
    fn index(&self, LayerId(place, _): LayerId<T>) -> &Layer<T> {
        self.at(place)
    }
}

impl<T: LayerValue> IndexMut<LayerId<T>> for Layers {
    #[inline]
    fn index_mut(&mut self, LayerId(place, _): LayerId<T>) -> &mut Layer<T> {
        self.at_mut(place)
    }
}
