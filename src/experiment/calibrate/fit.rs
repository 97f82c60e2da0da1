//! What a calibration found: in a sentence, in tables, as JSON and as a page.

use super::{
    Question, Ran,
    data::{Series, Summary},
    population::Posterior,
};
use crate::{
    Colour, Distribution, Error, Fields, Result,
    experiment::{
        Estimate,
        folder::Folder,
        manifest::Manifest,
        page::{Figure, Page},
        span::Span,
    },
    pictures::{Chart, Line, Point},
    text,
};
use serde_json::{Value, json};
use std::fmt;

/// Data so many standard deviations from the fitted runs, and twice as far out as any of them, are missed.
const MISSED: f64 = 3.5;
/// To come within this share of a value is to meet it, since data are rounded.
const ROUNDING: f64 = 0.005;
/// A parameter whose interval has this share of its range is left open.
const OPEN: f64 = 0.8;
/// Two whose correlation is so strong trade off.
const TRADING: f64 = 0.7;

/// The values that fit. It prints as `floe calibrate` does.
pub struct Calibration {
    /// Each parameter's median and 95% interval. Where nothing fits, they are of the values that came nearest.
    pub parameters: Vec<(String, Estimate)>,
    manifest: Manifest,
    spans: Vec<Span>,
    posterior: Posterior,
    /// Whether each parameter is left open.
    open: Vec<bool>,
    /// Each pair of parameters with its correlation, from the strongest on.
    pairs: Vec<([usize; 2], f64)>,
    /// For each summary, what runs of the fitted values give, and whether they miss it.
    checks: Vec<(Summary, Estimate, bool)>,
    /// For each series, the same at each of its ticks.
    courses: Vec<(Series, Vec<Point>)>,
}

/// The median, and the range of 95%.
fn spread(numbers: impl Iterator<Item = f64> + Clone) -> Estimate {
    let finite = || numbers.clone().filter(|number| number.is_finite()).collect::<Distribution>();
    let [value, low, high] = [0.5, 0.025, 0.975].map(|share| finite().quantile(share));
    Estimate { value, low, high }
}

fn number(span: &Span, part: f64) -> f64 {
    span.at(part).as_f64().unwrap_or(f64::NAN)
}

impl Calibration {
    pub(super) fn new(Question { plan, spans, data, .. }: &Question, posterior: Posterior, runs: &[Ran]) -> Self {
        let weighted = posterior.weighted();
        let parts = Vec::from_iter(
            (0..spans.len()).map(|place| [0.5, 0.025, 0.975].map(|share| weighted.quantile(place, share))),
        );
        let parameters = spans.iter().zip(&parts).map(|(span, parts)| {
            let [value, low, high] = parts.map(|part| number(span, part));
            (span.name.clone(), Estimate { value, low, high })
        });
        let covariances = weighted.covariances();
        let correlation = |[a, b]: [usize; 2]| {
            ([a, b], covariances[a][b] / (covariances[a][a] * covariances[b][b]).sqrt().max(1e-300))
        };
        let mut pairs = Vec::from_iter((0..spans.len()).flat_map(|b| (0..b).map(move |a| [a, b])).map(correlation));
        pairs.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let values_of = |summary: &Summary| {
            let column = summary.column;
            runs.iter().map(move |ran| ran.row.numbers[column]).filter(|value| value.is_finite())
        };
        let farthest = |summary: &Summary| {
            let median = spread(values_of(summary)).value;
            values_of(summary).map(|value| (value - median).abs()).fold(0.0, f64::max)
        };
        let checks = data.summaries.iter().map(|summary| {
            let (all, fitted) = (values_of(summary).collect::<Distribution>(), spread(values_of(summary)));
            let error = spread(runs.iter().map(|ran| summary.error(&ran.row.numbers))).value;
            let miss = (summary.value - fitted.value).abs() - summary.tolerance - ROUNDING * summary.value.abs();
            // What is rare may show in no run of one stretch, and then the rest of its series tell how far it goes.
            let series =
                data.summaries.iter().filter(|other| other.error.zip(summary.error).is_some_and(|(a, b)| a.0 == b.0));
            let farthest = Some(farthest(summary))
                .filter(|&far| far > 0.0)
                .unwrap_or_else(|| series.map(farthest).fold(0.0, f64::max));
            let is_missed = miss > (MISSED * crate::math::hypot(all.sd(), error)).max(2.0 * farthest);
            (summary.clone(), fitted, all.mean().is_nan() || is_missed)
        });
        let courses = data.series.iter().enumerate().map(|(place, series)| {
            let points = series.observed.points.iter().enumerate().step_by(series.observed.points.len().div_ceil(500));
            let points =
                points.map(|(nth, point)| spread(runs.iter().map(|ran| ran.courses[place][nth])).point(point.0 as f64));
            (series.clone(), points.collect())
        });
        Self {
            parameters: parameters.collect(),
            manifest: plan.manifest.clone(),
            spans: spans.clone(),
            open: parts.iter().map(|[_, low, high]| high - low > OPEN).collect(),
            pairs,
            checks: checks.collect(),
            courses: courses.collect(),
            posterior,
        }
    }

