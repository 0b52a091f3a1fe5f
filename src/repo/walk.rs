//! Lists a folder's files in parallel, leaving out what its `.gitignore` files name.
//!
//! Global and `.git/info` ignore files are not read: they differ from one machine to the next.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::file::Origin;
use super::{File, FileKind, Unreadable, path};
use crate::text::arena;

/// The `.gitignore` files that apply in a folder, nearest first.
struct Ignores<'a> {
    patterns: Gitignore,
    folder: &'a str,
    outer: Option<&'a Ignores<'a>>,
}

impl Ignores<'_> {
    fn hide(&self, path: &str, is_folder: bool) -> bool {
        let found =
            self.patterns.matched(path::below(path, self.folder).unwrap_or(path), is_folder);
        found.is_ignore()
            || found.is_none() && self.outer.is_some_and(|outer| outer.hide(path, is_folder))
    }
}

pub fn walk(root: &'static Path) -> Vec<&'static File> {
    walk_folder(root, "", None)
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
    let own = entries
        .iter()
        .find(|entry| entry.file_name() == ".gitignore" && entry.file_type().is_file());
    let own = own.map(|entry| Ignores { patterns: read_ignores(entry.path()), folder, outer });
    let ignores = own.as_ref().or(outer);

    let (mut files, mut folders) = (Vec::new(), Vec::new());
    for entry in entries.iter().filter(|entry| entry.file_name() != ".git") {
        let path = arena::text(&path::child(folder, &entry.file_name().to_string_lossy()));
        let kind = entry.file_type();
        if ignores.is_some_and(|ignores| ignores.hide(path, kind.is_dir())) {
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

/// Like git, this passes over lines that are not patterns; at worst more files are checked.
fn read_ignores(file: &Path) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    builder.add(file);
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
