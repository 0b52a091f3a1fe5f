//! The transformers, in the order in which kustomize runs them.

mod images;
mod names;
mod replacement;

pub use images::{image_name, images_in};

use super::config::{Field, Table, add_fields, edit_fields};
use super::edit::{Keys, as_string, given, is_scalar, overlaid, string, written};
use super::layer::Run;
use super::patch::Form;
use super::target::Target;
use super::{Fault, Outcome};
use crate::repo::path;
use crate::text::{arena, nearest};
use crate::yaml::{Entry, Node, Value};
use names::{Affix, NamespaceOptions};

impl Run<'_> {
    pub fn transform(&mut self, spec: &Node) {
        let config = self.state.config();
        self.resources.refresh();
        self.patch_by_name(spec.items_at("patchesStrategicMerge"));
        spec.items_at("patches").iter().for_each(|entry| self.patch(entry, Form::Any));
        if let Some(namespace) = given(spec, "namespace") {
            self.set_namespace(
                namespace,
                config.table(Table::Namespace),
                NamespaceOptions::default(),
            );
        }
        self.add_affix(given(spec, "namePrefix"), Affix::Prefix, config.table(Table::NamePrefix));
        self.add_affix(given(spec, "nameSuffix"), Affix::Suffix, config.table(Table::NameSuffix));
        for labels in spec.items_at("labels") {
            if let (Some(pairs), Some(fields)) =
                (labels.get("pairs"), self.ok(self.label_fields(labels)))
            {
                self.set_pairs(pairs, &fields);
            }
        }
        for (key, table) in
            [("commonLabels", Table::CommonLabels), ("commonAnnotations", Table::CommonAnnotations)]
        {
            spec.get(key).into_iter().for_each(|pairs| self.set_pairs(pairs, config.table(table)));
        }
        spec.items_at("patchesJson6902")
            .iter()
            .for_each(|entry| self.patch(entry, Form::Json("patch")));
        spec.items_at("replicas")
            .iter()
            .for_each(|entry| self.set_replicas(entry, config.table(Table::Replicas)));
        self.set_images(
            &[spec.items_at("images"), spec.items_at("imageTags")].concat(),
            config.table(Table::Images),
        );
        self.replace(spec.items_at("replacements"));
        for plugin in self.plugins(spec, "transformers") {
            match plugin {
                Some((kind, settings)) => self.run_plugin(kind, &settings),
                None => self.doubt_everything(),
            }
        }
        // A validator may not change anything.
        self.plugins(spec, "validators");
    }

    fn run_plugin(&mut self, kind: &str, settings: &Node) {
        let fields = Field::list(settings, "fieldSpecs");
        let setting = |key| given(settings, key).into_iter();
        match kind {
            "AnnotationsTransformer" => {
                setting("annotations").for_each(|pairs| self.set_pairs(pairs, &fields))
            }
            "LabelTransformer" => {
                setting("labels").for_each(|pairs| self.set_pairs(pairs, &fields))
            }
            "HashTransformer" => self.add_hashes(),
            "ImageTagTransformer" => {
                setting("imageTag").for_each(|image| self.set_images(&[*image], &fields))
            }
            "NamespaceTransformer" => {
                let options = self.ok(NamespaceOptions::read(settings)).unwrap_or_default();
                setting("metadata.namespace")
                    .for_each(|name| self.set_namespace(name, &fields, options));
            }
            "PatchTransformer" => self.patch(settings, Form::Any),
            "PatchJson6902Transformer" => self.patch(settings, Form::Json("jsonOp")),
            "PatchStrategicMergeTransformer" => {
                let entries = settings.items_at("paths").iter().chain(setting("patches"));
                self.patch_by_name(&entries.copied().collect::<Vec<_>>());
            }
            "PrefixTransformer" | "SuffixTransformer" | "PrefixSuffixTransformer" => {
                if settings.get("fieldSpecs").is_none() {
                    self.fault(Fault::invalid(settings.span, "the transformer needs `fieldSpecs`"));
                }
                self.add_affix(given(settings, "prefix"), Affix::Prefix, &fields);
                self.add_affix(given(settings, "suffix"), Affix::Suffix, &fields);
            }
            "ReplacementTransformer" => self.replace(settings.items_at("replacements")),
            "ReplicaCountTransformer" => {
                setting("replica").for_each(|entry| self.set_replicas(entry, &fields))
            }
            "ValueAddTransformer" => self.add_value(settings),
            _ => {
                self.fault(Fault::invalid(settings.span, format!("`{kind}` is not a transformer")))
            }
        }
    }

    fn label_fields(&self, labels: &Node) -> Outcome<Vec<Field>> {
        let mut fields = Field::list(labels, "fields");
        let mut add = |more| add_fields(&mut fields, more, labels.span);
        const OWN: &[Field] = &[Field::anywhere(&["metadata", "labels"])];
        add(self.state.config().table(Table::Labels))?;
        if labels.is_true_at("includeSelectors") {
            add(self.state.config().table(Table::CommonLabels))?;
        } else {
            if labels.is_true_at("includeTemplates") {
                add(self.state.config().table(Table::TemplateLabels))?;
            }
            add(OWN)?;
        }
        Ok(fields)
    }

    /// Sets labels or annotations.
    pub fn set_pairs(&mut self, pairs: &Node, fields: &[Field]) {
        if pairs.is_empty() {
            return;
        }
        self.note_generated_keys(pairs);
        let added =
            pairs.entries().iter().map(|pair| Entry { value: as_string(&pair.value), ..*pair });
        let added = arena::collect(added);
        // Only a value that is new to its map is a twin, so the others get a text of their own.
        let copy =
            |pair: &Entry| Entry { value: string(written(&pair.value), pair.value.span), ..*pair };
        let overwriting: Vec<_> = added.iter().map(copy).collect();
        let twins = arena::collect(added.iter().map(|pair| pair.value));
        let blank = Node::map(&[], pairs.span);
        self.edit_all(|resource, _| {
            let object = (&resource.node, &resource.id.gvk);
            let mut places = 0;
            let node = edit_fields(fields, object, Some(blank), &mut |old| {
                places += 1;
                match old.value {
                    Value::Map([]) => Ok(Node { value: Value::Map(added), span: old.span }),
                    Value::Map(entries) => {
                        let known = Keys::of(entries);
                        let choose = |(new, again): (&Entry, &Entry)| {
                            if known.get(new.key).is_some() { *again } else { *new }
                        };
                        let pairs: Vec<_> = added.iter().zip(&overwriting).map(choose).collect();
                        Ok(Node::map(&overlaid(entries, &pairs), old.span))
                    }
                    _ if old.is_null() => Ok(*old),
                    _ => Err(Fault::invalid(
                        old.span,
                        "kustomize needs a map here to add labels or annotations",
                    )),
                }
            })?;
            let mut resource = resource.with_node(node);
            if places > 1 {
                resource.twins.push(twins);
            }
            Ok(resource)
        });
    }

    fn set_replicas(&mut self, entry: &Node, fields: &[Field]) {
        let name = entry.text_at("name");
        let count = entry.get("count").copied().unwrap_or(Node::plain("0", entry.span));
        let mut found = self.resources.named(name);
        found.retain(|(_, resource)| {
            resource
                .ids()
                .any(|id| id.name == name && fields.iter().any(|field| field.gvk.selects(&id.gvk)))
        });
        for &(at, _) in &found {
            self.edit(at, |resource, _| {
                let blank = Node::plain("", count.span);
                let object = (&resource.node, &resource.id.gvk);
                let node = edit_fields(fields, object, Some(blank), &mut |old| {
                    // The quotes of the old value stay.
                    let is_quoted =
                        !matches!(old.value, Value::Scalar(_, crate::yaml::Style::Plain));
                    set_scalar(old, if is_quoted { as_string(&count) } else { count })
                })?;
                Ok(resource.with_node(node))
            });
        }
        // Unlike a patch target or an image, this fails the build when it hits nothing.
        if found.is_empty() && self.sees_all() {
            let objects =
                if self.may_suggest() { self.resources.objects() } else { Default::default() };
            let near = nearest(name, objects.iter().map(|object| object.id.name));
            let hint = near.map_or(String::new(), |near| format!("; the nearest name is `{near}`"));
            let span = entry.entry("name").map_or(entry.span, Entry::span);
            self.fault(Fault::invalid(
                span,
                format!("no workload that has replicas is named `{name}`{hint}"),
            ));
        }
    }

    /// `ValueAddTransformer`: sets a field, or a part of the path in it, to the folder's name.
    fn add_value(&mut self, settings: &Node) {
        let folder = Node::string(path::name(self.folder), settings.span);
        let value = given(settings, "value").copied().unwrap_or(folder);
        let file = given(settings, "targetFilePath").and_then(|entry| self.settings_in(entry));
        let file = file.and_then(|file| self.checked(&file, "ValueAddTransformer"));
        for target in [Some(settings), file.as_ref()]
            .into_iter()
            .flatten()
            .flat_map(|s| s.items_at("targets"))
        {
            let everything = Node::map(&[], target.span);
            let Some(selector) =
                self.ok(Target::read(target.get("selector").unwrap_or(&everything)))
            else {
                continue;
            };
            let field = Field::anywhere(arena::slice(&super::edit::split_path(
                target.text_at("fieldPath"),
                '/',
            )));
            let position =
                target.get("filePathPosition").and_then(Node::integer).unwrap_or(0) as usize;
            for (at, resource) in selector.select(&mut self.resources) {
                if field.path == ["metadata", "namespace"] && resource.id.is_cluster_scoped() {
                    continue;
                }
                self.edit(at, |resource, _| {
                    let node = field.edit(
                        &resource.node,
                        Some(Node::plain("", value.span)),
                        &mut |old| {
                            let text =
                                with_path_part(written(old), position, written(&value).trim());
                            set_scalar(old, string(&text, value.span))
                        },
                    )?;
                    Ok(resource.with_node(node))
                });
            }
        }
    }
}

/// `part` as the segment at `position`, counted from 1; at 0, in place of the whole path.
fn with_path_part(path: &str, position: usize, part: &str) -> String {
    if position == 0 || path.is_empty() {
        return part.into();
    }
    let mut parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
    parts.insert((position - 1).min(parts.len()), part);
    [if path.starts_with('/') { "/" } else { "" }, &parts.join("/")].concat()
}

fn set_scalar(old: &Node, new: Node) -> Outcome<Node> {
    if !is_scalar(old) {
        return Err(Fault::invalid(
            old.span,
            "kustomize needs a single value here, not a map or list",
        ));
    }
    Ok(new)
}
