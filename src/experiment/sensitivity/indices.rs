//! What a study of sensitivity found: in a sentence, in tables, as JSON and as a page.

use super::{
    BASE, MOVED, Method, Sample,
    estimates::{Estimates, Sums},
    trend::{Block, Fitting, Trend, polynomials},
};
use crate::{
    Colour, Error, Fields, Result,
    experiment::{
        Estimate,
        folder::Folder,
        manifest::Manifest,
        page::{Figure, Page},
        report::for_each_row,
        statistics::Tally,
        tables::is_close,
    },
    pictures::{Intervals, Line},
    text,
};
use serde_json::{Value, json};
use std::fmt;

/// Each pass finds terms that the last could not see for the larger ones.
const FITTINGS: usize = 3;
/// The most parameters in one figure.
const DRAWN: usize = 20;

/// How much each parameter matters to each column. It prints as `floe sensitivity` does.
pub struct Indices {
    manifest: Manifest,
    sample: Sample,
    /// From the most interesting on. One that never varies has none.
    columns: Vec<(usize, Option<Estimates>)>,
    /// For each parameter, whether moving it ever changed a run.
    has_effect: Vec<bool>,
}

/// Shows `take` each block's numbers, by column and then by run, and how far along each parameter is at its A and B.
fn for_each_block(
    folder: &Folder,
    manifest: &Manifest,
    sample: &Sample,
    mut take: impl FnMut(&[Vec<f64>], &[[f64; 2]]),
) -> Result<()> {
    let mut columns = vec![Vec::new(); manifest.design.quantities().len()];
    for_each_row(folder, manifest, |row| {
        columns.iter_mut().zip(&row.numbers).for_each(|(column, &number)| column.push(number));
        if columns[0].len() as u64 == sample.block() {
            take(&columns, &Vec::from_iter(sample.ends(row.combination / sample.block(), manifest.design.seed)));
            columns.iter_mut().for_each(Vec::clear);
        }
    })
}

impl Indices {
    pub(in crate::experiment) fn report(folder: &Folder, manifest: &Manifest) -> Result<Self> {
        let sample = manifest.design.sample.as_ref().ok_or_else(|| folder.refusal("it holds no sample"))?;
        let (names, parameters) = (manifest.design.quantities(), sample.spans.len());
        let (mut overall, mut has_effect) = (vec![Tally::default(); names.len()], vec![false; parameters]);
        for_each_block(folder, manifest, sample, |columns, _| {
            for (tally, values) in overall.iter_mut().zip(columns) {
                values.iter().for_each(|&value| tally.add(value));
                has_effect
                    .iter_mut()
                    .zip(&values[MOVED..])
                    .for_each(|(has, &moved)| *has |= !is_close((moved, values[BASE])));
            }
        })?;
        let varies = |&column: &usize| overall[column].squares > 0.0;
        let columns: Vec<usize> = match &manifest.chosen[..] {
            [] => manifest.columns_by_interest().into_iter().filter(varies).collect(),
            chosen => chosen.iter().filter_map(|name| names.iter().position(|own| own == name)).collect(),
        };
        type Take<'t> = &'t mut dyn FnMut(usize, Block, &[[f64; 2]]);
        let pass = |take: Take| {
            for_each_block(folder, manifest, sample, |all, ends| {
                let polynomials = &Vec::from_iter(ends.iter().map(|ends| ends.map(polynomials)));
                let blocks =
                    columns.iter().map(|&column| Block { sample, polynomials, values: &all[column] }).enumerate();
                let whole = blocks.filter(|(_, block)| block.values.iter().all(|value| value.is_finite()));
                whole.for_each(|(place, block)| take(place, block, ends));
            })
        };
        let mut trends = Vec::from_iter(
            columns.iter().map(|&column| Trend::flat(parameters, manifest.runs, overall[column].mean())),
        );
        for _ in (0..FITTINGS).filter(|_| sample.method == Method::Sobol) {
            let mut fittings = Vec::from_iter(trends.into_iter().map(Fitting::new));
            pass(&mut |place, block, _| fittings[place].add(block))?;
            trends = fittings.into_iter().map(Fitting::finish).collect();
        }
        let mut sums = Vec::from_iter(trends.into_iter().map(|trend| Sums::new(sample.method, trend, manifest.runs)));
        pass(&mut |place, block, ends| sums[place].add(block, |parameter| ends[parameter][1] > ends[parameter][0]))?;
        let columns =
            columns.into_iter().zip(sums).map(|(column, sums)| (column, sums.finish().filter(|_| varies(&column))));
        let this = Self { manifest: manifest.clone(), sample: sample.clone(), columns: columns.collect(), has_effect };
        this.write_table(folder).and_then(|()| this.write_page(folder)).map(|()| this)
    }

