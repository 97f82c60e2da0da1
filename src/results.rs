//! What a finished run is reported as.

use crate::{AnySimulation, Fields, Outcome, text};
use serde_json::{Value, json};

/// The closing summary, for people.
pub(crate) fn summary(simulation: &AnySimulation, outcome: Outcome) -> String {
    let (model, ticks) = (simulation.model(), simulation.tick());
    let mut rows = vec![vec![String::new(), "final".into(), "mean".into()]];
    let values = model.metrics().zip(simulation.metrics().zip(simulation.means()));
    rows.extend(values.map(|(name, (last, mean))| vec![name.into(), text::rounded(last), text::rounded(mean)]));
    format!(
        "{}: {outcome} after {}, seed {}, digest {}\n{}{}",
        model.name(),
        text::counted(ticks, "tick"),
        simulation.grid().seed(),
        simulation.digest(),
        if rows.len() > 1 { text::table(&rows, &[1, 2]) } else { String::new() },
        simulation.model_summary().unwrap_or_default(),
    )
}

/// The same for programs.
pub(crate) fn json(simulation: &AnySimulation, outcome: Outcome) -> Value {
    let names = || simulation.model().metrics().map(String::from);
    json!({
        "model": simulation.model().name(),
        "seed": simulation.grid().seed(),
        "ticks": simulation.tick(),
        "outcome": outcome.name(),
        "params": simulation.settings().fields(),
        "final": names().zip(simulation.metrics().map(text::json_number)).collect::<Fields>(),
        "mean": names().zip(simulation.means().map(text::json_number)).collect::<Fields>(),
        "digest": simulation.digest().to_string(),
    })
}
