//! Which fields each transformer sets: `data/fields.yaml`, plus `configurations` and `crds`.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::edit::{check_depth, each_item, split_path, with_value};
use super::render::kind_order;
use super::resource::Gvk;
use super::{Fault, Outcome};
use crate::text::{EMPTY, Span, arena};
use crate::yaml::{self, Entry, Node, Value};

#[derive(Clone, Copy, PartialEq)]
pub struct Field {
    pub gvk: Gvk,
    pub path: &'static [&'static str],
    pub create: bool,
}

impl Field {
    pub const fn anywhere(path: &'static [&'static str]) -> Field {
        Field { gvk: Gvk { group: "", version: "", kind: "" }, path, create: true }
    }

    /// A list of field specs as users write them.
    pub fn list(owner: &Node, key: &str) -> Vec<Field> {
        let read = |spec: &Node| Field {
            gvk: Gvk::of_filter(spec),
            path: arena::slice(&split_path(spec.text_at("path"), '/')),
            create: spec.is_true_at("create"),
        };
        owner.items_at(key).iter().map(read).collect()
    }

    /// Calls `set` on each value of the field in `object`. Where the field may be created and is
    /// missing or null, `set` is given `blank`, whose span the new entries take.
    pub fn edit(
        &self,
        object: &Node,
        blank: Option<Node>,
        set: &mut dyn FnMut(&Node) -> Outcome<Node>,
    ) -> Outcome<Node> {
        check_depth(self.path.len(), object.span)?;
        self.walk(object, self.path, blank.filter(|_| self.create), set)
    }

    fn walk(
        &self,
        node: &Node,
        path: &[&'static str],
        blank: Option<Node>,
        set: &mut dyn FnMut(&Node) -> Outcome<Node>,
    ) -> Outcome<Node> {
        let Some((&step, rest)) = path.split_first() else { return set(node) };
        match node.value {
            Value::List(_) => return each_item(node, |item| self.walk(item, path, blank, set)),
            Value::Map(_) if !step.is_empty() => {}
            _ if node.is_null() => return Ok(*node),
            _ => {
                let path = self.path.join(".").replace("[]", "");
                return Err(Fault::invalid(
                    node.span,
                    format!("kustomize needs a map here to reach `{path}`"),
                ));
            }
        }
        let (key, is_list) = step.strip_suffix("[]").map_or((step, false), |key| (key, true));
        let made = blank.filter(|_| !is_list).map(|blank| match rest {
            [] => blank,
            _ => Node { value: Value::Map(&[]), span: blank.span },
        });
        match (node.entry(key), made) {
            (Some(entry), _) => {
                let start = match made {
                    _ if !entry.value.is_null() => entry.value,
                    _ if is_list => Node::list(&[], entry.value.span),
                    made => made.unwrap_or(entry.value),
                };
                Ok(with_value(node, entry, self.walk(&start, rest, blank, set)?))
            }
            (None, Some(made)) => {
                let value = self.walk(&made, rest, blank, set)?;
                Ok(node.with(Entry { key, key_span: made.span, value }))
            }
            (None, None) => Ok(*node),
        }
    }
}

/// [`Field::edit`] for each of the fields that are meant for the object's kind.
pub fn edit_fields(
    fields: &[Field],
    (object, gvk): (&Node, &Gvk),
    blank: Option<Node>,
    set: &mut dyn FnMut(&Node) -> Outcome<Node>,
) -> Outcome<Node> {
    let mut meant = fields.iter().filter(|field| field.gvk.selects(gvk));
    meant.try_fold(*object, |object, field| field.edit(&object, blank, set))
}

