//! Floe is an agent-based simulation engine on `bevy_ecs`: fast, exactly reproducible, and small.
//!
//! | to | start at |
//! | --- | --- |
//! | write a model | [`Model`], [`params!`] and [`Blueprint`]; [`prelude`] has all that its file needs |
//! | write its rules | [`Stage`], and the verbs of [`Actors`] and [`Grid`]; [`Layer`] for a value on each cell |
//! | run one from code | [`Simulation`], with [`sea`] and [`valley`] to try |
//! | do what the commands do | [`Start`] for one run with its files, [`scenario`], and `experiment` for sweeps and tuning |
//! | test one | [`assert_scenarios`] |

// Some of the library serves the experiments and the terminal alone.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "cli")]
pub mod cli;
pub mod dynamic;
mod engine;
mod error;
#[cfg(feature = "experiments")]
pub mod experiment;
mod files;
mod models;
mod outputs;
#[cfg(feature = "experiments")]
mod pictures;
mod progress;
mod run;
pub mod scenario;
mod sheet;
mod table;
#[cfg(feature = "cli")]
mod terminal;
mod text;
mod trace;

pub use bevy_ecs;
#[cfg(feature = "cli")]
pub use cli::main;
pub use engine::{
    AnyModel, AnySimulation, Blueprint, Change, Colour, Digest, Distribution, Event, Fields, Frame, LayerBlueprint,
    LayerValue, Limits, LinkBlueprint, Measure, Model, Outcome, Rules, RunningTotal, Settings, Setup, Share,
    Simulation, Snapshot, SpeciesBlueprint, State, View, install,
};
pub use error::{Error, Result};
pub use floe_components::{
    Actor, ActorId, Actors, Aim, Alive, Amount, Cell, Components, Decimal, Dice, Found, Graph, GraphError, Grid, Group,
    Health, Layer, LinkKind, Neighbourhood, Neighbours, Offset, Order, PlaceError, Position, Reach, Shape, Sight,
    Species, Stage, Vector, Walk, Walked, math, memory::OutOfMemory, params,
};
pub use models::{sea, valley};
#[cfg(feature = "experiments")]
pub use pictures::Plot;
pub use {
    files::Recording,
    outputs::{Life, Lives, OutputFiles},
    progress::Progress,
    run::Run,
    scenario::{Start, assert_scenarios},
};

/// All that a model's file needs: `use floe::prelude::*;`.
pub mod prelude {
    pub use crate::{
        Actor, ActorId, Actors, Aim, Alive, Blueprint, Cell, Colour, Decimal, Dice, Graph, Grid, Group, Health, Layer,
        LinkKind, Model, Neighbourhood, Offset, Order, Position, Reach, Rules, RunningTotal, Setup, Shape, Share,
        Sight, Simulation, Species, Stage, Vector, View, Walk, math, params,
    };
    // Bevy's derives look for its crate by this name.
    #[doc(no_inline)]
    pub use bevy_ecs::{
        self,
        prelude::{
            Changed, Commands, Component, Entity, IntoScheduleConfigs, Query, Res, ResMut, Resource, With, Without,
            World,
        },
    };
    #[doc(no_inline)]
    pub use serde::{Deserialize, Serialize};
    #[doc(no_inline)]
    pub use std::process::ExitCode;
}

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/tutorial.md")]
#[doc = include_str!("../docs/models.md")]
struct Manual;
