//! Keeps the manual's list of note codes equal to the `codes!` tables.

use std::collections::BTreeSet;

use crate::model::note::Code;
use crate::{
    catalog, commitments, cost, extras, ingest, input, inspect, kip, plan, select, update,
};

const TABLES: &[(&str, &[Code])] = &[
    ("Files and Kubernetes objects", input::notes::CODES),
    ("Machines and groups", input::machines::notes::CODES),
    ("`select`, and prices in any command", select::notes::CODES),
    ("`cost`", cost::notes::CODES),
    ("Volumes, addresses and fees", extras::notes::CODES),
    ("`plan`", plan::notes::CODES),
    (
        "Usage, and lists of what is held",
        input::usage::notes::CODES,
    ),
    ("`commitments`", commitments::notes::CODES),
    (
        "`show`, `history`, `diff`, `info` and `sql`",
        inspect::notes::CODES,
    ),
    ("`export`", kip::notes::CODES),
    ("Loaded files", ingest::notes::CODES),
    ("Writing a catalog", catalog::notes::CODES),
    ("`update` and `import`", update::notes::CODES),
];

#[test]
fn no_two_codes_have_one_name() {
    let mut seen = BTreeSet::new();
    for code in TABLES.iter().flat_map(|(_, codes)| *codes) {
        assert!(seen.insert(code.name), "{}", code.name);
    }
}

/// `EC2DB_WRITE_DOCS=1` writes the list instead.
#[test]
fn the_manual_lists_every_code() {
    let mut list = String::new();
    for (title, codes) in TABLES {
        list += &format!("\n### {title}\n\n| Code | Severity | Meaning |\n|---|---|---|\n");
        for code in *codes {
            let severity = serde_json::json!(code.severity);
            let severity = severity.as_str().unwrap();
            let mark = match (code.may_hide_cost, code.is_tip) {
                (true, _) => " *",
                (_, true) => " (tip)",
                _ => "",
            };
            list += &format!(
                "| `{}` | {severity}{mark} | {} |\n",
                code.name, code.meaning
            );
        }
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/notes.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (introduction, shown) = page.split_at(page.find("\n### ").unwrap());
    if std::env::var_os("EC2DB_WRITE_DOCS").is_some() {
        return std::fs::write(path, [introduction, &list].concat()).unwrap();
    }
    assert!(shown == list, "run this test with EC2DB_WRITE_DOCS=1");
}
