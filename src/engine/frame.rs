//! A picture of a world at one tick, copied out so that it can be drawn while the run goes on.

use super::{AnySimulation, Legend, Mark, legend::Meaning};
use floe_components::{Shape, Species};
use std::{fmt, sync::Arc};

/// What each cell shows at one tick, and the metrics. It prints as a map: a glyph for each cell.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub(crate) legend: Arc<Legend>,
    pub(crate) shape: Shape,
    pub(crate) seed: u64,
    pub(crate) tick: u64,
    pub(crate) metrics: Vec<f64>,
    /// For each of the legend's marks, how many actors or cells have it, hidden ones included. The empty cell has 0.
    pub(crate) counts: Vec<u32>,
    /// For each cell in reading order, its place among the legend's marks.
    pub(crate) marks: Vec<u8>,
    /// For each cell, 0 or its tint's place × [`Legend::SHADES`] + its shade. Empty if the legend has no tint.
    pub(crate) shades: Vec<u8>,
}

impl Frame {
    /// The tick that it shows.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    pub(crate) fn mark(&self, index: usize) -> &Mark {
        &self.legend.marks[usize::from(self.marks[index])]
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.legend.text(&self.marks, self.shape))
    }
}

impl AnySimulation {
    /// A picture of the world as it is now.
    pub fn frame(&self) -> Frame {
        let (model, grid, world) = (&self.model().0, self.grid(), self.world());
        let (legend, shape) = (model.legend.clone(), grid.shape());
        let mut marks = vec![0; shape.area() as usize];
        let mut shades = vec![0; if legend.tints.is_empty() { 0 } else { marks.len() }];
        for (number, layer) in (0..).zip(&model.layers) {
            let is_own = |mark: &Mark| matches!(mark.meaning, Meaning::Value { layer, .. } if layer == number);
            if let Some(first) = legend.marks.iter().position(is_own) {
                layer.draw_marks(world, first as u8, &mut marks);
            }
            if let Some(tint) = legend.tints.iter().position(|tint| tint.name == layer.name()) {
                layer.draw_tint(world, tint as u8 * Legend::SHADES, &mut shades);
            }
        }
        // Whoever is drawn last shows: the fallen over the living, and early species over late ones.
        let all: Vec<_> = self.model().all_species().collect();
        for &species in all.iter().rev() {
            let mark = legend.mark_of(Meaning::Actor(species.number() as u8)).unwrap_or_default();
            grid.actors(species).for_each(|actor| marks[shape.index(grid.cell(actor))] = mark);
        }
        for &species in all.iter().rev() {
            if let Some(mark) = legend.mark_of(Meaning::Remains(species.number() as u8)) {
                grid.remains(species).for_each(|actor| marks[shape.index(grid.cell(actor))] = mark);
            }
        }
        let counts = legend.marks.iter().map(|mark| match mark.meaning {
            Meaning::Empty => 0,
            Meaning::Actor(species) => grid.count(Species::new(species.into())),
            Meaning::Remains(species) => grid.remains(Species::new(species.into())).count() as u32,
            Meaning::Value { layer, number } => model.layers[usize::from(layer)].count(world, number),
        });
        Frame {
            counts: counts.collect(),
            legend,
            shape,
            seed: grid.seed(),
            tick: grid.tick(),
            metrics: self.metrics().collect(),
            marks,
            shades,
        }
    }
}
