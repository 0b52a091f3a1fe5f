//! Reads `managedFields`: who holds the fields of a live object, and what an apply does to them.

use super::path::has_key;
use super::{FieldPath, Step, as_stored};
use crate::deploy::{Applied, Tool, argocd, flux};
use crate::kube::{self, Id, LAST_APPLIED, Object};
use crate::text::Span;
use crate::yaml::{self, Entry, Node};

const FLUX: &str = "kustomize-controller";
const ARGO_CD: &str = "argocd-controller";
const CLIENT_SIDE: &str = "kubectl-client-side-apply";

/// A field that git lacks, and that the controller's next apply leaves in place.
pub struct Held {
    pub manager: &'static str,
    /// The manager wrote a whole object, and so also holds the defaults that the server filled in.
    pub holds_defaults: bool,
    /// The earlier commit's value, where this change takes the field from a manager that shares it.
    pub removed: Option<Span>,
    pub path: FieldPath,
    /// The manager's scalars and atomic values at or below `path`.
    pub leaves: Vec<Entry>,
    /// The key in git below which it stands.
    pub span: Span,
}

/// `before` is the object in the earlier commit, where a change edits it.
pub fn held_fields(applied: Applied, live: &Object, before: Option<&Object>) -> Vec<Held> {
    let Some(applier) = Applier::of(applied, live) else { return Vec::new() };
    let (git, before) = (as_stored(applied.object), before.map(as_stored));
    // A client-side apply removes what it applied last time, whoever holds it.
    let record = live.annotation(LAST_APPLIED).filter(|_| !applier.is_server_side);
    let record = record.map(|entry| yaml::parse_inside(&entry.value).documents).unwrap_or_default();
    let mut held = Vec::new();
    for entry in managers(live).filter(|entry| !applier.takes_over(entry)) {
        let mut walk = Walk { id: live.id, path: FieldPath::default(), lacking: Vec::new() };
        if let Some(fields) = entry.at("fieldsV1") {
            walk.descend(fields, &live.node, Some(&git.node), git.span());
        }
        for (path, leaves, span) in walk.lacking {
            let removed = before.and_then(|before| path.find_in(&before.node));
            if !applier.is_server_side && removed.is_some()
                || record.iter().any(|record| path.find_in(record).is_some())
            {
                continue;
            }
            // Dropping `replicas` is how git hands over to an autoscaler.
            let removed = removed.filter(|_| entry.at("subresource").is_none());
            let manager = entry.text_at("manager");
            let holds_defaults = entry.text_at("operation") != "Apply"
                && [
                    CLIENT_SIDE,
                    "kubectl",
                    "kubectl-create",
                    "kubectl-replace",
                    "before-first-apply",
                ]
                .contains(&manager);
            let removed = removed.map(|node| node.span.first_line());
            held.push(Held { manager, holds_defaults, removed, path, leaves, span });
        }
    }
    held
}

/// Whether the controller alone holds the live value at `span`, and so drops it once git does.
pub fn is_left_to_controller(live: &Object, span: Span) -> bool {
    let holds = |entry: &&Node| {
        let mut leaves = Vec::new();
        if let Some(fields) = entry.at("fieldsV1") {
            collect_leaves(fields, Entry::new("", live.node), &mut leaves);
        }
        leaves.iter().any(|leaf| span.contains(leaf.value.span))
    };
    let holders: Vec<_> = managers(live).filter(holds).map(|it| it.text_at("manager")).collect();
    matches!(holders[..], [FLUX | ARGO_CD])
}

fn managers(live: &Object) -> impl Iterator<Item = &'static Node> {
    let entries = live.node.items_at("metadata.managedFields").iter();
    entries.filter(|entry| entry.text_at("subresource") != "status")
}

/// The controller of a live object, as git or else the object itself shows it.
struct Applier<'a> {
    applied: Applied<'a>,
    live: &'a Object,
    tool: Tool,
    is_server_side: bool,
}

