//! The lines of `.sourceignore` files and of a source's `spec.ignore`.

use crate::glob::IgnorePattern;
use crate::kube::Object;
use crate::repo::{FileKind, Snapshot};
use crate::text::{Span, range_in};

const MARK: &str = "\u{feff}";

#[derive(Clone)]
pub struct IgnoreLine {
    pub pattern: IgnorePattern,
    pub text: &'static str,
    /// The folder that it is scoped to.
    pub folder: &'static str,
    pub span: Span,
    /// Flux reads bytes: a byte order mark or UTF-16 makes it another pattern, which matches nothing.
    pub is_garbled: bool,
}

/// The lines of every `.sourceignore`, in rising priority.
pub fn sourceignore_lines(snapshot: &Snapshot) -> Vec<IgnoreLine> {
    let files = snapshot
        .files()
        .iter()
        .filter(|file| file.kind == FileKind::Regular && file.path.ends_with(".sourceignore"));
    let mut files: Vec<_> = files.filter(|file| file.name() == ".sourceignore").collect();
    files.sort_by_key(|file| file.folder().split('/').collect::<Vec<_>>());
    let sources = files.into_iter().filter_map(|file| Some((file.folder(), file.source().ok()?)));
    sources
        .flat_map(|(folder, source)| {
            let garbled = match source.encoding {
                encoding if encoding != encoding_rs::UTF_8 => usize::MAX,
                _ => usize::from(source.bytes.starts_with(MARK.as_bytes())),
            };
            lines(source.text, folder, garbled, move |line| source.span_of(line))
        })
        .collect()
}

pub fn spec_ignore_lines(source: &Object, root: &'static str) -> Vec<IgnoreLine> {
    let Some(node) = source.node.at("spec.ignore") else { return Vec::new() };
    let (text, locate) = (node.text().unwrap_or(""), node.locator());
    lines(text, root, 0, |line| locate(range_in(text, line))).collect()
}

/// The first `garbled` lines are not read as they look.
fn lines(
    text: &'static str,
    folder: &'static str,
    garbled: usize,
    locate: impl Fn(&str) -> Span,
) -> impl Iterator<Item = IgnoreLine> {
    text.lines().enumerate().filter_map(move |(index, line)| {
        let is_garbled = index < garbled;
        let pattern =
            IgnorePattern::parse(&[if is_garbled { MARK } else { "" }, line].concat(), folder)?;
        Some(IgnoreLine {
            pattern,
            text: line.trim_end(),
            folder,
            span: locate(line.trim_end()),
            is_garbled,
        })
    })
}
