//! Imports go one way: `edge → api → service → wire, ports → domain`.

use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "rs") => vec![path.into()],
        Err(_) => Vec::new(),
    }
}

/// The first segment of each path in `code`, and of each item of a `crate::{…}` list.
fn roots(code: &str) -> Vec<&str> {
    let in_name = |c: char| c.is_alphanumeric() || c == '_';
    let name_at = |start: usize| code[start..].split(|c| !in_name(c)).next().unwrap();
    let mut found = Vec::new();
    for (index, _) in code.match_indices("::") {
        let before = code[..index].trim_end_matches(in_name);
        if !before.ends_with("::") {
            found.push(name_at(before.len()));
        }
    }
    // A layer can be reached only through `crate`, so a module of the same name is no match.
    found.retain(|name| !LAYERS.contains(name));
    for (index, prefix) in code.match_indices("crate::") {
        let (start, mut depth) = (index + prefix.len(), 0);
        found.push(name_at(start));
        for (offset, c) in code[start..].char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            if depth == 0 {
                break;
            }
            if depth == 1 && matches!(c, '{' | ',') {
                found.push(name_at(code.len() - code[start + offset + 1..].trim_start().len()));
            }
        }
    }
    found
}

const LAYERS: [&str; 6] = ["edge", "api", "service", "wire", "ports", "domain"];
const RUNTIME: [&str; 4] = ["worker", "web_sys", "js_sys", "wasm_bindgen"];

#[test]
fn no_layer_imports_from_above() {
    for (layer, above) in [
        ("domain", &["edge", "api", "service", "wire", "ports"][..]),
        ("wire", &["edge", "api", "service", "ports"]),
        ("ports.rs", &["edge", "api", "service", "wire"]),
        ("service", &["edge", "api"]),
        ("api", &["edge"]),
    ] {
        let files = sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer));
        assert!(!files.is_empty(), "{layer}");
        for file in files {
            let text = std::fs::read_to_string(&file).unwrap();
            let code: Vec<_> =
                text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            for root in roots(&code.join("\n")) {
                assert!(
                    !above.contains(&root) && !RUNTIME.contains(&root),
                    "{} uses {root}",
                    file.display()
                );
            }
        }
    }
}

#[test]
fn the_scan_sees_each_way_of_importing() {
    let found = roots(
        "use crate::{\n domain::{a, edge}, api::b,\n};\nfn f() { crate::service::g(); worker::h() }",
    );
    assert!(["domain", "api", "service", "worker"].iter().all(|root| found.contains(root)));
    assert!(!found.contains(&"edge"));
}
