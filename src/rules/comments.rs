//! `# gitops-lint:` comments, which allow a finding or accept a change.

use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};

use memchr::memmem::Finder;

use crate::glob::{Dialect, Glob};
use crate::kube::Id;
use crate::text::{Source, Span};

const NAME: &str = "gitops-lint";
static MARK: LazyLock<Finder> = LazyLock::new(|| Finder::new(NAME));
/// Ours and other linters'. After the name, one of these shows a comment that lacks its colon.
const VERBS: [&str; 7] = ["allow", "accept", "ignore", "disable", "skip", "off", "noqa"];

pub struct Comment {
    pub span: Span,
    /// `None` where it is not written as any of the three forms.
    pub reach: Option<Reach>,
    /// The rule ids, each at its place.
    pub rules: Vec<Span>,
    /// The last day on which it holds, as written and in days since 1970.
    pub until: Option<(&'static str, u64)>,
}

pub enum Reach {
    /// `allow`: its own line, or the next one that is no comment, with a block scalar that starts there.
    Lines(std::ops::RangeInclusive<usize>),
    /// `allow-file`
    File,
    /// `accept`: these objects, in the change that adds the comment.
    Objects(Vec<Glob>),
}

impl Comment {
    pub fn all_in(source: &'static Source) -> Vec<Comment> {
        let text = source.text;
        let comment = |at: usize| {
            let hash =
                text[..at].trim_end_matches([' ', '\t']).strip_suffix('#')?.trim_end_matches('#');
            let is_comment = (hash.is_empty() || hash.ends_with(char::is_whitespace))
                && is_addressed(&text[at + NAME.len()..]);
            is_comment.then(|| source.span(hash.len()..text.len()).first_line())
        };
        let mut comments: Vec<Comment> = Vec::new();
        for at in MARK.find_iter(text.as_bytes()) {
            if comments.last().is_none_or(|last| last.span.range().end <= at) {
                let parsed = comment(at).map(|span| Comment::parse(span, comments.last()));
                comments.extend(parsed);
            }
        }
        comments
    }

    /// The comment that accepts what a change does to these objects.
    pub fn accepting(rule: &str, objects: impl Iterator<Item = Id>) -> String {
        // A name with a variable in it must stay one word, and match itself as a pattern.
        let is_plain = |c: char| c.is_alphanumeric() || "/.-_:".contains(c);
        let words: Vec<_> =
            objects.map(|id| id.to_string().replace(|c| !is_plain(c), "?")).collect();
        format!("# gitops-lint: accept {rule} {} -- why", words.join(" "))
    }

    fn parse(span: Span, previous: Option<&Comment>) -> Comment {
        let body = span.text().split_once(NAME).and_then(|(_, rest)| rest.strip_prefix(':'));
        let body = body.unwrap_or("");
        let body = body.split_once(" --").map_or(body, |(before, _reason)| before);
        let mut words = body.split([' ', '\t', ',']).filter(|word| !word.is_empty());
        let verb = words.next();
        let mut comment = Comment { span, reach: None, rules: Vec::new(), until: None };
        let mut objects = Vec::new();
        while let Some(word) = words.next() {
            let is_understood = match word {
                "until" => words
                    .next()
                    .and_then(|date| Some((date, day_number(date)?)))
                    .map(|day| comment.until = Some(day)),
                _ if word.contains(['/', '*']) => {
                    Glob::new(word, Dialect::Argo).ok().map(|glob| objects.push(glob))
                }
                _ => Some(span.source.span_of(word)).map(|rule| comment.rules.push(rule)),
            };
            if is_understood.is_none() {
                return comment;
            }
        }
        comment.reach = match (verb, objects.is_empty()) {
            _ if comment.rules.is_empty() => None,
            (Some("allow"), true) => {
                Some(Reach::Lines(match previous.and_then(|it| it.reach.as_ref()) {
                    // A run of comments shares its lines, which are looked for once.
                    Some(Reach::Lines(lines)) if span.start().line <= *lines.start() => {
                        lines.clone()
                    }
                    _ => lines_covered(span),
                }))
            }
            (Some("allow-file"), true) => Some(Reach::File),
            (Some("accept"), false) => Some(Reach::Objects(objects)),
            _ => None,
        };
        comment
    }

