//! Reads the repository in the current folder with gitops-lint's own library.

use std::cmp::Reverse;

use anyhow::{Context, Result};
use gitops_lint::kustomize::{self, Builder};
use gitops_lint::repo::{File, FileKind, Repository, Snapshot, Tree, path};
use gitops_lint::yaml::Node;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// What the timed commands need to be told.
#[derive(Deserialize, Serialize)]
pub struct Survey {
    /// The files that parse and hold an object.
    pub manifests: Vec<String>,
    /// The kustomizations that no other lists and that need no network, the largest first.
    pub overlays: Vec<String>,
    /// A one-file change: a manifest, with one more label.
    pub edited_path: String,
    pub edited_text: String,
    /// A dump of a cluster that holds the repository's objects, with their identities only.
    pub live: String,
}

/// The work that any check must do: find the YAML files, read them and parse them.
pub fn parse_all() -> Result<Snapshot> {
    let (snapshot, _) =
        Repository::open(&std::env::current_dir()?).snapshots(Tree::Working, None)?;
    snapshot.files().par_iter().filter(|file| is_yaml(file)).for_each(|file| {
        file.parsed();
    });
    Ok(snapshot)
}

fn is_yaml(file: &File) -> bool {
    file.kind == FileKind::Regular && path::is_yaml(file.path)
}

fn objects(file: &'static File) -> impl Iterator<Item = &'static Node> {
    let documents = file.parsed().documents.iter();
    documents.filter(|node| node.get("apiVersion").is_some() && node.get("kind").is_some())
}

impl Survey {
    pub fn take() -> Result<Survey> {
        let snapshot = parse_all()?;
        let is_manifest = |&file: &&'static File| {
            is_yaml(file)
                && file.parsed().error.is_none()
                && file.parsed().duplicates.is_empty()
                && objects(file).next().is_some()
                && !is_template(file)
        };
        let manifests: Vec<_> = snapshot.files().iter().copied().filter(is_manifest).collect();
        let (edited_path, edited_text) = edit(&manifests).context("no manifest to edit")?;
        let items: Value =
            manifests.iter().flat_map(|file| objects(file)).filter_map(live).collect();
        Ok(Survey {
            manifests: manifests.iter().map(|file| file.path.to_owned()).collect(),
            overlays: overlays(&snapshot),
            edited_path,
            edited_text,
            live: json!({ "apiVersion": "v1", "kind": "List", "items": items }).to_string(),
        })
    }
}

/// One file that conftest cannot read ends its whole run, and `{{ x }}` is a map as a key.
fn is_template(file: &'static File) -> bool {
    file.text().contains("{{")
        && serde_yaml::Deserializer::from_str(file.text())
            .any(|document| Value::deserialize(document).is_err())
}

fn overlays(snapshot: &Snapshot) -> Vec<String> {
    let builder = Builder::new(snapshot);
    let is_component = |folder: &str| {
        let documents = builder.file_in(folder).into_iter().flat_map(objects);
        documents.map(|node| node.text_at("kind")).eq(["Component"])
    };
    let mut overlays = builder.tops();
    overlays.retain(|folder| {
        let build = builder.build(folder);
        !is_component(folder) && build.unseen.is_empty() && build.faults.is_empty()
    });
    overlays.sort_by_key(|folder| Reverse(builder.build(folder).objects.len()));
    overlays.iter().map(|folder| format!("./{folder}")).collect()
}

/// Labels the first object that has no labels, from the middle of the repository on.
fn edit(manifests: &[&'static File]) -> Option<(String, String)> {
    let (before, after) = manifests.split_at(manifests.len() / 2);
    let mut files = after.iter().chain(before);
    files.find(|file| file.text().contains(OLD) && is_bare(file)).map(|file| {
        let new = "\nmetadata:\n  labels: {benchmark: edited}\n  name: ";
        (file.path.to_owned(), file.text().replacen(OLD, new, 1))
    })
}

const OLD: &str = "\nmetadata:\n  name: ";

fn is_bare(file: &'static File) -> bool {
    !kustomize::FILE_NAMES.contains(&file.name())
        && objects(file).all(|node| node.at("metadata.labels").is_none())
}

fn live(object: &Node) -> Option<Value> {
    Some(json!({
        "apiVersion": object.text_at("apiVersion"),
        "kind": object.text_at("kind"),
        "metadata": {
            "name": object.at("metadata.name")?.text()?,
            "namespace": object.text_at("metadata.namespace"),
            "managedFields": [{
                "manager": "kustomize-controller",
                "operation": "Apply",
                "fieldsType": "FieldsV1",
                "fieldsV1": { "f:spec": {} },
            }],
        },
    }))
}
