//! Scenario files that Floe writes: a run's own, and a model's starting file.

use super::{
    Start,
    keys::{self, Addition, File},
};
use crate::{AnyModel, Change, Error, Event, Fields, Result, engine::expected};
use serde_json::{Value, json};

impl Event {
    /// As a scenario's `[[events]]` has it.
    pub(crate) fn written(&self) -> Value {
        let mut keys = keys::Event { tick: Some(self.tick.into()), ..Default::default() };
        match &self.change {
            Change::Set(name, value) => keys.set = Some(json!({ name: value })),
            Change::Remove(species) => keys.remove = Some(json!(species)),
            Change::Add(species, count) => {
                keys.add = Some(json!(Addition { species: Some(json!(species)), count: Some(json!(count)) }))
            }
        }
        json!(keys)
    }

    /// The other way.
    #[cfg(feature = "experiments")]
    pub(crate) fn of_written(keys: &Value) -> Option<Self> {
        let (add, name) = (&keys["add"], |species: &Value| species.as_str().map(String::from));
        let change = match keys["set"].as_object().and_then(|set| set.iter().next()) {
            Some((name, value)) => Change::Set(name.clone(), value.clone()),
            None if add.is_object() => Change::Add(name(&add["species"])?, add["count"].as_u64()? as u32),
            None => Change::Remove(name(&keys["remove"])?),
        };
        Some(Self { tick: keys["tick"].as_u64()?, change })
    }
}

impl Start {
    /// The keys of a scenario file that starts this very run. A layer of more than `most_cells` is given by its hash.
    pub(crate) fn written(&self, most_cells: usize) -> Fields {
        // A size that was never given must stay out, lest it disagree with what is drawn.
        let is_needed = |(name, value): &(String, Value)| {
            self.drawing.size().is_none() || self.settings.spec(name).is_ok_and(|spec| spec.default != *value)
        };
        let kept_going = self.save.as_ref().is_some_and(|(_, snapshot)| snapshot.0.keep_going);
        let file = File {
            model: Some(self.model().name().into()),
            save: self.save.as_ref().map(|(path, _)| path.to_string_lossy().into()),
            seed: self.seed.map(Value::from),
            ticks: self.ticks.map(Value::from),
            burn_in: self.burn_in.map(Value::from),
            keep_going: (self.keep_going || kept_going).then_some(self.keep_going.into()),
            params: Some(self.settings.fields().into_iter().filter(is_needed).collect()),
            events: (!self.events.is_empty()).then(|| self.events.iter().map(Event::written).collect()),
            ..self.drawing.written(self.model(), most_cells)
        };
        let Value::Object(keys) = json!(file) else { unreachable!("a struct is an object") };
        keys
    }

    /// A scenario file that starts this very run.
    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(&self.written(usize::MAX))
            .map_err(|error| Error::Invalid(format!("the run cannot be written as TOML: {error}")))
    }
}

/// A scenario that starts the model at its defaults, with every key explained.
pub fn template(model: &AnyModel) -> String {
    let params = model.0.params.iter().map(|spec| {
        let live = if spec.live { " It can change in mid-run." } else { "" };
        let value = toml::Value::try_from(&spec.default).map_or_else(|_| "\"\"".into(), |value| value.to_string());
        format!("\n# {} Give {}.{live}\n{} = {value}\n", spec.about.replace('\n', " "), expected(spec), spec.name)
    });
    let glyphs: Vec<_> = model.0.legend.marks.iter().map(|mark| format!("{} {}", mark.glyph, mark.name)).collect();
    format!(
        "# {about}\nmodel = \"{name}\"\n\n# Without a seed, each run draws its own.\n# seed = 1\n{limit}ticks = {ticks}\n\n\
         # A map replaces the parameters that give the size and the starting population: {glyphs}.\n\
         # map = \"\"\"\n# . . .\n# \"\"\"\n\n[params]\n{params}\n\
         # Steps make it a test.\n# [[steps]]\n# ticks = 10\n# expect = {{ {metric} = {{ min = 0 }} }}\n",
        about = model.0.about.replace('\n', " "),
        name = model.name(),
        limit =
            if model.0.is_meant_to_end { "# With a limit, the means hold the final values up to it.\n# " } else { "" },
        ticks = model.tick_limit(),
        glyphs = glyphs.join(", "),
        params = params.collect::<String>(),
        metric = model.metrics().next().unwrap_or("ticks"),
    )
}
