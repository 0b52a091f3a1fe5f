//! Git's plumbing commands. None of them writes or uses the network.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::blobs::Blobs;
use super::{File, FileKind};

pub struct Git {
    root: &'static Path,
}

/// A path in the index or in a commit.
#[derive(Clone, Copy)]
pub(super) struct Tracked {
    pub path: &'static str,
    pub kind: FileKind,
    pub id: &'static str,
    /// Git does not compare it with the disk: sparse, assumed unchanged, or in conflict.
    pub unwatched: bool,
    pub in_conflict: bool,
}

/// The nearest folder at or above `root` that holds `.git`; outside git, `root` itself.
pub fn top_folder(root: &Path) -> &Path {
    root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root)
}

impl Git {
    /// `None` outside a git repository.
    pub fn open(root: &'static Path) -> Option<Git> {
        let is_repository = |git: &Path| git.is_file() || git.join("HEAD").exists();
        root.ancestors().any(|folder| is_repository(&folder.join(".git"))).then_some(Git { root })
    }

    /// Says no without starting git, except in a linked worktree or below the top folder.
    pub fn may_be_merging(&self) -> bool {
        !self.root.join(".git").is_dir() || self.root.join(".git/MERGE_HEAD").exists()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        // The monitor is a program that a repository's settings may name.
        command.current_dir(self.root).args(["-c", "core.fsmonitor=false"]).args(arguments);
        // With GIT_DIR set, as in a worktree's hooks, git takes any folder for the top one.
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
        command.envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_NO_LAZY_FETCH", "1")]);
        // `commit -a` stages into a temporary index, which it names from where the hook starts.
        if let Some(index) = std::env::var_os("GIT_INDEX_FILE") {
            command.env("GIT_INDEX_FILE", top_folder(self.root).join(index));
        }
        command.stdin(Stdio::null());
        command
    }

    fn run(&self, arguments: &[&str]) -> Result<&'static str> {
        let output = self.command(arguments).output().context("could not start git")?;
        if !output.status.success() {
            bail!(
                "git {} failed: {}",
                arguments[0],
                String::from_utf8_lossy(&output.stderr).trim()
            );
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned().leak())
    }

    pub(super) fn index(&self) -> Result<Vec<Tracked>> {
        let listing = self.run(&["ls-files", "-z", "-v", "--stage"])?;
        let entry = |(fields, path): ([&'static str; 4], _)| {
            let [flag, mode, id, stage] = fields;
            Tracked {
                path,
                kind: kind(mode),
                id,
                unwatched: flag != "H",
                in_conflict: stage != "0",
            }
        };
        Ok(records(listing).map(entry).collect())
    }

    pub(super) fn tree(&self, commit: &str) -> Result<Vec<Tracked>> {
        let listing = match self.run(&["ls-tree", "-z", "-r", "--end-of-options", commit]) {
            // Before the first commit.
            Err(_) if commit == "HEAD" && self.commit("HEAD").is_none() => "",
            listing => listing?,
        };
        let entry = |([mode, _, id], path): ([&'static str; 3], _)| Tracked {
            path,
            kind: kind(mode),
            id,
            unwatched: false,
            in_conflict: false,
        };
        Ok(records(listing).map(entry).collect())
    }

    /// The paths that may differ between the index and the disk, each with git's status letter.
    pub(super) fn unstaged(&self) -> Result<Vec<(&'static str, &'static str)>> {
        let arguments = ["diff-files", "-z", "--name-status", "--relative", "--ignore-submodules"];
        let mut fields = self.run(&arguments)?.split('\0');
        Ok(std::iter::from_fn(|| fields.next().zip(fields.next()))
            .map(|(status, path)| (path, status))
            .collect())
    }

    /// Fails where git is missing or refuses the repository, which the queries below take for a no.
    pub fn answers(&self) -> Result<()> {
        self.run(&["rev-parse", "--git-dir"]).map(drop)
    }

    /// The id of the commit that `revision` names, if this clone has it.
    pub fn commit(&self, revision: &str) -> Option<&'static str> {
        let revision = format!("{revision}^{{commit}}");
        self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &revision])
            .ok()
            .map(str::trim)
    }

    /// Where the history of `HEAD` and of a commit part, if this clone reaches that far.
    pub fn fork_point(&self, commit: &str) -> Option<&'static str> {
        self.run(&["merge-base", "--end-of-options", commit, "HEAD"]).ok().map(str::trim)
    }

    /// As the commit records them, even where a shallow clone lacks them.
    pub fn parents(&self, commit: &str) -> Result<Vec<&'static str>> {
        let lines = self.run(&["cat-file", "commit", commit])?.lines();
        let header = lines.take_while(|line| !line.is_empty());
        Ok(header.filter_map(|line| line.strip_prefix("parent ")).collect())
    }

    pub fn is_shallow(&self) -> bool {
        self.run(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|said| said.trim() == "true")
    }

    pub fn remote_urls(&self) -> Vec<String> {
        super::remotes::urls(top_folder(self.root))
    }

    /// Those of `paths` that the parent of `HEAD` holds, if this clone has that commit.
    pub fn before_last_commit(&self, paths: &[&str]) -> Vec<&'static File> {
        let paths = paths.iter().filter(|path| !path.contains('\n'));
        let names: Vec<_> = paths.clone().map(|path| format!("HEAD^:./{path}")).collect();
        let found =
            paths.zip(self.blobs().and_then(|blobs| blobs.look_up(&names)).unwrap_or_default());
        found.filter_map(|(path, blob)| Some(File::holding(path, blob?))).collect()
    }

    pub(super) fn blobs(&self) -> Result<Blobs> {
        Blobs::start(self.command(&["cat-file", "--batch", "--buffer"]))
    }
}

/// Splits `field field ...<TAB>path<NUL>` records.
fn records<const N: usize>(
    listing: &'static str,
) -> impl Iterator<Item = ([&'static str; N], &'static str)> {
    listing.split('\0').filter_map(|record| {
        let (fields, path) = record.split_once('\t')?;
        let mut fields = fields.split(' ');
        Some((std::array::from_fn(|_| fields.next().unwrap_or("")), path))
    })
}

fn kind(mode: &str) -> FileKind {
    match mode {
        "120000" => FileKind::Link,
        "160000" => FileKind::Submodule,
        _ => FileKind::Regular,
    }
}
