//! Value layers as the engine knows them: how they start, how they look, and their values as numbers.

use super::{
    Colour, State,
    cbor::{self, decode},
    legend::Legend,
    parts::Loaded,
};
use crate::text;
use bevy_ecs::{resource::Resource, world::World};
use floe_components::{Cell, Dice, Grid, Layer, Shape, Vector, memory::Memory, reflect::variants};
use serde_json::{Value, json};
use std::{any::Any, sync::OnceLock};

/// What a layer can hold: a number, a `bool`, a newtype of one of those, or an enum whose variants hold nothing, with
/// serde derived. In files a variant is its number from 0.
pub trait LayerValue: State + Copy + PartialEq {}

impl<T: State + Copy + PartialEq> LayerValue for T {}

/// The layers of a model that cannot have a Rust type for each. Index it by a [`LayerId`](crate::dynamic::LayerId).
#[derive(Resource, Default)]
pub struct Layers(pub(crate) Vec<Box<dyn Any + Send + Sync>>);

impl Layers {
    pub(crate) fn at<T: LayerValue>(&self, place: usize) -> &Layer<T> {
        self.0[place].downcast_ref().expect("a layer keeps its type")
    }

    pub(crate) fn at_mut<T: LayerValue>(&mut self, place: usize) -> &mut Layer<T> {
        self.0[place].downcast_mut().expect("a layer keeps its type")
    }
}

/// Where a layer is in the world.
#[derive(Clone, Copy)]
pub(crate) enum Home {
    Resource,
    /// At this place among the [`Layers`].
    Listed(usize),
}

impl Home {
    fn get<T: LayerValue>(self, world: &World) -> &Layer<T> {
        if let Self::Listed(place) = self { world.resource::<Layers>().at(place) } else { world.resource() }
    }

    fn get_mut<T: LayerValue>(self, world: &mut World) -> &mut Layer<T> {
        if let Self::Listed(place) = self {
            world.resource_mut::<Layers>().into_inner().at_mut(place)
        } else {
            world.resource_mut::<Layer<T>>().into_inner()
        }
    }

    /// Listed layers come in order.
    fn put<T: LayerValue>(self, world: &mut World, layer: Layer<T>) {
        let Self::Listed(place) = self else { return world.insert_resource(layer) };
        let all = &mut world.get_resource_or_init::<Layers>().into_inner().0;
        all.splice(place..all.len().min(place + 1), [Box::new(layer) as _]);
    }
}

type Shade<T> = Box<dyn Fn(T) -> f64 + Send + Sync>;
type Sow<T> = Box<dyn Fn(&World, &mut Dice) -> Layer<T> + Send + Sync>;

type ReadLandscape = Box<dyn Fn() -> Result<Layer<f64>, String> + Send + Sync>;

/// A file's numbers, read when they are first needed.
struct Landscape<T: LayerValue> {
    read: ReadLandscape,
    values: OnceLock<Result<Layer<T>, String>>,
}

/// Each cell has the value of the landscape's cell under its centre.
fn stretched<T: LayerValue>(landscape: &Layer<T>, shape: Shape) -> Layer<T> {
    let (from, to) = (landscape.shape().extent(), shape.extent());
    Layer::from_fn(shape, |cell| {
        landscape[Vector::new(cell.centre().x * from.x / to.x, cell.centre().y * from.y / to.y)]
    })
}

/// One layer of a [`Blueprint`](super::Blueprint). Told nothing of its looks, it tints the background green, most where
/// its values are highest.
pub struct LayerBlueprint<T: LayerValue> {
    home: Home,
    name: &'static str,
    sow: Sow<T>,
    landscape: Option<Landscape<T>>,
    /// What its values from 0 are called, where their type does not say.
    value_names: Vec<String>,
    start_params: Vec<&'static str>,
    variants: Vec<T>,
    marks: Vec<(T, char, Colour)>,
    colour: Option<Colour>,
    tint: Option<Shade<T>>,
}

