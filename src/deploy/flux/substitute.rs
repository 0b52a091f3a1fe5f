//! postBuild substitution, with the variables that git holds.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{ClusterState, target_of};
use crate::deploy::{Deployment, Fault, FaultKind};
use crate::envsubst::{self, Variable};
use crate::kube::Object;
use crate::text::{Evidence, Span, arena, is_templated, nearest};
use crate::yaml::{Entry, Node, Style, Value};

const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";

#[derive(Default)]
struct Variables {
    /// `None` for a value that is secret or encrypted: it must not reach a message.
    known: BTreeMap<String, Option<String>>,
    /// Some come from an object that is made outside git.
    has_unseen: bool,
    /// At least one surely exists. With none, Flux does not substitute at all.
    is_active: bool,
}

impl Variables {
    fn of(
        cluster: &ClusterState,
        spec: &Object,
        post_build: &Node,
        faults: &mut Vec<(FaultKind, Evidence)>,
    ) -> Variables {
        let mut variables = Variables {
            is_active: post_build.text_at("substituteStrategy") == "Always",
            ..Variables::default()
        };
        for from in post_build.items_at("substituteFrom") {
            match (cluster.find(target_of(spec, from, "")), cluster.variables) {
                (Some(holder), _) => {
                    let entries = ["data", "stringData"]
                        .into_iter()
                        .flat_map(|field| holder.node.entries_at(field));
                    entries
                        .for_each(|entry| variables.add(entry, holder.id.kind == "Secret", faults));
                    // Such a holder is only a seed, which something in the cluster fills.
                    variables.has_unseen |= holder
                        .node
                        .at("data")
                        .or(holder.node.at("stringData"))
                        .is_none_or(Node::is_empty)
                        || super::switch(holder, "ssa", "Merge")
                            .or(super::switch(holder, "ssa", "IfNotPresent"))
                            .is_some();
                }
                (None, Some(stated)) => variables
                    .known
                    .extend(stated.iter().map(|(name, value)| (name.clone(), Some(value.clone())))),
                (None, None) => {
                    variables.known.values_mut().for_each(|value| *value = None);
                    variables.has_unseen = true;
                    variables.is_active |= !from.is_true_at("optional");
                }
            }
        }
        post_build
            .entries_at("substitute")
            .iter()
            .for_each(|entry| variables.add(entry, false, faults));
        variables.is_active |= !variables.known.is_empty();
        variables
    }

    fn add(&mut self, entry: &Entry, is_secret: bool, faults: &mut Vec<(FaultKind, Evidence)>) {
        let is_name = entry.key.bytes().all(|byte| byte == b'_' || byte.is_ascii_alphanumeric())
            && entry.key.starts_with(|first: char| !first.is_ascii_digit());
        if !is_name && !is_templated(entry.key) {
            faults.push((
                FaultKind::VariableName,
                Evidence::at(entry.key_span).with("key", entry.key),
            ));
        }
        let value = entry.value.text().unwrap_or("");
        self.known.insert(
            entry.key.to_owned(),
            (!is_secret && !value.starts_with("ENC[")).then(|| value.replace('\n', "")),
        );
    }

    fn lookup(&self, name: &str) -> Variable<'_> {
        match self.known.get(name) {
            Some(Some(value)) => Variable::Set(value),
            None if !self.has_unseen => Variable::Unset,
            _ => Variable::Unknown,
        }
    }

    fn expand(
        &self,
        scalar: &Node,
        turned_on_at: Span,
        faults: &mut Vec<(FaultKind, Evidence)>,
    ) -> Option<Node> {
        let Value::Scalar(text, style) = scalar.value else { return None };
        if !text.contains('$') {
            return None;
        }
        let evidence = |span| Evidence::at(span).see("substitution", turned_on_at);
        let expanded = match envsubst::expand(text, |name| self.lookup(name)) {
            Ok(expanded) => expanded,
            Err(range) => {
                let shown = text[range.clone()].lines().next().unwrap_or("");
                faults.push((
                    FaultKind::VariableSyntax,
                    evidence(scalar.span_inside(range).first_line()).with("value", shown),
                ));
                return None;
            }
        };
        if !expanded.undefined.is_empty() {
            let locate = scalar.locator();
            for (range, name) in expanded.undefined {
                let near = nearest(&name, self.known.keys().map(String::as_str));
                faults.push((
                    FaultKind::VariableUndefined,
                    evidence(locate(range)).with_some("suggestion", near).with("variable", &name),
                ));
            }
            // The value that would be left is this fault's effect, and no cause of its own.
            return None;
        }
        // Flux substitutes in the object written out anew, where needless quotes are gone.
        let needs_quotes = text.contains(['\n', '#'])
            || text.contains(": ")
            || text.starts_with(['{', '[', '*', '&', '!', '%', '@', '"', '\'', ' ']);
        let new = expanded.text.as_str();
        let unquoted =
            ['"', '\''].into_iter().find_map(|quote| new.strip_prefix(quote)?.strip_suffix(quote));
        let value = match unquoted {
            _ if needs_quotes || style == Style::Block && text.contains('\n') => {
                Value::Scalar(arena::text(new), style)
            }
            Some(inner) => Value::Scalar(arena::text(inner), Style::Quoted),
            None => Value::Scalar(arena::text(new), Style::Plain),
        };
        (new != text).then_some(Node { value, span: scalar.span })
    }
}

pub(super) fn apply(cluster: &ClusterState, spec: &Object, deployment: &mut Deployment) {
    let Some(post_build) = spec.node.entry_at("spec.postBuild") else { return };
    let mut faults = Vec::new();
    let variables = Variables::of(cluster, spec, &post_build.value, &mut faults);
    let is_off =
        |entry: Option<&Entry>| entry.is_some_and(|entry| entry.value.text() == Some("disabled"));
    for object in deployment.objects.iter_mut().filter(|_| variables.is_active) {
        if is_off(object.annotation(SWITCH)) || is_off(object.label(SWITCH)) {
            continue;
        }
        let before = faults.len();
        let node = object
            .node
            .rewrite(&mut |scalar| variables.expand(scalar, post_build.key_span, &mut faults));
        *object = node.and_then(|node| Object::new(node, object.reader)).unwrap_or(*object);
        for (kind, _) in &mut faults[before..] {
            if *kind == FaultKind::VariableUndefined && object.id.kind == "CustomResourceDefinition"
            {
                *kind = FaultKind::VariableInSchema;
            }
        }
    }
    // One cure serves every use of a variable in a file, and a dashboard has dozens.
    let mut named = FxHashSet::default();
    for (kind, evidence) in faults {
        let variable = evidence.fact("variable").map(String::from);
        if variable.is_none_or(|name| named.insert((evidence.span.path(), name))) {
            deployment.fault(kind, evidence);
        }
    }
}

/// A variable in a child's own spec is its parent's to fill in, unless a doubled `$` hands it down.
/// Where we could not fill it in, the child seems to lack it.
pub(in crate::deploy) fn excuse_inherited(parent: &Object, child: &mut Deployment) {
    let Some(spec) = child.spec.filter(|_| parent.node.at("spec.postBuild").is_some()) else {
        return;
    };
    child.faults.retain(|Fault { evidence, .. }| {
        let Some(name) = evidence.fact("variable") else { return true };
        let mut patches = spec.node.items_at("spec.patches").iter().filter_map(|it| it.at("patch"));
        let holder = patches.find(|patch| patch.span.contains(evidence.span));
        match holder {
            Some(patch) => patch.span.text().contains(&format!("$${{{name}")),
            None => !spec.node.span.contains(evidence.span),
        }
    });
}
