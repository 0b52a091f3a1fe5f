//! Turns hits into findings: one for each cause, in the rule's words.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

use super::checks::Hit;
use super::comments::Comment;
use super::engine::Test;
use super::language::{FixSpec, Removal, fill, shell_word};
use crate::deploy::Fleet;
use crate::finding::{Edit, Finding, Fix, Place, Severity};
use crate::kube::{Id, Secrets};
use crate::text::Evidence;

/// More would bury the finding. `Finding::objects` names them all.
const MAX_RELATED: usize = 5;
/// The facts that name things, and so are shown even at a Secret's value.
const NEVER_SECRET: [&str; 9] =
    ["key", "field", "object", "deployment", "manager", "other", "type", "patch", "reason"];
const HIDDEN: &str = "(hidden)";

/// A hit that the configuration lets stand.
pub(super) struct Counted<'a> {
    pub test: Test<'a>,
    pub hit: Hit<'a>,
    pub severity: Severity,
}

impl Counted<'_> {
    /// The same for each overlay and object that one typed value reaches.
    fn cause(&self) -> impl Ord + use<'_> {
        let evidence = &self.hit.evidence;
        (
            evidence.span.order(),
            evidence.span.source.earlier,
            self.test.active.rule.id(),
            evidence.fact("field").or(evidence.fact("key")),
        )
    }

    fn object(&self) -> Option<Id> {
        self.hit.subject.map(|subject| subject.applied.object.id)
    }
}

pub(super) fn into_findings(mut hits: Vec<Counted>) -> Vec<Finding> {
    let line = |hit: &Counted| (hit.hit.evidence.span.path(), hit.hit.evidence.span.start().line);
    let replacing = hits.iter().flat_map(|hit| {
        hit.test.variant.file.replaces.iter().map(move |id| (id.as_str(), line(hit)))
    });
    let replaced: FxHashSet<_> = replacing.collect();
    if !replaced.is_empty() {
        hits.retain(|hit| !replaced.contains(&(hit.test.active.rule.id(), line(hit))));
    }
    hits.sort_by(|a, b| {
        (a.cause(), a.test.case_index, a.object()).cmp(&(b.cause(), b.test.case_index, b.object()))
    });

    let mut secrets = Secrets::default();
    let mut findings: Vec<_> = hits
        .chunk_by(|a, b| a.cause() == b.cause())
        .map(|hits| finding(hits, &mut secrets))
        .collect();
    let mut occurrences: FxHashMap<String, usize> = FxHashMap::default();
    for finding in &mut findings {
        let span = finding.place.span;
        let text = if secrets.overlap(span) { "" } else { span.first_line().text() };
        let identity =
            [finding.rule, span.path(), finding.objects.first().map_or("", String::as_str), text]
                .join("\0");
        let occurrence =
            occurrences.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
        let digest = Sha256::digest(format!("{identity}\0{occurrence}"));
        finding.fingerprint = digest[..16].iter().map(|byte| format!("{byte:02x}")).collect();
    }
    findings
}

fn finding(hits: &[Counted], secrets: &mut Secrets) -> Finding {
    let Counted { test, hit, .. } = &hits[0];
    let (span, labels) = (hit.evidence.span, &test.variant.file.labels);
    let objects: BTreeSet<Id> = hits.iter().filter_map(Counted::object).collect();
    let mut value_of = |name: &str| match name {
        "accept" => Some(Comment::accepting(test.active.rule.id(), objects.iter().copied())),
        _ => placeholder(name, &hits[0], secrets),
    };
    let mut as_is = |text: &str| {
        fill(text, &mut |name| value_of(name).or(Some(format!("{{{name}}}")))).unwrap_or_default()
    };

    let mut related: Vec<Place> = Vec::new();
    let stated = hits
        .iter()
        .flat_map(|counted| &counted.hit.evidence.related)
        .filter_map(|(role, at)| Some((labels.get(*role)?.as_str(), *at)));
    // An object is worth pointing at where the cause was typed outside it.
    let reached = hits
        .iter()
        .filter_map(|counted| counted.hit.subject)
        .filter(|subject| !subject.is_fragment && hit.is_about_field());
    let reached =
        reached.map(|subject| subject.applied.object).filter(|object| !object.is_own(span));
    for (label, at) in stated.chain(reached.map(|object| ("reaches this object", object.span()))) {
        if related.len() < MAX_RELATED && at != span && related.iter().all(|place| place.span != at)
        {
            related.push(Place { span: at, label: as_is(label) });
        }
    }
    let place =
        Place { span, label: labels.get("here").map(|label| as_is(label)).unwrap_or_default() };
    let message = as_is(test.case.message.as_deref().unwrap_or("").trim());
    let help = test
        .case
        .help
        .iter()
        .flat_map(|help| help.lines())
        .filter_map(|line| fill(line, &mut value_of).ok());
    let help = help.collect::<Vec<_>>().join("\n");
    let fix = test.case.fix.as_ref().and_then(|spec| {
        fix(spec, &hit.evidence, &mut |name| value_of(name).filter(|value| value != HIDDEN))
    });
    // Taking a value out of a patch may bring back the one below it.
    let uncovers = |fix: &Fix| {
        fix.edit == Edit::RemoveField
            && hit.subject.is_some_and(|it| it.is_fragment || !it.applied.object.is_own(span))
    };
    let fix = fix.map(|fix| Fix { safe: fix.safe && !uncovers(&fix), ..fix });
    Finding {
        rule: test.active.rule.id(),
        severity: hits.iter().map(|counted| counted.severity).max().unwrap_or(Severity::Note),
        message,
        help,
        place,
        related,
        objects: objects.iter().map(Id::to_string).collect(),
        fix,
        fingerprint: String::new(),
    }
}

