//! The URLs of a clone's remotes, from its own settings file. Asking git would cost a process, which
//! is a twentieth of a small repository's check.

use std::fs::read_to_string;
use std::path::Path;

/// `top` holds `.git`. The URLs are only hints, so settings that cannot be read give none.
pub(super) fn urls(top: &Path) -> Vec<String> {
    // In a submodule or a linked worktree, `.git` is a file that leads on.
    let follow = |from: &Path, file: &str, prefix: &str| {
        let named = from.join(file).is_file().then(|| read_to_string(from.join(file)).ok())??;
        Some(from.join(named.strip_prefix(prefix)?.trim()))
    };
    let own = follow(top, ".git", "gitdir:").unwrap_or_else(|| top.join(".git"));
    let common = follow(&own, "commondir", "").unwrap_or(own);
    let settings = std::fs::read(common.join("config")).unwrap_or_default();

    let mut is_remote = false;
    let url = |line: &str| {
        let line = line.trim();
        is_remote = if line.starts_with('[') { line.starts_with("[remote ") } else { is_remote };
        let (key, value) = line.split_once('=').filter(|_| is_remote)?;
        let value = value.split([';', '#']).next()?.trim().trim_matches('"');
        key.trim().eq_ignore_ascii_case("url").then(|| value.to_owned())
    };
    String::from_utf8_lossy(&settings).lines().filter_map(url).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_linked_worktree_has_the_remotes_of_its_clone() {
        let folder = tempfile::tempdir().unwrap();
        let settings = "[remote \"a\"]\r\n\turl = h:a.git\r\n\tpushurl = h:no\r\n\tURL=\"h:b\" # c\r\n\
            [submodule \"d\"]\n\turl = h:no\n[remote \"e\"]\n\t# url = h:no\n\turl = h:e";
        for (file, text) in [
            ("clone/.git/config", settings),
            ("clone/.git/worktrees/linked/commondir", "../..\n"),
            ("linked/.git", "gitdir: ../clone/.git/worktrees/linked\n"),
        ] {
            let path = folder.path().join(file);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        for top in ["clone", "linked"] {
            assert_eq!(urls(&folder.path().join(top)), ["h:a.git", "h:b", "h:e"]);
        }
    }
}
