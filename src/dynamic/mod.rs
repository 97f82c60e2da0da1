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
//! builder.newborn(move |_, _, _, fields| fields.set(coins, 1));
//! let model = builder.build(|_| Shape::new(1, 1).shared(), move |model| {
//!     const PERSON: Species = Species::new(0);
//!     model.species(PERSON, "person", 'P').starts(move |params| params.get(people) as u64);
//!     model.phases(move |mut town: Stage<(Values,)>| {
//!         let everyone: Vec<Actor> = town.actors(PERSON).collect();
//!         town.each(PERSON, Order::Shuffled, |town, giver| {
//!             if town.get::<Values>(giver).get(coins) > 0 {
//!                 let taker = town.dice().pick(&everyone);
//!                 town.get_mut::<Values>(giver).update(coins, |coins| coins - 1);
//!                 town.get_mut::<Values>(taker).update(coins, |coins| coins + 1);
//!             }
//!         });
//!     });
//!     model.metric("coins", "Coins in all.", move |town| {
//!         town.actors(PERSON).map(|person| town.get::<Values>(person).get(coins)).sum::<i64>()
//!     });
//!     model.ticks(20);
//! })?;
//!
//! let mut start = Start::of(&model);
//! start.set("people", 30)?;
//! assert_eq!(start.run(&Default::default(), &())?.simulation.metric("coins")?, 30.0);
//! # Ok::<(), floe::Error>(())
//! ```

mod values;

pub use crate::engine::Layers;
pub use values::{Field, Scalar, Values};

use crate::{
    AnyModel, Blueprint, Cell, Dice, Error, Layer, LayerBlueprint, Model, Result, Setup, Shape, Species,
    engine::{Home, Recipe},
};
use bevy_ecs::resource::Resource;
use floe_components::params::{ParamSpec, Params};
use serde_json::Value;
use std::{
    collections::BTreeSet,
    marker::PhantomData,
    ops::{Index, IndexMut},
    sync::{Arc, Mutex, PoisonError},
};
use values::{FieldList, Kind};

/// Text for a [`Blueprint`], which keeps its names for good. The same text is kept only once.
pub fn name(text: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = names.get(text).copied().unwrap_or_else(|| Box::leak(text.into()));
    names.insert(name);
    name
}

type Newborn = dyn Fn(&Dynamic, Species, &mut Dice, &mut Values) + Send + Sync;
type Populate = dyn Fn(&mut Setup<Dynamic>) -> Result<()> + Send + Sync;
type ShapeOf = dyn Fn(&Dynamic) -> Shape + Send + Sync;

/// What a model of a Rust type has as methods.
#[derive(Default)]
struct Methods {
    shape: Option<Box<ShapeOf>>,
    newborn: Option<Box<Newborn>>,
    populate: Option<Box<Populate>>,
}

/// The parameters of a model that was built at run time. Its systems take them as `Res<Dynamic>`, and its actors have the
/// components `(Values,)`.
#[derive(Resource, Clone, Default)]
pub struct Dynamic {
    values: Values,
    methods: Arc<Methods>,
}

