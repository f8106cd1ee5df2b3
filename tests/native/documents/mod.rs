//! The JSON documents that the Worker serves are written here, from its types.
//! After changing a type or a description, run `UPDATE=1 cargo test`.

mod openapi;
mod tools;

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;

/// Fails unless the file at `path` holds `expected`; with `UPDATE` set, makes it so.
pub fn assert_current(path: &str, expected: &str) {
    let file = format!("{}/{path}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&file, expected).unwrap();
    }
    let current = std::fs::read_to_string(file).unwrap_or_default() == expected;
    assert!(current, "{path} has drifted: run `UPDATE=1 cargo test`, and read the diff");
}

/// A schema with no references, since several clients cannot follow one.
fn inlined<T: JsonSchema>(settings: SchemaSettings) -> Value {
    let settings = settings.with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.remove("description");
    portable(schema.to_value())
}

/// Without formats such as `uint32`, which validators warn of, or the doc comments' line breaks.
fn portable(value: Value) -> Value {
    match value {
        Value::Object(mut members) => {
            members.retain(|name, value| name != "format" || !value.is_string());
            members.into_iter().map(|(name, value)| (name, portable(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(portable).collect(),
        Value::String(text) => text.replace('\n', " ").into(),
        other => other,
    }
}
