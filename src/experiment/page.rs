//! `report.html`: one page that needs no other file. It opens with the finding, and folds all that is not needed for that.

use super::{folder::Folder, manifest::Manifest};
use crate::{Result, text};
use std::fmt::Write;

const STYLE: &str = "body{font:17px/1.5 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:1040px;margin:1.5em auto;padding:0 14px;overflow-wrap:break-word}\
    h1{font-size:1em;color:#556;margin:0}h2{font-size:1.15em;margin:2em 0 .4em}p{max-width:46em}\
    .lead{font-size:1.4em;line-height:1.3;font-weight:600;margin:.4em 0 .7em;max-width:36em}\
    .warning{border-left:4px solid #d78700;padding-left:.7em}\
    details{border-top:1px solid #d5dbe3}summary{padding:.6em 0;cursor:pointer}summary span{color:#556}\
    figure{display:inline-block;vertical-align:top;box-sizing:border-box;width:min(100%,510px);margin:0 0 1.2em;break-inside:avoid}\
    body>figure{width:min(100%,620px)}svg{width:100%;height:auto}figcaption{color:#445;font-size:.85em;padding-right:1em}\
    .wide{overflow-x:auto;margin:0 0 1.2em}table{border-collapse:collapse;font-size:.85em;font-variant-numeric:tabular-nums}\
    th,td{padding:.25em .6em;text-align:right}th{border-bottom:1px solid #889;vertical-align:bottom}tr:nth-child(even){background:#f3f5f8}\
    td span{white-space:nowrap;color:#556}pre{background:#f3f5f8;padding:.8em;font-size:.85em;white-space:pre-wrap;overflow-wrap:anywhere}\
    @media(max-width:500px){body{font-size:16px}.lead{font-size:1.2em}th,td{padding:.25em .3em}td span{display:block;white-space:normal}}\
    @media print{body{font-size:10pt;margin:0}details::details-content{content-visibility:visible}summary{break-after:avoid;list-style:none}\
    figure{width:49%}.wide{overflow:visible}tr,pre{break-inside:avoid}}";

/// It is also written to a file of this name.
pub(super) struct Figure {
    pub name: String,
    pub caption: String,
    pub svg: String,
}

pub(super) struct Page<'a> {
    folder: &'a Folder,
    html: String,
    /// The names of the figures so far.
    shown: Vec<String>,
}

fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&text::harmless(text)).into_owned()
}

impl<'a> Page<'a> {
    pub fn new(folder: &'a Folder, title: &str, warnings: &[String], finding: &str) -> Self {
        let (title, finding) = (escaped(title), escaped(finding));
        let head = "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">";
        let warnings: String =
            warnings.iter().map(|line| format!("<p class=\"warning\">{}</p>\n", escaped(line))).collect();
        let html = format!(
            "{head}\n<title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n{warnings}<p class=\"lead\">{finding}</p>\n"
        );
        Self { folder, html, shown: Vec::new() }
    }

    fn element(&mut self, tag: &str, text: &str) {
        let _ = writeln!(self.html, "<{tag}>{}</{tag}>", escaped(text));
    }

    pub fn paragraph(&mut self, words: &str) {
        self.element("p", words);
    }

    pub fn heading(&mut self, words: &str) {
        self.element("h2", words);
    }

    /// A part that is closed on a screen until it is asked for, and open on paper.
    pub fn fold(&mut self, name: &str, about: &str, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let _ =
            writeln!(self.html, "<details><summary><b>{}</b> <span>{}</span></summary>", escaped(name), escaped(about));
        fill(self).map(|()| self.html += "</details>\n")
    }

    /// The first row is the header. On a narrow screen a name breaks at its underscores and signs, and an interval goes under
    /// its estimate.
    pub fn table(&mut self, rows: &[Vec<String>]) {
        self.html += "<div class=\"wide\"><table>\n";
        for (place, row) in rows.iter().enumerate() {
            let tag = if place == 0 { "th" } else { "td" };
            let cells = row.iter().map(|cell| match cell.split_once(" [") {
                Some((value, interval)) => {
                    format!("<{tag}>{} <span>[{}</span></{tag}>", escaped(value), escaped(interval))
                }
                None => format!("<{tag}>{}</{tag}>", escaped(cell).replace('_', "_<wbr>").replace('&', "<wbr>&")),
            });
            let _ = writeln!(self.html, "<tr>{}</tr>", cells.collect::<String>());
        }
        self.html += "</table></div>\n";
    }

    /// Those that the page does not have yet.
    pub fn figures(&mut self, figures: impl IntoIterator<Item = Figure>) -> Result<()> {
        for Figure { name, caption, svg } in figures {
            let name = format!("figures/{}.svg", name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-"));
            if !self.shown.contains(&name) {
                self.folder.write_derived(&name, &svg)?;
                let (caption, file) = (escaped(&caption), escaped(&name));
                let _ = writeln!(
                    self.html,
                    "<figure>{svg}<figcaption>{caption} <a href=\"{file}\">SVG</a></figcaption></figure>"
                );
                self.shown.push(name);
            }
        }
        Ok(())
    }

    pub fn finish(mut self, manifest: &Manifest) -> Result<()> {
        let design = &manifest.design;
        self.heading("To repeat it");
        self.paragraph(&format!("With Floe {}, and seeds from {}:", manifest.version, design.seed));
        if !manifest.command.is_empty() {
            self.element("pre", &manifest.command);
        }
        let treatments = design.treatments.iter().map(|treatment| (&*treatment.name, &treatment.world));
        let own = design.treatments.is_empty().then_some(("The world", &design.world));
        for (name, world) in own.into_iter().chain(treatments) {
            let scenario = toml::to_string(world).unwrap_or_default();
            self.fold(name, "as a scenario, apart from what is varied", |page| {
                page.element("pre", &scenario);
                Ok(())
            })?;
        }
        self.folder.write_derived("report.html", &(self.html + "</html>\n"))
    }
}
