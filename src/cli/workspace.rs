//! Finds the repository that the arguments are about, and loads it.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::arguments::Common;
use crate::config::{FILE_NAME, Setup};
use crate::repo::{File, Repository, Snapshot, Tree, Unreadable, top_folder};
use crate::rules::Catalog;

pub struct Workspace {
    pub repository: Repository,
    /// The paths of the arguments, from the root.
    pub paths: Vec<String>,
    config: Option<&'static File>,
}

pub struct Loaded {
    pub snapshot: Snapshot,
    pub base: Option<Snapshot>,
    pub setup: Setup,
}

impl Workspace {
    pub fn find(paths: &[PathBuf], common: &Common) -> Result<Workspace> {
        let real = |path: &Path| {
            path.canonicalize().with_context(|| format!("cannot find {}", path.display()))
        };
        let paths: Vec<PathBuf> = paths.iter().map(|path| real(path)).collect::<Result<_>>()?;
        let root = match &common.root {
            Some(root) if root.is_file() => bail!("the root {} is not a folder", root.display()),
            Some(root) => real(root)?,
            None => {
                let start = paths.first().cloned().map_or_else(|| real(Path::new(".")), Ok)?;
                let mut folders = start.ancestors().filter(|folder| folder.is_dir());
                let is_marked = |folder: &&Path| {
                    [".git", FILE_NAME].iter().any(|mark| folder.join(mark).exists())
                };
                let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
                folders
                    .clone()
                    .find(is_marked)
                    .or(folders.find(holds_all))
                    .unwrap_or(&start)
                    .to_owned()
            }
        };
        let inside = |path: &PathBuf| {
            let rest = path.strip_prefix(&root).ok().with_context(|| {
                format!("{} is outside the root {}", path.display(), root.display())
            });
            Ok(slashed(rest?))
        };
        let paths = paths.iter().map(inside).collect::<Result<_>>()?;
        let config = common.config.as_deref().map(read_named).transpose()?;
        Ok(Workspace { repository: Repository::open(&root), paths, config })
    }

    pub fn load(&self, tree: Tree, base: Option<&str>) -> Result<Loaded> {
        self.load_with(tree, base, &[])
    }

    /// With `fixed` in place of the tree's own files.
    pub fn load_with(
        &self,
        tree: Tree,
        base: Option<&str>,
        fixed: &[&'static File],
    ) -> Result<Loaded> {
        let (snapshots, catalog) =
            rayon::join(|| self.repository.snapshots(tree, base), Catalog::built_in);
        let (mut snapshot, base) = snapshots?;
        if !fixed.is_empty() {
            snapshot = snapshot.with(fixed.iter().copied());
        }
        // A personal configuration may be one that git ignores. No commit holds it, so no hook reads it.
        let personal = self.repository.root.join(FILE_NAME);
        let is_personal = tree == Tree::Working
            && snapshot.file(FILE_NAME).is_none()
            && personal.symlink_metadata().is_ok_and(|found| found.is_file());
        let config = match self.config {
            None if is_personal => Some(read_named(&personal)?),
            named => named,
        };
        let mut setup = Setup::load(&snapshot, config, catalog?)?;
        let remotes = self.repository.git.into_iter().flat_map(|git| git.remote_urls());
        setup.hints.repository.urls.extend(remotes);
        setup.hints.asked_about = self.paths.clone();
        Ok(Loaded { snapshot, base, setup })
    }

    /// The root's path from the top of its git repository, ending in `/`; empty at the top.
    pub fn path_prefix(&self) -> String {
        let root = self.repository.root;
        let below =
            root.strip_prefix(top_folder(root)).ok().map(slashed).filter(|below| !below.is_empty());
        below.map_or(String::new(), |below| below + "/")
    }
}

fn slashed(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// A dump of a whole cluster is larger than any manifest.
const MAX_NAMED_BYTES: u64 = 1 << 30;

/// A file that a flag names, which may be outside the repository, a pipe, or `-`.
pub fn read_named(path: &Path) -> Result<&'static File> {
    let name = path.display().to_string();
    let read = || -> std::io::Result<Vec<u8>> {
        let stream: Box<dyn Read> = if name == "-" {
            Box::new(std::io::stdin())
        } else {
            Box::new(std::fs::File::open(path)?)
        };
        let mut bytes = Vec::new();
        stream.take(MAX_NAMED_BYTES + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    let bytes = read().with_context(|| format!("cannot read {name}"))?;
    let content = Some(bytes).filter(|bytes| bytes.len() as u64 <= MAX_NAMED_BYTES);
    Ok(File::holding(&name, content.ok_or(Unreadable::Failed("it is larger than 1 GiB".into()))))
}
