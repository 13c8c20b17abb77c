//! The ways in which people save the same records.

use std::collections::BTreeMap;
use std::io::Write;

use fastrand::Rng;
use serde_json::{Value, json};

use super::fleet::{Kind, Record};
use crate::support::list;

const COLUMNS: [&str; 5] = ["name", "instance_type", "count", "team", "hours_per_month"];

/// A name and its content.
type File = (String, Vec<u8>);

fn by_kind(records: &[Record]) -> BTreeMap<Kind, Vec<Value>> {
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    for (kind, record) in records {
        lists.entry(*kind).or_default().push(record.clone());
    }
    lists
}

/// One file for each kind, as its tool prints it.
pub fn plainly(records: &[Record]) -> Vec<File> {
    let file = |(kind, records): (Kind, Vec<Value>)| {
        if kind == Kind::Row {
            return ("rows.csv".into(), table(&records, &COLUMNS, ",").into());
        }
        let texts = Vec::from_iter(documents(kind, records, true).iter().map(Value::to_string));
        (format!("{}.json", kind as u8), texts.join("\n").into())
    };
    by_kind(records).into_iter().map(file).collect()
}

pub fn at_random(records: &[Record], rng: &mut Rng) -> Vec<File> {
    let mut texts = Vec::new();
    let mut all_documents = Vec::new();
    for (kind, mut records) in by_kind(records) {
        rng.shuffle(&mut records);
        while !records.is_empty() {
            let part = records.split_off(rng.usize(..records.len()));
            if kind == Kind::Row {
                let mut columns = COLUMNS;
                rng.shuffle(&mut columns);
                texts.push((
                    "csv",
                    table(&part, &columns, [",", ";", "\t"][rng.usize(..3)]),
                ));
            } else {
                all_documents.extend(documents(kind, part, rng.bool()));
            }
        }
    }
    rng.shuffle(&mut all_documents);
    while !all_documents.is_empty() {
        let part = all_documents.split_off(all_documents.len().saturating_sub(rng.usize(1..5)));
        let part = Vec::from_iter(
            part.iter()
                .map(|document| with_keys_shuffled(document, rng)),
        );
        texts.push(match rng.u8(..3) {
            0 => ("json", part.iter().map(|it| format!("{it}\n")).collect()),
            1 => ("json", part.iter().map(|it| format!("{it:#}\n")).collect()),
            _ => (
                "yaml",
                part.iter()
                    .map(|it| format!("---{}\n", yaml(it, 0)))
                    .collect(),
            ),
        });
    }
    rng.shuffle(&mut texts);
    let file = |(number, (ending, text))| (format!("{number}.{ending}"), encoded(text, rng));
    texts.into_iter().enumerate().map(file).collect()
}

fn documents(kind: Kind, records: Vec<Value>, as_list: bool) -> Vec<Value> {
    vec![match kind {
        Kind::Instance if as_list => json!({"Reservations": [{"Instances": records}]}),
        Kind::Instance => {
            let reservations = records.iter().map(|it| json!({"Instances": [it]}));
            json!({"Reservations": Vec::from_iter(reservations)})
        }
        Kind::Group => json!({"AutoScalingGroups": records}),
        Kind::Template => json!({"LaunchTemplateVersions": records}),
        Kind::Kubernetes if as_list => list(records),
        Kind::Kubernetes | Kind::Eksctl | Kind::Row => return records,
    }]
}

fn table(rows: &[Value], columns: &[&str], separator: &str) -> String {
    let mut text = columns.join(separator) + "\n";
    for row in rows {
        let cell = |column: &&str| row[column].to_string().replace('"', "");
        text += &(Vec::from_iter(columns.iter().map(cell)).join(separator) + "\n");
    }
    text
}

/// The order of a list's items is kept, since that of a group's types has a meaning.
fn with_keys_shuffled(value: &Value, rng: &mut Rng) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|it| with_keys_shuffled(it, rng)).collect(),
        Value::Object(fields) => {
            let mut fields = Vec::from_iter(fields);
            rng.shuffle(&mut fields);
            let field = |(key, value)| (key, with_keys_shuffled(value, rng));
            fields.into_iter().map(field).collect()
        }
        scalar => scalar.clone(),
    }
}

/// Block style. A collection starts on a new line, and a scalar after a space.
fn yaml(value: &Value, indent: usize) -> String {
    let entry = |head: String, value| format!("\n{:indent$}{head}{}", "", yaml(value, indent + 2));
    match value {
        Value::Array(items) => items.iter().map(|it| entry("-".into(), it)).collect(),
        Value::Object(fields) => fields
            .iter()
            .map(|(key, it)| entry(format!("{key}:"), it))
            .collect(),
        Value::String(text) if text.starts_with(char::is_alphabetic) => format!(" {text}"),
        scalar => format!(" {scalar}"),
    }
}

fn encoded(mut text: String, rng: &mut Rng) -> Vec<u8> {
    if rng.u8(..3) == 0 {
        text = text.replace('\n', "\r\n");
    }
    let marked = format!("\u{feff}{text}");
    let bytes = match rng.u8(..6) {
        0 => marked.into_bytes(),
        1 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into_bytes(),
    };
    if rng.u8(..4) > 0 {
        return bytes;
    }
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(&bytes).unwrap();
    zipped.finish().unwrap()
}
