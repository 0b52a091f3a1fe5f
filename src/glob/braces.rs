//! Brace groups as gobwas reads them: they nest, and the end of the pattern closes them.

use std::ops::Range;

use super::MAX_PATTERN;

/// How many bytes of patterns the braces of one pattern may stand for.
const MAX_EXPANSION: usize = 1 << 20;

struct Group {
    /// With the braces.
    range: Range<usize>,
    alternatives: Vec<Range<usize>>,
    /// The enclosing group, and which of its alternatives holds this one.
    parent: Option<(usize, usize)>,
}

/// In the order in which they open. A pattern that is too long has none.
fn groups(pattern: &str) -> Vec<Group> {
    if pattern.len() > MAX_PATTERN {
        return Vec::new();
    }
    let end = pattern.len();
    let mut groups: Vec<Group> = Vec::new();
    let mut open: Option<usize> = None;
    let mut in_class = false;
    let mut bytes = pattern.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (byte, open) {
            (b'\\', _) => drop(bytes.next()),
            (b'[' | b']', _) => in_class = byte == b'[',
            _ if in_class => {}
            (b'{', _) => {
                let parent = open.map(|index| (index, groups[index].alternatives.len() - 1));
                let first = at + 1..end;
                open = Some(groups.len());
                groups.push(Group { range: at..end, alternatives: vec![first], parent });
            }
            (b',' | b'}', Some(index)) => {
                let group = &mut groups[index];
                if let Some(last) = group.alternatives.last_mut() {
                    last.end = at;
                }
                if byte == b',' {
                    group.alternatives.push(at + 1..end);
                } else {
                    group.range.end = at + 1;
                    open = group.parent.map(|(parent, _)| parent);
                }
            }
            _ => {}
        }
    }
    groups
}

/// The places of the alternatives of each brace group in an Argo pattern.
pub fn brace_groups(pattern: &str) -> Vec<Vec<Range<usize>>> {
    groups(pattern).into_iter().map(|group| group.alternatives).collect()
}

/// Each brace alternative of an Argo pattern, nested ones too: its place, and the pattern that
/// matches only through it. The groups around a nested one are narrowed with it.
pub fn alternatives(pattern: &str) -> Vec<(Range<usize>, String)> {
    let mut found = Vec::new();
    // For each group, what stands before and after it once those around it are narrowed.
    let mut contexts: Vec<(String, String)> = Vec::new();
    let groups = groups(pattern);
    for group in &groups {
        let (within, outer_before, outer_after) = match group.parent {
            Some((parent, nth)) => {
                let (before, after) = &contexts[parent];
                (groups[parent].alternatives[nth].clone(), before.as_str(), after.as_str())
            }
            None => (0..pattern.len(), "", ""),
        };
        let before = [outer_before, &pattern[within.start..group.range.start]].concat();
        let after = [&pattern[group.range.end..within.end], outer_after].concat();
        for range in &group.alternatives {
            found.push((range.clone(), [&before, &pattern[range.clone()], &after].concat()));
        }
        contexts.push((before, after));
    }
    found.sort_by_key(|(range, _)| range.start);
    found
}

/// The patterns without braces that `pattern` stands for, each with whether it was typed in one
/// piece, not joined from an alternative and the text around it.
pub(super) fn expand(pattern: &str) -> Result<Vec<(String, bool)>, &'static str> {
    let mut flat = Vec::new();
    let mut pending = vec![(pattern.to_owned(), true)];
    let mut spent = 0;
    while let Some((pattern, typed_whole)) = pending.pop() {
        let Some(Group { range, alternatives, .. }) = groups(&pattern).into_iter().next() else {
            flat.push((pattern, typed_whole));
            continue;
        };
        let (before, after) = (&pattern[..range.start], &pattern[range.end..]);
        for alternative in alternatives {
            let narrowed = [before, &pattern[alternative], after].concat();
            spent += narrowed.len() + 1;
            if spent > MAX_EXPANSION {
                return Err("its braces have too many combinations");
            }
            pending.push((narrowed, typed_whole && range.len() == pattern.len()));
        }
    }
    Ok(flat)
}
