//! Keeps users' text from acting on a terminal or a CI log.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use serde::Serialize;

/// Users' text made harmless for a terminal or CI log, on one line. Control characters, and so
/// escape sequences, and bidi controls are spelt out; a backslash breaks each log command.
pub fn printable(text: &str) -> Cow<'_, str> {
    let indent = text.len() - text.trim_start().len();
    let starts_command = text[indent..].starts_with("::");
    if !starts_command && !text.contains("##") && !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for (at, character) in text.char_indices() {
        if starts_command && at == indent {
            shown.push('\\');
        }
        push_printable(&mut shown, character);
    }
    Cow::Owned(shown)
}

/// [`printable`], for text that does not start a line of the log.
pub(super) fn push_printable(shown: &mut String, character: char) {
    match character {
        '[' if opens_log_command(shown) => shown.push_str("\\["),
        _ if is_hidden(character) => shown.extend(character.escape_default()),
        _ => shown.push(character),
    }
}

/// GitHub reads `##[` as a command anywhere in a line, and Azure Pipelines `##vso[`.
fn opens_log_command(before_bracket: &str) -> bool {
    before_bracket.ends_with("##") || before_bracket.ends_with("##vso")
}

/// Whether a character moves the cursor, reorders a line or is forbidden in XML.
fn is_hidden(character: char) -> bool {
    let is_bidi = matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    is_bidi
        || (character.is_control() && character != '\t')
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
}

/// At most `most` characters, of which the last marks a cut.
pub(super) fn clip(text: &str, most: usize) -> Cow<'_, str> {
    let mut rest = text.char_indices().skip(most - 1);
    match (rest.next(), rest.next()) {
        (Some((cut, _)), Some(_)) => Cow::Owned([&text[..cut], "…"].concat()),
        _ => Cow::Borrowed(text),
    }
}

/// JSON whose strings are exact once decoded, and harmless when the document is printed.
pub(super) fn write_json(document: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    let json = serde_json::to_string_pretty(document)?;
    let mut shown = String::with_capacity(json.len());
    // Line ends aside, all that is replaced can only stand inside a string.
    for character in json.chars() {
        if (character != '\n' && is_hidden(character))
            || (character == '[' && opens_log_command(&shown))
        {
            write!(shown, "\\u{:04x}", character as u32).map_err(io::Error::other)?;
        } else {
            shown.push(character);
        }
    }
    writeln!(out, "{shown}")
}
