//! Imports point one way: down the list of folders, and in no circle within a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use crate::support::{files, project};

/// From the top down. The folders of one row may not use each other.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["browse"],
    &["library"],
    &["commitments"],
    &["cost", "inspect", "kip", "update"],
    &["plan"],
    &["select", "extras"],
    &["packing", "output"],
    &["input", "ingest"],
    &["catalog"],
    &["request"],
    &["model"],
    &["io"],
];

/// A module's path below the crate, such as `["cost", "bill"]`.
type Module = Vec<String>;

/// Which modules each module uses.
type Graph = BTreeMap<Module, BTreeSet<Module>>;

/// The source of each module, without comments and unit tests. A test may use any layer.
fn sources() -> BTreeMap<Module, String> {
    let comment = Regex::new(r"(?m)^\s*//.*").unwrap();
    let mut sources = BTreeMap::new();
    for file in files(&project("src")) {
        let path = file.strip_prefix(project("src")).unwrap();
        let Some(path) = path.to_str().unwrap().strip_suffix(".rs") else {
            continue;
        };
        let parts = path.split(['/', '\\']).filter(|part| *part != "mod");
        let module = Module::from_iter(parts.map(String::from));
        let is_test = |part: &String| ["tests", "fuzz", "note_codes"].contains(&part.as_str());
        if module == ["lib"] || module == ["main"] || module.iter().any(is_test) {
            continue;
        }
        let source = std::fs::read_to_string(&file).unwrap();
        let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        sources.insert(module, comment.replace_all(code, "").into_owned());
    }
    sources
}

/// Writes out a tree such as `a::{b, c::{d, e}}` as one path for each leaf.
fn leaves(tree: &str) -> Vec<Module> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"as \w+|\w+|[{},]").unwrap());
    let mut leaves = Vec::new();
    let mut path = Module::new();
    let mut open_braces = Vec::new();
    let tokens = TOKEN.find_iter(tree).map(|token| token.as_str());
    for token in tokens.chain([","]) {
        let shared = open_braces.last().copied().unwrap_or(0);
        match token {
            "{" => open_braces.push(path.len()),
            "," | "}" => {
                if path.len() > shared {
                    leaves.push(path.clone());
                }
                if token == "}" {
                    open_braces.pop();
                }
                path.truncate(open_braces.last().copied().unwrap_or(0));
            }
            _ if token.starts_with("as ") => {}
            _ => path.push(token.into()),
        }
    }
    leaves
}

/// The module that defines what `path` names, as seen from the module `from`.
fn resolve(sources: &BTreeMap<Module, String>, from: &Module, path: &[String]) -> Module {
    static EXPORT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"pub(?:\(\w+\))? use ([^;]+);").unwrap());
    let Some((first, rest)) = path.split_first() else {
        return from.clone();
    };
    let next = match first.as_str() {
        "crate" => Module::new(),
        "super" => from[..from.len() - 1].to_vec(),
        "self" => from.clone(),
        child => [from.as_slice(), &[child.into()]].concat(),
    };
    if next.is_empty() || sources.contains_key(&next) {
        return resolve(sources, &next, rest);
    }
    let source = sources.get(from).map_or("", String::as_str);
    let mut exports = EXPORT.captures_iter(source).flat_map(|it| leaves(&it[1]));
    match exports.find(|export| export.len() > 1 && export.last() == Some(first)) {
        Some(export) => resolve(sources, from, &export),
        None => from.clone(),
    }
}

fn imports(sources: &BTreeMap<Module, String>) -> Graph {
    let path = Regex::new(r"(?m)^\s*use ([^;]+);|\b((?:crate|super)(?:::\w+)+)").unwrap();
    let mut graph = Graph::new();
    for (module, source) in sources {
        for found in path.captures_iter(source) {
            let tree = found.get(1).or(found.get(2)).unwrap().as_str();
            let used = leaves(tree).into_iter();
            let used = used.map(|leaf| resolve(sources, module, &leaf));
            graph.entry(module.clone()).or_default().extend(used);
        }
    }
    graph
}

/// Lifts each import to the folder where its two ends part. A circle may run through folders too.
fn between_siblings(imports: &Graph) -> Graph {
    let mut graph = Graph::new();
    for (from, used) in imports {
        for to in used.iter().filter(|to| *to != from) {
            let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
            let sibling =
                |module: &Module| Module::from_iter(module.iter().take(shared + 1).cloned());
            graph.entry(sibling(from)).or_default().insert(sibling(to));
        }
    }
    graph
}

/// The modules that can be reached from themselves.
fn in_circles(graph: &Graph) -> Vec<String> {
    let reaches_itself = |start: &&Module| {
        let mut seen = BTreeSet::new();
        let mut pending = Vec::from_iter(&graph[*start]);
        while let Some(module) = pending.pop() {
            if seen.insert(module) {
                pending.extend(graph.get(module).into_iter().flatten());
            }
        }
        seen.contains(start)
    };
    let modules = graph.keys().filter(reaches_itself);
    modules.map(|module| module.join("/")).collect()
}

fn depth(module: &Module) -> Option<usize> {
    let folder = module.first()?.as_str();
    LAYERS.iter().position(|row| row.contains(&folder))
}

#[test]
fn imports_point_down() {
    let mut upward = Vec::new();
    for (from, used) in imports(&sources()) {
        for to in used.iter().filter(|to| to.first() != from.first()) {
            // The single files beside the folders are below them all.
            let own_depth = depth(&from).unwrap_or(LAYERS.len());
            if depth(to).is_some_and(|depth| depth <= own_depth) {
                upward.push(format!("{} imports {}", from.join("/"), to.join("/")));
            }
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn no_imports_form_a_circle() {
    let graph = between_siblings(&imports(&sources()));
    assert!(graph.len() > 200);
    assert_eq!(in_circles(&graph), [""; 0]);
}

#[test]
fn a_long_circle_is_found_however_it_is_written() {
    let sources = [
        (
            "a",
            "mod b; mod c; mod d; mod e; pub use d::{D, deep::Deep};",
        ),
        ("a/b", "use super::{c::C, e::{self, E as Other}};"),
        ("a/c", "fn f() { crate::a::Deep::new() }"),
        ("a/d", "pub mod deep;"),
        ("a/d/deep", "use super::super::b;"),
        ("a/e", "use std::fmt;"),
    ];
    let sources =
        sources.map(|(path, code)| (path.split('/').map(String::from).collect(), code.into()));
    let graph = between_siblings(&imports(&sources.into()));
    assert_eq!(in_circles(&graph), ["a/b", "a/c", "a/d"]);
}

#[test]
fn every_folder_is_a_layer() {
    for entry in std::fs::read_dir(project("src")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        let is_listed = depth(&vec![name.into()]).is_some();
        assert!(path.is_file() || is_listed, "src/{name}");
    }
}