/// Adds fields as kustomize does: one that selects a field already there is taken for the same.
pub fn add_fields(fields: &mut Vec<Field>, more: &[Field], span: Span) -> Outcome<()> {
    for new in more {
        match fields.iter().find(|old| old.path == new.path && new.gvk.selects(&old.gvk)) {
            None => fields.push(*new),
            Some(old) if old.create == new.create => {}
            Some(_) => {
                let path = new.path.join("/");
                return Err(Fault::invalid(
                    span,
                    format!("two field specs for `{path}` disagree on `create`"),
                ));
            }
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub enum Table {
    NamePrefix,
    NameSuffix,
    Namespace,
    CommonLabels,
    Labels,
    TemplateLabels,
    CommonAnnotations,
    Images,
    Replicas,
    VarReference,
}

/// The key of each [`Table`], in its order.
const TABLES: [&str; 10] = [
    "namePrefix",
    "nameSuffix",
    "namespace",
    "commonLabels",
    "labels",
    "templateLabels",
    "commonAnnotations",
    "images",
    "replicas",
    "varReference",
];

/// A field that holds the name of an object of some kind.
pub type Reference = (Gvk, Field);

#[derive(Clone, Default)]
pub struct Config {
    tables: [Vec<Field>; TABLES.len()],
    references: Vec<(Gvk, Vec<Field>)>,
    /// By the referrer's kind; under `""`, those of any kind.
    by_referrer: OnceLock<FxHashMap<&'static str, Vec<Reference>>>,
}

impl Config {
    pub fn standard() -> &'static Config {
        static STANDARD: LazyLock<Config> = LazyLock::new(|| {
            let data = yaml::table(include_str!("data/fields.yaml"));
            let references = data.entries_at("nameReference").iter();
            let references = references.map(|to| (gvk(to.key), expand(to.value.items()))).collect();
            let tables = TABLES.map(|key| expand(data.items_at(key)));
            Config { tables, references, ..Config::default() }.sorted()
        });
        &STANDARD
    }

    /// From a checked file of `configurations`.
    pub fn read(file: &Node) -> Config {
        let reference = |to: &Node| (Gvk::of_filter(to), Field::list(to, "fieldSpecs"));
        let references = file.items_at("nameReference").iter().map(reference).collect();
        let tables = TABLES.map(|key| Field::list(file, key));
        Config { tables, references, ..Config::default() }.sorted()
    }

    /// From a file of `crds`: OpenAPI definitions by type name, with kustomize's extensions.
    pub fn read_definitions(file: &Node) -> Config {
        let mut config = Config::default();
        for definition in file.entries() {
            let has =
                |key| properties(&definition.value).iter().any(|property| property.key == key);
            if ["apiVersion", "kind", "metadata"].into_iter().all(has) {
                let kind = definition.key.rsplit('.').next().unwrap_or("");
                config.add_definitions(file, Gvk { kind, ..Gvk::default() }, &definition.value);
            }
        }
        config
    }

    fn add_definitions(&mut self, file: &Node, gvk: Gvk, root: &Node) {
        // Definitions may refer to each other without end.
        const MOST_VISITS: usize = 2000;
        let mut pending = std::collections::VecDeque::from([(*root, Vec::new())]);
        for _ in 0..MOST_VISITS {
            let Some((definition, above)) = pending.pop_front() else { break };
            for Entry { key, value, .. } in properties(&definition) {
                let path = [above.as_slice(), &[*key]].concat();
                let field = |path: &[_]| Field { gvk, path: arena::slice(path), create: false };
                let extension =
                    |name| value.get(&format!("x-kubernetes-{name}")).and_then(Node::text);
                for (name, table) in [
                    ("annotation", Table::CommonAnnotations),
                    ("label-selector", Table::CommonLabels),
                    ("identity", Table::NamePrefix),
                ] {
                    self.tables[table as usize].extend(extension(name).map(|_| field(&path)));
                }
                if let (Some(version), Some(kind)) =
                    (extension("object-ref-api-version"), extension("object-ref-kind"))
                {
                    let name = extension("object-ref-name-key").unwrap_or("name");
                    let referrer = field(&[path.as_slice(), &[name]].concat());
                    self.references.push((Gvk { group: "", version, kind }, vec![referrer]));
                }
                if pending.len() < MOST_VISITS {
                    pending.extend(file.get(value.text_at("$ref")).map(|next| (*next, path)));
                }
            }
        }
    }

    pub fn table(&self, table: Table) -> &[Field] {
        &self.tables[table as usize]
    }

    pub fn merged(&self, other: &Config, span: Span) -> Outcome<&'static Config> {
        let (mut tables, mut references) = (self.tables.clone(), self.references.clone());
        for (fields, more) in tables.iter_mut().zip(&other.tables).filter(|(a, b)| a != b) {
            add_fields(fields, more, span)?;
        }
        for (target, more) in &other.references {
            match references.iter_mut().find(|(known, _)| known == target) {
                Some((_, fields)) if fields == more => {}
                Some((_, fields)) => add_fields(fields, more, span)?,
                None => references.push((*target, more.clone())),
            }
        }
        Ok(arena::value(Config { tables, references, ..Config::default() }.sorted()))
    }

    fn sorted(mut self) -> Config {
        self.tables
            .iter_mut()
            .for_each(|table| table.sort_by_cached_key(|f| kind_order(&f.gvk, None)));
        self.references.sort_by_cached_key(|(target, _)| kind_order(target, None));
        self
    }

    pub fn references_from(&self, referrer: Gvk) -> impl Iterator<Item = &Reference> {
        let index = self.by_referrer.get_or_init(|| {
            let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for (target, fields) in &self.references {
                fields
                    .iter()
                    .for_each(|f| index.entry(f.gvk.kind).or_default().push((*target, *f)));
            }
            index
        });
        let found = [referrer.kind, EMPTY].into_iter().filter_map(|kind| index.get(kind)).flatten();
        found.filter(move |(_, field)| field.gvk.selects(&referrer))
    }
}

fn properties(definition: &Node) -> &'static [Entry] {
    let schema = definition.get("Schema").or(definition.get("schema"));
    schema.map_or(&[], |schema| schema.entries_at("properties"))
}

fn gvk(text: &'static str) -> Gvk {
    let mut parts = text.rsplit('/');
    let [kind, version, group] = [(); 3].map(|()| parts.next().unwrap_or(EMPTY));
    Gvk { group, version, kind }
}

/// The fields that rows of `data/fields.yaml` stand for.
fn expand(rows: &[Node]) -> Vec<Field> {
    let mut fields = Vec::new();
    for row in rows {
        let kinds =
            row.get("kinds").map_or(vec![Gvk::default()], |kinds| kinds.texts().map(gvk).collect());
        let below: Vec<_> = row.text_at("below").split_terminator('/').collect();
        let create = row.is_true_at("create");
        for path in row.items_at("paths").iter().filter_map(Node::text) {
            let path = arena::slice(&[below.as_slice(), &split_path(path, '/')].concat());
            fields.extend(kinds.iter().map(|&gvk| Field { gvk, path, create }));
        }
    }
    fields
}
