//! The commands and their flags.

use crate::{
    experiment::{Method, Shard},
    terminal::Pace,
};
use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use std::{num::NonZeroU64, path::PathBuf};

/// A fast, exactly reproducible agent-based simulation engine.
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
    /// Play the valley
    #[command(after_help = "Example:\n  floe play --mini")]
    Play(PlayArgs),
    /// Run a world at full speed and print the result
    #[command(after_help = "Example:\n  floe run sea --seed 1 --set fish_spawn_rate=16 --series sea.csv")]
    Run(RunArgs),
    /// List a model's parameters, species and metrics
    #[command(after_help = "Example:\n  floe params sea --toml > my-sea.toml")]
    Params(ParamsArgs),
    /// Run scripted scenarios and check what they expect
    #[command(after_help = "Example:\n  floe test scenarios")]
    Test(TestArgs),
    /// Play a recording back, or draw it
    #[command(
        after_help = "Example:\n  floe run sea --ticks 100 --record sea.rec\n  floe replay sea.rec --gif sea.gif"
    )]
    Replay(ReplayArgs),
    /// Run every combination of some parameters many times
    #[command(after_help = "Example:\n  floe sweep sea --vary fish_spawn_rate=12..18:0.5 --runs 20 --out rates")]
    Sweep(SweepArgs),
    /// Run scenarios side by side on the same seeds, and give their differences from the first
    #[command(after_help = "Example:\n  floe compare sea scenarios/study/no_whales.toml --ticks 1000 --runs 30")]
    Compare(CompareArgs),
    /// Find which parameters matter
    #[command(
        after_help = "Example:\n  floe sensitivity sea --vary fish_spawn_rate=10..20 --vary sight=2..8 --vary whales=1..4 --ticks 500"
    )]
    Sensitivity(SensitivityArgs),
    /// Find the values of several parameters that fit targets or an observed series
    #[command(
        after_help = "Example:\n  floe calibrate sea --vary fish_spawn_rate=5..25 --vary sight=1..10 --target mean_penguins=30 --target mean_fish=25 --ticks 1000"
    )]
    Calibrate(CalibrateArgs),
    /// Merge an experiment's shards, and write its results and report
    #[command(after_help = "Example:\n  floe report rates")]
    Report(ReportArgs),
    /// Find the values of one parameter that meet goals
    #[command(
        after_help = "Examples:\n  floe tune sea\n  floe tune sea --vary sight=1..8 --goal \"survived>=0.9\" --ticks 1000"
    )]
    Tune(TuneArgs),
    /// Print the script that completes commands in a shell
    #[command(after_help = "Example:\n  source <(floe completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Which world, and how it starts.
#[derive(Args, Clone, Default)]
#[command(allow_negative_numbers = true)]
pub(super) struct WorldArgs {
    /// A model's name, a scenario file or a save
    #[arg(value_parser = path())]
    pub world: Option<PathBuf>,
    /// The seed of the dice
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The tick limit; from a save, this many more ticks
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// Set a parameter (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Leave the first N ticks out of the means
    #[arg(long, value_name = "N")]
    pub burn_in: Option<u64>,
    /// Run to the tick limit, past the model's ending; a save remembers it
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub keep_going: Option<bool>,
    /// The threads to work on; no result depends on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

/// What is kept of a run.
#[derive(Args, Clone, Default)]
pub(super) struct KeepArgs {
    /// Save the state at the end, also when interrupted
    #[arg(long, value_name = "FILE", value_parser = path())]
    pub save: Option<PathBuf>,
    /// Save every Nth tick as well
    #[arg(long, value_name = "N", requires = "save")]
    pub save_every: Option<NonZeroU64>,
    /// Record every frame, for `replay`
    #[arg(long, value_name = "FILE", value_parser = path())]
    pub record: Option<PathBuf>,
}

/// The tables and the chart of a run.
#[derive(Args, Clone, Default)]
pub(super) struct TableArgs {
    /// Write the metrics of each tick
    #[arg(long, value_name = "FILE.csv", value_parser = path())]
    pub series: Option<PathBuf>,
    /// Write the living actors, at the end or as often as --every says
    #[arg(long, value_name = "FILE.csv", value_parser = path())]
    pub actors: Option<PathBuf>,
    /// Write the links, likewise
    #[arg(long, value_name = "FILE.csv", value_parser = path())]
    pub links: Option<PathBuf>,
    /// Write a row for each life: its birth, parent, death, cause and killer
    #[arg(long, value_name = "FILE.csv", value_parser = path())]
    pub lives: Option<PathBuf>,
    /// Write a layer as it is at the end, for a scenario to read back (repeatable)
    #[arg(long, value_name = "NAME=FILE.csv", value_parser = assignment)]
    pub layer: Vec<(String, String)>,
    /// Write only every Nth tick to the tables, and the last
    #[arg(long, value_name = "N")]
    pub every: Option<NonZeroU64>,
    /// Draw a chart of the metrics
    #[arg(long, value_name = "FILE.svg", value_parser = path())]
    pub plot: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct ShowArgs {
    /// Ticks a second, or `max` [default: 5]
    #[arg(long, value_name = "N|max")]
    pub tps: Option<Pace>,
    /// Print one text frame a tick, as when the output is no terminal
    #[arg(long)]
    pub plain: bool,
}

#[derive(Args)]
pub(super) struct WatchArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    #[command(flatten)]
    pub show: ShowArgs,
    #[command(flatten)]
    pub keep: KeepArgs,
}

#[derive(Args)]
pub(super) struct PlayArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// Ask line by line, as when the input or the output is no terminal
    #[arg(long)]
    pub classic: bool,
    /// Play the mini game: 2 penguins on 3 × 5 cells
    #[arg(long)]
    pub mini: bool,
    #[command(flatten)]
    pub keep: KeepArgs,
}

