//! A picture of a world at one tick, copied out so that it can be drawn while the run goes on.

use super::{AnySimulation, Figure, Flash, Legend, Mark, legend::Meaning};
use floe_components::{Actor, Shape, Species};
use std::{fmt, sync::Arc};

/// What each cell shows at one tick, and the metrics. It prints as a map: a glyph for each cell. A world
/// with nothing to map prints as its counts and histograms.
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
    pub(crate) figure: Figure,
    /// None unless the tick's journal was kept.
    pub(crate) flashes: Vec<Flash>,
}

impl Frame {
    /// The tick that it shows.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// How many digits a count is likely to need.
    pub(crate) fn count_digits(&self) -> usize {
        let most = if self.shape.is_spaceless() || self.shape.is_continuous() {
            self.counts.iter().fold(0, |sum: u32, count| sum.saturating_add(*count))
        } else {
            0
        };
        most.max(self.shape.area()).ilog10() as usize + 1
    }

    /// Those that have cells to show on.
    pub(crate) fn flashes_on_cells(&self) -> &[Flash] {
        if self.shape.is_spaceless() || self.shape.is_continuous() { &[] } else { &self.flashes }
    }

    /// Whether its cells are the world's own, and not just the room that it is drawn in.
    pub(crate) fn has_cells(&self) -> bool {
        let is_laid_out = self.shape.is_continuous() && self.figure.dots.iter().any(|dot| dot.heading().is_none());
        !self.shape.is_spaceless() && !is_laid_out
    }

    /// White for a birth, and for a death the colour of the dead.
    pub(crate) fn colour_of(&self, flash: Flash) -> u8 {
        if flash.fate == super::Fate::Born { 231 } else { self.legend.own_mark(flash.species).colour.ansi() }
    }

    pub(crate) fn mark(&self, index: usize) -> &Mark {
        &self.legend.marks[usize::from(self.marks[index])]
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.shape.is_spaceless() {
            return f.write_str(&self.legend.text(&self.marks, self.shape));
        }
        self.legend
            .marks
            .iter()
            .zip(&self.counts)
            .skip(1)
            .try_for_each(|(mark, count)| writeln!(f, "{} {count}", mark.name))?;
        self.figure.histograms.iter().try_for_each(|histogram| {
            let ([low, high], counts) = (histogram.ends(), Vec::from_iter(histogram.counts.iter().map(u32::to_string)));
            writeln!(f, "{} from {low} to {high}: {}", histogram.name, counts.join(" "))
        })
    }
}

impl AnySimulation {
    /// A picture of the world as it is now.
    pub fn frame(&self) -> Frame {
        let (model, grid, world) = (&self.model().0, self.grid(), self.world());
        let (legend, shape) = (model.legend.clone(), self.drawn_shape());
        let mut marks = vec![0; shape.area() as usize];
        let mut shades = vec![0; if legend.tints.is_empty() { 0 } else { marks.len() }];
        for (number, layer) in (0..).zip(&model.layers).filter(|_| shape == grid.shape()) {
            let is_own = |mark: &Mark| matches!(mark.meaning, Meaning::Value { layer, .. } if layer == number);
            if let Some(first) = legend.marks.iter().position(is_own) {
                layer.draw_marks(world, first as u8, &mut marks);
            }
            if let Some(tint) = legend.tints.iter().position(|tint| tint.name == layer.name()) {
                layer.draw_tint(world, tint as u8 * Legend::SHADES, &mut shades);
            }
        }
        let all: Vec<_> = self.model().all_species().collect();
        let own_mark = |species: &Species| legend.mark_of(Meaning::Actor(species.number() as u8)).unwrap_or_default();
        let (own_marks, mut living) = (Vec::from_iter(all.iter().map(own_mark)), vec![0; legend.marks.len()]);
        // A species' looks follow its own mark.
        let mark_of = |actor: Actor| {
            let species = grid.species(actor).number();
            own_marks[species]
                + model.looks[species].iter().position(|has| has(world, grid, actor)).map_or(0, |look| look as u8 + 1)
        };
        // Whoever is drawn last shows: the fallen over the living, and early species over late ones.
        for actor in all.iter().rev().flat_map(|&species| grid.actors(species)) {
            let mark = mark_of(actor);
            marks[shape.index(grid.cell(actor))] = mark;
            living[usize::from(mark)] += 1;
        }
        for &species in all.iter().rev() {
            if let Some(mark) = legend.mark_of(Meaning::Remains(species.number() as u8)) {
                grid.remains(species).for_each(|actor| marks[shape.index(grid.cell(actor))] = mark);
            }
        }
        let figure = self.figure(mark_of);
        if shape != grid.shape() {
            marks.fill(0);
            figure
                .dots
                .iter()
                .zip(&figure.marks)
                .for_each(|(dot, &mark)| marks[shape.index(shape.cell_under(dot.point()))] = mark);
        }
        let counts = legend.marks.iter().zip(living).map(|(mark, living)| match mark.meaning {
            Meaning::Empty | Meaning::Actor(_) | Meaning::Look(_) => living,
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
            figure,
            flashes: self.flashes(),
        }
    }
}
