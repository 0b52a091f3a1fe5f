//! Writes nodes through serde, typed as kustomize types them.

use serde::{Serialize, Serializer};

use super::{Node, Reader, Value};

impl Serialize for Node {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.value {
            Value::List(items) => out.collect_seq(items),
            Value::Map(entries) => out.collect_map(entries.iter().map(|e| (e.key, &e.value))),
            Value::Scalar(text, _) => {
                if self.is_null() {
                    out.serialize_unit()
                } else if let Some(boolean) = self.boolean_for(Reader::Kustomize) {
                    out.serialize_bool(boolean)
                } else if let Some(integer) = self.integer().and_then(|n| i64::try_from(n).ok()) {
                    out.serialize_i64(integer)
                } else if let Some(number) = self.number() {
                    out.serialize_f64(number)
                } else {
                    out.serialize_str(text)
                }
            }
        }
    }
}
