//! Tells by their names the folders that were never meant for a cluster. A controller that points
//! at one overrules this.

use crate::repo::{Snapshot, path};

const FOLDERS: &[&str] = &[
    "test-data",
    "test_data",
    "testdata",
    "tests",
    "fixtures",
    "e2e",
    "chainsaw-test",
    "kyverno-test",
    "template",
    "templates",
    "tmpl",
    "skeleton",
    "scaffold",
    "node_modules",
    "archived",
    "deprecated",
    "attic",
    "disabled",
];

const ENVIRONMENTS: &[&str] = &[
    "dev",
    "development",
    "test",
    "qa",
    "uat",
    "stage",
    "staging",
    "stg",
    "preprod",
    "prod",
    "production",
    "prd",
];

/// Whether `place` is test data, a template or an archive, and not what the user asked about.
pub(super) fn is_scaffolding(snapshot: &Snapshot, place: &str, asked_about: &[String]) -> bool {
    let is_asked_about =
        |folder| asked_about.iter().any(|asked| path::below(asked, folder).is_some());
    std::iter::once(place)
        .chain(path::ancestors(place))
        .any(|folder| is_set_aside(snapshot, folder) && !is_asked_about(folder))
}

fn is_set_aside(snapshot: &Snapshot, folder: &str) -> bool {
    let (parent, name) = (path::parent(folder), path::name(folder));
    match name.trim_matches(['.', '_']) {
        // Beside `prod` or `staging`, `test` is an environment.
        "test" => {
            let is_environment =
                |other: &&str| environment_of(other).is_some_and(|it| it != "test");
            !["overlays", "clusters", "envs", "environments"].contains(&path::name(parent))
                && !snapshot.children(parent).iter().any(is_environment)
        }
        // Further down, these may be the names of applications.
        "archive" | "backup" | "backups" | "snapshots" => {
            parent.is_empty() || name.starts_with(['.', '_'])
        }
        // Kubebuilder's manifests are completed by `make`.
        "config" => snapshot.file(&path::child(parent, "PROJECT")).is_some(),
        "vendor" => snapshot.file(&path::child(parent, "go.mod")).is_some(),
        bare => FOLDERS.contains(&bare) || name.contains("{{"),
    }
}

/// The environment that a file or folder is named after.
pub(super) fn environment_of(place: &str) -> Option<&str> {
    path::name(place).split(['-', '_', '.']).find(|word| ENVIRONMENTS.contains(word))
}
