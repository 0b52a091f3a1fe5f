//! An ApplicationSet, as a deployment whose objects are the Applications that it generates.

use super::generator::{Generator, MAX_ROWS};
use super::template::Templating;
use crate::deploy::{Context, Deployment, Fault, FaultKind};
use crate::kube::Object;
use crate::repo::path;
use crate::text::{Evidence, Span};
use crate::yaml::{Entry, Node, Reader};

pub(in crate::deploy) fn generate(context: &Context, set: &Object, deployment: &mut Deployment) {
    let Some(template) = set.node.entry_at("spec.template") else { return };
    let templating = Templating { is_go: set.node.is_true_at("spec.goTemplate") };
    let header = [("apiVersion", set.node.text_at("apiVersion")), ("kind", "Application")];
    let header = header.map(|(key, text)| Entry::new(key, Node::string(text, template.key_span)));
    let mut shared = Node::map(&header, template.key_span).merged(&template.value);
    if let Some(namespace) = set.node.entry_at("metadata.namespace") {
        shared = shared.with_below(&["metadata"], *namespace);
    }
    if shared.at("metadata.finalizers").is_none()
        && !set.node.is_true_at("spec.syncPolicy.preserveResourcesOnDeletion")
    {
        let finalizers =
            Node::list(&[Node::string(super::FINALIZER, template.key_span)], template.key_span);
        shared = shared.with_below(&["metadata"], Entry::new("finalizers", finalizers));
    }
    // The patch is a template of its own, and may replace anything.
    let patch = set.node.entry_at("spec.templatePatch");
    if let Some(patch) =
        patch.filter(|patch| patch.value.text().is_some_and(|text| text.contains("source")))
    {
        deployment.cannot_see("template patch", patch.key_span);
        deployment.fragments.extend(Object::new(shared, Reader::Kubectl));
        return;
    }
    for generator in set.node.items_at("spec.generators") {
        let own = generator.entries().iter().find_map(|kind| kind.value.at("template"));
        let template = own.map_or(shared, |own| shared.merged(&without_blanks(own)));
        let rows = Generator { context, templating, deployment }.rows(generator);
        if deployment.objects.len() + rows.len() > MAX_ROWS {
            let reason = format!("an ApplicationSet gives more than {MAX_ROWS} Applications");
            let evidence = Evidence::at(generator.span.first_line()).with("reason", reason);
            deployment.objects.clear();
            return deployment.fault(FaultKind::TooLarge, evidence);
        }
        let applications = rows.iter().map(|row| templating.fill(&template, row));
        deployment
            .objects
            .extend(applications.filter_map(|node| Object::new(node, Reader::Kubectl)));
    }
    if deployment.objects.is_empty() {
        deployment.fragments.extend(Object::new(shared, Reader::Kubectl));
    }
}

/// Moves a missing path from the template to the generator's value that spells the missing part.
pub(in crate::deploy) fn blame_generator(context: &Context, set: &Object, faults: &mut [Fault]) {
    for Fault { evidence, .. } in faults.iter_mut().filter(|it| it.kind == FaultKind::PathMissing) {
        let wanted = path::clamp(evidence.fact("path").unwrap_or(""));
        let missing = std::iter::once(&*wanted).chain(path::ancestors(&wanted));
        let missing =
            missing.take_while(|it| !context.snapshot.is_folder(it)).last().map(path::name);
        let spells_it = |text: &str| {
            wanted.contains(text.trim_start_matches("./"))
                && text.split('/').any(|part| Some(part) == missing)
                && !evidence.span.text().split('/').any(|part| Some(part) == missing)
        };
        let cause = set.node.at("spec.generators").and_then(|it| value_where(it, &spells_it));
        if let Some(span) = cause {
            evidence.related.push(("template", std::mem::replace(&mut evidence.span, span)));
        }
    }
}

fn value_where(node: &Node, test: &impl Fn(&str) -> bool) -> Option<Span> {
    let mut inner = node.items().iter().chain(node.entries().iter().map(|entry| &entry.value));
    let own = node.text().filter(|text| test(text)).map(|_| node.span);
    own.or_else(|| inner.find_map(|inner| value_where(inner, test)))
}

/// A generator's template must spell out required fields; the empty ones override nothing.
fn without_blanks(node: &Node) -> Node {
    let kept = node.entries().iter().filter(|entry| !entry.value.is_empty());
    let kept: Vec<_> =
        kept.map(|entry| Entry { value: without_blanks(&entry.value), ..*entry }).collect();
    if node.is_map() { Node::map(&kept, node.span) } else { *node }
}
