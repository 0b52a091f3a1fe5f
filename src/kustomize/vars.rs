//! `vars`: `$(NAME)` in certain fields stands for a field of another object.

use rustc_hash::FxHashMap;

use super::config::{Table, edit_fields};
use super::edit::{each_item, each_value, given, is_scalar, is_string, string, written};
use super::field_path::FieldPath;
use super::layer::{Run, State};
use super::resource::{Gvk, or_default};
use super::{Fault, Outcome};
use crate::text::Span;
use crate::yaml::Node;

impl Run<'_> {
    /// Ties each var to its object now, so that it follows the object through later renames.
    pub fn declare_vars(&mut self, spec: &Node) {
        for var in spec.items_at("vars") {
            let Some(wanted) = var.get("objref") else {
                self.add_var(var, None);
                continue;
            };
            let mut gvk = Gvk::of_filter(wanted);
            if let Some(api_version) = given(wanted, "apiVersion") {
                let given = Gvk::new(written(api_version), gvk.kind);
                gvk = Gvk {
                    group: if given.group.is_empty() { gvk.group } else { given.group },
                    ..given
                };
            }
            let (name, namespace) = (wanted.text_at("name"), wanted.text_at("namespace"));
            let mut found = self.resources.named(name);
            found.retain(|(_, resource)| {
                let is_there = |found| namespace.is_empty() || or_default(namespace) == found;
                resource.ids().any(|id| id.gvk == gvk && id.name == name && is_there(id.namespace))
            });
            if let Some(&(at, resource)) = found.first() {
                let mut tied = *resource;
                tied.vars.push(var.text_at("name"));
                self.resources.set(at, tied);
            }
            if let Some(&(at, _)) = found.get(1) {
                self.fault_in(
                    at,
                    Fault::invalid(wanted.span, "the var's `objref` matches several objects"),
                );
            }
            self.add_var(var, None);
        }
    }

    /// `listed` is the entry of the base that brings it in, if one does.
    pub fn add_var(&mut self, var: &'static Node, listed: Option<Span>) {
        let name = var.text_at("name");
        match self.state.vars.iter().find(|known| known.text_at("name") == name) {
            Some(known) => {
                let span = listed.filter(|_| known.span == var.span).unwrap_or(var.span);
                self.fault(Fault::invalid(span, format!("the var `{name}` is declared twice")));
            }
            None => self.state.vars.push(var),
        }
    }

    pub fn expand_vars(&mut self) {
        if self.state.vars.is_empty() {
            return;
        }
        let mut holders = FxHashMap::default();
        for (at, resource) in self.resources.iter() {
            resource.vars.iter().for_each(|name| _ = holders.entry(name).or_insert((at, resource)));
        }
        let mut values = FxHashMap::default();
        for var in self.state.vars.clone() {
            let name = var.text_at("name");
            let Some(&(at, resource)) = holders.get(name) else {
                if self.sees_all() {
                    self.fault(Fault::invalid(
                        var.span,
                        format!("the var `{name}` names no object"),
                    ));
                }
                continue;
            };
            let path = given(var, "fieldref.fieldPath").map_or("metadata.name", written);
            match FieldPath::with_subscripts(path, var.span).get(&resource.node) {
                Some(value) => values.extend(is_scalar(&value).then_some((name, value))),
                None => {
                    let fault =
                        Fault::invalid(var.span, format!("the var's object has no `{path}`"));
                    self.fault_in(
                        at,
                        Fault { evidence: fault.evidence.with("lacks", path), ..fault },
                    );
                }
            }
        }
        let fields = self.state.config().table(Table::VarReference);
        self.edit_all(|resource, state| {
            let mut expand = |value: &Node| expand(value, &values, state);
            let node =
                edit_fields(fields, (&resource.node, &resource.id.gvk), None, &mut |value| {
                    if value.is_map() {
                        each_value(value, |entry| expand(&entry.value))
                    } else if let Some(item) = value.items().iter().find(|item| !is_string(item)) {
                        Err(Fault::invalid(
                            item.span,
                            "with `vars`, every item of this list must be a string",
                        ))
                    } else if value.is_list() {
                        each_item(value, &mut expand)
                    } else {
                        expand(value)
                    }
                })?;
            Ok(resource.with_node(node))
        });
    }
}

fn expand(node: &Node, values: &FxHashMap<&str, Node>, state: &mut State) -> Outcome<Node> {
    let Some(text) = node.text().filter(|text| text.contains('$')) else { return Ok(*node) };
    let mut expanded = String::new();
    let mut rest = text;
    let last_close = text.rfind(')').unwrap_or(0);
    while let Some((before, after)) = rest.split_once('$') {
        expanded.push_str(before);
        let may_close = text.len() - after.len() < last_close;
        let var =
            after.strip_prefix('(').filter(|_| may_close).and_then(|inside| inside.split_once(')'));
        let Some((name, later)) = var else {
            expanded.push('$');
            rest = after.strip_prefix('$').unwrap_or(after);
            continue;
        };
        match values.get(name) {
            // A var that is the whole value keeps its type.
            Some(value) if text.len() == name.len() + 3 && !value.is_null() => return Ok(*value),
            Some(value) => {
                state.copy(written(value).len(), node.span)?;
                expanded.push_str(written(value));
            }
            None => expanded.extend(["$(", name, ")"]),
        }
        rest = later;
    }
    expanded.push_str(rest);
    Ok(if expanded == text { *node } else { string(&expanded, node.span) })
}
