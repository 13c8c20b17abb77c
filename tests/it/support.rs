//! Running the binary in a folder of its own, with a cleared environment.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

/// A home and working folder that is removed afterwards.
pub struct Sandbox(tempfile::TempDir);

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ec2db"));
        command
            .args(shlex::split(line).unwrap())
            .current_dir(self.0.path())
            .env_clear();
        command
            .env("HOME", self.0.path())
            .env("AWS_EC2_METADATA_DISABLED", "true");
        command
    }

    pub fn run(&self, line: &str) -> Output {
        self.pipe(line, "")
    }

    pub fn pipe(&self, line: &str, stdin: impl AsRef<[u8]>) -> Output {
        Output::of(&mut self.command(line), stdin.as_ref())
    }

    /// The answer to `select {filters}`, which must match something.
    pub fn select(&self, filters: &str) -> Value {
        self.run(&format!("select -o json {filters}")).ok().json()
    }

    /// The catalog that the sandbox's commands use.
    pub fn catalog_path(&self) -> PathBuf {
        self.path(".local/share/ec2db/catalog.sqlite")
    }

    /// Imports a file as a program does, since `import` prints no codes. The result has
    /// `note_details`, as a JSON answer does.
    pub fn import_notes(
        &self,
        file: impl AsRef<[u8]>,
        empty: bool,
        set: impl FnOnce(&mut ec2db::ImportOptions),
    ) -> Value {
        let mut options = ec2db::ImportOptions::default();
        set(&mut options);
        let writer = ec2db::CatalogWriter::new(self.catalog_path()).empty(empty);
        let report = writer.import(&[self.write("imported", file).path("imported")], &options);
        json!({"note_details": report.unwrap().note_details})
    }

    /// The rows of a query on the sandbox's catalog, each as an array of its values.
    pub fn sql(&self, query: &str) -> Value {
        let rows = self.pipe("sql -o json -", query).ok().json();
        let values = |row: &Value| {
            row.as_object()
                .unwrap()
                .values()
                .cloned()
                .collect::<Value>()
        };
        rows.as_array().unwrap().iter().map(values).collect()
    }
}

impl Output {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The command may rightly stop before it has read everything.
            scope.spawn(move || pipe.write_all(stdin).ok());
            child.wait_with_output().unwrap()
        });
        let text = |bytes| {
            let text = String::from_utf8(bytes).unwrap();
            assert!(!text.contains('\u{FDD0}'), "a flag is not spelled:\n{text}");
            text
        };
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stderr, self.stdout);
        self
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "no {text:?} in:\n{}",
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

/// The type names of an answer, in order.
pub fn names(answer: &Value) -> Vec<&str> {
    answer["matches"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| found["instance_type"].as_str().unwrap())
        .collect()
}

/// The notes of an answer, one a line.
pub fn notes(answer: &Value) -> String {
    answer["notes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|note| format!("{}\n", note.as_str().unwrap()))
        .collect()
}

/// The codes of an answer's notes, in order.
pub fn codes(answer: &Value) -> Vec<&str> {
    let notes = answer["note_details"].as_array().unwrap();
    Vec::from_iter(notes.iter().map(|note| note["code"].as_str().unwrap()))
}

/// The first note with this code, which the answer must have.
#[track_caller]
pub fn note<'a>(answer: &'a Value, code: &str) -> &'a Value {
    let notes = answer["note_details"].as_array().unwrap();
    match notes.iter().find(|note| note["code"] == code) {
        Some(note) => note,
        None => panic!("no note {code} in {notes:#?}"),
    }
}

/// The subjects of all the notes with this code.
pub fn subjects<'a>(answer: &'a Value, code: &str) -> BTreeSet<&'a str> {
    let notes = answer["note_details"].as_array().unwrap().iter();
    let of_code = notes.filter(|note| note["code"] == code);
    let subjects = of_code.flat_map(|note| note["subjects"].as_array().unwrap());
    subjects.map(|subject| subject.as_str().unwrap()).collect()
}

/// A path inside the crate.
pub fn project(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Every file under a folder.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// An entry of `describe-instance-type-offerings`.
pub fn offering(zone_id: &str, name: &str) -> Value {
    json!({"InstanceType": name, "LocationType": "availability-zone-id", "Location": zone_id})
}

/// For each object of a list, the values at these JSON pointers.
pub fn pick(list: &Value, pointers: &[&str]) -> Value {
    let row = |item: &Value| -> Value {
        let value = |pointer| item.pointer(&format!("/{pointer}")).cloned();
        pointers.iter().map(|it| json!(value(it))).collect()
    };
    list.as_array().unwrap().iter().map(row).collect()
}

/// `base`, with `fields` laid over it.
pub fn with(mut base: Value, fields: Value) -> Value {
    let fields = fields.as_object().unwrap().clone();
    base.as_object_mut().unwrap().extend(fields);
    base
}

/// As `kubectl` prints several objects.
pub fn list(items: impl IntoIterator<Item = Value>) -> Value {
    json!({"apiVersion": "v1", "items": Vec::from_iter(items), "kind": "List"})
}
