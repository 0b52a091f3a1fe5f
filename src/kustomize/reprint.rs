//! Strings that change when kustomize writes an object as YAML and reads it again, which it does
//! for a JSON patch and for the output.

use super::edit::{as_string, string};
use crate::yaml::{Node, Style, Value};

/// What a scalar comes back as, if that is another string.
pub fn reprinted(scalar: &Node) -> Option<Node> {
    let text = match scalar.value {
        Value::Scalar(text, Style::Plain) => timestamp(text)?,
        Value::Scalar(text, Style::Block) if is_folded(scalar) => refolded(text)?,
        _ => return None,
    };
    Some(string(&text, scalar.span))
}

/// The scalar in a style in which it comes back unchanged.
pub fn stable(scalar: &Node) -> Option<Node> {
    reprinted(scalar).map(|_| as_string(scalar))
}

/// Whether the header before the block is `>`.
pub fn is_folded(block: &Node) -> bool {
    let before = block.span.source.text[..block.span.range().start].trim_end();
    let header = before.rsplit(['\n', '\r']).next().unwrap_or("").split(" #").next().unwrap_or("");
    header.trim_end_matches(|c: char| c.is_ascii_digit() || "+- ".contains(c)).ends_with('>')
}

/// Its YAML library doubles the line break before an indented line of a folded block.
fn refolded(text: &str) -> Option<String> {
    let is_indented = |line: &str| line.starts_with([' ', '\t']);
    let is_special = |c: char| c > '\u{fffd}' || c.is_control() && c != '\n' && c != '\t';
    if text.contains(" \n") || text.ends_with(' ') || text.contains(is_special) || is_indented(text)
    {
        return None;
    }
    let mut refolded = String::with_capacity(text.len());
    let mut follows_flush_line = false;
    for line in text.split_inclusive('\n') {
        if follows_flush_line && is_indented(line) {
            refolded.push('\n');
        }
        if line != "\n" {
            follows_flush_line = !is_indented(line);
        }
        refolded.push_str(line);
    }
    if follows_flush_line && text.ends_with("\n\n") {
        refolded.push('\n');
    }
    (refolded.len() != text.len()).then_some(refolded)
}

pub fn looks_like_date(text: &str) -> bool {
    text.as_bytes().get(4) == Some(&b'-') && text.as_bytes()[..4].iter().all(u8::is_ascii_digit)
}

/// A plain date or time in the form that Go gives it back in.
fn timestamp(text: &str) -> Option<String> {
    if !looks_like_date(text) {
        return None;
    }
    let three = |text: &str, separator| -> Option<[u32; 3]> {
        let number = |part: &str| part.parse().ok().filter(|_| part.len() <= 4);
        text.split(separator).map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
    };
    let (date, time) = text.split_once(['T', 't', ' ']).unwrap_or((text, "0:0:0Z"));
    let (clock, zone) = time.split_at(time.find(['Z', '+', '-']).unwrap_or(time.len()));
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, ""));
    let ([year, month, day], [hour, minute, second]) = (three(date, '-')?, three(clock, ':')?);
    let is_valid = (1..=12).contains(&month) && (1..=31).contains(&day) && hour < 24 && minute < 60;
    if !is_valid || zone.is_empty() != text.contains(' ') || !matches!(zone.len(), 0 | 1 | 6) {
        return None;
    }
    let fraction = format!(".{fraction}");
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    let zone = if matches!(zone, "" | "+00:00" | "-00:00") { "Z" } else { zone };
    Some(format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{fraction}{zone}"))
}