    /// What goes with one of its rules: a separator, or with the only rule the whole comment.
    pub fn removable(&self, index: usize) -> Span {
        let (rule, source) = (self.rules[index].range(), self.span.source);
        match (self.rules[..index].last(), self.rules.get(index + 1)) {
            (Some(previous), _) => source.span(previous.range().end..rule.end),
            (None, Some(next)) => source.span(rule.start..next.range().start),
            (None, None) => self.span,
        }
    }

    pub fn has_expired(&self) -> bool {
        let today =
            SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs() / 86_400);
        self.until.is_some_and(|(_, last)| last < today)
    }

    pub fn accepts(&self, object: Option<Id>) -> bool {
        let (Some(Reach::Objects(globs)), Some(id)) = (&self.reach, object) else { return false };
        globs.iter().any(|glob| glob.matches(&id.to_string()))
    }
}

/// Whether what follows the name is meant for the program, and is no prose about it.
fn is_addressed(rest: &str) -> bool {
    let rest = rest.trim_start_matches([' ', '\t', '-']);
    let word = rest.split(|c: char| !c.is_alphabetic()).next().unwrap_or("");
    rest.starts_with(':') || VERBS.contains(&word)
}

fn lines_covered(comment: Span) -> std::ops::RangeInclusive<usize> {
    let (source, own) = (comment.source, comment.start().line);
    let last = source.position(source.text.len()).line;
    let text = |line| &source.text[source.line(line)];
    let indent = |line| text(line).len() - text(line).trim_start().len();
    let is_content =
        |&line: &usize| !text(line).trim_start().starts_with('#') && !text(line).trim().is_empty();
    let target = (own..=last).find(is_content).unwrap_or(own);
    let header = text(target)
        .split(" #")
        .next()
        .unwrap_or("")
        .trim_end()
        .trim_end_matches(|c: char| "+-123456789".contains(c));
    let is_inside = |&line: &usize| {
        header.ends_with(['|', '>'])
            && (text(line).trim().is_empty() || indent(line) > indent(target))
    };
    target..=(target + 1..=last).take_while(is_inside).last().unwrap_or(target)
}

/// `YYYY-MM-DD` as days since 1970.
fn day_number(date: &str) -> Option<u64> {
    let parts: Vec<u64> = date.split('-').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let [year @ 1970..=9999, month @ 1..=12, day] = parts[..] else { return None };
    let is_leap = |year: u64| {
        year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400))
    };
    let lengths = [31, 28 + u64::from(is_leap(year)), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let (earlier, [length, ..]) = lengths.split_at(month as usize - 1) else { return None };
    let years: u64 = (1970..year).map(|year| 365 + u64::from(is_leap(year))).sum();
    (1..=*length).contains(&day).then(|| years + earlier.iter().sum::<u64>() + day - 1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_rules_date_and_reach() {
        let text = "# gitops-lint: allow a, b until 2024-03-01 -- until later\n# more\nrun: |\n  x\nnext: 1\n";
        let [comment] = &Comment::all_in(Source::new("", text))[..] else { panic!() };
        assert_eq!(comment.rules.iter().map(|rule| rule.text()).collect::<Vec<_>>(), ["a", "b"]);
        assert_eq!(comment.until, Some(("2024-03-01", 19_783)));
        assert!(matches!(&comment.reach, Some(Reach::Lines(lines)) if *lines == (3..=4)));
        assert_eq!(day_number("2023-02-29"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn rules_lie_inside_their_comment(text in r"(# gitops-lint:| allow| accept| until| --|2027-1-1|a/\[|é|[ ,#|\r\n])*") {
            for comment in Comment::all_in(Source::new("", &text)) {
                prop_assert!(comment.rules.iter().all(|rule| comment.span.contains(*rule)));
            }
        }
    }
}