    /// Whether runs of the values that were found are like the data.
    pub fn fits(&self) -> bool {
        self.checks.iter().all(|(.., is_missed)| !is_missed)
    }

    fn undetermined(&self) -> impl Iterator<Item = &str> {
        self.spans.iter().zip(&self.open).filter(|(_, is_open)| **is_open).map(|(span, _)| &*span.name)
    }

    fn trade_offs(&self) -> impl Iterator<Item = ([&str; 2], f64)> {
        let strong = self.pairs.iter().filter(|(_, correlation)| correlation.abs() >= TRADING);
        strong.map(|(pair, correlation)| (pair.map(|place| &*self.spans[place].name), *correlation))
    }

    /// The finding, and then what else to know.
    fn sentences(&self) -> Vec<String> {
        let found = self.parameters.iter().zip(&self.open).filter(|(_, is_open)| !**is_open).map(|(it, _)| it);
        let values = text::listed(found.clone().map(|(name, it)| format!("{name} = {}", it.in_words())));
        let open = text::listed(self.undetermined());
        if let Some((summary, runs, _)) = self.checks.iter().find(|(.., is_missed)| *is_missed) {
            let (name, [nearest, wanted]) = (&summary.name, [runs.value, summary.value].map(text::rounded));
            let finding = format!(
                "No values were found in these ranges that fit: the nearest give {name} {nearest}, and the data have {wanted}."
            );
            return vec![finding, "Widen the ranges, give a tolerance, or vary another parameter.".into()];
        }
        let mut lines = vec![match (values.is_empty(), open.is_empty()) {
            (true, _) => format!("The data cannot tell {open}: values from most of each range fit."),
            (false, true) => format!("The data fit at {values}."),
            (false, false) => format!("The data fit at {values}, and cannot tell {open}."),
        }];
        lines.extend(self.trade_offs().map(|([one, other], correlation)| {
            let (way, fixed) = (if correlation > 0.0 { "more" } else { "less" }, correlation.abs() > 0.95);
            let rest = if fixed { " The data fix a combination of the two much better than either." } else { "" };
            format!("{one} and {other} trade off: more of one goes with {way} of the other (correlation {correlation:.2}).{rest}")
        }));
        let at_an_end = self.parameters.iter().zip(&self.spans).zip(&self.open).filter(|(((_, it), span), is_open)| {
            let [low, high] = [0.0, 1.0].map(|part| number(span, part));
            !**is_open && (it.low - low).min(high - it.high) <= 0.02 * (it.high - it.low)
        });
        lines.extend(at_an_end.map(|(((name, _), _), _)| {
            format!("The interval of {name} reaches an end of its range, and a wider range may move it.")
        }));
        lines
    }

    fn parameter_cells(&self) -> Vec<Vec<String>> {
        let rows = self.parameters.iter().zip(&self.spans).map(|((name, estimate), span)| {
            let [low, high] = span.ends().map(|end| text::bare(&end));
            vec![name.clone(), estimate.to_string(), format!("{low} to {high}")]
        });
        let found = if self.fits() { "best [95% interval]" } else { "nearest" };
        [["parameter", found, "searched"].map(String::from).into()].into_iter().chain(rows).collect()
    }

    fn check_cells(&self) -> Vec<Vec<String>> {
        let rows = self.checks.iter().map(|(summary, runs, is_missed)| {
            let tolerance = if summary.tolerance > 0.0 { format!(" ± {}", summary.tolerance) } else { String::new() };
            vec![
                summary.name.clone(),
                text::rounded(summary.value) + &tolerance,
                runs.to_string(),
                if *is_missed { "missed" } else { "" }.into(),
            ]
        });
        [["", "data", "fitted runs [95% of them]", ""].map(String::from).into()].into_iter().chain(rows).collect()
    }

    fn fit_figures(&self) -> impl Iterator<Item = Figure> {
        self.courses.iter().map(|(Series { metric, observed, .. }, course)| {
            let seen = observed.points.iter().step_by(observed.points.len().div_ceil(500));
            let (seen, name) = (seen.map(|&(tick, value)| Point::at(tick as f64, value)).collect(), &observed.metric);
            let lines = vec![Line { name: "fitted runs".into(), colour: self.manifest.colour(1 + metric), points: course.clone() }];
            let dots = vec![Line { name: "observed".into(), colour: Colour::Grey, points: seen }];
            let chart = Chart { across: "tick".into(), up: name.clone(), lines, dots, ..Chart::default() };
            let caption = format!("“{name}” as observed, over the median of runs of the fitted values and the band that holds 95% of them.");
            Figure { name: format!("{name}-fit"), caption, svg: chart.svg() }
        })
    }

