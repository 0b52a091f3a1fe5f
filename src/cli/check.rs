//! `gitops-lint check`.

use std::fs;
use std::io::{BufWriter, Write};

use anyhow::{Context, Result};

use super::arguments::{Check, Common};
use super::hook;
use super::output::{Output, remark};
use super::workspace::{Loaded, Workspace, read_named};
use crate::change::Live;
use crate::config::Selection;
use crate::finding::{Outcome, Severity};
use crate::fix::{self, Plan};
use crate::repo::Tree;
use crate::report::{self, Format};
use crate::run::Run;

/// One fix may uncover another, as when a mended key turns out to have a wrong value.
const MAX_FIX_ROUNDS: usize = 8;

/// What is checked, and what it is compared with.
pub struct Scope {
    pub tree: Tree,
    /// A commit's id.
    pub base: Option<&'static str>,
}

pub fn run(arguments: &Check, common: &Common, out: &mut Output) -> Result<bool> {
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
    let judge = |scope: &Scope| judge(arguments, workspace, scope, live.as_ref());
    let (mut outcome, fail_on) = judge(scope)?;
    if let Some(git) = workspace.repository.git.filter(|_| arguments.hook) {
        let since = |base| Ok(judge(&Scope { base: Some(base), ..*scope })?.0);
        hook::drop_merged(&mut outcome, git, since)?;
    }
    if arguments.diff {
        let passes = show_diff(&fix::plan(&outcome.findings, arguments.unsafe_fixes), out)?;
        return Ok((outcome, passes));
    }
    for _ in (0..MAX_FIX_ROUNDS).filter(|_| arguments.fix || arguments.unsafe_fixes) {
        let plan = fix::plan(&outcome.findings, arguments.unsafe_fixes);
        if write_fixes(&plan, workspace)? == 0 {
            report_skipped(&plan);
            break;
        }
        // The fixes are on disk and not staged, so the index would only show the old findings.
        if scope.tree == Tree::Staged {
            remark("the fixes are not staged yet: review them, and `git add` the files");
            break;
        }
        outcome = judge(scope)?.0;
    }
    write_reports(arguments, &outcome, workspace, out)?;
    let passes = outcome.findings.iter().all(|finding| finding.severity < fail_on);
    Ok((outcome, passes))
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
        Some(revision) => {
            let cure = "Fetch it first: `git fetch --no-tags origin BRANCH`, or check out with more history (`fetch-depth: 0` on GitHub)";
            let commit = git()?
                .commit(revision)
                .with_context(|| format!("this clone has no commit `{revision}`. {cure}"))?;
            Some(git()?.fork_point(commit).unwrap_or(commit))
        }
        // Before the first commit there is nothing to compare with.
        None if tree != Tree::Working || arguments.new_only => git()?.commit("HEAD"),
        None => None,
    };
    Ok(Scope { tree, base })
}

/// The outcome, and the lowest severity that fails it.
fn judge(
    arguments: &Check,
    workspace: &Workspace,
    scope: &Scope,
    live: Option<&Live>,
) -> Result<(Outcome, Severity)> {
    let Loaded { snapshot, base, setup } =
        &*Box::leak(Box::new(workspace.load(scope.tree, scope.base)?));
    let rules = setup.active_rules(&Selection {
        select: arguments.select.clone(),
        ignore: arguments.ignore.clone(),
    })?;
    let outcome = Run {
        snapshot,
        base: base.as_ref(),
        live,
        setup,
        rules: &rules,
        new_only: arguments.new_only,
    }
    .check()?;
    Ok((outcome, arguments.fail_on.or(setup.config.fail_on).unwrap_or(Severity::Warning)))
}

/// Passes when there is nothing to fix.
fn show_diff(plan: &Plan, out: &mut Output) -> Result<bool> {
    let is_for_people = std::io::IsTerminal::is_terminal(&std::io::stdout());
    for diff in plan.files.iter().map(|file| file.diff()) {
        match is_for_people {
            true => diff.lines().try_for_each(|line| out.line(line))?,
            false => out.write_all(diff.as_bytes())?,
        }
    }
    report_skipped(plan);
    Ok(plan.files.is_empty())
}

/// Gives how many files were written.
fn write_fixes(plan: &Plan, workspace: &Workspace) -> Result<usize> {
    let mut written = 0;
    for file in &plan.files {
        match file.write(workspace.repository.root) {
            Ok(()) => {
                remark(&format!("fixed {} in {}", file.fixes, file.source.path));
                written += 1;
            }
            Err(error) if error.downcast_ref::<std::io::Error>().is_some() => return Err(error),
            Err(refusal) => remark(&format!("not fixed: {refusal:#}")),
        }
    }
    Ok(written)
}

fn report_skipped(plan: &Plan) {
    plan.skipped
        .iter()
        .for_each(|skipped| remark(&format!("not fixed at {}: {}", skipped.span, skipped.reason)));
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
