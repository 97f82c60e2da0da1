//! The grid's whole state as plain data, the same however the world came to it.

use super::{Actors, Grid};
use crate::{
    ActorId, Alive, Cell, Components, Dice, Group, Position, Shape, Species,
    population::{BLOCK, LAST_ID, MAX_RECORDS},
    values::Rect,
};
use serde::{Deserialize, Serialize};

/// Everything that the grid knows, for snapshots.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GridImage {
    /// Its size and kind.
    pub shape: Shape,
    seed: u64,
    /// Its tick.
    pub tick: u64,
    dice: Dice,
    next_id: u64,
    species: Vec<SpeciesImage>,
}

/// The living in slot order, and then the fallen.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct SpeciesImage {
    eaten: u64,
    living: usize,
    slots: Vec<u32>,
    ids: Vec<u64>,
    /// Places in reading order.
    cells: Vec<u32>,
}

fn are_distinct<T: Ord>(items: impl Iterator<Item = T>) -> bool {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items.is_sorted_by(|a, b| a < b)
}

impl GridImage {
    /// That of a grid.
    pub fn of(grid: &Grid) -> Self {
        let (shape, population) = (grid.shape(), &grid.population);
        let species = population.members(Group::ALL).map(|species| {
            let everyone =
                grid.actors(species).chain(grid.remains(species)).map(|actor| (population.id(actor), grid.cell(actor)));
            let (slots, ids, cells) =
                everyone.map(|(id, cell)| (id.slot, id.number, shape.index(cell) as u32)).collect();
            SpeciesImage { eaten: grid.eaten(species), living: grid.count(species) as usize, slots, ids, cells }
        });
        Self {
            shape,
            seed: grid.seed,
            tick: grid.tick(),
            dice: grid.dice.clone(),
            next_id: population.next_number,
            species: species.collect(),
        }
    }

    /// Hands over all that a grid's image would hold, a number at a time, which takes no memory.
    pub fn numbers(grid: &Grid, mut take: impl FnMut(u64)) {
        let (shape, population) = (grid.shape(), &grid.population);
        let head = [
            shape.rows().into(),
            shape.cols().into(),
            grid.seed,
            grid.tick(),
            grid.dice.clone().bits(),
            population.next_number,
        ];
        head.into_iter().for_each(&mut take);
        for species in population.members(Group::ALL) {
            [grid.eaten(species), grid.count(species).into()].into_iter().for_each(&mut take);
            grid.actors(species).chain(grid.remains(species)).for_each(|actor| {
                let id = population.id(actor);
                take(id.number | u64::from(!grid.is_alive(actor)) << 63);
                take(u64::from(id.slot) << 32 | shape.index(grid.cell(actor)) as u64);
            });
        }
    }

    /// How many it holds, living or fallen.
    pub fn actors(&self) -> u64 {
        self.species.iter().map(|species| species.ids.len() as u64).sum()
    }

    /// The id of each of them, in the order of [`Grid::everyone`].
    pub fn ids(&self) -> impl Iterator<Item = ActorId> {
        self.species.iter().enumerate().flat_map(|(species, image)| {
            image.ids.iter().zip(&image.slots).map(move |(&number, &slot)| ActorId {
                number,
                species: Species::new(species),
                slot,
            })
        })
    }

    /// Says why it is of no possible world with this many species, if it is not.
    pub fn check(&self, species: usize) -> Result<(), &'static str> {
        let (all, area) = (|| self.species.iter(), self.shape.area());
        (self.species.len() == species).ok_or("it has another number of species")?;
        let tallies = all().map(|species| species.eaten).chain([self.next_id, self.tick]);
        (self.next_id > 0 && tallies.max() <= Some(LAST_ID)).ok_or("its tallies are impossible")?;
        let is_whole = |image: &SpeciesImage| {
            [image.ids.len(), image.cells.len()] == [image.slots.len(); 2] && image.living <= image.slots.len()
        };
        all().all(is_whole).ok_or("its lists of actors differ in length")?;
        // A slot is only ever used once all below it have been.
        let room = if self.shape.is_shared() { u64::MAX } else { area.into() };
        let records: usize =
            all().map(|image| image.slots.iter().max().map_or(0, |&last| (last as usize / BLOCK + 1) * BLOCK)).sum();
        let are_possible = self.ids().all(|id| u64::from(id.slot) < id.number.min(room) && id.number < self.next_id);
        (are_possible && records <= MAX_RECORDS && all().flat_map(|image| &image.cells).all(|&cell| cell < area))
            .ok_or("an actor has an impossible slot, id or cell")?;
        all().all(|image| are_distinct(image.slots.iter())).ok_or("two actors have one slot")?;
        are_distinct(all().flat_map(|image| image.ids.iter().copied())).ok_or("two actors have one id")?;
        (self.shape.is_shared() || are_distinct(all().flat_map(|image| image.cells[..image.living].iter().copied())))
            .ok_or("two actors are on one cell")
    }

    /// Makes a world as it was, from an image that has been [checked](GridImage::check) and everyone's components.
    pub fn restore<C: Components>(&self, actors: &mut Actors<C>, components: Vec<C>) {
        actors.clear(self.shape, self.seed);
        (actors.grid.dice, actors.grid.tick, actors.grid.population.next_number) =
            (self.dice.clone(), self.tick.into(), self.next_id);
        let places = self
            .species
            .iter()
            .flat_map(|image| image.cells.iter().enumerate().map(|(place, &cell)| (cell, place < image.living)));
        for ((id, (cell, is_alive)), components) in self.ids().zip(places).zip(components) {
            actors.lay(id, self.shape.cell(cell), is_alive, components);
        }
        (0..)
            .zip(&self.species)
            .for_each(|(number, image)| actors.grid.population.slots_mut(Species::new(number)).eaten = image.eaten);
    }
}

impl<C: Components> Actors<'_, C> {
    pub(crate) fn clear(&mut self, shape: Shape, seed: u64) {
        self.grid.clear(shape, Rect::of(shape), seed);
        self.grid.population.entities.note_clearing();
        self.positions.fill(|| Position(Cell::NOWHERE));
        self.alive.fill(|| Alive(false));
    }

    /// Puts an actor, or its remains, in a given free slot.
    pub(crate) fn lay(&mut self, id: ActorId, cell: Cell, is_alive: bool, components: C) {
        let actor = self.grid.population.add_as(id, cell);
        if is_alive {
            self.grid.space.enter(actor.record, cell)
        } else {
            self.grid.population.end(actor.record, cell, false)
        }
        self.write_body(actor, cell, is_alive);
        self.set_components(actor, components);
    }
}
