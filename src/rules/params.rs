//! Puts a rule's parameters in the place of their `$name`. `build.rs` uses this file too.

use std::collections::BTreeMap;

use serde_json::Value;

pub const KEYS_WITH_PARAMS: [&str; 5] = ["match", "forbid", "require", "check", "cases"];

pub fn fill_in(rule: &mut Value, params: &BTreeMap<String, Value>) {
    for key in KEYS_WITH_PARAMS {
        rule.get_mut(key).into_iter().for_each(|part| splice(part, false, params));
    }
}

pub fn leading_name(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(text.len())]
}

fn splice(value: &mut Value, is_path: bool, params: &BTreeMap<String, Value>) {
    match value {
        Value::String(text) if is_path => {
            let step = |piece: &str| {
                let name = leading_name(piece);
                let Some(keys) = params.get(name) else { return format!("${piece}") };
                let keys = keys.as_array().map_or(std::slice::from_ref(keys), Vec::as_slice);
                format!(
                    "{{{}}}{}",
                    keys.iter().map(|key| key.to_string()).collect::<Vec<_>>().join(","),
                    &piece[name.len()..]
                )
            };
            let mut pieces = text.split('$');
            *text = pieces.next().unwrap_or("").to_owned() + &pieces.map(step).collect::<String>();
        }
        Value::String(text) => {
            if let Some(given) = text.strip_prefix('$').and_then(|name| params.get(name)) {
                *value = given.clone();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| splice(item, is_path, params)),
        Value::Object(entries) => {
            entries.iter_mut().for_each(|(key, inner)| splice(inner, key == "path", params))
        }
        _ => {}
    }
}
