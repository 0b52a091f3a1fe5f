//! Each controller's glob dialect. They look alike and disagree on `*`, `**`, braces and classes.

mod braces;
mod doublestar;
mod ignore;
mod near;
#[cfg(test)]
mod tests;
mod wildcard;

pub use self::ignore::IgnorePattern;
pub use braces::{alternatives, brace_groups};
pub use near::near_forms;

use doublestar::Doublestar;
use wildcard::{Syntax, Wildcard};

/// The longest pattern accepted, in bytes.
const MAX_PATTERN: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// gobwas/glob with no separator, so `*` crosses `/`: Argo CD's directory `include` and
    /// `exclude`, its `ignoreDifferences`, and `glob` in a rule.
    Argo,
    /// Go's `path.Match`.
    GoPath,
    /// A `git ls-files` pathspec.
    Pathspec,
    /// `*` stops at `/`, `**` is zero or more folders, and braces work.
    Doublestar,
}

#[derive(Clone, Debug)]
pub struct Glob(Matcher);

#[derive(Clone, Debug)]
enum Matcher {
    AnyOf(Vec<Wildcard>),
    /// git tries the text as the name of a file or folder before it tries it as a pattern.
    Pathspec(String, Option<Wildcard>),
    Doublestar(Doublestar),
}

impl Glob {
    /// The error is a short reason why the pattern does not compile.
    pub fn new(pattern: &str, dialect: Dialect) -> Result<Glob, String> {
        if pattern.len() > MAX_PATTERN {
            return Err(format!("it is longer than {MAX_PATTERN} bytes"));
        }
        Ok(Glob(match dialect {
            Dialect::Argo => Matcher::AnyOf(argo(pattern)?),
            Dialect::GoPath => Matcher::AnyOf(vec![Wildcard::new(pattern, Syntax::Go)?]),
            Dialect::Pathspec => {
                let name = clean_pathspec(pattern)?;
                let wildcard = Wildcard::new(&name, Syntax::Git).ok();
                Matcher::Pathspec(name, wildcard)
            }
            Dialect::Doublestar => Matcher::Doublestar(Doublestar::new(pattern)?),
        }))
    }

    pub fn matches(&self, path: &str) -> bool {
        match &self.0 {
            Matcher::AnyOf(wildcards) => wildcards.iter().any(|wildcard| wildcard.matches(path)),
            Matcher::Pathspec(name, wildcard) => {
                let is_folder = name.is_empty() || name.ends_with('/');
                path.strip_prefix(name.as_str())
                    .is_some_and(|rest| is_folder || rest.is_empty() || rest.starts_with('/'))
                    || wildcard.as_ref().is_some_and(|wildcard| wildcard.matches(path))
            }
            Matcher::Doublestar(doublestar) => doublestar.matches(path),
        }
    }
}

fn argo(pattern: &str) -> Result<Vec<Wildcard>, &'static str> {
    let compile = |(flat, typed_whole): (String, bool)| {
        let wildcard = Wildcard::new(&flat, Syntax::Gobwas)?;
        Ok(if typed_whole { wildcard.letting_ends_overlap() } else { wildcard })
    };
    braces::expand(pattern)?.into_iter().map(compile).collect()
}

/// Resolves `.`, `..` and doubled slashes, and keeps a final slash.
fn clean_pathspec(pattern: &str) -> Result<String, &'static str> {
    match pattern.chars().next() {
        None => return Err("it is empty"),
        Some('/') => return Err("a leading `/` is outside the repository"),
        Some(':') => return Err("a leading `:` starts pathspec magic"),
        Some(_) => {}
    }
    let mut segments = Vec::new();
    for segment in pattern.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop().ok_or("it leaves the repository")?),
            _ => segments.push(segment),
        }
    }
    if matches!(pattern.rsplit('/').next(), Some("" | "." | "..")) {
        segments.push("");
    }
    Ok(segments.join("/"))
}
