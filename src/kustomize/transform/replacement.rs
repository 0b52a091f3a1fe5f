//! `replacements`: copies a field of one object into fields of others.

use crate::kustomize::edit::{
    as_string, check_depth, extent, given, is_scalar, is_string, string, with_strings_in, written,
};
use crate::kustomize::field_path::FieldPath;
use crate::kustomize::layer::{Run, State};
use crate::kustomize::render::{to_yaml, write_json_at};
use crate::kustomize::resource::{Gvk, Identity, Resource, or_default};
use crate::kustomize::target::Target;
use crate::kustomize::{Fault, Outcome};
use crate::text::{Source, arena};
use crate::yaml::{self, Node, Reader, Style, Type, Value};

impl Run<'_> {
    pub(super) fn replace(&mut self, entries: &[Node]) {
        for entry in entries {
            let Some(path) = given(entry, "path") else {
                self.replace_one(entry);
                continue;
            };
            if entry.get("source").is_some() || given(entry, "targets").is_some() {
                self.fault(Fault::invalid(
                    path.span,
                    "a replacement has either a `path` or a `source` and `targets`",
                ));
            }
            let Some(file) = self.settings_in(path) else {
                self.doubt_contents();
                continue;
            };
            for replacement in
                if file.is_list() { file.items() } else { std::slice::from_ref(&file) }
            {
                match self.checked(replacement, "replacement") {
                    Some(replacement) => self.replace_one(&replacement),
                    None => self.doubt_contents(),
                }
            }
        }
    }

    fn replace_one(&mut self, replacement: &Node) {
        let value = match (
            replacement.get("source"),
            replacement.get("sourceValue"),
            given(replacement, "targets"),
        ) {
            (Some(source), None, Some(_)) => self.source_value(source),
            (None, Some(value), Some(_)) => Some(*value),
            _ => self.ok(Err(Fault::invalid(
                replacement.span,
                "a replacement needs one source and some `targets`",
            ))),
        };
        let mut misfits = Vec::new();
        for target in replacement.items_at("targets") {
            let selected = self.replacement_targets(target);
            let default = [Node::string("metadata.name", target.span)];
            let paths = given(target, "fieldPaths").map_or(&default[..], |paths| paths.items());
            let paths: Vec<_> = paths
                .iter()
                .map(|path| (FieldPath::new(written(path), path.span), written(path)))
                .collect();
            for at in self.ok(selected).unwrap_or_default() {
                let Some(value) = value else {
                    self.state.is_incomplete |=
                        paths.iter().any(|(_, text)| text.starts_with("metadata.name"));
                    self.resources.doubt(at);
                    continue;
                };
                self.edit(at, |resource, state| {
                    let mut copier = Copier {
                        value,
                        options: target.get("options"),
                        state,
                        misfits: &mut misfits,
                    };
                    // kustomize's own annotations have turned a null into a map by now.
                    let is_null = resource
                        .node
                        .entry_at("metadata.annotations")
                        .is_some_and(|entry| entry.value.is_null());
                    let start = if is_null && resource.has_bookkeeping() {
                        with_strings_in(&resource.node, "annotations")
                    } else {
                        resource.node
                    };
                    let node = paths.iter().try_fold(start, |node, (path, text)| {
                        let missing =
                            || Fault::patch_fails(path.span, format!("the target has no `{text}`"));
                        copier.onto(&node, path)?.ok_or_else(missing)
                    })?;
                    Ok(resource.with_node(node))
                });
            }
        }
        self.notes.unprintable.append(&mut misfits);
    }

    fn source_value(&mut self, source: &Node) -> Option<Node> {
        let (gvk, name, namespace) =
            (Gvk::of_filter(source), source.text_at("name"), source.text_at("namespace"));
        let mut found =
            if name.is_empty() { self.resources.all() } else { self.resources.named(name) };
        found.retain(|(_, resource)| {
            written_ids(resource).any(|id| {
                gvk.selects(&id.gvk)
                    && (name.is_empty() || name == id.name)
                    && (namespace.is_empty() || namespace == or_default(id.namespace))
            })
        });
        let (at, outcome) = match found[..] {
            [] if !self.sees_all() => return None,
            [] => {
                return self.ok(Err(Fault::patch_fails(
                    source.span,
                    "the replacement's source matches no object",
                )));
            }
            [(at, resource)] => (at, field_of(&resource.node, source)),
            [.., (at, _)] => (
                at,
                Err(Fault::patch_fails(
                    source.span,
                    "the replacement's source matches several objects",
                )),
            ),
        };
        outcome.map_err(|fault| self.fault_in(at, fault)).ok()
    }

    fn replacement_targets(&mut self, target: &Node) -> Outcome<Vec<usize>> {
        let select = target
            .get("select")
            .ok_or_else(|| Fault::invalid(target.span, "a replacement's target needs `select`"))?;
        let select = Target::read(select)?;
        let mut rejects = Vec::new();
        for reject in target.items_at("reject") {
            let has = |keys: &[&str]| keys.iter().any(|key| given(reject, key).is_some());
            let by_id = has(&["group", "version", "kind", "name", "namespace"]);
            rejects.push((
                Target::read(reject)?,
                by_id,
                has(&["labelSelector", "annotationSelector"]),
            ));
        }
        let names = |target: &Target, resource: &Resource| {
            written_ids(resource).any(|id| {
                target.matches_kind(&id.gvk)
                    && target.name.matches(id.name)
                    && target.namespace.matches(id.namespace)
            })
        };
        let found = select.find(&mut self.resources, |resource| {
            names(&select, resource)
                && select.matches_metadata(&resource.node)
                && !rejects.iter().any(|(reject, by_id, by_metadata)| {
                    *by_id && names(reject, resource)
                        || *by_metadata && reject.matches_metadata(&resource.node)
                })
        });
        Ok(found.into_iter().map(|(at, _)| at).collect())
    }
}

