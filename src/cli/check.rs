//! `gitops-lint check`.

use std::fs;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result, bail};

use super::arguments::{Check, Common};
use super::output::{Output, remark};
use super::workspace::{Loaded, Workspace, read_named};
use super::{fix, hook};
use crate::change::Live;
use crate::config::Selection;
use crate::finding::{Outcome, Severity};
use crate::kustomize;
use crate::repo::{File, Git, Tree};
use crate::report::{self, Format};
use crate::run::Run;

/// What is checked, and what it is compared with.
pub struct Scope {
    pub tree: Tree,
    /// A commit's id, or `HEAD`.
    pub base: Option<&'static str>,
}

pub fn run(arguments: &Check, common: &Common, out: &mut Output) -> Result<bool> {
    rayon::spawn(kustomize::read_tables);
    let workspace = Workspace::find(&arguments.paths, common)?;
    let scope = scope_of(arguments, &workspace)?;
    Ok(run_in(arguments, &workspace, &scope, out)?.1)
}

/// The outcome, and whether it passes.
pub fn run_in(
    arguments: &Check,
    workspace: &Workspace,
    scope: &Scope,
    out: &mut Output,
) -> Result<(Outcome, bool)> {
    let live = arguments
        .live
        .as_deref()
        .map(|file| Live::read(read_named(file)?, arguments.cluster.clone()))
        .transpose()?;
    let judge =
        |scope: &Scope, fixed: &[_]| judge(arguments, workspace, scope, fixed, live.as_ref());
    let (mut outcome, loaded) = judge(scope, &[])?;
    if let Some(git) = workspace.repository.git.filter(|_| arguments.hook) {
        let since = |base| Ok(judge(&Scope { base: Some(base), ..*scope }, &[])?.0);
        hook::drop_merged(&mut outcome, git, since)?;
    }
    if arguments.diff || arguments.fix || arguments.unsafe_fixes {
        let first = (outcome, loaded);
        let (mut plan, left) = fix::settle(&first, arguments, |fixed| judge(scope, fixed))?;
        if arguments.diff {
            let passes = fix::show_diff(&plan, left.as_ref().unwrap_or(&first.0), arguments, out)?;
            return Ok((first.0, passes));
        }
        outcome = match (fix::write(&mut plan, workspace)?, left) {
            (0, _) => first.0,
            // The index still holds the old findings.
            _ if scope.tree == Tree::Staged => {
                remark("the fixes are not staged yet: review them, and `git add` the files");
                first.0
            }
            (written, Some(left)) if written == plan.files.len() => left,
            _ => judge(scope, &[])?.0,
        };
    }
    write_reports(arguments, &outcome, workspace, out)?;
    let fail_on = arguments.fail_on.or(loaded.setup.config.fail_on).unwrap_or(Severity::Warning);
    let passes = outcome.findings.iter().all(|finding| finding.severity < fail_on);
    Ok((outcome, passes))
}

/// Where the history parted from `revision`, or else that commit itself.
fn base_for(git: &Git, revision: &str) -> Result<&'static str> {
    if let Some(fork_point) = git.fork_point(revision) {
        return Ok(fork_point);
    }
    let Some(commit) = git.commit(revision) else {
        git.answers()?;
        bail!(
            "this clone has no commit `{revision}`. Fetch it first: `git fetch --no-tags origin BRANCH`, or check out with more history (`fetch-depth: 0` on GitHub)"
        );
    };
    // Whoever gives a commit's id has chosen it; a branch may have moved on since the fork.
    if !commit.starts_with(revision) {
        remark(&format!(
            "this clone lacks the history that HEAD shares with `{revision}`, so what that has gained since looks removed; `git fetch --unshallow` mends it"
        ));
    }
    Ok(commit)
}

pub fn scope_of(arguments: &Check, workspace: &Workspace) -> Result<Scope> {
    let (tree, from_ref) = match (arguments.staged, arguments.hook) {
        (true, _) => (Tree::Staged, None),
        (_, true) => (hook::tree(), hook::from_ref()),
        _ => (Tree::Working, None),
    };
    let git = || {
        workspace
            .repository
            .git
            .context("--base, --staged, --hook and --new-only need a git repository")
    };
    let base = match arguments.base.as_ref().or(from_ref.as_ref()) {
        Some(revision) => Some(base_for(git()?, revision)?),
        None if tree != Tree::Working || arguments.new_only => git().map(|_| Some("HEAD"))?,
        None => None,
    };
    Ok(Scope { tree, base })
}

fn judge(
    arguments: &Check,
    workspace: &Workspace,
    scope: &Scope,
    fixed: &[&'static File],
    live: Option<&Live>,
) -> Result<fix::Judged> {
    let loaded @ Loaded { snapshot, base, setup } =
        &*Box::leak(Box::new(workspace.load_with(scope.tree, scope.base, fixed)?));
    let rules = setup
        .active_rules(&Selection {
            select: arguments.select.clone(),
            ignore: arguments.ignore.clone(),
        })?
        .leak();
    let (git, new_only) = (workspace.repository.git, arguments.new_only);
    let outcome =
        Run { snapshot, base: base.as_ref(), git, live, setup, rules, new_only }.check()?;
    Ok((outcome, loaded))
}

fn write_reports(
    arguments: &Check,
    outcome: &Outcome,
    workspace: &Workspace,
    out: &mut Output,
) -> Result<()> {
    let options =
        report::Options { path_prefix: workspace.path_prefix(), ..report::Options::default() };
    for (format, path) in &arguments.output {
        let write = || {
            let mut file = BufWriter::new(fs::File::create(path)?);
            report::write(*format, outcome, &options, &mut file)?;
            file.flush()
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
    }
    let format = if arguments.statistics { Format::Statistics } else { arguments.format };
    Ok(report::write(
        format,
        outcome,
        &report::Options { color: out.color, quiet: arguments.quiet || arguments.hook, ..options },
        out,
    )?)
}
