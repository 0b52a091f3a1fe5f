//! `--fix`, `--unsafe-fixes` and `--diff`.

use std::io::Write;

use anyhow::Result;

use super::arguments::Check;
use super::output::{Output, remark};
use super::workspace::Workspace;
use crate::finding::Outcome;
use crate::fix::{self, Plan};
use crate::repo::Tree;

/// One fix may uncover another, as when a mended key turns out to have a wrong value.
const MAX_FIX_ROUNDS: usize = 8;

/// Gives what is left to report. `judge` checks the tree anew.
pub fn apply(
    mut outcome: Outcome,
    arguments: &Check,
    workspace: &Workspace,
    tree: Tree,
    judge: impl Fn() -> Result<Outcome>,
) -> Result<Outcome> {
    for _ in 0..MAX_FIX_ROUNDS {
        let plan = fix::plan(&outcome.findings, arguments.unsafe_fixes);
        if write_fixes(&plan, workspace)? == 0 {
            report_skipped(&plan);
            break;
        }
        // The fixes are on disk and not staged, so the index would only show the old findings.
        if tree == Tree::Staged {
            remark("the fixes are not staged yet: review them, and `git add` the files");
            break;
        }
        outcome = judge()?;
    }
    Ok(outcome)
}

/// Passes when there is nothing to fix.
pub fn show_diff(outcome: &Outcome, arguments: &Check, out: &mut Output) -> Result<bool> {
    let plan = &fix::plan(&outcome.findings, arguments.unsafe_fixes);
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
