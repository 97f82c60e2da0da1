//! A value for each pair of two parameters' values, as SVG.

use super::chart::{Canvas, Drawn, FONT, WIDTH, extent, named, svg, words};
use crate::text;
use plotters::prelude::*;

pub(crate) struct HeatMap {
    /// What the values are.
    pub name: String,
    /// Each parameter's name and values, across and then up.
    pub axes: [(String, Vec<String>); 2],
    /// With the second parameter changing fastest.
    pub values: Vec<f64>,
}

/// From pale to deep blue, which also reads in grey.
fn colour(share: f64) -> RGBColor {
    RGBColor((240.0 - 232.0 * share) as u8, (246.0 - 188.0 * share) as u8, (252.0 - 122.0 * share) as u8)
}

impl HeatMap {
    pub fn svg(&self) -> String {
        svg(380, |area| self.draw(area))
    }

    fn draw(&self, area: &Canvas) -> Drawn {
        let ([(across, columns), (up, rows)], scale) = (&self.axes, extent(self.values.iter().copied(), 0.0));
        let span = |names: &[String]| -0.5..names.len() as f64 - 0.5;
        let mut frame = ChartBuilder::on(area);
        frame.margin(8).margin_right(20).margin_bottom(66).x_label_area_size(44).y_label_area_size(84);
        let mut chart = frame.build_cartesian_2d(span(columns), span(rows))?;
        (chart.configure_mesh().disable_mesh().x_labels(columns.len().min(7) + 1).y_labels(rows.len().min(9) + 1))
            .label_style(FONT)
            .x_label_formatter(&|x| named(columns, *x))
            .y_label_formatter(&|y| named(rows, *y))
            .x_desc(words(across))
            .y_desc(words(up))
            .draw()?;
        let cells = self.values.iter().enumerate().filter(|(_, value)| value.is_finite()).map(|(place, value)| {
            let (x, y) = ((place / rows.len()) as f64, (place % rows.len()) as f64);
            let colour = colour((value - scale.start) / (scale.end - scale.start));
            Rectangle::new([(x - 0.5, y - 0.5), (x + 0.5, y + 0.5)], colour.filled())
        });
        chart.draw_series(cells)?;
        let left = WIDTH as i32 - 290;
        area.draw(&Text::new(words(&self.name), (12, 334), FONT))?;
        for step in 0..=40 {
            let (share, x) = (f64::from(step) / 40.0, left + 6 * step);
            area.draw(&Rectangle::new([(x, 332), (x + 7, 348)], colour(share).filled()))?;
            if step % 20 == 0 {
                let value = text::rounded(scale.start + share * (scale.end - scale.start));
                area.draw(&Text::new(value, (x - 14, 356), FONT))?;
            }
        }
        Ok(())
    }
}
