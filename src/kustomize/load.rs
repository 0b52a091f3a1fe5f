//! Finds and reads what a kustomization names, and records each question put to the snapshot.

use super::edit::given;
use super::format::{self, Checked};
use super::layer::{Probe, Run};
use super::{Fault, FaultKind, Input, Outcome, Role};
use crate::kube::flatten_lists;
use crate::repo::{File, Lookup, path};
use crate::text::{Evidence, Source, Span, arena};
use crate::yaml::{Entry, Node, ParseError, Parsed};

/// A kustomization, checked.
pub struct Spec {
    pub node: Node,
    pub faults: Vec<Fault>,
    /// Some of it could not be read.
    pub is_lossy: bool,
    pub is_locked: bool,
}

impl Spec {
    pub fn read(files: [Option<&'static File>; 3]) -> Spec {
        let files: Vec<_> = files.into_iter().flatten().collect();
        let (file, parsed) = (files[0], files[0].parsed());
        let blank = Node::map(&[], file.start());
        if let Some(error) = parsed.error.as_ref().filter(|_| parsed.documents.is_empty()) {
            let is_locked = file.is_locked();
            let faults = if is_locked { Vec::new() } else { vec![unparsable(error)] };
            return Spec { node: blank, faults, is_lossy: true, is_locked };
        }
        let mut spec = Spec::of(parsed.documents.first().unwrap_or(&blank));
        let says_something = |entry: &Entry| {
            !matches!(entry.key, "apiVersion" | "kind") && entry.value.text() != Some("")
        };
        if spec.faults.is_empty() && !spec.node.entries().iter().any(says_something) {
            spec.faults.push(Fault::invalid(spec.node.span, "the kustomization is empty"));
        }
        if let Some(second) = files.get(1) {
            let reason = format!("the folder also has {}", file.name());
            spec.faults.push(Fault::invalid(second.start(), reason));
        }
        spec
    }

    pub fn of(node: &Node) -> Spec {
        let Checked { node, mut faults, lossy } = format::check(node, "kustomization");
        let version = match node.text_at("kind") {
            "Component" => "kustomize.config.k8s.io/v1alpha1",
            _ => "kustomize.config.k8s.io/v1beta1",
        };
        let wrong = |key, allowed: &[&str]| {
            let entry = node.entry(key).filter(|_| !allowed.contains(&node.text_at(key)))?;
            Some(Fault::invalid(
                entry.span(),
                format!("`{key}` must be {}", allowed[1..].join(" or ")),
            ))
        };
        // Another kind of object altogether: its other fields are no faults of their own.
        if let Some(fault) = wrong("kind", &["", "Kustomization", "Component"])
            .or(wrong("apiVersion", &["", version]))
        {
            faults.retain(|_| !lossy);
            faults.push(fault);
        }
        if let Some(version) =
            given(&node, "openapi.version").filter(|v| v.text() != Some("v1.21.2"))
        {
            faults.push(Fault::invalid(
                version.span,
                "the only schema built into kustomize is v1.21.2",
            ));
        }
        Spec { node, faults, is_lossy: lossy, is_locked: false }
    }

    pub fn is_component(&self) -> bool {
        self.node.text_at("kind") == "Component"
    }
}

/// The entries that may name a folder to build.
pub fn listed_folders(spec: &Node) -> impl Iterator<Item = &'static Node> + use<> {
    let keys = ["resources", "bases", "components", "generators", "transformers", "validators"];
    keys.map(|key| spec.items_at(key)).into_iter().flatten()
}

pub enum Found {
    File(&'static File),
    Folder(&'static str),
}

impl Run<'_> {
    /// What an entry names. `None` when it is unseen or a fault, either of which is recorded.
    pub fn find(&mut self, entry: &Node, role: Role) -> Option<Found> {
        let (text, span) = (entry.text().unwrap_or(""), entry.span);
        let about_entry = |kind| Fault::new(kind, Evidence::at(span).with("entry", text));
        let Some(joined) = path::join(self.folder, text) else {
            self.fault(about_entry(FaultKind::OutsideRepository));
            return None;
        };
        let found = self.builder.snapshot.lookup(&joined);
        let path = match found {
            Lookup::File(&File { path, .. }) | Lookup::Folder(path) if path == joined => path,
            _ => arena::text(&joined),
        };
        self.notes.probes.push(Probe::Path(path, found));
        match found {
            _ if text.is_empty() => self.fault(Fault::invalid(span, "the entry is empty")),
            Lookup::File(file) => {
                let through_link = file.path != path;
                self.notes.inputs.push(Input { file, role, listed_at: Some(span), through_link });
                if !file.is_locked() {
                    return Some(Found::File(file));
                }
                self.unseen("encrypted file", span);
            }
            Lookup::Folder(folder) => {
                let files = self.builder.files_in(folder);
                self.notes.probes.push(Probe::Folder(folder, files));
                if let Some(file) = files.into_iter().flatten().next() {
                    let (role, through_link) = (Role::Kustomization, file.folder() != path);
                    self.notes.inputs.push(Input {
                        file,
                        role,
                        listed_at: Some(span),
                        through_link,
                    });
                }
                return Some(Found::Folder(folder));
            }
            Lookup::Unseen => self.unseen("submodule", span),
            Lookup::Outside => self.fault(about_entry(FaultKind::OutsideRepository)),
            Lookup::Missing if is_remote(text) => {
                self.unseen(
                    if role == Role::Resource { "remote base" } else { "remote file" },
                    span,
                );
            }
            Lookup::Missing => {
                let near = self.may_suggest().then(|| self.builder.snapshot.near_path(path));
                self.notes.probes.extend(near.clone().map(|near| Probe::Near(path, near)));
                let near = near.flatten();
                let dot = if text.starts_with("./") { "./" } else { "" };
                let suggestion =
                    near.as_ref().map(|near| [dot, &path::relative(near, self.folder)].concat());

                let mut fault = about_entry(FaultKind::MissingFile);
                fault.evidence = fault.evidence.with_some("suggestion", suggestion);
                self.fault(fault);
            }
        }
        None
    }

    pub fn find_file(&mut self, entry: &Node, role: Role) -> Option<&'static File> {
        match self.find(entry, role)? {
            Found::File(file) => Some(file),
            Found::Folder(_) => {
                self.ok(Err(Fault::invalid(entry.span, "this is a folder, and a file is needed")))
            }
        }
    }

