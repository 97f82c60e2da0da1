//! `report.html`: one page that needs no other file, with each figure also a file of its own.

use super::{folder::Folder, manifest::Manifest};
use crate::{Result, text};
use std::fmt::Write;

const STYLE: &str = "body{font:16px/1.5 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:1180px;margin:2em auto;padding:0 1em}\
    h2{margin-top:1.8em;border-bottom:1px solid #d5dbe3}.lead{font-size:1.2em}.wide{overflow:auto;max-height:32em}\
    table{border-collapse:collapse;white-space:nowrap;font-size:.9em;font-variant-numeric:tabular-nums}\
    th,td{padding:.2em .9em;text-align:right}th{position:sticky;top:0;background:#e8edf3}tr:nth-child(odd){background:#f6f8fa}\
    .figures{display:grid;grid-template-columns:repeat(auto-fill,minmax(min(500px,100%),1fr));gap:1em}\
    figure{margin:0}svg{width:100%;height:auto}figcaption{color:#667;font-size:.8em;text-align:center}\
    pre{background:#f6f8fa;padding:1em;white-space:pre-wrap;overflow-wrap:anywhere}";

pub(super) struct Page<'a> {
    folder: &'a Folder,
    html: String,
}

fn escaped(text: &str) -> String {
    html_escape::encode_quoted_attribute(&text::harmless(text)).into_owned()
}

impl<'a> Page<'a> {
    pub fn new(folder: &'a Folder, title: &str, lead: &str) -> Self {
        let (title, lead) = (escaped(title), escaped(lead).replace('\n', "<br>"));
        let head = "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" content=\"width=device-width\">";
        Self {
            folder,
            html: format!(
                "{head}\n<title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>\n<p class=\"lead\">{lead}</p>\n"
            ),
        }
    }

    fn element(&mut self, tag: &str, text: &str) {
        let _ = write!(self.html, "<{tag}>{}</{tag}>", escaped(text));
    }

    pub fn section(&mut self, heading: &str, words: &str) {
        self.element("h2", heading);
        self.element("p", words);
    }

    /// The first row is the header.
    pub fn table(&mut self, rows: &[Vec<String>]) {
        self.html += "<div class=\"wide\"><table>\n";
        for (place, row) in rows.iter().enumerate() {
            self.html += "<tr>";
            row.iter().for_each(|cell| self.element(if place == 0 { "th" } else { "td" }, cell));
            self.html += "</tr>\n";
        }
        self.html += "</table></div>\n";
    }

    /// Each with the name of its file.
    pub fn figures(&mut self, figures: impl IntoIterator<Item = (String, String)>) -> Result<()> {
        self.html += "<div class=\"figures\">\n";
        for (name, svg) in figures {
            let name = format!("figures/{}.svg", name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-"));
            self.folder.write_derived(&name, &svg)?;
            let _ = writeln!(self.html, "<figure>{svg}<figcaption>{}</figcaption></figure>", escaped(&name));
        }
        self.html += "</div>\n";
        Ok(())
    }

    pub fn finish(mut self, manifest: &Manifest) -> Result<()> {
        self.section("To reproduce it", &format!("With Floe {}:", manifest.version));
        if !manifest.command.is_empty() {
            self.element("pre", &manifest.command);
        }
        self.element("p", "The world, apart from what is varied:");
        self.element("pre", &toml::to_string(&manifest.design.world).unwrap_or_default());
        self.folder.write_derived("report.html", &(self.html + "\n</html>\n"))
    }
}
