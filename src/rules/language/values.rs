//! The small value types of rule files.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::finding::Severity;
use crate::glob::{Dialect, Glob};

/// One scalar or a list of them, as text.
#[derive(Clone, Debug, Default)]
pub struct Values(pub Vec<String>);

impl Values {
    pub fn has(&self, text: &str) -> bool {
        self.0.iter().any(|value| value == text)
    }
}

impl Deref for Values {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Values, D::Error> {
        input.deserialize_any(Checked(Ok::<Values, String>))
    }
}

/// Reads values and converts them while the reader still knows their line.
struct Checked<F>(F);

impl<'de, T, F: FnOnce(Values) -> Result<T, String>> Visitor<'de> for Checked<F> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value or a list of values")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        self.0(Values(vec![text.to_owned()])).map_err(E::custom)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<T, E> {
        self.visit_str(&value.to_string())
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<T, E> {
        self.visit_str(&format!("{value:?}"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<T, A::Error> {
        let mut all = Vec::new();
        while let Some(Values(item)) = items.next_element()? {
            all.extend(item);
        }
        self.0(Values(all)).map_err(de::Error::custom)
    }
}

impl JsonSchema for Values {
    fn schema_name() -> Cow<'static, str> {
        "Values".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let scalar = ["string", "number", "boolean"];
        json_schema!({"anyOf": [{"type": scalar}, {"type": "array", "items": {"type": scalar}}]})
    }
}

/// Makes a type readable from [`Values`] by its `parse` function.
macro_rules! read_from_values {
    ($name:ty) => {
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                $crate::rules::language::values::read(input, Self::parse)
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                Values::schema_name()
            }

            fn schema_id() -> std::borrow::Cow<'static, str> {
                Values::schema_id()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                Values::json_schema(generator)
            }
        }
    };
}
pub(super) use read_from_values;

pub(super) fn read<'de, D: Deserializer<'de>, T>(
    input: D,
    parse: fn(Values) -> Result<T, String>,
) -> Result<T, D::Error> {
    input.deserialize_any(Checked(parse))
}

/// Patterns for names and values, in which `*` matches any text and `{a,b}` either.
#[derive(Clone, Debug, Default)]
pub struct Globs(Vec<Glob>);

impl Globs {
    fn parse(patterns: Values) -> Result<Globs, String> {
        compile(&patterns, Dialect::Argo).map(Globs)
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|glob| glob.matches(text))
    }
}

/// Patterns for paths from the root, in which `*` stops at `/` and `**` does not. One that matches
/// a folder matches all below it.
#[derive(Clone, Debug, Default)]
pub struct FileGlobs(Vec<Glob>);

impl FileGlobs {
    pub fn parse(patterns: Values) -> Result<FileGlobs, String> {
        let trimmed = patterns
            .iter()
            .map(|pattern| pattern.trim_start_matches("./").trim_matches('/').to_owned());
        compile(&trimmed.collect::<Vec<_>>(), Dialect::Doublestar).map(FileGlobs)
    }

    pub fn matches(&self, path: &str) -> bool {
        let matches = |glob: &Glob| {
            std::iter::once(path)
                .chain(crate::repo::path::ancestors(path))
                .any(|part| glob.matches(part))
        };
        self.0.iter().any(matches)
    }
}

fn compile(patterns: &[String], dialect: Dialect) -> Result<Vec<Glob>, String> {
    patterns
        .iter()
        .map(|pattern| {
            Glob::new(pattern, dialect).map_err(|why| format!("`{pattern}` is not a glob: {why}"))
        })
        .collect()
}

/// They match bytes, so that `(?-u)` may stand before any pattern: every run compiles the built-in
/// ones, and a Unicode class makes that several times slower.
#[derive(Clone, Debug)]
pub struct Regexes(pub Vec<regex::bytes::Regex>);

impl Regexes {
    fn parse(patterns: Values) -> Result<Regexes, String> {
        let why = |error: regex::Error| {
            error.to_string().lines().last().unwrap_or("").replace("error: ", "")
        };
        let compile = |pattern: &String| {
            regex::bytes::Regex::new(pattern)
                .map_err(|error| format!("`{pattern}` is not a regex: {}", why(error)))
        };
        patterns.iter().map(compile).collect::<Result<_, _>>().map(Regexes)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Number(pub f64);

impl Number {
    fn parse(values: Values) -> Result<Number, String> {
        match &values[..] {
            [parameter] if parameter.starts_with('$') => Ok(Number(f64::NAN)),
            [text] => text.parse().map(Number).map_err(|_| format!("`{text}` is not a number")),
            _ => Err("expected one number".into()),
        }
    }
}

/// A severity that a parameter may give.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ceiling(pub Option<Severity>);

impl Ceiling {
    fn parse(values: Values) -> Result<Ceiling, String> {
        match &values[..] {
            [parameter] if parameter.starts_with('$') => Ok(Ceiling(None)),
            [text] => serde_json::from_value(text.as_str().into())
                .map(Ceiling)
                .map_err(|error| error.to_string()),
            _ => Err("expected one severity".into()),
        }
    }
}

read_from_values!(Ceiling);
read_from_values!(Globs);
read_from_values!(FileGlobs);
read_from_values!(Regexes);
read_from_values!(Number);
