//! Whom the user has picked, and what there is to say of them.

use super::source::Scene;
use crate::{Actor, ActorId, AnySimulation, Cell, Group, Neighbourhood, text};
use serde_json::Value;

/// Someone who is drawn on a cell or close by, and the next one there if one is followed already.
pub(super) fn pick(simulation: &AnySimulation, cell: Cell, followed: Option<ActorId>) -> Option<ActorId> {
    let (grid, shape) = (simulation.grid(), simulation.drawn_shape());
    // Actors move on while the user aims, so a near miss counts.
    let (here, near): (Vec<Actor>, _) = if shape.is_continuous() || shape.is_spaceless() {
        let drawn = simulation.drawn_actors();
        let distance = |(_, point): &&(Actor, crate::Vector)| (*point - cell.centre()).length_squared().to_bits();
        let here = drawn.iter().filter(|(_, point)| shape.cell_under(*point) == cell).map(|(actor, _)| *actor);
        (here.collect(), drawn.iter().min_by_key(distance).map(|(actor, _)| *actor))
    } else {
        let around = grid.around(cell, Neighbourhood::Eight(2), Group::ALL);
        (grid.on(cell, Group::ALL).collect(), around.min_by_key(|&actor| (grid.cell(actor) - cell).length_squared()))
    };
    let next = here.iter().skip_while(|&&actor| Some(grid.id(actor)) != followed).nth(1).or(here.first());
    next.copied().or(near).map(|actor| grid.id(actor))
}

/// Fills a scene's `inspected` and `followed`.
pub(super) fn inspect(simulation: &AnySimulation, mut cell: Cell, followed: Option<ActorId>, scene: &mut Scene) {
    let (grid, model, rows) = (simulation.grid(), simulation.model(), &mut scene.inspected);
    if let Some(id) = followed {
        let Some(actor) = grid.find(id).filter(|&actor| grid.is_alive(actor)) else {
            return rows.push((
                format!("{} {}", model.species_name(id.species()), id.number()),
                "is dead, or not yet born".into(),
            ));
        };
        let place = match grid.shape() {
            shape if shape.is_spaceless() => String::new(),
            shape if shape.is_continuous() => {
                format!("at {:.2} facing {:.0}°", grid.point(actor), grid.heading(actor).angle())
            }
            _ => format!("at {}", grid.cell(actor)),
        };
        rows.push((format!("{} {}", model.species_name(grid.species(actor)), id.number()), place));
        let mut values = Vec::new();
        simulation.shown_fields(actor, &mut values);
        let fields = model.fields().zip(&values).filter(|(_, value)| !value.is_null());
        rows.extend(fields.map(|(name, value)| (name.into(), brief(value))));
        for kind in model.link_kinds() {
            let others = grid.linked(actor, kind);
            let ids = others.iter().take(12).map(|&other| format!(" {}", grid.id(other).number())).collect::<String>();
            let listed = if others.is_empty() {
                String::new()
            } else {
                format!(", to{ids}{}", if others.len() > 12 { " …" } else { "" })
            };
            rows.push((model.link_name(kind).into(), text::counted(others.len(), "link") + &listed));
        }
        cell = match simulation.drawn_shape() {
            shape if shape == grid.shape() => grid.cell(actor),
            shape => simulation
                .drawn_actors()
                .iter()
                .find(|drawn| drawn.0 == actor)
                .map_or(cell, |drawn| shape.cell_under(drawn.1)),
        };
        scene.followed = Some(cell);
    }
    if grid.shape().is_spaceless() || !grid.shape().contains(cell) {
        return;
    }
    let count = if grid.shape().is_continuous() { 0 } else { grid.count_on(cell, Group::ALL) };
    rows.extend((count > 1).then(|| ("on its cell".into(), format!("{count} actors"))));
    rows.extend(
        model
            .0
            .layers
            .iter()
            .map(|layer| (layer.name().into(), text::rounded(layer.number_at(simulation.world(), cell)))),
    );
}

fn brief(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("({})", Vec::from_iter(items.iter().map(brief)).join(", ")),
        _ => value.as_f64().map_or_else(|| text::bare(value), text::rounded),
    }
}
