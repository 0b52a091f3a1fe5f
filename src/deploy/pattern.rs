//! Records whether a pattern in a controller's object matched anything.

use std::cell::LazyCell;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::glob::{self, Dialect, Glob};
use crate::text::{Evidence, Span, nearest};
use crate::yaml::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PatternRole {
    /// An Argo CD source's `directory.include`.
    DirectoryInclude,
    /// An Argo CD source's `directory.exclude`.
    DirectoryExclude,
    /// A path of an ApplicationSet's git generator.
    GeneratorInclude,
    /// The same with `exclude: true`.
    GeneratorExclude,
}

/// One use of a pattern, or of one of its alternatives. A template's pattern has many.
#[derive(Clone)]
pub struct PatternUse {
    pub role: PatternRole,
    pub span: Span,
    /// `None` when it matched. Facts: `pattern`; perhaps `suggestion`, `several-lines`,
    /// `alternative`, and `reason` if it is invalid.
    pub miss: Option<Evidence>,
    /// The paths that a generator's exclusion holds back.
    pub excluded: Vec<&'static str>,
}

impl PatternUse {
    /// Tries a pattern on `paths`: as a whole and, where some of it matches, each alternative.
    pub fn of(
        role: PatternRole,
        pattern: &Node,
        dialect: Dialect,
        paths: &[&str],
    ) -> Vec<PatternUse> {
        let text = pattern.text().unwrap_or("");
        let attempt = |span, shown: &str, pattern: &str, suggest: &dyn Fn() -> Option<String>| {
            let miss = match Glob::new(pattern, dialect) {
                Ok(glob) if paths.iter().any(|path| glob.matches(path)) => None,
                compiled => Some(Evidence::at(span).with_some("reason", compiled.err())),
            };
            let miss = miss.map(|miss| {
                let lines: Vec<_> = shown.lines().collect();
                miss.with("pattern", lines.join(" "))
                    .with_some("several-lines", (lines.len() > 1).then_some(""))
                    .with_some("suggestion", suggest())
            });
            PatternUse { role, span, miss, excluded: Vec::new() }
        };
        let whole = attempt(pattern.span, text, text, &|| suggest(text, dialect, paths));
        if whole.miss.is_some() || dialect != Dialect::Argo {
            return vec![whole];
        }
        // Another alternative may match already what a mended one would.
        let left = LazyCell::new(|| {
            let all = Glob::new(text, dialect).ok();
            let is_left = |path: &&str| all.as_ref().is_none_or(|all| !all.matches(path));
            paths.iter().copied().filter(is_left).collect::<Vec<_>>()
        });
        let locate = pattern.locator();
        let alternatives = glob::alternatives(text).into_iter().map(|(range, narrowed)| {
            let (shown, is_whole_path) = (&text[range.clone()], text[range.clone()] == narrowed);
            let trimmed = || Some(shown.trim().to_owned()).filter(|trimmed| trimmed != shown);
            let mended = || if is_whole_path { suggest(shown, dialect, &left) } else { None };
            let used = attempt(locate(range), shown, &narrowed, &|| mended().or_else(trimmed));
            PatternUse { miss: used.miss.map(|miss| miss.with("alternative", "")), ..used }
        });
        std::iter::once(whole).chain(alternatives).collect()
    }
}

/// The likeliest other spelling of `pattern` that matches one of `paths`.
pub fn suggest(pattern: &str, dialect: Dialect, paths: &[&str]) -> Option<String> {
    let works = |form: &String| {
        Glob::new(form, dialect).is_ok_and(|glob| paths.iter().any(|path| glob.matches(path)))
    };
    glob::near_forms(pattern, dialect).into_iter().chain(respelt(pattern, paths)).find(works)
}

/// `pattern` with one misspelt name replaced by a name from `paths`.
pub fn respelt(pattern: &str, paths: &[&str]) -> Vec<String> {
    let names = || paths.iter().flat_map(|path| path.split('/'));
    let segments: Vec<&str> = pattern.split('/').collect();
    let mend = |(index, segment): (usize, &&str)| {
        let is_literal = !segment.is_empty() && !segment.contains(['*', '?', '[', '{', '!']);
        let near = (is_literal && !names().any(|name| name == *segment))
            .then(|| nearest(segment, names()))??;
        Some([&segments[..index], &[near], &segments[index + 1..]].concat().join("/"))
    };
    segments.iter().enumerate().take(64).filter_map(mend).collect()
}
