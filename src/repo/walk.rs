//! Lists a folder's files in parallel, leaving out what its `.gitignore` files name.
//!
//! Global and `.git/info` ignore files are not read: they differ from one machine to the next.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::file::Origin;
use super::{File, FileKind, Unreadable, path, top_folder};
use crate::text::arena;

const IGNORE_FILE: &str = ".gitignore";

/// The `.gitignore` files that apply in a folder, nearest first.
struct Ignores<'a> {
    patterns: Gitignore,
    outer: Option<&'a Ignores<'a>>,
}

impl<'a> Ignores<'a> {
    /// Like git, this passes over lines that are not patterns; at worst more files are checked.
    fn read(folder: &Path, outer: Option<&'a Ignores<'a>>) -> Ignores<'a> {
        let (mut builder, file) = (GitignoreBuilder::new(folder), folder.join(IGNORE_FILE));
        if file.symlink_metadata().is_ok_and(|found| found.is_file()) {
            builder.add(file);
        }
        Ignores { patterns: builder.build().unwrap_or_else(|_| Gitignore::empty()), outer }
    }

    fn hide(&self, path: &Path, is_folder: bool) -> bool {
        let found = self.patterns.matched(path, is_folder);
        found.is_ignore()
            || found.is_none() && self.outer.is_some_and(|outer| outer.hide(path, is_folder))
    }
}

pub fn walk(root: &'static Path) -> Vec<&'static File> {
    let top = root.components().count() - top_folder(root).components().count();
    let above: Vec<_> = root.ancestors().skip(1).take(top).collect();
    let outer = above.iter().rfold(None, |outer, it| Some(arena::value(Ignores::read(it, outer))));
    // A root that git ignores was asked for all the same.
    let hides_root = |outer: &&Ignores| root.ancestors().take(top).any(|it| outer.hide(it, true));
    walk_folder(root, "", outer.filter(|outer| !hides_root(outer)))
}

fn walk_folder(
    root: &'static Path,
    folder: &'static str,
    outer: Option<&Ignores>,
) -> Vec<&'static File> {
    let listing = WalkDir::new(root.join(folder)).min_depth(1).max_depth(1).into_iter();
    let entries: Vec<DirEntry> = match listing.collect() {
        Ok(entries) => entries,
        Err(error) => {
            let reason = std::io::Error::from(error).kind().to_string();
            return vec![unreadable(if folder.is_empty() { "." } else { folder }, &reason)];
        }
    };
    if !folder.is_empty() && entries.iter().any(|entry| entry.file_name() == ".git") {
        return vec![File::new(folder, FileKind::Submodule, Origin::Memory)];
    }
    let has_own = entries.iter().any(|entry| entry.file_name() == IGNORE_FILE);
    let own = has_own.then(|| Ignores::read(&root.join(folder), outer));
    let ignores = own.as_ref().or(outer);

    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for entry in entries.iter().filter(|entry| entry.file_name() != ".git") {
        let path = arena::text(&path::child(folder, &entry.file_name().to_string_lossy()));
        let kind = entry.file_type();
        if ignores.is_some_and(|ignores| ignores.hide(entry.path(), kind.is_dir())) {
            continue;
        }
        if kind.is_dir() {
            folders.push(path);
        } else if kind.is_symlink() {
            files.push(File::new(path, FileKind::Link, Origin::Disk { root }));
        } else if kind.is_file() && entry.file_name().to_str().is_some() {
            files.push(File::new(path, FileKind::Regular, Origin::Disk { root }));
        } else if path::is_yaml(path) {
            let reason = if kind.is_file() {
                "its name is not valid UTF-8"
            } else {
                "it is not a regular file"
            };
            files.push(unreadable(path, reason));
        }
    }
    files.par_extend(
        folders.into_par_iter().flat_map_iter(|folder| walk_folder(root, folder, ignores)),
    );
    files
}

fn unreadable(path: &str, reason: &str) -> &'static File {
    File::holding(path, Err(Unreadable::Failed(reason.to_owned())))
}
