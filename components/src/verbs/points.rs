//! The verbs of continuous space. Angles are in degrees, clockwise.

use super::{Actors, Grid, PlaceError};
use crate::{Actor, Cell, Components, Found, Group, Species, Vector, population::Record, space::Points};

const NEEDS_POINTS: &str = "this verb needs points: make the model's shape `.continuous()`";

impl Grid {
    #[inline]
    #[track_caller]
    fn points(&self) -> &Points {
        self.space.points.as_deref().expect(NEEDS_POINTS)
    }

    /// Where a living actor is. On a grid of plain cells, that is the centre of its cell.
    #[inline]
    pub fn point(&self, actor: Actor) -> Vector {
        let cell = self.living_cell(actor);
        self.space.points.as_ref().map_or_else(|| cell.centre(), |points| points.point(actor.record))
    }

    /// The way that an actor faces, of length 1.
    #[inline]
    #[track_caller]
    pub fn heading(&self, actor: Actor) -> Vector {
        self.living_cell(actor);
        self.points().pose(actor.record)[1].unit()
    }

    /// Any point, each as likely as another. It draws twice.
    pub fn random_point(&mut self) -> Vector {
        let (extent, dice) = (self.shape().extent(), self.dice());
        let point = Vector::new(dice.uniform(0.0..extent.x), dice.uniform(0.0..extent.y));
        self.shape().confine(point)
    }

    /// The others of a species or group at this distance from an actor or less, by species and then by slot. Each comes
    /// once, with the [shortest way](crate::Shape::way) to it.
    #[inline]
    #[track_caller]
    pub fn near(&self, actor: Actor, radius: f64, group: impl Into<Group>) -> Found<(Actor, Vector)> {
        self.search(self.point(actor), radius, group.into(), actor.record)
    }

    /// The same around a point, once that is [confined](crate::Shape::confine).
    #[inline]
    #[track_caller]
    pub fn near_point(&self, point: Vector, radius: f64, group: impl Into<Group>) -> Found<(Actor, Vector)> {
        self.search(self.shape().confine(point), radius, group.into(), Actor::NOBODY.record)
    }

    /// The first of [`Grid::k_closest`].
    #[track_caller]
    pub fn closest(&self, actor: Actor, radius: f64, group: impl Into<Group>) -> Option<(Actor, Vector)> {
        self.k_closest(actor, 1, radius, group).first().copied()
    }

    /// Up to `k` of those [near](Grid::near) an actor, from the closest on. Ties keep their order. The radius may be
    /// infinite.
    #[track_caller]
    pub fn k_closest(&self, actor: Actor, k: u32, radius: f64, group: impl Into<Group>) -> Found<(Actor, Vector)> {
        let (group, extent) = (group.into(), self.shape().extent());
        let mut reach = (f64::from(k.max(1)) * extent.x * extent.y / f64::from(self.count(group).max(1))).sqrt();
        loop {
            let is_last = !(reach < radius && reach < extent.length());
            let mut found = self.near(actor, if is_last { radius } else { reach }, group);
            if is_last || found.len() >= k as usize {
                let rank = |(other, way): &(Actor, Vector)| {
                    (way.length_squared().to_bits(), other.record.species(), other.record.0)
                };
                if found.len() > k as usize {
                    found.select_nth_unstable_by_key(k as usize, rank);
                }
                found.truncate(k as usize);
                found.sort_unstable_by_key(rank);
                return found;
            }
            reach *= 2.0;
        }
    }

    #[inline]
    #[track_caller]
    fn search(&self, centre: Vector, radius: f64, group: Group, except: Record) -> Found<(Actor, Vector)> {
        assert!(radius >= 0.0, "a radius cannot be {radius}");
        let (points, mut found) = (self.points(), Found::new());
        for species in self.population.members(group) {
            points.search(&self.population, (centre, radius), (species, except), &mut found);
        }
        found
    }

    /// Faces an actor along a vector, unless that is zero.
    #[inline]
    #[track_caller]
    pub fn face(&mut self, actor: Actor, way: Vector) {
        self.living_cell(actor);
        self.face_along(actor.record, way);
    }

