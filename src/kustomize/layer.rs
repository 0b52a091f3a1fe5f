//! What one kustomization gives to its overlays, and the run that makes it.

use super::config::Config;
use super::edit::is_same;
use super::resource::Resource;
use super::resources::Resources;
use super::twins::keep_in_step;
use super::{Aim, AimKind, Builder, Fault, FaultKind, Input, Outcome, Unseen};
use crate::kube::Object;
use crate::repo::Lookup;
use crate::text::Span;
use crate::yaml::Node;

/// Objects in one build.
pub const MAX_OBJECTS: usize = 50_000;
/// Kustomizations in one build, counting each as often as it is included.
pub const MAX_KUSTOMIZATIONS: usize = 10_000;
/// Kustomizations in one chain of bases and components.
pub const MAX_NESTING: usize = 100;
/// Times that a patch or transformer is applied to an object in one build.
pub const MAX_EDITS: usize = 1_000_000;
/// What `copy` operations, replacements, vars and renames may copy in one build.
pub const MAX_COPIED_BYTES: usize = 32 << 20;

pub struct Layer {
    pub folder: &'static str,
    pub spec: Node,
    pub resources: Vec<&'static Resource>,
    pub state: State,
    pub notes: Notes,
}

/// What passes from a base to its overlays beside the objects.
#[derive(Clone)]
pub struct State {
    /// `None` until a base or the kustomization itself has given one.
    pub config: Option<&'static Config>,
    pub vars: Vec<&'static Node>,
    /// The schema that `openapi` names.
    pub openapi: Option<Node>,
    /// There may be objects that are unseen or lost to a fault.
    pub is_incomplete: bool,
    pub has_failed: bool,
    /// A limit was passed, so nothing more is done.
    pub is_abandoned: bool,
    pub kustomizations: usize,
    pub edits: usize,
    pub copied_bytes: usize,
}

/// What a run observed, without what its bases did.
#[derive(Default)]
pub struct Notes {
    pub faults: Vec<Fault>,
    /// Faults in waiting, each at a key or value that must not reach the output.
    pub unprintable: Vec<Fault>,
    pub unseen: Vec<Unseen>,
    pub aims: Vec<Aim>,
    pub inputs: Vec<Input>,
    pub fragments: Vec<Object>,
    pub bases: Vec<(&'static Layer, Span)>,
    pub probes: Vec<Probe>,
}

/// A question to the snapshot and its answer. A layer holds in any snapshot that answers alike.
#[derive(Clone)]
pub enum Probe {
    Path(&'static str, Lookup),
    /// The files that make a folder a kustomization.
    Folder(&'static str, [Option<&'static crate::repo::File>; 3]),
    Near(&'static str, Option<String>),
    Cut(&'static str, &'static str, crate::text::Evidence),
}

pub struct Run<'a> {
    pub builder: &'a Builder<'a>,
    /// The folder of the kustomization, or of the component within it, that is being applied.
    pub folder: &'static str,
    pub resources: Resources,
    pub state: State,
    pub notes: Notes,
    /// `buildMetadata` gives every object annotations.
    pub annotates_all: bool,
}

impl<'a> Run<'a> {
    pub fn new(builder: &'a Builder<'a>, folder: &'static str) -> Run<'a> {
        let state = State {
            config: None,
            vars: Vec::new(),
            openapi: None,
            is_incomplete: false,
            has_failed: false,
            is_abandoned: false,
            kustomizations: 1,
            edits: 0,
            copied_bytes: 0,
        };
        let (resources, notes) = Default::default();
        Run { builder, folder, resources, state, notes, annotates_all: false }
    }

    pub fn into_layer(self, spec: Node) -> Layer {
        let Run { folder, resources, state, notes, .. } = self;
        let kept = resources.iter().filter(|_| !state.is_abandoned).map(|(_, resource)| resource);
        Layer { folder, spec, resources: kept.collect(), state, notes }
    }

    pub fn fault(&mut self, fault: Fault) {
        let span = fault.evidence.span;
        let is_about_content =
            matches!(fault.kind, FaultKind::PatchFails | FaultKind::PatchWithoutObject);
        if is_about_content && is_encrypted(span.source.text) {
            return self.unseen("encrypted file", span.source.start());
        }
        let is_limit = fault.kind == FaultKind::TooLarge;
        // A build that doubles by mistake has been reported already, as a duplicate.
        if !(self.state.is_abandoned || is_limit && self.state.has_failed) {
            self.notes.faults.push(fault);
        }
        self.state.has_failed = true;
        self.state.is_abandoned |= is_limit;
    }

    /// The value, unless there is a fault, which is recorded.
    pub fn ok<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|fault| self.fault(fault)).ok()
    }

