//! `--why`, and the explanation of an empty answer.

use serde_json::{Value, json};

use crate::select::{message, unmet};
use crate::support::{Sandbox, codes, names, note};

fn why(filters: &str) -> String {
    Sandbox::new()
        .run(&format!("select -o json {filters}"))
        .json()["why"]
        .as_str()
        .unwrap()
        .into()
}

#[test]
fn every_failed_constraint_is_listed_with_both_values() {
    let said = why("--cpu 8 --memory 32 --arch amd64 --clock 3.5 -z use1-az5 --why d3en.xlarge");
    let parts = [
        "--cpu 8 (its vcpus is 4)",
        "--memory 32 (its memory_mib is 16384)",
        "--clock 3.5",
        "not offered in use1-az5",
    ];
    assert!(
        parts.iter().all(|part| said.contains(part)) && !said.contains("--arch"),
        "{said}"
    );
    assert!(
        said.contains("only in use1-az1 (us-east-1d), use1-az2"),
        "{said}"
    );
}

#[test]
fn a_documents_field_is_named_and_so_is_a_default() {
    let document =
        json!({"VCpuCount": {"Min": 4}, "MemoryMiB": {"Min": 0}, "AcceleratorNames": ["t4"]});
    let answer = Sandbox::new()
        .pipe("select -o json -f - --why t3.large", document.to_string())
        .ok()
        .json();
    let said = answer["why"].as_str().unwrap();
    let parts = [
        "VCpuCount at least 4 (its vcpus is 2)",
        "BurstablePerformance excluded (the default)",
        "[t4] (it has no",
    ];
    assert!(parts.iter().all(|part| said.contains(part)), "{said}");
}

#[test]
fn a_type_that_fits_gets_its_rank_and_what_beat_it() {
    let said = why("--include c5.large,m5.large,m5a.large --limit 1 --why m5.large");
    assert!(
        said.contains("ranks 3 of 3") && said.contains("0.011 more than c5.large"),
        "{said}"
    );
}

#[test]
fn an_empty_answer_counts_what_each_constraint_removed_and_says_what_to_relax() {
    let row = |name, price, cpu, memory| json!({"instanceType": name, "price": price, "memory": memory, "cpu": cpu, "gpu": 0, "burstable": false, "baseline": cpu});
    let rows = [
        row("z1.a", 0.1, 2, 4),
        row("z1.b", 0.2, 2, 64),
        row("z1.c", 0.3, 8, 16),
        row("z1.d", 0.4, 8, 32),
        row("z1.e", 0.5, 16, 32),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("kip.json", json!({"us-east-1": rows}).to_string());
    let ask = |filters| unmet(&sandbox, &format!("--db kip.json {filters}"));
    let near = ask("--cpu 8 --memory 64");
    let figures = |code| {
        let words = message(&near, code).split([' ', ',', ';']);
        let is_figure = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
        Vec::from_iter(words.filter(is_figure)).join(" ")
    };
    // Of 5 types, 8 vCPUs remove 2, and 64 GiB the other 3.
    assert_eq!(figures("removed-by-condition"), "5 us-east-1 8 2 64 3");
    assert_eq!(figures("relax"), "8 z1.b 0.2 64 z1.c 0.3");
    assert_eq!(note(&near, "relax")["subjects"], json!(["cpu", "memory"]));
    let far = ask("--cpu 99 --memory 99");
    assert_eq!(note(&far, "relax")["subjects"], json!([]));
}

/// Whatever the filters, `--why` agrees with the list, and a relaxed request gives the answer that
/// was promised.
#[test]
fn explanations_agree_with_selection() {
    let filters: [(&str, &[&str]); 10] = [
        ("cpu", &["500m", "4", "..2", "64"]),
        ("memory", &["1", "16", "..8", "512"]),
        ("arch", &["amd64", "arm64"]),
        ("gpus", &["0", "1"]),
        ("clock", &["3", "..2.6"]),
        ("with", &["nvme", "burstable", "metal"]),
        ("exclude", &["m*", "*.large"]),
        ("zones", &["use1-az3", "use1-az1,use1-az5"]),
        ("unavailable", &["c*", "*:use1-az1"]),
        ("max-price", &["0.1", "1"]),
    ];
    let types = [
        "t3.micro",
        "m5.large",
        "c6g.xlarge",
        "d3en.xlarge",
        "g4dn.xlarge",
        "m5.metal",
        "a1.large",
        "m9g.large",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    let requests: Vec<Value> = (0..120)
        .map(|_| {
            let mut request = json!({"why": random.choice(types), "limit": 0});
            for (flag, values) in filters {
                if random.u8(..10) < 3 {
                    request[flag] = json!(random.choice(values));
                }
            }
            request
        })
        .collect();
    let batch = |requests: &[Value]| {
        let lines: String = requests
            .iter()
            .map(|request| format!("{request}\n"))
            .collect();
        Sandbox::new().pipe("select --batch", lines).json_lines()
    };

    let (mut fitting, mut relaxed, mut promises) = (0, Vec::new(), Vec::new());
    for (request, answer) in requests.iter().zip(batch(&requests)) {
        let (said, listed) = (answer["why"].as_str().unwrap(), names(&answer));
        match listed.iter().position(|name| request["why"] == *name) {
            Some(index) => {
                assert!(
                    said.contains(&format!("ranks {} of {}", index + 1, listed.len())),
                    "{request}: {said}"
                )
            }
            None => assert!(
                said.contains("ruled out") && !said.ends_with(": "),
                "{request}: {said}"
            ),
        }
        fitting += usize::from(said.contains("ranks"));
        let relax = codes(&answer)
            .contains(&"relax")
            .then(|| message(&answer, "relax"));
        let advice = relax.and_then(|message| Some(message.split_once(": ")?.1));
        for advice in advice.into_iter().flat_map(|advice| advice.split("; ")) {
            let (condition, promise) = advice
                .strip_prefix("without --")
                .unwrap()
                .rsplit_once(", ")
                .unwrap();
            let mut request = request.clone();
            request
                .as_object_mut()
                .unwrap()
                .remove(condition.split(' ').next().unwrap())
                .unwrap();
            relaxed.push(request);
            promises.push(promise.to_string());
        }
    }
    assert!(
        fitting >= 5 && promises.len() >= 10,
        "{fitting} fit, {} promises",
        promises.len()
    );
    for ((request, answer), promise) in relaxed.iter().zip(batch(&relaxed)).zip(promises) {
        let cost = answer["matches"][0]["cost"].as_f64().unwrap();
        assert_eq!(
            format!("{} at {cost}", names(&answer)[0]),
            promise,
            "{request}"
        );
    }
}
