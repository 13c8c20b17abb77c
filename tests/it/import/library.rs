//! Importing and verifying from a program.

use std::sync::mpsc;

use ec2db::{Catalog, CatalogWriter, ImportOptions, Note, Progress, UpdateOptions, UpdateSource};
use serde_json::json;

use crate::support::Sandbox;

const PRICE: &str =
    "SELECT price FROM on_demand_prices WHERE region = 'us-east-1' AND instance_type = 'm5.large'";

fn codes(notes: &[Note]) -> Vec<&str> {
    notes.iter().map(|note| note.code).collect()
}

/// A writer of the catalog that the sandbox's commands read.
fn writer(sandbox: &Sandbox) -> CatalogWriter {
    CatalogWriter::new(sandbox.catalog_path())
}

#[test]
fn an_import_reports_what_it_loaded_and_tells_its_notes_as_they_come() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.csv",
        "instance_type,price,team\nm5.large,0.5,x\nc5.large,,x\n",
    );
    let (sender, heard) = mpsc::channel();
    let writer = writer(&sandbox).on_progress(move |event| {
        if let Progress::Note(note) = event {
            sender.send(note.clone()).unwrap();
        }
    });
    let files = [sandbox.path("a.csv")];
    let mut options = ImportOptions::default();
    let error = writer.import(&files, &options).unwrap_err().to_string();
    assert!(error.ends_with("give it with region"), "{error}");

    options.region = Some("us-east-1".into());
    let report = writer
        .clone()
        .dry_run(true)
        .import(&files, &options)
        .unwrap();
    let [loaded] = &report.loaded[..] else {
        panic!("{report:?}");
    };
    assert_eq!(
        (loaded.kind, loaded.rows, loaded.changed, loaded.added),
        ("on-demand-prices", 1, 1, 0)
    );
    assert_eq!(
        codes(&report.note_details),
        ["price-columns-unread", "rows-skipped", "dated-now"]
    );
    assert!(
        report.note_details[2]
            .message
            .ends_with("; date gives the real date")
    );
    assert_eq!(Vec::from_iter(heard.try_iter()), report.note_details);
    assert_eq!(sandbox.sql(PRICE), json!([[0.096]]));

    writer.import(&files, &options).unwrap();
    assert_eq!(sandbox.sql(PRICE), json!([[0.5]]));
}

#[test]
fn each_doubt_about_a_file_has_its_code() {
    let page = r#"{"NextToken": "x", "InstanceTypeOfferings": [{"InstanceType": "m5.large", "Location": "use1-az1"}]}"#;
    let offer = "SKU,TermType,Unit,PricePerUnit,Currency,Instance Type,Tenancy,Operating System,Region Code\n\
                 A,OnDemand,Hrs,0.1,USD,m5.large,Shared,Linux,us-east-1\n\
                 B,OnDemand,Hrs,0.2,USD,m5.large,Shared,Linux,us-east-1\n";
    let table = |row| format!("region,instance_type,price,as_of\n{row}\n");
    for (file, code) in [
        (page.into(), "one-page"),
        (offer.into(), "prices-disagree"),
        (table("cn-north-1,m5.large,1,"), "price-currency-assumed"),
        (table("us-east-1,m5.large,1,"), "price-tenancy-assumed"),
        (table("us-east-1,m5.large,1,"), "nothing-to-load"),
        (table("us-esat-1,m5.large,1,"), "new-region"),
        (table("us-east-1,m5.large,1,2026-02-03"), "own-date"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("file", file);
        let mut options = ImportOptions::default();
        options.date = Some("2026-01-01".into());
        options.extra.dedicated = true;
        let writer = writer(&sandbox).empty(true).dry_run(true);
        let report = writer.import(&[sandbox.path("file")], &options).unwrap();
        assert!(codes(&report.note_details).contains(&code), "{report:?}");
    }
}

#[test]
fn an_edit_by_hand_is_found_and_can_be_accepted() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.csv",
        "region,instance_type,price\nus-east-1,m5.large,0.5\n",
    );
    sandbox.run("import --empty --db c.sqlite a.csv").ok();
    let path = sandbox.path("c.sqlite");
    let verify = || Catalog::open(&path).unwrap().verify().unwrap();
    assert!(verify().ok);
    let client = rusqlite::Connection::open(&path).unwrap();
    client
        .execute_batch("UPDATE source SET origin = 'mine'")
        .unwrap();
    drop(client);
    assert_eq!(
        (verify().ok, verify().changed_tables),
        (false, vec!["source".into()])
    );
    let report = CatalogWriter::new(&path).reseal().unwrap();
    assert_eq!(codes(&report.note_details), ["resealed"]);
    assert!(verify().ok);
}

#[test]
fn an_update_with_nothing_to_show_is_an_error() {
    let sandbox = Sandbox::new();
    let mut options = UpdateOptions::default();
    // The public files have no zones, so this opens no connection.
    options.only = vec![UpdateSource::Zones];
    options.no_credentials = true;
    let error = writer(&sandbox).update(&options).unwrap_err().to_string();
    assert!(error.starts_with("zones: only EC2's API"), "{error}");
    assert!(error.ends_with("nothing was updated"), "{error}");
}