    #[inline]
    #[track_caller]
    fn face_along(&mut self, record: Record, way: Vector) {
        let points = self.space.points.as_deref_mut().expect(NEEDS_POINTS);
        match way.length_squared() {
            0.0 => std::hint::cold_path(),
            ..f64::INFINITY => *points.heading(record) = way,
            _ => panic!("{way} is no way to go: look for a division by 0, or the root of a negative number"),
        }
    }

    /// Turns an actor to its right, or to its left by an angle below 0.
    #[track_caller]
    pub fn turn(&mut self, actor: Actor, degrees: f64) {
        self.face(actor, self.heading(actor).turned(degrees));
    }
}

impl<C: Components> Actors<'_, C> {
    /// [Faces](Grid::face) along an offset and moves by it: round a wrapping edge, or as far as a bounded one in each
    /// coordinate. Returns false if an edge stopped it.
    #[inline(always)]
    #[track_caller]
    pub fn advance(&mut self, actor: Actor, offset: Vector) -> bool {
        let cell = self.living_cell(actor);
        self.grid.face_along(actor.record, offset);
        let (shape, to) = (self.shape(), self.points().point(actor.record) + offset);
        self.put_at(actor.record, cell, shape.confine(to));
        shape.wraps() || shape.holds(to)
    }

    /// [Advances](Actors::advance) along its heading, which stays as it is even if it goes backward.
    #[inline]
    #[track_caller]
    pub fn forward(&mut self, actor: Actor, distance: f64) -> bool {
        let heading = self.heading(actor);
        (self.advance(actor, heading * distance), self.face(actor, heading)).0
    }

    /// Moves straight to a point, however far, and keeps its heading.
    #[track_caller]
    pub fn move_to_point(&mut self, actor: Actor, point: Vector) -> Result<(), PlaceError> {
        let (cell, point) = (self.living_cell(actor), self.point_of_the_world(point)?);
        self.put_at(actor.record, cell, point);
        Ok(())
    }

    /// Brings a new actor to life at a point, facing east.
    #[track_caller]
    pub fn spawn_at(&mut self, species: Species, point: Vector, components: C) -> Result<Actor, PlaceError> {
        let point = self.point_of_the_world(point)?;
        let actor = self.spawn(species, Cell::under(point), components)?;
        self.set_pose(actor, [point, Vector::EAST]);
        Ok(actor)
    }

    #[track_caller]
    fn point_of_the_world(&self, point: Vector) -> Result<Vector, PlaceError> {
        let (shape, _) = (self.shape(), self.points());
        let is_somewhere = shape.holds(point) || shape.wraps() && point.is_finite();
        is_somewhere.then(|| shape.confine(point)).ok_or(PlaceError::Outside { shape })
    }

    #[inline(always)]
    fn put_at(&mut self, record: Record, from: Cell, to: Vector) {
        let cell = self.grid.space.relocate_point(record, from, to);
        self.note_cell(record, cell);
    }

    /// For a point on its cell.
    pub(crate) fn set_pose(&mut self, actor: Actor, pose: [Vector; 2]) {
        self.grid.set_pose(actor.record, pose);
    }
}

impl Grid {
    fn set_pose(&mut self, record: Record, [point, heading]: [Vector; 2]) {
        self.space.relocate_point(record, Cell::under(point), point);
        self.face_along(record, heading);
    }

    /// Gives a newborn a random point on its cell, and then a random [direction](crate::Dice::direction).
    #[cold]
    pub(super) fn scatter_on_cell(&mut self, record: Record) {
        let corner = self.population.cell_in(record).centre() - Vector::new(0.5, 0.5);
        let mut along = |from: f64| self.dice.uniform(from..from + 1.0).min((from + 1.0).next_down());
        let pose = [Vector::new(along(corner.x), along(corner.y)), self.dice.direction()];
        self.set_pose(record, pose);
    }

    #[cold]
    pub(super) fn copy_pose(&mut self, from: Record, to: Record) {
        self.set_pose(to, self.points().pose(from));
    }
}
