//! Writes objects as `kustomize build` prints them, and nodes as Go writes them in JSON.

use std::fmt::Write;
use std::sync::LazyLock;

use super::Build;
use super::edit::written;
use super::reprint::{looks_like_date, reprinted};
use super::resource::Gvk;
use crate::kube::Object;
use crate::yaml::{self, Entry, Node, Reader, Type, Value};

/// The objects as YAML documents, in kustomize's order and with their keys sorted.
pub fn render(build: &Build) -> String {
    let mut objects: Vec<&Object> = build.objects.iter().collect();
    if build.order.is_none_or(|options| options.text_at("order") != "fifo") {
        let kinds = build.order.and_then(|options| options.get("legacySortOptions"));
        objects.sort_by_cached_key(|Object { node, id, .. }| {
            (
                kind_order(&Gvk::of_object(node), kinds),
                format!("{}|{}", or_last(id.namespace), id.name),
            )
        });
    }
    objects.iter().map(|object| to_yaml(&object.node)).collect::<Vec<_>>().join("---\n")
}

fn or_last(text: &str) -> &str {
    if text.is_empty() { "~" } else { text }
}

/// A key that sorts kinds as kustomize does, by its own list or by `custom`.
pub(super) fn kind_order(gvk: &Gvk, custom: Option<&Node>) -> (isize, String) {
    static ORDER: LazyLock<Node> = LazyLock::new(|| yaml::table(include_str!("data/order.yaml")));
    let [first, last] =
        ["orderFirst", "orderLast"].map(|key| custom.unwrap_or(&ORDER).items_at(key));
    let place = |kinds: &[Node]| {
        kinds.iter().position(|kind| written(kind) == gvk.kind).map(|at| at as isize)
    };
    let rank = place(last).map(|at| at + 1).or(place(first).map(|at| at - first.len() as isize));
    let is_namespace = gvk.kind == "Namespace" && gvk.group.is_empty();
    let name = if is_namespace {
        String::new()
    } else {
        [gvk.group, gvk.version, gvk.kind].map(or_last).join("_")
    };
    (rank.unwrap_or(0), name)
}

pub(super) fn to_yaml(node: &Node) -> String {
    let mut out = String::new();
    write_yaml(node, 0, false, &mut out);
    out
}

fn sorted(entries: &[Entry]) -> Vec<&Entry> {
    let mut entries: Vec<_> = entries.iter().collect();
    entries.sort_unstable_by_key(|entry| entry.key);
    entries
}

/// Writes from the present column, which is `indent`, to the end of a line.
fn write_yaml(node: &Node, indent: usize, in_flow: bool, out: &mut String) {
    let pad = |out: &mut String, width| out.extend(std::iter::repeat_n(' ', width));
    let in_flow = in_flow
        || !matches!(node.value, Value::Scalar(..)) && node.span.text().starts_with(['{', '[']);
    // Inside braces, kustomize quotes a time before it reads it again.
    let again = reprinted(node).filter(|_| !(in_flow && written(node).contains(':')));
    let node = again.as_ref().unwrap_or(node);
    match node.value {
        Value::Map([]) => out.push_str("{}\n"),
        Value::List([]) => out.push_str("[]\n"),
        Value::Map(entries) => {
            for (at, Entry { key, value, .. }) in sorted(entries).into_iter().enumerate() {
                pad(out, if at == 0 { 0 } else { indent });
                write_one_line(key, out);
                let below = if value.is_list() { indent } else { indent + 2 };
                if value.entries().is_empty() && value.items().is_empty() {
                    out.push_str(": ");
                } else {
                    out.push_str(":\n");
                    pad(out, below);
                }
                write_yaml(value, below, in_flow, out);
            }
        }
        Value::List(items) => {
            for (at, item) in items.iter().enumerate() {
                pad(out, if at == 0 { 0 } else { indent });
                out.push_str("- ");
                write_yaml(item, indent + 2, in_flow, out);
            }
        }
        Value::Scalar(text, _) if fits_block(text) => {
            let body = text.strip_suffix('\n');
            out.push_str(
                body.map_or("|-\n", |body| if body.ends_with('\n') { "|+\n" } else { "|\n" }),
            );
            for line in body.unwrap_or(text).split('\n') {
                pad(out, if line.is_empty() { 0 } else { indent });
                out.extend([line, "\n"]);
            }
        }
        Value::Scalar(text, _) => {
            match non_string(node) {
                Some(value) => out.push_str(&value),
                None => write_one_line(text, out),
            }
            out.push('\n');
        }
    }
}

fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn fits_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with(char::is_whitespace)
        && !text.contains(" \n")
        && !text.ends_with(' ')
        && !text.contains(|c| needs_escape(c) && c != '\n' && c != '\t')
}

/// Whether a YAML 1.1 reader might take the plain text for something other than a string.
fn is_ambiguous(text: &'_ str) -> bool {
    const WORDS: [&str; 15] = [
        "", "~", "=", "<<", "null", "true", "false", "y", "n", "yes", "no", "on", "off", ".inf",
        ".nan",
    ];
    let unsigned = text.trim_start_matches(['+', '-']);
    let is_numeral = unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && (unsigned.chars().all(|c| c.is_ascii_digit() || "._:eE+-".contains(c))
            && text.matches('.').count() < 2
            || ["0x", "0o", "0b"]
                .iter()
                .any(|radix| unsigned.to_ascii_lowercase().starts_with(radix)));
    is_numeral
        || looks_like_date(text)
        || WORDS.iter().any(|word| unsigned.eq_ignore_ascii_case(word))
}

fn write_one_line(text: &str, out: &mut String) {
    let is_plain = !is_ambiguous(text)
        && !text.starts_with(|c: char| "?:,[]{}#&*!|>'\"%@` ".contains(c))
        && !["- ", "---", "..."].iter().any(|start| text.starts_with(start))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && !text.contains(needs_escape);
    if is_plain { out.push_str(text) } else { write_quoted(text, needs_escape, out) }
}

/// A double-quoted string, which is both JSON and YAML.
fn write_quoted(text: &str, is_escaped: impl Fn(char) -> bool, out: &mut String) {
    out.push('"');
    let mut written_to = 0;
    for (at, c) in text.char_indices().filter(|&(_, c)| c == '"' || c == '\\' || is_escaped(c)) {
        out.push_str(&text[written_to..at]);
        written_to = at + c.len_utf8();
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            _ => _ = write!(out, "\\u{:04x}", u32::from(c)),
        }
    }
    out.extend([&text[written_to..], "\""]);
}

/// A null, boolean or number as kustomize prints it.
pub(super) fn non_string(node: &Node) -> Option<String> {
    match node.type_for(Reader::Kustomize) {
        Type::Null => Some("null".into()),
        Type::Boolean => node.boolean().map(|boolean| boolean.to_string()),
        Type::Number => {
            node.integer().map(|integer| integer.to_string()).or(node.number().map(float))
        }
        _ => None,
    }
}

fn float(number: f64) -> String {
    let scientific = format!("{number:e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or(0);
    if (-4..6).contains(&exponent) || number.fract() == 0.0 && number.abs() < u64::MAX as f64 {
        return number.to_string();
    }
    format!("{digits}e{exponent:+03}")
}

pub(super) fn write_json(node: &Node, out: &mut String) {
    write_json_at(node, None, out);
}

/// With `depth`, each item is on a line of its own, indented by two spaces a level.
pub(super) fn write_json_at(node: &Node, depth: Option<usize>, out: &mut String) {
    let is_escaped = |c| matches!(c, ..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}');
    let (brackets, items): (_, Vec<_>) = match node.value {
        Value::Scalar(text, _) => {
            return match non_string(node) {
                Some(value) => out.push_str(&value),
                None => write_quoted(text, is_escaped, out),
            };
        }
        Value::List(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
        Value::Map(entries) => {
            (['{', '}'], sorted(entries).iter().map(|e| (Some(e.key), &e.value)).collect())
        }
    };
    let new_line = |out: &mut String, deeper| {
        depth.into_iter().for_each(|depth| out.extend(["\n", &"  ".repeat(depth + deeper)]));
    };
    out.push(brackets[0]);
    for (at, (key, value)) in items.iter().enumerate() {
        out.push_str(if at == 0 { "" } else { "," });
        new_line(out, 1);
        if let Some(key) = key {
            write_quoted(key, is_escaped, out);
            out.push_str(if depth.is_some() { ": " } else { ":" });
        }
        write_json_at(value, depth.map(|depth| depth + 1), out);
    }
    if !items.is_empty() {
        new_line(out, 0);
    }
    out.push(brackets[1]);
}