    fn pair_figures(&self) -> impl Iterator<Item = Figure> {
        let strong = self.pairs.iter().enumerate().filter(|(place, pair)| *place == 0 || pair.1.abs() >= TRADING);
        strong.take(12).map(|(_, &([a, b], correlation))| {
            let (across, up) = (&self.spans[a], &self.spans[b]);
            let points = self
                .posterior
                .resampled(400)
                .into_iter()
                .map(|point| Point::at(number(across, point[a]), number(up, point[b])));
            let best = Point::at(self.parameters[a].1.value, self.parameters[b].1.value);
            let name = if self.fits() { "values that fit" } else { "the nearest values" };
            let dots = vec![
                Line { name: name.into(), colour: Colour::Sky, points: points.collect() },
                Line { name: "their median".into(), colour: Colour::Red, points: vec![best] },
            ];
            let chart = Chart { across: across.name.clone(), up: up.name.clone(), dots, ..Chart::default() };
            let caption = format!("{}, whose correlation is {correlation:.2}.", text::capitalised(name));
            Figure { name: format!("{}-and-{}", across.name, up.name), caption, svg: chart.svg() }
        })
    }

    fn density_figures(&self) -> impl Iterator<Item = Figure> {
        const BINS: usize = 16;
        self.spans.iter().zip(&self.parameters).enumerate().map(|(place, (span, (name, estimate)))| {
            let values = Vec::from_iter(self.posterior.points.iter().map(|point| number(span, point[place])));
            let [low, high] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or(0.0));
            let (width, mut shares) = ((high - low) / (BINS - 1) as f64, [0.0; BINS]);
            values
                .iter()
                .zip(&self.posterior.weights)
                .for_each(|(value, weight)| shares[((value - low) / width).round() as usize % BINS] += weight);
            let steps = shares
                .iter()
                .enumerate()
                .flat_map(|(bin, &share)| [-0.5, 0.5].map(|side| Point::at(low + (bin as f64 + side) * width, share)));
            let ends = [-0.5, BINS as f64 - 0.5].map(|bin| Point::at(low + bin * width, 0.0));
            let outline = [ends[0]].into_iter().chain(steps).chain([ends[1]]);
            let chart = Chart {
                across: name.clone(),
                up: "posterior probability".into(),
                outlines: vec![Line { name: name.clone(), colour: Colour::Blue, points: outline.collect() }],
                marks: vec![(estimate.value, "median".into())],
                spans: (vec![(estimate.low, estimate.high)], "95% interval".into()),
                ..Chart::default()
            };
            Figure {
                name: name.clone(),
                caption: format!("How likely each value of {name} is, given the data."),
                svg: chart.svg(),
            }
        })
    }

    /// Writes `posterior.csv` and the page.
    pub(super) fn write(&self, folder: &Folder) -> Result<()> {
        let (design, sentences) = (&self.manifest.design, self.sentences());
        folder.write_table("posterior.csv", design.header(["weight"]), |table| {
            let written =
                self.sample().try_for_each(|(values, weight)| table.end_with(values.into_iter().chain([weight])));
            written.map_err(Error::writing(&folder.0))
        })?;
        let mut page = Page::new(folder, &format!("{}: which values fit?", design.model()), &[], &sentences[0]);
        page.figures(self.fit_figures().chain(self.pair_figures()).chain(self.density_figures()).next())?;
        sentences[1..].iter().for_each(|line| page.paragraph(line));
        page.table(&self.parameter_cells());
        page.fold("The fit", "What the data have, and what runs of these values give.", |page| {
            page.figures(self.fit_figures()).map(|()| page.table(&self.check_cells()))
        })?;
        page.fold("The parameters", "Each by itself, and the pairs that trade off.", |page| {
            page.figures(self.density_figures().chain(self.pair_figures()))
        })?;
        page.paragraph(&format!(
            "By approximate Bayesian computation, in {}.",
            text::counted(self.manifest.runs, "run")
        ));
        page.finish(&self.manifest)
    }

    /// The posterior: values of the parameters, with weights that add up to 1.
    pub fn sample(&self) -> impl Iterator<Item = (Vec<f64>, f64)> {
        let values = |point: &Vec<f64>| self.spans.iter().zip(point).map(|(span, &part)| number(span, part)).collect();
        self.posterior.points.iter().map(values).zip(self.posterior.weights.iter().copied())
    }

    /// What `floe calibrate --json` prints, but for the folder.
    pub fn json(&self) -> Value {
        let fit = self.checks.iter().map(|(summary, runs, is_missed)| {
            (summary.name.clone(), json!({ "data": summary.value, "runs": runs.json(), "missed": is_missed }))
        });
        let trade_offs =
            self.trade_offs().map(|(pair, correlation)| json!({ "parameters": pair, "correlation": correlation }));
        json!({
            "model": self.manifest.design.model(),
            "runs": self.manifest.runs,
            "verdict": if self.fits() { "fits" } else { "no_fit" },
            "parameters": Fields::from_iter(self.parameters.iter().map(|(name, estimate)| (name.clone(), estimate.json()))),
            "undetermined": Vec::from_iter(self.undetermined()),
            "trade_offs": Vec::from_iter(trade_offs),
            "fit": Fields::from_iter(fit),
        })
    }
}

impl fmt::Display for Calibration {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let tables = [self.parameter_cells(), self.check_cells()].map(|cells| text::table(&cells, &[]));
        write!(f, "{}\n\n{}", self.sentences().join("\n"), tables.join("\n"))
    }
}
