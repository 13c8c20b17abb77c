//! Notes keep their promises, and leaving them out changes nothing else.

use serde_json::{Map, Value, json};

use crate::support::Sandbox;

type Request = Map<String, Value>;

/// Each filter with the values that it may be given.
const CHOICES: &[(&str, &[&str])] = &[
    ("cpu", &["500m", "2", "24", "1000"]),
    ("memory", &["1", "..2", "64", "20000"]),
    ("gpus", &["0", "1", "9"]),
    ("like", &["c5.large", "t3.large", "g5.xlarge", "m6g.large"]),
    ("replace", &["m5.2xlarge", "t3.large", "i3en.xlarge"]),
    ("arch", &["amd64", "arm64"]),
    ("credits", &["baseline", "ignore"]),
    ("zones", &["use1-az3", "use1-az1"]),
    ("include", &["t*", "m5.*", "g*"]),
    ("exclude", &["t*", "c*"]),
    ("quota", &["standard", "x"]),
    ("with", &["burstable", "efa"]),
    ("local-storage", &["100", "0..0"]),
    ("max-price", &["0.05", "1"]),
    ("capacity", &["spot", "any"]),
    ("unavailable", &["t*", "*:*:spot"]),
    ("sort", &["vcpus:desc"]),
];

fn random_requests(count: usize) -> Vec<Request> {
    let mut random = fastrand::Rng::with_seed(7);
    let mut requests = vec![Request::new(); count];
    for request in &mut requests {
        for _ in 0..random.usize(2..=5) {
            let (name, values) = random.choice(CHOICES).unwrap();
            request.insert(name.to_string(), json!(random.choice(*values)));
        }
    }
    requests
}

fn with_spot() -> Sandbox {
    let csv = "region,capacity_type,instance_type,zone_id,price
us-east-1,spot,c5.large,use1-az1,0.03
us-east-1,spot,m5.2xlarge,use1-az2,0.15
us-east-1,spot,m6g.large,use1-az1,0.02
";
    let sandbox = Sandbox::new();
    sandbox.pipe("import -", csv).ok();
    sandbox
}

fn answers(sandbox: &Sandbox, flags: &str, requests: &[Request]) -> Vec<Value> {
    let line = |request| format!("{}\n", json!(request));
    let input: String = requests.iter().map(line).collect();
    let output = sandbox.pipe(&format!("select --batch {flags}"), input);
    let answers = output.json_lines();
    assert_eq!(answers.len(), requests.len(), "{}", output.stderr);
    answers
}

#[derive(Debug, PartialEq)]
struct Promise {
    dropped: String,
    name: String,
    cost: Option<f64>,
}

/// From "relax one condition: without --cpu 1000, c6a.large at 0.0765; without ...".
fn promises(answer: &Value) -> Vec<Promise> {
    let notes = answer["note_details"].as_array().unwrap().iter();
    let offers = notes
        .filter(|note| note["code"] == "relax")
        .filter_map(|note| note["message"].as_str()?.split_once(": "))
        .flat_map(|(_, offers)| offers.split("; "));
    let promise = |offer: &str| {
        let (condition, outcome) = offer.rsplit_once(", ").unwrap();
        let flag = condition.split(' ').nth(1).unwrap();
        let (name, cost) = outcome.split_once(" at ").unwrap();
        Promise {
            dropped: flag.trim_start_matches('-').into(),
            name: name.into(),
            cost: cost.parse().ok(),
        }
    };
    offers.map(promise).collect()
}

#[test]
fn dropping_a_flag_also_drops_or_brings_back_what_hung_on_it() {
    let sandbox = Sandbox::new();
    for (filters, name, cost) in [
        ("--like c5.large --cpu 1000", "c6a.large", 0.0765),
        (
            "--credits baseline --cpu 9999 --memory 0.5",
            "t4g.nano",
            0.0042,
        ),
    ] {
        let output = sandbox.run(&format!("select -o json {filters}")).exits(1);
        let expected = Promise {
            dropped: "cpu".into(),
            name: name.into(),
            cost: Some(cost),
        };
        assert_eq!(promises(&output.json()), [expected]);
    }
}

#[test]
fn every_relaxation_gives_what_it_promises() {
    let sandbox = with_spot();
    let requests = random_requests(300);
    let mut promised = Vec::new();
    let mut relaxed = Vec::new();
    for (request, answer) in requests.iter().zip(answers(&sandbox, "", &requests)) {
        for promise in promises(&answer) {
            let mut without = request.clone();
            let dropped = without.remove(&promise.dropped);
            assert!(dropped.is_some(), "{request:?} has no {promise:?}");
            relaxed.push(without);
            promised.push(promise);
        }
    }
    assert!(promised.len() > 50, "only {} promises", promised.len());
    let outcomes = answers(&sandbox, "--quiet --limit 1", &relaxed);
    for ((promise, request), outcome) in promised.iter().zip(&relaxed).zip(outcomes) {
        let first = &outcome["matches"][0];
        assert_eq!(
            (first["instance_type"].as_str(), first["cost"].as_f64()),
            (Some(promise.name.as_str()), promise.cost),
            "{} without {}",
            json!(request),
            promise.dropped
        );
    }
}

#[test]
fn quiet_takes_away_the_notes_and_nothing_else() {
    let sandbox = with_spot();
    let requests = random_requests(150);
    for flags in ["--limit 1", "--limit 5 --strict"] {
        let quiet = answers(&sandbox, &format!("{flags} --quiet"), &requests);
        let spoken = answers(&sandbox, flags, &requests);
        for ((request, quiet), mut spoken) in requests.iter().zip(quiet).zip(spoken) {
            spoken["notes"] = json!([]);
            spoken["note_details"] = json!([]);
            assert_eq!(quiet, spoken, "{}", json!(request));
        }
    }
    assert_eq!(sandbox.run("select --cpu 24 -q").ok().stderr, "");
}
