//! What `show`, `history`, `diff`, `info`, `sql` and `export` do, from a program.

use ec2db::{
    Catalog, HistoryOptions, KipFormat, Query, Recipe, Requirements, ShowOptions, SqliteOptions,
};
use serde_json::json;

use super::import;
use crate::support::Sandbox;

/// m5.large costs 0.1 in `old`. In `new` it has risen to 0.11, and c5.large has come at 0.2.
fn two_catalogs() -> (Sandbox, Catalog, Catalog) {
    let sandbox = Sandbox::new();
    for name in ["old", "new"] {
        let flags = format!("--db {name} --empty --date 2025-01-01");
        import(&sandbox, &flags, &["us-east-1,m5.large,0.1"]);
    }
    let later = ["us-east-1,m5.large,0.11", "us-east-1,c5.large,0.2"];
    import(&sandbox, "--db new --date 2025-02-01", &later);
    let open = |name| Catalog::open(sandbox.path(name)).unwrap();
    let (old, new) = (open("old"), open("new"));
    (sandbox, old, new)
}

#[test]
fn a_program_gets_what_the_commands_print() {
    let (sandbox, old, new) = two_catalogs();
    let printed = |line: &str| sandbox.run(&format!("{line} -o json")).ok().json();
    let [old_path, new_path] = ["old", "new"].map(|name| sandbox.path(name).display().to_string());

    let shown = new.show(&["m5.*"], &ShowOptions::default()).unwrap();
    assert_eq!(shown.types[0].prices[0].price, 0.11);
    assert_eq!(json!(shown.types[0]), printed("show m5.large --db new"));

    let history = new.history("M5.large", &HistoryOptions::default()).unwrap();
    let periods = &history.timelines[0];
    let figures = Vec::from_iter(periods.iter().map(|it| (it.price, it.change_percent)));
    assert_eq!(figures, [(0.1, None), (0.11, Some(10.0))]);
    assert_eq!(json!(periods), printed("history m5.large --db new"));

    let diff = old.diff(&new, &[]).unwrap();
    assert_eq!(diff.types_added, ["c5.large"]);
    let moved = &diff.prices.moved[0];
    assert_eq!((moved.old.price, moved.new.price), (0.1, 0.11));
    assert_eq!(json!(diff), printed(&format!("diff {old_path} {new_path}")));
    assert!(!diff.is_empty() && new.diff(&new, &[]).unwrap().is_empty());

    let info = new.info(&[]).unwrap();
    assert_eq!(info.counts.on_demand_prices, 2);
    assert_eq!(json!(info), printed(&format!("info --db {new_path}")));
}

#[test]
fn each_type_that_is_shown_has_its_own_notes() {
    let (_sandbox, _, new) = two_catalogs();
    let shown = new.show(&["m5.large", "c5.large"], &ShowOptions::default());
    let undescribed = |notes: &[ec2db::Note]| {
        let notes = notes.iter().filter(|note| note.code == "undescribed-type");
        notes
            .flat_map(|note| note.subjects.clone())
            .collect::<Vec<_>>()
    };
    let shown = shown.unwrap();
    assert_eq!(undescribed(&shown.note_details), ["m5.large", "c5.large"]);
    assert_eq!(undescribed(&shown.types[1].note_details), ["c5.large"]);
}

#[test]
fn a_program_runs_its_own_and_ready_made_queries() {
    let (_sandbox, old, new) = two_catalogs();
    let query = Query::new("SELECT instance_type FROM on_demand_prices WHERE price > :least");
    let found = new.sql(&query.param("least", 0.15)).unwrap();
    assert_eq!(found.columns, ["instance_type"]);
    assert_eq!(found.rows, [[json!("c5.large")]]);
    assert!(new.sql(&Query::new("DELETE FROM price")).is_err());

    let changes = Query::from(Recipe::named("price-changes").unwrap());
    assert_eq!(new.sql(&changes).unwrap().rows.len(), 1);
    let notes = old.sql(&changes).unwrap().note_details;
    let codes = Vec::from_iter(notes.iter().map(|note| note.code));
    assert_eq!(codes, ["query-parameters", "no-rows"]);
    assert_eq!(notes[0].subjects, ["region=us-east-1", "since=2025-01-01"]);

    let described = new.schema(Some("offerings")).unwrap();
    let columns = Vec::from_iter(described.iter().filter_map(|it| it.column.as_deref()));
    assert_eq!(columns, ["region", "zone_id", "instance_type"]);
}

#[test]
fn a_program_exports_what_the_command_does() {
    let (sandbox, _, new) = two_catalogs();
    let options = SqliteOptions {
        no_history: true,
        ..SqliteOptions::default()
    };
    new.export_sqlite(sandbox.path("copy"), &options).unwrap();
    let copy = Catalog::open(sandbox.path("copy")).unwrap();
    let counts = copy.info(&[]).unwrap().counts;
    assert_eq!((counts.on_demand_prices, counts.past_prices), (2, 0));

    let wanted = Requirements::new().region("eu-west-1");
    let export = Catalog::baked_in()
        .unwrap()
        .export_kip(&wanted, &KipFormat::Go);
    let printed = sandbox.run("export go -r eu-west-1").ok().stdout;
    assert!(printed.contains(r#""m5.large","price":0.107,"#));
    assert_eq!(export.unwrap().text, printed);
}

#[test]
fn threads_share_catalogs_and_compare_them_both_ways() {
    let (_sandbox, old, new) = two_catalogs();
    std::thread::scope(|scope| {
        for (from, to, price) in [(&old, &new, 0.11), (&new, &old, 0.1)].repeat(2) {
            scope.spawn(move || {
                for _ in 0..50 {
                    assert_eq!(from.diff(to, &[]).unwrap().prices.moved[0].new.price, price);
                    let shown = to.show(&["m5.large"], &ShowOptions::default()).unwrap();
                    assert_eq!(shown.types[0].prices[0].price, price);
                }
            });
        }
    });
}
