//! The commands and their flags.

use crate::terminal::Pace;
use clap::{Args, Parser, Subcommand};
use std::{num::NonZeroU64, path::PathBuf};

/// A fast, exactly reproducible grid simulation engine.
#[derive(Parser)]
#[command(name = "floe", version, max_term_width = 120)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show a world live
    #[command(after_help = "Example:\n  floe watch sea --tps 20 --set whales=3")]
    Watch(WatchArgs),
    /// Run a world at full speed and print the result
    #[command(after_help = "Example:\n  floe run sea --seed 1 --set fish_spawn_rate=16 --series sea.csv")]
    Run(RunArgs),
    /// List a model's parameters, species and metrics
    #[command(after_help = "Example:\n  floe params sea")]
    Params(ParamsArgs),
}

/// Which world, and how it starts.
#[derive(Args, Clone, Default)]
#[command(allow_negative_numbers = true)]
pub(super) struct WorldArgs {
    /// A model's name
    pub world: Option<PathBuf>,
    /// The seed of the dice
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The tick limit
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Set a parameter (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Leave the first N ticks out of the means
    #[arg(long, value_name = "N")]
    pub burn_in: Option<u64>,
    /// Run to the tick limit, past the model's ending
    #[arg(long)]
    pub keep_going: bool,
}

#[derive(Args)]
pub(super) struct WatchArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// Ticks a second, or `max` [default: 5]
    #[arg(long, value_name = "N|max")]
    pub tps: Option<Pace>,
    /// Print one text frame a tick, as when the output is no terminal
    #[arg(long)]
    pub plain: bool,
}

#[derive(Args)]
pub(super) struct RunArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Write the metrics of each tick
    #[arg(long, value_name = "FILE.csv")]
    pub series: Option<PathBuf>,
    /// Write the living actors, at the end or as often as --every says
    #[arg(long, value_name = "FILE.csv")]
    pub actors: Option<PathBuf>,
    /// Write only every Nth tick, and the last
    #[arg(long, value_name = "N")]
    pub every: Option<NonZeroU64>,
}

#[derive(Args)]
pub(super) struct ParamsArgs {
    /// The model [default: all]
    pub model: Option<String>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("write it as NAME=VALUE")
}
