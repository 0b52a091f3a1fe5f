//! Patterns of `*`, `?` and classes, matched without compiling anything.
//!
//! globset cannot stand in here: it reads `?` and classes as bytes where Go reads characters,
//! negates on both `!` and `^`, and gives `**` a meaning that these dialects do not.

use std::ops::RangeInclusive;
use std::str::Chars;

use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    Gobwas,
    Go,
    Git,
}

#[derive(Clone, Debug)]
pub(super) struct Wildcard {
    tokens: Vec<Token>,
    crosses_slash: bool,
    ends_overlap: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Token {
    Text(String),
    Star,
    One,
    Class { negated: bool, ranges: Ranges },
}

type Ranges = Vec<RangeInclusive<char>>;

const BAD_CLASS: &str = "a `[` class is malformed or not closed";

impl Wildcard {
    pub(super) fn new(pattern: &str, syntax: Syntax) -> Result<Wildcard, &'static str> {
        let mut tokens = Vec::new();
        let mut chars = pattern.chars();
        while let Some(next) = chars.next() {
            match next {
                '*' if tokens.last() == Some(&Token::Star) => {}
                '*' => tokens.push(Token::Star),
                '?' => tokens.push(Token::One),
                '[' => tokens.push(class(&mut chars, syntax).ok_or(BAD_CLASS)?),
                _ => match (unescape(next, &mut chars), tokens.last_mut()) {
                    (Some(literal), Some(Token::Text(text))) => text.push(literal),
                    (Some(literal), _) => tokens.push(Token::Text(literal.into())),
                    (None, _) if syntax == Syntax::Gobwas => {}
                    (None, _) => return Err("it ends in a backslash"),
                },
            }
        }
        Ok(Wildcard { tokens, crosses_slash: syntax != Syntax::Go, ends_overlap: false })
    }

    /// gobwas tests `a*b` as a prefix and a suffix, and does not check that they are apart.
    pub(super) fn letting_ends_overlap(self) -> Wildcard {
        Wildcard { ends_overlap: true, ..self }
    }

    pub(super) fn matches_any(&self, texts: &FxHashSet<&str>) -> bool {
        match &self.tokens[..] {
            [Token::Text(whole)] => texts.contains(whole.as_str()),
            _ => texts.iter().any(|text| self.matches(text)),
        }
    }

    /// Only the latest star is ever widened, so the time is at most pattern times text.
    pub(super) fn matches(&self, text: &str) -> bool {
        match &self.tokens[..] {
            [Token::Text(whole)] => return text == whole,
            [Token::Star, Token::Text(suffix)] if !text.ends_with(suffix) => return false,
            [Token::Text(prefix), Token::Star, Token::Text(suffix)] if self.ends_overlap => {
                return text.starts_with(prefix) && text.ends_with(suffix);
            }
            _ => {}
        }
        let (mut tokens, mut rest) = (&self.tokens[..], text);
        let mut after_star = None;
        loop {
            let step = match tokens.split_first() {
                None if rest.is_empty() => return true,
                None => None,
                Some((Token::Star, later)) => {
                    after_star = Some((later, rest));
                    after_star
                }
                Some((token, later)) => self.consume(token, rest).map(|rest| (later, rest)),
            };
            let step = step.or_else(|| {
                let (later, from) = after_star?;
                after_star = Some((later, self.consume(&Token::One, from)?));
                after_star
            });
            match step {
                Some(state) => (tokens, rest) = state,
                None => return false,
            }
        }
    }

    /// What is left of `text` once `token` has matched its start.
    fn consume<'a>(&self, token: &Token, text: &'a str) -> Option<&'a str> {
        match token {
            Token::Text(literal) => text.strip_prefix(literal.as_str()),
            Token::Star => Some(text),
            Token::One => text.strip_prefix(|next| self.crosses_slash || next != '/'),
            Token::Class { negated, ranges } => text
                .strip_prefix(|next| ranges.iter().any(|range| range.contains(&next)) != *negated),
        }
    }
}

fn unescape(first: char, chars: &mut Chars) -> Option<char> {
    if first == '\\' { chars.next() } else { Some(first) }
}

fn eat(chars: &mut Chars, prefix: &str) -> bool {
    chars.as_str().strip_prefix(prefix).map(|rest| *chars = rest.chars()).is_some()
}

/// Reads from just after `[` to just after `]`.
fn class(chars: &mut Chars, syntax: Syntax) -> Option<Token> {
    let negated =
        (syntax != Syntax::Go && eat(chars, "!")) || (syntax != Syntax::Gobwas && eat(chars, "^"));
    let ranges = match syntax {
        Syntax::Gobwas => gobwas_ranges(chars),
        Syntax::Go => go_ranges(chars),
        Syntax::Git => git_ranges(chars),
    };
    Some(Token::Class { negated, ranges: ranges.filter(|ranges| !ranges.is_empty())? })
}

/// Either one range or a list of characters, never both.
fn gobwas_ranges(chars: &mut Chars) -> Option<Ranges> {
    if chars.clone().nth(1) == Some('-') && !chars.as_str().starts_with(']') {
        let (low, high) = (chars.next()?, chars.nth(1)?);
        return (low <= high && eat(chars, "]")).then(|| vec![low..=high]);
    }
    let mut ranges = Vec::new();
    while !eat(chars, "]") {
        let member = unescape(chars.next()?, chars)?;
        ranges.push(member..=member);
    }
    Some(ranges)
}

fn go_ranges(chars: &mut Chars) -> Option<Ranges> {
    let bound =
        |chars: &mut Chars| unescape(chars.next().filter(|c| !matches!(c, '-' | ']'))?, chars);
    let mut ranges = Vec::new();
    while !eat(chars, "]") {
        let low = bound(chars)?;
        ranges.push(low..=if eat(chars, "-") { bound(chars)? } else { low });
    }
    Some(ranges)
}

fn git_ranges(chars: &mut Chars) -> Option<Ranges> {
    let mut ranges = Vec::new();
    while ranges.is_empty() || !eat(chars, "]") {
        let named = chars.as_str().strip_prefix("[:").and_then(|rest| rest.split_once(":]"));
        if let Some((name, rest)) = named {
            ranges.extend(('\0'..='\x7f').filter(posix_class(name)?).map(|c| c..=c));
            *chars = rest.chars();
            continue;
        }
        let low = unescape(chars.next()?, chars)?;
        let is_range = !chars.as_str().starts_with("-]") && eat(chars, "-");
        ranges.push(low..=if is_range { unescape(chars.next()?, chars)? } else { low });
    }
    Some(ranges)
}

fn posix_class(name: &str) -> Option<fn(&char) -> bool> {
    Some(match name {
        "alnum" => char::is_ascii_alphanumeric,
        "alpha" => char::is_ascii_alphabetic,
        "blank" => |c| matches!(c, ' ' | '\t'),
        "cntrl" => char::is_ascii_control,
        "digit" => char::is_ascii_digit,
        "graph" => char::is_ascii_graphic,
        "lower" => char::is_ascii_lowercase,
        "print" => |c| !c.is_ascii_control(),
        "punct" => char::is_ascii_punctuation,
        "space" => char::is_ascii_whitespace,
        "upper" => char::is_ascii_uppercase,
        "xdigit" => char::is_ascii_hexdigit,
        _ => return None,
    })
}
