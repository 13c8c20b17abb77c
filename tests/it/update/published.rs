//! `update --from`: from a publisher's catalog to a reader's.

use std::fs;
use std::sync::{Arc, Mutex};

use rusqlite::Connection;
use serde_json::json;

use super::fake_site::{VERSION, healthy};
use super::products::{Sku, offer_csv};
use super::server::{Reply, Server, gzip};
use super::{command, prices, run};
use crate::support::{Output, Sandbox, project};

/// A web server with one file, which can be replaced. Its version is a header of this name.
struct Site {
    server: Server,
    file: Arc<Mutex<(u32, Vec<u8>)>>,
    sent: Arc<Mutex<usize>>,
}

impl Site {
    fn new(header: &'static str, asking: &'static str) -> Self {
        let (file, sent) = (
            Arc::<Mutex<(u32, Vec<u8>)>>::default(),
            Arc::<Mutex<usize>>::default(),
        );
        let (served, counter) = (file.clone(), sent.clone());
        let server = Server::start(move |request| {
            let (version, body) = served.lock().unwrap().clone();
            let version = format!("\"{version}\"");
            if request.headers.get(asking) == Some(&version) {
                return Reply::Raw(304, Vec::new(), Vec::new());
            }
            *counter.lock().unwrap() += 1;
            Reply::Raw(200, vec![(header, version)], body)
        });
        Self { server, file, sent }
    }

    fn with_etags() -> Self {
        Self::new("ETag", "if-none-match")
    }

    fn publish(&self, content: Vec<u8>) -> &Self {
        let mut file = self.file.lock().unwrap();
        *file = (file.0 + 1, content);
        self
    }

    fn pull(&self, reader: &Sandbox, flags: &str) -> Output {
        reader.run(&format!(
            "update --from {}/c.sqlite {flags}",
            self.server.url
        ))
    }

    fn downloads(&self) -> usize {
        *self.sent.lock().unwrap()
    }
}

/// Imports rows of a type and its price in us-east-1, separated by spaces.
fn load(sandbox: &Sandbox, date: &str, rows: &str) {
    let table = format!("instance_type,price\n{}\n", rows.replace(' ', "\n"));
    sandbox
        .pipe(
            &format!("import --empty -r us-east-1 --date {date} -"),
            table,
        )
        .ok();
}

fn bytes(sandbox: &Sandbox) -> Vec<u8> {
    fs::read(sandbox.catalog_path()).unwrap()
}

fn released(version: u32) -> Vec<u8> {
    fs::read(project(&format!(
        "tests/fixtures/catalog-v{version}.sqlite"
    )))
    .unwrap()
}

#[test]
fn every_view_of_a_catalog_of_each_format_arrives() {
    let baked_in = fs::read(project("data/catalog.sqlite")).unwrap();
    for published in [released(1), released(2), released(3), baked_in] {
        let sandbox = Sandbox::new();
        sandbox
            .write("theirs", &published)
            .write("theirs.gz", gzip(&published));
        sandbox
            .run("update --empty --db ours --from theirs.gz")
            .ok();
        sandbox.run("verify --db ours").ok();
        let views = sandbox.sql("SELECT name FROM sqlite_schema WHERE type = 'view'");
        for view in views
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row[0].as_str().unwrap())
        {
            let query = match view {
                "zones" => "SELECT region, zone_id, zone_name, zone_type, state FROM zones".into(),
                "sources" => "SELECT * FROM sources WHERE kind <> 'published-catalog'".into(),
                _ => format!("SELECT * FROM {view}"),
            };
            let [theirs, ours] = ["theirs", "ours"].map(|db| {
                let rows = sandbox
                    .pipe(&format!("sql --db {db} -o csv -"), &query)
                    .ok()
                    .stdout;
                let mut rows = Vec::from_iter(rows.lines().map(String::from));
                rows.sort();
                rows
            });
            assert!(
                ours == theirs,
                "{view}: {:?}",
                ours.iter().zip(&theirs).find(|(a, b)| a != b)
            );
        }
        sandbox
            .run("update --db ours --from theirs")
            .ok()
            .says("nothing to write");
    }
}

