//! The engine: what a model is, and how one runs.

mod access;
mod bevy_state;
mod blueprint;
mod cbor;
mod definition;
mod digest;
mod distribution;
mod embedding;
mod erased;
mod events;
mod fields;
mod figure;
mod flash;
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

pub use blueprint::{Blueprint, LinkBlueprint, Rules, SpeciesBlueprint};
pub use definition::AnyModel;
pub use distribution::Distribution;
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
pub use view::{Measure, RunningTotal, Share, View};
pub(crate) use {
    access::{Given, Newcomer},
    cbor::{decode, encode, write as write_cbor},
    definition::{Input, quantities},
    distribution::Histogram,
    erased::Recipe,
    fields::FieldsOf,
    figure::{Dot, Figure},
    flash::{Fate, Flash},
    habits::panic_message,
    layers::Home,
    layout::Layout,
    legend::{Legend, Mark, Meaning, MetricKind},
    parts::{Loaded, Part},
    settings::expected,
};
pub use {digest::Digest, parts::State, snapshot::Snapshot};