    fn index_names(&self) -> &'static [&'static str] {
        if self.sample.method == Method::Sobol { &["first", "total"] } else { &["mu_star", "mu", "sigma"] }
    }

    fn varying(&self) -> impl Iterator<Item = (usize, &Estimates)> {
        self.columns.iter().filter_map(|(column, estimates)| Some((*column, estimates.as_ref()?)))
    }

    /// The parameters with their indices, from the one that matters most.
    fn ranked<'a>(&'a self, estimates: &'a Estimates) -> Vec<(&'a str, &'a [Estimate])> {
        let mut all = Vec::from_iter(
            self.sample.spans.iter().zip(&estimates.parameters).map(|(span, own)| (&*span.name, &own[..])),
        );
        all.sort_by(|a, b| self.weight(b.1).value.total_cmp(&self.weight(a.1).value));
        all
    }

    /// The total index, or μ*.
    fn weight(&self, indices: &[Estimate]) -> Estimate {
        indices[usize::from(self.sample.method == Method::Sobol)]
    }

    fn without_effect(&self) -> impl Iterator<Item = &str> {
        self.sample.spans.iter().zip(&self.has_effect).filter(|(_, has)| !**has).map(|(span, _)| &*span.name)
    }

    /// What to know before reading any figure, a line each.
    pub fn warnings(&self) -> Vec<String> {
        let idle = self
            .without_effect()
            .map(|name| format!("`{name}` changed no run: each seed gave the same results when it was moved."));
        let constant = self.columns.iter().filter(|(_, estimates)| estimates.is_none());
        let names = self.manifest.design.quantities();
        idle.chain(
            constant.map(|(column, _)| format!("`{}` is the same in every run, or seldom a number.", names[*column])),
        )
        .collect()
    }

    fn sentence(&self, column: usize, estimates: &Estimates) -> String {
        let (subject, percent) = (self.manifest.subject(column), |share: f64| format!("{:.0}%", 100.0 * share));
        let (ranked, noise) = (self.ranked(estimates), percent(estimates.noise.value));
        let is_clear = |own: &[Estimate]| self.weight(own).low > 0.0 || own[0].low > 0.0;
        let mut clear = ranked.iter().filter(|(_, own)| is_clear(own)).map(|&(name, own)| (name, self.weight(own)));
        let Some((first, weight)) = clear.next() else {
            return format!("No parameter has a clear effect on {subject}, and chance makes {noise} of its variance.");
        };
        let size = match self.sample.method {
            Method::Sobol => format!("it has a part in {} of the variance", percent(weight.value)),
            Method::Morris => format!("its whole range moves that by about {}", text::rounded(weight.value)),
        };
        let next =
            Some(text::listed(clear.filter(|(_, own)| own.value >= weight.value / 20.0).take(3).map(|(name, _)| name)));
        let next = next.filter(|names| !names.is_empty()).map(|names| format!(" Next: {names}.")).unwrap_or_default();
        format!("{first} matters most to {subject}: {size}.{next} Chance makes {noise} of the variance.")
    }

    fn finding(&self) -> String {
        let first = self.varying().next().map(|(column, estimates)| self.sentence(column, estimates));
        first.unwrap_or_else(|| "No parameter has an effect on what was measured.".into())
    }

    fn method(&self) -> String {
        let runs = text::counted(self.manifest.total(), "run");
        match self.sample.method {
            Method::Sobol => format!(
                "Sobol's indices from {runs}, with [95% intervals]: each parameter's share of the variance by itself (first), and with its interactions (total)."
            ),
            Method::Morris => format!(
                "Morris's effects from {runs}, with [95% intervals]: the mean size (mu_star), the mean (mu) and the spread (sigma) of the change over a parameter's whole range."
            ),
        }
    }

    fn cells(&self, column: usize, estimates: &Estimates) -> Vec<Vec<String>> {
        let name = self.manifest.design.quantities().swap_remove(column);
        let header = [name].into_iter().chain(self.index_names().iter().map(|&name| name.into()));
        let shown = |&Estimate { value, low, high }: &Estimate| match self.sample.method {
            Method::Sobol => format!("{value:.3} [{low:.3}, {high:.3}]"),
            Method::Morris => Estimate { value, low, high }.to_string(),
        };
        let rows = self
            .ranked(estimates)
            .into_iter()
            .map(|(name, own)| [name.into()].into_iter().chain(own.iter().map(shown)).collect());
        let noise = (self.sample.method == Method::Sobol)
            .then(|| vec!["(chance)".into(), String::new(), shown(&estimates.noise)]);
        [header.collect()].into_iter().chain(rows).chain(noise).collect()
    }

    fn figure(&self, column: usize, estimates: &Estimates) -> Figure {
        let (ranked, is_sobol) = (self.ranked(estimates), self.sample.method == Method::Sobol);
        let ranked = &ranked[..ranked.len().min(DRAWN)];
        let series = |index: usize, name: &str, colour| {
            let points = ranked.iter().enumerate().map(|(row, (_, own))| own[index].point(row as f64));
            let noise = (is_sobol && index == 1).then(|| estimates.noise.point(ranked.len() as f64));
            Line { name: name.into(), colour, points: points.chain(noise).collect() }
        };
        let (name, subject) = (self.manifest.axis_name(column), self.manifest.subject(column));
        let rows = ranked.iter().map(|(name, _)| *name).chain(is_sobol.then_some("chance")).map(String::from).collect();
        let (across, series, caption) = match is_sobol {
            true => (
                format!("share of the variance of {name}"),
                vec![series(0, "by itself", Colour::Orange), series(1, "with interactions", Colour::Blue)],
                format!("Sobol's first and total indices for {subject}, with 95% intervals."),
            ),
            false => (
                format!("change in {name} over the whole range"),
                vec![series(0, "", self.manifest.colour(column))],
                format!("Morris's μ* for {subject}, with 95% intervals."),
            ),
        };
        Figure {
            name: self.manifest.design.quantities().swap_remove(column),
            caption,
            svg: Intervals { across, rows, series }.svg(),
        }
    }

    fn write_table(&self, folder: &Folder) -> Result<()> {
        let names = self.manifest.design.quantities();
        folder.write_table("indices.csv", ["metric", "parameter", "index", "value", "low", "high"], |table| {
            for (column, estimates) in self.varying() {
                let own = self.sample.spans.iter().zip(&estimates.parameters);
                let own = own.flat_map(|(span, own)| {
                    self.index_names().iter().zip(own).map(|(index, it)| (&*span.name, *index, it))
                });
                for (parameter, index, it) in own.chain([("", "noise", &estimates.noise)]) {
                    let words = [&*names[column], parameter, index].into_iter().try_for_each(|word| table.text(word));
                    words
                        .and_then(|()| table.end_with([it.value, it.low, it.high]))
                        .map_err(Error::writing(&folder.0))?;
                }
            }
            Ok(())
        })
    }

    fn write_page(&self, folder: &Folder) -> Result<()> {
        let (design, names) = (&self.manifest.design, self.manifest.design.quantities());
        let title = format!("{}: which parameters matter?", design.model());
        let mut page = Page::new(folder, &title, &self.warnings(), &self.finding());
        page.figures(self.varying().next().map(|(column, estimates)| self.figure(column, estimates)))?;
        page.paragraph(&self.method());
        let ranges = self.sample.spans.iter().map(|span| {
            let [low, high] = span.ends().map(|end| text::bare(&end));
            format!("{} from {low} to {high}", span.name)
        });
        page.paragraph(&format!("They hold for these ranges: {}.", text::listed(ranges)));
        for (column, estimates) in self.varying() {
            let about = self
                .manifest
                .metric_of(column)
                .map_or("The length of a run.", |(metric, _)| &self.manifest.described[metric].about);
            page.fold(&names[column], about, |page| {
                page.paragraph(&self.sentence(column, estimates));
                page.figures([self.figure(column, estimates)]).map(|()| page.table(&self.cells(column, estimates)))
            })?;
        }
        page.finish(&self.manifest)
    }

    /// What `floe sensitivity --json` prints, but for the folder. A column that never varies has indices of 0.
    pub fn json(&self) -> Value {
        let (names, zero) = (self.manifest.design.quantities(), Estimate { value: 0.0, low: 0.0, high: 0.0 });
        let metrics = self.columns.iter().map(|(column, estimates)| {
            let parameters = self.sample.spans.iter().enumerate().map(|(parameter, span)| {
                let index = |place: usize| estimates.as_ref().map_or(zero, |it| it.parameters[parameter][place]).json();
                let indices = self.index_names().iter().enumerate().map(|(place, &name)| (name.to_string(), index(place)));
                (span.name.clone(), Value::from_iter(indices))
            });
            let noise = estimates.as_ref().map_or(zero, |it| it.noise).json();
            let own = json!({ "noise": noise["value"], "noise_interval": noise["interval"], "parameters": Fields::from_iter(parameters) });
            (names[*column].clone(), own)
        });
        json!({
            "no_effect": Vec::from_iter(self.without_effect()),
            "model": self.manifest.design.model(),
            "method": self.sample.method,
            "runs": self.manifest.total(),
            "metrics": Fields::from_iter(metrics),
        })
    }
}

impl fmt::Display for Indices {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.warnings().iter().try_for_each(|warning| writeln!(f, "{warning}\n"))?;
        writeln!(f, "{}\n\n{}", self.finding(), self.method())?;
        self.varying()
            .try_for_each(|(column, estimates)| write!(f, "\n{}", text::table(&self.cells(column, estimates), &[])))
    }
}
