//! A sweep's page, and its figures.

use super::{
    Summary,
    course::Courses,
    folder::Folder,
    page::{Figure, Page},
};
use crate::{
    Colour, Result,
    pictures::{Chart, HeatMap, Line, Point},
    text,
};

/// The most lines in one chart, the most dots, and the most cells in a heat map.
const LINES: u64 = 5;
const DOTS: usize = 1500;
const CELLS: u64 = 10_000;

impl Summary {
    pub(super) fn write_page(&self, folder: &Folder, courses: &Courses) -> Result<()> {
        let (design, effects) = (&self.manifest.design, self.effects());
        let varied = text::listed(design.vary.iter().map(|axis| &axis.name));
        let title = if varied.is_empty() { design.model().into() } else { format!("{} by {varied}", design.model()) };
        let (finding, headline) = self.finding(&effects);
        let curves = |column| {
            let effect = effects.iter().find(|effect| effect.column == column)?;
            Some(if design.is_table { self.scatter(column, effect.axis) } else { self.curves(column, effect.axis) })
        };
        let over_time = |column| courses.figure(self.manifest.metric_of(column).map(|(metric, _)| metric));
        let mut page = Page::new(folder, &title, &self.warnings(), &finding);
        page.figures(headline.and_then(|column| curves(column).or_else(|| over_time(column))))?;
        page.paragraph(&format!("{}.", self.heading()));
        self.fold_metrics(&mut page, courses, |page, columns| {
            page.figures(columns.iter().flat_map(|&column| [curves(column), self.heat_map(column)]).flatten())
        })?;
        page.finish(&self.manifest)
    }

    /// A fold for each metric that varies, with what `begin` puts there for its columns, and a line for the rest.
    pub(super) fn fold_metrics(
        &self,
        page: &mut Page,
        courses: &Courses,
        begin: impl Fn(&mut Page, &[usize]) -> Result<()>,
    ) -> Result<()> {
        let (manifest, varying, names) = (&self.manifest, self.varying_columns(), self.columns());
        let metric_of = |column| manifest.metric_of(column).map(|(metric, _)| metric);
        if !varying.is_empty() {
            page.heading("Each metric");
        }
        for columns in varying.chunk_by(|&a, &b| metric_of(a) == metric_of(b)) {
            let metric = metric_of(columns[0]);
            let described = |metric: usize| (&*manifest.design.metrics[metric], &*manifest.described[metric].about);
            let (name, about) = metric.map_or(("ticks", "The length of a run."), described);
            page.fold(name, about, |page| {
                begin(page, columns)?;
                page.figures(courses.figure(metric))?;
                page.table(&self.cells(columns));
                Ok(())
            })?;
        }
        let constant = (0..names.len()).filter(|column| !varying.contains(column));
        let constant =
            constant.map(|column| format!("{} is {}", names[column], text::rounded(self.overall(column).mean())));
        let constant = text::listed(constant);
        if !constant.is_empty() {
            page.paragraph(&format!("In every run, {constant}."));
        }
        Ok(())
    }

    fn chart(&self, column: usize, axis: usize) -> Chart {
        let (design, up) = (&self.manifest.design, self.manifest.axis_name(column));
        let names = self.levels(axis).into_iter().map(|level| level.name);
        let categories = names.filter(|_| !design.vary[axis].values[0].is_number()).collect();
        Chart { across: design.vary[axis].name.clone(), up, categories, ..Chart::default() }
    }

    fn figure(&self, column: usize, chart: &Chart, how: &str) -> Figure {
        let caption = format!("{} against {}. {how}", text::capitalised(&self.manifest.subject(column)), chart.across);
        Figure { name: self.columns().swap_remove(column), caption, svg: chart.svg() }
    }

    /// A column against one parameter, with a line for each combination of the others.
    fn curves(&self, column: usize, axis: usize) -> Figure {
        let (design, levels) = (&self.manifest.design, self.levels(axis));
        let others = levels[0].combinations.len() as u64;
        let lines = (0..others.min(LINES)).map(|place| {
            let other = (place * (others - 1) / (others.min(LINES) - 1).max(1)) as usize;
            let points = levels.iter().map(|level| self.of(level.combinations[other], column).point(level.x));
            let values = design.values(levels[0].combinations[other]).enumerate().filter(|(own, _)| *own != axis);
            let name = Vec::from_iter(values.map(|(_, (name, value))| format!("{name}={}", text::bare(&value))));
            let colour = if others == 1 { self.manifest.colour(column) } else { Colour::nth(place as usize) };
            Line { name: name.join(" "), colour, points: points.collect() }
        });
        let (runs, some) =
            (text::counted(self.manifest.runs, "run"), if others > LINES { " Only some lines are drawn." } else { "" });
        let how = format!("Each point is the mean of {runs}, with its 95% interval.{some}");
        self.figure(column, &Chart { lines: lines.collect(), ..self.chart(column, axis) }, &how)
    }

    /// The same for a table: a dot for each of its rows, and a line through their means.
    fn scatter(&self, column: usize, axis: usize) -> Figure {
        let (design, levels) = (&self.manifest.design, self.levels(axis));
        let rows = levels.iter().flat_map(|level| level.combinations.iter().map(move |&row| (level, row)));
        let dots = rows.step_by((design.combinations() as usize).div_ceil(DOTS)).map(|(level, row)| {
            Point::at(design.vary[axis].values[row as usize].as_f64().unwrap_or(level.x), self.of(row, column).mean)
        });
        let trend = levels.iter().map(|level| Point::at(level.x, self.pooled(level, column).mean()));
        let dots = vec![Line { name: "a combination".into(), colour: Colour::Grey, points: dots.collect() }];
        let lines =
            vec![Line { name: "their mean".into(), colour: self.manifest.colour(column), points: trend.collect() }];
        let how = format!("Each dot is the mean of {}.", text::counted(self.manifest.runs, "run"));
        self.figure(column, &Chart { lines, dots, ..self.chart(column, axis) }, &how)
    }

    fn heat_map(&self, column: usize) -> Option<Figure> {
        let design = &self.manifest.design;
        let [across, up] = design.vary.first_chunk().filter(|_| !design.is_table && design.combinations() <= CELLS)?;
        let axes = [across, up].map(|axis| (axis.name.clone(), Vec::from_iter(axis.values.iter().map(text::bare))));
        let cells = (across.values.len() * up.values.len()) as u64;
        let further = design.combinations() / cells;
        let mean =
            |cell| (0..further).map(|other| self.of(cell * further + other, column).mean).sum::<f64>() / further as f64;
        let map = HeatMap { name: self.manifest.axis_name(column), axes, values: (0..cells).map(mean).collect() };
        let subject = text::capitalised(&self.manifest.subject(column));
        let caption = format!("{subject} by {} and {}, as a mean over all the runs there.", across.name, up.name);
        Some(Figure { name: format!("{}-map", self.columns()[column]), caption, svg: map.svg() })
    }
}
