//! Reads rule and configuration files into their types, and says where they are wrong.

use std::fmt;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned};

use crate::text::{Source, Span, nearest};

/// A fault in a file that configures a run, which therefore cannot start.
#[derive(Debug)]
pub struct Mistake {
    pub span: Span,
    pub message: String,
    pub help: String,
}

impl Mistake {
    pub fn new(span: Span, message: impl Into<String>, help: impl Into<String>) -> Mistake {
        Mistake { span, message: message.into(), help: help.into() }
    }

    /// For a name that is none of `known`.
    pub fn unknown<'a>(
        span: Span,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
        otherwise: &str,
    ) -> Mistake {
        let help = nearest(name, known)
            .map_or(otherwise.to_owned(), |near| format!("Did you mean `{near}`?"));
        Mistake::new(span, format!("unknown {what} `{name}`"), help)
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}: {}. {}", self.span, self.message, self.help)
    }
}

impl std::error::Error for Mistake {}

pub fn read_typed<T: DeserializeOwned>(source: &'static Source) -> Result<T, Mistake> {
    serde_yaml::from_str(source.text).map_err(|error| {
        let at = error.location().map_or(0, |place| place.index()).min(source.text.len());
        let at = (0..=at).rfind(|&at| source.text.is_char_boundary(at)).unwrap_or(0);
        let span = source.span(at..source.text.len()).first_line();
        let text = error.to_string();
        let text = text.rsplit_once(" at line ").map_or(text.as_str(), |(reason, _)| reason);
        // serde says "unknown field `a`, expected one of `b`, `c`".
        let unknown = [("unknown field `", "key"), ("unknown variant `", "value")];
        let Some((rest, what)) =
            unknown.iter().find_map(|(words, what)| Some((text.split_once(words)?.1, what)))
        else {
            return Mistake::new(
                span,
                text,
                "`gitops-lint schema config` and `gitops-lint schema rule` describe the formats.",
            );
        };
        let mut names = rest.split('`').step_by(2);
        let (name, known) = (names.next().unwrap_or(""), names.collect::<Vec<_>>());
        let span = source.text[at..]
            .find(name)
            .map_or(span, |found| source.span(at + found..at + found + name.len()));
        Mistake::unknown(
            span,
            what,
            name,
            known.iter().copied(),
            &format!("Expected one of: {}.", known.join(", ")),
        )
    })
}

/// Reads what is written either as text or as a map of the type `M`.
///
/// An untagged enum would lose the line and the reason of an error.
pub(super) struct TextOrMap<T, M> {
    pub expecting: &'static str,
    pub text: fn(&str) -> Result<T, de::value::Error>,
    pub map: fn(M) -> T,
}

impl<'de, T, M: Deserialize<'de>> de::Visitor<'de> for TextOrMap<T, M> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.expecting)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        (self.text)(text).map_err(E::custom)
    }

    // YAML 1.1 formatters rewrite `off` and `on` as booleans.
    fn visit_bool<E: de::Error>(self, is_on: bool) -> Result<T, E> {
        self.visit_str(if is_on { "on" } else { "off" })
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        M::deserialize(MapAccessDeserializer::new(map)).map(self.map)
    }
}
