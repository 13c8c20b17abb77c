//! `select -f` on pods and workloads.

mod cases;
mod sizing;
mod syntax;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Output, Sandbox, codes, names, note, notes, subjects};

/// A pod with one container that asks for `requests`, and with `spec` merged into its spec.
fn pod(requests: Value, mut spec: Value) -> Value {
    spec["containers"] = json!([{"name": "app", "resources": {"requests": requests}}]);
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}, "spec": spec})
}

fn sized(spec: Value) -> Value {
    pod(json!({"cpu": 2, "memory": "4Gi"}), spec)
}

fn annotated(key: &str, value: &str, mut pod: Value) -> Value {
    pod["metadata"]["annotations"] = json!({key: value});
    pod
}

fn affinity(terms: &[Value]) -> Value {
    let terms: Vec<Value> = terms
        .iter()
        .map(|term| json!({"matchExpressions": term}))
        .collect();
    json!({"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution":
        {"nodeSelectorTerms": terms}}}})
}

fn run(manifest: impl ToString, flags: &str) -> Output {
    Sandbox::new().pipe(
        &format!("select -o json -f - {flags}"),
        manifest.to_string(),
    )
}

fn answer(manifest: impl ToString, flags: &str) -> Value {
    run(manifest, flags).ok().json()
}

