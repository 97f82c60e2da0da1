//! What the glyphs mean, and how many are born and die in a tick.

use super::{
    controls::Viewer,
    world::{SHADE, flash_sign},
};
use crate::{
    engine::{Fate, Flash, Mark, Meaning},
    pictures::paint,
    terminal::widgets::flowed,
};
use ratatui::text::{Line, Span};

impl Viewer {
    /// In as few lines of this width as hold it.
    pub(super) fn legend(&self, width: u16) -> Vec<Line<'static>> {
        let (frame, palette, legend) = (&self.scene.frame, self.palette, &self.scene.frame.legend);
        // Room for a count to grow keeps the lines from jumping.
        let digits = frame.count_digits();
        let chip = |mark: &Mark, after: &str| {
            Span::styled(format!("{}{after}", mark.glyph), palette.on(16, mark.colour.ansi()).bold())
        };
        let marks = legend.marks.iter().zip(&frame.counts).skip(1);
        let marks = marks.filter(|(mark, count)| **count > 0 || !matches!(mark.meaning, Meaning::Remains(_)));
        let marks = marks.map(|(mark, count)| vec![chip(mark, " "), format!(" {} {count:<digits$}", mark.name).into()]);
        let swatch = if palette.has_colour { "  ".into() } else { format!("{SHADE} ") };
        let tints = legend.tints.iter().map(|tint| {
            let style = palette.on(16, paint::tint(tint.colour, u8::MAX));
            vec![Span::styled(swatch.clone(), style), format!(" {}", tint.name).into()]
        });
        let fates = self.fates.iter().map(|&(fate, species)| {
            let name = &legend.own_mark(species).name;
            let (who, does) = match fate {
                Fate::EatenBy(eater) => (eater, format!("eats {name}")),
                Fate::KilledBy(killer) => (killer, format!("kills {name}")),
                Fate::Died => (species, "dies".into()),
                Fate::Born => (species, "is born".into()),
            };
            let count = frame.flashes.iter().filter(|flash| (flash.fate, flash.species) == (fate, species)).count();
            let count = if frame.flashes.is_empty() { String::new() } else { count.to_string() };
            let (sign, style) = flash_sign(frame, Flash { cell: 0, species, fate }, palette);
            let words = format!(" {does} {count:<digits$}");
            vec![chip(legend.own_mark(who), ""), Span::styled(sign, style), words.into()]
        });
        [flowed(marks.chain(tints), width), flowed(fates, width)].concat()
    }
}