#[test]
fn the_readers_tables_zone_names_history_and_newer_rows_stay() {
    let zones =
        |name| json!({"AvailabilityZones": [{"ZoneId": "use1-az1", "ZoneName": name}]}).to_string();
    let (publisher, reader) = (Sandbox::new(), Sandbox::new());
    load(&publisher, "2026-02-01", "m5.large,2 c5.large,2");
    load(&publisher, "2026-04-01", "m5.large,4 c5.large,4 r5.large,4");
    publisher.pipe("import -", zones("us-east-1b")).ok();
    load(&reader, "2026-01-01", "m5.large,1 t3.large,1");
    load(&reader, "2026-05-01", "c5.large,5");
    reader
        .pipe("import --date 2026-01-01 -", zones("us-east-1a"))
        .ok();
    for (sandbox, table) in [(&publisher, "theirs"), (&reader, "mine")] {
        let client = Connection::open(sandbox.catalog_path()).unwrap();
        client
            .execute(&format!("CREATE TABLE {table} AS SELECT 7"), [])
            .unwrap();
    }
    let site = Site::with_etags();
    site.publish(bytes(&publisher));
    for flags in ["", "--force"] {
        site.pull(&reader, flags).ok();
        let history =
            "SELECT instance_type, price, valid_from, valid_to FROM price_history ORDER BY 1, 3";
        let expected = json!([
            ["c5.large", 2.0, "2026-02-01", "2026-04-01"],
            ["c5.large", 4.0, "2026-04-01", "2026-05-01"],
            ["c5.large", 5.0, "2026-05-01", null],
            ["m5.large", 1.0, "2026-01-01", "2026-02-01"],
            ["m5.large", 2.0, "2026-02-01", "2026-04-01"],
            ["m5.large", 4.0, "2026-04-01", null],
            ["r5.large", 4.0, "2026-04-01", null],
            ["t3.large", 1.0, "2026-01-01", null],
        ]);
        assert_eq!(reader.sql(history), expected);
    }
    assert_eq!(reader.sql("SELECT * FROM mine"), json!([[7]]));
    reader
        .run("sql 'SELECT * FROM theirs'")
        .exits(2)
        .says("no such table");
    let names = "SELECT zone_name, own_name FROM zones";
    assert_eq!(reader.sql(names), json!([["us-east-1a", 1]]));
    let newcomer = Sandbox::new();
    site.pull(&newcomer, "--empty").ok();
    assert_eq!(newcomer.sql(names), json!([["us-east-1b", 0]]));
}

#[test]
fn a_price_that_a_later_whole_list_lacks_is_ended_whichever_side_has_the_list() {
    let (listed, partial) = (Sandbox::new(), Sandbox::new());
    let offer = offer_csv(&[Sku::instance("us-east-1", "m5.large", "3")], VERSION);
    listed.pipe("import --empty -", offer).ok();
    load(&partial, "2026-01-01", "m1.large,1");
    load(&partial, "2026-11-01", "m9.large,9");
    let files = [bytes(&partial), bytes(&listed)];
    for (reader, file) in [&listed, &partial].into_iter().zip(files) {
        reader
            .write("theirs", file)
            .run("update --from theirs")
            .ok();
        assert_eq!(
            prices(reader, "us-east-1"),
            json!([["m5.large", 3.0], ["m9.large", 9.0]])
        );
        let ended = reader.sql("SELECT instance_type FROM price_history WHERE valid_to NOT NULL");
        assert_eq!(ended, json!([["m1.large"]]));
    }
}

#[test]
fn a_list_that_lacks_most_of_the_readers_prices_needs_force() {
    let (publisher, reader) = (Sandbox::new(), Sandbox::new());
    let offer = offer_csv(&[Sku::instance("us-east-1", "m5.large", "3")], VERSION);
    publisher.pipe("import --empty -", offer).ok();
    reader.write("theirs", bytes(&publisher));
    let refused = reader.run("update --from theirs").exits(2);
    refused.says("looks incomplete").says("--force");
    assert!(!reader.catalog_path().exists());
    reader.run("update --from theirs --force").ok();
    assert_eq!(prices(&reader, "us-east-1"), json!([["m5.large", 3.0]]));
}

#[test]
fn an_unchanged_file_is_not_fetched_again() {
    for site in [
        Site::with_etags(),
        Site::new("Last-Modified", "if-modified-since"),
    ] {
        let (publisher, reader) = (Sandbox::new(), Sandbox::new());
        load(&publisher, "2026-02-01", "m5.large,2");
        site.publish(bytes(&publisher));
        site.pull(&reader, "--empty --dry-run").ok().says("dry run");
        site.pull(&reader, "--empty").ok();
        site.pull(&reader, "").ok().says("unchanged");
        assert_eq!(site.downloads(), 2);
        // The same rows under a new version are fetched once.
        site.publish(bytes(&publisher)).pull(&reader, "").ok();
        site.pull(&reader, "").ok();
        assert_eq!(site.downloads(), 3);
        load(&publisher, "2026-03-01", "m5.large,2");
        site.publish(bytes(&publisher))
            .pull(&reader, "")
            .ok()
            .says("1 the same at a later date");
        assert_eq!(
            reader.sql("SELECT as_of FROM on_demand_prices"),
            json!([["2026-03-01"]])
        );
    }
}

