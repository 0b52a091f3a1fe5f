//! Decides whether a source's URL and revision mean the tree being checked.
//!
//! No controller records that link, and a fork or a clone with no remote has another URL or none.
//! So beside the remotes, a URL is ours when the paths that are asked of it are found here.

use std::collections::{BTreeMap, BTreeSet};

use super::RepositoryHint;
use crate::repo::{Snapshot, path};
use crate::text::is_templated;

#[derive(Default)]
pub struct Origin {
    urls: BTreeSet<String>,
    branches: BTreeSet<String>,
    /// The URLs of which several paths are asked, and none is here.
    strangers: BTreeSet<String>,
}

/// An object's statement that the repository at `url` has a folder.
pub(super) struct Claim {
    pub url: String,
    pub revision: &'static str,
    pub folder: String,
    /// The file that makes the claim.
    pub file: &'static str,
    /// It is a cluster's bootstrap.
    pub is_entry: bool,
}

impl Claim {
    fn leads_back(&self) -> bool {
        !self.folder.is_empty() && path::below(self.file, &self.folder).is_some()
    }
}

#[derive(Default)]
struct Tally<'a> {
    found: BTreeSet<&'a str>,
    missing: BTreeSet<&'a str>,
    claims: Vec<&'a Claim>,
}

impl Origin {
    pub(super) fn infer(snapshot: &Snapshot, hint: &RepositoryHint, claims: &[Claim]) -> Origin {
        let remotes: BTreeSet<String> = hint.urls.iter().map(|url| normalise(url)).collect();
        let mut tallies: BTreeMap<String, Tally> = BTreeMap::new();
        for claim in claims {
            let tally = tallies.entry(normalise(&claim.url)).or_default();
            tally.claims.push(claim);
            // With no remote to go by, a slip of the finger must not make a URL a stranger's.
            let is_misspelt = || {
                (remotes.is_empty() || is_namesake(&remotes, &normalise(&claim.url)))
                    && claim.folder.contains('/')
                    && snapshot.near_path(&claim.folder).is_some_and(|it| snapshot.is_folder(&it))
            };
            if snapshot.is_folder(&claim.folder) || is_misspelt() {
                tally.found.extend(Some(claim.folder.as_str()).filter(|folder| !folder.is_empty()));
            } else if !is_templated(&claim.folder) {
                tally.missing.insert(&claim.folder);
            }
        }
        let urls = own_urls(remotes, &tallies);

        let ours = || {
            tallies
                .iter()
                .filter(|(url, _)| urls.contains(*url))
                .flat_map(|(_, tally)| &tally.claims)
        };
        // A branch of another name is this one if no other has as many of its folders here.
        let mut scores: BTreeMap<&str, isize> = BTreeMap::new();
        for claim in ours().filter(|claim| !claim.folder.is_empty()) {
            let score = if snapshot.is_folder(&claim.folder) { 2 } else { -1 };
            *scores.entry(branch(claim.revision)).or_default() += score;
        }
        let scores = scores.into_iter().filter(|(_, score)| *score > 0);
        let most_used = scores.max_by_key(|&(name, score)| (score, USUAL_BRANCHES.contains(&name)));
        let entries = ours()
            .filter(|claim| claim.is_entry || claim.leads_back())
            .map(|claim| branch(claim.revision));
        let inferred = entries.chain(most_used.map(|(name, _)| name)).filter(|name| !is_pin(name));
        let branches =
            inferred.chain(USUAL_BRANCHES).map(String::from).chain(hint.branches.clone()).collect();
        let strangers =
            tallies.iter().filter(|(_, it)| it.found.is_empty() && it.missing.len() >= 3);
        Origin { urls, branches, strangers: strangers.map(|(url, _)| url.clone()).collect() }
    }

    pub(super) fn is_stranger(&self, url: &str) -> bool {
        self.strangers.contains(&normalise(url))
    }

    pub fn is_this_repository(&self, url: &str) -> bool {
        self.urls.contains(&normalise(url))
    }

    /// `Ok` for the tree being checked, else what it is instead.
    pub fn locate(&self, url: &str, revision: &str) -> Result<(), &'static str> {
        if !self.is_this_repository(url) {
            Err("path in another repository")
        } else if self.branches.contains(branch(revision)) {
            Ok(())
        } else {
            Err("path at another revision")
        }
    }
}

const USUAL_BRANCHES: [&str; 4] = ["", "HEAD", "main", "master"];