impl<T: LayerValue> LayerBlueprint<T> {
    pub(super) fn new<M: Resource>(
        home: Home,
        name: &'static str,
        start: impl Fn(&M, Cell, &mut Dice) -> T + Send + Sync + 'static,
    ) -> Self {
        let sow = move |world: &World, dice: &mut Dice| {
            let params = world.resource::<M>();
            Layer::from_fn(world.resource::<Grid>().shape(), |cell| start(params, cell, dice))
        };
        Self {
            home,
            name,
            sow: Box::new(sow),
            landscape: None,
            value_names: Vec::new(),
            start_params: Vec::new(),
            variants: variants(),
            marks: Vec::new(),
            colour: None,
            tint: None,
        }
    }

    /// Names the parameters that do nothing but decide what it starts with. A user cannot set them where a scenario
    /// gives the layer.
    pub fn start_params(&mut self, names: &[&'static str]) -> &mut Self {
        self.start_params.extend(names);
        self
    }

    /// Shows a value as a glyph, on cells with no actor. A map can then draw that value too.
    pub fn mark(&mut self, value: T, glyph: char, colour: Colour) -> &mut Self {
        self.marks.push((value, glyph, colour));
        self
    }

    /// Tints the background in this colour, most where its values are highest.
    pub fn colour(&mut self, colour: Colour) -> &mut Self {
        self.colour = Some(colour);
        self
    }

    /// Tints the background of each cell, with a strength from 0 to 1.
    pub fn tint<N: super::Measure>(
        &mut self,
        colour: Colour,
        strength: impl Fn(T) -> N + Send + Sync + 'static,
    ) -> &mut Self {
        self.tint = Some(Box::new(move |value| strength(value).real()));
        self.colour(colour)
    }

    pub(crate) fn start_from(&mut self, read: ReadLandscape) -> &mut Self {
        self.landscape = Some(Landscape { read, values: OnceLock::new() });
        self
    }

    /// It holds only these values, which have these names.
    pub(crate) fn name_values(&mut self, values: impl Iterator<Item = (T, String)>) -> &mut Self {
        (self.variants, self.value_names) = values.unzip();
        self
    }

    fn values_of<'l>(&self, Landscape { read, values }: &'l Landscape<T>) -> Result<&'l Layer<T>, String> {
        let convert = |numbers: Layer<f64>| {
            let value = |&number: &f64| self.value(number).map_err(|why| format!("it cannot hold {number}: {why}"));
            let values = numbers.values().iter().map(value).collect::<Result<Vec<T>, _>>()?;
            Ok(Layer::from_fn(numbers.shape(), |cell| values[numbers.shape().index(cell)]))
        };
        values.get_or_init(|| read().and_then(convert)).as_ref().map_err(String::clone)
    }

    fn describe(&self, value: &T) -> String {
        let name =
            self.variants.iter().position(|variant| variant == value).and_then(|place| self.value_names.get(place));
        name.cloned().unwrap_or_else(|| heck::AsSnakeCase(text::bare(&json!(value))).to_string())
    }

    fn number(&self, value: T) -> f64 {
        match self.variants.iter().position(|&variant| variant == value) {
            Some(place) => place as f64,
            // The commonest kind is spared the way through JSON.
            None if let Some(&real) = (&value as &dyn Any).downcast_ref::<f64>() => real,
            None => match json!(value) {
                Value::Bool(truth) => truth.into(),
                other => other.as_f64().unwrap_or(f64::NAN),
            },
        }
    }

    fn value(&self, number: f64) -> Result<T, String> {
        let whole = text::json_number(number);
        if !self.variants.is_empty() {
            let variant = whole.as_u64().and_then(|place| self.variants.get(place as usize)).copied();
            let legend =
                self.variants.iter().enumerate().map(|(place, value)| format!("{place} {}", self.describe(value)));
            return variant.ok_or_else(|| format!("its values are {}", legend.collect::<Vec<_>>().join(", ")));
        }
        let truth = || (number == 0.0 || number == 1.0).then(|| T::deserialize(json!(number == 1.0)).ok()).flatten();
        T::deserialize(whole).or_else(|error| truth().ok_or(error.to_string()))
    }
}

