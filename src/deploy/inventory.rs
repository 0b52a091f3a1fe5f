//! Sorts a repository's files into manifests and everything else.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Hints;
use super::expand::is_deployer;
use super::scaffolding::is_scaffolding;
use super::unclaimed::is_cluster_folder;
use crate::kube::{self, Object};
use crate::kustomize::FILE_NAMES;
use crate::repo::{File, FileKind, Snapshot, Unreadable, path};
use crate::text::Span;
use crate::yaml::Reader;

/// API groups of files that look like manifests but configure a tool.
const TOOL_GROUPS: &[&str] = &[
    "backstage.io",
    "scaffolder.backstage.io",
    "builtin",
    "chainsaw.kyverno.io",
    "cli.kyverno.io",
    "eksctl.io",
    "k0sctl.k0sproject.io",
    "k3d.io",
    "kind.x-k8s.io",
    "kpt.dev",
    "kubeadm.k8s.io",
    "kubelet.config.k8s.io",
    "kustomize.config.k8s.io",
    "kuttl.dev",
    "skaffold",
    "viaduct.ai",
];

#[derive(Default)]
pub struct Inventory {
    /// Files that hold objects.
    pub manifests: Vec<&'static File>,
    pub kustomizations: Vec<&'static File>,
    /// Files that may be manifests, and do not parse.
    pub broken: Vec<&'static File>,
    /// Files that git-crypt has not unlocked.
    pub locked: Vec<&'static File>,
    /// Test data and templates that no controller reads, and that are not parsed.
    pub scaffolding: Vec<&'static File>,
    /// The output of `kubectl get`, kept as a record: controllers are in sight, and none reads it.
    pub dumps: Vec<&'static File>,
    commented_out: FxHashMap<String, Span>,
}

impl Inventory {
    pub(super) fn of(snapshot: &Snapshot, hints: &Hints) -> Inventory {
        let mut inventory = Inventory::default();
        let is_meant = |file: &File| !is_scaffolding(snapshot, file.folder(), &hints.asked_about);
        inventory.shelve(snapshot, snapshot.files(), is_meant);
        inventory.keep_dumps_that_may_be_applied(hints);
        let comments =
            inventory.kustomizations.par_iter().flat_map_iter(|file| commented_entries(file));
        inventory.commented_out = comments.collect::<Vec<_>>().into_iter().collect();
        inventory
    }

    fn keep_dumps_that_may_be_applied(&mut self, hints: &Hints) {
        let deploys = |file: &&'static File| objects_in(file).iter().any(is_deployer);
        if self.dumps.is_empty() {
            return;
        }
        let has_controller = self.manifests.par_iter().any(deploys);
        let may_be_applied = |file: &mut &File| {
            !has_controller
                || path::ancestors(file.path).any(is_cluster_folder)
                || hints.asked_about.iter().any(|asked| asked == file.path)
        };
        self.manifests.extend(self.dumps.extract_if(.., may_be_applied));
        self.manifests.sort_by_key(|file| file.path);
    }

    /// Takes back the files that were set aside, and that a deployment reads after all.
    pub(super) fn reclaim(&mut self, snapshot: &Snapshot, read: &FxHashSet<&str>) {
        let files: Vec<_> =
            self.scaffolding.extract_if(.., |file| read.contains(file.path)).collect();
        self.shelve(snapshot, &files, |_| true);
        self.manifests.extend(self.dumps.extract_if(.., |file| read.contains(file.path)));
    }

