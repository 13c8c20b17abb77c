//! Every file in `queries/` is whole statements that the schema accepts, and that the code uses.

use std::path::Path;

use regex::{Captures, Regex};
use rusqlite::fallible_iterator::FallibleIterator;
use rusqlite::{Batch, Connection};

use crate::support::{Sandbox, files, project};

fn name_of(path: &Path) -> String {
    let inside = path.strip_prefix(project("queries")).unwrap();
    inside
        .with_extension("")
        .to_str()
        .unwrap()
        .replace('\\', "/")
}

/// A file's text without its comments, and with a sample in each `{slot}`.
fn filled(name: &str) -> String {
    let text = std::fs::read_to_string(project(&format!("queries/{name}.sql"))).unwrap();
    let text = Regex::new("--.*").unwrap().replace_all(&text, "");
    let slot = Regex::new(r"\{(\w+)\}").unwrap();
    slot.replace_all(text.trim(), |found: &Captures| sample(name, &found[1]))
        .into()
}

fn sample(file: &str, slot: &str) -> String {
    let text = match (file, slot) {
        (_, "column") if file.contains("label") => "instance_type",
        ("schema/create_stand_in", "name") => "stand_in",
        ("schema/rename_table", "to") => "renamed",
        ("schema/read_view" | "schema/drop", "name") => "instance_types",
        ("select/with_types", "offers") => return filled("select/offers_offered"),
        (_, "offers") => return filled("select/offers_ranked"),
        (_, "offered") => return filled("select/offers_offered"),
        (_, "priced") => return filled("select/offers_as_of"),
        (_, "types") => "",
        (_, "failures") => "WHEN TRUE THEN 0",
        (_, "prices" | "committed" | "rankings") => return filled(&format!("select/{slot}")),
        (_, "column" | "columns") => "cores",
        (_, "table" | "name" | "to") => "instance_type",
        (_, "assignments") => "cores = 1",
        (_, "of_type") => "p.type_id = (SELECT id FROM instance_type WHERE name = :name)",
        (_, "kind") => "VIEW",
        _ => ":value",
    };
    text.into()
}

fn prepare(sandbox: &Sandbox, name: &str) -> rusqlite::Result<()> {
    let main = if name.ends_with("in_format_1") {
        "format-1"
    } else {
        "current"
    };
    let connection = Connection::open(sandbox.path(main))?;
    let baked_in = sandbox.path("current");
    connection.execute("ATTACH ? AS baked_in", [baked_in.to_str().unwrap()])?;
    let sql = filled(name);
    let mut batch = Batch::new(&connection, &sql);
    while let Some(mut statement) = batch.next()? {
        // Later statements of the script read these.
        if statement
            .expanded_sql()
            .unwrap()
            .trim()
            .starts_with("CREATE TEMP")
        {
            statement.raw_execute()?;
        }
    }
    Ok(())
}

#[test]
fn every_query_prepares() {
    let sandbox = Sandbox::new();
    let read = |path| std::fs::read(project(path)).unwrap();
    sandbox.write("current", read("data/catalog.sqlite"));
    sandbox.write("format-1", read("tests/fixtures/catalog-v1.sqlite"));
    let mut refused = Vec::new();
    for name in files(&project("queries")).iter().map(|path| name_of(path)) {
        if let Err(error) = prepare(&sandbox, &name) {
            refused.push(format!("{name}: {error}"));
        }
    }
    assert!(refused.is_empty(), "{refused:#?}");
}

/// The browser runs these at every key, on catalogs that may hold millions of prices.
#[test]
fn the_prices_and_zones_of_one_type_are_found_by_key() {
    let flags = rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY;
    let connection = Connection::open_with_flags(project("data/catalog.sqlite"), flags).unwrap();
    let by_key = Regex::new(r"PRIMARY KEY \(region_id=.* AND type_id=").unwrap();
    for (name, tables) in [
        ("listed_prices", 1),
        ("type_history", 2),
        ("type_offerings", 1),
    ] {
        let sql = format!("EXPLAIN QUERY PLAN {}", filled(&format!("read/{name}")));
        let mut statement = connection.prepare(&sql).unwrap();
        let steps = statement.raw_query().map(|row| row.get("detail"));
        let plan = steps.collect::<Vec<String>>().unwrap().join("\n");
        assert_eq!(by_key.find_iter(&plan).count(), tables, "{name}:\n{plan}");
    }
}

#[test]
fn every_query_is_used() {
    let read = |path| std::fs::read_to_string(path).unwrap();
    let code: String = files(&project("src")).into_iter().map(read).collect();
    let mut names: Vec<String> = files(&project("queries"))
        .iter()
        .map(|path| name_of(path))
        .collect();
    names.retain(|name| !code.contains(&format!("\"{}\"", name.trim_start_matches("cookbook/"))));
    assert!(names.is_empty(), "{names:#?}");
}
