//! Says which lists merge by key: kustomize's embedded schema, or the one that `openapi` names.

use crate::kube::Shape;
use crate::kustomize::resource::Gvk;
use crate::text::arena;
use crate::yaml::{Entry, Node};

#[derive(Clone, Copy)]
pub enum Schema {
    Unknown,
    BuiltIn(Shape),
    Custom { part: &'static Node, definitions: &'static Node },
}

impl Schema {
    /// The schema of a map that has a kind and an API version, be it nested in another object.
    pub fn of(object: &Node, openapi: Option<Node>) -> Schema {
        let gvk = Gvk::of_object(object);
        let custom = openapi.and_then(|file| {
            let definitions = file.get("definitions")?;
            let describes = |part: &&Node| {
                part.items_at("x-kubernetes-group-version-kind")
                    .iter()
                    .any(|kind| Gvk::of_filter(kind) == gvk)
            };
            let part = definitions.entries().iter().map(|entry| &entry.value).find(describes)?;
            Some(Schema::Custom { part, definitions })
        });
        let built_in = || Shape::of(gvk.group, gvk.kind).map(Schema::BuiltIn);
        custom.or_else(|| gvk.is_known().then(built_in)?).unwrap_or(Schema::Unknown)
    }

    pub fn field(self, key: &str) -> Schema {
        match self {
            Schema::Unknown => self,
            Schema::BuiltIn(shape) => shape.field(key).map_or(Schema::Unknown, Schema::BuiltIn),
            Schema::Custom { part, definitions } => {
                let field = part.get("properties").and_then(|properties| properties.get(key));
                resolve(field.or(part.get("additionalProperties")), definitions)
            }
        }
    }

    pub fn item(self) -> Schema {
        match self {
            Schema::Custom { part, definitions } => resolve(part.get("items"), definitions),
            _ => self,
        }
    }

    /// `None` for a list that is replaced whole; empty for a set of scalars.
    pub fn merge_keys(self) -> Option<&'static [&'static str]> {
        match self {
            Schema::Unknown => None,
            Schema::BuiltIn(shape) => shape.merge_keys(),
            Schema::Custom { part, .. } => {
                part.text_at("x-kubernetes-patch-strategy")
                    .split(',')
                    .find(|strategy| *strategy == "merge")?;
                let single = part.get("x-kubernetes-patch-merge-key").and_then(Node::text);
                let several =
                    part.get("x-kubernetes-list-map-keys").map(|keys| keys.texts().collect());
                Some(arena::slice::<&str>(&several.unwrap_or_else(|| Vec::from_iter(single))))
            }
        }
    }
}

/// Whether the schema's API paths serve this kind, and none of them in a namespace.
pub fn has_no_namespace(gvk: &Gvk, openapi: &Node) -> bool {
    let serves = |path: &&Entry| {
        path.value
            .at("get.x-kubernetes-group-version-kind")
            .is_some_and(|kind| Gvk::of_filter(kind) == *gvk)
    };
    let mut paths = openapi.entries_at("paths").iter().filter(serves).peekable();
    paths.peek().is_some() && paths.all(|path| !path.key.contains("namespaces/{namespace}"))
}

fn resolve(part: Option<&'static Node>, definitions: &'static Node) -> Schema {
    const MOST_REFERENCES: usize = 16;
    let next = |part: &&'static Node| {
        definitions.get(part.text_at("$ref").strip_prefix("#/definitions/")?)
    };
    let last = std::iter::successors(part, next).take(MOST_REFERENCES).last();
    last.map_or(Schema::Unknown, |part| Schema::Custom { part, definitions })
}