/// Replacements compare with the present namespace as it is written.
fn written_ids(resource: &Resource) -> impl Iterator<Item = Identity> {
    std::iter::once(Identity { namespace: resource.namespace(), ..resource.id })
        .chain(resource.earlier_ids())
}

/// The `delimiter` and `index` of some options.
fn delimiter(options: Option<&Node>) -> Option<(&'static str, i128)> {
    let index = options?.get("index").and_then(Node::integer).unwrap_or(0);
    Some((given(options?, "delimiter")?.text()?, index))
}

fn field_of(object: &Node, source: &Node) -> Outcome<Node> {
    let (path, span) =
        given(source, "fieldPath").map_or(("metadata.name", source.span), |p| (written(p), p.span));
    let value = FieldPath::new(path, span)
        .get(object)
        .filter(|value| !value.is_empty() || value.text().is_some());
    let value =
        value.ok_or_else(|| Fault::patch_fails(span, format!("the source has no `{path}`")))?;
    let Some((delimiter, index)) = delimiter(source.get("options")) else { return Ok(value) };
    let part =
        usize::try_from(index).ok().and_then(|index| value.text()?.split(delimiter).nth(index));
    let part = part.ok_or_else(|| {
        Fault::patch_fails(span, format!("the source's value has no part {index}"))
    })?;
    Ok(Node { value: Value::Scalar(part, style(&value)), span: value.span })
}

fn style(node: &Node) -> Style {
    if is_string(node) { Style::Quoted } else { Style::Plain }
}

struct Copier<'a> {
    value: Node,
    options: Option<&'static Node>,
    state: &'a mut State,
    /// Values that do not fit their field's type, which kustomize finds out when it prints.
    misfits: &'a mut Vec<Fault>,
}

