//! `--fix`, `--unsafe-fixes` and `--diff`.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};

use super::arguments::Check;
use super::output::{Output, remark};
use super::workspace::{Loaded, Workspace};
use crate::finding::Outcome;
use crate::fix::{self, Plan};
use crate::repo::Tree;

/// One fix may uncover another, as when a mended key turns out to have a wrong value.
const MAX_ROUNDS: usize = 8;

/// An outcome, and the files that it is about.
pub type Judged = (Outcome, &'static Loaded);

/// Gives what is left to report. `judge` checks the tree anew.
pub fn apply(
    mut judged: Judged,
    arguments: &Check,
    workspace: &Workspace,
    tree: Tree,
    judge: impl Fn() -> Result<Judged>,
) -> Result<Outcome> {
    for _ in 0..MAX_ROUNDS {
        let mut plan = plan(&judged, arguments);
        if !write(&mut plan, workspace)? {
            remark_on_skipped(&plan);
            break;
        }
        // The index would only show the old findings again.
        if tree == Tree::Staged {
            remark_on_skipped(&plan);
            remark("the fixes are not staged yet: review them, and `git add` the files");
            break;
        }
        judged = judge()?;
    }
    Ok(judged.0)
}

/// Passes when there is nothing to fix.
pub fn show_diff(judged: &Judged, arguments: &Check, out: &mut Output) -> Result<bool> {
    let plan = plan(judged, arguments);
    for diff in plan.files.iter().map(|file| file.diff()) {
        match io::stdout().is_terminal() {
            true => diff.lines().try_for_each(|line| out.line(line))?,
            false => out.write_all(diff.as_bytes())?,
        }
    }
    out.flush()?;
    remark_on_skipped(&plan);
    let fixes = judged.0.findings.iter().filter_map(|finding| finding.fix.as_ref());
    match fixes.filter(|fix| !fix.safe && !arguments.unsafe_fixes).count() {
        0 if plan.files.is_empty() && plan.skipped.is_empty() => remark("nothing to fix"),
        0 => {}
        1 => remark("1 fix may change what runs: add --unsafe-fixes to see it"),
        count => {
            remark(&format!("{count} fixes may change what runs: add --unsafe-fixes to see them"));
        }
    }
    Ok(plan.files.is_empty())
}

fn plan((outcome, loaded): &Judged, arguments: &Check) -> Plan {
    let fixes = outcome.findings.iter().filter_map(|finding| finding.fix.as_ref());
    let wanted = fixes.filter(|fix| fix.safe || arguments.unsafe_fixes);
    fix::plan(wanted.collect(), &loaded.snapshot, &loaded.setup.hints)
}

/// Gives whether any file was written. Those that are left alone join the plan's skipped fixes.
fn write(plan: &mut Plan, workspace: &Workspace) -> Result<bool> {
    let mut has_written = false;
    for file in &plan.files {
        let path = file.source.path;
        let written = file.write(workspace.repository.root);
        match written.with_context(|| format!("cannot fix {path}, which stays as it was"))? {
            Ok(()) => {
                remark(&format!("fixed {} in {path}", file.fixes));
                has_written = true;
            }
            Err(skipped) => plan.skipped.push(skipped),
        }
    }
    Ok(has_written)
}

fn remark_on_skipped(plan: &Plan) {
    for skipped in &plan.skipped {
        remark(&format!("not fixed at {}: {}", skipped.span, skipped.reason));
    }
}
