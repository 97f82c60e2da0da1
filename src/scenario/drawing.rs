//! What a scenario puts into a world before its first tick: the map, the listed actors and the layers.

use super::{
    document::{Node, Place},
    map::Map,
    numbers::Numbers,
};
use crate::{
    Actor, ActorId, AnyModel, AnySimulation, Cell, Error, Fields, Grid, Result, Settings, Species,
    engine::{Meaning, Newcomer},
    text,
};
use serde_json::Value;
use std::{collections::BTreeMap, sync::Arc};

#[derive(Clone, Debug, Default)]
pub(crate) struct Drawing {
    pub(super) map: Option<Map>,
    pub(super) layers: Vec<Numbers>,
    /// The map's actors in reading order, and then the added ones.
    newcomers: Vec<Newcomer>,
    /// For the newcomers that an entry describes, where it is written.
    described: BTreeMap<usize, Place>,
    /// Each name, and its place among the newcomers.
    pub names: Vec<(String, usize)>,
}

impl Drawing {
    pub(super) fn read([map, actors, layers]: [Option<Node>; 3], model: &AnyModel) -> Result<Self> {
        let map = map.map(|map| Map::read(map, &model.0.legend)).transpose()?;
        let mut newcomers = Vec::new();
        for (cell, &mark) in map.iter().flat_map(|map| map.shape.cells().zip(&map.marks)) {
            let meaning = model.0.legend.marks[usize::from(mark)].meaning;
            if let Meaning::Actor(number) | Meaning::Remains(number) = meaning {
                let is_alive = meaning == Meaning::Actor(number);
                newcomers.push(Newcomer { species: Species::new(number.into()), cell, is_alive, fields: None });
            }
        }
        let (drawn, layers) = (newcomers.len(), Numbers::read_all(layers, model)?);
        let mut drawing = Self { map, layers, newcomers, ..Self::default() };
        for entry in actors.map(Node::items).transpose()?.into_iter().flatten() {
            drawing.describe(entry, drawn, model)?;
        }
        Ok(drawing)
    }

    fn describe(&mut self, entry: Node, drawn: usize, model: &AnyModel) -> Result<()> {
        let (mut species, mut cell, mut name, mut count, mut fields) = (None, None, None, 1, Fields::new());
        let keys: Vec<&str> = ["species", "at", "name", "count"].into_iter().chain(model.0.fields.iter()).collect();
        for node in entry.entries()? {
            match keys[node.blame(text::find("key", node.key, &keys))?] {
                "species" => species = Some(node.blame(model.species(node.text()?))?),
                "at" => cell = Some(node.cell()?),
                "name" => name = Some(node.text()?),
                "count" => count = node.whole(1..=u64::from(Grid::MAX_ACTORS) - self.newcomers.len() as u64)? as usize,
                field => drop(fields.insert(field.into(), node.json()?)),
            }
        }
        let (species, cell) =
            species.zip(cell).ok_or_else(|| entry.place().fault("an actor needs `species` and `at`"))?;
        let on_the_map = self.newcomers[..drawn].binary_search_by_key(&cell, |newcomer| newcomer.cell).ok();
        let on_the_map =
            on_the_map.filter(|place| self.newcomers[*place].species == species && !self.described.contains_key(place));
        let (fields, added) = (Some(Arc::new(fields)), self.newcomers.len());
        if let Some(place) = on_the_map {
            self.newcomers[place].fields = fields.clone();
        }
        if let Some(name) = name {
            if count > 1 || self.names.iter().any(|(other, _)| text::fold(other) == text::fold(name)) {
                return Err(entry.place().fault(format!("more than one actor is named `{}`", text::shortened(name))));
            }
            self.names.push((name.into(), on_the_map.unwrap_or(added)));
        }
        let more = count - usize::from(on_the_map.is_some());
        self.described
            .extend(on_the_map.into_iter().chain((more > 0).then_some(added)).map(|place| (place, entry.place())));
        self.newcomers.resize(added + more, Newcomer { species, cell, is_alive: true, fields });
        Ok(())
    }

    pub fn count(&self, species: Species) -> u64 {
        self.newcomers.iter().filter(|newcomer| newcomer.species == species).count() as u64
    }