#[test]
fn a_date_does_not_stand_for_the_file_of_another_query() {
    let (site, reader) = (
        Site::new("Last-Modified", "if-modified-since"),
        Sandbox::new(),
    );
    site.publish(released(2));
    for name in ["a", "b"] {
        reader
            .run(&format!(
                "update --empty --from {}/get?f={name}",
                site.server.url
            ))
            .ok();
    }
    assert_eq!(site.downloads(), 2);
}

#[test]
fn a_cut_corrupt_older_or_too_new_file_changes_nothing() {
    let (publisher, reader, site) = (Sandbox::new(), Sandbox::new(), Site::with_etags());
    load(&publisher, "2026-02-01", "m5.large,2");
    let older = bytes(&publisher);
    load(&publisher, "2026-03-01", "m5.large,3");
    site.publish(bytes(&publisher))
        .pull(&reader, "--empty")
        .ok();
    let before = bytes(&reader);
    load(&publisher, "2026-04-01", "m5.large,4");
    let newer = bytes(&publisher);
    let edited = |sql: &str| {
        let path = publisher.write("edited", &newer).path("edited");
        Connection::open(&path).unwrap().execute_batch(sql).unwrap();
        fs::read(path).unwrap()
    };
    let packed = gzip(&newer);
    for (file, code, cause) in [
        (older, 0, "nothing newer"),
        (newer[..newer.len() - 1].to_vec(), 2, "cut off"),
        (packed[..packed.len() - 8].to_vec(), 2, "end of file"),
        (edited("UPDATE price SET amount = 1"), 2, "checksum"),
        (edited("PRAGMA user_version = 99"), 2, "too new"),
        (b"<html>Sign in</html>".to_vec(), 2, "not an ec2db catalog"),
        (Vec::new(), 2, "not an ec2db catalog"),
    ] {
        site.publish(file)
            .pull(&reader, "")
            .exits(code)
            .says(cause)
            .says("/c.sqlite");
        assert!(bytes(&reader) == before, "{cause}");
    }
    site.publish(newer).pull(&reader, "").ok();
    assert_eq!(prices(&reader, "us-east-1"), json!([["m5.large", 4.0]]));
}

#[test]
fn a_signature_is_sent_but_never_shown_or_stored() {
    let server = Server::start(|request| match request.path.as_str() {
        "/c.sqlite?signature=hunter2" => Reply::Raw(200, Vec::new(), released(2)),
        _ => Reply::status(403),
    });
    let reader = Sandbox::new();
    for (url, code) in [
        (format!("{}/c.sqlite?signature=hunter2", server.url), 0),
        (format!("{}/other?signature=hunter2", server.url), 2),
        (server.url.replace("http://", "ftp://me:hunter2@"), 2),
        (server.url.replace("//", "//localhost:hunter2/x@"), 2),
        (format!("{}/hunter2@localhost/c.sqlite", server.url), 2),
        (server.url.replace("http://", "me:hunter2@"), 2),
    ] {
        let output = reader
            .run(&format!("update --empty --from {url}"))
            .exits(code);
        assert!(!output.stderr.contains("hunter2"), "{}", output.stderr);
    }
    assert!(!String::from_utf8_lossy(&bytes(&reader)).contains("hunter2"));
}

#[test]
fn flags_that_are_for_aws_are_refused() {
    let sandbox = Sandbox::new();
    for flag in ["--region eu-west-1", "--commitments", "--price-list-url x"] {
        let (name, _) = flag.split_once(' ').unwrap_or((flag, ""));
        sandbox
            .run(&format!("update --from theirs {flag}"))
            .exits(2)
            .says(name);
    }
    sandbox.run("update --from absent").exits(2).says("absent");
    assert!(!sandbox.catalog_path().exists());
}

/// The reader's commands are those of the job in the manual.
#[test]
fn a_price_goes_from_aws_through_a_publisher_to_kips_config_map() {
    let (publisher, cluster, site) = (Sandbox::new(), Sandbox::new(), Site::with_etags());
    let aws = Server::start(healthy);
    run(&mut command(
        &publisher,
        &aws.url,
        "--no-credentials --force",
    ))
    .ok();
    site.publish(bytes(&publisher));
    let page = fs::read_to_string(project("docs/kip.md")).unwrap();
    for start in ["args: [update, --from", "args: [export"] {
        let (line, _) = page[page.find(start).unwrap() + "args: [".len()..]
            .split_once(']')
            .unwrap();
        let line = line.replace(',', "").replace("/data/", "");
        cluster
            .run(&line.replace("https://example.com", &site.server.url))
            .ok();
    }
    let exported = fs::read_to_string(cluster.path("configmap.yaml")).unwrap();
    // The stand-in sells m5.large at 0.101, and no c5.large, which the baked-in data has.
    assert!(exported.contains("0.101") && !exported.contains("c5.large"));
}
