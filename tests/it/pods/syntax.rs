//! What YAML and JSON allow, and lists too long to hold.

use serde_json::{Value, json};

use super::{answer, pod, run};
use crate::support::{codes, names, subjects};

#[test]
fn a_scalar_or_key_that_looks_like_a_number_is_no_refusal() {
    let labels = "{a: 74e8123, b: .inf, c: .nan, d: 1e-999, e: 0x1f, 1.5: x, null: y, true: z, \
                  f: 123456789012345678901234567890123456789012, 9e999: w}";
    let manifest =
        format!("kind: Pod\nmetadata: {{labels: {labels}}}\nspec: {{containers: [{{}}]}}");
    assert_eq!(names(&answer(manifest, "")), ["t3.nano"]);
}

#[test]
fn a_name_that_looks_like_a_number_stays_as_written() {
    let manifest = "kind: Pod\nmetadata: {name: 74e8123}\nspec: {containers: [{}]}\n---\n\
                    kind: Secret\ndata: {key: !!binary /w==}";
    assert_eq!(answer(manifest, "")["name"], "74e8123");
}

#[test]
fn the_last_of_a_repeated_key_counts() {
    let yaml = "kind: Pod\nspec: {containers: [{image: a, image: b, \
                resources: {limits: {cpu: 64, cpu: 2}}}]}";
    let json = r#"{"kind": "List", "items": [{"kind": "Pod", "spec": {"containers": [
        {"image": "a", "image": "b", "resources": {"limits": {"cpu": 64, "cpu": 2}}}]}}]}"#;
    for manifest in [yaml, json] {
        let answer = answer(manifest, "--include 'c5.*' --strict");
        assert_eq!(names(&answer)[0], "c5.large");
        let repeated = Vec::from_iter(subjects(&answer, "repeated-key"));
        assert!(matches!(repeated[..], [only] if only.ends_with("resources.limits.cpu")));
    }
}

#[test]
fn a_json_list_is_read_past_the_limits_of_a_whole_document() {
    // 40 pods hold 2.4 million values and 40 MB.
    let mut large = pod(json!({"cpu": 2}), json!({"hostAliases": vec![0; 60_000]}));
    large["metadata"]["annotations"] = json!({"note": "x".repeat(1_000_000)});
    let items = vec![large.to_string(); 40].join(",");
    let dump = format!(r#"{{"apiVersion": "v1", "items": [{items}], "kind": "List"}}"#);
    let answers = run(&dump, "--include 'c5.*' -q").ok().json_lines();
    let best: Vec<&str> = answers.iter().map(|answer| names(answer)[0]).collect();
    assert_eq!(best, ["c5.large"; 40]);
    let cut_off = run(&dump[..dump.len() / 2], "")
        .exits(2)
        .says("not valid JSON");
    assert_eq!(cut_off.stdout, "");
}

#[test]
fn a_lists_items_may_leave_their_kind_implied() {
    let item = json!({"spec": {"containers": [{}]}});
    let lists: [Value; 2] = [
        json!({"kind": "PodList", "items": [item]}),
        json!({"items": [item], "kind": "PodList"}),
    ];
    for list in lists {
        assert_eq!(names(&answer(list, "")), ["t3.nano"]);
    }
}

#[test]
fn a_list_that_lacks_its_last_page_gets_a_note() {
    let page = |token: &str| {
        let items = [json!({"spec": {"containers": [{}]}})];
        json!({"kind": "PodList", "metadata": {"continue": token}, "items": items})
    };
    assert!(codes(&run(page("more"), "--strict").exits(1).json()).contains(&"list-cut-off"));
    run(format!("{}\n{}", page("more"), page("")), "--strict").ok();
}
