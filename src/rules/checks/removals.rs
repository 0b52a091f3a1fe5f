//! Checks on fields that a change means to remove, and that may stay in the cluster.

use schemars::JsonSchema;
use serde::Deserialize;

use super::changes::is_updated_in_place;
use super::{Hit, Scope};
use crate::change::{Difference, FieldPath, as_stored, differences, removing_patch};
use crate::deploy::Applied;
use crate::kube::Id;
use crate::rules::World;
use crate::rules::language::Globs;
use crate::text::{Evidence, Span};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Removed {
    evidence: Sign,
    /// Only these fields, written as findings print them.
    fields: Option<Globs>,
    #[serde(default)]
    except: Globs,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Sign {
    /// Every removal counts.
    None,
    /// Another deployment still applies the field. Fact: `other`.
    SecondDeployment,
    /// Another tool applied the field until now. Fact: `other`.
    OtherTool,
    /// The Application names other managers of this object. Fact: `other`.
    NamedManagers,
    /// The change writes an empty value for a field that git did not have, and adds or drops no other.
    EmptyValue,
    /// The change writes null for a value.
    NullValue,
    /// A key left `stringData`, and is not in `data`.
    StringData,
}

/// Where git shows that a field will stay, and whose doing that is.
type Proof = (Option<Span>, Option<String>);

impl Removed {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let world = scope.world;
        let mut hits = Vec::new();
        for (before, after) in scope.edits() {
            if after.is_replaced() || !is_updated_in_place(world, before, after) {
                continue;
            }
            let all = differences(&as_stored(before.object), &as_stored(after.object));
            for field in self.meant_to_go(&all) {
                let name = field.path.to_string();
                if self.except.matches(&name)
                    || self.fields.as_ref().is_some_and(|it| !it.matches(&name))
                {
                    continue;
                }
                let Some((proof, other)) = self.proof(world, before, after, &field.path) else {
                    continue;
                };
                let evidence =
                    about_field(place(before, after, field), &field.path, after.object.id)
                        .with_some("other", other)
                        .see("before", field.before.map(|entry| entry.key_span.first_line()));
                hits.push(Hit::on(after, evidence.see("evidence", proof)));
            }
        }
        hits
    }

    fn meant_to_go<'d>(&self, all: &'d [Difference]) -> impl Iterator<Item = &'d Difference> {
        let is_new_blank = |field: &Difference| {
            field.before.is_none() && field.after.is_some_and(|entry| entry.value.is_empty())
        };
        // Among other new fields, as in an upgrade of generated manifests, a blank means nothing.
        let adds_only_blanks =
            all.iter().all(|it| is_new_blank(it) || it.before.and(it.after).is_some());
        let sign = self.evidence;
        all.iter().filter(|field| !field.path.is_in_atomic_list()).filter(move |field| {
            let was_set = field.before.is_some_and(|entry| !entry.value.is_empty());
            let null = field.after.map(|entry| entry.value).filter(|value| value.is_null());
            match sign {
                Sign::EmptyValue => adds_only_blanks && is_new_blank(field),
                // A new key with nothing after it is meant as an empty string.
                Sign::NullValue => {
                    null.is_some_and(|it| was_set || matches!(it.span.text(), "null" | "~"))
                }
                _ => was_set && (field.after.is_none() || null.is_some()),
            }
        })
    }

    fn proof(
        &self,
        world: &World,
        before: Applied,
        after: Applied,
        path: &FieldPath,
    ) -> Option<Proof> {
        let id = after.object.id;
        let applies_it = |other: Applied| {
            let value = path.find_in(&as_stored(other.object).node)?;
            Some((Some(value.span.first_line()), Some(other.by.name())))
                .filter(|_| other.is_updated())
        };
        let is_twin = |other: &Applied, own: Applied| {
            (other.object.id, other.by.cluster, other.by.destination)
                == (id, own.by.cluster, own.by.destination)
        };
        match self.evidence {
            Sign::None | Sign::EmptyValue | Sign::NullValue => Some((None, None)),
            Sign::SecondDeployment => {
                let twins = world.of_kind(id.group, id.kind).iter().copied();
                twins.filter(|other| is_twin(other, after)).find_map(applies_it)
            }
            Sign::OtherTool => {
                let left =
                    world.change?.deltas.iter().filter(|it| it.after.is_none() || it.has_moved);
                let twins =
                    left.filter_map(|delta| delta.before).filter(|other| is_twin(other, before));
                let is_foreign =
                    |other: &Applied| other.by.spec.is_some() && other.by.tool != after.by.tool;
                twins
                    .chain([before])
                    .filter(is_foreign)
                    .filter(|_| after.is_updated())
                    .find_map(applies_it)
            }
            Sign::NamedManagers => {
                let mut managers =
                    after.drift_filters().flat_map(|it| it.items_at("managedFieldsManagers"));
                let manager = managers.find(|name| name.text() != Some("argocd-controller"))?;
                Some((Some(manager.span), manager.text().map(String::from)))
            }
            Sign::StringData => match path.keys().collect::<Vec<_>>()[..] {
                // Dropping `data` itself drops every key in it.
                _ if before.object.node.at("data").is_some()
                    && after.object.node.at("data").is_none() =>
                {
                    None
                }
                ["data", key] => {
                    before.object.node.at("stringData")?.get(key).map(|_| (None, None))
                }
                _ => None,
            },
        }
    }
}

/// A field that is gone is shown on the patch that removes it. Where a line left the object's own
/// document, the key above it may now be an overlay's.
pub(super) fn place(before: Applied, after: Applied, field: &Difference) -> Span {
    let was_own = field.before.is_some_and(|entry| before.object.is_own(entry.key_span));
    let is_elsewhere = field.after.is_none() && was_own && !after.object.is_own(field.span);
    let patch = field.after.is_none().then(|| removing_patch(before, after.by, &field.path));
    patch.flatten().unwrap_or(if is_elsewhere { after.object.span() } else { field.span })
}

/// With the facts `field`, and `type` and `patch` for the `kubectl patch` that removes it.
pub(super) fn about_field(span: Span, path: &FieldPath, id: Id) -> Evidence {
    let (patch_type, patch) = path.removal(id);
    Evidence::at(span).with("field", path).with("type", patch_type).with("patch", patch)
}
