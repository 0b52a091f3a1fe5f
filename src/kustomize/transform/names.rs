//! `namespace`, `namePrefix` and `nameSuffix`.

use super::set_scalar;
use crate::kustomize::config::{Field, edit_fields};
use crate::kustomize::edit::{as_string, each_item, string, with_value, written};
use crate::kustomize::layer::Run;
use crate::kustomize::patch::has_no_namespace;
use crate::kustomize::{Fault, Outcome};
use crate::yaml::Node;

const NAME: &[&str] = &["metadata", "name"];
const NAMESPACE: &[&str] = &["metadata", "namespace"];

#[derive(Clone, Copy)]
pub struct NamespaceOptions {
    unset_only: bool,
    /// The key and value of the role bindings' subjects that move too.
    subjects: Option<(&'static str, &'static str)>,
}

impl Default for NamespaceOptions {
    fn default() -> NamespaceOptions {
        NamespaceOptions { unset_only: false, subjects: Some(("name", "default")) }
    }
}

impl NamespaceOptions {
    pub fn read(settings: &Node) -> Outcome<NamespaceOptions> {
        let subjects = match settings.text_at("setRoleBindingSubjects") {
            "" | "defaultOnly" => NamespaceOptions::default().subjects,
            "allServiceAccounts" => Some(("kind", "ServiceAccount")),
            "none" => None,
            _ => {
                let reason =
                    "`setRoleBindingSubjects` must be defaultOnly, allServiceAccounts or none";
                return Err(Fault::invalid(settings.span, reason));
            }
        };
        Ok(NamespaceOptions { unset_only: settings.is_true_at("unsetOnly"), subjects })
    }
}

#[derive(Clone, Copy)]
pub enum Affix {
    Prefix,
    Suffix,
}

impl Run<'_> {
    pub(super) fn set_namespace(
        &mut self,
        namespace: &Node,
        fields: &[Field],
        options: NamespaceOptions,
    ) {
        let (namespace, blank) = (as_string(namespace), Some(Node::plain("", namespace.span)));
        let mut set = |old: &Node| {
            // A value that is right already stays, which spares a copy of the object.
            let stays = old.text() == namespace.text() || options.unset_only && !old.is_empty();
            set_scalar(old, if stays { as_kept(old) } else { namespace })
        };
        self.edit_all(|resource, state| {
            let (mut node, gvk) = (resource.node, resource.id.gvk);
            if !resource.id.is_cluster_scoped()
                && !state.openapi.is_some_and(|file| has_no_namespace(&gvk, &file))
            {
                node = Field::anywhere(NAMESPACE).edit(&node, blank, &mut set)?;
            }
            let is_binding = matches!(gvk.kind, "RoleBinding" | "ClusterRoleBinding");
            if let (true, Some((key, value)), Some(subjects)) =
                (is_binding, options.subjects, node.entry("subjects"))
            {
                let moved =
                    each_item(&subjects.value, |subject| match subject.text_at(key) == value {
                        true => Field::anywhere(&["namespace"]).edit(subject, blank, &mut set),
                        false => Ok(*subject),
                    })?;
                node = with_value(&node, subjects, moved);
            }
            for field in fields {
                let is_done = field.path == NAMESPACE
                    || field.path == NAME && (gvk.group, gvk.version) != ("", "v1")
                    || is_binding
                        && field.gvk.kind == gvk.kind
                        && field.path == ["subjects", "namespace"];
                if !is_done {
                    node = edit_fields(&[*field], (&node, &gvk), blank, &mut set)?;
                }
            }
            Ok(resource.remembered().with_node(node))
        });
        self.drop_duplicates();
    }

    pub(super) fn add_affix(&mut self, affix: Option<&Node>, side: Affix, fields: &[Field]) {
        let Some(affix) = affix else { return };
        let text = written(affix);
        self.edit_all(|old, state| {
            let (mut resource, first) = (*old, old.first_id().gvk);
            if matches!(
                (first.group, first.kind),
                (_, "CustomResourceDefinition" | "Namespace")
                    | ("apiregistration.k8s.io", "APIService")
            ) {
                return Ok(resource);
            }
            for field in fields.iter().filter(|field| field.gvk.selects(&first)) {
                if field.path == NAME {
                    resource = resource.remembered();
                    match side {
                        Affix::Prefix => resource.prefixes.push(text),
                        Affix::Suffix => resource.suffixes.push(text),
                    }
                }
                let blank = Some(Node::plain("", affix.span));
                let node = edit_fields(
                    &[*field],
                    (&resource.node, &resource.id.gvk),
                    blank,
                    &mut |name| {
                        let parts = match side {
                            Affix::Prefix => [text, written(name)],
                            Affix::Suffix => [written(name), text],
                        };
                        state.copy(text.len() + written(name).len(), affix.span)?;
                        set_scalar(name, string(&parts.concat(), name.span))
                    },
                )?;
                resource = resource.with_node(node);
            }
            Ok(resource)
        });
    }
}

fn as_kept(old: &Node) -> Node {
    if crate::kustomize::edit::is_string(old) { *old } else { as_string(old) }
}
