//! Parses a text once, however many files hold it.
//!
//! Repositories often keep a copy of a large manifest for each cluster. Giving its nodes the
//! places of another file is several times quicker than parsing that file.

use std::hash::BuildHasher;
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Entry, Node, Parsed, Value};
use crate::text::{Source, arena};

/// Below this, remembering a text costs more than its few copies save.
const MIN_BYTES: usize = 1024;

/// By the hash of their text.
static ORIGINALS: LazyLock<Mutex<FxHashMap<u64, (&'static Source, &'static Parsed)>>> =
    LazyLock::new(Mutex::default);

pub(super) fn parse_once(source: &'static Source, parse: impl FnOnce() -> Parsed) -> Parsed {
    if source.text.len() < MIN_BYTES {
        return parse();
    }
    let originals = || ORIGINALS.lock().unwrap_or_else(PoisonError::into_inner);
    let hash = FxBuildHasher.hash_one(source.text);
    let known = originals().get(&hash).copied();
    match known {
        Some((original, parsed)) if std::ptr::eq(original, source) => parsed.clone(),
        Some((original, parsed)) if original.text == source.text => {
            let documents = parsed.documents.iter().map(|node| moved(node, source)).collect();
            Parsed { documents, ..parsed.clone() }
        }
        _ => {
            let parsed = parse();
            // A copy would spell out what aliases share, and point at the original's faults.
            if parsed.error.is_none() && parsed.duplicates.is_empty() && !parsed.has_aliases {
                let kept = arena::value(parsed.clone());
                originals().insert(hash, (source, kept));
            }
            parsed
        }
    }
}

fn moved(node: &Node, source: &'static Source) -> Node {
    let value = match node.value {
        Value::Scalar(..) => node.value,
        Value::List(items) => Value::List(arena::collect(items.iter().map(|it| moved(it, source)))),
        Value::Map(entries) => Value::Map(arena::collect(entries.iter().map(|entry| Entry {
            key: entry.key,
            key_span: source.span(entry.key_span.range()),
            value: moved(&entry.value, source),
        }))),
    };
    Node { value, span: source.span(node.span.range()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_copy_has_its_own_places() {
        let text = format!("# {}\nlist:\n- key: value\n", "x".repeat(MIN_BYTES));
        for path in ["a.yaml", "b.yaml"] {
            let document = crate::yaml::parse(Source::new(path, &text)).documents[0];
            let entry = document.items_at("list")[0].entries()[0];
            assert_eq!(entry.span().to_string(), format!("{path}:3"));
            assert_eq!((entry.span().text(), document.span.path()), ("key: value", path));
        }
    }
}
