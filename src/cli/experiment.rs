//! `floe sweep`, `floe report` and `floe tune`

use super::{
    Verdict,
    args::{ReportArgs, SweepArgs, TuneArgs, WorldArgs},
    note, print,
    progress::Progress,
};
use crate::{
    AnyModel, Error, Result,
    experiment::{self, Axis, Folder, Plan, Shard, tune::Question},
    interrupt,
    scenario::Start,
    text,
};

pub(super) fn sweep(args: &SweepArgs, models: &[AnyModel], typed: &[&str]) -> Result<Verdict> {
    let start = args.world.start(models)?;
    let vary = args.vary.iter().map(|vary| Axis::parse(vary, &start)).collect::<Result<_>>()?;
    let runs = args.runs.map(u64::from).or(start.runs).unwrap_or(10);
    let mut plan = plan(&args.world, start, vary, runs, typed)?;
    let design = &mut plan.manifest.design;
    (design.series, design.shards) = (args.series.then_some(args.every.map_or(1, u64::from)), args.shard.count);
    let folder = args.out.clone().map_or_else(|| Folder::named_after(design), Folder);
    let place = text::command_line([&*folder.0.to_string_lossy()]);
    let swept = experiment::sweep(&plan, &folder, args.shard, args.world.threads(), &mut progress());
    match swept {
        Err(_) if interrupt::requested() => {
            return Err(Error::Failed(format!("interrupted; the same command goes on from the runs in {place}")));
        }
        Ok(kept @ 1..) => note(&format!("{} already in {place}", text::counted(kept, "run"))),
        swept => drop(swept?),
    }
    if args.shard == Shard::WHOLE {
        return report(&ReportArgs { dir: folder.0, json: args.json });
    }
    print(&match args.json {
        true => {
            format!("{}\n", serde_json::json!({ "out": folder.0.to_string_lossy(), "shard": args.shard.to_string() }))
        }
        false => {
            format!("Shard {} is done. When all are: {} report {place}\n", args.shard, text::command_line([typed[0]]))
        }
    })?;
    Ok(Verdict::Done)
}

pub(super) fn report(args: &ReportArgs) -> Result<Verdict> {
    let folder = Folder(args.dir.clone());
    let summary = experiment::report(&folder)?;
    print(&match args.json {
        true => format!("{}\n", summary.json(&folder)),
        false => format!("{}\nThe tables are beside {}\n", summary.text(), folder.0.join("report.html").display()),
    })?;
    Ok(Verdict::Done)
}

pub(super) fn tune(args: &TuneArgs, models: &[AnyModel], typed: &[&str]) -> Result<Verdict> {
    let start = args.world.start(models)?;
    let question = Question::new(&start, args.vary.as_deref(), &args.goal, args.within, args.runs)?;
    let (plan, folder) =
        (plan(&args.world, start, vec![question.axis()], args.runs, typed)?, args.out.clone().map(Folder));
    let answer = experiment::tune::tune(&plan, &question, folder.as_ref(), args.world.threads(), &mut progress())?;
    print(&if args.json { format!("{}\n", answer.json()) } else { answer.text() })?;
    Ok(if answer.is_met() { Verdict::Done } else { Verdict::Failed })
}

fn plan(world: &WorldArgs, mut start: Start, vary: Vec<Axis>, runs: u64, typed: &[&str]) -> Result<Plan> {
    if let Some(axis) = vary.iter().find(|axis| world.set.iter().any(|(name, _)| text::fold(name) == axis.name)) {
        return Err(Error::Invalid(format!("`{}` is varied, so --set cannot give it a value too", axis.name)));
    }
    // The report's command is one for any machine, and for the whole sweep.
    let program = std::path::Path::new(typed[0]).file_stem().and_then(|name| name.to_str()).unwrap_or_default();
    let is_local = |word: &str| ["--shard", "--threads", "--out"].contains(&word.split('=').next().unwrap_or_default());
    let words = typed
        .windows(2)
        .filter(|pair| !is_local(pair[1]) && (!is_local(pair[0]) || pair[0].contains('=')))
        .map(|pair| pair[1]);
    // Runs side by side use threads better than tiles do, so a run gets only those that are left over.
    let total = vary.iter().fold(runs as usize, |total, axis| total.saturating_mul(axis.values.len()));
    start.threads = Some(world.threads() / total);
    interrupt::listen();
    Plan::new(start, vary, runs, text::command_line([program].into_iter().chain(words)))
}

fn progress() -> impl FnMut(u64, u64) + Send {
    let mut progress = None;
    move |done, total| progress.get_or_insert_with(|| Progress::new(total, "runs")).show(done)
}