/// Four types, each the cheapest for one step up in size.
fn on_a_ladder(manifest: impl ToString) -> Value {
    let row = |name, price, cpu, memory| {
        json!({"instanceType": name, "price": price, "spotPrice": price, "memory": memory,
            "cpu": cpu, "gpu": 0,
               "burstable": false, "baseline": cpu, "generation": "current"})
    };
    let rows = [
        row("t1.micro", 0.01, 1, 1),
        row("z1.one", 0.1, 1, 1),
        row("z1.two", 0.2, 2, 2),
        row("z1.four", 0.4, 4, 4),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("kip.json", json!({"us-east-1": rows}).to_string());
    sandbox
        .pipe(
            "select -o json -f - --instance-data-path kip.json",
            manifest.to_string(),
        )
        .ok()
        .json()
}

#[test]
fn containers_are_summed_by_limit_else_by_request() {
    let manifest = "
kind: Pod
spec:
  containers:
  - resources: {requests: {cpu: 100m}, limits: {cpu: 1500m}}
  - resources: {requests: {cpu: 600m}, limits: {memory: 1Gi}}";
    assert_eq!(names(&on_a_ladder(manifest)), ["z1.four"]);
    assert_eq!(
        names(&on_a_ladder(manifest.replace("600m", "500m"))),
        ["z1.two", "z1.four"]
    );
}

#[test]
fn sums_are_rounded_to_two_decimals_and_t1_is_never_chosen() {
    let best = |requests| names(&on_a_ladder(pod(requests, json!({}))))[0].to_string();
    assert_eq!(best(json!({"cpu": "1004m", "memory": "1028Mi"})), "z1.one");
    assert_eq!(best(json!({"cpu": "1006m"})), "z1.two");
    assert_eq!(best(json!({"memory": "1030Mi"})), "z1.two");
    assert_eq!(best(json!({"memory": 2_147_483_648_u64})), "z1.two");
}

#[test]
fn an_init_container_is_reported_and_not_counted() {
    let with_init = |cpu| {
        json!({"initContainers": [{"name": "migrate",
        "resources": {"limits": {"cpu": cpu}}}]})
    };
    let larger = on_a_ladder(pod(json!({"cpu": 1}), with_init(4)));
    assert_eq!(names(&larger)[0], "z1.one");
    assert_eq!(
        note(&larger, "uncounted-by-kip")["subjects"],
        json!(["migrate"])
    );
    let smaller = on_a_ladder(pod(json!({"cpu": 1}), with_init(1)));
    assert!(!codes(&smaller).contains(&"uncounted-by-kip"));
}

#[test]
fn every_workload_gets_a_named_answer_and_other_kinds_a_note() {
    let template = "{spec: {containers: [{resources: {limits: {cpu: 2}}}]}}";
    let workload = |kind| {
        format!(
            "kind: {kind}\nmetadata: {{name: my-{kind}}}\nspec: {{template: {template}}}\n---\n"
        )
    };
    let kinds = [
        "Deployment",
        "StatefulSet",
        "DaemonSet",
        "ReplicaSet",
        "Job",
    ];
    let manifest = format!(
        "---\n# empty\n---\n{}kind: Service\nmetadata: {{name: front}}\n---\n\
         kind: CronJob\nmetadata: {{name: nightly}}\nspec: {{jobTemplate: {{spec: {{template: \
          {template}}}}}}}",
        kinds.map(workload).concat()
    );
    let answers = run(manifest, "--include 'c5.*'")
        .ok()
        .says("passed over Service front")
        .json_lines();
    let found: Vec<_> = answers
        .iter()
        .map(|answer| answer["name"].as_str().unwrap())
        .collect();
    assert_eq!(
        found,
        [
            "my-Deployment",
            "my-StatefulSet",
            "my-DaemonSet",
            "my-ReplicaSet",
            "my-Job",
            "nightly"
        ]
    );
    assert!(answers.iter().all(|answer| names(answer)[0] == "c5.large"));
}

#[test]
fn one_pod_that_fits_nowhere_does_not_hide_the_others() {
    let list =
        json!({"kind": "List", "items": [pod(json!({"cpu": 5000}), json!({})), sized(json!({}))]});
    let answers = run(list, "").exits(1).json_lines();
    assert_eq!(
        [names(&answers[0]).len(), names(&answers[1]).len()],
        [0, 10]
    );
}

#[test]
fn the_architecture_is_amd64_unless_a_selector_says_otherwise() {
    let only = "--include c6a.large,c6g.large";
    let plain = answer(sized(json!({})), only);
    assert_eq!(names(&plain), ["c6a.large"]);
    assert!(subjects(&plain, "cheaper-on-arm").contains("c6g.large"));
    let on = |spec| answer(sized(spec), only);
    assert_eq!(
        names(&on(
            json!({"nodeSelector": {"kubernetes.io/arch": "arm64"}})
        )),
        ["c6g.large"]
    );
    let arch = |operator, values| {
        affinity(&[json!([{"key": "kubernetes.io/arch", "operator": operator, "values": values}])])
    };
    assert_eq!(
        names(&on(arch("In", json!(["amd64", "arm64", "ppc64le"])))),
        ["c6g.large", "c6a.large"]
    );
    assert_eq!(names(&on(arch("NotIn", json!(["amd64"])))), ["c6g.large"]);
    assert_eq!(names(&on(arch("Exists", json!([])))), ["c6a.large"]);
}

#[test]
fn terms_are_alternatives_and_expressions_hold_together() {
    let is = |key: &str, value| {
        json!({"key": format!("karpenter.k8s.aws/instance-{key}"),
        "operator": "In", "values": [value]})
    };
    let spec = affinity(&[
        json!([is("family", "m5"), is("size", "large")]),
        json!([is("family", "c5"), is("cpu", "4")]),
    ]);
    assert_eq!(names(&answer(sized(spec), "")), ["m5.large", "c5.xlarge"]);
}

#[test]
fn zone_and_type_selectors_are_honoured() {
    let in_zone = |zone| {
        sized(json!({"nodeSelector": {"topology.k8s.aws/zone-id": zone,
                "node.kubernetes.io/instance-type": "d3en.xlarge"}}))
    };
    let offered = answer(in_zone("use1-az1"), "");
    assert_eq!(
        (names(&offered), &offered["matches"][0]["zones"]),
        (vec!["d3en.xlarge"], &json!(["use1-az1"]))
    );
    note(
        &run(in_zone("use1-az5"), "").exits(1).json(),
        "named-type-ruled-out",
    );
    let abroad = answer(
        sized(json!({"nodeSelector": {"topology.kubernetes.io/zone": "eu-west-1a"}})),
        "",
    );
    assert_eq!(abroad["matches"][0]["region"], "eu-west-1");
}

#[test]
fn the_default_type_answers_a_pod_without_resources() {
    let bare = pod(json!({}), json!({}));
    assert_eq!(names(&answer(&bare, "")), ["t3.nano"]);
    assert_eq!(
        names(&answer(&bare, "--default-type m5.large")),
        ["m5.large"]
    );
    assert!(notes(&answer(&bare, "--default-type m5.lrage")).contains("did you mean 'm5.large'"));
    let on_arm = pod(
        json!({}),
        json!({"nodeSelector": {"kubernetes.io/arch": "arm64"}}),
    );
    assert_eq!(names(&answer(on_arm, ""))[0], "t4g.nano");
}

#[test]
fn the_instance_type_annotation_is_the_answer_or_a_glob() {
    let with = |value| {
        annotated(
            "pod.elotl.co/instance-type",
            value,
            pod(json!({"cpu": 8}), json!({})),
        )
    };
    assert_eq!(names(&answer(with("t4g.nano"), "")), ["t4g.nano"]);
    assert_eq!(names(&answer(with("m5.*"), ""))[0], "m5.2xlarge");
    assert!(notes(&run(with("m5.lrage"), "").exits(1).json()).contains("did you mean 'm5.large'"));
}

#[test]
fn a_spot_pod_gets_spot_prices_or_is_told_that_there_are_none() {
    let manifest = annotated("pod.elotl.co/launch-type", "Spot", sized(json!({}))).to_string();
    let sandbox = Sandbox::new();
    sandbox.write("pod.json", manifest);
    let before = sandbox.select("-f pod.json");
    assert_eq!(before["matches"][0]["capacity_type"], "on-demand");
    note(&before, "spot-at-on-demand-prices");
    sandbox.write(
        "spot.csv",
        "zone_id,instance_type,capacity_type,price\nuse1-az1,m5.xlarge,spot,0.05\n",
    );
    sandbox.run("import spot.csv").ok();
    let after = sandbox.select("-f pod.json");
    assert_eq!(
        (names(&after), &after["matches"][0]["capacity_type"]),
        (vec!["m5.xlarge"], &json!("spot"))
    );
}

#[test]
fn gpus_are_whole_nvidia_cards_of_the_model_named() {
    let manifest = "kind: Pod\nspec:\n  containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]\n";
    assert_eq!(
        names(&answer(manifest, "--include 'g4*' --include-unconfirmed"))[0],
        "g4dn.xlarge"
    );
    assert_eq!(
        names(&answer(
            format!("{manifest}  nodeSelector: {{node.elotl.co/gpu-a10g: ''}}"),
            ""
        ))[0],
        "g5.xlarge"
    );
}

#[test]
fn what_cannot_be_honoured_is_reported() {
    let spec = json!({
        "nodeSelector": {"kubernetes.io/role": "worker"}, "nodeName": "n1",
            "tolerations": [{"key": "gpu"}],
        "topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "kubernetes.io/hostname"}],
        "affinity": {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [{}]},
            "nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": [{}]}},
    });
    let manifest = pod(json!({"cpu": 1, "ephemeral-storage": "9Gi"}), spec);
    let answer = answer(
        annotated("pod.elotl.co/launch-type", "dedicated", manifest),
        "",
    );
    let expected = [
        "podAntiAffinity",
        "preferredDuringSchedulingIgnoredDuringExecution",
        "tolerations",
        "topologySpreadConstraints",
        "nodeName",
        "kubernetes.io/role = worker",
        "the resource ephemeral-storage",
    ];
    assert_eq!(
        subjects(&answer, "field-not-applied"),
        BTreeSet::from(expected)
    );
    let unmet = subjects(&answer, "requirement-not-applied");
    assert_eq!(
        unmet,
        BTreeSet::from(["pod.elotl.co/launch-type dedicated"])
    );
}

