//! `floe sweep`, `compare`, `sensitivity`, `calibrate`, `tune` and `report`

use super::{
    Status,
    args::{
        CalibrateArgs, CompareArgs, ReportArgs, RunsArgs, SensitivityArgs, ShardArgs, SweepArgs, TuneArgs, WorldArgs,
    },
    note, print,
    progress::Bar,
    warn,
};
use crate::{
    AnyModel, Error, Result,
    experiment::{self, Calibrate, Compare, Observed, Plan, Sensitivity, Shard, Sweep, Tune},
    text,
};
use serde_json::{Value, json};
use std::{fmt::Display, num::NonZeroU64, path::Path};

impl RunsArgs {
    /// With all but what is varied.
    fn applied(&self, sweep: Sweep, typed: &[&str]) -> Sweep {
        let (runs, series) =
            (self.runs.map_or(sweep.runs, u64::from), self.series.then_some(self.every.unwrap_or(NonZeroU64::MIN)));
        Sweep { runs, series, has_actors: self.actors, command: command(typed), ..sweep }
    }

    fn varied(&self, sweep: Sweep) -> Result<Sweep> {
        self.vary.iter().try_fold(sweep, |sweep, vary| sweep.vary(vary))
    }
}

pub(super) fn sweep(args: &SweepArgs, models: &[AnyModel], typed: &[&str]) -> Result<Status> {
    let sweep = args.runs.applied(Sweep::new(args.world.start(models, false)?), typed);
    let sweep = match (&args.rows, args.sample) {
        (Some(rows), _) => args.runs.varied(sweep.rows(rows)?),
        (_, Some(combinations)) => sweep.sample(&args.runs.vary, combinations.get()),
        _ => args.runs.varied(sweep),
    };
    run_into_folder(sweep?.plan()?, &args.runs.output, typed)
}

pub(super) fn compare(args: &CompareArgs, models: &[AnyModel], typed: &[&str]) -> Result<Status> {
    let worlds = args.control.world.iter().chain(&args.treatments).map(|path| {
        Ok((path.as_path(), WorldArgs { world: Some(path.clone()), ..args.control.clone() }.start(models, false)?))
    });
    let compare = Compare::new(worlds.collect::<Result<_>>()?)?;
    let sweep = args.runs.varied(args.runs.applied(compare.sweep, typed))?;
    run_into_folder(Compare { sweep, ..compare }.plan()?, &args.runs.output, typed)
}

pub(super) fn sensitivity(args: &SensitivityArgs, models: &[AnyModel], typed: &[&str]) -> Result<Status> {
    let (start, vary, metrics) = (args.world.start(models, false)?, args.vary.clone(), args.metric.clone());
    let study = Sensitivity { start, vary, metrics, method: args.method, runs: args.runs, command: command(typed) };
    run_into_folder(study.plan()?, &args.output, typed)
}

pub(super) fn calibrate(args: &CalibrateArgs, models: &[AnyModel], typed: &[&str]) -> Result<Status> {
    let (start, vary, targets) = (args.world.start(models, false)?, args.vary.clone(), args.target.clone());
    let observed = args.observed.as_ref().map_or(Ok(Vec::new()), |path| Observed::read(path, start.model()))?;
    let calibrate = Calibrate { start, vary, targets, observed, runs: args.runs, command: command(typed) };
    let folder = args.folder.out.clone().map_or_else(|| calibrate.default_folder(), Ok)?;
    let found = calibrate.run(&folder, &Bar::new("runs"));
    let found = found.map_err(|error| resumable(error, &folder))?;
    print_results(&found, args.folder.json.then(|| found.json()), &folder)?;
    Ok(if found.fits() { Status::Done } else { Status::Failed })
}

fn quoted(folder: &Path) -> String {
    text::command_line([&*folder.to_string_lossy()])
}

fn resumable(error: Error, folder: &Path) -> Error {
    match error {
        Error::Interrupted => {
            Error::Failed(format!("interrupted; the same command goes on from the runs in {}", quoted(folder)))
        }
        other => other,
    }
}

fn run_into_folder(mut plan: Plan, ShardArgs { folder: args, shard }: &ShardArgs, typed: &[&str]) -> Result<Status> {
    let folder = args.out.clone().unwrap_or_else(|| plan.default_folder(*shard));
    let kept = plan.run_into(&folder, *shard, &Bar::new("runs"));
    if let kept @ 1.. = kept.map_err(|error| resumable(error, &folder))? {
        note(&format!("{} already in {}", text::counted(kept, "run"), quoted(&folder)));
    }
    if *shard == Shard::WHOLE {
        return report(&ReportArgs { dir: folder, json: args.json });
    }
    print(&match args.json {
        true => format!("{}\n", json!({ "out": folder.to_string_lossy(), "shard": shard.to_string() })),
        false => format!(
            "Shard {shard} is done. When all are: {} report {}\n",
            text::command_line([typed[0]]),
            quoted(&folder)
        ),
    })?;
    Ok(Status::Done)
}

fn print_results(results: &dyn Display, json: Option<Value>, folder: &Path) -> Result<()> {
    let Some(mut json) = json else {
        return print(&format!("{results}\nThe tables are beside {}\n", folder.join("report.html").display()));
    };
    json["out"] = folder.to_string_lossy().into();
    print(&format!("{json}\n"))
}

pub(super) fn report(args: &ReportArgs) -> Result<Status> {
    let findings = experiment::report(&args.dir)?;
    if args.json {
        warn(&findings.warnings());
    }
    print_results(&findings, args.json.then(|| findings.json()), &args.dir).map(|()| Status::Done)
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
