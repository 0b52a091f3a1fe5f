//! `--hook`: what a git hook is asked about, read from the variables of git, pre-commit and prek.

use std::env;

use anyhow::Result;
use rustc_hash::FxHashSet;

use crate::finding::Outcome;
use crate::repo::{Git, Tree};

/// pre-commit also runs outside a commit, as with `--all-files`. Git names an index only in one.
pub fn tree() -> Tree {
    let is_set = |name| env::var_os(name).is_some();
    if is_set("PRE_COMMIT") && !is_set("GIT_INDEX_FILE") { Tree::Tracked } else { Tree::Staged }
}

/// Set for a push and for `--from-ref`.
pub fn from_ref() -> Option<String> {
    env::var("PRE_COMMIT_FROM_REF").ok().filter(|revision| !revision.is_empty())
}

/// Leaves out of a merge's findings those that a merged branch has already answered for: they
/// arise between its fork point and the merge, but not between its tip and the merge.
///
/// `judge` checks the same tree against another base.
pub fn drop_merged(
    outcome: &mut Outcome,
    git: &Git,
    judge: impl Fn(&'static str) -> Result<Outcome>,
) -> Result<()> {
    if outcome.findings.is_empty() {
        return Ok(());
    }
    let since = |base| -> Result<FxHashSet<String>> {
        Ok(judge(base)?.findings.into_iter().map(|finding| finding.fingerprint).collect())
    };
    for tip in merged_tips(git) {
        let Some(fork_point) = git.fork_point(tip) else { continue };
        let theirs = &since(fork_point)? - &since(tip)?;
        outcome.findings.retain(|finding| !theirs.contains(&finding.fingerprint));
    }
    Ok(())
}

/// `git merge` runs its hook before it writes `MERGE_HEAD`, but names a variable after each tip.
fn merged_tips(git: &Git) -> FxHashSet<&'static str> {
    let names = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let tips = names.filter_map(|name| Some(name.strip_prefix("GITHEAD_")?.to_owned()));
    tips.chain(git.may_be_merging().then(|| "MERGE_HEAD".to_owned()))
        .filter_map(|tip| git.commit(&tip))
        .collect()
}
