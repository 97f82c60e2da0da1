//! `floe sweep`, `floe report` and `floe tune`

use super::{
    Status,
    args::{ReportArgs, SweepArgs, TuneArgs},
    note, print,
    progress::Bar,
    warn,
};
use crate::{
    AnyModel, Error, Result,
    experiment::{self, Shard, Sweep, Tune},
    text,
};
use serde_json::json;

pub(super) fn sweep(args: &SweepArgs, models: &[AnyModel], typed: &[&str]) -> Result<Status> {
    let sweep =
        args.vary.iter().try_fold(Sweep::new(args.world.start(models, false)?), |sweep, vary| sweep.vary(vary))?;
    let series = args.series.then_some(args.every.unwrap_or(std::num::NonZeroU64::MIN));
    let sweep = Sweep {
        runs: args.runs.map_or(sweep.runs, u64::from),
        series,
        shard: args.shard,
        command: command(typed),
        ..sweep
    };
    let folder = args.out.clone().map_or_else(|| sweep.default_folder(), Ok)?;
    let place = text::command_line([&*folder.to_string_lossy()]);
    let swept = sweep.run_into(&folder, &Bar::new("runs"));
    match swept {
        Err(Error::Interrupted) => {
            return Err(Error::Failed(format!("interrupted; the same command goes on from the runs in {place}")));
        }
        Ok(kept @ 1..) => note(&format!("{} already in {place}", text::counted(kept, "run"))),
        swept => drop(swept?),
    }
    if args.shard == Shard::WHOLE {
        return report(&ReportArgs { dir: folder, json: args.json });
    }
    print(&match args.json {
        true => format!("{}\n", json!({ "out": folder.to_string_lossy(), "shard": args.shard.to_string() })),
        false => {
            format!("Shard {} is done. When all are: {} report {place}\n", args.shard, text::command_line([typed[0]]))
        }
    })?;
    Ok(Status::Done)
}

pub(super) fn report(args: &ReportArgs) -> Result<Status> {
    let summary = experiment::report(&args.dir)?;
    if args.json {
        let mut json = summary.json();
        json["out"] = args.dir.to_string_lossy().into();
        warn(&summary.warnings());
        print(&format!("{json}\n"))?;
    } else {
        print(&format!("{summary}\nThe tables are beside {}\n", args.dir.join("report.html").display()))?;
    }
    Ok(Status::Done)
}

pub(super) fn tune(args: &TuneArgs, models: &[AnyModel], typed: &[&str]) -> Result<Status> {
    let (start, command) = (args.world.start(models, false)?, command(typed));
    let tune = Tune {
        start,
        vary: args.vary.clone(),
        goals: args.goal.clone(),
        runs: args.runs,
        within: args.within,
        command,
    };
    let answer = tune.run(args.out.as_deref(), &Bar::new("runs"))?;
    if args.json {
        warn(&answer.warnings());
    }
    print(&if args.json { format!("{}\n", answer.json()) } else { answer.to_string() })?;
    Ok(if answer.is_met() { Status::Done } else { Status::Failed })
}

/// The command for a report: one for any machine, and for the whole sweep.
fn command(typed: &[&str]) -> String {
    let program = std::path::Path::new(typed[0]).file_stem().and_then(|name| name.to_str()).unwrap_or_default();
    let is_local = |word: &str| ["--shard", "--threads", "--out"].contains(&word.split('=').next().unwrap_or_default());
    let words =
        typed.array_windows().filter(|[before, word]| !is_local(word) && (!is_local(before) || before.contains('=')));
    text::command_line([program].into_iter().chain(words.map(|[_, word]| *word)))
}
