//! Finds the text of a file that may hold a Secret's values, so that no report shows it.
//!
//! Findings arise where files are wrong, so this must hold for misspelt and broken ones too. Hence
//! all of a Secret is hidden but what is known to be harmless.

mod search;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::repo::path;
use crate::text::{Source, Span};
use crate::yaml;
use search::Search;

const KINDS: [&str; 3] = ["Secret", "FederatedSecret", "SecretGenerator"];
/// What the `type` of a Secret starts with, unless someone has made up another.
const TYPES: [&str; 3] = ["Opaque", "kubernetes.io/", "bootstrap.kubernetes.io/"];
/// The annotation in which a client-side apply keeps the whole object.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// What to hide in each file, worked out once.
#[derive(Default)]
pub struct Secrets(FxHashMap<Span, Vec<Range<usize>>>);

impl Secrets {
    /// Sorted, apart, and none empty.
    pub fn of(&mut self, source: &'static Source) -> &[Range<usize>] {
        self.0.entry(source.start()).or_insert_with(|| {
            let mut ranges = ranges_in(source);
            ranges.retain(|range| !range.is_empty());
            ranges.sort_by_key(|range| range.start);
            ranges.dedup_by(|next, kept| {
                let overlaps = next.start <= kept.end;
                if overlaps {
                    kept.end = kept.end.max(next.end);
                }
                overlaps
            });
            ranges
        })
    }

    /// A finding about a block scalar stands at its key, so that counts too.
    pub fn overlap(&mut self, span: Span) -> bool {
        let (ranges, Range { start, end }) = (self.of(span.source), span.range());
        let next = ranges.get(ranges.partition_point(|range| range.end <= start));
        let after = span.source.text[end..].strip_prefix(':').unwrap_or("").trim_start();
        let block = after.strip_prefix(['|', '>']).map(|rest| {
            let is_header = |c: char| c.is_whitespace() || c.is_ascii_digit() || "+-#".contains(c);
            span.source.text.len() - rest.trim_start_matches(is_header).len() + 1
        });
        next.is_some_and(|range| range.start < block.unwrap_or(end)) && !is_variable(span.text())
    }
}

/// A `${NAME}` or `${a_name}` stands in for a value, and is too regular to be part of a password.
fn is_variable(text: &str) -> bool {
    text.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')).is_some_and(|name| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && (name.contains('_') || !name.contains(char::is_lowercase))
    })
}

fn ranges_in(source: &'static Source) -> Vec<Range<usize>> {
    let (name, text) = (path::name(source.path), source.text);
    let is_data = path::is_yaml(name) || name.ends_with(".json") || name == "Kustomization";
    let may_hold_any =
        ["ecret", "literals", "\"data\"", " op:"].iter().any(|mark| text.contains(mark))
            || has_data(text);
    if name.ends_with("ignore") || is_data && !may_hold_any && !hints_at_secret(text) {
        return Vec::new();
    }
    let parsed = yaml::parse(source);
    let mut ranges = Search::of(source, &parsed);
    // Any other file is read only as the input of a generator, which may be a Secret's.
    if !is_data && parsed.documents.iter().all(|document| document.get("kind").is_none()) {
        ranges.push(0..text.len());
    }
    if let Some(error) = &parsed.error {
        let parsed_end = parsed.documents.last().map_or(0, |last| last.span.range().end);
        let separator = text.get(..error.span.range().start).and_then(|it| it.rfind("\n---"));
        let broken = &text[separator.unwrap_or(0).min(parsed_end)..];
        // What comes before the break may have been taken for a document of its own.
        let follows_secret =
            (!ranges.is_empty() || hints_at_secret(text)) && !broken.contains("kind:");
        if follows_secret || hints_at_secret(broken) {
            // The indentation is often the fault, so it is shown.
            ranges.extend(lines(broken).map(|line| source.span_of(line).range()));
        }
    }
    ranges.extend(commented_out(source));
    ranges
}

/// Those that are not blank, trimmed.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty())
}

/// The lines of each block of comments that holds a Secret.
fn commented_out(source: &'static Source) -> Vec<Range<usize>> {
    let lines: Vec<_> = lines(source.text).collect();
    let is_comment = |line: &str| line.starts_with('#');
    let is_mark = |line: &&str| {
        ["kind: Secret", "stringData:", "secretGenerator:"].iter().any(|mark| line.ends_with(mark))
    };
    let blocks = lines.chunk_by(|a, b| is_comment(a) && is_comment(b));
    let secret = blocks.filter(|block| is_comment(block[0]) && block.iter().any(is_mark));
    secret.flatten().filter_map(|line| comment_text(source.span_of(line))).collect()
}

/// What follows the `#`, unless it speaks to this program.
fn comment_text(comment: Span) -> Option<Range<usize>> {
    let text = comment.text()[1..].trim();
    (!text.starts_with("gitops-lint:")).then(|| comment.source.span_of(text).range())
}

/// For text that is not taken apart, or not yet.
fn hints_at_secret(text: &str) -> bool {
    let marks = ["secretGenerator", "stringData", "Opaque", "type: kubernetes.io/"];
    let pointers = [" /data/", "path: /data", "\"/data", "'/data"];
    marks.iter().chain(&pointers).any(|mark| text.contains(mark))
        || text.contains("Secret")
            && text.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| KINDS.contains(&word))
        || (has_data(text) || text.contains("literals:")) && !text.contains("onfigMap")
}

/// Whether a document has the key `data` at its top.
fn has_data(text: &str) -> bool {
    text.starts_with("data:") || text.contains("\ndata:") || text.contains("\rdata:")
}
