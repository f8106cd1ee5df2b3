//! The JSON documents that the Worker serves are written here, from its types, and compiled in.
//! After changing a type or a description, run `UPDATE=1 cargo test`.

mod openapi;
mod tools;

/// Fails unless the file at `path` holds `expected`; with `UPDATE` set, makes it so.
pub fn assert_current(path: &str, expected: &str) {
    let file = format!("{}/{path}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(&file, expected).unwrap();
    }
    let current = std::fs::read_to_string(file).unwrap_or_default() == expected;
    assert!(current, "{path} has drifted: run `UPDATE=1 cargo test`, and read the diff");
}

fn assert_json_current(path: &str, expected: &serde_json::Value) {
    assert_current(path, &format!("{expected:#}\n"));
}
