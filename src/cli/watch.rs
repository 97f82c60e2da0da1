//! `floe watch` and `floe replay`

use super::{
    Verdict,
    args::{ReplayArgs, ShowArgs, TableArgs, WatchArgs},
    claims::Claims,
    print,
    progress::Progress,
};
use crate::{
    AnyModel, Error, Result,
    files::Recording,
    interrupt,
    pictures::Animation,
    results,
    terminal::{
        Pace, Pacer,
        viewer::{self, Live, Source},
    },
    text,
};
use std::{
    io::{self, BufWriter, IsTerminal},
    time::Duration,
};

pub(super) fn watch(args: &WatchArgs, models: &[AnyModel]) -> Result<Verdict> {
    let (start, simulation) = args.world.begin(models)?;
    let outputs = args.keep.open(&TableArgs::default(), &start, &simulation)?;
    let mut live = Live::new(start, simulation, outputs, Vec::new())?;
    let shown = args.show.show(&mut live);
    let (simulation, outcome) = live.finish(shown)?;
    print(&results::summary(&simulation, outcome))?;
    Ok(Verdict::Done)
}

pub(super) fn replay(args: &ReplayArgs) -> Result<Verdict> {
    if !args.recording.is_file() {
        let why = if args.recording.exists() { "a recording must be a plain file" } else { "there is no such file" };
        return Err(Error::invalid(why).in_file(&args.recording, None));
    }
    let (mut recording, mut claims) = (Recording::open(&args.recording)?, Claims::apart_from([&*args.recording]));
    if let Some((file, path)) = claims.open("--gif", &args.gif)? {
        claims.keep()?;
        let (rate, last) = (args.show.tps.unwrap_or(Pace::DEFAULT).rate(), recording.frames - 1);
        let failed = Error::writing(path);
        let mut animation =
            Animation::new(BufWriter::new(file), &recording.model, &recording.frame, rate).map_err(&failed)?;
        let mut progress = Progress::new(last, "frames");
        interrupt::listen();
        let numbers = (0..last).step_by(args.every.map_or(1, |every| every.get() as usize)).chain([last]);
        for number in numbers.take_while(|_| !interrupt::requested()) {
            recording.seek(number)?;
            animation.add(&recording.frame, number == last).map_err(&failed)?;
            progress.reach(number);
        }
        animation.finish().map_err(&failed)?;
    } else {
        args.show.show(&mut recording)?;
    }
    print(&recording.closing())?;
    Ok(Verdict::Done)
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
    interrupt::listen();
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
        while let Some(wait) = pacer.wait().filter(|_| !interrupt::requested()) {
            std::thread::sleep(wait.min(Duration::from_millis(50)));
        }
        if interrupt::requested() {
            return Ok(());
        }
        source.advance()?;
    }
}
