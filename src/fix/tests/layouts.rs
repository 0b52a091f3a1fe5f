//! Types random data in random layouts, fixes it, and compares the result with the fixed data.

use proptest::prelude::*;
use proptest::test_runner::TestRng;
use serde_json::{Map, Value, json};

use super::*;
use crate::text::arena;

/// Each leaf says what is to happen to it.
const LEAVES: [&str; 6] = ["keep", "keep", "keep", "remove", "replace", "rename"];
const NEW: &str = "it's \"né\": #1";

struct Typist {
    rng: TestRng,
    serial: usize,
}

impl Typist {
    fn pick(&mut self, count: u32) -> usize {
        (self.rng.next_u32() % count) as usize
    }

    fn name(&mut self, stem: &str) -> String {
        self.serial += 1;
        format!("{stem}{}", self.serial)
    }

    fn data(&mut self, depth: usize) -> Value {
        let size = 1 + self.pick(3);
        match self.pick(if depth == 0 { 1 } else { 5 }) {
            0 | 1 => {
                let leaf = LEAVES[self.pick(6)];
                self.name(leaf).into()
            }
            2 => (0..size).map(|_| self.data(depth - 1)).collect(),
            _ => (0..size).map(|_| (self.name("k"), self.data(depth - 1))).collect(),
        }
    }

    fn scalar(&mut self, text: &str) -> String {
        let quote = ["", "", "'", "\""][self.pick(4)];
        [quote, text, quote].concat()
    }

    fn flow(&mut self, data: &Value, gap: &str) -> String {
        let (brackets, parts): (_, Vec<_>) = match data {
            Value::Array(items) => {
                (["[", "]"], items.iter().map(|it| self.flow(it, gap)).collect())
            }
            Value::Object(map) => {
                let entry = |(key, it): (&String, _)| self.scalar(key) + ": " + &self.flow(it, gap);
                (["{", "}"], map.iter().map(entry).collect())
            }
            _ => return self.scalar(data.as_str().unwrap()),
        };
        let pad = ["", gap][self.pick(2)];
        [brackets[0], pad, &parts.join(&format!(",{gap}")), pad, brackets[1]].concat()
    }

    fn block(&mut self, data: &Value, indent: usize) -> String {
        let children: Vec<_> = match data {
            Value::Object(map) => {
                map.iter().map(|(key, it)| (self.scalar(key) + ":", it)).collect()
            }
            _ => data.as_array().unwrap().iter().map(|it| ("-".to_owned(), it)).collect(),
        };
        let (margin, mut text) = (" ".repeat(indent), String::new());
        for (head, child) in children {
            match self.pick(8) {
                0 => text += &format!("{margin}# {}\n", self.name("note")),
                1 => text += "\n",
                _ => {}
            }
            let comment = ["", "", " # beside"][self.pick(3)];
            let body = match self.pick(if child.is_string() { 1 } else { 7 }) {
                0 => format!(" {}{comment}\n", self.flow(child, " ")),
                1 => format!(" {}{comment}\n", self.flow(child, &format!("\n{margin}  "))),
                2 | 3 if head == "-" => {
                    let lines = self.block(child, indent + 2);
                    format!(" {}", lines.trim_start_matches(' '))
                }
                2 if child.is_array() => format!("{comment}\n{}", self.block(child, indent)),
                step => format!("{comment}\n{}", self.block(child, indent + step - 1)),
            };
            text.extend([&margin, &head, &body].map(String::as_str));
        }
        text
    }

    /// The data under `patch` is typed inside a scalar.
    fn file(&mut self, data: &Value, patch: &Value) -> String {
        let patch = match self.pick(4) {
            0 => format!("{}\n", Value::from(self.block(patch, 0).replace("# note", "# "))),
            1 => format!("'{}'\n", self.flow(patch, " ").replace('\'', "''")),
            style => format!(
                "|{}\n{}",
                ["", "-"][style - 2],
                "    # top\n".to_owned() + &self.block(patch, 4)
            ),
        };
        format!("{}patch: {patch}end: keep\n", self.block(data, 0))
    }
}

fn fixes_in(node: &Node, key: Option<Span>, fixes: &mut Vec<Fix>) {
    node.items().iter().for_each(|item| fixes_in(item, None, fixes));
    for entry in node.entries() {
        fixes_in(&opened(entry.key, &entry.value), Some(entry.key_span), fixes);
    }
    let text = node.text().unwrap_or("");
    fixes.extend(match (text.trim_end_matches(char::is_numeric), key) {
        ("remove", Some(key)) if text.ends_with(['1', '3', '5']) => {
            Some(fix(key, Edit::RemoveField))
        }
        ("remove", _) => Some(fix(node.span, Edit::RemoveField)),
        ("replace", _) => Some(fix(node.span, Edit::Replace(NEW.into()))),
        ("rename", Some(key)) => Some(fix(key, Edit::RenameKey(text.into()))),
        _ => None,
    });
}