impl Dynamic {
    /// A parameter's value.
    #[inline]
    pub fn get<T: Scalar>(&self, Param(field): Param<T>) -> T {
        self.values.get(field)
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
    type Components = (Values,);

    fn declare(_: &mut Blueprint<Self>) {}

    fn shape(&self) -> Shape {
        self.methods.shape.as_ref().map_or(Shape::new(0, 0), |shape| shape(self))
    }

    fn newborn(&self, species: Species, dice: &mut Dice) -> (Values,) {
        let mut fields = Values::default();
        self.methods.newborn.iter().for_each(|newborn| newborn(self, species, dice, &mut fields));
        (fields,)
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
pub struct Param<T>(Field<T>);

/// What is said of a parameter before it is [added](ModelBuilder::param).
pub struct NewParam<T>(ParamSpec, Kind, PhantomData<T>);

impl<T: Scalar> NewParam<T> {
    /// With its default.
    pub fn new(called: &str, default: T) -> Self {
        let default = T::KIND.shown(default.to_word());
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
    /// One of some names, the first by default. Its value is its place among them.
    pub fn choice(called: &str, choices: &[&str]) -> Self {
        let (kind, choices) = (Kind::choice(choices), choices.iter().map(|&choice| choice.into()).collect());
        Self(ParamSpec { default: kind.shown(0), choices, ..Self::new(called, 0).0 }, kind, PhantomData)
    }
}

/// Collects a model's parameters and its actors' fields.
pub struct ModelBuilder {
    name: &'static str,
    about: &'static str,
    params: Vec<(ParamSpec, Kind)>,
    fields: FieldList,
    methods: Methods,
}

impl ModelBuilder {
    /// With the name that users type, and a sentence on what it is.
    pub fn new(called: &str, about: &str) -> Self {
        Self {
            name: name(called),
            about: name(about),
            params: Vec::new(),
            fields: FieldList::default(),
            methods: Methods::default(),
        }
    }

    /// Adds a parameter.
    pub fn param<T: Scalar>(&mut self, NewParam(spec, kind, _): NewParam<T>) -> Param<T> {
        self.params.push((spec, kind));
        Param(Field::at(self.params.len() - 1))
    }

    /// Gives every actor a field, which starts as 0 or false.
    pub fn field<T: Scalar>(&mut self, name: &str) -> Field<T> {
        self.fields.add(name, T::KIND)
    }

    /// The same for one of some names, the first to start with. Its value is its place among them.
    pub fn choice_field(&mut self, name: &str, choices: &[&str]) -> Field<i64> {
        self.fields.add(name, Kind::choice(choices))
    }

    /// Sets a new actor's fields, as [`Model::newborn`] does.
    pub fn newborn(&mut self, newborn: impl Fn(&Dynamic, Species, &mut Dice, &mut Values) + Send + Sync + 'static) {
        self.methods.newborn = Some(Box::new(newborn));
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
        let methods = Arc::new(Methods { shape: Some(Box::new(shape)), ..self.methods });
        let (name, about, params) = (self.name, self.about, self.params.iter().map(|(spec, _)| spec.clone()).collect());
        let from_values = move |values: &[Value]| {
            let words =
                self.params.iter().zip(values).map(|((spec, kind), value)| kind.word(value).map_err(|_| spec.name));
            Ok(Dynamic { values: words.collect::<Result<_, _>>()?, methods: methods.clone() })
        };
        let (from_values, fields, declare) = (Box::new(from_values), Arc::new(self.fields), Box::new(declare));
        let (model, _) =
            AnyModel::made_from(Recipe { name, about, params, from_values, fields, declare, rust_type: None })?;
        model
            .settings()
            .layout(None)
            .map_err(|error| Error::Model { model: name, fault: format!("cannot have its defaults: {error}") })?;
        Ok(model)
    }
}

/// One of a model's [`Layers`].
#[derive(Clone, Copy, Debug)]
pub struct LayerId(usize);

impl Blueprint<Dynamic> {
    /// Adds a layer of numbers, as [`Blueprint::layer`] does. Systems take all such as `ResMut<Layers>`.
    pub fn number_layer(
        &mut self,
        name: &'static str,
        start: impl Fn(&Dynamic, Cell, &mut Dice) -> f64 + Send + Sync + 'static,
    ) -> (LayerId, &mut LayerBlueprint<f64>) {
        let place = self.layers.iter().filter(|layer| layer.value_type().is_none()).count();
        (LayerId(place), self.layer_in(Home::Listed(place), name, start))
    }
}

impl Index<LayerId> for Layers {
    type Output = Layer<f64>;

    #[inline]
    fn index(&self, LayerId(place): LayerId) -> &Layer<f64> {
        &self.0[place]
    }
}

impl IndexMut<LayerId> for Layers {
    #[inline]
    fn index_mut(&mut self, LayerId(place): LayerId) -> &mut Layer<f64> {
        &mut self.0[place]
    }
}
