//! The phrases that several formats share. None of them is escaped yet.

use std::borrow::Cow;

use super::escape::clip;
use crate::finding::{Edit, Finding, Fix, Outcome, Place, Severity};
use crate::text::Span;

pub const TOOL: &str = env!("CARGO_PKG_NAME");

/// How many related places or objects are named before "and N more".
pub const FEW: usize = 4;

/// No sentence is this long unless it quotes a huge value.
const LONGEST_SENTENCE: usize = 1000;

pub fn sentence(text: &str) -> Cow<'_, str> {
    clip(text.trim_end(), LONGEST_SENTENCE)
}

/// `path:line:column`, marked if that is in the base commit.
pub fn location(path_prefix: &str, span: Span) -> String {
    let mark = if span.source.earlier { " (before the change)" } else { "" };
    format!("{path_prefix}{span}:{}{mark}", span.start().column)
}

/// A message or label about `span`, for formats whose locations have no room for a mark.
pub fn marked(text: &str, span: Span) -> String {
    let mark = if span.source.earlier { " (the line is from before the change)" } else { "" };
    [&sentence(text), mark].concat()
}

/// "1 file", "2 repositories", "3 variables from the cluster".
pub fn counted(count: usize, thing: &str) -> String {
    let qualifiers =
        [" at ", " from ", " of ", " in ", " on ", " with ", " without ", " that ", " whose "];
    let noun_end = qualifiers.iter().filter_map(|word| thing.find(word)).min();
    let (noun, rest) = thing.split_at(noun_end.unwrap_or(thing.len()));
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        _ if count == 1 => format!("1 {thing}"),
        Some(stem) => format!("{count} {stem}ies{rest}"),
        None if noun.ends_with(['s', 'x']) || noun.ends_with("ch") => {
            format!("{count} {noun}es{rest}")
        }
        None => format!("{count} {noun}s{rest}"),
    }
}

/// Nothing when the message already names the only object.
pub fn objects(finding: &Finding) -> Option<String> {
    let is_named = |object: &str| {
        let name = object.rsplit('/').next().unwrap_or(object);
        let words = finding.message.split([' ', '/', '`', ',', ';', '\'', '"', '(', ')']);
        name.is_empty() || words.map(|word| word.trim_end_matches(['.', ':'])).any(|w| w == name)
    };
    match finding.objects.as_slice() {
        [] => None,
        [only] if is_named(only) => None,
        all if all.len() <= FEW => Some(all.join(", ")),
        all => Some(format!("{} and {} more", all[..FEW - 1].join(", "), all.len() - (FEW - 1))),
    }
    .map(|objects| sentence(&objects).into_owned())
}

fn fix_flag(safe: bool) -> &'static str {
    if safe { "--fix" } else { "--fix --unsafe-fixes" }
}

/// The new text is left out: it could be part of a Secret.
pub fn fix(fix: &Fix) -> String {
    let effect = match fix.edit {
        Edit::RemoveField => "removes the field",
        Edit::RemovePattern => "removes the pattern",
        Edit::RemoveComment => "removes it",
        Edit::RenameKey(_) => "renames the key",
        Edit::Replace(_) | Edit::ReplaceUnquoted(_) => "replaces the value",
        Edit::Quote => "quotes the value",
    };
    format!("`{}` {effect}", fix_flag(fix.safe))
}

/// The first few related places, and a remark on the others.
pub fn related(finding: &Finding) -> (&[Place], Option<String>) {
    let (shown, others) = finding.related.split_at(finding.related.len().min(FEW));
    let remark = format!("and {}", counted(others.len(), "more place"));
    (shown, (!others.is_empty()).then_some(remark))
}

/// A whole finding in plain lines, for formats that show no source.
pub fn details(finding: &Finding, path_prefix: &str) -> Vec<String> {
    let at = location(path_prefix, finding.place.span);
    let mut lines = vec![format!("{at}: {}", sentence(&finding.message))];
    lines.extend(help_lines(&finding.help));
    lines.extend(remarks(finding, path_prefix));
    lines
}

/// A line for each related place, for the objects and for the fix.
pub fn remarks(finding: &Finding, path_prefix: &str) -> Vec<String> {
    let (places, others) = related(finding);
    let see = |Place { span, label }: &Place| match location(path_prefix, *span) {
        at if label.is_empty() => format!("See {at}"),
        at => format!("See {at}: {}", sentence(label)),
    };
    let objects = objects(finding).map(|objects| format!("Reaches {objects}"));
    places.iter().map(see).chain(others).chain(objects).chain(finding.fix.iter().map(fix)).collect()
}

/// Rejoins the sentences that a rule file breaks at its own margin.
pub fn help_lines(help: &str) -> Vec<String> {
    const NARROWEST_MARGIN: usize = 60;
    let is_broken_off = |line: &str| {
        is_prose(line) && line.len() >= NARROWEST_MARGIN && !line.ends_with(['.', ':', '?', '!'])
    };
    let mut lines: Vec<String> = Vec::new();
    for line in help.lines().filter(|line| !line.trim().is_empty()) {
        match lines.last_mut() {
            Some(last) if is_broken_off(last) && !line.starts_with(' ') => last.extend([" ", line]),
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

/// A line of help is a sentence, or else something to copy as it stands: a command, or YAML.
pub fn is_prose(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or("");
    first_word.starts_with(|first: char| first.is_uppercase() || first == '`')
        && !first_word.contains('=')
}

/// The one line that closes a report.
pub fn summary(outcome: &Outcome) -> String {
    let severities = [Severity::Error, Severity::Warning, Severity::Note];
    let found = tally(severities.map(|severity| (outcome.count(severity), severity.name())));
    let files = counted(outcome.files, "file");
    let size = tally([(outcome.objects, "object"), (outcome.deployments, "deployment")]);
    let checked = size.map_or(files.clone(), |size| format!("{files} ({size})"));
    let mut parts = vec![match (found, outcome.files) {
        (None, 0) => "No Kubernetes manifests found, so nothing was checked".to_owned(),
        (Some(found), 0) => format!("{found}; no Kubernetes manifests found"),
        (None, _) => format!("No findings in {checked}"),
        (Some(found), _) => format!("{found} in {checked}"),
    }];
    for safe in [true, false] {
        let fixes = outcome.findings.iter().filter_map(|finding| finding.fix.as_ref());
        let count = fixes.filter(|fix| fix.safe == safe).count();
        parts.extend((count > 0).then(|| format!("{count} fixable with `{}`", fix_flag(safe))));
    }
    parts.extend((outcome.suppressed > 0).then(|| format!("{} suppressed", outcome.suppressed)));
    let unseen = tally(outcome.unseen.iter().map(|(&thing, &count)| (count, thing)));
    parts.extend(unseen.map(|unseen| format!("not seen offline: {unseen}")));
    parts.join("; ") + "."
}

fn tally<'a>(counts: impl IntoIterator<Item = (usize, &'a str)>) -> Option<String> {
    let present = counts.into_iter().filter(|&(count, _)| count > 0);
    present.map(|(count, thing)| counted(count, thing)).reduce(|all, next| all + ", " + &next)
}