/// Each step asks for less evidence, and is taken only while no URL in use is known to be ours.
fn own_urls(remotes: BTreeSet<String>, tallies: &BTreeMap<String, Tally>) -> BTreeSet<String> {
    let those = |test: &dyn Fn(&str, &Tally) -> bool| -> Vec<String> {
        tallies.iter().filter(|(url, tally)| test(url, tally)).map(|(url, _)| url.clone()).collect()
    };
    let mut own = those(&|url, tally| {
        remotes.contains(url) || tally.claims.iter().any(|claim| claim.is_entry)
    });
    if own.is_empty() {
        own = those(&|_, tally| tally.claims.iter().any(|claim| claim.leads_back()));
    }
    if own.is_empty() {
        let best = tallies.values().map(|tally| tally.found.len()).max().unwrap_or(0);
        own = those(&|url, Tally { found, missing, .. }| {
            let needed = if remotes.is_empty() || is_namesake(&remotes, url) { 1 } else { 2 };
            found.len() == best && best >= needed.max(missing.len())
        });
    }
    let is_fork = !tallies.keys().any(|url| remotes.contains(url));
    // Mirrors, and artifacts that CI pushes from here.
    let mirrors = those(&|url, Tally { found, missing, claims }| {
        // Tenants' repositories on our own host often keep their deployers where we keep ours.
        let is_neighbour = own.iter().any(|own| own.split('/').next() == url.split('/').next());
        let is_layout = is_neighbour && claims.iter().all(|claim| claim.leads_back());
        found.len() >= 3 && missing.is_empty() && !is_layout
            || is_fork && is_namesake(&remotes, url) && found.len() > missing.len()
    });
    own.extend(mirrors);
    own.into_iter().chain(remotes.iter().cloned()).collect()
}

/// A fork keeps its upstream's name.
fn is_namesake(remotes: &BTreeSet<String>, url: &str) -> bool {
    remotes.iter().any(|remote| path::name(remote) == path::name(url))
}

pub(super) fn is_remote(hint: &RepositoryHint, url: &str) -> bool {
    hint.urls.iter().any(|remote| normalise(remote) == normalise(url))
}

/// `host/path`, without the scheme, user, port and `.git`.
fn normalise(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let (has_scheme, rest) =
        url.split_once("://").map_or((false, url.as_str()), |(_, rest)| (true, rest));
    let separators: &[char] = if has_scheme { &['/'] } else { &['/', ':'] };
    let (authority, rest) = rest.split_once(separators).unwrap_or((rest, ""));
    let host = authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or("");
    format!("{host}/{}", rest.trim_matches('/').trim_end_matches(".git"))
}

fn branch(revision: &str) -> &str {
    revision.strip_prefix("refs/heads/").unwrap_or(revision)
}

/// A tag, a version range or a commit: something that the next commit does not move.
fn is_pin(revision: &str) -> bool {
    let is_version = revision
        .trim_start_matches('v')
        .starts_with(|c: char| c.is_ascii_digit() || "<>=~^*".contains(c));
    let is_commit = revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_version || is_commit || revision.starts_with("refs/") || is_templated(revision)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_url_agree() {
        for url in [
            "https://Git.example.com/a/b.git",
            "ssh://git@git.example.com:22/a/b/",
            "git@git.example.com:a/b",
        ] {
            assert_eq!(normalise(url), "git.example.com/a/b");
        }
    }

    #[test]
    fn a_tenant_with_our_layout_is_no_mirror() {
        let files = ["envs/a/apps.yaml", "envs/b/apps.yaml", "envs/c/apps.yaml"];
        let snapshot = Snapshot::of(files.map(|file| (file, "")));
        let claims = ["h/us/platform", "h/us/tenants", "registry/fleet"].map(|url| {
            files.map(|file| Claim {
                url: url.into(),
                revision: "main",
                folder: path::parent(file).into(),
                file,
                is_entry: false,
            })
        });
        let hint = RepositoryHint { urls: vec!["h/us/platform".into()], branches: vec![] };
        let origin = Origin::infer(&snapshot, &hint, claims.as_flattened());
        assert!(origin.is_this_repository("registry/fleet"));
        assert!(!origin.is_this_repository("h/us/tenants"));
    }

    #[test]
    fn a_namesake_is_another_repository_where_our_own_is_in_use() {
        let snapshot = Snapshot::of([("flux/a.yaml", "")]);
        let claims = ["h/us/infra", "h/private/infra"].map(|url| Claim {
            url: url.into(),
            revision: "main",
            folder: "flux".into(),
            file: "apps/a.yaml",
            is_entry: false,
        });
        let hint = RepositoryHint { urls: vec!["h/us/infra".into()], branches: vec![] };
        assert!(!Origin::infer(&snapshot, &hint, &claims).is_this_repository("h/private/infra"));
    }

    #[test]
    fn a_fork_is_known_by_its_paths_and_a_stranger_is_not() {
        let snapshot = Snapshot::of([("apps/a/x.yaml", ""), ("apps/b/x.yaml", "")]);
        let claim = |url: &str, folder: &str| Claim {
            url: url.into(),
            revision: "trunk",
            folder: folder.into(),
            file: "argocd/apps.yaml",
            is_entry: false,
        };
        let claims = [
            claim("h/up/stream", "apps/a"),
            claim("h/up/stream", "apps/b"),
            claim("h/other", "apps/a"),
        ];
        let hint = RepositoryHint { urls: vec!["h/me/fork".into()], branches: vec![] };
        let origin = Origin::infer(&snapshot, &hint, &claims);
        assert_eq!(origin.locate("h/up/stream", "trunk"), Ok(()));
        assert!(origin.locate("h/up/stream", "v1.2.0").is_err());
        assert!(origin.locate("h/other", "main").is_err());
    }
}
