//! A fix as a unified diff. The splices already say what changed, so nothing is searched for.

use std::ops::Range;

use super::{FixedFile, splice};
use crate::kube::Secrets;

const CONTEXT: usize = 3;

/// Whole lines, counted from 0, and the text that takes their place.
struct Change {
    lines: Range<usize>,
    new: String,
}

impl FixedFile {
    /// For `git apply`. No line with a Secret's value is shown: context stops short of it, and a
    /// change to it is only mentioned, above the header.
    pub fn diff(&self) -> String {
        let text = self.source.text;
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let starts: Vec<_> = lines.iter().map(|it| self.source.span_of(it).range().start).collect();
        let line_of = |at: usize| starts.partition_point(|&start| start <= at).saturating_sub(1);
        let mut is_secret = vec![false; lines.len()];
        for range in Secrets::default().of(self.source) {
            is_secret[line_of(range.start)..=line_of(range.end - 1)].fill(true);
        }
        let is_open = |lines: Range<usize>| !is_secret[lines].contains(&true);
        let (shown, hidden): (Vec<_>, Vec<_>) =
            self.changes(&starts, line_of).into_iter().partition(|it| is_open(it.lines.clone()));

        let mut diff = String::new();
        for change in hidden {
            let (path, line) = (self.source.path.escape_debug(), change.lines.start + 1);
            diff += &format!("# {path}:{line}: a change to a Secret's values is not shown\n");
        }
        if !shown.is_empty() {
            diff += &format!("--- {}\n+++ {}\n", self.header_path('a'), self.header_path('b'));
        }
        let mark = str::from_utf8(self.byte_order_mark()).unwrap_or("");
        let mut growth = 0;
        let are_near = |a: &Change, b: &Change| {
            b.lines.start - a.lines.end <= 2 * CONTEXT && is_open(a.lines.end..b.lines.start)
        };
        for hunk in shown.chunk_by(are_near) {
            let (first, last) = (hunk[0].lines.start, hunk[hunk.len() - 1].lines.end);
            let context = |lines: &mut dyn Iterator<Item = &bool>| {
                lines.take(CONTEXT).take_while(|is_secret| !**is_secret).count()
            };
            let start = first - context(&mut is_secret[..first].iter().rev());
            let end = last + context(&mut is_secret[last..].iter());
            let mut body = Vec::new();
            let mut at = start;
            for change in hunk {
                body.extend(lines[at..change.lines.start].iter().map(|line| (' ', *line)));
                body.extend(lines[change.lines.clone()].iter().map(|line| ('-', *line)));
                body.extend(change.new.split_inclusive('\n').map(|line| ('+', line)));
                at = change.lines.end;
            }
            body.extend(lines[at..end].iter().map(|line| (' ', *line)));
            let new_start = start.saturating_add_signed(growth);
            let new_count = body.iter().filter(|(sign, _)| *sign != '-').count();
            growth += new_count as isize - (end - start) as isize;
            let new_line = new_start + usize::from(new_count > 0);
            diff += &format!("@@ -{},{} +{new_line},{new_count} @@\n", start + 1, end - start);
            write_lines(&mut diff, body, if start == 0 { mark } else { "" });
        }
        diff
    }

    fn changes(&self, starts: &[usize], line_of: impl Fn(usize) -> usize) -> Vec<Change> {
        let text = self.source.text;
        let lines_of = |splice: &splice::Splice| {
            let Range { start, end } = splice.range;
            let ends_line = start < end && text[..end].ends_with('\n');
            let is_whole = ends_line && splice.text.is_empty() && starts[line_of(start)] == start;
            line_of(start)..line_of(if is_whole { end - 1 } else { end }) + 1
        };
        let groups = self.splices.chunk_by(|a, b| lines_of(b).start <= lines_of(a).end);
        let change = |group: &[splice::Splice]| {
            let lines = lines_of(&group[0]).start..lines_of(&group[group.len() - 1]).end;
            let bytes = starts[lines.start]..starts.get(lines.end).copied().unwrap_or(text.len());
            Change { lines, new: splice::apply(text, bytes, group) }
        };
        groups.map(change).collect()
    }

    /// Quoted as git does.
    fn header_path(&self, side: char) -> String {
        let path = self.source.path;
        let is_odd = |c: char| c.is_control() || matches!(c, '"' | '\\');
        if !path.contains(is_odd) {
            return format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" });
        }
        let escaped: String = path.bytes().map(|byte| format!("\\{byte:03o}")).collect();
        format!("\"{side}/{escaped}\"")
    }
}

/// `mark` is a byte order mark that belongs before the first line of each side.
fn write_lines(diff: &mut String, body: Vec<(char, &str)>, mark: &str) {
    let (mut old_mark, mut new_mark) = (mark, mark);
    let mut write = |sign: char, mark: &str, line: &str| {
        diff.push(sign);
        diff.extend([mark, line]);
        if !line.ends_with('\n') {
            diff.push_str("\n\\ No newline at end of file\n");
        }
    };
    for (sign, line) in body {
        if sign == ' ' && old_mark == new_mark {
            write(' ', old_mark, line);
            (old_mark, new_mark) = ("", "");
            continue;
        }
        for (side, mark) in [('-', &mut old_mark), ('+', &mut new_mark)] {
            if sign == side || sign == ' ' {
                write(side, std::mem::take(mark), line);
            }
        }
    }
}
