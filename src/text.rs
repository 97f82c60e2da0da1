//! Names and numbers as people type and read them.

use crate::{Error, Result};
use serde_json::Value;

/// A name with its letter case, its hyphens and the space around it made not to matter.
pub(crate) fn fold(name: &str) -> String {
    narrowed(name.trim()).to_lowercase().replace('-', "_")
}

/// With ASCII for the full-width letters and digits of East Asian keyboards.
pub(crate) fn narrowed(text: &str) -> String {
    text.chars().map(|c| if ('！'..='～').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c }).collect()
}

/// The place of a typed name among the known ones, or an error that suggests the nearest.
pub(crate) fn find<S: AsRef<str>>(kind: &'static str, name: &str, known: impl IntoIterator<Item = S>) -> Result<usize> {
    let (wanted, known) = (fold(name), Vec::from_iter(known));
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    if let Some(place) = known.iter().position(|known| fold(known) == wanted) {
        return Ok(place);
    }
    let name = shortened(name);
    let likeness = |known: &str| {
        let contained = wanted.len() > 2 && known.contains(&wanted);
        strsim::jaro_winkler(&fold(&name), known).max(if contained { 0.85 } else { 0.0 })
    };
    let nearest = known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = match nearest {
        Some(nearest) if likeness(nearest) > 0.8 => format!("; did you mean `{nearest}`?"),
        Some(_) => format!("; choose from {}", known.join(", ")),
        None => String::new(),
    };
    Err(Error::Unknown { kind, name, hint })
}

/// Users' text at a length fit for a message.
pub(crate) fn shortened(text: &str) -> String {
    text.char_indices().nth(60).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// Text that cannot command a terminal: control codes other than the line feed are spelt out.
pub(crate) fn harmless(text: &str) -> String {
    let is_control =
        |c: char| c.is_control() && c != '\n' || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut safe = String::with_capacity(text.len());
    text.chars().for_each(|c| if is_control(c) { safe.extend(c.escape_default()) } else { safe.push(c) });
    safe
}

/// The number as an integer, if it is exactly one.
#[inline]
pub(crate) fn whole(number: f64) -> Option<i64> {
    Some(number as i64).filter(|&whole| whole as f64 == number && whole.unsigned_abs() <= 1 << 53)
}

/// Lends the fewest digits that read back as the same number.
#[inline]
pub(crate) fn with_digits<R>(number: f64, take: impl FnOnce(&str) -> R) -> R {
    match whole(number) {
        Some(whole) => take(whole.format_into(&mut std::fmt::NumBuffer::new())),
        None => take(zmij::Buffer::new().format(number)),
    }
}

/// A sum of decimals without the dust that it gathers: 13.1, not 13.100000000000001.
pub(crate) fn tidied(number: f64, decimals: usize) -> f64 {
    format!("{number:.decimals$}").parse().unwrap_or(number) + 0.0
}

/// A number as JSON, with no fraction if it is whole.
pub(crate) fn json_number(number: f64) -> Value {
    whole(number).map_or_else(|| number.into(), Value::from)
}

/// A value as a user would type it.
pub(crate) fn bare(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => number.as_f64().map(json_number).unwrap_or_default().to_string(),
        other => other.to_string(),
    }
}

/// A number to about four significant digits, and never fewer than its whole part.
pub(crate) fn rounded(number: f64) -> String {
    if number.fract() == 0.0 || !number.is_finite() {
        return number.to_string();
    }
    let decimals = (3 - number.abs().log10().floor() as i32).clamp(0, 9) as usize;
    format!("{number:.decimals$}")
}

/// Rows of cells in aligned columns, two spaces apart. The columns named in `right` are set flush right.
pub(crate) fn table(rows: &[Vec<String>], right: &[usize]) -> String {
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if right.contains(&column) { format!("{cell:>width$}  ") } else { format!("{cell:width$}  ") }
        });
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}

pub(crate) fn capitalised(words: &str) -> String {
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// "a", "a and b", or "a, b and c".
pub(crate) fn listed(items: impl IntoIterator<Item = impl Into<String>>) -> String {
    match &Vec::from_iter(items.into_iter().map(Into::into))[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        few => few.concat(),
    }
}

/// "1 tick" or "2 ticks".
pub(crate) fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Words as a shell would have to be given them.
pub(crate) fn command_line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let is_plain =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=:,".contains(c));
    let quoter = shlex::Quoter::new().allow_nul(true);
    let quoted =
        words.into_iter().map(|word| if is_plain(word) { word.into() } else { quoter.quote(word).unwrap_or_default() });
    quoted.collect::<Vec<_>>().join(" ")
}
