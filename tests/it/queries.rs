//! The schema accepts every statement of `queries/` and of the code, and the code uses every file.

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
        ("schema/rename_table", "to") => "renamed",
        ("select/with_types", "offers") => return filled("select/offers_offered"),
        (_, "committed") => "SELECT type_id, amount, as_of, sold_bits, 0 FROM ranked_price",
        (_, "offers") => return filled("select/offers_ranked"),
        (_, "offered") => return filled("select/offers_offered"),
        (_, "priced") => return filled("select/offers_as_of"),
        (_, "types") => "",
        (_, "failures") => "WHEN TRUE THEN 0",
        (_, "prices" | "rankings") => return filled(&format!("select/{slot}")),
        (_, "column" | "columns") => "cores",
        (_, "table" | "name" | "to") => "instance_type",
        (_, "assignments") => "cores = 1",
        (_, "of_type") => "p.type_id = (SELECT id FROM instance_type WHERE name = :name)",
        (_, "summary") => "price_ranking",
        _ => ":value",
    };
    text.into()
}

fn prepare(sandbox: &Sandbox, sql: &str) -> rusqlite::Result<()> {
    let path = sandbox.path("current");
    let connection = Connection::open(&path)?;
    connection.execute("ATTACH ? AS baked_in", [path.to_str().unwrap()])?;
    let mut batch = Batch::new(&connection, sql);
    while let Some(mut statement) = batch.next()? {
        let text = statement.expanded_sql().unwrap();
        // Later statements of the script read these.
        if text.trim().starts_with("CREATE TEMP") {
            statement.raw_execute()?;
        }
    }
    Ok(())
}

/// Each statement that the schema refuses, with the cause.
fn refused(statements: impl Iterator<Item = String>) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write(
        "current",
        std::fs::read(project("data/catalog.sqlite")).unwrap(),
    );
    let refusal = |sql: String| Some(format!("{sql}: {}", prepare(&sandbox, &sql).err()?));
    statements.filter_map(refusal).collect()
}

#[test]
fn every_query_prepares() {
    let files = files(&project("queries"));
    assert_eq!(
        refused(files.iter().map(|path| filled(&name_of(path)))),
        [""; 0]
    );
}

#[test]
fn every_whole_statement_in_the_code_prepares() {
    let statement = Regex::new(r#""((?:SELECT|INSERT|UPDATE|DELETE) [^"{]*)""#).unwrap();
    let mut statements = Vec::new();
    for path in files(&project("src/catalog")) {
        let source = std::fs::read_to_string(path).unwrap();
        let code = source.split("#[cfg(test)]").next().unwrap();
        let found = statement
            .captures_iter(code)
            .map(|it| it[1].replace("\\\n", ""));
        // One is the start of a statement, which a user's condition ends.
        statements.extend(found.filter(|sql| !sql.ends_with("WHERE")));
    }
    assert!(statements.len() > 20);
    assert_eq!(refused(statements.into_iter()), [""; 0]);
}

#[test]
fn a_statement_of_one_line_has_no_file() {
    let mut paths = files(&project("queries"));
    paths.retain(|path| {
        let text = std::fs::read_to_string(path).unwrap();
        text.lines().filter(|line| !line.starts_with("--")).count() < 2
    });
    assert!(paths.is_empty(), "{paths:#?}");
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