/// `None` if nothing is left. A list under a key stays even when empty.
fn fixed(data: &Value) -> Option<Value> {
    let entry = |(key, old): (&String, &Value)| {
        let key = old.as_str().filter(|text| text.starts_with("rename")).unwrap_or(key);
        let stays = old.is_array().then(|| json!([]));
        Some((key.to_owned(), fixed(old).or(stays)?))
    };
    let result: Value = match data {
        Value::String(text) if text.starts_with("remove") => return None,
        Value::String(text) if text.starts_with("replace") => NEW.into(),
        Value::Array(items) => items.iter().filter_map(fixed).collect(),
        Value::Object(map) => map.iter().filter_map(entry).collect::<Map<_, _>>().into(),
        _ => data.clone(),
    };
    (result != json!([]) && result != json!({})).then_some(result)
}

/// Another parser than the fixer's own.
fn read(text: &str) -> Value {
    let mut data: Value = serde_yaml::from_str(text).unwrap();
    data["patch"] = serde_yaml::from_str(data["patch"].as_str().unwrap()).unwrap();
    data
}

fn spans_in(node: &Node, spans: &mut Vec<Span>) {
    spans.push(node.span);
    node.items().iter().for_each(|item| spans_in(item, spans));
    for entry in node.entries() {
        spans.push(entry.key_span);
        spans_in(&entry.value, spans);
    }
    if node.text().is_some() {
        let inside = yaml::parse_inside(node).documents;
        inside.iter().filter(|it| it.is_map() || it.is_list()).for_each(|it| spans_in(it, spans));
    }
}

fn encode(text: &str, encoding: usize) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match encoding {
        0 => marked.into_bytes(),
        1 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_edit_of_any_text_leaves_it_parsing(
        text in r#"(a: |b:|- |é|\n|\n  |\r| |\? |&x |\*x|<<: |!!str |[\[\]{},'"|>#]|\\n|patch: |---\n){1,14}"#,
        picks in prop::collection::vec((0..20usize, 0..3usize, 0..6usize), 1..12),
    ) {
        let source = Source::new("a.yaml", &text);
        let mut spans = vec![source.start()];
        yaml::parse(source).documents.iter().for_each(|it| spans_in(it, &mut spans));
        let edits = [
            Edit::RemoveField,
            Edit::RemovePattern,
            Edit::RenameKey("b".into()),
            Edit::Replace(NEW.into()),
            Edit::ReplaceUnquoted("1".into()),
            Edit::Quote,
        ];
        let fixes = picks.into_iter().map(|(span, shift, edit)| {
            let Range { start, end } = spans[span % spans.len()].range();
            let start = Some(start + shift / 2).filter(|&at| text.get(at..end).is_some()).unwrap_or(start);
            fix(source.span(start..end), edits[edit].clone())
        });
        for file in plan(&fixes.collect::<Vec<_>>()).files {
            prop_assert!(yaml::parse(Source::new("", &file.text)).error.is_none());
            prop_assert!(!file.diff().is_empty());
        }
    }

    #[test]
    fn only_the_intended_data_and_lines_change(
        rng in Just(()).prop_perturb(|(), rng| rng),
        line_end in "\n|\r\n",
        encoding in 0..6usize,
    ) {
        let mut typist = Typist { rng, serial: 0 };
        let data = json!({"a": typist.data(3), "b": typist.data(3), "c": "replace"});
        let patch = json!({"d": typist.data(3), "kind": "keep", "e": typist.data(2)});
        let text = typist.file(&data, &patch).replace('\n', &line_end);
        let source = Source::decode("a.yaml", arena::slice(&encode(&text, encoding)), false);
        let mut fixes = Vec::new();
        fixes_in(&yaml::parse(source).documents[0], None, &mut fixes);

        let plan = plan(&fixes);
        prop_assert!(plan.skipped.is_empty(), "{text}\n{:?}", plan.skipped);
        let result = &plan.files[0];
        prop_assert_eq!(Some(read(&result.text)), fixed(&read(&text)), "{}", text);
        prop_assert_eq!(result.bytes(), encode(&result.text, encoding));

        // Comment lines stay, in order, as do kept values that share no line and need no comma.
        let mut new_lines = result.text.split_inclusive('\n');
        let mut previous = "";
        for line in text.split_inclusive('\n') {
            let is_note = line.trim_start().starts_with("# note");
            let is_kept = line.contains("keep") && !line.contains([',', '[', '{', '\\']);
            if is_note || (is_kept && !line.contains("re") && !previous.contains("remove")) {
                let is_same = |new: &str| new == line || (!is_note && new.replace('-', " ") == line.replace('-', " "));
                prop_assert!(new_lines.any(is_same), "{line}\n{text}\n{}", result.text);
            }
            previous = line;
        }
    }
}
