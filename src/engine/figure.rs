//! What a frame shows besides its cells: actors as dots, the links between them, and histograms.

use super::{AnySimulation, Distribution, Histogram, embedding::embed};
use floe_components::{Actor, Group, Shape, Vector, host};
use serde::{Deserialize, Serialize};
use std::sync::{Mutex, PoisonError};

/// A larger network with no space is shown as its distributions.
const MOST_NODES: u32 = 20_000;
/// Of more links than this, an even sample is shown.
const MOST_LINKS: usize = 20_000;
/// The room that a network with no space is drawn in.
const NETWORK: Shape = Shape::new(60, 60).continuous();

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Figure {
    /// The living, where they have points or links.
    pub dots: Vec<Dot>,
    /// For each dot, its place among the legend's marks.
    pub marks: Vec<u8>,
    /// Between places among the dots.
    pub links: Vec<[u32; 2]>,
    pub histograms: Vec<Histogram>,
}

/// An x, a y and, if it has one, a heading in 256ths of a turn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Dot(f32, f32, Option<u8>);

impl Dot {
    pub fn point(self) -> Vector {
        Vector::new(self.0.into(), self.1.into())
    }

    pub fn heading(self) -> Option<Vector> {
        self.2.map(|heading| Vector::at_angle(f64::from(heading) * 360.0 / 256.0))
    }
}

impl Figure {
    /// Whether it refers only to what there is.
    pub fn is_sound(&self, shape: Shape, marks: usize) -> bool {
        let is_within =
            |dot: &Dot| (0.0..=shape.cols() as f32).contains(&dot.0) && (0.0..=shape.rows() as f32).contains(&dot.1);
        self.dots.len() == self.marks.len()
            && self.dots.iter().all(is_within)
            && self.marks.iter().all(|&mark| usize::from(mark) < marks)
            && self.links.as_flattened().iter().all(|&end| (end as usize) < self.dots.len())
            && self.histograms.iter().all(|histogram| (1..=256).contains(&histogram.counts.len()))
    }

    /// The two ends of each link, or of an even sample of so many.
    pub fn lines(&self, most: usize) -> impl Iterator<Item = [Vector; 2]> {
        let links = self.links.iter().step_by(self.links.len().div_ceil(most.max(1)).max(1));
        links.map(|link| link.map(|end| self.dots[end as usize].point()))
    }
}

/// The numbers of the nodes, and the links between their places.
type Network = (Vec<u64>, Vec<[u32; 2]>);

/// The last network that was drawn, and where its nodes went.
#[derive(Default)]
pub(super) struct LastEmbedding(Mutex<(Network, Vec<Vector>)>);

impl AnySimulation {
    /// The shape that its frames have.
    pub(crate) fn drawn_shape(&self) -> Shape {
        let (grid, has_links) = (self.grid(), !self.model().0.links.is_empty());
        if grid.shape().is_spaceless() && has_links && grid.count(Group::ALL) <= MOST_NODES {
            NETWORK
        } else {
            grid.shape()
        }
    }

    /// The living from the oldest on, with where each is drawn.
    pub(crate) fn drawn_actors(&self) -> Vec<(Actor, Vector)> {
        let (grid, mut actors) = (self.grid(), Vec::from_iter(self.grid().actors(Group::ALL)));
        actors.sort_by_cached_key(|&actor| grid.id(actor));
        if self.drawn_shape() == grid.shape() {
            return actors.into_iter().map(|actor| (actor, grid.point(actor))).collect();
        }
        let mut network =
            (Vec::from_iter(actors.iter().map(|&actor| grid.id(actor).number())), self.links_among(&actors));
        network.1.sort_unstable();
        let mut last = self.last_embedding.0.lock().unwrap_or_else(PoisonError::into_inner);
        if last.0 != network {
            last.1 = embed(&network.0, &network.1);
            last.0 = network;
        }
        actors.into_iter().zip(last.1.iter().map(|&point| point * NETWORK.extent().x)).collect()
    }

    fn links_among(&self, actors: &[Actor]) -> Vec<[u32; 2]> {
        let (grid, mut places) = (self.grid(), vec![0; host::records(self.grid())]);
        actors.iter().zip(0..).for_each(|(&actor, place)| places[host::handle(actor).0] = place);
        let links = self.model().link_kinds().flat_map(|kind| grid.links(kind));
        links.map(|(from, to, _)| [from, to].map(|end| places[host::handle(end).0])).collect()
    }

    pub(super) fn figure(&self, mark_of: impl Fn(Actor) -> u8) -> Figure {
        let (grid, shape) = (self.grid(), self.drawn_shape());
        let mut figure = Figure { histograms: self.histograms(), ..Figure::default() };
        if shape.is_spaceless() || !shape.is_continuous() && self.model().0.links.is_empty() {
            return figure;
        }
        let (actors, points): (Vec<Actor>, Vec<Vector>) = self.drawn_actors().into_iter().unzip();
        for (&actor, point) in actors.iter().zip(points) {
            let heading =
                grid.shape().is_continuous().then(|| (grid.heading(actor).angle() * 256.0 / 360.0 + 0.5) as u32 as u8);
            figure.dots.push(Dot(point.x as f32, point.y as f32, heading));
            figure.marks.push(mark_of(actor));
        }
        let mut links = self.links_among(&actors);
        links.sort_unstable();
        figure.links = links.iter().copied().step_by(links.len().div_ceil(MOST_LINKS).max(1)).collect();
        figure
    }

    /// Those that the model declares. With none and nothing else to show, one for each field that is a number.
    pub(crate) fn histograms(&self) -> Vec<Histogram> {
        let (model, grid) = (&self.model().0, self.grid());
        if !model.histograms.is_empty() || !self.drawn_shape().is_spaceless() {
            return model.histograms.iter().map(|(name, gauge)| gauge(&self.world, grid).histogram(name)).collect();
        }
        let sample = grid.actors(Group::ALL).step_by(grid.count(Group::ALL).div_ceil(MOST_NODES).max(1) as usize);
        let (mut row, mut columns) = (Vec::new(), vec![Vec::new(); model.fields.len()]);
        for actor in sample {
            self.shown_fields(actor, &mut row);
            columns.iter_mut().zip(&row).for_each(|(column, value)| column.extend(value.as_f64()));
        }
        let fields = columns.into_iter().zip(&model.fields);
        let fields = fields.map(|(column, name)| Distribution::from_iter(column).histogram(name));
        fields.filter(|histogram| histogram.counts != [0]).collect()
    }
}