/// A layer of any type.
pub(crate) trait AnyLayer: Send + Sync {
    fn as_any(&mut self) -> &mut dyn Any;
    fn name(&self) -> &'static str;
    /// If it is found by that.
    fn value_type(&self) -> Option<&'static str>;
    fn start_params(&self) -> &[&'static str];
    /// What a cell takes, with the copy that an update makes.
    fn memory_a_cell(&self) -> Memory;
    /// What a cell takes in a snapshot, and to check that.
    fn snapshot_memory_a_cell(&self) -> Memory;
    fn can_hold(&self, number: f64) -> bool;
    /// The name, glyph, colour and number of each marked value.
    fn marks(&self) -> Vec<(String, char, Colour, f64)>;
    /// If it has marks, the number that a cell of a map holds where it shows none of them.
    fn unmarked(&self) -> Option<f64>;
    fn tint_colour(&self) -> Option<Colour>;
    fn sow(&self, world: &mut World);
    /// What is wrong with how it is declared.
    fn check(&self) -> Result<(), String>;
    fn number_at(&self, world: &World, cell: Cell) -> f64;
    fn numbers(&self, world: &World) -> Vec<f64>;
    fn count(&self, world: &World, number: f64) -> u32;
    fn set_numbers(
        &self,
        world: &mut World,
        numbers: &mut dyn Iterator<Item = (Cell, f64)>,
    ) -> Result<(), (Cell, String)>;
    /// Writes `first` + n for each cell that holds the nth marked value.
    fn draw_marks(&self, world: &World, first: u8, marks: &mut [u8]);
    /// Writes `before` + its shade for each cell that is tinted at all.
    fn draw_tint(&self, world: &World, before: u8, shades: &mut [u8]);
    fn write(&self, world: &World, output: &mut dyn std::io::Write) -> Result<(), String>;
    /// The same bytes, if they would load as they are.
    fn save(&self, world: &World) -> Result<Vec<u8>, String>;
    fn load(&self, shape: Shape, bytes: &[u8]) -> Result<Loaded, String>;
}

impl<T: LayerValue> AnyLayer for LayerBlueprint<T> {
    fn as_any(&mut self) -> &mut dyn Any {
        self
    }

    fn name(&self) -> &'static str {
        self.name
    }

