//! `floe run`

use super::{Status, args::RunArgs, print, progress::Bar};
use crate::{AnyModel, Result};

pub(super) fn run(args: &RunArgs, models: &[AnyModel]) -> Result<Status> {
    let run = args.world.seeded_start(models, &args.keep)?.run(&args.keep.files(&args.tables), &Bar::new("ticks"))?;
    print(&if args.json { format!("{}\n", run.json()) } else { run.to_string() })?;
    Ok(Status::Done)
}
