//! The doublestar dialect, which is globset's own.

use std::sync::OnceLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// globset recurses once for each level of braces.
const MAX_GROUPS: usize = 64;

#[derive(Clone, Debug)]
pub(super) struct Doublestar {
    /// Every match starts with this, which spares most patterns from being compiled.
    prefix: String,
    globs: GlobSetBuilder,
    compiled: OnceLock<GlobSet>,
}

impl Doublestar {
    pub(super) fn new(pattern: &str) -> Result<Doublestar, String> {
        if pattern.matches('{').count() > MAX_GROUPS {
            return Err(format!("it has more than {MAX_GROUPS} brace groups"));
        }
        let mut globs = GlobSetBuilder::new();
        // Unlike globset, doublestar lets `a/**` match `a` itself.
        let folder = pattern.strip_suffix("/**").filter(|folder| !folder.ends_with('\\'));
        for form in [Some(pattern), folder].into_iter().flatten() {
            let mut glob = GlobBuilder::new(form);
            glob.literal_separator(true).backslash_escape(true).empty_alternates(true);
            globs.add(glob.build().map_err(|error| error.kind().to_string())?);
        }
        let literal = pattern.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
        let prefix = literal.trim_end_matches('/').to_owned();
        Ok(Doublestar { prefix, globs, compiled: OnceLock::new() })
    }

    pub(super) fn matches(&self, path: &str) -> bool {
        path.starts_with(&self.prefix)
            && self.compiled.get_or_init(|| self.globs.build().unwrap_or_default()).is_match(path)
    }
}
