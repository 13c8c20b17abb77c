//! A catalog that is overwritten or replaced while a reader has it open.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use ec2db::{Catalog, ErrorKind, KipFormat, Query, Requirements};
use serde_json::{Value, json};

use crate::support::Sandbox;

/// `live.sqlite` has m5.large at 0.1 with 2 vCPUs, and `next.sqlite` at 0.2 with 64.
fn two_catalogs() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, price, vcpus) in [("live", 0.1, 2), ("next", 0.2, 64)] {
        let types = json!({"InstanceTypes": [{"InstanceType": "m5.large",
            "VCpuInfo": {"DefaultVCpus": vcpus}, "MemoryInfo": {"SizeInMiB": 8192},
            "ProcessorInfo": {"SupportedArchitectures": ["x86_64"]}}]});
        let prices = format!("region,instance_type,price\nus-east-1,m5.large,{price}\n");
        sandbox.write("types.json", types.to_string());
        sandbox.write("prices.csv", prices);
        let import = format!("import --db {name}.sqlite --empty types.json prices.csv");
        sandbox.run(&import).ok();
    }
    sandbox
}

/// Writes into the file, as `cp` does.
fn overwrite(sandbox: &Sandbox) {
    fs::copy(sandbox.path("next.sqlite"), sandbox.path("live.sqlite")).unwrap();
}

fn rename(sandbox: &Sandbox) {
    fs::rename(sandbox.path("next.sqlite"), sandbox.path("live.sqlite")).unwrap();
}

struct Batch {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Batch {
    /// Returns once the catalog is open and has answered.
    fn start(sandbox: &Sandbox, catalog: &str) -> Self {
        let mut child = sandbox
            .command(&format!("select --batch --db {catalog}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut batch = Self { child, answers };
        assert_eq!(batch.ask(json!({}))["matches"][0]["price"], 0.1);
        batch
    }

    fn ask(&mut self, request: Value) -> Value {
        writeln!(self.child.stdin.as_ref().unwrap(), "{request}").unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    fn exit_code(mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }

    #[track_caller]
    fn assert_reads_the_old_file(mut self) {
        let old = self.ask(json!({"where": "vcpus = 2"}));
        assert_eq!(old["matches"][0]["price"], 0.1, "{old}");
        let new = self.ask(json!({"where": "vcpus = 64"}));
        assert_eq!(new["matches"], json!([]), "{new}");
        assert_eq!(self.exit_code(), Some(1));
    }
}

#[test]
fn a_batch_refuses_every_line_after_a_copy_over_its_catalog() {
    let sandbox = two_catalogs();
    let mut batch = Batch::start(&sandbox, "live.sqlite");
    overwrite(&sandbox);
    for request in [
        json!({}),
        json!({"quiet": true}),
        json!({"cpu": 64}),
        json!({"like": "c5.large"}),
        json!({"where": "vcpus = 2"}),
    ] {
        let answer = batch.ask(request);
        assert_eq!(answer["matches"], json!([]));
        let error = answer["error"].as_str().unwrap();
        assert!(error.contains("overwritten while it was open"), "{error}");
    }
    assert_eq!(batch.exit_code(), Some(2));
}

#[test]
fn the_library_refuses_after_a_copy_until_it_is_opened_again() {
    let sandbox = two_catalogs();
    let open = || Catalog::open(sandbox.path("live.sqlite")).unwrap();
    let catalog = open();
    let any = Requirements::new();
    assert_eq!(catalog.select(&any).unwrap().matches[0].cost, Some(0.1));
    overwrite(&sandbox);
    let pod = "{kind: Pod, spec: {containers: [{name: app}]}}";
    for error in [
        catalog.select(&any).unwrap_err(),
        catalog.select_document(pod, &any).unwrap_err(),
        catalog.instance_type("m5.large").unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Io, "{error}");
    }
    assert_eq!(open().select(&any).unwrap().matches[0].cost, Some(0.2));
}

#[test]
fn where_reads_the_open_file_after_a_rename() {
    let sandbox = two_catalogs();
    let batch = Batch::start(&sandbox, "live.sqlite");
    let catalog = Catalog::open(sandbox.path("live.sqlite")).unwrap();
    rename(&sandbox);
    batch.assert_reads_the_old_file();
    let small = Requirements::new().filter("where", "vcpus = 2");
    assert_eq!(catalog.select(&small).unwrap().matches[0].cost, Some(0.1));
}

/// A ConfigMap's file is a link, which the kubelet points elsewhere before it deletes the old file.
#[cfg(unix)]
#[test]
fn where_reads_the_open_file_after_its_link_has_moved() {
    use std::os::unix::fs::symlink;

    let sandbox = two_catalogs();
    symlink("live.sqlite", sandbox.path("mounted")).unwrap();
    let batch = Batch::start(&sandbox, "mounted");
    symlink("next.sqlite", sandbox.path("pending")).unwrap();
    fs::rename(sandbox.path("pending"), sandbox.path("mounted")).unwrap();
    fs::remove_file(sandbox.path("live.sqlite")).unwrap();
    batch.assert_reads_the_old_file();
}

#[test]
fn every_command_that_looks_at_a_catalog_refuses_after_a_copy() {
    let sandbox = two_catalogs();
    let live = Catalog::open(sandbox.path("live.sqlite")).unwrap();
    let other = Catalog::baked_in().unwrap();
    let (any, copy) = (Requirements::new(), sandbox.path("copy.sqlite"));
    let ask_all = || {
        [
            live.show(&["m5.large"], &Default::default()).err(),
            live.history("m5.large", &Default::default()).err(),
            live.diff(&other, &["us-east-1".into()]).err(),
            other.diff(&live, &["us-east-1".into()]).err(),
            live.info(&[]).err(),
            live.sql(&Query::new("SELECT * FROM price")).err(),
            live.schema(None).err(),
            live.export_kip(&any, &KipFormat::Json).err(),
            live.export_sqlite(&copy, &Default::default()).err(),
            live.verify().err(),
        ]
    };
    assert!(ask_all().iter().all(Option::is_none), "{:?}", ask_all());
    fs::remove_file(&copy).unwrap();
    overwrite(&sandbox);
    for (index, error) in ask_all().into_iter().enumerate() {
        let text = error.map(|error| error.to_string()).unwrap_or_default();
        assert!(
            text.contains("overwritten while it was open"),
            "{index}: {text}"
        );
    }
    assert!(!copy.exists());
}

/// `diff` opens the old catalog and then waits for the new one, which is a named pipe.
#[cfg(unix)]
#[test]
fn diff_prints_nothing_of_a_catalog_that_was_overwritten_meanwhile() {
    let sandbox = two_catalogs();
    let pipe = sandbox.path("pipe");
    let made = std::process::Command::new("mkfifo").arg(&pipe).status();
    assert!(made.unwrap().success());
    let kip = sandbox.run("export kip --db next.sqlite").ok().stdout;
    let output = std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut pipe = fs::File::options().write(true).open(&pipe).unwrap();
            overwrite(&sandbox);
            pipe.write_all(kip.as_bytes()).unwrap();
        });
        sandbox.run("diff live.sqlite pipe")
    });
    let output = output.exits(2).says("overwritten while it was open");
    assert_eq!(output.stdout, "");
}
