//! How many pods each workload stands for.

use serde_json::{Value, json};

use super::support::{cost, list, pick, pod_spec, workload};
use crate::support::{Sandbox, notes};

/// The kind, name and count of each line.
fn counts(items: impl IntoIterator<Item = Value>) -> (Value, String) {
    let bill = cost(&Sandbox::new(), "", list(items)).ok().json();
    (
        pick(&bill["lines"], &["kind", "name", "count"]),
        notes(&bill),
    )
}

fn owned(mut object: Value, kind: &str, name: &str) -> Value {
    let owner = json!({"kind": kind, "name": name, "controller": true});
    object["metadata"]["ownerReferences"] = json!([owner]);
    object
}

fn pod(name: &str, phase: &str) -> Value {
    json!({
        "kind": "Pod",
        "metadata": {"name": name, "namespace": "shop", "uid": name},
        "spec": pod_spec(),
        "status": {"phase": phase},
    })
}

fn web_pod(name: &str, hash: &str) -> Value {
    let mut pod = owned(pod(name, "Running"), "ReplicaSet", &format!("web-{hash}"));
    pod["metadata"]["labels"] = json!({"app": "web", "pod-template-hash": hash});
    pod
}

fn autoscaler(kind: &str, target: &str, mut spec: Value) -> Value {
    spec["scaleTargetRef"] = json!({"kind": "Deployment", "name": target});
    json!({"kind": kind, "metadata": {"name": target, "namespace": "shop"}, "spec": spec})
}

#[test]
fn a_line_is_one_machine_a_pod_times_replicas() {
    let web = workload("Deployment", "web", json!({"replicas": 3}));
    let bill = cost(&Sandbox::new(), "", web).ok().json();
    let expected = json!({
        "name": "web", "kind": "Deployment", "namespace": "shop", "region": "us-east-1",
        "instance_type": "c6a.large", "capacity_type": "on-demand", "os": "linux", "count": 3,
        "cost": 0.0765, "hourly": 0.2295, "monthly": 167.535,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&bill["lines"][0][key], value, "{key}");
    }
    let total = json!([bill["total"]]);
    assert_eq!(
        pick(&total, &["hourly", "monthly", "currency", "unpriced"]),
        json!([[0.2295, 167.535, "USD", 0]])
    );
}

#[test]
fn replicas_default_to_one_and_may_be_zero() {
    let (lines, notes) = counts([
        workload("Deployment", "idle", json!({"replicas": 0})),
        workload("StatefulSet", "db", json!({})),
    ]);
    assert_eq!(lines, json!([["StatefulSet", "db", 1]]));
    assert!(
        notes.contains("0 replicas: Deployment shop/idle"),
        "{notes}"
    );
}

#[test]
fn a_number_of_replicas_that_kubernetes_refuses_is_an_error() {
    for replicas in [json!(-1), json!(1.5), json!("many"), json!(1e30)] {
        let web = workload("Deployment", "web", json!({"replicas": replicas}));
        let output = cost(&Sandbox::new(), "", web).exits(2);
        output.says("Deployment shop/web: spec.replicas");
    }
    let slip = workload("Deployment", "web", json!({"replica": 3}));
    let output = cost(&Sandbox::new(), "", slip).exits(2);
    output.says("did you mean 'replicas'");
}

#[test]
fn an_autoscaler_keeps_replicas_within_its_bounds() {
    let count = |replicas: Value, kind, bounds| {
        let web = workload("Deployment", "web", json!({"replicas": replicas}));
        counts([autoscaler(kind, "web", bounds), web]).0[0][2].as_u64()
    };
    let hpa = |replicas| {
        let bounds = json!({"minReplicas": 4, "maxReplicas": 9});
        count(replicas, "HorizontalPodAutoscaler", bounds)
    };
    let stated = [json!(null), json!(1), json!(6), json!(20), json!(0)];
    assert_eq!(stated.map(hpa), [Some(4), Some(4), Some(6), Some(9), None]);
    let keda = |bounds| count(json!(null), "ScaledObject", bounds);
    assert_eq!(keda(json!({"minReplicaCount": 2})), Some(2));
    assert_eq!(keda(json!({})), None);
}

#[test]
fn a_job_counts_its_parallelism_while_it_runs() {
    let job = |name, spec| workload("Job", name, spec);
    let cron_job = |name, suspend| {
        let template = job(name, json!({"parallelism": 2}));
        let spec = json!({"suspend": suspend, "jobTemplate": {"spec": template["spec"]}});
        json!({"kind": "CronJob", "metadata": {"name": name}, "spec": spec})
    };
    let mut done = job("done", json!({}));
    done["status"] = json!({"conditions": [{"type": "Complete", "status": "True"}]});
    let (lines, notes) = counts([
        job("wide", json!({"parallelism": 5})),
        job("capped", json!({"parallelism": 5, "completions": 3})),
        job("paused", json!({"suspend": true})),
        done,
        cron_job("nightly", false),
        cron_job("off", true),
    ]);
    assert_eq!(
        lines,
        json!([
            ["Job", "wide", 5],
            ["Job", "capped", 3],
            ["CronJob", "nightly", 2]
        ])
    );
    for said in [
        "running all the time",
        "suspended: Job shop/paused",
        "finished: Job shop/done",
    ] {
        assert!(notes.contains(said), "{notes}");
    }
}

