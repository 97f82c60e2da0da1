//! An actor's components as named fields, for tables, scenarios and the inspector.

use super::{AnySimulation, Model, Setup};
use bevy_ecs::world::World;
use floe_components::{Actor, Components};
use heck::ToSnakeCase;
use serde_json::Value;

/// Values by name. A component with named fields gives one for each; any other is one field named after its type, so
/// that `Health` is `health`.
pub type Fields = serde_json::Map<String, Value>;

/// What tables and scenarios already say of an actor.
pub(super) const RESERVED: [&str; 9] = ["tick", "id", "species", "row", "col", "at", "alive", "count", "name"];

/// What they say of one in continuous space, unless the model has a field of that name.
const POSE: [&str; 3] = ["x", "y", "heading"];

impl AnySimulation {
    /// The values of an actor's components.
    pub fn fields(&self, actor: Actor) -> Fields {
        let mut values = Vec::new();
        self.model().0.typed.field_values(&self.world, self.grid(), actor, &mut values);
        self.model().fields().map(String::from).zip(values).collect()
    }

    /// Fills a row with the same in the order of [`AnyModel::fields`](super::AnyModel::fields), as tables have them:
    /// null where a field means nothing for the actor's species.
    pub fn shown_fields(&self, actor: Actor, row: &mut Vec<Value>) {
        let (model, grid) = (&self.model().0, self.grid());
        row.clear();
        model.typed.field_values(&self.world, grid, actor, row);
        model.idle_fields[grid.species(actor).number()].iter().for_each(|&place| row[place] = Value::Null);
    }

    /// The names of [`AnySimulation::pose`].
    pub fn pose_names(&self) -> impl Iterator<Item = &'static str> {
        self.model().pose_names().filter(|_| self.grid().shape().is_continuous())
    }

    /// A living actor's `x`, `y` and `heading` in degrees, if it has a point.
    pub fn pose(&self, actor: Actor) -> impl Iterator<Item = (&'static str, f64)> {
        let grid = self.grid();
        self.pose_names().filter(move |_| grid.is_alive(actor)).map(move |name| match name {
            "x" => (name, grid.point(actor).x),
            "y" => (name, grid.point(actor).y),
            _ => (name, grid.heading(actor).angle()),
        })
    }
}

impl super::AnyModel {
    pub(crate) fn pose_names(&self) -> impl Iterator<Item = &'static str> {
        POSE.into_iter().filter(|name| self.fields().all(|field| field != *name))
    }
}

/// How a model's actors are shown and set as fields.
pub(crate) trait FieldsOf<M: Model>: Send + Sync {
    fn names(&self) -> Vec<String>;

    /// What a save must agree on, for each field.
    fn signatures(&self) -> Vec<String> {
        self.names()
    }

    /// Adds a value for each name.
    fn spread(&self, world: &World, actor: Actor, components: &M::Components, row: &mut Vec<Value>);

    /// The components with one field changed.
    fn with(&self, components: &M::Components, name: &str, value: Value) -> Result<M::Components, String>;

    /// Changes one field of an actor.
    fn set(&self, world: &mut Setup<M>, actor: Actor, name: &str, value: Value) -> Result<(), String> {
        self.with(&world.components(actor), name, value).map(|components| world.set_components(actor, components))
    }
}

/// Those that serde's derives give.
pub(super) struct DerivedFields(Vec<ComponentNames>);

enum ComponentNames {
    Whole(String),
    Parts(&'static [&'static str]),
}

impl DerivedFields {
    pub fn of<C: Components>() -> Self {
        let names = floe_components::host::outlines::<C>().into_iter().map(|outline| {
            outline.fields.map_or_else(|| ComponentNames::Whole(outline.name.to_snake_case()), ComponentNames::Parts)
        });
        Self(names.collect())
    }
}

impl<C: Components, M: Model<Components = C>> FieldsOf<M> for DerivedFields {
    fn names(&self) -> Vec<String> {
        let names = self.0.iter().flat_map(|component| match component {
            ComponentNames::Whole(name) => vec![name.clone()],
            ComponentNames::Parts(names) => names.iter().map(|&name| name.into()).collect(),
        });
        names.collect()
    }

    fn spread(&self, _: &World, _: Actor, components: &C, row: &mut Vec<Value>) {
        let mut values = serde_json::to_value(components).unwrap_or_default();
        for (place, names) in self.0.iter().enumerate() {
            let mut whole = values.get_mut(place).map(Value::take).unwrap_or_default();
            let spelt = |value: Value, part| match value {
                Value::Null => not_finite(components, place, part).unwrap_or_default(),
                other => other,
            };
            match names {
                ComponentNames::Whole(_) => row.push(spelt(whole, None)),
                ComponentNames::Parts(names) => row.extend(
                    names
                        .iter()
                        .map(|&name| spelt(whole.get_mut(name).map(Value::take).unwrap_or_default(), Some(name))),
                ),
            }
        }
    }

    fn with(&self, components: &C, name: &str, value: Value) -> Result<C, String> {
        let mut all = serde_json::to_value(components).map_err(|error| error.to_string())?;
        for (place, names) in self.0.iter().enumerate() {
            match names {
                ComponentNames::Whole(whole) if whole == name => all[place] = value.clone(),
                ComponentNames::Parts(parts) if parts.contains(&name) => all[place][name] = value.clone(),
                _ => {}
            }
        }
        serde_json::from_value(all).map_err(|error| error.to_string())
    }
}

/// JSON has only `null` for NaN and the infinities, as for `None`, so they are given as text.
fn not_finite<C: Components>(components: &C, place: usize, part: Option<&str>) -> Option<Value> {
    let all = ciborium::Value::serialized(components).ok()?;
    let mut value = all.as_array()?.get(place)?;
    if let Some(part) = part {
        value = &value.as_map()?.iter().find(|(name, _)| name.as_text() == Some(part))?.1;
    }
    Some(value.as_float()?.to_string().into())
}
