//! What a scenario puts into a world before its first tick: the map, the listed actors and the layers.

use super::{
    document::{Node, Place},
    keys::{self, File},
    landscape::Landscape,
    map::Map,
};
use crate::{
    ActorId, AnyModel, AnySimulation, Cell, Error, Fields, Grid, Result, Settings, Species,
    engine::{Layout, Meaning, Newcomer},
    error::within_memory,
    text,
};
use serde_json::Value;
use std::{collections::BTreeMap, sync::Arc};

#[derive(Clone, Debug, Default)]
pub(crate) struct Drawing {
    pub(super) map: Option<Map>,
    pub(super) layers: Vec<Landscape>,
    /// The map's actors in reading order, and then the added ones.
    newcomers: Vec<Newcomer>,
    /// For the newcomers that an entry describes, where it is written.
    described: BTreeMap<usize, Place>,
    /// How many actors the newcomers come to.
    pub(super) actors: u64,
    /// Each name, and its place among those actors.
    pub names: Vec<(String, usize)>,
}

impl Drawing {
    /// `size` is that of the grid where nothing is drawn.
    pub(super) fn read(file: &File<Node>, model: &AnyModel, size: Option<(u32, u32)>) -> Result<Self> {
        let File { map, actors, layers, .. } = *file;
        let map = map.map(|map| Map::read(map, &model.0.legend)).transpose()?;
        let mut newcomers = Vec::new();
        for (cell, &mark) in map.iter().flat_map(|map| map.shape.cells().zip(&map.marks)) {
            let meaning = model.0.legend.marks[usize::from(mark)].meaning;
            if let Meaning::Actor(number) | Meaning::Remains(number) = meaning {
                let is_alive = meaning == Meaning::Actor(number);
                newcomers.push(Newcomer {
                    species: Species::new(number.into()),
                    cell,
                    count: 1,
                    is_alive,
                    fields: None,
                });
            }
        }
        let (drawn, layers) =
            (newcomers.len(), Landscape::read_all(layers, model, map.as_ref().map(Map::size).or(size))?);
        let mut drawing = Self { map, layers, newcomers, actors: drawn as u64, ..Self::default() };
        drawing
            .size()
            .into_iter()
            .try_for_each(|size| drawing.layers.iter().try_for_each(|layer| layer.expect_size(size)))?;
        for entry in actors.map(Node::items).transpose()?.into_iter().flatten() {
            drawing.describe(entry, drawn, model)?;
        }
        Ok(drawing)
    }

    fn describe(&mut self, entry: Node, drawn: usize, model: &AnyModel) -> Result<()> {
        let (keys, fields) = keys::Actor::read_with(entry, model.0.fields.iter().map(String::as_str))?;
        let (species, at) =
            keys.species.zip(keys.at).ok_or_else(|| entry.place().fault("an actor needs `species` and `at`"))?;
        let (species, cell) = (species.blame(model.species(species.text()?))?, at.cell()?);
        let name = keys.name.map(Node::text).transpose()?;
        let count = keys
            .count
            .map_or(Ok(1), |count| count.whole(1..=u64::from(Grid::MAX_ACTORS).saturating_sub(self.actors)))?
            as u32;
        let fields: Fields =
            fields.into_iter().map(|(name, node)| Ok((name.into(), node.json()?))).collect::<Result<_>>()?;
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
            self.names.push((name.into(), on_the_map.unwrap_or(self.actors as usize)));
        }
        let more = count - u32::from(on_the_map.is_some());
        self.described
            .extend(on_the_map.into_iter().chain((more > 0).then_some(added)).map(|place| (place, entry.place())));
        self.newcomers.extend((more > 0).then_some(Newcomer { species, cell, count: more, is_alive: true, fields }));
        self.actors += u64::from(more);
        Ok(())
    }

    pub fn count(&self, species: Species) -> u64 {
        self.newcomers
            .iter()
            .filter(|newcomer| newcomer.species == species)
            .map(|newcomer| u64::from(newcomer.count))
            .sum()
    }

    /// The size that the map or a layer gives the grid.
    pub fn size(&self) -> Option<(u32, u32)> {
        self.map.as_ref().map(Map::size).or(self.layers.first().map(Landscape::size))
    }

    /// The layout that these parameters have here, with all the actors that the run starts with.
    pub fn layout(&self, settings: &Settings) -> Result<Layout> {
        let layout = match (&self.map, self.size()) {
            (Some(_), size) => Layout { actors: 0, ..settings.layout(size)? },
            (None, size) => settings.populated_layout_at(size)?,
        };
        Ok(Layout { actors: layout.actors + self.actors, ..layout })
    }

    pub fn is_blank(&self) -> bool {
        self.map.is_none() && self.newcomers.is_empty() && self.layers.is_empty()
    }

    /// Starts a run at tick 0, and returns the actors that the scenario drew or listed.
    pub fn begin(&self, simulation: &mut AnySimulation, settings: &Settings, seed: u64) -> Result<Vec<ActorId>> {
        let drawn = (!self.is_blank()).then(|| self.layout(settings)).transpose()?;
        let layout = drawn.as_ref().map_or_else(|| settings.populated_layout(), Ok)?;
        simulation.check_memory(layout.shape, layout.actors)?;
        simulation.reset_empty(settings, layout, seed)?;
        self.fill_layers(simulation, settings.model())?;
        let mut actors = Vec::new();
        if !self.newcomers.is_empty() {
            let placed = within_memory(|| simulation.edit(|access, world| access.place(world, &self.newcomers)))?;
            actors = placed.map_err(|(newcomer, error)| self.blame(newcomer, error))?;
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
            set.map_err(|(cell, why)| numbers.fault_at(cell, &why))?;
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

    /// The keys of a scenario file that draw the same. A layer of more than `most_cells` is given by its hash.
    pub(super) fn written(&self, model: &AnyModel, most_cells: usize) -> File<Value> {
        let actors = self.newcomers.iter().filter_map(|Newcomer { species, cell, count, fields, .. }| {
            let (species, count) = (Some(model.species_name(*species).into()), (*count > 1).then(|| (*count).into()));
            let mut entry = serde_json::json!(keys::Actor { species, at: Some(at(*cell)), name: None, count });
            entry.as_object_mut()?.extend((**fields.as_ref()?).clone());
            Some(entry)
        });
        let layers = self.layers.iter().map(|layer| (model.0.layers[layer.layer].name(), layer.written(most_cells)));
        File {
            map: self.map.as_ref().map(|map| model.0.legend.text(&map.marks, map.shape).into()),
            actors: (!self.described.is_empty()).then(|| actors.collect()),
            layers: (!self.layers.is_empty()).then(|| layers.collect()),
            ..File::default()
        }
    }
}

pub(super) fn at(cell: Cell) -> Value {
    [cell.row(), cell.col()].into()
}
