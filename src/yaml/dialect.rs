//! Where go-yaml, which Kubernetes' tools use, parts from the specification that our parser follows.

use granit_parser::ErrorKind;

/// Stands for `\'`, which only go-yaml knows: an escape of the same length that nobody uses.
const QUOTE_ESCAPE: (&str, char) = ("\\P", '\u{2029}');
/// The tools cut a file at each `---` before they parse it, so these are no errors for them.
const AFTER_SEPARATOR: [&str; 2] = ["#", "\n\u{feff}"];

/// The text with what go-yaml accepts at an error spelt as our parser wants it. No offset moves.
pub(super) fn respell(text: &str, error: &ErrorKind, at: usize, in_flow: bool) -> Option<String> {
    let rest = text.get(at..)?;
    let (at, new) = match error {
        ErrorKind::CommentNotSeparated => (at, blank_line(rest)),
        ErrorKind::PlainScalarStartsWithDashFlowIndicator => (at, "_".into()),
        ErrorKind::TabInBlockIndentation if in_flow => {
            let start = text[..at].trim_end_matches([' ', '\t']).len();
            (start, " ".repeat(at - start))
        }
        ErrorKind::UnknownQuotedScalarEscape => {
            // The error is at the start of the scalar, and an escaped backslash escapes nothing.
            (at + rest.replace("\\\\", "  ").find("\\'")?, QUOTE_ESCAPE.0.into())
        }
        // go-yaml ends an alias at a colon. The builder looks up what then reads as a plain key.
        _ if is_alias_as_key(rest) => (at, "_".into()),
        // It also takes a block scalar's header from the line after its key, unindented.
        _ if rest.starts_with(['|', '>']) => {
            let before = text[..at].trim_end();
            let key = before.rsplit(['\r', '\n']).next()?;
            let is_open = key.ends_with(':') && !key.contains('#');
            (before.len(), is_open.then(|| " ".repeat(at - before.len()))?)
        }
        _ => return None,
    };
    Some([&text[..at], &new, text.get(at + new.len()..)?].concat()).filter(|new| new != text)
}

fn is_alias_as_key(rest: &str) -> bool {
    let word = rest.split(char::is_whitespace).next().unwrap_or("");
    let name = word.strip_prefix('*').and_then(|it| it.strip_suffix(':'));
    name.is_some_and(|name| !name.is_empty() && is_anchor_name(name))
}

/// Where the last anchor of this name in `text` ends.
pub(super) fn last_anchor(text: &str, name: &str) -> Option<usize> {
    let anchor = format!("&{name}");
    let mut ends = text.rmatch_indices(&anchor).map(|(at, _)| at + anchor.len());
    ends.find(|&end| text[end..].starts_with(char::is_whitespace))
}

/// Likewise for what stands straight after a `---`.
pub(super) fn respell_separators(text: &str) -> Option<String> {
    let mut respelt: Option<String> = None;
    for start in memchr::memmem::find_iter(text.as_bytes(), "\n---") {
        let rest = text[start + 4..].trim_start_matches('\r');
        let new = match AFTER_SEPARATOR.map(|odd| rest.starts_with(odd)) {
            [true, _] => blank_line(rest),
            [_, true] => "\n".repeat(AFTER_SEPARATOR[1].len()),
            _ => continue,
        };
        let at = text.len() - rest.len();
        respelt.get_or_insert_with(|| text.into()).replace_range(at..at + new.len(), &new);
    }
    respelt
}

fn blank_line(rest: &str) -> String {
    " ".repeat(rest.find(['\r', '\n']).unwrap_or(rest.len()))
}

/// What a scalar of a respelt text stands for, if that is something else.
pub(super) fn restore(value: &str, typed: &str) -> Option<String> {
    match typed {
        "-" => Some(typed.into()),
        _ => typed.contains("\\'").then(|| value.replace(QUOTE_ESCAPE.1, "'")),
    }
}

/// The offset of a tab that go-yaml refuses in the space between two tokens of a block.
pub(super) fn stray_tab(gap: &str) -> Option<usize> {
    // It passes over any blanks between comments.
    let before_comments = gap.split('#').next()?;
    before_comments.find("\n\t").map(|at| at + 1)
}

pub(super) fn is_anchor_name(name: &str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::text::Source;
    use crate::yaml::{Parsed, parse};

    fn parsed(text: &str) -> Parsed {
        parse(Source::new("a.yaml", text))
    }

    #[test]
    fn accepts_what_go_yaml_accepts() {
        for (text, value) in [
            ("a: \"x\"#é\nb: [1]#c", json!("x")),
            ("a: |#c\n  x\n", json!("x\n")),
            ("a: [-f, -]", json!(["-f", "-"])),
            ("a:\n- [\n\tx,\n\t\ty\n]", json!([["x", "y"]])),
            (r#"a: "\\'x\'\'""#, json!("\\'x''")),
            ("b: 1\n---# c\na: 1", json!(1)),
            ("b: 1\r\n---\r\n\u{feff}a: 1", json!(1)),
            ("a: [!!int '1', !custom 1, !!str 1]", json!([1, "1", "1"])),
            ("b: &c a\n*c: 1", json!(1)),
            ("b: [&c d, &cc e]\na:\n  *c:\n    {*cc: 1}\n  *cc: 2", json!({"d": {"e": 1}, "e": 2})),
            ("a:\r\n|\r\n  x\r\nb: 1", json!("x\n")),
            ("a:\n- b:\n  >-\n    x", json!([{"b": "x"}])),
            ("b: &b {c: 1}\na: {!!merge <<: *b}", json!({"c": 1})),
            ("a: |\n  x\n  \t\n# c\n\t# d\n", json!("x\n\t\n")),
        ] {
            let parsed = parsed(text);
            assert!(parsed.error.is_none(), "{text}: {:?}", parsed.error);
            assert_eq!(json!(parsed.documents.last().unwrap().get("a")), value, "{text}");
        }
    }

    #[test]
    fn refuses_what_go_yaml_refuses() {
        for text in [
            "a: 1\n\t\nb: 2",
            "a: 1\n\t# c\n",
            "a:\n\tb: 1",
            "a: &x 1\n--- {b: *x}",
            "a:\n  [http://x?y]",
            "a: 1\n*b: 1",
            "a: &x.y 1\nb: *x.y",
            "\na: \"\\d\"\nb: \"\\'\"",
        ] {
            assert_eq!(parsed(text).error.map(|error| error.span.start().line), Some(2), "{text}");
        }
        assert_eq!(parsed("<<: {a: 1}\n<<: {b: 1}").duplicates.len(), 1);
    }
}