    pub fn unseen(&mut self, what: &'static str, span: Span) {
        self.notes.unseen.push(Unseen { what, span });
    }

    /// After a step that could have done anything.
    pub fn doubt_everything(&mut self) {
        self.state.is_incomplete = true;
        self.doubt_contents();
    }

    /// After a step that could have changed any object.
    pub fn doubt_contents(&mut self) {
        (0..self.resources.count()).for_each(|at| self.resources.doubt(at));
    }

    /// A suggestion takes a search, and nobody reads hundreds of them.
    pub fn may_suggest(&self) -> bool {
        self.notes.faults.len() < 100
    }

    /// Whether an object that cannot be found is known not to be there.
    pub fn sees_all(&self) -> bool {
        !self.state.is_incomplete && !self.state.is_abandoned
    }

    pub fn aim(&mut self, kind: AimKind, entry: &Node, is_missed: bool) {
        let missed = is_missed.then(|| self.resources.objects());
        self.notes.aims.push(Aim { kind, entry: *entry, missed });
    }

    /// Replaces one object by what `edit` makes of it; an empty node deletes it.
    pub fn edit(
        &mut self,
        at: usize,
        edit: impl FnOnce(&Resource, &mut State) -> Outcome<Resource>,
    ) {
        let Some(old) = self.resources.get(at).filter(|_| !self.state.is_abandoned) else { return };
        self.state.edits += 1;
        if self.state.edits > MAX_EDITS {
            let reason = format!("the build edits objects more than {MAX_EDITS} times");
            return self.fault(Fault::too_large(self.resources.listed_at(at), reason));
        }
        match edit(old, &mut self.state) {
            Ok(new) if new.node.is_empty() => self.resources.remove(at),
            Ok(new) if is_same(&old.node, &new.node) && new.has_history_of(old) => {}
            Ok(new) => self.resources.set(at, keep_in_step(old, new)),
            Err(fault) => self.fault_in(at, fault),
        }
    }

    pub fn edit_all(&mut self, mut edit: impl FnMut(&Resource, &mut State) -> Outcome<Resource>) {
        (0..self.resources.count()).for_each(|at| self.edit(at, &mut edit));
    }

    /// A fault that follows from one object's content.
    pub fn fault_in(&mut self, at: usize, mut fault: Fault) {
        let Some(resource) = self.resources.get(at) else { return };
        if fault.kind == FaultKind::PatchFails {
            fault.evidence =
                fault.evidence.with("object", resource.object().id).see("object", resource.span());
        }
        if !resource.is_doubtful || fault.kind == FaultKind::TooLarge {
            self.fault(fault);
        }
        self.resources.doubt(at);
    }

    pub fn check_limits(&mut self, span: Span) {
        if self.state.kustomizations > MAX_KUSTOMIZATIONS {
            let reason =
                format!("the build includes kustomizations more than {MAX_KUSTOMIZATIONS} times");
            self.fault(Fault::too_large(span, reason));
        } else if self.resources.count() > MAX_OBJECTS {
            self.fault(Fault::too_large(
                span,
                format!("the build has more than {MAX_OBJECTS} objects"),
            ));
        }
    }
}

impl State {
    pub fn config(&self) -> &'static Config {
        self.config.unwrap_or(Config::standard())
    }

    /// Counts bytes that are about to be copied.
    pub fn copy(&mut self, bytes: usize, span: Span) -> Outcome<()> {
        self.copied_bytes += bytes;
        if self.copied_bytes > MAX_COPIED_BYTES {
            let reason = format!("the build copies more than {} MiB", MAX_COPIED_BYTES >> 20);
            return Err(Fault::too_large(span, reason));
        }
        Ok(())
    }
}

/// Whether SOPS has been over this text. Flux decrypts patches and generators' inputs first.
pub fn is_encrypted(text: &str) -> bool {
    text.contains("ENC[AES256_GCM,") && text.contains("sops")
}
