//! `--batch`, and the library beside it.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use ec2db::{Catalog, ErrorKind, Requirements};
use serde_json::{Value, json};

use crate::support::{Sandbox, names};

#[test]
fn a_batch_key_replaces_its_default() {
    let input = "\u{feff}{\"name\":\"web\"}\r\n\r\n{\"arch\":null}\n{\"arch\":[\"arm64\"],\"cpu\":4,\"exact\":true,\"limit\":2}";
    let output = Sandbox::new()
        .pipe(
            "select --batch --cpu 2 --memory 8 --arch amd64 --limit 1",
            input,
        )
        .ok();
    let answers = output.json_lines();
    let expected = [
        vec!["m5a.large"],
        vec!["m6g.large"],
        vec!["c6g.xlarge", "c7g.xlarge"],
    ];
    assert_eq!(answers.iter().map(names).collect::<Vec<_>>(), expected);
    assert_eq!(
        [&answers[0]["name"], &answers[1]["name"]],
        [&json!("web"), &Value::Null]
    );
    assert_eq!(output.stderr.matches("may be stale").count(), 1);
}

#[test]
fn a_bad_batch_line_gets_an_error_and_the_rest_go_on() {
    let long = format!("{{\"include\":\"{}\"}}", "x".repeat(1 << 20));
    let bad: [(&[u8], &str); 7] = [
        (b"{\"cpu\":", "not JSON"),
        (b"[2]", "a JSON object"),
        (br#"{"name":"db","memroy":4}"#, "did you mean 'memory'?"),
        (br#"{"cpu":[2,4]}"#, "one value"),
        (br#"{"cpu":{"min":2}}"#, "text or a number"),
        (b"{\"arch\":\"\xff\"}", "unknown architecture"),
        (long.as_bytes(), "limit of 1 MiB"),
    ];
    let input: Vec<&[u8]> = bad
        .iter()
        .map(|(line, _)| *line)
        .chain([br#"{"cpu":1}"#.as_slice()])
        .collect();
    let answers = Sandbox::new()
        .pipe("select --batch", input.join(&b'\n'))
        .exits(2)
        .says("7 requests failed")
        .json_lines();
    assert_eq!(answers.len(), 8);
    for (index, (_, cause)) in bad.iter().enumerate() {
        let error = answers[index]["error"].as_str().unwrap();
        assert!(
            error.starts_with(&format!("line {}: ", index + 1)) && error.contains(cause),
            "{error}"
        );
        assert_eq!(answers[index]["matches"], json!([]));
    }
    assert_eq!(answers[2]["name"], "db");
    assert_eq!(names(&answers[7])[0], "c6g.medium");
}

#[test]
fn batch_answers_before_the_next_line_is_whole() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("select --batch --limit 1");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut stdin, mut lines) = (
        child.stdin.take().unwrap(),
        BufReader::new(child.stdout.take().unwrap()).lines(),
    );
    for (sent, answer) in [
        ("{\"cpu\":1}\n{\"cpu\":", "c6g.medium"),
        ("9999}\n", "nothing-fits"),
    ] {
        stdin.write_all(sent.as_bytes()).unwrap();
        assert!(lines.next().unwrap().unwrap().contains(answer));
    }
    drop(stdin);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn the_library_answers_as_the_command_does() {
    let catalog = std::thread::spawn(Catalog::baked_in)
        .join()
        .unwrap()
        .unwrap();
    let wanted = Requirements::new()
        .zone("use1-az1")
        .zone("use1-az3")
        .vcpus(4.0)
        .memory_mib(16384)
        .gpus(0)
        .limit(1);
    let selection = catalog
        .select(&wanted.clone().filter("without", "burstable"))
        .unwrap();
    assert_eq!(
        selection
            .matches
            .iter()
            .map(|found| found.instance_type.as_str())
            .collect::<Vec<_>>(),
        ["m4.xlarge"]
    );
    assert_eq!(
        catalog
            .select(&wanted.filter("colour", "red"))
            .unwrap_err()
            .kind(),
        ErrorKind::Invalid
    );
    assert_eq!(
        Catalog::open(crate::support::project("Cargo.toml"))
            .unwrap_err()
            .kind(),
        ErrorKind::NotACatalog
    );
}
