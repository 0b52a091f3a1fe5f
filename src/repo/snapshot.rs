//! A repository's files at one moment.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{File, FileKind, path};
use crate::text::{EMPTY, nearest};

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

pub struct Snapshot {
    /// Sorted by path.
    files: Vec<&'static File>,
    nodes: FxHashMap<&'static str, Lookup>,
}

#[derive(Clone, Copy)]
pub enum Lookup {
    File(&'static File),
    /// With its real path. As in git, a folder exists only while it holds a file.
    Folder(&'static str),
    /// In a submodule, whose content is not part of this repository.
    Unseen,
    /// A link on the way leaves the repository, or never ends.
    Outside,
    Missing,
}

impl Snapshot {
    /// Of two files with one path, the first counts.
    pub fn new(mut files: Vec<&'static File>) -> Snapshot {
        files.par_sort_by_key(|file| file.path);
        files.dedup_by_key(|file| file.path);
        let mut nodes = FxHashMap::with_capacity_and_hasher(files.len() * 2, Default::default());
        nodes.insert(EMPTY, Lookup::Folder(EMPTY));
        for &file in &files {
            nodes.insert(file.path, Lookup::File(file));
            for folder in path::ancestors(file.path) {
                if nodes.insert(folder, Lookup::Folder(folder)).is_some() {
                    break;
                }
            }
        }
        Snapshot { files, nodes }
    }

    /// A snapshot of texts by path, for examples and tests.
    pub fn of<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Snapshot {
        Snapshot::new(
            files.into_iter().map(|(path, text)| File::holding(path, Ok(text.into()))).collect(),
        )
    }

    /// This snapshot, with `files` in place of those at their paths.
    pub fn with(&self, files: impl Iterator<Item = &'static File>) -> Snapshot {
        Snapshot::new(files.chain(self.files.iter().copied()).collect())
    }

    pub fn files(&self) -> &[&'static File] {
        &self.files
    }

    /// The entry at exactly this path, a link too.
    pub fn file(&self, path: &str) -> Option<&'static File> {
        match self.nodes.get(path) {
            Some(Lookup::File(file)) => Some(file),
            _ => None,
        }
    }

    /// What a program finds at `path`, following links that stay in the repository.
    pub fn lookup(&self, path: &str) -> Lookup {
        self.follow(path, MAX_LINKS)
    }

    /// The file that a program reads at `path`.
    pub fn regular_file(&self, path: &str) -> Option<&'static File> {
        match self.lookup(path) {
            Lookup::File(file) => Some(file),
            _ => None,
        }
    }

    pub fn is_folder(&self, path: &str) -> bool {
        matches!(self.lookup(path), Lookup::Folder(_))
    }

    fn follow(&self, path: &str, links_left: usize) -> Lookup {
        let mut known = std::iter::once(path).chain(path::ancestors(path));
        let Some((at, found)) = known.find_map(|at| Some((at, *self.nodes.get(at)?))) else {
            return Lookup::Missing;
        };
        match found {
            Lookup::File(file) if file.kind == FileKind::Submodule => Lookup::Unseen,
            Lookup::File(link) if link.kind == FileKind::Link => {
                match path::join(link.folder(), &[link.text(), &path[at.len()..]].concat()) {
                    Some(target) if links_left > 0 => self.follow(&target, links_left - 1),
                    _ => Lookup::Outside,
                }
            }
            _ if at.len() == path.len() => found,
            _ => Lookup::Missing,
        }
    }

    /// Every entry below `folder`, at any depth, sorted by path.
    pub fn below(&self, folder: &str) -> &[&'static File] {
        if folder.is_empty() {
            return &self.files;
        }
        let prefix = [folder, "/"].concat();
        let rest = &self.files[self.files.partition_point(|file| file.path < prefix.as_str())..];
        &rest[..rest.partition_point(|file| file.path.starts_with(&prefix))]
    }

    /// The paths of the files and folders directly in `folder`.
    pub fn children(&self, folder: &str) -> Vec<&'static str> {
        let name_start = folder.len() + usize::from(!folder.is_empty());
        let mut children = Vec::new();
        let mut rest = self.below(folder);
        while let Some(first) = rest.first() {
            let slash = first.path[name_start..].find('/').map(|at| name_start + at);
            children.push(&first.path[..slash.unwrap_or(first.path.len())]);
            let inside =
                |slash| rest.partition_point(|file| file.path.starts_with(&first.path[..=slash]));
            rest = &rest[slash.map_or(1, inside)..];
        }
        children
    }

    /// The names of all files and folders.
    pub fn names(&self) -> FxHashSet<&'static str> {
        self.nodes.keys().map(|path| path::name(path)).collect()
    }

    /// Every folder but the root, sorted.
    pub fn folders(&self) -> Vec<&'static str> {
        let folders = self
            .nodes
            .iter()
            .filter(|(path, node)| matches!(node, Lookup::Folder(_)) && !path.is_empty());
        let mut folders: Vec<_> = folders.map(|(path, _)| *path).collect();
        folders.sort_unstable();
        folders
    }

    /// The existing path that a missing one most likely stands for.
    pub fn near_path(&self, missing: &str) -> Option<String> {
        missing
            .split('/')
            .try_fold(String::new(), |folder, name| {
                let exact = path::child(&folder, name);
                if self.nodes.contains_key(exact.as_str()) {
                    return Some(exact);
                }
                let names = self.children(&folder).into_iter().map(path::name);
                Some(path::child(&folder, nearest(name, names)?))
            })
            .filter(|near| near != missing)
    }

    /// The paths that are in only one of the two, or differ. Sorted.
    pub fn changed_from(&self, other: &Snapshot) -> Vec<&'static str> {
        let only_in = |a: &Snapshot, b: &Snapshot| -> Vec<&'static str> {
            let is_shared =
                |file: &File| b.file(file.path).is_some_and(|twin| std::ptr::eq(file, twin));
            a.files.iter().filter(|file| !is_shared(file)).map(|file| file.path).collect()
        };
        let mut changed = [only_in(self, other), only_in(other, self)].concat();
        changed.sort_unstable();
        changed.dedup();
        changed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_and_suggests() {
        let snapshot =
            Snapshot::of([("a/b.yaml", ""), ("a/b/c", ""), ("a/b/d", ""), ("a-b/e", "")]);
        assert_eq!(snapshot.children("a"), ["a/b.yaml", "a/b"]);
        assert_eq!(snapshot.children(""), ["a-b", "a"]);
        assert_eq!(snapshot.near_path("A/b.yml").as_deref(), Some("a/b.yaml"));
        assert!(matches!(snapshot.lookup("a/b.yaml/x"), Lookup::Missing));
    }
}