impl Copier<'_> {
    /// `None` if the object has no such field.
    fn onto(&mut self, object: &Node, path: &FieldPath) -> Outcome<Option<Node>> {
        let create = self.options.is_some_and(|options| options.is_true_at("create"));
        let Some((outer, inner)) = path.split_at_text(object) else {
            return path.set(object, create, &mut |old| self.in_place_of(old, path));
        };
        let text = outer.get(object).map_or("", |scalar| written(&scalar));
        self.state.copy(text.len() * 8, path.span)?;
        let Some(text) = self.inside(text, &inner, create)? else { return Ok(None) };
        outer
            .set(object, false, &mut |old| Ok(string(&text, old.map_or(path.span, |old| old.span))))
    }

    /// Sets a field of the JSON or YAML that a string holds.
    fn inside(&mut self, text: &str, path: &FieldPath, create: bool) -> Outcome<Option<String>> {
        let source = Source::new("", text);
        let Some(&document) = yaml::parse(source).documents.first() else { return Ok(None) };
        let mut ignored = Vec::new();
        let mut whole =
            Copier { value: self.value, options: None, state: self.state, misfits: &mut ignored };
        let mut splices = Vec::new();
        let edited = path.set(&document, create, &mut |old| {
            let new = whole.in_place_of(old, path)?;
            splices.push(old.filter(|old| is_scalar(old)).map(|old| (old.span, new)));
            Ok(new)
        })?;
        let Some(edited) = edited else { return Ok(None) };
        let mut out = String::new();
        if text.trim_start().starts_with(['{', '[']) {
            write_json_at(
                &edited,
                (text.contains('\n') && text.contains("  ")).then_some(0),
                &mut out,
            );
        } else if let Some(splices) = splices.into_iter().collect::<Option<Vec<_>>>() {
            // Editing the text keeps its comments and order, as kustomize does.
            let mut done = 0;
            for (span, new) in splices {
                let Some(before) = text.get(done..span.range().start) else { continue };
                let quote = span.text().get(..1).filter(|first| "\"'".contains(first));
                let new = quote
                    .map_or_else(|| to_yaml(&new), |quote| [quote, written(&new), quote].concat());
                out.extend([before, new.trim_end()]);
                done = span.range().end;
            }
            out.push_str(&text[done..]);
        } else {
            out = to_yaml(&edited);
        }
        Ok(Some(out.trim().into()))
    }

    fn in_place_of(&mut self, old: Option<&Node>, path: &FieldPath) -> Outcome<Node> {
        let (size, depth) = extent(&self.value);
        self.state.copy(size, path.span)?;
        check_depth(path.depth() + depth, path.span)?;
        let delimiter = delimiter(self.options);
        if !is_scalar(old.unwrap_or(&self.value)) {
            let misuse = || Fault::patch_fails(path.span, "`delimiter` works on strings only");
            return if delimiter.is_some() { Err(misuse()) } else { Ok(self.value) };
        }
        let mut text = written(&self.value);
        if let Some((delimiter, index)) = delimiter {
            let old = old.map_or("", written);
            self.state.copy(old.len(), path.span)?;
            let mut parts: Vec<_> = old.split(delimiter).collect();
            match usize::try_from(index) {
                Err(_) => parts.insert(0, text),
                Ok(index) if index < parts.len() => parts[index] = text,
                Ok(_) => parts.push(text),
            }
            text = arena::text(&parts.join(delimiter));
        }
        // A field keeps its type; a new one has whichever the bare text has.
        let plain = Node::plain(text, self.value.span);
        let wanted = match (
            old.map(|old| old.type_for(Reader::Kustomize)),
            plain.type_for(Reader::Kustomize),
        ) {
            (Some(Type::String), _) | (None, Type::String) => return Ok(as_string(&plain)),
            (Some(Type::Null), found) if found != Type::Null => "null",
            (Some(Type::Boolean), found) if found != Type::Boolean => "a boolean",
            (Some(Type::Number), found) if found != Type::Number => "a number",
            _ => return Ok(plain),
        };
        let reason = format!("the target field is {wanted}, and the new value is not");
        self.misfits.push(Fault::patch_fails(path.span, reason));
        Ok(Node { span: path.span, ..plain })
    }
}
