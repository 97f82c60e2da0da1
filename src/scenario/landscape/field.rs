//! One field of a table, and the numbers that people and their tools spell in it.

use crate::text;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Field {
    Empty,
    /// `NA`, `NaN` and their kin.
    Missing,
    /// Digits alone, as tools number rows and columns.
    Whole(f64),
    /// With the decimal mark that it proves its file to have.
    Number(f64, Option<char>),
    /// Such as `1,234`: the digits, and a mark that stands either before a fraction or between thousands.
    Doubtful(f64, char),
    /// Boxed twice, to keep the other fields small.
    Text(Box<Box<str>>),
}

impl Field {
    pub fn read(typed: &str) -> Self {
        let typed = typed.trim().trim_matches('"').trim();
        if typed.is_empty() {
            Self::Empty
        } else if let Ok(whole) = typed.parse::<u32>() {
            Self::Whole(whole.into())
        } else if typed.is_ascii() {
            Self::spelt(typed)
        } else {
            Self::spelt(&text::narrowed(typed).replace('−', "-").replace(['\u{a0}', '\u{202f}', '’'], ""))
        }
    }

    fn spelt(typed: &str) -> Self {
        let is = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(typed));
        Self::number(typed).unwrap_or_else(|| match () {
            () if is(&["na", "nan", "n/a", "#n/a", "<na>", "null", "none"]) => Self::Missing,
            () if is(&["true", "false"]) => Self::Number(is(&["true"]).into(), None),
            () => Self::Text(Box::new(typed.into())),
        })
    }

    fn number(typed: &str) -> Option<Self> {
        let finite = |digits: &str| digits.parse().ok().filter(|number: &f64| number.is_finite());
        let Some((before, after)) = typed.rsplit_once(['.', ',']) else {
            return Some(Self::Number(finite(typed)?, None));
        };
        let mark = char::from(typed.as_bytes()[before.len()]);
        let other = if mark == '.' { ',' } else { '.' };
        if is_in_thousands(typed, mark) {
            let digits = finite(&typed.replace(mark, ""))?;
            return Some(if before.contains(mark) {
                Self::Number(digits, Some(other))
            } else {
                Self::Doubtful(digits, mark)
            });
        }
        let number = match finite(typed) {
            None if is_in_thousands(before, other) || !before.contains(other) => {
                finite(&format!("{}.{after}", before.replace(other, "")))
            }
            plain => plain,
        };
        Some(Self::Number(number?, Some(mark)))
    }

    pub fn is_data(&self) -> bool {
        !matches!(self, Self::Empty | Self::Text(_))
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// Whether digits are parted by a mark as thousands are.
fn is_in_thousands(typed: &str, mark: char) -> bool {
    let Some((first, rest)) = typed.trim_start_matches(['-', '+']).split_once(mark) else { return false };
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    (1..=3).contains(&first.len())
        && is_digits(first)
        && !first.starts_with('0')
        && rest.split(mark).all(|part| part.len() == 3 && is_digits(part))
}
