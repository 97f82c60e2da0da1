//! A JSON Schema of a model's scenario files, for editors.

use super::{expectation::outcomes, keys::typed};
use crate::AnyModel;
use floe_components::params::ParamSpec;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

/// The schema of the model's scenario files, with names as Floe writes them. `needs_name` is for a program of several
/// models. What hangs on several values at once, such as the room for the starting numbers, is left to the reader.
pub fn schema(model: &AnyModel, needs_name: bool) -> Value {
    let mut generator = SchemaSettings::draft07().into_generator();
    let layer_file = json!(generator.subschema_for::<typed::LayerFile>());
    let mut schema = generator.into_root_schema_for::<typed::File>().to_value();
    let (own, wanted) = (&model.0, json!({ "$ref": "#/definitions/Wanted" }));
    let params = |only_live: bool| {
        table(own.params.iter().filter(|spec| spec.live || !only_live).map(|spec| (spec.name, param(spec))))
    };
    let quantities = || model.quantities().into_iter().map(|name| (name, wanted.clone()));
    let layers = own.layers.iter().map(|layer| {
        let number = numbers(|number| number.as_f64().is_some_and(|number| layer.can_hold(number)));
        let row = json!({ "type": "array", "minItems": 1, "items": { "anyOf": [number, { "type": "boolean" }] } });
        let rows = json!({ "type": "array", "minItems": 1, "items": row });
        (layer.name(), json!({ "anyOf": [{ "$ref": "#/definitions/FileName" }, layer_file, rows] }))
    });
    let glyphs = own
        .legend
        .marks
        .iter()
        .map(|mark| if "\\[]^-".contains(mark.glyph) { format!("\\{}", mark.glyph) } else { mark.glyph.into() });
    let glyphs: String = glyphs.collect();
    let definitions = &mut schema["definitions"];
    for (name, definition) in [
        ("ModelName", json!({ "const": model.name() })),
        ("SpeciesName", if own.species.is_empty() { false.into() } else { json!({ "enum": own.species }) }),
        (
            "LinkName",
            if own.links.is_empty() {
                false.into()
            } else {
                json!({ "enum": Vec::from_iter(own.links.iter().map(|links| links.0)) })
            },
        ),
        ("Params", params(false)),
        ("LiveParams", params(true)),
        ("Glyphs", json!({ "type": "string", "pattern": format!("^\\s*[{glyphs}][{glyphs}\\s]*$") })),
        ("Layers", table(layers)),
        ("Input", own.input_schema.clone().unwrap_or(model.takes_input().into())),
        ("Results", table(quantities().chain([("outcome".into(), json!({ "enum": outcomes(model) }))]))),
        ("Quantities", table(quantities())),
    ] {
        definitions[name] = definition;
    }
    for name in own.fields.iter().map(String::as_str) {
        definitions["Actor"]["properties"][name] = field(|value| model.can_hold(name, value));
        definitions["ExpectedActor"]["properties"][name] = json!({ "anyOf": [wanted, { "not": { "type": "object" } }, {
            "properties": { "min": false, "max": false }
        }] });
    }
    let shape = model.settings().layout(None).map_or(crate::Shape::new(1, 1), |layout| layout.shape);
    for name in model.pose_names().filter(|_| shape.is_continuous()) {
        definitions["Actor"]["properties"][name] = json!({ "type": "number" });
        definitions["ExpectedActor"]["properties"][name] = wanted.clone();
    }
    if shape.is_continuous() {
        definitions["Actor"]["oneOf"] = json!([{ "required": ["at"] }, { "required": ["x", "y"] }]);
    } else if !shape.is_spaceless() {
        definitions["Actor"]["required"] = json!(["species", "at"]);
    }
    if needs_name {
        schema["required"] = json!(["model"]);
    }
    schema["title"] = format!("A Floe scenario of the model {}", model.name()).into();
    schema
}

fn table<K: Into<String>>(keys: impl Iterator<Item = (K, Value)>) -> Value {
    json!({ "type": "object", "additionalProperties": false, "properties": keys.collect::<Value>() })
}

fn param(spec: &ParamSpec) -> Value {
    let mut about = json!({ "description": spec.about, "default": spec.default });
    match &spec.default {
        Value::Bool(_) => about["type"] = "boolean".into(),
        Value::Number(number) => about["type"] = if number.is_f64() { "number" } else { "integer" }.into(),
        _ if !spec.choices.is_empty() => about["enum"] = spec.choices.clone().into(),
        Value::String(_) => about["type"] = "string".into(),
        _ => {}
    }
    if let Some(range) = &spec.range {
        (about["minimum"], about["maximum"]) = (json!(range.start()), json!(range.end()));
    }
    about
}

/// A component tells nothing of its values but whether it takes one.
fn field(takes: impl Fn(Value) -> bool) -> Value {
    match (takes(true.into()), takes(0.into()) || takes(1.into()), takes("".into())) {
        (true, false, false) => json!({ "type": "boolean" }),
        (false, true, false) => numbers(takes),
        (false, false, true) => json!({ "type": "string" }),
        (false, false, false) => json!({ "type": ["string", "array", "object"] }),
        _ => json!({}),
    }
}

/// Any number, or the whole ones in the run around 0 or 1 that are taken.
fn numbers(takes: impl Fn(Value) -> bool) -> Value {
    if takes(0.5.into()) {
        return json!({ "type": "number" });
    }
    let end = |direction: i64| {
        let steps = (0..53).rev().map(|bit| direction << bit);
        steps.fold(i64::from(!takes(0.into())), |end, step| if takes((end + step).into()) { end + step } else { end })
    };
    json!({ "type": "integer", "minimum": end(-1), "maximum": end(1) })
}
