//! Checks on fields that a change means to remove, and that may stay in the cluster.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::change::{Difference, FieldPath, Step, differences};
use crate::deploy::{Applied, argocd};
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
    /// Another tool applied the object until now. Fact: `other`.
    OtherTool,
    /// The Application names other managers of this object.
    NamedManagers,
    /// The change does nothing but write empty values for fields that git never had.
    EmptyValue,
    /// The change sets a value to null instead of deleting its line.
    NullValue,
    /// A key left `stringData`, and is not in `data`.
    StringData,
}

impl Removed {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let mut hits = Vec::new();
        for (before, after) in scope.edits().filter(|(_, after)| after.is_updated()) {
            let all = differences(&before.object.node, &after.object.node, after.object.span());
            let adds_only_blanks = all.iter().all(|field| {
                field.before.is_none() && field.after.is_some_and(|entry| entry.value.is_empty())
            });
            let is_meant_to_go = |field: &&Difference| match (self.evidence, field.after) {
                (Sign::EmptyValue, _) => adds_only_blanks,
                (Sign::NullValue, now) => {
                    field.before.is_some() && now.is_some_and(|entry| entry.value.is_null())
                }
                // A list that has no keys is replaced whole, by whoever applies it last.
                (_, None) => !field.path.0.iter().any(|step| matches!(step, Step::Item(_, None))),
                (_, Some(now)) => field.before.is_some() && now.value.is_null(),
            };
            for field in all.iter().filter(is_meant_to_go) {
                let name = field.path.to_string();
                let is_wanted = self.fields.as_ref().is_none_or(|globs| globs.matches(&name))
                    && !self.except.matches(&name);
                let Some((sign, other)) =
                    self.sign(scope, before, after, &field.path).filter(|_| is_wanted)
                else {
                    continue;
                };
                let evidence = Evidence::at(field.span)
                    .with("field", name)
                    .with("patch", self.live_path(&field.path).removal());
                let evidence = evidence
                    .with_some("other", other)
                    .see("before", field.before.map(|entry| entry.key_span.first_line()));
                hits.push(Hit::on(after, evidence.see("evidence", sign)));
            }
        }
        hits
    }

    /// Where git shows that the field will stay, and whose doing that is.
    fn sign(
        &self,
        scope: &Scope,
        before: Applied,
        after: Applied,
        path: &FieldPath,
    ) -> Option<(Option<Span>, Option<String>)> {
        match self.evidence {
            Sign::None | Sign::EmptyValue | Sign::NullValue => Some((None, None)),
            Sign::SecondDeployment => {
                let mut twins =
                    scope.world.of_kind(after.object.id.group, after.object.id.kind).iter().filter(
                        |other| {
                            (other.by.cluster, other.by.destination, other.object.id)
                                == (after.by.cluster, after.by.destination, after.object.id)
                                && other.is_updated()
                        },
                    );
                twins.find_map(|other| {
                    Some((
                        Some(path.find_in(&other.object.node)?.span.first_line()),
                        Some(other.by.name()),
                    ))
                })
            }
            Sign::OtherTool => (before.by.tool != after.by.tool && before.by.spec.is_some())
                .then(|| (None, Some(before.by.name()))),
            Sign::NamedManagers => {
                let entries = after
                    .by
                    .spec?
                    .node
                    .items_at("spec.ignoreDifferences")
                    .iter()
                    .filter(|entry| argocd::ignored_by(entry)(after.object));
                let manager = entries
                    .flat_map(|entry| entry.items_at("managedFieldsManagers"))
                    .find(|name| name.text() != Some("argocd-controller"))?;
                Some((Some(manager.span), manager.text().map(String::from)))
            }
            Sign::StringData => {
                let is_dropped = path.0.first() == Some(&Step::Key("stringData"))
                    && self.live_path(path).find_in(&after.object.node).is_none();
                is_dropped.then_some((None, None))
            }
        }
    }

    /// The server keeps what is written as `stringData` under `data`.
    fn live_path(&self, path: &FieldPath) -> FieldPath {
        let rename = |(at, step): (usize, &Step)| {
            if at == 0 && *step == Step::Key("stringData") { Step::Key("data") } else { *step }
        };
        FieldPath(path.0.iter().enumerate().map(rename).collect())
    }
}
