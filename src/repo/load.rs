//! Takes snapshots of the disk, the index and a commit, sharing the files that they have in common.

use std::path::Path;
use std::thread::{Scope, ScopedJoinHandle};

use anyhow::{Context, Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::blobs::Blobs;
use super::file::Origin;
use super::git::Tracked;
use super::{File, FileKind, Git, Snapshot, path, top_folder, walk};
use crate::text::arena;

/// Which state of a repository is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tree {
    /// The files on disk, less the untracked ones that git ignores.
    Working,
    /// The tracked files as they are on disk.
    Tracked,
    /// What a commit would hold.
    Staged,
}

pub struct Repository {
    pub root: &'static Path,
    pub git: Option<&'static Git>,
    /// `root`, or `.` where that is the same: the system looks up each name of a path, for each file.
    disk: &'static Path,
}

impl Repository {
    pub fn open(root: &Path) -> Repository {
        let root: &'static Path = Box::leak(root.into());
        let is_here =
            std::env::current_dir().is_ok_and(|here| here == top_folder(root) && here == root);
        let disk = if is_here { Path::new(".") } else { root };
        Repository { root, git: Git::open(root).map(arena::value), disk }
    }

    /// A snapshot of `tree`, and one of the commit `base`.
    pub fn snapshots(
        &self,
        tree: Tree,
        base: Option<&str>,
    ) -> Result<(Snapshot, Option<Snapshot>)> {
        if self.git.is_none() && tree == Tree::Working && base.is_none() {
            return Ok((Snapshot::new(walk::walk(self.disk)), None));
        }
        let git = self
            .git
            .with_context(|| format!("{} is not in a git repository", self.root.display()))?;
        std::thread::scope(|scope| {
            let index = start(scope, true, || git.index());
            let compares = tree == Tree::Staged || base.is_some();
            let unstaged = start(scope, compares, || git.unstaged());
            let commit = start(scope, base.is_some(), || git.tree(base.unwrap_or_default()));
            let blobs = compares.then(|| git.blobs()).transpose()?;
            let walked = if tree == Tree::Working { walk::walk(self.disk) } else { Vec::new() };
            let (index, unstaged) = (finish(index)?, FxHashMap::from_iter(finish(unstaged)?));

            let conflict = index.iter().find(|tracked| tracked.in_conflict);
            let files = match (tree, conflict) {
                (Tree::Staged, Some(tracked)) => {
                    bail!("{} has a merge conflict: resolve it, and `git add` it", tracked.path)
                }
                (Tree::Staged, None) => self.staged(git, &index, &unstaged),
                _ => self.on_disk(git, walked, &index),
            };
            let head = Snapshot::new(files);
            // Git's id for the content of each file that is known to have it.
            let is_as_indexed = |tracked: &&Tracked| {
                tree == Tree::Staged || !tracked.unwatched && !unstaged.contains_key(tracked.path)
            };
            let known = base.iter().flat_map(|_| &index).filter(is_as_indexed);
            let ids: FxHashMap<_, _> = known.map(|tracked| (tracked.path, tracked.id)).collect();
            let earlier = |tracked: &Tracked| match head.file(tracked.path) {
                Some(file)
                    if ids.get(tracked.path) == Some(&tracked.id) && file.kind == tracked.kind =>
                {
                    file
                }
                _ => File::new(
                    tracked.path,
                    tracked.kind,
                    Origin::Blob { git, id: tracked.id, earlier: true },
                ),
            };
            let commit: Vec<_> = finish(commit)?.iter().map(earlier).collect();
            prefetch(git, blobs, head.files().iter().chain(&commit))?;
            Ok((head, base.map(|_| Snapshot::new(commit))))
        })
    }

    /// Files that the disk holds as staged are read from there, which is faster than through git.
    fn staged(
        &self,
        git: &'static Git,
        index: &[Tracked],
        unstaged: &FxHashMap<&str, &str>,
    ) -> Vec<&'static File> {
        // `git add -N` makes an entry that a commit leaves out.
        let staged = index.iter().filter(|tracked| unstaged.get(tracked.path) != Some(&"A"));
        let file = |&Tracked { path, kind, id, unwatched, .. }: &Tracked| {
            let origin = match unwatched || kind != FileKind::Regular || unstaged.contains_key(path)
            {
                true => Origin::Blob { git, id, earlier: false },
                false => Origin::Disk { root: self.disk },
            };
            File::new(path, kind, origin)
        };
        staged.map(file).collect()
    }

    /// Adds the tracked files that the walk did not find: ignored ones, and those of a sparse checkout.
    fn on_disk(
        &self,
        git: &'static Git,
        mut files: Vec<&'static File>,
        index: &[Tracked],
    ) -> Vec<&'static File> {
        for submodule in index.iter().filter(|tracked| tracked.kind == FileKind::Submodule) {
            files.retain(|file| path::below(file.path, submodule.path).is_none());
        }
        let walked: FxHashSet<&str> = files.iter().map(|file| file.path).collect();
        let disk = || Origin::Disk { root: self.disk };
        for &Tracked { path, kind, id, unwatched, .. } in
            index.iter().filter(|t| !walked.contains(t.path))
        {
            let behind_link = || path::ancestors(path).any(|folder| walked.contains(folder));
            files.extend(match self.root.join(path).symlink_metadata() {
                _ if kind == FileKind::Submodule => Some(File::new(path, kind, Origin::Memory)),
                _ if behind_link() => None,
                Ok(found) if found.is_symlink() => Some(File::new(path, FileKind::Link, disk())),
                Ok(found) if found.is_file() => Some(File::new(path, FileKind::Regular, disk())),
                Err(_) if unwatched => {
                    Some(File::new(path, kind, Origin::Blob { git, id, earlier: false }))
                }
                _ => None,
            });
        }
        files
    }
}

type Job<'scope, T> = Option<ScopedJoinHandle<'scope, Result<Vec<T>>>>;

/// Runs a git command beside the others, if its answer is `wanted`.
fn start<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    wanted: bool,
    job: impl FnOnce() -> Result<Vec<T>> + Send + 'scope,
) -> Job<'scope, T> {
    wanted.then(|| scope.spawn(job))
}

fn finish<T>(job: Job<T>) -> Result<Vec<T>> {
    job.map_or(Ok(Vec::new()), |job| {
        job.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Reads the blobs that a run is sure to need in one go; any other costs a process when asked for.
fn prefetch<'a>(
    git: &Git,
    started: Option<Blobs>,
    files: impl Iterator<Item = &'a &'static File>,
) -> Result<()> {
    let is_needed = |file: &File| {
        file.kind == FileKind::Link || path::is_yaml(file.path) || file.path.ends_with(".json")
    };
    let wanted =
        files.filter(|file| is_needed(file)).filter_map(|file| Some((file.blob()?, *file)));
    let (ids, files): (Vec<_>, Vec<_>) = wanted.unzip();
    if !ids.is_empty() {
        let blobs = started.map_or_else(|| git.blobs(), Ok)?;
        for (file, content) in files.iter().zip(blobs.read(&ids)?) {
            file.fill(|| Ok(content?.leak()));
        }
    }
    Ok(())
}
