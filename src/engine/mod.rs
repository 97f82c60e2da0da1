//! The engine: what a model is, and how one runs.

mod access;
mod bevy_state;
mod blueprint;
mod cbor;
mod definition;
mod digest;
mod erased;
mod events;
mod fields;
mod frame;
mod habits;
mod layers;
mod layout;
mod legend;
pub(crate) mod memory;
mod model;
mod outcome;
mod parts;
mod runner;
mod settings;
mod simulation;
mod snapshot;
mod typed;
mod view;

pub use blueprint::{Blueprint, Rules, SpeciesBlueprint};
pub use definition::AnyModel;
pub use events::{Change, Event};
pub use fields::Fields;
pub use frame::Frame;
pub use layers::{LayerBlueprint, LayerValue, Layers};
pub use legend::Colour;
pub use model::{Model, Setup};
pub use outcome::{Limits, Outcome};
pub use settings::Settings;
pub use simulation::AnySimulation;
pub use typed::{Simulation, install};
pub use view::{Measure, Share, View};
pub(crate) use {
    access::Newcomer,
    cbor::{decode, encode},
    definition::{Input, quantities},
    erased::Recipe,
    fields::FieldsOf,
    habits::panic_message,
    layers::Home,
    layout::Layout,
    legend::{Legend, Mark, Meaning},
    settings::expected,
};
pub use {digest::Digest, parts::State, snapshot::Snapshot};
