//! `floe watch` and `floe replay`

use super::{
    Status,
    args::{ReplayArgs, ShowArgs, WatchArgs},
    print,
    progress::Bar,
};
use crate::{
    AnyModel, Recording, Result, run,
    terminal::{
        Pace, Pacer, signals,
        viewer::{self, Live, Source},
    },
    text,
};
use std::{
    io::{self, IsTerminal},
    num::NonZeroU64,
    time::Duration,
};

pub(super) fn watch(args: &WatchArgs, models: &[AnyModel]) -> Result<Status> {
    let (start, simulation) =
        args.world.seeded_start(models, &args.keep)?.settled_simulation(args.keep.save.is_some())?;
    let outputs = args.keep.open(&start, &simulation)?;
    let mut live = Live::new(start, simulation, outputs, Vec::new())?;
    let shown = args.show.show(&mut live);
    let (simulation, outcome) = live.finish(shown)?;
    print(&run::summary(&simulation, outcome))?;
    Ok(Status::Done)
}

pub(super) fn replay(args: &ReplayArgs) -> Result<Status> {
    let mut recording = Recording::open(&args.recording)?;
    let (every, rate) = (args.every.unwrap_or(NonZeroU64::MIN), args.show.tps.unwrap_or(Pace::DEFAULT).rate());
    match (&args.gif, &args.html) {
        (Some(path), _) => recording.draw_gif(path, every, rate, &Bar::new("frames"))?,
        (_, Some(path)) => recording.write_html(path, every, rate, &Bar::new("frames"))?,
        _ => args.show.show(&mut recording)?,
    }
    print(&recording.closing())?;
    Ok(Status::Done)
}

impl ShowArgs {
    /// In the viewer, or as plain frames.
    pub fn show(&self, source: &mut dyn Source) -> Result<()> {
        let is_terminal = io::stdout().is_terminal();
        let pace = self.tps.unwrap_or(if is_terminal { Pace::DEFAULT } else { Pace::Max });
        if is_terminal && !self.plain { viewer::show(source, pace) } else { print_frames(source, pace) }
    }
}

fn print_frames(source: &mut dyn Source, pace: Pace) -> Result<()> {
    signals::listen();
    let mut pacer = Pacer::new(pace);
    loop {
        let frame = source.frame();
        let metrics = frame.legend.metrics.iter().zip(&frame.metrics);
        let metrics: String = metrics.map(|(name, &value)| format!("  {name} {}", text::rounded(value))).collect();
        let caption = source.caption().map(|caption| caption + "\n").unwrap_or_default();
        print(&format!("tick {}{metrics}\n{frame}{caption}\n", frame.tick))?;
        if source.ending().is_some() {
            return Ok(());
        }
        while let Some(wait) = pacer.wait().filter(|_| !signals::is_interrupted()) {
            std::thread::sleep(wait.min(Duration::from_millis(50)));
        }
        if signals::is_interrupted() {
            return Ok(());
        }
        source.advance()?;
    }
}
