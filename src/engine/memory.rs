//! What a world will take, so that one too large for the machine is refused before it is built.

use super::AnySimulation;
use crate::Result;
use floe_components::{Shape, memory::Memory};

/// An actor's slot, id and cell, and components of the usual size, as values and as bytes.
const SNAPSHOT_BYTES_AN_ACTOR: u64 = 64;

impl AnySimulation {
    /// What a world of this model takes at a size.
    pub(crate) fn memory(&self, shape: Shape, actors: u64) -> Memory {
        let a_cell: Memory = self.model().0.layers.iter().map(|layer| layer.memory_a_cell()).sum();
        floe_components::host::memory(self.grid(), shape, actors) + a_cell * shape.area().into()
    }

    /// What a snapshot of it takes besides.
    pub(crate) fn snapshot_memory(&self, shape: Shape, actors: u64) -> Memory {
        let a_cell: Memory = self.model().0.layers.iter().map(|layer| layer.snapshot_memory_a_cell()).sum();
        Memory::growing(actors * SNAPSHOT_BYTES_AN_ACTOR) + a_cell * shape.area().into()
    }

    /// Refuses to become a world that would not fit. One that has been as large has the memory already.
    pub(crate) fn check_memory(&mut self, shape: Shape, actors: u64) -> Result<()> {
        if shape.area() > self.largest.0 || actors > self.largest.1 {
            self.memory(shape, actors).less(self.largest.2).check(|| describe(shape, actors))?;
            self.largest = (shape.area(), actors, self.memory(shape, actors).used());
        }
        Ok(())
    }
}

pub(crate) fn describe(shape: Shape, actors: u64) -> String {
    format!("a world of {} × {} cells and {}", shape.rows(), shape.cols(), crate::text::counted(actors, "actor"))
}
