//! Layers and networks that a program gives a run, as a scenario's files would.

use super::{Start, landscape::Landscape};
use crate::{Error, Layer, Result, text};
use std::sync::Arc;

impl Start {
    /// Gives a layer its numbers, which set the size as a landscape does.
    pub fn set_layer(&mut self, name: &str, numbers: &Layer<f64>) -> Result<()> {
        self.expect_no_save()?;
        let landscape = Landscape::given(text::find("layer", name, self.model().layers())?, name, numbers)?;
        let drawing = Arc::make_mut(&mut self.drawing);
        drawing.layers.retain(|other| other.layer != landscape.layer);
        drawing.size().into_iter().try_for_each(|size| landscape.expect_size(size))?;
        drawing.layers.push(landscape);
        Ok(())
    }

    /// Gives the links of a kind, each between two places among `nodes` and perhaps with a weight. A name that no actor
    /// has yet becomes one of a species, in place of the starting population.
    pub fn set_network(
        &mut self,
        kind: &str,
        (species, nodes): (&str, &[String]),
        links: impl IntoIterator<Item = ([usize; 2], Option<f64>)>,
    ) -> Result<()> {
        self.expect_no_save()?;
        let model = self.model().clone();
        let (kind, drawing) = (model.link_kind(kind)?, Arc::make_mut(&mut self.drawing));
        drawing.network.add_nodes(model.species(species)?, nodes.iter(), &mut drawing.names, &mut drawing.actors);
        drawing.network.note_kind(kind);
        let place = |end: usize| {
            drawing
                .names
                .find(nodes.get(end).ok_or_else(|| Error::invalid("a link leads to no node"))?)
                .map(|found| found.1)
        };
        links.into_iter().try_for_each(|([from, to], weight)| {
            let added = drawing.network.add_link(kind, [place(from)?, place(to)?], weight, &model);
            added.map_err(|error| Error::Invalid(format!("from `{}` to `{}`: {error}", nodes[from], nodes[to])))
        })
    }

    /// The names that its scenario or network gives actors, each with the number of its actor's id.
    pub fn names(&self) -> impl Iterator<Item = (&str, u64)> {
        self.drawing.names.all.iter().map(|(name, place)| (name.as_str(), *place as u64 + 1))
    }

    fn expect_no_save(&self) -> Result<()> {
        self.save.is_none().ok_or_else(|| Error::invalid("a run that goes on from a save cannot be drawn too"))
    }
}
