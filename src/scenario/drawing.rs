//! What a scenario puts into a world before its first tick: the map, the listed actors, the links and the layers.

use super::{
    document::{Node, Place},
    keys::{self, File},
    landscape::Landscape,
    map::Map,
    names::Names,
    network::Network,
};
use crate::{
    ActorId, AnyModel, AnySimulation, Cell, Error, Fields, Grid, Result, Settings, Shape, Species, Vector,
    engine::{Given, Layout, Meaning, Newcomer},
    error::run_rules,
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
    /// How many actors the newcomers and the nodes come to.
    pub(super) actors: u64,
    pub names: Names,
    /// Its nodes come after the newcomers.
    pub(super) network: Network,
}

impl Drawing {
    /// `size` is that of the grid where nothing is drawn, and `kind` a shape of the model's kind.
    pub(super) fn read(file: &File<Node>, model: &AnyModel, size: Option<(u32, u32)>, kind: Shape) -> Result<Self> {
        let File { map, actors, links, layers, .. } = *file;
        if let Some(map) = map.filter(|_| kind.is_spaceless()) {
            return Err(map.place().fault("this world has no space to map: list its actors in `[[actors]]`"));
        }
        let map = map.map(|map| Map::read(map, &model.0.legend)).transpose()?;
        let mut newcomers = Vec::new();
        for (cell, &mark) in map.iter().flat_map(|map| map.shape.cells().zip(&map.marks)) {
            let meaning = model.0.legend.marks[usize::from(mark)].meaning;
            if let Meaning::Actor(number) | Meaning::Remains(number) = meaning {
                let is_alive = meaning == Meaning::Actor(number);
                newcomers.push(Newcomer { is_alive, ..Newcomer::plain(Species::new(number.into()), Some(cell), 1) });
            } else if let (Meaning::Look(species), Some(map)) = (meaning, &map) {
                let (look, own) = (&model.0.legend.marks[usize::from(mark)], model.0.species[usize::from(species)]);
                return Err(map.place_of(cell).fault(format!(
                    "`{}` only shows that a {own} is {}: draw a {own}, and give its fields in `[[actors]]`",
                    look.glyph, look.name
                )));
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
            drawing.describe(entry, drawn, model, kind)?;
        }
        drawing.network = Network::read(links, model, &mut drawing.names, &mut drawing.actors)?;
        Ok(drawing)
    }

    fn describe(&mut self, entry: Node, drawn: usize, model: &AnyModel, kind: Shape) -> Result<()> {
        let pose_names = || model.pose_names().filter(|_| kind.is_continuous());
        let (keys, fields) =
            keys::Actor::read_with(entry, model.fields().chain(pose_names().map(|name| name as &str)))?;
        let (pose, fields): (Vec<_>, Vec<_>) =
            fields.into_iter().partition(|(name, _)| pose_names().any(|own| own == *name));
        let number = |key: &str| pose.iter().find(|(name, _)| *name == key).map(|(_, node)| node.number()).transpose();
        let (x, y, heading, cell) =
            (number("x")?, number("y")?, number("heading")?, keys.at.map(Node::cell).transpose()?);
        let point = x.zip(y).map(Vector::from);
        let has_a_place = cell.is_some() != point.is_some() && x.is_some() == y.is_some() || kind.is_spaceless();
        let species = keys.species.filter(|_| has_a_place).ok_or_else(|| {
            entry.place().fault(match kind.is_continuous() {
                true => "an actor needs `species`, and either `x` and `y` or `at`",
                false if kind.is_spaceless() => "an actor needs `species`",
                false => "an actor needs `species` and `at`",
            })
        })?;
        let species = species.blame(model.species(species.text()?))?;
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
            (self.newcomers[place].fields, self.newcomers[place].heading) = (fields.clone(), heading);
        }
        if let Some(name) = name
            && (count > 1 || !self.names.add_listed(name, on_the_map.unwrap_or(self.actors as usize)))
        {
            return Err(entry.place().fault(format!("more than one actor is named `{}`", text::shortened(name))));
        }
        let more = count - u32::from(on_the_map.is_some());
        self.described
            .extend(on_the_map.into_iter().chain((more > 0).then_some(added)).map(|place| (place, entry.place())));
        self.newcomers.extend((more > 0).then_some(Newcomer {
            point,
            heading,
            fields,
            ..Newcomer::plain(species, cell, more)
        }));
        self.actors += u64::from(more);
        Ok(())
    }

