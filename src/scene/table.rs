//! Typed access to TOML, in any letter case, with a line for every complaint.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Origin;
use super::spelling::{listed, nearest};
use crate::error::{Error, Place, Result};

/// Turns byte offsets into places.
pub(super) struct Lines {
    file: Option<Arc<Path>>,
    breaks: Vec<usize>,
}

impl Lines {
    pub fn new(text: &str, file: Option<&Path>) -> Self {
        Self { file: file.map(Arc::from), breaks: text.match_indices('\n').map(|(offset, _)| offset).collect() }
    }

    pub fn line(&self, span: Range<usize>) -> usize {
        self.breaks.partition_point(|&offset| offset < span.start) + 1
    }

    fn place(&self, span: Range<usize>) -> Place {
        Place::new(self.file.as_deref(), Some(self.line(span)))
    }
}

pub(super) struct Table<'a> {
    entries: &'a DeTable<'a>,
    line: usize,
    lines: &'a Lines,
}

impl<'a> Table<'a> {
    pub fn root(entries: &'a DeTable<'a>, lines: &'a Lines) -> Self {
        Self { entries, line: 1, lines }
    }

    pub fn origin(&self) -> Origin {
        let keys = self.entries.keys().map(|key| (key.get_ref().to_lowercase(), Some(self.lines.line(key.span()))));
        Origin { file: self.lines.file.clone(), line: Some(self.line), keys: keys.collect() }
    }

    /// Refuses a key that is not among these, or that stands twice in different letter case.
    pub fn allow(&self, known: &[&str], owner: &str) -> Result<()> {
        let mut seen = Vec::new();
        for key in self.entries.keys() {
            let (name, place) = (key.get_ref().to_lowercase(), self.lines.place(key.span()));
            if !known.contains(&name.as_str()) {
                let (nearest, all) = (nearest(&name, known.iter().copied()), listed(known.iter().copied()));
                let cause =
                    format!("{owner} has no key `{}`; the nearest is `{nearest}`. It takes {all}", key.get_ref());
                return Err(place.invalid(cause));
            }
            if seen.contains(&name) {
                return Err(place.invalid(format!("`{name}` is given twice")));
            }
            seen.push(name);
        }
        Ok(())
    }

    pub fn get(&self, key: &'static str) -> Option<Value<'a>> {
        let (_, value) = self.entries.iter().find(|(name, _)| name.get_ref().eq_ignore_ascii_case(key))?;
        Some(Value { key, value, lines: self.lines })
    }

    /// For a table whose keys are the user's own names, in the file's order. Messages call each of its values `key`.
    pub fn entries(&self, key: &'static str) -> impl Iterator<Item = (&'a str, Value<'a>)> + use<'a> {
        let (lines, mut entries) = (self.lines, Vec::from_iter(self.entries));
        entries.sort_by_key(|(name, _)| name.span().start);
        entries.into_iter().map(move |(name, value)| (&**name.get_ref(), Value { key, value, lines }))
    }

    pub fn optional<T>(&self, key: &'static str, read: impl FnOnce(Value<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn required(&self, key: &'static str) -> Result<Value<'a>> {
        self.get(key).ok_or_else(|| self.origin().table().invalid(format!("`{key}` is missing")))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    key: &'static str,
    value: &'a Spanned<DeValue<'a>>,
    lines: &'a Lines,
}

impl<'a> Value<'a> {
    pub fn place(self) -> Place {
        self.lines.place(self.value.span())
    }

    pub fn must_be(self, expected: &str) -> Error {
        self.place().invalid(format!("`{}` must be {expected}", self.key))
    }

    pub fn is_list(self) -> bool {
        self.value.get_ref().is_array()
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn list(self) -> Result<impl ExactSizeIterator<Item = Self>> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.must_be("a list"))?;
        Ok(items.iter().map(move |value| Self { value, ..self }))
    }

    /// The items of a list, or a lone value as if it stood in one.
    pub fn each<T>(self, read: impl Fn(Self) -> Result<T>) -> Result<Vec<T>> {
        if self.is_list() { self.list()?.map(read).collect() } else { Ok(vec![read(self)?]) }
    }

    pub fn table(self) -> Result<Table<'a>> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.must_be("a table"))?;
        Ok(Table { entries, line: self.lines.line(self.value.span()), lines: self.lines })
    }

    pub fn text(self) -> Result<&'a str> {
        self.value.get_ref().as_str().ok_or_else(|| self.must_be("text in quotes"))
    }

    pub fn flag(self) -> Result<bool> {
        self.value.get_ref().as_bool().ok_or_else(|| self.must_be("true or false"))
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let given = self.text()?.trim().to_lowercase();
        let found = choices.iter().find(|(name, _)| *name == given);
        found.map(|&(_, choice)| choice).ok_or_else(|| {
            let names = choices.iter().map(|&(name, _)| name);
            let (nearest, all) = (nearest(&given, names.clone()), listed(names));
            self.place()
                .invalid(format!("`{}` cannot be {given:?}; the nearest is {nearest:?}. It may be {all}", self.key))
        })
    }

    pub fn wide(self) -> Result<f64> {
        let number = match self.value.get_ref() {
            DeValue::Integer(n) => i64::from_str_radix(n.as_str(), n.radix()).ok().map(|n| n as f64),
            DeValue::Float(n) => n.as_str().parse().ok(),
            DeValue::String(_) => return Err(self.must_be("a number, without quotes")),
            _ => None,
        };
        number.ok_or_else(|| self.must_be("a number"))
    }

    pub fn number(self) -> Result<f32> {
        Ok(self.wide()? as f32)
    }

    pub fn whole(self, range: Range<i64>) -> Result<i64> {
        let number = self.wide()?;
        if number.fract() == 0.0 && range.contains(&(number as i64)) {
            return Ok(number as i64);
        }
        Err(self.must_be(&format!("a whole number from {} to {}", range.start, range.end - 1)))
    }

    pub fn numbers<const N: usize>(self) -> Result<[f32; N]> {
        let items = self.list().map_err(|_| self.must_be(&format!("a list of {N} numbers")))?;
        if items.len() != N {
            let hint = if items.len() > N { " (decimals take a point, not a comma)" } else { "" };
            return Err(self.must_be(&format!("a list of {N} numbers, not {}{hint}", items.len())));
        }
        let mut numbers = [0.0; N];
        for (number, item) in numbers.iter_mut().zip(items) {
            *number = item.number()?;
        }
        Ok(numbers)
    }

    pub fn pair<const N: usize>(self, expected: &str) -> Result<[[f32; N]; 2]> {
        match self.each(Ok)?[..] {
            [first, second] if first.is_list() => Ok([first.numbers()?, second.numbers()?]),
            _ => Err(self.must_be(expected)),
        }
    }

    /// One number for each axis, or one for all.
    pub fn per_axis<const N: usize>(self) -> Result<[f32; N]> {
        if self.is_list() { self.numbers() } else { Ok([self.number()?; N]) }
    }
}