    fn shelve(
        &mut self,
        snapshot: &Snapshot,
        files: &[&'static File],
        is_meant: impl Fn(&File) -> bool + Sync,
    ) {
        let classify = |&file: &&'static File| Some((classify(snapshot, file, &is_meant)?, file));
        for (class, file) in
            files.par_iter().with_max_len(16).filter_map(classify).collect::<Vec<_>>()
        {
            match class {
                Class::Manifest => self.manifests.push(file),
                Class::Dump => self.dumps.push(file),
                Class::Kustomization => self.kustomizations.push(file),
                Class::Broken => self.broken.push(file),
                Class::Locked => self.locked.push(file),
                Class::Scaffolding => self.scaffolding.push(file),
            }
        }
    }

    /// The comment in some kustomization that would be the entry for a file, or for its folder.
    pub fn commented_out(&self, file: &File) -> Option<Span> {
        let folder = Some(file.folder()).filter(|_| FILE_NAMES.contains(&file.name()));
        self.commented_out.get(folder.unwrap_or(file.path)).copied()
    }
}

enum Class {
    Manifest,
    Dump,
    Kustomization,
    Broken,
    Locked,
    Scaffolding,
}

fn classify(
    snapshot: &Snapshot,
    file: &'static File,
    is_meant: impl Fn(&File) -> bool,
) -> Option<Class> {
    let is_kustomization = FILE_NAMES.contains(&file.name());
    let is_yaml = is_kustomization || path::is_yaml(file.path);
    if file.kind != FileKind::Regular || is_in_chart_templates(snapshot, file.path) {
        return None;
    }
    let unreadable = || if is_meant(file) { Class::Broken } else { Class::Scaffolding };
    if !is_yaml && !file.path.ends_with(".json") {
        if file.name() == ".sourceignore" {
            return file.source().err().map(|_| unreadable());
        }
        // A folder that could not be listed stands in the snapshot as such a file.
        return file.read_failure().map(|_| unreadable());
    }
    let source = match file.source() {
        Ok(source) => source,
        // JSON of that size is data, unless a build says otherwise.
        Err(Unreadable::TooLarge) if !is_yaml => return None,
        Err(Unreadable::TooLarge | Unreadable::Failed(_)) => return Some(unreadable()),
    };
    if file.is_locked() {
        return Some(Class::Locked);
    }
    let text = source.text;
    let is_binary = is_yaml && text.contains('\0');
    if !(is_kustomization || is_binary || text.contains("apiVersion") && text.contains("kind")) {
        return None;
    }
    if !is_meant(file) {
        return Some(Class::Scaffolding);
    }
    match &file.parsed().error {
        _ if is_binary => Some(Class::Broken),
        Some(_) if is_template(text) => None,
        Some(_) => (is_kustomization || has_object_header(text)).then_some(Class::Broken),
        None if is_kustomization => Some(Class::Kustomization),
        None => match objects_in(file) {
            objects if objects.is_empty() => None,
            objects if is_dump(&objects) => Some(Class::Dump),
            _ => Some(Class::Manifest),
        },
    }
}

/// No one has tidied it for an apply: it has even the status, or the time of creation.
fn is_dump(objects: &[Object]) -> bool {
    let has = |object: &Object, field| object.node.at(field).is_some_and(|it| !it.is_empty());
    objects.iter().all(|it| has(it, "metadata.uid") && has(it, "metadata.resourceVersion"))
        && objects.iter().any(|it| has(it, "status") || has(it, "metadata.creationTimestamp"))
}

/// The objects of a file as written.
pub fn objects_in(file: &'static File) -> Vec<Object> {
    let mut objects = Vec::new();
    for document in &file.parsed().documents {
        kube::flatten_lists(document, &mut |node| {
            let version = node.text_at("apiVersion");
            let is_for_a_tool = TOOL_GROUPS.contains(&version.split('/').next().unwrap_or(""));
            if !version.is_empty() && !is_for_a_tool {
                objects.extend(Object::new(*node, Reader::Kubectl));
            }
        });
    }
    objects
}

pub(super) fn is_chart(snapshot: &Snapshot, folder: &str) -> bool {
    snapshot.file(&path::child(folder, "Chart.yaml")).is_some()
}

fn is_in_chart_templates(snapshot: &Snapshot, file: &str) -> bool {
    file.contains("templates/")
        && path::ancestors(file).any(|folder| {
            path::name(folder) == "templates" && is_chart(snapshot, path::parent(folder))
        })
}

/// Whether a line or a value starts with a directive of Go, Jinja, ERB or Terraform templates.
fn is_template(text: &str) -> bool {
    let starts_directive = |part: &str| {
        let part = part.trim_start_matches([' ', '\t', '-', '[']);
        ["{{", "{%", "<%", "%{", "#%"].iter().any(|mark| part.starts_with(mark))
    };
    let is_directive = |line: &str| {
        starts_directive(line)
            || line.trim_start().starts_with("${")
            || line.split_once(": ").is_some_and(|(_, value)| starts_directive(value))
    };
    // The text of a block scalar, such as an alert's description, is no directive.
    let mut block_indent = None;
    text.lines().filter(|line| !line.trim().is_empty()).any(|line| {
        let indent = line.len() - line.trim_start().len();
        if block_indent.is_some_and(|outer| indent > outer) {
            return false;
        }
        let header = line.trim_end().trim_end_matches(['-', '+']);
        block_indent = (header.ends_with(" |") || header.ends_with(" >")).then_some(indent);
        is_directive(line)
    })
}

/// Whether `apiVersion` and `kind` stand at the top level, and not inside some other document.
fn has_object_header(text: &str) -> bool {
    let is_json = text.trim_start().starts_with('{');
    let starts = |key: &str| {
        text.lines().any(|line| {
            let line = if is_json { line.trim_start_matches([' ', '\t', '{']) } else { line };
            line.trim_start_matches('"')
                .strip_prefix(key)
                .is_some_and(|rest| rest.starts_with([':', '"', ' ']))
        })
    };
    starts("apiVersion") && (starts("kind") || starts("metadata"))
        || starts("kind") && starts("metadata")
}

/// The objects that a kustomization would list, but for the `#` before their entries.
pub fn switched_off(snapshot: &Snapshot, kustomization: &'static File) -> Vec<Object> {
    let files = commented_entries(kustomization).flat_map(|(place, _)| {
        snapshot.file(&place).into_iter().chain(snapshot.below(&place).iter().copied())
    });
    files.filter(|file| path::is_yaml(file.path)).flat_map(objects_in).collect()
}

/// The files and folders that the comments of a kustomization name as an entry would.
fn commented_entries(file: &'static File) -> impl Iterator<Item = (String, Span)> {
    let comments = file.text().lines().map(str::trim).filter(|line| line.starts_with('#'));
    comments.filter_map(|line| {
        let item = line.trim_start_matches(['#', ' ', '\t']).strip_prefix('-')?;
        let entry = item.split_whitespace().find(|word| !matches!(*word, "path:" | "#"))?;
        let place = path::join(file.folder(), entry.trim_matches(['"', '\'']))?;
        Some((place, file.source().ok()?.span_of(line)))
    })
}

/// Whether an entry stands in the `secretGenerator` of its kustomization.
pub(super) fn feeds_a_secret(snapshot: &Snapshot, entry: Span) -> bool {
    let lister = snapshot.file(entry.path()).and_then(|file| file.parsed().documents.first());
    lister.and_then(|it| it.at("secretGenerator")).is_some_and(|it| it.span.contains(entry))
}
