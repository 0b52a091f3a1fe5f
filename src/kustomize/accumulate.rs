//! Applies one kustomization: gathers its resources, bases and components, in kustomize's order.

use rustc_hash::FxHashMap;

use super::config::Config;
use super::documents::documents_read;
use super::edit::given;
use super::format::is_built_in_plugin;
use super::graph::{cycle, is_above};
use super::layer::{Layer, Probe, Run};
use super::load::{Found, Spec, check_separators};
use super::resource::Resource;
use super::unprintable::with_annotations_joined;
use super::{Fault, FaultKind, Role};
use crate::repo::{File, path};
use crate::text::{Evidence, Span, arena};
use crate::yaml::Node;

impl Run<'_> {
    pub fn apply(&mut self, spec: &Spec) {
        let node = &spec.node;
        spec.faults.iter().for_each(|fault| self.fault(fault.clone()));
        if spec.is_locked {
            self.unseen("encrypted file", node.span);
        }
        self.annotates_all |= !node.items_at("buildMetadata").is_empty();
        if let Some(entry) = given(node, "openapi.path") {
            self.state.openapi = self.state.openapi.or(self.settings_in(entry));
        }
        for entry in ["resources", "bases"].map(|key| node.items_at(key)).into_iter().flatten() {
            self.add_resource(entry);
        }
        self.drop_duplicates();
        if spec.is_lossy {
            self.doubt_everything();
        }
        self.add_configurations(node);
        self.generate(node);
        node.items_at("components").iter().for_each(|entry| self.add_component(entry));
        self.transform(node);
        self.drop_duplicates();
        self.declare_vars(node);
    }

    fn add_resource(&mut self, entry: &Node) {
        if self.state.is_abandoned {
            return;
        }
        let added = match self.find(entry, Role::Resource) {
            Some(Found::File(file)) => self.add_file(file, entry.span),
            Some(Found::Folder(folder)) => {
                self.base(folder, entry).map(|base| self.add_base(base, entry.span))
            }
            None => None,
        };
        self.state.is_incomplete |= added.is_none();
        self.check_limits(entry.span);
    }

    fn add_file(&mut self, file: &'static File, listed: Span) -> Option<()> {
        let parsed = file.parsed();
        let source = file.source().ok().filter(|_| parsed.error.is_none());
        self.ok(source.map_or(Ok(()), check_separators));
        self.note_repeated_keys(&parsed.duplicates);
        for object in self.manifests(documents_read(&parsed.documents), listed) {
            if parsed.has_typed_keys {
                self.note_typed_keys(&object);
            }
            let object = with_annotations_joined(object, &parsed.duplicates);
            self.resources.push(Resource::new(object), listed);
        }
        self.parsed(parsed).map(drop)
    }

    /// The kustomization of a listed folder, unless going into it is a fault.
    fn enter(
        &mut self,
        folder: &'static str,
        entry: &Node,
        as_component: bool,
    ) -> Option<&'static Spec> {
        let Some(spec) = self.builder.spec(folder) else {
            let evidence = Evidence::at(entry.span).with("entry", entry.text().unwrap_or(""));
            return self.ok(Err(Fault::new(FaultKind::NoKustomization, evidence)));
        };
        let fault = if is_above(folder, self.folder) {
            cycle([self.folder, folder].into_iter(), entry.span)
        } else if let Some(fault) = self.builder.graph().cut(self.folder, folder) {
            self.notes.probes.push(Probe::Cut(self.folder, folder, fault.evidence.clone()));
            fault.clone()
        } else if spec.is_component() == as_component || spec.is_lossy {
            return Some(spec);
        } else if as_component {
            Fault::invalid(entry.span, "this is not a Component, so it belongs under `resources`")
        } else {
            Fault::invalid(entry.span, "this is a Component, so it belongs under `components`")
        };
        self.ok(Err(fault))
    }

    fn base(&mut self, folder: &'static str, entry: &Node) -> Option<&'static Layer> {
        self.check_limits(entry.span);
        if self.state.is_abandoned {
            return None;
        }
        let spec = self.enter(folder, entry, false)?;
        // A schema holds for every base after it, so those cannot be shared.
        let base = match self.state.openapi {
            None => self.builder.layer(folder)?,
            openapi => self.builder.run(folder, spec, openapi),
        };
        self.notes.bases.push((base, entry.span));
        self.state.has_failed |= base.state.has_failed;
        self.state.is_abandoned |= base.state.is_abandoned;
        self.state.kustomizations += base.state.kustomizations;
        self.state.edits += base.state.edits;
        self.state.copied_bytes += base.state.copied_bytes;
        Some(base)
    }

    fn add_base(&mut self, base: &'static Layer, listed: Span) {
        self.resources.extend(&base.resources, listed);
        self.state.is_incomplete |= base.state.is_incomplete;
        self.state.openapi = self.state.openapi.or(base.state.openapi);
        self.add_config(base.state.config(), listed);
        base.state.vars.iter().for_each(|var| self.add_var(var, Some(listed)));
    }

    fn add_component(&mut self, entry: &Node) {
        if self.state.is_abandoned {
            return;
        }
        let component = match self.find(entry, Role::Resource) {
            Some(Found::Folder(folder)) => {
                self.enter(folder, entry, true).map(|spec| (folder, spec))
            }
            Some(Found::File(_)) => {
                self.ok(Err(Fault::invalid(entry.span, "a component must be a folder")))
            }
            None => None,
        };
        let Some((folder, spec)) = component else { return self.doubt_everything() };
        self.state.kustomizations += 1;
        self.check_limits(entry.span);
        let outer = std::mem::replace(&mut self.folder, folder);
        self.apply(spec);
        self.folder = outer;
    }

    /// Merges in kustomize's order, which decides between field specs that overlap.
    fn add_configurations(&mut self, spec: &Node) {
        let mut own = Config::standard();
        for entry in spec.items_at("configurations") {
            match self.settings_in(entry).and_then(|file| self.checked(&file, "configuration")) {
                Some(file) => {
                    own = self.ok(own.merged(&Config::read(&file), entry.span)).unwrap_or(own)
                }
                None => self.doubt_contents(),
            }
        }
        self.add_config(
            own,
            spec.entry("configurations").map_or(spec.span, |entry| entry.key_span),
        );
        for entry in spec.items_at("crds") {
            if let Some(file) = self.settings_in(entry) {
                if file.is_list() || file.entries().iter().any(|entry| entry.value.text().is_some())
                {
                    self.fault(Fault::invalid(
                        entry.span,
                        "`crds` takes OpenAPI definitions; a manifest belongs under `resources`",
                    ));
                }
                self.add_config(arena::value(Config::read_definitions(&file)), entry.span);
            }
        }
    }

    fn add_config(&mut self, more: &'static Config, span: Span) {
        let is_standard = |config| std::ptr::eq(config, Config::standard());
        self.state.config = match self.state.config {
            None if is_standard(more) => Some(more),
            Some(config) if std::ptr::eq(config, more) => Some(more),
            known => self.ok(known.unwrap_or(&Config::default()).merged(more, span)).or(known),
        };
    }

    /// Keeps the first of each identity.
    pub fn drop_duplicates(&mut self) {
        if !std::mem::take(&mut self.resources.may_clash) || self.state.is_abandoned {
            return;
        }
        let mut seen =
            FxHashMap::with_capacity_and_hasher(self.resources.count(), Default::default());
        for (at, second) in self.resources.all() {
            let (first_at, first) = *seen.entry(&second.id).or_insert((at, second));
            if first_at == at {
                continue;
            }
            if !first.is_doubtful && !second.is_doubtful {
                let [first_listed, listed] = [first_at, at].map(|at| self.resources.listed_at(at));
                // Where one file comes in twice, the cause is the entry that brings it in again.
                let evidence = match first.span() == second.span() {
                    true => Evidence::at(listed).see("first", first_listed),
                    false => {
                        Evidence::at(second.span()).see("first", first.span()).see("listed", listed)
                    }
                };
                let evidence = evidence.with("object", second.object().id);
                self.fault(Fault::new(FaultKind::DuplicateObject, evidence));
            }
            self.resources.remove(at);
            self.resources.doubt(first_at);
        }
    }

    /// The built-in plugins under `generators`, `transformers` or `validators`, each with its kind
    /// and checked settings. `None` stands for one that is unseen or lost to a fault.
    pub fn plugins(&mut self, spec: &Node, key: &str) -> Vec<Option<(&'static str, Node)>> {
        let is_inline = |entry: &&Node| {
            entry.text().is_some_and(|text| text.contains(['\n', '{']) && text.contains("kind"))
        };
        let (inline, named): (Vec<_>, Vec<_>) = spec.items_at(key).iter().partition(is_inline);
        let mut plugins = Vec::new();
        for entry in inline.into_iter().chain(named) {
            let parsed = match is_inline(&entry) {
                true => Some(self.builder.parse_inside(entry)),
                false => match self.find(entry, Role::Patch) {
                    Some(Found::File(file)) => Some(file.parsed()),
                    Some(Found::Folder(folder)) => {
                        self.plugins_in_folder(folder, entry, &mut plugins);
                        continue;
                    }
                    None => None,
                },
            };
            match parsed.and_then(|parsed| self.parsed(parsed)) {
                Some(parsed) => {
                    let objects = self.manifests(&parsed.documents, entry.span);
                    plugins.extend(objects.iter().map(|object| self.plugin(object)));
                }
                None => plugins.push(None),
            }
        }
        plugins
    }

    fn plugins_in_folder(
        &mut self,
        folder: &'static str,
        entry: &Node,
        plugins: &mut Vec<Option<(&'static str, Node)>>,
    ) {
        let base = self.base(folder, entry);
        if base.is_none_or(|base| base.state.is_incomplete) {
            plugins.push(None);
        }
        for resource in base.iter().flat_map(|base| &base.resources) {
            // Its own layer took the file for a resource, and the first role recorded stands.
            let source = resource.span().source;
            let file =
                self.builder.snapshot.file(source.path).filter(|file| path::is_yaml(file.path));
            let input = |file| super::Input {
                file,
                role: Role::Patch,
                listed_at: Some(entry.span),
                through_link: false,
            };
            self.notes.inputs.extend(file.map(input));
            plugins.push(self.plugin(&resource.node));
        }
    }

    fn plugin(&mut self, object: &Node) -> Option<(&'static str, Node)> {
        let (kind, span) = (object.text_at("kind"), Resource::new(*object).span());
        match (object.text_at("apiVersion"), kind) {
            ("builtin", "HelmChartInflationGenerator") => self.unseen("Helm chart", span),
            ("builtin", _) if is_built_in_plugin(kind) => {
                return Some((kind, self.checked(object, kind)?));
            }
            ("builtin", _) if kind != "IAMPolicyGenerator" => {
                self.fault(Fault::invalid(span, format!("kustomize has no built-in `{kind}`")));
            }
            _ => self.unseen("plugin", span),
        }
        None
    }
}
