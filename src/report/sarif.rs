//! SARIF 2.1.0, with all that GitHub's code scanning requires.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::escape::{clip, write_json};
use super::{Options, most_severe_first, wording};
use crate::finding::{Finding, Outcome, RuleInfo};
use crate::text::Span;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// Code scanning refuses a whole file that is past one of these.
const MOST_RESULTS: usize = 25_000;
const LONGEST_DESCRIPTION: usize = 1024;

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let kept = most_severe_first(outcome).into_iter().take(MOST_RESULTS);
    let mut notice = wording::summary(outcome);
    if outcome.findings.len() > MOST_RESULTS {
        notice += &format!(" Only the {MOST_RESULTS} most severe are listed.");
    }
    let mut document = json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": wording::TOOL,
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": outcome.rules.iter().map(rule).collect::<Value>(),
            } },
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": [{ "level": "note", "message": { "text": notice } }],
            }],
            "columnKind": "unicodeCodePoints",
        }],
    });
    // `json!` would copy them all.
    document["runs"][0]["results"] = kept.map(|finding| result(finding, options)).collect();
    write_json(&document, out)
}

fn rule(rule: &RuleInfo) -> Value {
    // None of these may be empty, and a team's own rule need not say why.
    let summary = if rule.summary.trim().is_empty() { rule.id } else { rule.summary.trim() };
    let why = if rule.why.trim().is_empty() { summary } else { rule.why.trim() };
    let first_paragraph = why.split("\n\n").next().unwrap_or(why).replace('\n', " ");
    json!({
        "id": rule.id,
        "shortDescription": { "text": clip(&braces(summary), LONGEST_DESCRIPTION) },
        "fullDescription": { "text": clip(&braces(&first_paragraph), LONGEST_DESCRIPTION) },
        "help": { "text": braces(why), "markdown": braces(why) },
        "defaultConfiguration": { "level": rule.severity.name() },
    })
}

fn result(finding: &Finding, options: &Options) -> Value {
    let message = wording::marked(&finding.message, finding.place.span);
    let mut lines = vec![plain(&message)];
    lines.extend(wording::help_lines(&finding.help).iter().map(|line| plain(line)));
    lines.extend(wording::objects(finding).map(|objects| plain(&format!("Reaches {objects}"))));

    let (places, others) = wording::related(finding);
    let mut related = Vec::new();
    for (place, id) in places.iter().zip(1..) {
        let label = if place.label.is_empty() { "here" } else { &place.label };
        let label = wording::marked(label, place.span);
        // A related place is shown only where the message links to it.
        let link = braces(&label).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]");
        lines.push(format!("See [{link}]({id})"));
        related.push(json!({
            "id": id,
            "physicalLocation": location(place.span, options),
            "message": { "text": plain(&label) },
        }));
    }
    lines.extend(others);

    json!({
        "ruleId": finding.rule,
        "level": finding.severity.name(),
        "message": { "text": lines.join("\n") },
        "locations": [{ "physicalLocation": location(finding.place.span, options) }],
        "relatedLocations": related,
        // `primaryLocationLineHash` is left for the upload step, which warns of any but its own.
        "partialFingerprints": { "gitopsLint/v1": finding.fingerprint },
    })
}

fn location(span: Span, options: &Options) -> Value {
    let (start, end) = (span.start(), span.end());
    json!({
        "artifactLocation": { "uri": uri(&options.path_from_top(span)) },
        "region": {
            "startLine": start.line,
            "startColumn": start.column,
            "endLine": end.line,
            "endColumn": end.column,
        },
    })
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
}

/// In SARIF a single brace starts a placeholder.
fn braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

/// Text that holds neither a placeholder nor a link.
fn plain(text: &str) -> String {
    braces(text).replace("](", "]\\(")
}
