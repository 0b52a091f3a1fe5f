//! What kustomize does once, at the top of a build, and the gathering of what every layer noted.

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::Field;
use super::edit::{string, with_strings_in};
use super::graph::{cycle, is_above};
use super::layer::{Layer, Notes, Run};
use super::load::check_manifest;
use super::patch::fold_fragments;
use super::resource::Resource;
use super::{Build, Builder, Fault, FaultKind, Input, Role};
use crate::repo::path;
use crate::yaml::{Entry, Node};

/// The release whose behaviour this is.
const MANAGED_BY: &str = "kustomize-v5.8.1";

pub fn finish(builder: &Builder, layer: &'static Layer) -> Build {
    let mut run = Run::new(builder, layer.folder);
    run.state = layer.state.clone();
    run.resources.extend(&layer.resources, layer.spec.span);
    run.add_hashes();
    run.follow_references();
    run.expand_vars();
    run.drop_local_config();
    run.drop_duplicates();
    run.add_build_metadata(&layer.spec);
    run.check_sort_options(&layer.spec);

    let mut build = empty();
    build.order = layer.spec.get("sortOptions");
    build.objects.reserve_exact(run.resources.count());
    build.objects.extend(run.resources.iter().map(|(_, resource)| crate::kube::Object {
        node: with_strings_in(&resource.node, "annotations"),
        ..resource.object()
    }));
    build.inputs.extend(builder.file_in(layer.folder).map(|file| Input {
        file,
        role: Role::Kustomization,
        listed_at: None,
        through_link: file.folder() != layer.folder,
    }));
    let mut gatherer = Gatherer {
        build,
        seen: FxHashSet::default(),
        path: Vec::new(),
        climb: None,
        unprintable: Vec::new(),
    };
    gatherer.visit(layer);
    gatherer.take(&run.notes);
    gatherer.into_build()
}

pub fn failed(fault: Fault) -> Build {
    Build { faults: vec![fault], ..empty() }
}

fn empty() -> Build {
    let (objects, fragments, faults, unseen, aims, inputs, order) = Default::default();
    Build { objects, fragments, faults, unseen, aims, inputs, order }
}

impl Run<'_> {
    pub fn add_hashes(&mut self) {
        let suffixes = &self.builder.suffixes;
        self.edit_all(|resource, _| {
            let name = resource.node.entry_at("metadata.name").filter(|_| resource.needs_hash);
            let Some(name) = name else { return Ok(*resource) };
            let hashed = [resource.id.name, "-", suffixes.of(&resource.node)].concat();
            let name = Entry { value: string(&hashed, name.value.span), ..*name };
            Ok(resource.remembered().with_node(resource.node.with_below(&["metadata"], name)))
        });
    }

    fn drop_local_config(&mut self) {
        for (at, resource) in self.resources.all() {
            if resource.id.name.is_empty() || resource.id.gvk.kind.is_empty() {
                let reason = "a patch has left this object without a kind or a name";
                let fault = check_manifest(&resource.node)
                    .err()
                    .map(|_| Fault::invalid(resource.span(), reason));
                fault.into_iter().for_each(|fault| self.fault_in(at, fault));
            }
            if resource
                .annotation("config.kubernetes.io/local-config")
                .is_some_and(|value| value != "false")
            {
                self.resources.remove(at);
            }
        }
    }

    fn add_build_metadata(&mut self, spec: &Node) {
        let top = self.folder;
        for option in spec.items_at("buildMetadata") {
            let pair = |key, text: &str| Entry::new(key, string(text, option.span));
            match option.text() {
                Some("managedByLabel") => {
                    let label =
                        Node::map(&[pair("app.kubernetes.io/managed-by", MANAGED_BY)], option.span);
                    self.set_pairs(&label, &[Field::anywhere(&["metadata", "labels"])]);
                }
                Some("originAnnotations") => self.edit_all(|resource, _| {
                    let origin = pair("config.kubernetes.io/origin", &origin(resource, top));
                    Ok(resource
                        .with_node(resource.node.with_below(&["metadata", "annotations"], origin)))
                }),
                _ => {}
            }
        }
    }

    fn check_sort_options(&mut self, spec: &Node) {
        let Some(options) = spec.entry("sortOptions") else { return };
        let reason = match options.value.text_at("order") {
            "legacy" => return,
            "fifo" if options.value.get("legacySortOptions").is_none() => return,
            "fifo" => "`legacySortOptions` needs `order: legacy`",
            _ => "`order` must be fifo or legacy",
        };
        self.fault(Fault::invalid(options.key_span, reason));
    }
}

fn origin(resource: &Resource, top: &str) -> String {
    let file = path::relative(resource.span().path(), top);
    if !resource.is_generated {
        return format!("path: {file}\n");
    }
    let kind = resource.id.gvk.kind;
    let named = |key| Some(format!("  {key}: {}\n", resource.generator?.get(key)?.text()?));
    let name: String = ["name", "namespace"].into_iter().filter_map(named).collect();
    format!(
        "configuredIn: {file}\nconfiguredBy:\n  apiVersion: builtin\n  kind: {kind}Generator\n{name}"
    )
}

struct Gatherer {
    build: Build,
    seen: FxHashSet<*const Layer>,
    /// The folders from the top down to the layer being visited.
    path: Vec<&'static str>,
    /// A base that holds the folder of an overlay further up, which no single layer can know.
    climb: Option<Fault>,
    unprintable: Vec<Fault>,
}

impl Gatherer {
    fn visit(&mut self, layer: &Layer) {
        self.build.inputs.extend(&layer.notes.inputs);
        self.path.push(layer.folder);
        for &(base, span) in &layer.notes.bases {
            if let Some(from) = self.path.iter().position(|folder| is_above(base.folder, folder)) {
                let chain = self.path[from..].iter().copied().chain([base.folder]);
                self.climb.get_or_insert_with(|| cycle(chain, span));
            }
            if self.seen.insert(base) {
                self.visit(base);
            }
        }
        self.path.pop();
        self.take(&layer.notes);
    }

    fn take(&mut self, notes: &Notes) {
        self.build.faults.extend_from_slice(&notes.faults);
        self.unprintable.extend_from_slice(&notes.unprintable);
        self.build.unseen.extend(&notes.unseen);
        self.build.aims.extend_from_slice(&notes.aims);
        self.build.fragments.extend(&notes.fragments);
    }

    fn into_build(self) -> Build {
        let mut build = self.build;
        if build.faults.iter().all(|fault| fault.kind != FaultKind::Cycle) {
            build.faults.extend(self.climb);
        }
        build.faults.extend(super::unprintable::remaining(&self.unprintable, &build.objects));
        keep_first(&mut build.faults, |fault| (fault.kind, fault.evidence.span));
        keep_first(&mut build.unseen, |unseen| *unseen);
        keep_first(&mut build.inputs, |input| std::ptr::from_ref(input.file));
        build.fragments = fold_fragments(build.fragments);
        build
    }
}

fn keep_first<T, Key: Eq + std::hash::Hash>(items: &mut Vec<T>, key: impl Fn(&T) -> Key) {
    let mut seen = FxHashMap::with_capacity_and_hasher(items.len(), Default::default());
    items.retain(|item| seen.insert(key(item), ()).is_none());
    items.shrink_to_fit();
}
