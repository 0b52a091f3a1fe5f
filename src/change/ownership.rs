//! Reads `managedFields`: who else holds the fields of a live object that git does not set.

use super::{FieldPath, Step};
use crate::deploy::{Applied, Tool, argocd, flux};
use crate::kube::Object;
use crate::text::Span;
use crate::yaml::{self, Entry, Node};

/// A field that git lacks, and that the controller's next apply leaves in place.
pub struct Held {
    pub manager: &'static str,
    pub path: FieldPath,
    /// The manager's scalars and atomic values at or below `path`.
    pub leaves: Vec<Entry>,
    /// The key in git below which it stands.
    pub span: Span,
}

pub fn held_fields(applied: Applied, live: &Object) -> Vec<Held> {
    let managers = live.node.items_at("metadata.managedFields");
    let is_managed_by = |name| managers.iter().any(|entry| entry.text_at("manager") == name);
    let tool = match applied.by.tool {
        Tool::Unknown if is_managed_by("kustomize-controller") => Tool::Flux,
        Tool::Unknown if is_managed_by("argocd-controller") => Tool::ArgoCd,
        tool => tool,
    };
    let mut held = Vec::new();
    for entry in managers
        .iter()
        .filter(|entry| entry.at("subresource").is_none() && outlives_apply(entry, tool, applied))
    {
        let mut walk =
            Walk { manager: entry.text_at("manager"), path: FieldPath::default(), held: &mut held };
        if let Some(fields) = entry.at("fieldsV1") {
            walk.descend(fields, &live.node, Some(&applied.object.node), applied.object.span());
        }
    }
    held
}

/// Whether the controller leaves a manager's fields alone, where it could take them over.
fn outlives_apply(entry: &Node, tool: Tool, applied: Applied) -> bool {
    let manager = entry.text_at("manager");
    let has_option = |option| {
        applied.by.spec.is_some_and(|spec| argocd::application_option(&spec, option).is_some())
    };
    match tool {
        Tool::Flux if manager == "kustomize-controller" => false,
        Tool::Flux => {
            !(manager.starts_with("kubectl") || manager == "before-first-apply")
                || flux::switch(applied.object, "ssa", "Merge").is_some()
        }
        Tool::ArgoCd if manager == "argocd-controller" => false,
        Tool::ArgoCd
            if has_option("Replace=true")
                || argocd::resource_option(applied.object, "Replace=true").is_some() =>
        {
            false
        }
        // A client-side apply removes these by its own record, and a server-side one migrates them.
        Tool::ArgoCd if manager == "kubectl-client-side-apply" => {
            applied.is_server_side() && has_option("ClientSideApplyMigration=false")
        }
        Tool::ArgoCd => true,
        Tool::FluxV1 | Tool::Unknown => false,
    }
}

struct Walk<'a> {
    manager: &'static str,
    path: FieldPath,
    held: &'a mut Vec<Held>,
}

impl Walk<'_> {
    fn descend(&mut self, fields: &Node, live: &Node, git: Option<&Node>, above: Span) {
        for field in fields.entries() {
            let Some((step, in_live)) = member(field, live) else { continue };
            let in_git = git.and_then(|git| member(field, git)).map(|(_, entry)| entry);
            self.path.0.push(step);
            // Removing one of these whole would take other managers' fields along.
            let is_shared = in_live.value.is_list()
                && field.value.entries().iter().any(|inner| inner.key.starts_with("k:"))
                || matches!(
                    step,
                    Step::Key("metadata" | "annotations" | "labels" | "data" | "spec")
                );
            match in_git.filter(|entry| !entry.value.is_null()) {
                Some(entry) => self.descend(
                    &field.value,
                    &in_live.value,
                    Some(&entry.value),
                    entry.key_span.first_line(),
                ),
                None if is_shared => self.descend(&field.value, &in_live.value, None, above),
                None => {
                    let mut leaves = Vec::new();
                    collect_leaves(&field.value, in_live, &mut leaves);
                    self.held.push(Held {
                        manager: self.manager,
                        path: self.path.clone(),
                        leaves,
                        span: in_git.map_or(above, |null| null.span()),
                    });
                }
            }
            self.path.0.pop();
        }
    }
}

/// What a member of a field set names in `node`: `f:` a key, `k:` an item by its keys.
fn member(field: &Entry, node: &Node) -> Option<(Step, Entry)> {
    if let Some(key) = field.key.strip_prefix("f:") {
        return node.entry(key).map(|entry| (Step::Key(key), *entry));
    }
    let keys = yaml::parse_inside(&Node::string(field.key.strip_prefix("k:")?, field.key_span));
    // Git may leave out a key that has a default, such as a port's protocol.
    let has_keys = |item: &Node| {
        let mut stated = keys
            .documents
            .iter()
            .flat_map(Node::entries)
            .filter_map(|key| Some(item.get(key.key)?.same_data(&key.value)))
            .peekable();
        stated.peek().is_some() && stated.all(|is_same| is_same)
    };
    let (at, item) = node.items().iter().enumerate().find(|(_, item)| has_keys(item))?;
    Some((Step::Item(at, item.at("name").and_then(Node::text)), Entry::new("", *item)))
}

fn collect_leaves(fields: &Node, live: Entry, leaves: &mut Vec<Entry>) {
    if fields.entries().iter().all(|field| field.key == ".") {
        return leaves.push(live);
    }
    for field in fields.entries() {
        if let Some((_, inner)) = member(field, &live.value) {
            collect_leaves(&field.value, inner, leaves);
        }
    }
}
