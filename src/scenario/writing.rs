//! Scenario files that Floe writes: a run's own, a model's starting file, and the schema of both.

use super::{Start, step::outcomes};
use crate::{AnyModel, Change, Error, Fields, Result, engine::expected};
use serde_json::{Value, json};

impl Start {
    /// The keys of a scenario file that starts this very run.
    pub fn written(&self) -> Fields {
        let events = self.events.iter().map(|event| match &event.change {
            Change::Set(name, value) => json!({ "tick": event.tick, "set": { name: value } }),
            Change::Remove(species) => json!({ "tick": event.tick, "remove": species }),
            Change::Add(species, count) => json!({ "tick": event.tick, "add": { "species": species, "count": count } }),
        });
        // With a map, a size that was never given must stay out, lest it disagree.
        let is_needed = |(name, value): &(String, Value)| {
            self.drawing.map.is_none() || self.settings.spec(name).is_ok_and(|spec| spec.default != *value)
        };
        let keys = [
            ("model", json!(self.model().name())),
            ("save", json!(self.save.as_ref().map(|(path, _)| path.to_string_lossy()))),
            ("seed", json!(self.seed)),
            ("ticks", json!(self.ticks)),
            ("burn_in", json!(self.burn_in)),
            ("keep_going", json!(self.keep_going.then_some(true))),
            ("params", self.settings.fields().into_iter().filter(is_needed).collect()),
            ("events", json!((!self.events.is_empty()).then(|| events.collect::<Value>()))),
        ];
        let keys = keys.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key.into(), value));
        keys.chain(self.drawing.written(self.model())).collect()
    }

    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(&self.written())
            .map_err(|error| Error::Invalid(format!("the run cannot be written as TOML: {error}")))
    }
}

/// A scenario that starts the model at its defaults, with every key explained.
pub(crate) fn template(model: &AnyModel) -> String {
    let params = model.0.params.iter().map(|spec| {
        let live = if spec.live { " It can change in mid-run." } else { "" };
        let value = toml::Value::try_from(&spec.default).map_or_else(|_| "\"\"".into(), |value| value.to_string());
        format!("\n# {} Give {}.{live}\n{} = {value}\n", spec.about.replace('\n', " "), expected(spec), spec.name)
    });
    let glyphs: Vec<_> = model.0.legend.marks.iter().map(|mark| format!("{} {}", mark.glyph, mark.name)).collect();
    format!(
        "# {about}\nmodel = \"{name}\"\n\n# Without a seed, each run draws its own.\n# seed = 1\nticks = {ticks}\n\n\
         # A map replaces the parameters that give the size and the starting population: {glyphs}.\n\
         # map = \"\"\"\n# . . .\n# \"\"\"\n\n[params]\n{params}\n\
         # Steps make it a test.\n# [[steps]]\n# ticks = 10\n# expect = {{ {metric} = {{ min = 0 }} }}\n",
        about = model.0.about.replace('\n', " "),
        name = model.name(),
        ticks = model.tick_limit(),
        glyphs = glyphs.join(", "),
        params = params.collect::<String>(),
        metric = model.metrics().next().unwrap_or("ticks"),
    )
}

/// A JSON Schema of the model's scenario files, with names as Floe writes them.
pub(crate) fn schema(model: &AnyModel) -> Value {
    let table = |keys: Value| json!({ "type": "object", "additionalProperties": false, "properties": keys });
    let list = |items: Value| json!({ "type": "array", "items": items });
    let (whole, text, truth) =
        (json!({ "type": "integer", "minimum": 0 }), json!({ "type": "string" }), json!({ "type": "boolean" }));
    let params = |only_live: bool| {
        let specs = model.0.params.iter().filter(|spec| spec.live || !only_live).map(|spec| {
            let mut about = json!({ "description": spec.about, "default": spec.default });
            match &spec.default {
                Value::Bool(_) => about["type"] = "boolean".into(),
                Value::Number(number) => about["type"] = if number.is_f64() { "number" } else { "integer" }.into(),
                _ if !spec.choices.is_empty() => about["enum"] = spec.choices.clone().into(),
                _ => {}
            }
            if let Some(range) = &spec.range {
                (about["minimum"], about["maximum"]) = (json!(range.start()), json!(range.end()));
            }
            (spec.name, about)
        });
        table(specs.collect())
    };
    let number = json!({ "type": "number" });
    let wanted = json!({ "anyOf": [number, truth, table(json!({ "min": number, "max": number }))] });
    let quantities = || model.quantities().into_iter().map(|name| (name, wanted.clone()));
    let species = json!({ "enum": model.0.species });
    let actors = |own: Value| {
        let at = json!({ "type": "array", "items": { "type": "integer" }, "minItems": 2, "maxItems": 2 });
        let common = [("name", text.clone()), ("species", species.clone()), ("at", at)].into_iter();
        let own = own.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value.clone()));
        list(table(common.chain(own).chain(model.0.fields.iter().map(|field| (field, json!({})))).collect()))
    };
    let rows = json!({ "anyOf": [text, list(list(json!({ "type": ["number", "boolean"] })))] });
    let layers = table(model.0.layers.iter().map(|layer| (layer.name(), rows.clone())).collect());
    let one_or_more = |item: Value| json!({ "anyOf": [item, list(item.clone())] });
    let add = one_or_more(table(json!({ "species": species, "count": whole })));
    let step = json!({
        "input": { "type": "object" },
        "ticks": whole,
        "expect": table(quantities().chain([("outcome".into(), json!({ "enum": outcomes(model) }))]).collect()),
        "expect_mean": table(quantities().collect()),
        "expect_actors": actors(json!({ "alive": truth, "count": wanted, "row": wanted, "col": wanted })),
        "expect_map": text,
        "expect_layers": layers,
    });
    let mut schema = table(json!({
        "model": { "const": model.name() }, "save": text, "seed": whole, "ticks": whole, "burn_in": whole, "keep_going": truth,
        "runs": whole, "params": params(false), "map": text, "actors": actors(json!({ "count": whole })), "layers": layers,
        "events": list(table(json!({ "tick": whole, "set": params(true), "remove": one_or_more(species.clone()), "add": add }))),
        "steps": list(table(step)),
    }));
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = format!("A Floe scenario of the model {}", model.name()).into();
    schema
}