#[test]
fn a_daemon_set_counts_one_pod_unless_its_cluster_says_how_many() {
    let mut live = workload("DaemonSet", "live", json!({}));
    live["metadata"]["uid"] = json!("1");
    live["status"] = json!({"desiredNumberScheduled": 7});
    let (lines, notes) = counts([live, workload("DaemonSet", "new", json!({}))]);
    assert_eq!(
        lines,
        json!([["DaemonSet", "live", 7], ["DaemonSet", "new", 1]])
    );
    assert!(notes.contains("each node: DaemonSet shop/new\n"), "{notes}");
}

#[test]
fn finished_pods_cost_nothing() {
    let phases = ["Succeeded", "Failed", "Pending"];
    let (lines, _) = counts(phases.map(|phase| pod(&phase.to_lowercase(), phase)));
    assert_eq!(lines, json!([["Pod", "pending", 1]]));
    let bill = cost(&Sandbox::new(), "", pod("done", "Succeeded"))
        .ok()
        .json();
    assert_eq!(bill["total"]["hourly"], 0.0);
}

#[test]
fn a_dump_counts_each_pod_once_whatever_else_it_holds() {
    let replica_set = |name, replicas| {
        let set = workload("ReplicaSet", name, json!({"replicas": replicas}));
        owned(set, "Deployment", "web")
    };
    let deployment = vec![workload("Deployment", "web", json!({"replicas": 3}))];
    let sets = vec![replica_set("web-new", 3), replica_set("web-old", 0)];
    let pods = vec![
        web_pod("a", "new"),
        web_pod("b", "new"),
        web_pod("c", "old"),
    ];
    let parts = [&deployment, &sets, &pods];
    for chosen in 1..8 {
        let is_chosen = |(index, _): &(usize, _)| chosen & (1 << index) != 0;
        let once = parts.iter().enumerate().filter(is_chosen);
        let once = Vec::from_iter(once.flat_map(|(_, part)| part.to_vec()));
        let twice = once.iter().chain(once.iter().rev()).cloned();
        let expected = json!([["Deployment", "web", 3]]);
        assert_eq!(counts(twice).0, expected, "{chosen:03b} twice");
        assert_eq!(counts(once).0, expected, "{chosen:03b}");
    }
}

#[test]
fn pods_of_one_owner_that_differ_are_priced_apart() {
    let mut large = web_pod("b", "new");
    large["spec"]["containers"][0]["resources"]["limits"]["memory"] = json!("8Gi");
    let bill = cost(&Sandbox::new(), "", list([web_pod("a", "old"), large]));
    assert_eq!(
        pick(
            &bill.ok().json()["lines"],
            &["name", "instance_type", "count"]
        ),
        json!([["web", "m5a.large", 1], ["web", "c6a.large", 1]])
    );
}

#[test]
fn pods_on_a_listed_node_or_cell_are_paid_for_by_it() {
    let on = |node: &str, mut pod: Value| {
        pod["spec"]["nodeName"] = json!(node);
        pod
    };
    let labels = json!({
        "node.kubernetes.io/instance-type": "m5.large",
        "topology.kubernetes.io/region": "us-east-1",
    });
    let status = json!({
        "instanceType": "c5.large", "launchType": "On-Demand", "instanceID": "i-1",
        "podName": "b", "podNamespace": "shop",
    });
    let input = list([
        on("node-1", web_pod("a", "new")),
        on("kip", web_pod("b", "new")),
        on("elsewhere", web_pod("c", "new")),
        json!({"kind": "Node", "metadata": {"name": "node-1", "labels": labels}}),
        json!({"kind": "Cell", "metadata": {"name": "cell-1"}, "status": status}),
    ]);
    let output = cost(&Sandbox::new(), "", input).ok().says(": 2 pods");
    assert_eq!(output.json()["total"]["hourly"], 0.2575);
}

#[test]
fn a_custom_resource_that_hides_its_pods_is_named_and_fails_a_strict_check() {
    let prometheus = json!({
        "apiVersion": "monitoring.coreos.com/v1",
        "kind": "Prometheus",
        "metadata": {"name": "main", "namespace": "shop"},
    });
    let set = workload("StatefulSet", "prometheus-main", json!({}));
    let sandbox = Sandbox::new();
    let alone = list([prometheus.clone(), set.clone()]);
    cost(&sandbox, "", &alone).ok().says("Prometheus shop/main");
    let strict = cost(&sandbox, "--strict -q", &alone).exits(1).json();
    assert_eq!(
        (&strict["satisfied"], &strict["notes"]),
        (&json!(false), &json!([]))
    );
    let with_its_pods = list([prometheus, owned(set, "Prometheus", "main")]);
    cost(&sandbox, "--strict", with_its_pods).ok();
}

