//! GitHub's job summary: every finding, by rule, and what the change does to each cluster.

use std::io::{self, Write};

use super::{Options, by_rule, printable, rule_summary, wording};
use crate::finding::{Action, Finding, ObjectChange, Outcome};

/// GitHub drops a summary of more than 1 MiB whole. The rest is room for closing remarks.
const ROOM: usize = (1 << 20) - 1024;

pub fn write(outcome: &Outcome, options: &Options, out: &mut dyn Write) -> io::Result<()> {
    let head = format!("## {}\n\n{}\n", wording::TOOL, prose(&wording::summary(outcome)));
    let changes = outcome.changes.as_deref().map(changes).unwrap_or_default();
    let room = ROOM - head.len() - size(&changes).min(ROOM / 4);

    let mut findings = findings(outcome, options, true);
    if size(&findings) > room {
        findings = self::findings(outcome, options, false);
    }
    let findings = fit(&findings, room, "more finding");
    let changes = fit(&changes, ROOM.saturating_sub(head.len() + findings.len()), "more object");
    write!(out, "{head}{findings}{changes}")
}

fn size(items: &[String]) -> usize {
    items.iter().map(String::len).sum()
}

/// As many items as there is room for, and a count of the others.
fn fit(items: &[String], room: usize, other: &str) -> String {
    let mut page = String::new();
    for (shown, item) in items.iter().enumerate() {
        if page.len() + item.len() > room {
            let others = wording::counted(items.len() - shown, other);
            return format!("{page}\nAnd {others}, which `--format json` lists.\n");
        }
        page += item;
    }
    page
}

/// One item for each finding. The first of a rule carries the heading.
fn findings(outcome: &Outcome, options: &Options, in_full: bool) -> Vec<String> {
    let mut items = Vec::new();
    for findings in by_rule(outcome) {
        let Finding { rule, severity, .. } = findings[0];
        let count = wording::counted(findings.len(), severity.name());
        let summary = prose(rule_summary(outcome, rule));
        let mut item = format!("\n### {}: {count}\n\n{summary}\n\n", code(rule));
        for finding in findings {
            let at = code(&wording::location(&options.path_prefix, finding.place.span));
            item += &format!("- {at}: {}\n", prose(&wording::sentence(&finding.message)));
            if in_full {
                item += &details(finding, options);
            }
            items.push(std::mem::take(&mut item));
        }
    }
    items
}

fn details(finding: &Finding, options: &Options) -> String {
    let bullet = |text: &str| format!("  - {}\n", prose(text));
    let help = wording::help_lines(&finding.help);
    let mut details = String::new();
    for lines in help.chunk_by(|a, b| wording::is_prose(a) == wording::is_prose(b)) {
        details += &match wording::is_prose(&lines[0]) {
            true => bullet(&lines.join(" ")),
            false => code_block(lines),
        };
    }
    details.extend(wording::remarks(finding, &options.path_prefix).iter().map(|line| bullet(line)));
    details
}

/// One item for each object. The first of a cluster carries the heading.
fn changes(changes: &[ObjectChange]) -> Vec<String> {
    let mut item = "\n### What this change does\n".to_owned();
    if changes.is_empty() {
        return vec![item + "\nNo applied object changes.\n"];
    }
    let mut changes: Vec<_> = changes.iter().collect();
    changes.sort();
    let mut items = Vec::new();
    for changes in changes.chunk_by(|a, b| a.cluster == b.cluster) {
        let actions = changes.chunk_by(|a, b| a.action == b.action);
        let counts: Vec<_> =
            actions.map(|alike| format!("{} {}", alike.len(), verb(alike[0].action))).collect();
        let cluster = match changes[0].cluster.as_str() {
            "" => "The cluster".to_owned(),
            name => code(&wording::sentence(name)),
        };
        item += &format!("\n#### {cluster}: {}\n\n", counts.join(", "));
        for ObjectChange { action, object, .. } in changes {
            item += &format!("- {} {}\n", verb(*action), code(&wording::sentence(object)));
            items.push(std::mem::take(&mut item));
        }
    }
    items
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Added => "added",
        Action::Edited => "edited",
        Action::Moved => "moved",
        Action::Removed => "removed",
    }
}

/// Keeps `code`; all else is shown as it is written, with no link, image, tag or mention.
fn prose(text: &str) -> String {
    let text = printable(text.trim());
    let parts: Vec<_> = text.split('`').collect();
    let is_code = |index: usize| index % 2 == 1;
    let is_sound = !is_code(parts.len() - 1) && !text.contains("``");
    if !is_sound {
        return literal(&text);
    }
    let parts = parts.iter().enumerate();
    parts.map(|(index, part)| if is_code(index) { code(part) } else { literal(part) }).collect()
}

fn literal(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let starts_link = text[at..].starts_with("://") || text[..at].ends_with("www");
        if "\\`*_[]<>&|~$#@".contains(character)
            || (starts_link && character.is_ascii_punctuation())
        {
            shown.push('\\');
        }
        shown.push(character);
    }
    shown
}

fn code(text: &str) -> String {
    let fence = fence(text, 1);
    let gap = if fence.len() > 1 { " " } else { "" };
    [&fence, gap, &printable(text), gap, &fence].concat()
}

fn code_block(lines: &[String]) -> String {
    let fence = fence(&lines.join("\n"), 3);
    let lines: String = lines.iter().map(|line| format!("    {}\n", printable(line))).collect();
    format!("    {fence}\n{lines}    {fence}\n")
}

/// More backticks than `text` has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest_run + 1))
}