#[derive(Args)]
pub(super) struct RunArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub tables: TableArgs,
    #[command(flatten)]
    pub keep: KeepArgs,
}

#[derive(Args)]
pub(super) struct ParamsArgs {
    /// The model [default: all]
    pub model: Option<String>,
    /// Print a commented scenario file to start from
    #[arg(long, conflicts_with = "schema")]
    pub toml: bool,
    /// Print a JSON Schema of the model's scenario files, for editors
    #[arg(long)]
    pub schema: bool,
}

#[derive(Args)]
pub(super) struct TestArgs {
    /// Scenario files, or folders of them
    #[arg(required = true, value_name = "PATH", value_parser = path())]
    pub paths: Vec<PathBuf>,
    /// Run each script once, with this seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Set a parameter (repeatable)
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Show one scenario step by step
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub show: ShowArgs,
}

#[derive(Args)]
pub(super) struct ReplayArgs {
    /// A file made with --record
    #[arg(value_parser = path())]
    pub recording: PathBuf,
    /// Draw an animation instead of showing it
    #[arg(long, value_name = "FILE.gif", value_parser = path(), group = "picture")]
    pub gif: Option<PathBuf>,
    /// Write a page that plays it in a browser instead
    #[arg(long, value_name = "FILE.html", value_parser = path(), group = "picture")]
    pub html: Option<PathBuf>,
    /// Take only every Nth frame for those, and the last
    #[arg(long, value_name = "N", requires = "picture")]
    pub every: Option<NonZeroU64>,
    #[command(flatten)]
    pub show: ShowArgs,
}

/// Where an experiment goes.
#[derive(Args)]
pub(super) struct FolderArgs {
    /// The folder of the tables and the report; the same command goes on where it stopped [default: a name of its own]
    #[arg(long, value_name = "DIR", value_parser = path())]
    pub out: Option<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct ShardArgs {
    #[command(flatten)]
    pub folder: FolderArgs,
    /// Make only the Ith of N parts, from 1; `report` joins them
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    pub shard: Shard,
}

/// The runs of a sweep or a comparison.
#[derive(Args)]
pub(super) struct RunsArgs {
    /// Vary a parameter: NAME=A..B:STEP, both ends included, or NAME=a,b,c (repeatable)
    #[arg(long, value_name = "NAME=VALUES")]
    pub vary: Vec<String>,
    /// The runs of each combination, with seeds counting up from --seed, or from 1 [default: a scenario's, or 10]
    #[arg(long, value_name = "N")]
    pub runs: Option<NonZeroU64>,
    /// Write every run's metrics at each tick too
    #[arg(long)]
    pub series: bool,
    /// Write only every Nth tick of the series, and the last
    #[arg(long, value_name = "N", requires = "series")]
    pub every: Option<NonZeroU64>,
    /// Write every run's actors at its end too
    #[arg(long)]
    pub actors: bool,
    #[command(flatten)]
    pub output: ShardArgs,
}

#[derive(Args)]
pub(super) struct SweepArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// Run each row of a table whose columns are parameters
    #[arg(long, value_name = "FILE.csv", value_parser = path(), conflicts_with = "sample")]
    pub rows: Option<PathBuf>,
    /// Run N combinations that fill the ranges of --vary evenly, in place of every one
    #[arg(long, value_name = "N")]
    pub sample: Option<NonZeroU64>,
    #[command(flatten)]
    pub runs: RunsArgs,
}

