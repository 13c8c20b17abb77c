//! The crate's layers import only from those below them.

use std::collections::BTreeSet;

use regex::Regex;

use crate::support::{files, project};

/// From the top down.
const LAYERS: &[&str] = &[
    "cli", "library", "browse", "render", "analysis", "export", "ingest", "dialect", "engine",
    "catalog", "request", "model",
];

fn depth(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| *layer == module)
}

/// The top-level modules that the code names, as `crate::a::b` or as `crate::{a, b::c}`.
fn imports(source: &str) -> BTreeSet<String> {
    let path = Regex::new(r"crate::(\w+|\{[^;]*)").unwrap();
    let below_the_top = Regex::new(r"::(\w+|\{[^}]*\})").unwrap();
    let mut modules = BTreeSet::new();
    for found in path.captures_iter(source) {
        let list = below_the_top.replace_all(&found[1], "");
        let names = list.split([',', '{', '}']).map(str::trim);
        modules.extend(names.filter(|name| !name.is_empty()).map(String::from));
    }
    modules
}

#[test]
fn both_ways_to_write_an_import_are_seen() {
    let source = "use crate::a::{b, c};\nuse crate::{d::{e, f}, g::h, i};\nlet x = crate::j::k();";
    assert_eq!(Vec::from_iter(imports(source)), ["a", "d", "g", "i", "j"]);
}

#[test]
fn imports_point_down() {
    let mut upward = Vec::new();
    for (own_depth, layer) in LAYERS.iter().enumerate() {
        let folder = project("src").join(layer);
        if !folder.is_dir() {
            continue;
        }
        for file in files(&folder) {
            let source = std::fs::read_to_string(&file).unwrap();
            // A unit test may build its fixture with any layer.
            let code = source.split("#[cfg(test)]\nmod tests").next().unwrap();
            for module in imports(code) {
                if depth(&module).is_some_and(|depth| depth < own_depth) {
                    upward.push(format!("{} imports {module}", file.display()));
                }
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn no_two_files_import_each_other() {
    let sibling = Regex::new(r"(?m)^use super::([a-z_]+)").unwrap();
    let mut imports = BTreeSet::new();
    for file in files(&project("src")) {
        let source = std::fs::read_to_string(&file).unwrap();
        for found in sibling.captures_iter(&source) {
            let imported = file.with_file_name(format!("{}.rs", &found[1]));
            imports.insert((file.clone(), imported));
        }
    }
    assert!(imports.len() > 100);
    for (one, other) in imports.iter().cloned() {
        let back = (other, one);
        assert!(!imports.contains(&back), "{back:?}");
    }
}

#[test]
fn every_folder_is_a_layer() {
    for entry in std::fs::read_dir(project("src")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        assert!(path.is_file() || depth(name).is_some(), "src/{name}");
    }
}
