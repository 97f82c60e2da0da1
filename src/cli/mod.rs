//! The command line, for Floe's own program and for any program built on one model.

mod args;
mod experiment;
mod params;
mod play;
mod progress;
mod run;
mod test;
mod watch;
mod world;

use crate::{AnyModel, Error, Model, Result, terminal::signals, text};
use args::{Cli, Command};
use clap::{CommandFactory, FromArgMatches};
use std::{
    ffi::OsString,
    io::{self, Write},
    process::ExitCode,
};

/// A whole program for one model: `fn main() -> ExitCode { floe::main::<MyModel>() }`.
pub fn main<M: Model>() -> ExitCode {
    main_with::<M>(std::env::args_os())
}

/// As [`main`], with these arguments. The first is the program's name.
pub fn main_with<M: Model>(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    main_of(AnyModel::of::<M>().map(|model| vec![model]), arguments)
}

/// The same for models of any kind. With one, the program is named after it and `WORLD` may be left out.
pub fn main_of(models: Result<Vec<AnyModel>>, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    status_of(models, arguments).into()
}

/// The same, with the exit status as a number.
pub fn status_of(models: Result<Vec<AnyModel>>, arguments: impl IntoIterator<Item = impl Into<OsString>>) -> u8 {
    // A foreign rule may fail outside a tick too, as a metric does at the start.
    exit_status(models.and_then(|models| crate::error::run_rules(|| execute(&models, arguments))?))
}

/// Whether a command that ran to its end found what it was asked to.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    Done,
    Failed,
    Misused,
}

fn execute(models: &[AnyModel], arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Result<Status> {
    let command = match models {
        [] => return Err(Error::invalid("a program needs a model")),
        // The examples are of Floe's own worlds.
        [model] => {
            let command = Cli::command()
                .name(model.name())
                .about(model.0.about)
                .mut_subcommands(|command| command.after_help(None));
            command.mut_subcommand("play", |play| play.hide(true))
        }
        _ => Cli::command(),
    };
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let parsed =
        match command.clone().try_get_matches_from(&arguments).and_then(|matches| Cli::from_arg_matches(&matches)) {
            Ok(parsed) => parsed,
            // Help and the version come this way too.
            Err(usage) => return Ok((usage.print(), if usage.use_stderr() { Status::Misused } else { Status::Done }).1),
        };
    let typed: Vec<_> = arguments.iter().map(|word| word.to_string_lossy()).collect();
    let typed: Vec<&str> = typed.iter().map(AsRef::as_ref).collect();
    match parsed.command {
        Command::Watch(args) => watch::watch(&args, models),
        Command::Play(args) => play::play(&args, models),
        Command::Run(args) => run::run(&args, models),
        Command::Params(args) => params::params(&args, models),
        Command::Test(args) => test::test(&args, models, typed[0]),
        Command::Sweep(args) => experiment::sweep(&args, models, &typed),
        Command::Compare(args) => experiment::compare(&args, models, &typed),
        Command::Sensitivity(args) => experiment::sensitivity(&args, models, &typed),
        Command::Calibrate(args) => experiment::calibrate(&args, models, &typed),
        Command::Report(args) => experiment::report(&args),
        Command::Tune(args) => experiment::tune(&args, models, &typed),
        Command::Replay(args) => watch::replay(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command.clone(), command.get_name(), &mut script);
            io::stdout().write_all(&script).map_err(Error::writing("standard output")).map(|()| Status::Done)
        }
    }
}

fn exit_status(result: Result<Status>) -> u8 {
    let status = match result {
        Ok(Status::Done) => 0,
        Ok(Status::Failed) => 1,
        Ok(Status::Misused) => 2,
        Err(Error::Io { cause, .. }) if cause.kind() == io::ErrorKind::BrokenPipe => 0,
        Err(error) => {
            note(&format!("error: {error}"));
            if matches!(error, Error::Io { .. } | Error::Failed(_) | Error::Rule(_) | Error::Interrupted) {
                1
            } else {
                2
            }
        }
    };
    if signals::is_interrupted() { signals::STATUS } else { status }
}

/// Writes results to standard output.
fn print(results: &str) -> Result<()> {
    let mut output = io::stdout().lock();
    let written = output.write_all(text::harmless(results).as_bytes()).and_then(|()| output.flush());
    written.map_err(Error::writing("standard output"))
}

/// Writes a line to standard error, if it can.
fn note(line: &str) {
    let _ = writeln!(io::stderr(), "{}", text::harmless(line));
}

fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| note(&format!("warning: {warning}")));
}