impl<'a> Applier<'a> {
    fn of(applied: Applied<'a>, live: &'a Object) -> Option<Applier<'a>> {
        let known = |entry: &Node| match entry.text_at("manager") {
            FLUX => Some((Tool::Flux, true)),
            ARGO_CD => Some((Tool::ArgoCd, entry.text_at("operation") == "Apply")),
            _ => None,
        };
        let (tool, is_server_side) = match applied.by.tool {
            Tool::Unknown => managers(live).find_map(known)?,
            tool => (tool, applied.is_server_side()),
        };
        Some(Applier { applied, live, tool, is_server_side })
    }

    /// Whether the manager is the controller, or the controller's next apply drops its fields.
    fn takes_over(&self, entry: &Node) -> bool {
        let manager = entry.text_at("manager");
        match self.tool {
            Tool::Flux => {
                let merges = |object| flux::switch(object, "ssa", "Merge").is_some();
                let is_by_hand = manager.starts_with("kubectl") || manager == "before-first-apply";
                manager == FLUX
                    || is_by_hand
                        && entry.at("subresource").is_none()
                        && !merges(self.applied.object)
                        && !merges(self.live)
            }
            Tool::ArgoCd => {
                manager == ARGO_CD || self.applied.is_replaced() || Some(manager) == self.migrated()
            }
            // fluxd runs `kubectl apply` itself.
            Tool::FluxV1 | Tool::Unknown => [CLIENT_SIDE, "kubectl"].contains(&manager),
        }
    }

    /// The one manager whose fields Argo CD treats as its own.
    fn migrated(&self) -> Option<&'static str> {
        let Some(application) = self.applied.by.spec.filter(|_| self.is_server_side) else {
            return Some(CLIENT_SIDE);
        };
        let named =
            application.annotation("argocd.argoproj.io/client-side-apply-migration-manager");
        let is_off = argocd::application_option(&application, "ClientSideApplyMigration=false");
        named.map_or(Some(CLIENT_SIDE), |entry| entry.value.text()).filter(|_| is_off.is_none())
    }
}

/// Follows one manager's fields through the live object and git, to the outermost that git lacks.
struct Walk {
    id: Id,
    path: FieldPath,
    lacking: Vec<(FieldPath, Vec<Entry>, Span)>,
}

impl Walk {
    fn descend(&mut self, fields: &Node, live: &Node, git: Option<&Node>, above: Span) {
        for field in fields.entries() {
            let Some((at, in_live)) = member(field, live) else { continue };
            let in_git = git.and_then(|git| member(field, git)).map(|(_, entry)| entry);
            let step = match at {
                None => Step::Key(in_live.key),
                Some(at) => Step::Item { at, key: self.key_of(&in_live.value, live) },
            };
            // Removing one of these whole would take other managers' fields along.
            let is_shared = field.value.entries().iter().any(|inner| inner.key.starts_with("k:"))
                || matches!(in_live.key, "metadata" | "annotations" | "labels" | "data" | "spec");
            self.path.0.push(step);
            match in_git.filter(|entry| !entry.value.is_null()) {
                Some(entry) => {
                    let above = entry.key_span.first_line();
                    self.descend(&field.value, &in_live.value, Some(&entry.value), above);
                }
                None if is_shared => {
                    let above = in_git.map_or(above, |null| null.span());
                    self.descend(&field.value, &in_live.value, None, above);
                }
                None => {
                    let mut leaves = Vec::new();
                    collect_leaves(&field.value, in_live, &mut leaves);
                    let span = in_git.map_or(above, |null| null.span());
                    self.lacking.push((self.path.clone(), leaves, span));
                }
            }
            self.path.0.pop();
        }
    }

    /// The field by which a patch can name an item of the list that the walk has reached.
    fn key_of(&self, item: &Node, list: &Node) -> Option<Entry> {
        let above: Vec<_> = self.path.keys().collect();
        let merge_keys = kube::merge_keys(self.id.group, self.id.kind, &above);
        let is_unique =
            |key: &&Entry| list.items().iter().filter(|other| has_key(other, key)).count() == 1;
        let mut keys = merge_keys.iter().take(1).chain(&["name"]).filter_map(|key| item.entry(key));
        keys.find(is_unique).copied()
    }
}

/// What a member of a field set names in `node`: `f:` a key, `k:` an item, which has an index.
fn member(field: &Entry, node: &Node) -> Option<(Option<usize>, Entry)> {
    if let Some(key) = field.key.strip_prefix("f:") {
        return node.entry(key).map(|entry| (None, *entry));
    }
    let keys = yaml::parse_inside(&Node::string(field.key.strip_prefix("k:")?, field.key_span));
    let keys = keys.documents.first()?.entries();
    // Git may leave out a key that has a default, such as a port's protocol.
    let has_keys = |item: &Node| {
        keys.iter().any(|key| has_key(item, key))
            && keys.iter().all(|key| has_key(item, key) || item.get(key.key).is_none())
    };
    let at = node.items().iter().position(has_keys)?;
    Some((Some(at), Entry::new("", node.items()[at])))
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
