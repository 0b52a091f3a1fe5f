//! Turns findings into edits of the text as it was typed.
//!
//! `read` builds the `layout`, which says where each node of a file stands. `intent` and `removal`
//! settle what the data should become, `render` and `cut` turn that into splices, and `verify`
//! reads the result back. `guard` then builds the repository with the results, before any is written.

mod cut;
mod diff;
mod guard;
mod intent;
mod layout;
mod read;
mod removal;
mod render;
mod splice;
#[cfg(test)]
mod tests;
mod verify;
mod write;

use crate::finding::{Edit, Fix};
use crate::repo::{File, path};
use crate::text::{Source, Span};
use crate::yaml;
pub use guard::plan;
use intent::Intent;
use layout::Layout;
use splice::Splice;

/// How many bytes may be read back in search of the fixes that spoil one file's result.
const SEARCH_BUDGET: usize = 32 << 20;

/// Why a fix is not made.
pub type Refusal = &'static str;

const UNVERIFIED: Refusal = "the edit would change more than it should in this layout";
const NOT_FOUND: Refusal = "it is not typed here in a form that can be edited";
const OVERLAPS: Refusal = "another fix edits the same text";

#[derive(Default)]
pub struct Plan {
    /// Sorted by path.
    pub files: Vec<FixedFile>,
    /// Sorted by path and place.
    pub skipped: Vec<Skipped>,
}

pub struct FixedFile {
    pub source: &'static Source,
    pub text: String,
    /// How many findings it cures.
    pub fixes: usize,
    splices: Vec<Splice>,
}

#[derive(Debug)]
pub struct Skipped {
    /// The fix's target.
    pub span: Span,
    pub reason: Refusal,
}

/// `None` for a plain-text file.
fn open(source: &'static Source, fixes: &[&Fix]) -> Result<Option<Layout>, Refusal> {
    if source.earlier {
        return Err("it is typed in the base commit, not in this tree");
    }
    if source.malformed {
        return Err("the file has bytes that are not valid in its encoding");
    }
    if path::name(source.path).ends_with("ignore") {
        return Ok(None);
    }
    let parsed = yaml::parse(source);
    if parsed.documents.iter().any(|document| document.get("sops").is_some_and(|it| it.is_map())) {
        return Err("the file is encrypted with SOPS, and an edit would break its MAC");
    }
    let targets = fixes.iter().map(|fix| fix.target.range()).collect();
    let layout = parsed.error.is_none().then(|| Layout::new(source, targets)).flatten();
    layout.map(Some).ok_or("the file does not parse")
}

/// The outcome of making some fixes together.
struct Attempt {
    /// By position among the fixes tried.
    refused: Vec<(usize, Refusal)>,
    /// `None` if the result is not as intended.
    splices: Option<Vec<Splice>>,
}

impl Plan {
    /// Adds a plan that was made for the results of this one. Gives whether that changes any text.
    pub fn extend(&mut self, later: Plan) -> bool {
        self.skipped = later.skipped;
        let mut has_grown = false;
        for next in later.files {
            match self.files.binary_search_by_key(&next.source.path, |file| file.source.path) {
                Err(at) => self.files.insert(at, next),
                // A file that a flag names is read only once, so its fix comes up again.
                Ok(at) if self.files[at].text != next.source.text => continue,
                Ok(at) => {
                    let file = &mut self.files[at];
                    file.splices = splice::compose(&file.splices, &file.text, &next.splices);
                    (file.text, file.fixes) = (next.text, file.fixes + next.fixes);
                }
            }
            has_grown = true;
        }
        has_grown
    }

