//! `images`.

use regex::Regex;

use crate::kustomize::config::{Field, edit_fields};
use crate::kustomize::edit::{
    each_item, each_value, given, is_scalar, string, with_value, written,
};
use crate::kustomize::layer::Run;
use crate::kustomize::pattern::{compile, is_plain, strip_plain};
use crate::kustomize::resource::Resource;
use crate::kustomize::{AimKind, Fault, Outcome};
use crate::yaml::{Node, Value};

/// One item of `images`.
struct Change {
    entry: Node,
    name: &'static str,
    /// Where the name is more than plain text.
    regex: Option<&'static Regex>,
    is_used: bool,
}

impl Run<'_> {
    pub(super) fn set_images(&mut self, entries: &[Node], fields: &[Field]) {
        let mut changes: Vec<_> =
            entries.iter().filter_map(|entry| self.ok(Change::read(entry))).collect();
        if changes.is_empty() {
            return;
        }
        let mut is_certain = self.sees_all();
        self.edit_all(|resource, state| {
            is_certain &= !resource.is_doubtful;
            if resource.id.gvk.kind == "CustomResourceDefinition" {
                return Ok(*resource);
            }
            // Finding the images takes a walk over the whole object, so it is not done per change.
            let mut present = Vec::new();
            let mut edited = edit_images(resource, fields, &mut |image| {
                present.push(written(image));
                *image
            })?;
            for change in &mut changes {
                if present.iter().any(|image| change.matches(image)) {
                    change.is_used = true;
                    edited = edit_images(&edited, fields, &mut |image| {
                        let new = change.apply(image);
                        present.push(written(&new));
                        new
                    })?;
                    state.copy(present.last().map_or(0, |image| image.len()), change.entry.span)?;
                    present.sort_unstable();
                    present.dedup();
                }
            }
            Ok(edited)
        });
        self.resources.refresh();
        for change in changes {
            self.aim(AimKind::Image, &change.entry, is_certain && !change.is_used);
        }
    }
}

/// As in kustomize, an image that is both in a container and in `fields` is edited twice.
fn edit_images(
    resource: &Resource,
    fields: &[Field],
    edit: &mut dyn FnMut(&Node) -> Node,
) -> Outcome<Resource> {
    let mut set = |image: &Node| match is_scalar(image) {
        true => Ok(edit(image)),
        false => Err(Fault::invalid(image.span, "with `images`, an image must be a string")),
    };
    let node = in_containers(&resource.node, &mut set)?;
    Ok(resource.with_node(edit_fields(fields, (&node, &resource.id.gvk), None, &mut set)?))
}

/// Edits the `image` in every list of containers, wherever it is.
fn in_containers(node: &Node, set: &mut dyn FnMut(&Node) -> Outcome<Node>) -> Outcome<Node> {
    match node.value {
        Value::Scalar(..) => Ok(*node),
        Value::List(_) => each_item(node, |item| in_containers(item, set)),
        Value::Map(_) => each_value(node, |entry| {
            let value = in_containers(&entry.value, set)?;
            if !matches!(entry.key, "containers" | "initContainers") {
                return Ok(value);
            }
            each_item(&value, |container| match container.entry("image") {
                Some(image) => Ok(with_value(container, image, set(&image.value)?)),
                None if container.is_map() || container.is_null() => Ok(*container),
                None => {
                    Err(Fault::invalid(container.span, "with `images`, a container must be a map"))
                }
            })
        }),
    }
}

pub fn images_in(object: &Node) -> Vec<&'static str> {
    let mut images = Vec::new();
    _ = in_containers(object, &mut |image| {
        images.extend(image.text());
        Ok(*image)
    });
    images
}

pub fn image_name(image: &str) -> &str {
    split(image)[0]
}

/// Name, tag and digest. A colon before the first slash is a port.
fn split(image: &str) -> [&str; 3] {
    let host = image.find('/').unwrap_or(0);
    let cut = |text: &'_ str, mark| text[host..].find(mark).map_or(text.len(), |at| host + at);
    let (rest, digest) = image.split_at(cut(image, '@'));
    let (name, tag) = rest.split_at(cut(rest, ':'));
    [name, tag.get(1..).unwrap_or(""), digest.get(1..).unwrap_or("")]
}

impl Change {
    fn read(entry: &Node) -> Outcome<Change> {
        let name = entry.text_at("name");
        let pattern = || format!("^{name}(:[a-zA-Z0-9_.{{}}-]*)?(@sha256:[a-zA-Z0-9_.{{}}-]*)?$");
        let regex = if is_plain(name) { None } else { Some(compile(&pattern(), entry.span)?) };
        Ok(Change { entry: *entry, name, regex, is_used: false })
    }

    fn matches(&self, image: &str) -> bool {
        if let Some(regex) = self.regex {
            return regex.is_match(image);
        }
        let is_word =
            |text: &str| text.bytes().all(|b| b.is_ascii_alphanumeric() || b"_.{}-".contains(&b));
        strip_plain(self.name, image).is_some_and(|rest| {
            let (tag, digest) = rest.split_once("@sha256:").unwrap_or((rest, ""));
            (tag.is_empty() || tag.strip_prefix(':').is_some_and(is_word)) && is_word(digest)
        })
    }

    fn apply(&self, image: &Node) -> Node {
        if !self.matches(written(image)) {
            return *image;
        }
        let [name, tag, digest] = split(written(image));
        let keys = ["newTag", "digest", "tagSuffix", "newName"];
        let [new_tag, new_digest, suffix, new_name] = keys.map(|key| self.entry.text_at(key));
        let (tag, suffix, digest) = match (new_tag, new_digest, suffix) {
            ("", "", "") => (tag, "", digest),
            ("", "", _) => (tag, suffix, ""),
            _ => (new_tag, "", new_digest),
        };
        let mark = |mark, is_absent| if is_absent { "" } else { mark };
        let name = if new_name.is_empty() { name } else { new_name };
        let colon = mark(":", tag.is_empty() && suffix.is_empty());
        let text = [name, colon, tag, suffix, mark("@", digest.is_empty()), digest].concat();
        match keys.iter().find_map(|key| given(&self.entry, key)) {
            Some(cause) if text != written(image) || cause.span != image.span => {
                string(&text, cause.span)
            }
            _ => *image,
        }
    }
}
