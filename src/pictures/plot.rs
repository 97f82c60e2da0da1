//! The metrics of one run, drawn when it ends.

use super::{Chart, Line, Point};
use crate::{AnyModel, AnySimulation, Outcome, outputs::Observer, trace::Trace};
use std::io::{self, Write};

/// The course of one run, in bounded memory.
pub struct Plot {
    model: AnyModel,
    seed: u64,
    first_tick: u64,
    trace: Trace,
}

pub(crate) struct PlotFile<W>(pub Plot, pub W);

impl<W: Write + Send> Observer for PlotFile<W> {
    fn note(&mut self, simulation: &AnySimulation) -> io::Result<()> {
        self.0.note(simulation);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn finish(&mut self, simulation: &AnySimulation, outcome: Outcome) -> io::Result<()> {
        self.1.write_all(self.0.svg(simulation, outcome).as_bytes())
    }
}

impl Plot {
    /// For a run that is about to begin.
    pub fn new(simulation: &AnySimulation) -> Self {
        let (model, seed, first_tick) = (simulation.model().clone(), simulation.grid().seed(), simulation.tick());
        Self { model, seed, first_tick, trace: Trace::default() }
    }

    /// Notes the starting state, or the state after a tick.
    #[inline]
    pub fn note(&mut self, simulation: &AnySimulation) {
        self.trace.note(simulation.tick() - self.first_tick, simulation.tick(), simulation.metrics());
    }

    /// A chart of each metric, and each histogram as it is at the end.
    pub fn svg(&self, simulation: &AnySimulation, outcome: Outcome) -> String {
        let ends: Vec<f64> = simulation.metrics().collect();
        let across = match self.trace.spacing() {
            1 => "tick".into(),
            spacing => format!("tick (one in {spacing} is shown)"),
        };
        let charts = self.model.0.metrics.iter().enumerate().map(|(place, metric)| {
            let points = self.trace.samples.iter().map(|sample| Point {
                x: sample.tick as f64,
                y: sample.metrics[place],
                band: None,
            });
            let held = [simulation.tick(), simulation.held_until()].map(|tick| Point {
                x: tick as f64,
                y: ends[place],
                band: None,
            });
            let mut points: Vec<Point> = points.chain(held).collect();
            points.dedup_by_key(|point| point.x);
            let line = Line { name: metric.name.into(), colour: self.model.0.legend.colour_of_metric(place), points };
            let title = metric.about.trim_end_matches('.').into();
            Chart { title, across: across.clone(), up: metric.name.into(), lines: vec![line], ..Chart::default() }
        });
        let histograms = simulation.histograms().into_iter().map(|histogram| {
            let shift = if histogram.is_whole { 0.5 } else { 0.0 };
            let corner = |bin: usize, count: u32| Point { x: histogram.edge(bin) - shift, y: count.into(), band: None };
            let bars = histogram.counts.iter().enumerate().flat_map(|(bin, &count)| {
                [corner(bin, 0), corner(bin, count), corner(bin + 1, count), corner(bin + 1, 0)]
            });
            let outlines =
                vec![Line { name: histogram.name.clone(), colour: crate::Colour::Sky, points: bars.collect() }];
            let title = format!("Actors by {}, at tick {}", histogram.name, simulation.tick());
            Chart { title, across: histogram.name, up: "actors".into(), outlines, ..Chart::default() }
        });
        let charts = charts.chain(histograms);
        let title = format!("{}, seed {}: {outcome}", self.model.name(), self.seed);
        Chart::stacked(&title, &charts.collect::<Vec<_>>())
    }
}
