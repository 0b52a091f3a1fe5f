//! The documents of a file that kustomize reads.
//!
//! It cuts the bytes at each line feed that `---` follows, and takes one document from each piece.

use encoding_rs::UTF_8;

use crate::text::arena;
use crate::yaml::Node;

/// Why kustomize passes over the document at `index`, if it does.
fn obstacle(documents: &[Node], index: usize) -> Option<&'static str> {
    let span = documents[index].span;
    let start = documents[..index].last().map_or(0, |earlier| earlier.span.range().start);
    let before = span.source.text.get(start..span.range().start)?;
    if span.source.encoding != UTF_8 {
        // An empty document counts too.
        let is_later = index > 0 || before.lines().filter(|it| it.starts_with("---")).count() > 1;
        return is_later.then_some("the file is saved as UTF-16");
    }
    if index == 0 || memchr::memmem::rfind(before.as_bytes(), b"\n---").is_some() {
        return None;
    }
    Some(match before.contains("\r---") {
        true => "the file's lines end in a carriage return alone",
        false => "no `---` line comes before it",
    })
}

/// The documents of a file that kustomize passes over in silence, each with the reason.
pub fn skipped_documents(documents: &[Node]) -> impl Iterator<Item = (&Node, &'static str)> {
    (0..documents.len()).filter_map(|index| Some((&documents[index], obstacle(documents, index)?)))
}

/// The others.
pub fn documents_read(documents: &'static [Node]) -> &'static [Node] {
    if skipped_documents(documents).next().is_none() {
        return documents;
    }
    let read = (0..documents.len()).filter(|&index| obstacle(documents, index).is_none());
    arena::slice(&read.map(|index| documents[index]).collect::<Vec<_>>())
}
