//! The engine: what a model is, and how one runs.

mod access;
mod blueprint;
mod cbor;
mod definition;
mod erased;
mod events;
mod fields;
mod frame;
mod layers;
mod legend;
pub(crate) mod memory;
mod model;
mod outcome;
mod runner;
mod settings;
mod simulation;
mod snapshot;
mod typed;
mod view;

pub use blueprint::{Blueprint, SpeciesBlueprint};
pub use definition::AnyModel;
pub use events::{Change, Event};
pub use fields::Fields;
pub use frame::Frame;
pub use layers::{LayerBlueprint, LayerValue};
pub use legend::Colour;
pub use model::{Model, Setup};
pub use outcome::{Limits, Outcome};
pub use settings::Settings;
pub use simulation::AnySimulation;
pub use snapshot::{Digest, Snapshot, State};
pub use typed::{Rules, Simulation, install};
pub use view::{Measure, Share, View};
pub(crate) use {
    access::Newcomer,
    cbor::{decode, encode},
    definition::{Input, quantities},
    legend::{Legend, Mark, Meaning},
    settings::{Layout, expected},
};
