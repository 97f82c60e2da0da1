//! The verbs that choose: anyone at random, and the best cell.

use super::{Actors, Grid};
use crate::{Actor, Cell, Components, Group, Layer, Neighbourhood, support::bits::split};

impl Grid {
    /// One of [`Grid::actors`], each as likely as another, without listing them. It draws once.
    #[inline]
    pub fn random_actor(&mut self, group: impl Into<Group>) -> Option<Actor> {
        let group = group.into();
        let (count, dice) = (self.count(group), self.dice());
        let n = dice.below(count);
        self.nth_actor(group, n)
    }

    /// The same of all but one actor. The last of them takes its place in the draw.
    #[inline]
    pub fn random_other(&mut self, actor: Actor, group: impl Into<Group>) -> Option<Actor> {
        let group = group.into();
        let others = self.count(group) - u32::from(group.contains(self.species(actor)) && self.is_alive(actor));
        let n = self.dice.below(others);
        let drawn = self.nth_actor(group, n)?;
        if drawn == actor { self.nth_actor(group, others.max(1)) } else { Some(drawn) }
    }

    /// So many of [`Grid::actors`], as a [sample](crate::Dice::sample) of them.
    pub fn random_actors(&mut self, group: impl Into<Group>, count: u32) -> Vec<Actor> {
        let group = group.into();
        let all = self.count(group);
        self.dice.distinct_below(all, count).into_iter().filter_map(|n| self.nth_actor(group, n)).collect()
    }

    #[inline]
    fn nth_actor(&mut self, group: Group, mut n: u32) -> Option<Actor> {
        self.expect_unlimited();
        for species in self.population.members(group) {
            match n.checked_sub(self.count(species)) {
                Some(later) => n = later,
                None => {
                    let quickly = self.population.nth_of_unbroken(species, n);
                    return quickly.or_else(|| self.space.nth_living(&self.population, species, n));
                }
            }
        }
        None
    }

    /// Of a cell and its [neighbours](crate::Shape::neighbours), the one with the highest score. A score of `None` or NaN
    /// rules a cell out, and a tuple breaks ties by its later parts. It draws once, to pick among the best in that order.
    #[inline]
    pub fn best_cell<S: PartialOrd>(
        &mut self,
        centre: Cell,
        reach: Neighbourhood,
        mut score: impl FnMut(&Self, Cell) -> Option<S>,
    ) -> Option<Cell> {
        self.expect_within(centre, reach.radius() as u32);
        let (luck, shape, mut ties, mut best) =
            (self.dice.bits(), self.shape(), std::mem::take(&mut self.space.ties), None);
        ties.clear();
        shape.locate(centre).into_iter().chain(shape.neighbours(centre, reach)).for_each(|cell| {
            let Some(score) = score(self, cell) else { return };
            match score.partial_cmp(best.as_ref().unwrap_or(&score)) {
                None | Some(std::cmp::Ordering::Less) => return,
                Some(order) if order.is_gt() => ties.clear(),
                Some(_) => {}
            }
            ties.push(cell);
            best = Some(score);
        });
        let picked = ties.get(split(luck, ties.len() as u32).0 as usize).copied();
        self.space.ties = ties;
        picked
    }
}

impl<C: Components> Actors<'_, C> {
    /// Moves to the [best](Grid::best_cell) of the eight neighbours that have room and a higher value than its own cell,
    /// and returns whether there was one.
    pub fn uphill<T: Copy + PartialOrd + Send + Sync>(&mut self, actor: Actor, layer: &Layer<T>) -> bool {
        let here = self.living_cell(actor);
        let score =
            |grid: &Grid, cell| Some(layer[cell]).filter(|&there| there > layer[here] && grid.space.has_room(cell));
        self.best_cell(here, Neighbourhood::Eight(1), score).is_some_and(|cell| self.move_to(actor, cell).is_ok())
    }
}