    pub fn is_blank(&self) -> bool {
        self.map.is_none() && self.newcomers.is_empty() && self.layers.is_empty()
    }

    /// Starts a run at tick 0, and returns the actors that the scenario drew or listed.
    pub fn begin(
        &self,
        simulation: &mut AnySimulation,
        settings: &Settings,
        seed: u64,
    ) -> Result<Vec<(Actor, ActorId)>> {
        let sized = self.map.as_ref().map(|map| settings.layout(Some(map.size()))).transpose()?;
        let layout = sized.as_ref().map_or_else(|| settings.populated_layout(), Ok)?;
        simulation.reset_empty(settings, layout, seed)?;
        self.fill_layers(simulation, settings.model())?;
        let mut actors = Vec::new();
        if !self.newcomers.is_empty() {
            let placed =
                simulation.edit(|access, world| access.place(world, &settings.model().0.fields, &self.newcomers));
            let placed = placed.map_err(|(newcomer, error)| self.blame(newcomer, error))?;
            actors.extend(placed.into_iter().map(|actor| (actor, simulation.grid().id(actor))));
        }
        if self.map.is_none() {
            simulation.populate(layout)?;
        }
        Ok(actors)
    }

    fn fill_layers(&self, simulation: &mut AnySimulation, model: &AnyModel) -> Result<()> {
        if let Some(map) = &self.map {
            for (number, layer) in (0..).zip(&model.0.layers) {
                let value = |mark: u8| match model.0.legend.marks[usize::from(mark)].meaning {
                    Meaning::Value { layer, number: value } if layer == number => Some(value),
                    _ => None,
                };
                let (blank, numbers) = (layer.unmarked(), map.shape.cells().zip(&map.marks));
                let mut numbers = numbers.filter_map(|(cell, &mark)| Some((cell, value(mark).or(blank)?)));
                layer
                    .set_numbers(simulation.world_mut(), &mut numbers)
                    .map_err(|(cell, why)| map.place_of(cell).fault(why))?;
            }
        }
        for numbers in &self.layers {
            let mut cells = numbers.over(simulation.grid().shape())?;
            let set = model.0.layers[numbers.layer].set_numbers(simulation.world_mut(), &mut cells);
            set.map_err(|(cell, why)| numbers.rows[cell.row() as usize - 1].0.fault(why))?;
        }
        Ok(())
    }

    fn blame(&self, newcomer: usize, error: Error) -> Error {
        let Newcomer { cell, fields, .. } = &self.newcomers[newcomer];
        let entry = self.described.range(..=newcomer).next_back().filter(|_| fields.is_some());
        match (entry, &self.map) {
            (Some((_, place)), _) => place.blame(error),
            (None, Some(map)) => map.place_of(*cell).blame(error),
            (None, None) => error,
        }
    }

    /// The keys of a scenario file that draw the same, with each layer's numbers written out.
    pub fn written(&self, model: &AnyModel) -> Fields {
        let mut keys = Fields::new();
        if let Some(map) = &self.map {
            keys.insert("map".into(), model.0.legend.text(&map.marks, map.shape).into());
        }
        let actors = self.newcomers.iter().filter_map(|Newcomer { species, cell, fields, .. }| {
            let head = [("species", model.species_name(*species).into()), ("at", at(*cell))];
            Some(
                head.into_iter()
                    .map(|(key, value)| (key.to_string(), value))
                    .chain((**fields.as_ref()?).clone())
                    .collect::<Value>(),
            )
        });
        let rows = |numbers: &Numbers| -> Value {
            numbers.rows.iter().map(|(_, row)| row.iter().copied().map(text::json_number).collect::<Value>()).collect()
        };
        let layers: Fields =
            self.layers.iter().map(|numbers| (model.0.layers[numbers.layer].name().into(), rows(numbers))).collect();
        let actors: Vec<Value> = actors.collect();
        keys.extend((!actors.is_empty()).then(|| ("actors".into(), actors.into())));
        keys.extend((!layers.is_empty()).then(|| ("layers".into(), layers.into())));
        keys
    }
}

pub(super) fn at(cell: Cell) -> Value {
    [cell.row(), cell.col()].into()
}