#[test]
fn typos_are_errors_that_name_the_place() {
    let cases = [
        (
            pod(json!({"memroy": "1Gi"}), json!({})),
            "did you mean 'memory'",
        ),
        (
            pod(json!({"memory": "1GB"}), json!({})),
            "spec.containers[0].resources.requests.memory: '1GB'",
        ),
        (
            pod(json!({"cpu": "-1"}), json!({})),
            "is not a CPU quantity",
        ),
        (
            sized(json!({"nodeSelecter": {}})),
            "did you mean 'nodeSelector'",
        ),
        (
            sized(json!({"nodeSelector": ["arm64"]})),
            "spec.nodeSelector: expected a mapping",
        ),
        (
            sized(json!({"nodeSelector": {"kubernetes.io/arhc": "arm64"}})),
            "did you mean 'kubernetes.io/arch'",
        ),
        (
            sized(json!({"nodeSelector": {"kubernetes.io/arch": "x86_64"}})),
            "amd64",
        ),
        (
            annotated("pod.elotl.co/launch-type", "sopt", sized(json!({}))),
            "did you mean 'spot'",
        ),
        (
            annotated("pod.elotl.co/instancetype", "m5.large", sized(json!({}))),
            "did you mean 'pod.elotl.co/instance-type'",
        ),
        (
            json!({"kind": "Job", "spec": {"nodeSelector": {}, "template": {}}}),
            "check its indentation",
        ),
        (json!({"kind": "Deploymnet"}), "did you mean 'Deployment'"),
    ];
    for (manifest, message) in cases {
        run(manifest, "").exits(2).says(message);
    }
}

#[test]
fn broken_and_oversized_text_is_refused() {
    run("", "").exits(2).says("empty");
    run("kind: Pod\nspec:\n  a: [1\n  b: 2\n", "")
        .exits(2)
        .says("line");
    run("{\"kind\": \"Pod\"\n \"spec\": {}}", "")
        .exits(2)
        .says("line 2");
    run("[".repeat(100_000), "").exits(2);
    run(format!("[{}0]", "0,".repeat(2_000_000)), "")
        .exits(2)
        .says("limit of 2000000");
    let level = |n: usize| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n}, ").repeat(9));
    run(
        format!("a0: &a0 [x]\n{}", (0..12).map(level).collect::<String>()),
        "",
    )
    .exits(2)
    .says("limit of 100000 values");
}
