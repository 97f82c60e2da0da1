//! What a model makes of its parameters.

use crate::{Error, Result};
use floe_components::{Grid, Shape};
use std::{any::Any, sync::Arc};

#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// The model's own struct.
    pub params: Arc<dyn Any + Send + Sync>,
    pub shape: Shape,
    /// How many actors the model's own set-up places.
    pub actors: u64,
    /// By species.
    pub starting: Vec<u64>,
    pub most: Vec<u64>,
}

impl Layout {
    /// Refuses a starting population that cannot be placed.
    pub(super) fn check_start(&self, species: &[&str]) -> Result<()> {
        let (total, cells, limit) = (self.actors, self.shape.area(), Grid::MAX_ACTORS);
        let crowded = species.iter().zip(&self.starting).zip(&self.most).find(|((_, count), most)| count > most);
        Err(Error::Invalid(if let Some(((name, count), most)) = crowded {
            format!("the run would start with {count} of the species `{name}`, more than its maximum of {most}")
        } else if !self.shape.is_shared() && total > cells.into() {
            format!("the run would start with {total} actors on {cells} cells, and a cell holds only one")
        } else if total > limit.into() {
            format!("the run would start with {total} actors, more than the limit of {limit}")
        } else {
            return Ok(());
        }))
    }
}
