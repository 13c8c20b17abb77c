//! Notes as data: their codes, what a strict check makes of them, and that they hold in a batch.

use ec2db::{Catalog, Input, Requirements, SelectOptions, Severity};
use serde_json::{Value, json};

use super::unmet;
use crate::support::{Sandbox, codes, note, pick};

const TWO_PODS_AND_A_TYPO: &str = "
{kind: Pod, metadata: {name: a}, spec: {containers: [{resources: {limits: {cpu: 2}}}]}}
---
{kind: Service, metadata: {name: front}}
---
{kind: Deploymnet, metadata: {name: lost}}
---
{kind: Pod, metadata: {name: b}, spec: {containers: [{resources: {limits: {cpu: 3}}}]}}
";

#[test]
fn each_note_has_its_details_and_is_spelled_for_its_reader() {
    let answer = Sandbox::new().select("--include m5.large,m5.larg");
    let messages = pick(&answer["note_details"], &["message"]);
    let messages = Vec::from_iter(messages.as_array().unwrap().iter().map(|row| &row[0]));
    assert_eq!(json!(messages), answer["notes"]);
    let unknown = note(&answer, "unknown-named-type");
    assert_eq!(unknown["severity"], "shortfall");
    assert_eq!(unknown["subjects"], json!(["m5.larg"]));

    let asked = Requirements::new().filter("include", "m5.large,m5.larg");
    let selection = Catalog::baked_in().unwrap().select(&asked).unwrap();
    let returned = &selection.note_details[0];
    assert_eq!(returned.severity, Severity::Shortfall);
    assert_eq!(format!("--{returned}"), unknown["message"]);
}

#[test]
fn notes_on_the_files_reach_json_and_a_strict_check() {
    let sandbox = Sandbox::new();
    let run = |flags: &str| sandbox.pipe(&format!("select -f - {flags}"), TWO_PODS_AND_A_TYPO);
    let lenient = run("-o json").ok().json_lines();
    assert!(codes(&lenient[0]).contains(&"ignored-objects"));
    for answer in &lenient {
        assert_eq!(note(answer, "unknown-kind")["severity"], "shortfall");
    }
    for flags in ["-o json --strict", "-o json --strict --quiet"] {
        let strict = json!(run(flags).exits(1).json_lines());
        assert_eq!(pick(&strict, &["satisfied"]), json!([[false], [false]]));
    }
    run("--strict").exits(1);
}

#[test]
fn a_program_gets_the_answers_to_an_input_one_by_one() {
    let catalog = Catalog::baked_in().unwrap();
    let input = Input::text(TWO_PODS_AND_A_TYPO);
    let strict = Requirements::new().filter("strict", true);
    let options = SelectOptions {
        for_a_table: true,
        ..SelectOptions::default()
    };
    let mut answers = catalog.select_each(&input, &strict, options).unwrap();
    assert!(
        answers
            .note_details
            .iter()
            .any(|it| it.code == "unknown-kind")
    );
    assert_eq!((answers.satisfied, answers.len()), (false, 2));
    let first = answers.next().unwrap().unwrap();
    assert_eq!((first.name.as_deref(), first.matches.len()), (Some("a"), 1));
    assert_eq!(answers.len(), 1);
}

#[test]
fn a_document_that_needs_dedicated_prices_falls_short_without_them() {
    let sandbox = Sandbox::new();
    let pool = "{kind: NodePool, spec: {template: {spec: {requirements: \
                [{key: karpenter.k8s.aws/instance-tenancy, operator: In, values: [dedicated]}]}}}}";
    sandbox.write("pool.yaml", pool);
    let answer = unmet(&sandbox, "-f pool.yaml --strict");
    assert_eq!(
        note(&answer, "no-dedicated-prices")["severity"],
        "shortfall"
    );
    assert_eq!(answer["matches"][0]["cost"], Value::Null);
    let shared = sandbox.run("select -f pool.yaml --tenancy shared");
    shared.exits(2).says("the document asks for dedicated");
}

/// A process counts in SQL at first, and in memory once it has been asked often.
#[test]
fn a_long_batch_has_the_notes_of_single_requests() {
    const CHOICES: &[(&str, &[&str])] = &[
        ("cpu", &["500m", "2", "24", "4..8", "1000"]),
        ("memory", &["1", "..2", "64", "20000"]),
        ("gpus", &["0", "1", "9"]),
        ("arch", &["amd64", "arm64"]),
        (
            "zones",
            &["use1-az3", "use1-az1,use1-az2", "use1-az1,use1-az3"],
        ),
        ("any-zone", &["true"]),
        ("include", &["t*", "m5.*,c5.*", "a1.*"]),
        ("with", &["efa", "metal"]),
        ("capacity", &["spot", "any"]),
        ("max-interruption", &["10"]),
        ("unavailable", &["m*", "c5.*:use1-az1"]),
        ("discount", &["c*=40"]),
        ("include-unconfirmed", &["true"]),
    ];
    let sandbox = Sandbox::new();
    let spot = "zone_id,instance_type,capacity_type,price
use1-az1,c5.large,spot,0.03\nuse1-az2,c5.large,spot,0.04\nuse1-az3,c5.large,spot,0.01
use1-az2,m5.2xlarge,spot,0.15\nuse1-az1,t3.large,spot,0.02\nuse1-az1,a1.large,spot,0.02\n";
    sandbox.pipe("import -", spot).ok();
    let mut random = fastrand::Rng::with_seed(3);
    let mut requests = vec![Requirements::new().limit(1); 150];
    for request in &mut requests {
        for _ in 0..random.usize(2..=5) {
            let (name, values) = random.choice(CHOICES).unwrap();
            *request = request
                .clone()
                .filter(name, random.choice(*values).unwrap());
        }
    }
    let open = || Catalog::open(sandbox.path(".local/share/ec2db/catalog.sqlite")).unwrap();
    let kept_open = open();
    let mut relaxed = 0;
    for request in &requests {
        let answer = kept_open.select(request).unwrap();
        assert_eq!(answer, open().select(request).unwrap(), "{request:?}");
        relaxed += usize::from(answer.note_details.iter().any(|it| it.code == "relax"));
    }
    assert!(relaxed > 20, "only {relaxed} requests match nothing");
}