    pub fn count(&self, species: Species) -> u64 {
        let all = self
            .newcomers
            .iter()
            .map(|newcomer| (newcomer.species, newcomer.count))
            .chain(self.network.nodes.iter().copied());
        all.filter(|(own, _)| *own == species).map(|(_, count)| u64::from(count)).sum()
    }

    /// What replaces the model's starting population, if anything does.
    pub fn population(&self) -> Option<&'static str> {
        self.map.as_ref().map(|_| "map").or((!self.network.nodes.is_empty()).then_some("network"))
    }

    /// The size that the map or a layer gives the grid.
    pub fn size(&self) -> Option<(u32, u32)> {
        self.map.as_ref().map(Map::size).or(self.layers.first().map(Landscape::size))
    }

    /// The layout that these parameters have here, with all the actors that the run starts with.
    pub fn layout(&self, settings: &Settings) -> Result<Layout> {
        let layout = match (self.population(), self.size()) {
            (Some(_), size) => Layout { actors: 0, ..settings.layout(size)? },
            (None, size) => settings.populated_layout_at(size)?,
        };
        Ok(Layout { actors: layout.actors + self.actors, ..layout })
    }

    pub fn is_blank(&self) -> bool {
        self.map.is_none() && self.newcomers.is_empty() && self.layers.is_empty() && self.network.kinds.is_empty()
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
            let placed = run_rules(|| simulation.edit(|access, world| access.place(world, &self.newcomers)))?;
            actors = placed.map_err(|(newcomer, error)| self.blame(newcomer, error))?;
        }
        if !self.network.kinds.is_empty() {
            let nodes = Vec::from_iter(
                self.network.nodes.iter().map(|&(species, count)| Newcomer::plain(species, None, count)),
            );
            actors.extend(
                run_rules(|| simulation.edit(|access, world| access.place(world, &nodes)))?
                    .map_err(|(_, error)| error)?,
            );
            run_rules(|| self.network.make(&mut simulation.world_mut().resource_mut(), &actors))?;
        }
        simulation.set_up(layout, Given { population: self.population().is_some(), links: &self.network.kinds })?;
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
        match (entry, self.map.as_ref().zip(*cell)) {
            (Some((_, place)), _) => place.blame(error),
            (None, Some((map, cell))) => map.place_of(cell).blame(error),
            (None, None) => error,
        }
    }

    /// The keys of a scenario file that draw the same. A layer of more than `most_cells` is given by its hash.
    pub(super) fn written(&self, model: &AnyModel, most_cells: usize) -> File<Value> {
        // Only links need the names.
        let names = self.names.all.iter().filter(|_| !self.network.kinds.is_empty());
        let (names, mut next) = (BTreeMap::from_iter(names.map(|(name, place)| (*place, name))), 0);
        let actors =
            self.newcomers.iter().filter_map(|Newcomer { species, cell, point, heading, count, fields, .. }| {
                let name = names.get(&next).map(|name| name.as_str().into());
                next += *count as usize;
                let (species, count) =
                    (Some(model.species_name(*species).into()), (*count > 1).then(|| (*count).into()));
                let mut entry = serde_json::json!(keys::Actor { species, at: cell.map(at), name, count });
                let pose =
                    [("x", point.map(|point| point.x)), ("y", point.map(|point| point.y)), ("heading", *heading)];
                entry
                    .as_object_mut()?
                    .extend(pose.into_iter().filter_map(|(key, number)| Some((key.into(), number?.into()))));
                entry.as_object_mut()?.extend((**fields.as_ref()?).clone());
                Some(entry)
            });
        let layers = self.layers.iter().map(|layer| (model.0.layers[layer.layer].name(), layer.written(most_cells)));
        File {
            map: self.map.as_ref().map(|map| model.0.legend.text(&map.marks, map.shape).into()),
            actors: (!self.described.is_empty()).then(|| actors.collect()),
            links: self.network.written(most_cells),
            layers: (!self.layers.is_empty()).then(|| layers.collect()),
            ..File::default()
        }
    }
}

pub(super) fn at(cell: Cell) -> Value {
    [cell.row(), cell.col()].into()
}