    fn value_type(&self) -> Option<&'static str> {
        matches!(self.home, Home::Resource).then(std::any::type_name::<T>)
    }

    fn start_params(&self) -> &[&'static str] {
        &self.start_params
    }

    fn memory_a_cell(&self) -> Memory {
        Memory::fixed(2 * size_of::<T>() as u64)
    }

    fn snapshot_memory_a_cell(&self) -> Memory {
        let longest = self.variants.iter().flat_map(cbor::encode).map(|bytes| bytes.len()).max();
        Memory::growing((longest.unwrap_or(size_of::<T>() + 1) + size_of::<T>()) as u64)
    }

    fn can_hold(&self, number: f64) -> bool {
        self.value(number).is_ok()
    }

    fn marks(&self) -> Vec<(String, char, Colour, f64)> {
        let name = |value| {
            if self.variants.is_empty() {
                format!("{} {}", self.name, self.describe(value))
            } else {
                self.describe(value)
            }
        };
        self.marks.iter().map(|(value, glyph, colour)| (name(value), *glyph, *colour, self.number(*value))).collect()
    }

    fn unmarked(&self) -> Option<f64> {
        let is_unmarked =
            |&number: &f64| self.value(number).is_ok_and(|value| self.marks.iter().all(|mark| mark.0 != value));
        (0..=self.marks.len()).map(|number| number as f64).find(is_unmarked).filter(|_| !self.marks.is_empty())
    }

    fn tint_colour(&self) -> Option<Colour> {
        self.colour.or(self.marks.is_empty().then_some(Colour::Green))
    }

    fn sow(&self, world: &mut World) {
        let mut dice = world.resource_mut::<Grid>().dice().clone();
        let layer = match self.landscape.as_ref().and_then(|landscape| self.values_of(landscape).ok()) {
            Some(landscape) => stretched(landscape, world.resource::<Grid>().shape()),
            None => (self.sow)(world, &mut dice),
        };
        *world.resource_mut::<Grid>().dice() = dice;
        self.home.put(world, layer);
    }

    fn count(&self, world: &World, number: f64) -> u32 {
        self.value(number).map_or(0, |wanted| self.home.get::<T>(world).count(|value| value == wanted))
    }

    fn check(&self) -> Result<(), String> {
        self.landscape
            .iter()
            .try_for_each(|landscape| self.values_of(landscape).map(drop))
            .map_err(|why| format!("has a landscape for the layer `{}` that cannot be used: {why}", self.name))
    }

    fn numbers(&self, world: &World) -> Vec<f64> {
        self.home.get::<T>(world).values().iter().map(|&value| self.number(value)).collect()
    }

    fn number_at(&self, world: &World, cell: Cell) -> f64 {
        self.number(self.home.get::<T>(world)[cell])
    }

    fn set_numbers(
        &self,
        world: &mut World,
        numbers: &mut dyn Iterator<Item = (Cell, f64)>,
    ) -> Result<(), (Cell, String)> {
        let layer = self.home.get_mut::<T>(world);
        for (cell, number) in numbers {
            let refusal = |why| (cell, format!("the layer `{}` cannot hold {number}: {why}", self.name));
            layer[cell] = self.value(number).map_err(refusal)?;
        }
        Ok(())
    }

    fn draw_marks(&self, world: &World, first: u8, marks: &mut [u8]) {
        for (code, (marked, ..)) in (first..).zip(&self.marks) {
            for (mark, value) in marks.iter_mut().zip(self.home.get::<T>(world).values()) {
                *mark = if value == marked { code } else { *mark };
            }
        }
    }

    fn draw_tint(&self, world: &World, before: u8, shades: &mut [u8]) {
        let values = self.home.get::<T>(world).values();
        let mut draw = |strength: &dyn Fn(T) -> f64| {
            for (shade, &value) in shades.iter_mut().zip(values) {
                let level = (strength(value).clamp(0.0, 1.0) * f64::from(Legend::SHADES) + 0.75) as u8;
                *shade = if level > 0 { before + level } else { *shade };
            }
        };
        match &self.tint {
            Some(strength) => draw(strength),
            None => {
                let numbers = values.iter().map(|&value| self.number(value));
                let (low, high) = numbers.fold((0f64, f64::MIN_POSITIVE), |(low, high), n| (low.min(n), high.max(n)));
                draw(&|value| (self.number(value) - low) / (high - low));
            }
        }
    }

    fn write(&self, world: &World, output: &mut dyn std::io::Write) -> Result<(), String> {
        cbor::write(&self.home.get::<T>(world).values(), output)
    }

    fn save(&self, world: &World) -> Result<Vec<u8>, String> {
        cbor::encode_checked::<Vec<T>>(&self.home.get::<T>(world).values())
    }

    fn load(&self, shape: Shape, bytes: &[u8]) -> Result<Loaded, String> {
        let (values, home): (Vec<T>, _) = (decode(bytes)?, self.home);
        (values.len() == shape.area() as usize).ok_or("a layer and the grid differ in size")?;
        Ok(Box::new(move |world| home.put(world, Layer::from_fn(shape, |cell| values[shape.index(cell)]))))
    }
}