#[derive(Args)]
#[command(mut_arg("world", |world| world.required(true).index(1).value_name("CONTROL")))]
pub(super) struct CompareArgs {
    #[command(flatten)]
    pub control: WorldArgs,
    /// The worlds to hold against it
    #[arg(required = true, index = 2, value_name = "TREATMENT", value_parser = path())]
    pub treatments: Vec<PathBuf>,
    #[command(flatten)]
    pub runs: RunsArgs,
}

#[derive(Args)]
pub(super) struct SensitivityArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// A parameter with its range, NAME=A..B, or its choices, NAME=a,b,c (repeatable)
    #[arg(long, value_name = "NAME=VALUES", required = true)]
    pub vary: Vec<String>,
    /// A column of a run, such as penguins or mean_penguins (repeatable) [default: all that vary]
    #[arg(long, value_name = "NAME")]
    pub metric: Vec<String>,
    /// Shares of the variance, or a quicker screening of many parameters
    #[arg(long, value_name = "sobol|morris", default_value = "sobol")]
    pub method: Method,
    /// The most runs to make [default: 512 × (parameters + 3), or for morris 64 × (parameters + 2)]
    #[arg(long, value_name = "N")]
    pub runs: Option<u64>,
    #[command(flatten)]
    pub output: ShardArgs,
}

#[derive(Args)]
pub(super) struct CalibrateArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// A parameter and the range to search (repeatable)
    #[arg(long, value_name = "NAME=A..B", required = true)]
    pub vary: Vec<String>,
    /// What a column of a run should be, such as mean_fish=25 or mean_fish=25+-2 (repeatable)
    #[arg(long, value_name = "NAME=VALUE[+-TOLERANCE]")]
    pub target: Vec<String>,
    /// A table with a column `tick`, and one for each metric that was seen
    #[arg(long, value_name = "FILE.csv", value_parser = path())]
    pub observed: Option<PathBuf>,
    /// The most runs to make
    #[arg(long, value_name = "N", default_value = "4000")]
    pub runs: u64,
    #[command(flatten)]
    pub folder: FolderArgs,
}

#[derive(Args)]
pub(super) struct ReportArgs {
    /// The folder of a sweep, a comparison or a study of sensitivity
    #[arg(value_parser = path())]
    pub dir: PathBuf,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub(super) struct TuneArgs {
    #[command(flatten)]
    pub world: WorldArgs,
    /// The parameter and the range to search [default: the model's own]
    #[arg(long, value_name = "NAME=A..B")]
    pub vary: Option<String>,
    /// What the mean over runs must be, such as "survived>=0.95" (repeatable) [default: the model's own]
    #[arg(long)]
    pub goal: Vec<String>,
    /// The most runs to make
    #[arg(long, value_name = "N", default_value = "2000")]
    pub runs: u64,
    /// Stop once each edge's interval reaches no farther than this either side [default: a 400th of the range]
    #[arg(long, value_name = "X")]
    pub within: Option<f64>,
    /// A folder for the runs and a report
    #[arg(long, value_name = "DIR", value_parser = path())]
    pub out: Option<PathBuf>,
    /// Print the answer as one JSON object
    #[arg(long)]
    pub json: bool,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("write it as NAME=VALUE")
}

/// A shell leaves the `~` of `--out=~/results` as it is.
fn path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        let path = crate::files::expand_home(&path);
        let first = path.iter().next().filter(|first| first.as_encoded_bytes().starts_with(b"~") && *first != path);
        let is_a_home = first.is_some_and(|first| !std::path::Path::new(first).exists());
        if is_a_home { Err("write another user's home folder in full") } else { Ok(path) }
    })
}
