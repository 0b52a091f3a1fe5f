//! `--fix`, `--unsafe-fixes` and `--diff`.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};

use super::arguments::Check;
use super::output::{Output, remark};
use super::workspace::{Loaded, Workspace};
use crate::finding::Outcome;
use crate::fix::{self, Plan};
use crate::repo::File;

/// One fix may uncover another, as when a mended key turns out to have a wrong value.
const MAX_ROUNDS: usize = 8;

/// An outcome, and the files that it is about.
pub type Judged = (Outcome, &'static Loaded);

/// Plans round after round in memory, and gives the last outcome too. `judge` checks the tree with
/// some files in place of its own.
pub fn settle(
    first: &Judged,
    arguments: &Check,
    judge: impl Fn(&[&'static File]) -> Result<Judged>,
) -> Result<(Plan, Option<Outcome>)> {
    let (mut all, mut last) = (Plan::default(), None);
    for _ in 0..MAX_ROUNDS {
        if !all.extend(plan(last.as_ref().unwrap_or(first), arguments)) {
            break;
        }
        last = Some(judge(&all.results())?);
    }
    Ok((all, last.map(|(outcome, _)| outcome)))
}

/// Passes when there is nothing to fix. `left` is the outcome after the plan.
pub fn show_diff(plan: &Plan, left: &Outcome, arguments: &Check, out: &mut Output) -> Result<bool> {
    for diff in plan.files.iter().map(|file| file.diff()) {
        match io::stdout().is_terminal() {
            true => diff.lines().try_for_each(|line| out.line(line))?,
            false => out.write_all(diff.as_bytes())?,
        }
    }
    out.flush()?;
    remark_on_skipped(plan);
    let fixes = left.findings.iter().filter_map(|finding| finding.fix.as_ref());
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

/// Gives how many files were written. Those that are left alone join the plan's skipped fixes.
pub fn write(plan: &mut Plan, workspace: &Workspace) -> Result<usize> {
    let mut written_files = 0;
    for file in &plan.files {
        let path = file.source.path;
        let written = file.write(workspace.repository.root);
        match written.with_context(|| format!("cannot fix {path}, which stays as it was"))? {
            Ok(()) => {
                remark(&format!("fixed {} in {path}", file.fixes));
                written_files += 1;
            }
            Err(skipped) => plan.skipped.push(skipped),
        }
    }
    remark_on_skipped(plan);
    Ok(written_files)
}

fn remark_on_skipped(plan: &Plan) {
    for skipped in &plan.skipped {
        remark(&format!("not fixed at {}: {}", skipped.span, skipped.reason));
    }
}
