//! An actor's components as named fields, for tables, scenarios and the inspector.

use floe_components::Components;
use heck::ToSnakeCase;
use serde_json::Value;

/// Values by name. A component with named fields gives one for each; any other is one field named after its type, so
/// that `Health` is `health`.
pub type Fields = serde_json::Map<String, Value>;

pub(crate) struct FieldNames(Vec<ComponentNames>);

enum ComponentNames {
    Whole(String),
    Parts(&'static [&'static str]),
}

impl FieldNames {
    /// What tables and scenarios already say of an actor.
    pub const RESERVED: [&'static str; 9] = ["tick", "id", "species", "row", "col", "at", "alive", "count", "name"];

    pub fn of<C: Components>() -> Self {
        let names = C::outlines().into_iter().map(|outline| {
            outline.fields.map_or_else(|| ComponentNames::Whole(outline.name.to_snake_case()), ComponentNames::Parts)
        });
        Self(names.collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().flat_map(|component| {
            let (whole, parts) = match component {
                ComponentNames::Whole(name) => (Some(name.as_str()), &[][..]),
                ComponentNames::Parts(names) => (None, *names),
            };
            whole.into_iter().chain(parts.iter().copied())
        })
    }

    pub(super) fn spread<C: Components>(&self, components: &C) -> Fields {
        let mut fields = Fields::new();
        let Ok(Value::Array(values)) = serde_json::to_value(components) else { return fields };
        for (place, (names, mut value)) in self.0.iter().zip(values).enumerate() {
            let field = |name: &str, part, value: Value| {
                let spelt = value.is_null().then(|| not_finite(components, place, part)).flatten();
                (name.into(), spelt.unwrap_or(value))
            };
            match names {
                ComponentNames::Whole(name) => fields.extend([field(name, None, value)]),
                ComponentNames::Parts(names) => fields.extend(
                    names
                        .iter()
                        .map(|&name| field(name, Some(name), value.get_mut(name).map(Value::take).unwrap_or_default())),
                ),
            }
        }
        fields
    }

    /// The components with one field changed.
    pub(super) fn with<C: Components>(&self, components: &C, name: &str, value: Value) -> serde_json::Result<C> {
        let mut all = serde_json::to_value(components)?;
        for (place, names) in self.0.iter().enumerate() {
            match names {
                ComponentNames::Whole(whole) if whole == name => all[place] = value.clone(),
                ComponentNames::Parts(parts) if parts.contains(&name) => all[place][name] = value.clone(),
                _ => {}
            }
        }
        serde_json::from_value(all)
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
