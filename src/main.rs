//! The `floe` program.

use floe::{AnyModel, sea::Sea, valley::Valley};

fn main() -> std::process::ExitCode {
    floe::cli::main_of([AnyModel::of::<Sea>(), AnyModel::of::<Valley>()].into_iter().collect(), std::env::args_os())
}
