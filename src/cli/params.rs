//! `floe params`

use super::{Status, args::ParamsArgs, print};
use crate::{
    AnyModel, Error, Result,
    scenario::{find_model, schema, template},
    text,
};
use floe_components::params::ParamSpec;

pub(super) fn params(args: &ParamsArgs, models: &[AnyModel]) -> Result<Status> {
    let needs_name = models.len() > 1;
    let models = match &args.model {
        Some(name) => std::slice::from_ref(find_model(name, models)?),
        None => models,
    };
    print(&match models {
        [model] if args.toml => template(model),
        [model] if args.schema => format!("{:#}\n", schema(model, needs_name)),
        _ if args.toml || args.schema => return Err(Error::invalid("name the model, such as `sea`")),
        _ => models.iter().map(describe).collect::<Vec<_>>().join("\n"),
    })?;
    Ok(Status::Done)
}

fn describe(model: &AnyModel) -> String {
    let model = &model.0;
    let section = |header: &[&str], rows: Vec<Vec<String>>| {
        let header = header.iter().map(|&title| title.into()).collect();
        if rows.is_empty() { String::new() } else { format!("\n{}", text::table(&[vec![header], rows].concat(), &[])) }
    };
    let params = model.params.iter().map(|spec| {
        let live = if spec.live { "yes" } else { "no" };
        vec![spec.name.into(), text::bare(&spec.default), range(spec), live.into(), spec.about.into()]
    });
    let glyphs = model.legend.marks.iter().skip(1).map(|mark| vec![mark.name.clone(), mark.glyph.into()]);
    let metrics = model.metrics.iter().map(|metric| vec![metric.name.into(), metric.about.into()]);
    let list = |title: &str, names: Vec<&str>| {
        if names.is_empty() { String::new() } else { format!("{title}: {}\n", names.join(", ")) }
    };
    let limit = format!("tick_limit ({} ticks)", model.ticks);
    [
        format!("{}: {}\n", model.name, model.about),
        section(&["PARAMETER", "DEFAULT", "RANGE", "MID-RUN", "MEANING"], params.collect()),
        section(&[if model.species.is_empty() { "VALUE" } else { "SPECIES" }, "GLYPH"], glyphs.collect()),
        section(&["METRIC", "MEANING"], metrics.collect()),
        "\n".into(),
        list("Actor fields", model.fields.iter().map(String::as_str).collect()),
        list("Links", model.links.iter().map(|(name, _)| *name).collect()),
        list("Layers", model.layers.iter().map(|layer| layer.name()).collect()),
        list("Outcomes", model.endings.iter().map(|ending| ending.outcome).chain([&*limit]).collect()),
    ]
    .concat()
}

fn range(spec: &ParamSpec) -> String {
    match &spec.range {
        Some(range) => format!("{}..{}", range.start(), range.end()),
        None if spec.default.is_boolean() => "true|false".into(),
        None if spec.choices.is_empty() => "any".into(),
        None => spec.choices.iter().map(text::bare).collect::<Vec<_>>().join("|"),
    }
}
