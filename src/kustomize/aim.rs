//! Says what an entry that hit nothing most likely meant.

use super::resource::Identity;
use super::target::Target;
use super::transform::{image_name, images_in};
use super::{Aim, AimKind};
use crate::kube::Object;
use crate::repo::path;
use crate::text::{Evidence, nearest};
use crate::yaml::{Entry, Node};

impl Aim {
    /// For a miss. Facts: `wanted`; perhaps `nearest`, `part`, `suggestion`, and `replacement`
    /// where that suggestion is the whole cure. Related: `nearest`, `value`.
    pub fn explain(&self) -> Option<Evidence> {
        let objects = self.missed.as_deref()?;
        let (wanted, near) = match self.kind {
            AimKind::PatchTarget => (describe(&self.entry), near_target(&self.entry, objects)),
            AimKind::Image => (self.name().into(), near_image(self.name(), objects)),
        };
        let decisive = self.entry.entry(near.as_ref().map_or("name", |near| near.part));
        let span = decisive.map_or(self.entry.span.first_line(), Entry::span);
        let evidence = Evidence::at(span).with("wanted", wanted);
        let Some(Near { object, part, suggestion, is_sure }) = near else { return Some(evidence) };
        let evidence = evidence.with("nearest", object.id).with("part", part);
        let evidence = evidence
            .with_some("replacement", suggestion.filter(|_| is_sure))
            .see("value", decisive.map(|entry| entry.value.span));
        Some(evidence.with_some("suggestion", suggestion).see("nearest", object.span()))
    }

    /// Whether a patch's target selects one of `objects`, in whatever namespace a build puts it.
    pub fn would_hit(&self, objects: &[Object]) -> bool {
        Target::read(&self.entry).is_ok_and(|target| {
            objects.iter().any(|object| {
                target.matches_kind(&Identity::of(&object.node).gvk)
                    && target.name.matches(object.id.name)
                    && target.matches_metadata(&object.node)
            })
        })
    }

    fn name(&self) -> &'static str {
        self.entry.text_at("name")
    }
}

pub struct Near {
    pub object: Object,
    /// The key of the entry that keeps it from matching.
    pub part: &'static str,
    /// The value of that key that would match.
    pub suggestion: Option<&'static str>,
    /// No other part is wrong. Never for a name, since a near one may well be another object's.
    pub is_sure: bool,
}

fn describe(target: &Node) -> String {
    let parts =
        target.entries().iter().filter_map(|e| Some(format!("{}: {}", e.key, e.value.text()?)));
    parts.collect::<Vec<_>>().join(", ")
}

/// The object that fails the fewest parts of a target, if it is close enough to be the one meant.
pub fn near_target(entry: &Node, objects: &[Object]) -> Option<Near> {
    let target = Target::read(entry).ok()?;
    let wanted_name = entry.text_at("name");
    let of_its_kind = objects.iter().filter(|object| target.kind.matches(object.id.kind)).count();
    let scored = objects.iter().filter_map(|object| {
        if !target.kind.matches(object.id.kind) && !target.name.matches(object.id.name) {
            return None;
        }
        let Identity { gvk, name, namespace } = Identity::of(&object.node);
        let is_name_near = || nearest(wanted_name, [name]).is_some() || name.contains(wanted_name);
        let is_kind_near = || nearest(entry.text_at("kind"), [gvk.kind]).is_some();
        let pairs = |field| object.node.entries_at(field);
        let parts = [
            ("kind", target.kind.matches(gvk.kind), gvk.kind),
            ("name", target.name.matches(name), name),
            ("group", target.group.matches(gvk.group), gvk.group),
            ("version", target.version.matches(gvk.version), gvk.version),
            ("namespace", target.namespace.matches(namespace), object.id.namespace),
            ("labelSelector", target.labels.matches(pairs("metadata.labels")), ""),
            ("annotationSelector", target.annotations.matches(pairs("metadata.annotations")), ""),
        ];
        let mut wrong = parts.iter().filter(|(_, matches, _)| !matches);
        let &(part, _, found) = wrong.next()?;
        let distance = match (parts[0].1, parts[1].1) {
            (true, true) => 0,
            (true, false) if is_name_near() => 2,
            (false, true) if is_kind_near() => 2,
            (true, false) if of_its_kind == 1 => 4,
            (false, true) if !wanted_name.is_empty() => 5,
            _ => return None,
        };
        let suggestion = Some(found).filter(|found| !found.is_empty());
        let others = wrong.count();
        let is_sure = others == 0 && (distance == 0 || part == "kind" && is_kind_near());
        Some((distance + others, Near { object: *object, part, suggestion, is_sure }))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, near)| near)
}

fn near_image(wanted: &str, objects: &[Object]) -> Option<Near> {
    let used = objects.iter().flat_map(|object| {
        images_in(&object.node).into_iter().map(move |image| (image_name(image), *object))
    });
    let used: Vec<_> = used.collect();
    let names = || used.iter().map(|(name, _)| *name);
    let in_other_registry =
        || names().find(|name| path::name(name) == path::name(image_name(wanted)));
    let name = nearest(wanted, names()).or_else(in_other_registry)?;
    let &(_, object) = used.iter().find(|(used, _)| *used == name)?;
    let suggestion = Some(name).filter(|name| *name != wanted);
    Some(Near { object, part: "name", suggestion, is_sure: false })
}