fn placeholder(
    name: &str,
    Counted { test, hit, .. }: &Counted,
    secrets: &mut Secrets,
) -> Option<String> {
    if let Some(fact) = hit.evidence.fact(name) {
        let is_secret = !NEVER_SECRET.contains(&name) && secrets.overlap(hit.evidence.span);
        return Some(if is_secret { HIDDEN } else { fact }.to_owned());
    }
    if let Some(param) = test.variant.file.params.get(name) {
        let items = param.as_array().map_or(std::slice::from_ref(param), Vec::as_slice);
        let texts: Vec<_> =
            items.iter().map(|item| item.as_str().map_or(item.to_string(), String::from)).collect();
        return Some(texts.join(", ")).filter(|text| !text.is_empty());
    }
    match name {
        "rule" => return Some(test.active.rule.id().to_owned()),
        "file" => return Some(hit.evidence.span.path().to_owned()),
        _ => {}
    }
    let applied = hit.subject?.applied;
    let id = applied.object.id;
    Some(match name {
        "kind" => id.kind.to_owned(),
        "name" => id.name.to_owned(),
        "namespace" => Some(id.namespace).filter(|namespace| !namespace.is_empty())?.to_owned(),
        "object" if id.kind.is_empty() => "the patched object".to_owned(),
        "object" if id.name.is_empty() => format!("the patched {}", id.kind),
        "object" => id.to_string(),
        "deployment" => applied.by.name(),
        "resource" => kubectl_arguments(id),
        _ => {
            let node = applied.object.node.at(name.strip_prefix('.')?)?;
            if secrets.overlap(node.span) { HIDDEN } else { node.text()? }.to_owned()
        }
    })
}

/// What names the object to kubectl, safe to paste into a shell.
fn kubectl_arguments(id: Id) -> String {
    let dot = if id.group.is_empty() { "" } else { "." };
    let resource = shell_word(&format!("{}{dot}{}/{}", id.kind.to_lowercase(), id.group, id.name));
    if id.namespace.is_empty() {
        resource
    } else {
        format!("{resource} -n {}", shell_word(id.namespace))
    }
}

fn fix(
    spec: &FixSpec,
    evidence: &Evidence,
    value_of: &mut impl FnMut(&str) -> Option<String>,
) -> Option<Fix> {
    let part = |wanted| {
        evidence
            .related
            .iter()
            .find(|(role, _)| *role == wanted)
            .map_or(evidence.span, |(_, span)| *span)
    };
    let (key, value) = (part("key"), part("value"));
    let (edit, target) = match spec {
        FixSpec { remove: Some(Removal::Field), .. } => {
            (Edit::RemoveField, if evidence.span.contains(key) { key } else { value })
        }
        FixSpec { remove: Some(Removal::Pattern), .. } => (Edit::RemovePattern, value),
        FixSpec { remove: Some(Removal::Comment), .. } => (Edit::RemoveComment, part("removable")),
        FixSpec { rename: Some(name), .. } => (Edit::RenameKey(fill(name, value_of).ok()?), key),
        FixSpec { replace: Some(text), .. } => (Edit::Replace(fill(text, value_of).ok()?), value),
        FixSpec { unquote: true, .. } => (Edit::ReplaceUnquoted(value_of("value")?), value),
        _ => (Edit::Quote, value),
    };
    Some(Fix { edit, safe: spec.safe, target }).filter(|_| !target.source.earlier)
}

/// Drops each finding that the base commit had too, wherever its line or file has moved.
///
/// Each old finding excuses one new one that is no more severe. The closest likenesses are used up first.
pub fn keep_new(findings: &mut Vec<Finding>, mut old: Vec<Finding>, now: &Fleet) {
    type Trait = fn(&Finding) -> String;
    type Bond<'a> = &'a dyn Fn(&Finding, &Finding) -> bool;
    let path: Trait = |it| it.place.span.path().to_owned();
    let message: Trait = |it| it.message.clone();
    let typed: Trait = |it| it.place.span.first_line().text().replace(['"', '\'', ' '], "");
    let present = LazyCell::new(|| {
        now.objects().map(|applied| applied.object.id.to_string()).collect::<FxHashSet<_>>()
    });
    let any: Bond = &|_, _| true;
    let shares_object: Bond = &|old, new| {
        old.objects.is_empty() || old.objects.iter().any(|object| new.objects.contains(object))
    };
    let was_renamed: Bond = &|old, _| old.objects.iter().any(|object| !present.contains(object));
    let likenesses: [(&[Trait], Bond); 6] = [
        (&[path, typed, message], any),
        (&[typed, message], any),
        (&[path, message], any),
        (&[path, typed], shares_object),
        (&[typed], shares_object),
        (&[path, typed], was_renamed),
    ];
    for (traits, bond) in likenesses {
        let key = |it: &Finding| (it.rule, traits.iter().map(|of| of(it)).collect::<Vec<_>>());
        let mut unmatched: FxHashMap<_, Vec<Finding>> = FxHashMap::default();
        for finding in old {
            unmatched.entry(key(&finding)).or_default().push(finding);
        }
        findings.retain(|new| {
            let Some(alike) = unmatched.get_mut(&key(new)) else { return true };
            let excuses = |old: &Finding| old.severity >= new.severity && bond(old, new);
            alike.iter().position(excuses).map(|at| alike.swap_remove(at)).is_none()
        });
        old = unmatched.into_values().flatten().collect();
    }
}
