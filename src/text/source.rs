//! A file's text, and spans of it.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8};

use super::arena;

/// One version of one file.
pub struct Source {
    /// From the repository's root, with `/`.
    pub path: &'static str,
    /// Without a byte order mark; line ends are as saved.
    pub text: &'static str,
    /// As saved.
    pub bytes: &'static [u8],
    pub encoding: &'static Encoding,
    /// Some bytes were not valid in `encoding`.
    pub malformed: bool,
    /// This version is from the base commit and is not in the tree being checked.
    pub earlier: bool,
    line_starts: OnceLock<Vec<u32>>,
    /// How many characters start before each block.
    block_starts: OnceLock<Vec<usize>>,
}

/// Columns past this many bytes are looked up, so that a file on one line costs no more than others.
const BLOCK: usize = 1024;

impl Source {
    pub fn decode(path: &'static str, bytes: &'static [u8], earlier: bool) -> &'static Source {
        let (text, encoding, malformed) = UTF_8.decode(bytes);
        let text = match text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => text.leak(),
        };
        arena::credit(text.len());
        let (line_starts, block_starts) = Default::default();
        arena::value(Source {
            path,
            text,
            bytes,
            encoding,
            malformed,
            earlier,
            line_starts,
            block_starts,
        })
    }

    pub fn new(path: &str, text: &str) -> &'static Source {
        Source::decode(arena::text(path), arena::slice(text.as_bytes()), false)
    }

    pub fn span(&'static self, range: Range<usize>) -> Span {
        Span { source: self, start: range.start as u32, end: range.end as u32 }
    }

    /// The span of `part`, which is a slice of this source's text.
    pub fn span_of(&'static self, part: &str) -> Span {
        self.span(range_in(self.text, part))
    }

    /// For what concerns the file as a whole.
    pub fn start(&'static self) -> Span {
        self.span(0..0)
    }

    pub fn position(&self, offset: usize) -> Position {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start as usize <= offset);
        let (start, offset) = (starts[line - 1] as usize, offset.min(self.text.len()));
        let before = match offset - start {
            ..BLOCK => count_characters(&self.text.as_bytes()[start..offset]),
            _ => self.characters_before(offset) - self.characters_before(start),
        };
        Position { line, column: before + 1 }
    }

    fn characters_before(&self, offset: usize) -> usize {
        let bytes = self.text.as_bytes();
        let blocks = self.block_starts.get_or_init(|| {
            let ends = bytes.chunks(BLOCK).scan(0, |sum, block| {
                *sum += count_characters(block);
                Some(*sum)
            });
            std::iter::once(0).chain(ends).collect()
        });
        blocks[offset / BLOCK] + count_characters(&bytes[offset / BLOCK * BLOCK..offset])
    }

    /// The bytes of a line, counted from 1, without its line end.
    pub fn line(&self, line: usize) -> Range<usize> {
        let starts = self.line_starts();
        let start_of = |index: usize| starts.get(index).map_or(self.text.len(), |&at| at as usize);
        let start = start_of(line - 1);
        start..start + self.text[start..start_of(line)].trim_end_matches(['\r', '\n']).len()
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
                .filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            std::iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }
}

/// Counts the bytes that do not continue a character.
fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

/// Where `part`, which is a slice of `whole`, lies in it.
pub fn range_in(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// Both count from 1; columns count Unicode code points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Where something was typed. Spans are equal when they cover the same bytes of the same version.
#[derive(Clone, Copy)]
pub struct Span {
    pub source: &'static Source,
    start: u32,
    end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn path(self) -> &'static str {
        self.source.path
    }

    pub fn text(self) -> &'static str {
        &self.source.text[self.range()]
    }

    pub fn start(self) -> Position {
        self.source.position(self.start as usize)
    }

    pub fn end(self) -> Position {
        self.source.position(self.end as usize)
    }

    pub fn contains(self, inner: Span) -> bool {
        self.same_source(inner) && self.start <= inner.start && inner.end <= self.end
    }

    pub fn same_source(self, other: Span) -> bool {
        std::ptr::eq(self.source, other.source)
    }

    /// Only the part on the first line.
    pub fn first_line(self) -> Span {
        let text = self.text().as_bytes();
        let length = memchr::memchr2(b'\r', b'\n', text).unwrap_or(text.len());
        Span { end: self.start + length as u32, ..self }
    }

    /// For sorting by file, then by place.
    pub fn order(self) -> (&'static str, u32, u32) {
        (self.source.path, self.start, self.end)
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Span) -> bool {
        self.same_source(*other) && (self.start, self.end) == (other.start, other.end)
    }
}

impl Eq for Span {}

impl Hash for Span {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.source), self.start, self.end).hash(state);
    }
}

impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.path(), self.start().line)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{self}:{}", self.start().column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_code_points_under_any_line_end() {
        for end in ["\n", "\r\n", "\r"] {
            let source = Source::new("a", &format!("x{end}é: y{end}"));
            let at = source.text.find('y').unwrap();
            assert_eq!(source.position(at), Position { line: 2, column: 4 });
            assert_eq!(&source.text[source.line(2)], "é: y");
        }
    }

    #[test]
    fn columns_hold_on_a_long_line() {
        let source = Source::new("a", &format!("é\n{}", "é".repeat(3000)));
        assert_eq!(source.position(source.text.len()), Position { line: 2, column: 3001 });
    }

    #[test]
    fn byte_order_marks_choose_the_encoding() {
        assert_eq!(Source::decode("a", b"\xff\xfea\0:\0", false).text, "a:");
        assert_eq!(Source::decode("a", b"\xef\xbb\xbfa:", false).text, "a:");
        assert!(Source::decode("a", b"caf\xe9", false).malformed);
    }
}