    pub fn parsed(&mut self, parsed: &'static Parsed) -> Option<&'static Parsed> {
        self.ok(parsed.error.as_ref().map_or(Ok(parsed), |error| Err(unparsable(error))))
    }

    /// The first document of a file of settings; an empty map if it has none.
    pub fn settings_in(&mut self, entry: &Node) -> Option<Node> {
        let file = self.find_file(entry, Role::Patch)?;
        let first = self.parsed(file.parsed())?.documents.first();
        Some(first.copied().unwrap_or(Node::map(&[], file.start())))
    }

    /// `node` as its format has it; `None` if that would leave something out.
    pub fn checked(&mut self, node: &Node, format: &str) -> Option<Node> {
        let Checked { node, faults, lossy } = format::check(node, format);
        faults.into_iter().for_each(|fault| self.fault(fault));
        (!lossy).then_some(node)
    }

    /// The objects among some documents, with the items of lists after the rest.
    pub fn manifests(&mut self, documents: &[Node], listed: Span) -> Vec<Node> {
        let (mut objects, mut items) = (Vec::with_capacity(documents.len()), Vec::new());
        for document in documents {
            let is_list = document.text_at("kind").ends_with("List");
            let into =
                if is_list && document.get("items").is_some() { &mut items } else { &mut objects };
            flatten_lists(document, &mut |object| into.push(*object));
        }
        objects.append(&mut items);
        objects.retain(|object| !object.is_empty() || object.text().is_some());
        let is_refused = |object: &Node| check_manifest(object).is_err();
        // One finding is enough for a file that is something else altogether.
        if let Some(mut fault) = objects.iter().find_map(|object| check_manifest(object).err()) {
            fault.evidence = fault.evidence.see("listed", listed);
            self.fault(fault);
            self.state.is_incomplete = true;
            objects.retain(|object| !is_refused(object));
        }
        objects
    }
}

pub fn check_manifest(node: &Node) -> Outcome<()> {
    let kind = node.text_at("kind");
    let (span, reason) = if !node.is_map() {
        (
            node.span,
            if node.is_list() { "it is a list, not a map" } else { "it is text, not a map" },
        )
    } else if kind.is_empty() {
        (node.span, "it has no `kind`")
    } else if kind.ends_with("List")
        || given(node, "metadata.name").is_some_and(|name| name.text().is_some())
    {
        return Ok(());
    } else {
        (node.entry("kind").map_or(node.span, Entry::span), "it has no `metadata.name`")
    };
    Err(Fault::because(FaultKind::NotAManifest, span, reason))
}

/// kustomize splits a file at each `---` line itself, and allows only a comment after the dashes.
pub fn check_separators(source: &'static Source) -> Outcome<()> {
    let text = source.text;
    let rests = memchr::memmem::find_iter(text.as_bytes(), b"\n---")
        .filter_map(|at| text[at + 4..].split_once('\n'));
    match rests.map(|(rest, _)| rest.trim()).find(|rest| !rest.is_empty() && !rest.starts_with('#'))
    {
        Some(rest) => {
            Err(Fault::invalid(source.span_of(rest), "kustomize allows only a comment after `---`"))
        }
        None => Ok(()),
    }
}

fn unparsable(error: &ParseError) -> Fault {
    Fault::new(FaultKind::Unparsable, Evidence::at(error.span).with("reason", &error.reason))
}

/// Whether kustomize would fetch this entry.
fn is_remote(entry: &str) -> bool {
    let entry = entry.to_ascii_lowercase();
    let is_user = |user: &str| user.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    entry.contains("://")
        || ["git::", "github.com/", "github.com:"].iter().any(|start| entry.starts_with(start))
        || entry
            .split_once('@')
            .is_some_and(|(user, rest)| is_user(user) && rest.contains([':', '/']))
}
