//! Estimates with their intervals, one under another, as SVG.

use super::chart::{Canvas, Drawn, FONT, Key, Legend, Line, Point, extent, ink, label, svg, words};
use plotters::prelude::*;

pub(crate) struct Intervals {
    pub across: String,
    pub rows: Vec<String>,
    /// The `x` of a point is the place of its row, and its `y` the estimate.
    pub series: Vec<Line>,
}

impl Intervals {
    fn legend(&self) -> Legend {
        let keys = self.series.iter().map(|series| (Key::Dot(ink(series.colour)), &series.name));
        Legend::new(keys.filter(|_| self.series.len() > 1))
    }

    fn row_height(&self) -> f64 {
        26.0 + 12.0 * self.series.len() as f64
    }

    pub fn svg(&self) -> String {
        svg(66 + (self.row_height() as usize * self.rows.len()) as u32 + self.legend().height(), |area| self.draw(area))
    }

    fn draw(&self, area: &Canvas) -> Drawn {
        let values = self.series.iter().flat_map(|series| &series.points).flat_map(Point::heights);
        let (across, depth) = (extent(values.chain([0.0]), 0.04), self.row_height() * self.rows.len() as f64);
        let area = self.legend().draw(area)?;
        let mut frame = ChartBuilder::on(&area);
        frame.margin(8).margin_left(16).margin_right(20).x_label_area_size(44);
        let mut chart = frame.build_cartesian_2d(across.clone(), -depth..0.0)?;
        (chart.configure_mesh().disable_y_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.08)).x_labels(7))
            .label_style(FONT)
            .x_label_formatter(&label)
            .x_desc(words(&self.across))
            .draw()?;
        chart.draw_series([PathElement::new([(0.0, -depth), (0.0, 0.0)], BLACK.mix(0.35))])?;
        let top = |row: f64| -self.row_height() * row;
        let left = if across.start < -0.05 * across.end { across.start } else { 0.01 * across.end };
        let names = self.rows.iter().enumerate();
        chart.draw_series(names.map(|(row, name)| Text::new(words(name), (left, top(row as f64) - 5.0), FONT)))?;
        for (place, series) in self.series.iter().enumerate() {
            for point in series.points.iter().filter(|point| point.y.is_finite()) {
                let (y, colour) = (top(point.x) - 28.0 - 12.0 * place as f64, ink(series.colour));
                let bar = point.finite_band().map(|(low, high)| [(low, y), (high, y)]);
                chart.draw_series(bar.map(|ends| PathElement::new(ends, colour.stroke_width(2))))?;
                chart.draw_series([Circle::new((point.y, y), 4, colour.filled())])?;
            }
        }
        Ok(())
    }
}
