//! The regular expressions in targets and image names. Nearly all are plain names, and those are
//! never compiled.

use std::sync::{LazyLock, Mutex, PoisonError};

use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::{Fault, Outcome};
use crate::text::{Span, arena};

#[derive(Clone, Copy)]
pub enum Pattern {
    Anything,
    /// Only `.` is special.
    Plain(&'static str),
    Compiled(&'static Regex),
}

impl Pattern {
    /// Matches a whole text. An empty pattern matches anything.
    pub fn whole(text: &'static str, span: Span) -> Outcome<Pattern> {
        match text {
            "" | ".*" => Ok(Pattern::Anything),
            _ if is_plain(text) => Ok(Pattern::Plain(text)),
            _ => compile(&format!("^(?:{text})$"), span).map(Pattern::Compiled),
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Pattern::Anything => true,
            Pattern::Plain(plain) => strip_plain(plain, text) == Some(""),
            Pattern::Compiled(regex) => regex.is_match(text),
        }
    }

    /// The one text that it matches, if there is only one.
    pub fn literal(&self) -> Option<&'static str> {
        match self {
            Pattern::Plain(plain) if !plain.contains('.') => Some(plain),
            _ => None,
        }
    }
}

pub fn is_plain(pattern: &str) -> bool {
    pattern.bytes().all(|byte| byte.is_ascii() && !br"\+*?()|[]{}^$".contains(&byte))
}

/// What is left of `text` after a plain pattern has matched its start.
pub fn strip_plain<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(pattern.len())?;
    pattern.bytes().zip(start.bytes()).all(|(a, b)| a == b || a == b'.').then_some(rest)
}

/// Compiles each pattern once in a process.
pub fn compile(pattern: &str, span: Span) -> Outcome<&'static Regex> {
    type Compiled = FxHashMap<String, Option<&'static Regex>>;
    static COMPILED: LazyLock<Mutex<Compiled>> = LazyLock::new(Mutex::default);
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    let regex = compiled
        .entry(pattern.into())
        .or_insert_with(|| RegexBuilder::new(&from_go(pattern)).build().ok().map(arena::value));
    regex.ok_or_else(|| {
        Fault::invalid(span, "this is read as a regular expression, and is not a valid one")
    })
}

/// Go takes a brace that starts no repetition, as in `${NAME}`, for itself.
fn from_go(pattern: &str) -> String {
    let mut translated = String::with_capacity(pattern.len());
    let mut is_escaped = false;
    for (at, c) in pattern.char_indices() {
        let is_repetition = || {
            let rest = &pattern[at + 1..];
            rest.starts_with(|c: char| c.is_ascii_digit())
                && rest
                    .trim_start_matches(|c: char| c.is_ascii_digit() || c == ',')
                    .starts_with('}')
        };
        if c == '{' && !is_escaped && !is_repetition() {
            translated.push('\\');
        }
        is_escaped = c == '\\' && !is_escaped;
        translated.push(c);
    }
    translated
}
