//! The grid's whole state as plain data, the same however the world came to it.

use super::{Actors, Grid};
use crate::{
    Actor, ActorId, Alive, Cell, Components, Dice, Group, LinkKind, Position, Shape, Species, Vector,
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
    /// The point and the heading of each of the living, if they have any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    poses: Vec<[Vector; 2]>,
    /// By kind.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    links: Vec<LinksImage>,
    /// The places among [`Grid::everyone`] of those who have changed their species.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    changed: Vec<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct LinksImage {
    /// Places among the living.
    ends: Vec<[u32; 2]>,
    /// None if all are 1.
    weights: Vec<f64>,
}

fn poses(grid: &Grid) -> impl Iterator<Item = [Vector; 2]> {
    grid.space.points.iter().flat_map(|points| grid.actors(Group::ALL).map(|actor| points.pose(actor.record)))
}

fn link_kinds(grid: &Grid) -> impl Iterator<Item = LinkKind> + use<> {
    (0..grid.links.len()).map(LinkKind::new)
}

impl LinksImage {
    fn of(grid: &Grid, kind: LinkKind) -> Self {
        let mut places = vec![0; grid.population.records()];
        grid.actors(Group::ALL).zip(0..).for_each(|(actor, place)| places[actor.record.index()] = place);
        let has_weights = grid.links(kind).any(|(.., weight)| weight != 1.0);
        Self {
            ends: grid.links(kind).map(|(from, to, _)| [from, to].map(|end| places[end.record.index()])).collect(),
            weights: if has_weights { grid.links(kind).map(|(.., weight)| weight).collect() } else { Vec::new() },
        }
    }

    fn is_possible(&self, living: usize) -> bool {
        self.ends.iter().all(|&[from, to]| from != to && (from.max(to) as usize) < living)
            && [0, self.ends.len()].contains(&self.weights.len())
            && self.weights.iter().all(|weight| weight.is_finite())
    }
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
            poses: poses(grid).collect(),
            links: link_kinds(grid).map(|kind| LinksImage::of(grid, kind)).collect(),
            changed: grid.everyone().zip(0..).filter(|it| population.has_changed(it.0)).map(|it| it.1).collect(),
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
        poses(grid).flatten().for_each(|Vector { x, y }| [x, y].map(f64::to_bits).into_iter().for_each(&mut take));
        for kind in link_kinds(grid) {
            take(grid.count_links(kind));
            for (from, to, weight) in grid.links(kind) {
                take(u64::from(from.seniority()) << 32 | u64::from(to.seniority()));
                take(weight.to_bits());
            }
        }
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let links: usize = self.links.iter().map(|links| 8 * (links.ends.len() + links.weights.len())).sum();
        16 * self.actors() as usize + size_of_val(&*self.poses) + links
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

    /// Says why it is of no possible world with so many species and kinds of link, if it is not.
    pub fn check(&self, species: usize, link_kinds: usize) -> Result<(), &'static str> {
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
        let are_possible = self.ids().all(|id| u64::from(id.slot) < self.next_id.min(room) && id.number < self.next_id);
        (are_possible && records <= MAX_RECORDS && all().flat_map(|image| &image.cells).all(|&cell| cell < area))
            .ok_or("an actor has an impossible slot, id or cell")?;
        all().all(|image| are_distinct(image.slots.iter())).ok_or("two actors have one slot")?;
        are_distinct(all().flat_map(|image| image.ids.iter().copied())).ok_or("two actors have one id")?;
        let cells = || all().flat_map(|image| image.cells[..image.living].iter().copied());
        let is_a_pose = |(&[point, heading], cell): (&[Vector; 2], u32)| {
            self.shape.holds(point)
                && Cell::under(point) == self.shape.cell(cell)
                && heading.length_squared() > 0.0
                && heading.length_squared().is_finite()
        };
        let living = cells().count();
        (self.poses.len() == living * usize::from(self.shape.is_continuous())
            && self.poses.iter().zip(cells()).all(is_a_pose))
        .ok_or("an actor has an impossible point or heading")?;
        (self.links.len() == link_kinds && self.links.iter().all(|links| links.is_possible(living)))
            .ok_or("it has an impossible link")?;
        (self.shape.is_shared() || are_distinct(cells())).ok_or("two actors are on one cell")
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
        if !(self.poses.is_empty() && self.links.is_empty() && self.changed.is_empty()) {
            self.restore_attachments(actors);
        }
    }

    fn restore_attachments<C: Components>(&self, actors: &mut Actors<C>) {
        let (living, everyone): (Vec<Actor>, Vec<Actor>) =
            (actors.actors(Group::ALL).collect(), actors.everyone().collect());
        living.iter().zip(&self.poses).for_each(|(&actor, &pose)| actors.set_pose(actor, pose));
        let grid = &mut *actors.grid;
        self.changed
            .iter()
            .filter_map(|&place| everyone.get(place as usize))
            .for_each(|&actor| grid.population.note_change(actor));
        for (links, LinksImage { ends, weights }) in grid.links.iter_mut().zip(&self.links) {
            for (place, &[from, to]) in ends.iter().enumerate() {
                links.insert(living[from as usize], living[to as usize], weights.get(place).copied());
            }
        }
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