#[test]
fn the_files_of_a_folder_speak_of_each_other() {
    let sandbox = Sandbox::new();
    let mut web = workload("Deployment", "web", json!({}));
    web["spec"]["template"]["spec"]["containers"] = json!([{"name": "app"}]);
    let limits =
        json!([{"type": "Container", "defaultRequest": {"cpu": "1800m", "memory": "2Gi"}}]);
    let metadata = json!({"name": "defaults", "namespace": "shop"});
    let range = json!({"kind": "LimitRange", "metadata": metadata, "spec": {"limits": limits}});
    let hpa = autoscaler("HorizontalPodAutoscaler", "web", json!({"minReplicas": 2}));
    std::fs::create_dir(sandbox.path("app")).unwrap();
    for (name, content) in [("a", web), ("b", range), ("c", hpa), ("d", json!({"x": 1}))] {
        sandbox.write(&format!("app/{name}.json"), content.to_string());
    }
    sandbox.write("app/empty.yaml", "");
    let lines = |flags| {
        let output = sandbox.run(&format!("cost app app/a.json -o json {flags}"));
        pick(&output.ok().json()["lines"], &["instance_type", "count"])
    };
    assert_eq!(lines(""), json!([["t3.nano", 2]]));
    assert_eq!(lines("--default-type m5.large"), json!([["m5.large", 2]]));
    assert_eq!(lines("--rules kubernetes"), json!([["c6a.large", 2]]));
}

#[test]
fn a_pod_without_a_price_is_listed() {
    let annotated = |key: &str, value: &str| {
        let mut pod = pod("odd", "Running");
        pod["metadata"]["annotations"] = json!({format!("pod.elotl.co/{key}"): value});
        pod
    };
    let mut huge = pod("odd", "Running");
    huge["spec"]["containers"][0]["resources"]["limits"]["cpu"] = json!(9000);
    for (pod, reason) in [
        (annotated("launch-type", "spot"), "no spot data"),
        (annotated("instance-type", "m5.lrage"), "unknown type"),
        (huge, "nothing fits"),
    ] {
        let bill = cost(&Sandbox::new(), "", pod).exits(1).json();
        assert_eq!(
            pick(&bill["lines"], &["cost", "reason"]),
            json!([[null, reason]])
        );
        assert_eq!(bill["total"]["unpriced"], 1);
    }
}

#[test]
fn filters_choose_a_pods_type_unless_they_narrow_suggestions() {
    let web = workload("Deployment", "web", json!({}));
    let line = |flags| cost(&Sandbox::new(), flags, &web).ok().json()["lines"][0].clone();
    assert_eq!(line("--include c5.*")["instance_type"], "c5.large");
    assert_eq!(
        line("--include c5.* --suggest")["instance_type"],
        "c6a.large"
    );
}

#[test]
fn a_pod_that_runs_on_no_plain_instance_has_no_price() {
    for (part, key, name, value) in [
        (
            "metadata",
            "annotations",
            "CapacityProvisioned",
            "2vCPU 4GB",
        ),
        (
            "metadata",
            "labels",
            "eks.amazonaws.com/fargate-profile",
            "fp",
        ),
        (
            "spec",
            "nodeSelector",
            "eks.amazonaws.com/compute-type",
            "fargate",
        ),
        (
            "metadata",
            "annotations",
            "pod.elotl.co/launch-type",
            "dedicated",
        ),
    ] {
        let mut web = workload("Deployment", "web", json!({"replicas": 3}));
        web["spec"]["template"][part][key][name] = json!(value);
        let bill = cost(&Sandbox::new(), "", web).exits(1).json();
        assert_eq!(pick(&bill["lines"], &["count", "cost"]), json!([[3, null]]));
    }
}

#[test]
fn a_bill_that_may_lack_pods_passes_no_budget() {
    let web = |replicas: u32| workload("Deployment", "web", json!({"replicas": replicas}));
    let mut rollout = workload("Rollout", "api", json!({"replicas": 200}));
    rollout["apiVersion"] = json!("argoproj.io/v1alpha1");
    for (first, code) in [(web(1), 0), (web(20), 1), (rollout, 1)] {
        let (sandbox, input) = (Sandbox::new(), list([first, web(1)]));
        let bill = cost(&sandbox, "", &input).ok().json();
        assert_eq!(bill["total"]["complete"], code == 0);
        cost(&sandbox, "--budget 500", &input).exits(code);
    }
}
