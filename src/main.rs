//! The `floe` program.

fn main() -> std::process::ExitCode {
    floe::cli::floe()
}
