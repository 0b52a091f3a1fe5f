//! Flux's ignore patterns. They look like git's, but go-git's matcher reads them.

use rustc_hash::FxHashSet;

use super::wildcard::{Syntax, Wildcard};
use super::{MAX_PATTERN, near};

/// One line of a `.sourceignore` or of `spec.ignore`, scoped to a folder.
#[derive(Clone, Debug)]
pub struct IgnorePattern {
    /// Empty, or with a final slash.
    scope: String,
    negated: bool,
    folders_only: bool,
    shape: Shape,
}

#[derive(Clone, Debug)]
enum Shape {
    /// Has no slash, and matches a name at any depth.
    Name(Wildcard),
    Path(Vec<Step>),
    Malformed,
}

#[derive(Clone, Debug)]
struct Step {
    name: Wildcard,
    /// It follows `**`, and takes the first name that fits, never to try a later one.
    searches: bool,
}

impl IgnorePattern {
    /// `folder` is empty for the root. Blank lines and comments give `None`.
    pub fn parse(line: &str, folder: &str) -> Option<IgnorePattern> {
        let line = line.strip_suffix('\r').unwrap_or(line);
        if line.starts_with('#') || line.trim().is_empty() {
            return None;
        }
        let (negation, text) = split_negation(line);
        let text = if text.ends_with("\\ ") { text } else { text.trim_end_matches(' ') };
        Some(IgnorePattern {
            scope: if folder.is_empty() { String::new() } else { format!("{folder}/") },
            negated: !negation.is_empty(),
            folders_only: text.ends_with('/'),
            shape: shape(text.strip_suffix('/').unwrap_or(text)).unwrap_or(Shape::Malformed),
        })
    }

    pub fn is_negated(&self) -> bool {
        self.negated
    }

    /// It can never match, whatever the files.
    pub fn is_malformed(&self) -> bool {
        matches!(self.shape, Shape::Malformed)
    }

    /// Whether it matches `path`, given from the root, or a folder above it. Negation plays no part.
    pub fn matches(&self, path: &str, is_folder: bool) -> bool {
        let Some(path) = path.strip_prefix(&self.scope).filter(|path| !path.is_empty()) else {
            return false;
        };
        let mut names = path.split('/');
        let found = match &self.shape {
            Shape::Name(wildcard) => names.any(|name| wildcard.matches(name)),
            Shape::Path(steps) => steps.iter().all(|step| {
                let fits = |name| step.name.matches(name);
                if step.searches { names.any(fits) } else { names.next().is_some_and(fits) }
            }),
            Shape::Malformed => false,
        };
        found && (!self.folders_only || is_folder || names.next().is_some())
    }

    /// Whether some path made of these names could match. There are far fewer names than paths.
    pub fn may_match(&self, names: &FxHashSet<&str>) -> bool {
        match &self.shape {
            Shape::Name(name) => name.matches_any(names),
            Shape::Path(steps) => steps.iter().all(|step| step.name.matches_any(names)),
            Shape::Malformed => false,
        }
    }

    /// For a pattern with no slash: whether it matches one name. Many can then share a split path.
    pub fn matches_name(&self, name: &str, is_folder: bool) -> bool {
        matches!(&self.shape, Shape::Name(wildcard) if wildcard.matches(name))
            && (is_folder || !self.folders_only)
    }

    /// Lines that the author may have meant, likeliest first.
    pub fn near_forms(line: &str) -> Vec<String> {
        let (negation, text) = split_negation(line.trim_start_matches(['\u{feff}', ' ', '\t']));
        let uncommented = [" #", "\t#"]
            .iter()
            .fold(text, |text, mark| text.split_once(mark).map_or(text, |(pattern, _)| pattern));
        let text = near::tidy(uncommented).replace("[!", "[^").replace("[[:digit:]]", "[0-9]");
        let text = text.strip_prefix("./").map_or(text.clone(), |rest| format!("/{rest}"));
        let text = if text.contains('/') { near::spell_out_double_stars(&text) } else { text };
        let bare = text.trim_start_matches('/');
        let forms = [
            text.clone(),
            text.trim_end_matches('/').to_owned(),
            near::swap_extension(&text),
            near::forward_slashes(&text),
            bare.to_owned(),
            if bare.starts_with("**/") { bare.to_owned() } else { format!("**/{bare}") },
        ];
        let forms = forms.into_iter().filter(|form| !form.is_empty() && !bare.is_empty());
        near::distinct(line, forms.map(|form| format!("{negation}{form}")))
    }
}

fn split_negation(line: &str) -> (&str, &str) {
    line.split_at(usize::from(line.starts_with('!')))
}

fn shape(text: &str) -> Option<Shape> {
    if text.is_empty() || text.len() > MAX_PATTERN {
        return None;
    }
    if !text.contains('/') {
        return Wildcard::new(text, Syntax::Go).ok().map(Shape::Name);
    }
    let mut steps = Vec::new();
    let mut searches = false;
    for segment in text.split('/') {
        if !matches!(segment, "" | "**") {
            if segment.contains("**") {
                return None;
            }
            steps.push(Step { name: Wildcard::new(segment, Syntax::Go).ok()?, searches });
        }
        searches = segment == "**";
    }
    (!steps.is_empty()).then_some(Shape::Path(steps))
}
