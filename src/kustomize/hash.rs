//! The suffix of a generated name: a digest of the object's data as Go writes it in JSON.

use std::sync::Mutex;

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::builder::lock;
use super::edit::written;
use super::render::write_json;
use crate::text::arena;
use crate::yaml::{Entry, Node};

/// The suffixes worked out so far. Overlays share a base's generated data, and so its suffix.
#[derive(Default)]
pub struct Suffixes(Mutex<FxHashMap<[Identity; 5], &'static str>>);

/// A scalar's text, or the address and size of a map's entries, which never change.
type Identity = (&'static str, usize, usize);

impl Suffixes {
    pub fn of(&self, object: &Node) -> &'static str {
        let identity = |node: &Node| {
            (
                written(node),
                node.entries().as_ptr().addr(),
                node.entries().len() + usize::from(node.is_map()),
            )
        };
        let key = ["kind", "data", "type", "stringData", "binaryData"]
            .map(|key| object.get(key).map(identity).unwrap_or_default());
        let known = lock(&self.0).get(&key).copied();
        known.unwrap_or_else(|| {
            let suffix = arena::text(&suffix(object));
            lock(&self.0).insert(key, suffix);
            suffix
        })
    }
}

fn suffix(object: &Node) -> String {
    let text = |text| Node::string(text, object.span);
    let field = |key| {
        let value =
            object.get(key).map(|value| if value.is_map() { *value } else { text(written(value)) });
        Entry::new(key, value.unwrap_or(text("")))
    };
    let is_secret = object.text_at("kind") == "Secret";
    // kustomize means to include the name, but looks it up by a path that finds nothing.
    let mut hashed = vec![field("kind"), Entry::new("name", text("")), field("data")];
    hashed.extend(is_secret.then(|| field("type")));
    hashed.extend(
        Some(field(if is_secret { "stringData" } else { "binaryData" }))
            .filter(|e| e.value.is_map()),
    );
    let mut json = String::new();
    write_json(&Node::map(&hashed, object.span), &mut json);
    // Hexadecimal, with the digits that could spell words swapped for consonants.
    let digit = |nibble: u8| char::from(b"gh2k456789mbcdtf"[usize::from(nibble)]);
    Sha256::digest(json)[..5].iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}