    /// The files as they would be.
    pub fn results(&self) -> Vec<&'static File> {
        self.files.iter().map(|file| File::holding(file.source.path, Ok(file.bytes()))).collect()
    }

    /// Each file's fixes, judged by that file alone.
    fn of(mut fixes: Vec<&Fix>) -> Plan {
        // Removals go first: they free keys for renames, and make edits inside them needless.
        fixes.sort_by_key(|fix| {
            let target = fix.target;
            let removes = matches!(fix.edit, Edit::RemoveField | Edit::RemovePattern);
            (target.path(), target.source.earlier, !removes, target.order())
        });
        let mut plan = Plan::default();
        for fixes in fixes.chunk_by(|a, b| a.target.same_source(b.target)) {
            let source = fixes[0].target.source;
            match open(source, fixes) {
                Ok(layout) => plan.add_file(source, layout.as_ref(), fixes),
                Err(reason) => fixes.iter().for_each(|fix| plan.skip(fix, reason)),
            }
        }
        plan
    }

    fn skip(&mut self, fix: &Fix, reason: Refusal) {
        self.skipped.push(Skipped { span: fix.target, reason });
    }

    /// Tries all the fixes at once, and halves any batch whose result is wrong.
    fn add_file(&mut self, source: &'static Source, layout: Option<&Layout>, fixes: &[&Fix]) {
        let (mut accepted, mut splices) = (Vec::new(), Vec::new());
        // A mended comment may allow one of the other findings, so those wait for the next round.
        let mends_comment = |fix: &&Fix| {
            matches!(fix.edit, Edit::Replace(_))
                && layout.is_some_and(|layout| !layout.found.contains_key(&fix.target.range()))
                && source.text[source.line(fix.target.start().line)].contains("gitops-lint:")
        };
        let first: Vec<_> = fixes.iter().copied().filter(mends_comment).collect();
        let mut batches = vec![if first.is_empty() { fixes.to_vec() } else { first }];
        let mut tries_left = (SEARCH_BUDGET / (source.text.len() + 1)).max(4);
        while let Some(mut batch) = batches.pop() {
            if batch.is_empty() || tries_left == 0 {
                batch.iter().for_each(|fix| self.skip(fix, UNVERIFIED));
                continue;
            }
            tries_left -= 1;
            let together = [&accepted[..], &batch].concat();
            let attempt = match layout {
                Some(layout) => attempt_yaml(layout, &together),
                None => attempt_plain(&together),
            };
            if let Some(verified) = attempt.splices {
                (accepted, splices) = (together, verified);
            } else if !attempt.refused.is_empty() {
                let mut refused = attempt.refused.into_iter().peekable();
                let mut position = accepted.len()..;
                batch.retain(|fix| {
                    let here = position.next();
                    let refusal = refused.next_if(|(at, _)| Some(*at) == here);
                    refusal.inspect(|(_, reason)| self.skip(fix, reason)).is_none()
                });
                batches.push(batch);
            } else if let [fix] = batch[..] {
                self.skip(fix, UNVERIFIED);
            } else {
                let later = batch.split_off(batch.len() / 2);
                batches.extend([later, batch]);
            }
        }
        if !splices.is_empty() {
            let text = splice::apply(source.text, 0..source.text.len(), &splices);
            self.files.push(FixedFile { source, text, fixes: accepted.len(), splices });
        }
    }
}

fn refusals(
    fixes: &[&Fix],
    mut take: impl FnMut(&Fix) -> Result<(), Refusal>,
) -> Vec<(usize, Refusal)> {
    fixes.iter().enumerate().filter_map(|(at, fix)| Some((at, take(fix).err()?))).collect()
}

fn attempt_yaml(layout: &Layout, fixes: &[&Fix]) -> Attempt {
    let mut intent = Intent::new(layout);
    let refused = refusals(fixes, |fix| intent.take(fix));
    let text = layout.source.text;
    let splices = refused.is_empty().then(|| splice::merge(render::splices(&intent))).flatten();
    let is_right = |splices: &Vec<_>| {
        verify::is_as_intended(&intent, &splice::apply(text, 0..text.len(), splices))
    };
    Attempt { refused, splices: splices.filter(is_right) }
}

fn attempt_plain(fixes: &[&Fix]) -> Attempt {
    let mut edits = splice::Disjoint::default();
    let refused = refusals(fixes, |fix| edits.add(plain_edit(fix)?).map(drop));
    Attempt { splices: refused.is_empty().then(|| edits.to_vec()), refused }
}

/// The edit of text that is not YAML data: an ignore file, or a comment.
fn plain_edit(fix: &Fix) -> Result<Splice, Refusal> {
    let (text, range) = (fix.target.source.text, fix.target.range());
    Ok(match &fix.edit {
        Edit::RemovePattern => Splice::cut(splice::lines_around(text, range)),
        Edit::RemoveComment if fix.target.text().starts_with('#') => Splice::cut(
            splice::own_lines(text, range.clone()).unwrap_or(splice::with_blanks(text, range)),
        ),
        Edit::RemoveComment => Splice::cut(range),
        Edit::Replace(new) if *new != fix.target.text() => Splice::new(range, new),
        _ => return Err(NOT_FOUND),
    })
}
