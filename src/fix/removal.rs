//! What goes with a removed field: all that it leaves empty, unless empty means something.

use super::intent::{INHERITED, Intent, SHARED};
use super::layout::{Form, Id};
use super::{NOT_FOUND, Refusal};
use crate::kustomize::FILE_NAMES;
use crate::repo::path;

/// Keys that switch something on by being there, even with nothing under them.
const MEANINGFUL_WHEN_EMPTY: [&str; 6] =
    ["automated", "clusters", "emptyDir", "managedNamespaceMetadata", "retry", "selfSigned"];

impl Intent<'_> {
    /// Removes the entry, list item or JSON 6902 operation that `id` belongs to.
    pub fn remove_field(&mut self, id: Id) -> Result<(), Refusal> {
        let layout = self.layout;
        let id = layout[id].value.unwrap_or(id);
        for &place in layout[id].aliases.iter().chain([&id]) {
            if let (Some(map), Some(key)) = (layout[place].parent, layout[place].name)
                && layout.inherits(map, key)
            {
                return Err(INHERITED);
            }
            self.remove(layout.operation_of(place).unwrap_or(place))?;
        }
        Ok(())
    }

    fn remove(&mut self, id: Id) -> Result<(), Refusal> {
        let layout = self.layout;
        if self.is_gone(id) {
            return Ok(());
        }
        let parent = layout[id].parent.filter(|&it| !layout[it].is_scalar()).ok_or(NOT_FOUND)?;
        if self.holds_anchor_in_use(id) {
            return Err(SHARED);
        }
        let losses = self.losses.get(&parent).map_or(1, |losses| losses + 1);
        if losses == layout[parent].children.len() {
            match layout[parent].parent {
                None => return Err("the file would be left with nothing in it"),
                Some(scalar) if layout[scalar].is_scalar() => self.remove_inline_patch(scalar)?,
                Some(_) if self.stays_when_empty(parent) => {}
                Some(_) => self.remove(layout.operation_of(parent).unwrap_or(parent))?,
            }
        }
        self.losses.insert(parent, losses);
        self.removed.insert(id);
        self.touch(id);
        Ok(())
    }

    /// Other YAML in a scalar stays, as `{}` or `[]`.
    fn remove_inline_patch(&mut self, scalar: Id) -> Result<(), Refusal> {
        let item = &self.layout[scalar];
        match item.parent.filter(|_| item.name == Some("patch")) {
            Some(patch) if item.children.len() == 1 => self.remove(patch),
            Some(_) => Err("a document of the patch would be left empty"),
            None => Ok(()),
        }
    }

    fn holds_anchor_in_use(&self, id: Id) -> bool {
        let inside = self.layout[id].key.unwrap_or(id)..self.layout[id].after;
        let mut aliases = inside.clone().flat_map(|id| &self.layout[id].aliases);
        aliases.any(|alias| !inside.contains(alias) && !self.is_gone(*alias))
    }

    fn stays_when_empty(&self, id: Id) -> bool {
        let layout = self.layout;
        if self.holds_anchor_in_use(id) {
            return true;
        }
        // An operation replaces what was there, and later ones may add below it.
        if let Some(path) = layout.operation_of(id).and_then(|it| layout.get(it, "path")) {
            return !layout[path].text.ends_with("/-");
        }
        let (Some(name), Some(map)) = (layout[id].name, layout[id].parent) else { return false };
        let is_top = layout[map].parent.is_none();
        MEANINGFUL_WHEN_EMPTY.contains(&name)
            || name.to_ascii_lowercase().ends_with("selector")
            || layout.inherits(map, name)
            || is_top && self.is_last_content(id, map)
            // In a patch or in Helm values, a list hides the one beneath it, which would come back.
            // Only a kustomization is known to be neither.
            || layout[id].form == Form::List
                && !(is_top && FILE_NAMES.contains(&path::name(layout.source.path)))
    }

    /// kustomize refuses a file with nothing but its type, and accepts `patches: []`.
    fn is_last_content(&self, id: Id, document: Id) -> bool {
        let is_type = |id: Id| matches!(self.layout[id].name, Some("apiVersion" | "kind"));
        let of_type =
            ["apiVersion", "kind"].iter().filter_map(|key| self.layout.get(document, key));
        let lost = self.losses.get(&document).copied().unwrap_or(0);
        !is_type(id) && self.layout[document].children.len() <= lost + of_type.count() + 1
    }
}
