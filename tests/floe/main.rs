//! Floe's behaviour, through its library and its program. One test binary, because each takes a while to link.

mod answers;
mod classics;
mod command_line;
mod definitions;
mod determinism;
mod dynamic;
mod experiments;
mod files;
mod game;
mod habits;
mod landscapes;
mod links;
mod lives;
mod lost_work;
mod models;
mod points;
mod scenarios;
mod schema;
mod sea;
mod seeds;
mod slurm;
mod spaces;
mod studies;
mod support;
mod terminal;
mod tiles;
mod toolkit;
mod turns;
mod valley;
mod verbs;
mod viewer;

#[allow(dead_code)]
#[path = "../../examples/ants.rs"]
mod ants;
#[allow(dead_code)]
#[path = "../../examples/epidemic.rs"]
mod epidemic;
#[allow(dead_code)]
#[path = "../../examples/flocking.rs"]
mod flocking;
#[allow(dead_code)]
#[path = "../../examples/forest_fire.rs"]
mod forest_fire;
#[allow(dead_code)]
#[path = "../../examples/schelling.rs"]
mod schelling;
#[allow(dead_code)]
#[path = "../../examples/wealth.rs"]
mod wealth;
#[allow(dead_code)]
#[path = "../../examples/wolf_sheep.rs"]
mod wolf_sheep;
