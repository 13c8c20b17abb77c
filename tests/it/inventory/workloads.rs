//! How many pods each workload stands for.

use serde_json::{Value, json};

use super::{autoscaler, case, cost, counts, owned, pod, workload};
use crate::support::{Sandbox, codes, list, note, pick, with};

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
    let (lines, bill) = counts([
        workload("Deployment", "idle", json!({"replicas": 0})),
        workload("StatefulSet", "db", json!({})),
    ]);
    assert_eq!(lines, json!([["StatefulSet", "db", 1]]));
    assert_eq!(
        note(&bill, "pods-not-running")["subjects"],
        json!(["Deployment shop/idle"])
    );
}

#[test]
fn a_number_of_replicas_that_kubernetes_refuses_is_an_error() {
    for replicas in [json!(-1), json!(1.5), json!("many"), json!(1e30)] {
        let web = workload("Deployment", "web", json!({"replicas": replicas}));
        let output = cost(&Sandbox::new(), "", web).exits(2);
        output.says("Deployment shop/web: spec.replicas");
    }
    let typo = workload("Deployment", "web", json!({"replica": 3}));
    let output = cost(&Sandbox::new(), "", typo).exits(2);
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
    assert_eq!(keda(json!({})), Some(1));
    assert_eq!(keda(json!({"triggers": [{"type": "cpu"}]})), Some(1));
    let cron = json!([{"type": "cron", "metadata": {"desiredReplicas": "20"}}]);
    assert_eq!(keda(json!({"triggers": cron})), Some(20));
    assert_eq!(
        keda(json!({"triggers": cron, "maxReplicaCount": 8})),
        Some(8)
    );
}

#[test]
fn an_autoscalers_status_counts_where_the_workload_states_no_replicas() {
    for (stated, current, desired, expected) in [
        (None, 30, 25, 30),
        (None, 30, 40, 40),
        (None, 0, 0, 2),
        (Some(5), 30, 30, 5),
    ] {
        let web = workload("Deployment", "web", json!({"replicas": stated}));
        let mut hpa = autoscaler("HorizontalPodAutoscaler", "web", json!({"minReplicas": 2}));
        hpa["status"] = json!({"currentReplicas": current, "desiredReplicas": desired});
        assert_eq!(counts([web, hpa]).0[0][2], expected);
    }
}

#[test]
fn of_two_versions_of_an_autoscaler_the_larger_counts() {
    let hpa = |min| {
        autoscaler(
            "HorizontalPodAutoscaler",
            "web",
            json!({"minReplicas": min}),
        )
    };
    let keda = autoscaler("ScaledObject", "web", json!({"minReplicaCount": 20}));
    let mut paused = keda.clone();
    paused["metadata"]["annotations"] = json!({"autoscaling.keda.sh/paused-replicas": "0"});
    for (one, other, differ) in [
        (hpa(5), hpa(20), true),
        (paused, keda.clone(), true),
        (hpa(20), hpa(20), false),
        (hpa(1), keda, false),
    ] {
        let web = workload("Deployment", "web", json!({}));
        let (lines, bill) = counts([web, one, other]);
        assert_eq!(lines[0][2], 20);
        assert_eq!(codes(&bill).contains(&"object-versions-differ"), differ);
    }
}

#[test]
fn an_unread_object_is_a_shortfall_only_if_it_runs_pods_or_machines() {
    let (pods, machines) = (Some("hidden-pods"), Some("hidden-machines"));
    let template = json!({"spec": {"containers": [{"name": "a", "image": "a"}]}});
    let beside_web = |group: &str, kind: &str, spec: &Value| {
        let head = json!({"apiVersion": format!("{group}/v1"), "kind": kind});
        let object = with(head, json!({"metadata": {"name": "x"}, "spec": spec}));
        [workload("Deployment", "web", json!({})), object]
    };
    #[rustfmt::skip]
    let cases = [
        ("jobset.x-k8s.io", "JobSet", json!({"jobs": [{"template": template}]}), pods),
        ("http.keda.sh", "HTTPScaledObject", json!({"scaleTargetRef": {"name": "web"}}), pods),
        ("mongodb.com", "MongoDB", json!({"members": 3}), pods),
        ("victoriametrics.com", "VMCluster", json!({"vmstorage": {"replicaCount": 4}}), pods),
        ("helm.toolkit.fluxcd.io", "HelmRelease", json!({"chart": {}}), pods),
        ("argoproj.io", "Application", json!({"source": {"path": "x"}}), pods),
        ("kops.k8s.io", "InstanceGroup", json!({"machineType": "m5.large"}), machines),
        ("eks.services.k8s.aws", "Nodegroup", json!({"scalingConfig": {"minSize": 9}}), machines),
        ("karpenter.sh", "NodePool", json!({"replicas": 9, "template": {"spec": {}}}), machines),
        ("karpenter.sh", "NodePool", json!({"template": {"spec": {}}}), None),
        ("kyverno.io", "ClusterPolicy", json!({"rules": [{"pattern": template}]}), None),
        ("apiextensions.k8s.io", "CustomResourceDefinition", json!({"default": template}), None),
        ("kafka.strimzi.io", "KafkaTopic", json!({"replicas": 3}), None),
        ("monitoring.coreos.com", "ServiceMonitor", json!({"endpoints": [{"port": "a"}]}), None),
    ];
    for (group, kind, spec, code) in cases {
        let objects = beside_web(group, kind, &spec);
        let (_, bill) = counts(objects.clone());
        assert_eq!(bill["total"]["complete"], code.is_none(), "{kind}");
        let Some(code) = code else { continue };
        assert!(codes(&bill).contains(&code), "{kind}");

        // A rise is known only while the object stays as it is.
        let sandbox = Sandbox::new();
        sandbox.write("before.json", list(objects.clone()).to_string());
        let gate = "--before before.json --max-increase 1000";
        cost(&sandbox, gate, list(objects)).ok();
        let changed = beside_web(group, kind, &with(spec, json!({"weight": 2})));
        cost(&sandbox, gate, list(changed)).exits(1);
    }
}

#[test]
fn a_kustomization_is_a_shortfall_unless_it_only_lists_its_own_files() {
    let sandbox = Sandbox::new();
    let web = workload("Deployment", "web", json!({}));
    sandbox.write("web.json", web.to_string());
    for (text, hides_pods) in [
        ("resources: [web.json]", false),
        ("resources: [web.json, ../base]", true),
        ("replicas: [{name: web, count: 30}]", true),
        ("kind: Kustomization\npatches: [{path: a.yaml}]", true),
    ] {
        sandbox.write("kustomization.yaml", text);
        let output = sandbox.run("cost web.json kustomization.yaml --rules kip -o json");
        let bill = output.ok().json();
        assert_eq!(codes(&bill).contains(&"hidden-pods"), hides_pods, "{text}");
    }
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
    let (lines, bill) = counts([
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
    let subjects = |code: &str| {
        let notes = bill["note_details"].as_array().unwrap().iter();
        let of_code = notes.filter(|note| note["code"] == code);
        Value::from_iter(of_code.map(|note| note["subjects"].clone()))
    };
    let running = json!([["CronJob nightly", "Job shop/capped", "Job shop/wide"]]);
    assert_eq!(subjects("job-always-running"), running);
    let idle = json!([["CronJob off", "Job shop/paused"], ["Job shop/done"]]);
    assert_eq!(subjects("pods-not-running"), idle);
}

#[test]
fn a_daemon_set_counts_one_pod_unless_its_cluster_says_how_many() {
    let mut live = workload("DaemonSet", "live", json!({}));
    live["metadata"]["uid"] = json!("1");
    live["status"] = json!({"desiredNumberScheduled": 7});
    let (lines, bill) = counts([live, workload("DaemonSet", "new", json!({}))]);
    assert_eq!(
        lines,
        json!([["DaemonSet", "live", 7], ["DaemonSet", "new", 1]])
    );
    assert_eq!(
        note(&bill, "daemon-set-count")["subjects"],
        json!(["DaemonSet shop/new"])
    );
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
fn a_custom_resource_that_hides_its_pods_is_named_and_fails_a_strict_check() {
    let prometheus = json!({
        "apiVersion": "monitoring.coreos.com/v1",
        "kind": "Prometheus",
        "metadata": {"name": "main", "namespace": "shop"},
    });
    let set = workload("StatefulSet", "prometheus-main", json!({}));
    let sandbox = Sandbox::new();
    let alone = list([prometheus.clone(), set.clone()]);
    let bill = cost(&sandbox, "", &alone).ok().json();
    assert_eq!(
        note(&bill, "hidden-pods")["subjects"],
        json!(["Prometheus shop/main"])
    );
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
    assert_eq!(lines("--rules kip"), json!([["t3.nano", 2]]));
    assert_eq!(
        lines("--rules kip --default-type m5.large"),
        json!([["m5.large", 2]])
    );
    assert_eq!(lines("--include m5.xlarge"), json!([["m5.xlarge", 2]]));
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
fn a_pod_on_fargate_or_a_dedicated_host_gets_no_priced_machine() {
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
        let output = cost(&Sandbox::new(), "", web);
        if value == "dedicated" {
            let bill = output.exits(1).json();
            assert_eq!(pick(&bill["lines"], &["count", "cost"]), json!([[3, null]]));
        } else {
            let charges = pick(&output.ok().json()["charges"], &["product", "count"]);
            assert_eq!(charges, json!([["fargate", 3], ["fargate", 3]]));
        }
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

/// The number of pods that a file of `cases` is billed for, and its bill.
fn billed_pods(name: &str, flags: &str, exit_code: i32) -> (Value, Value) {
    let line = format!("cost {} -o json --rules kip {flags}", case(name));
    let bill = Sandbox::new().run(&line).exits(exit_code).json();
    (pick(&bill["lines"], &["name", "count"]), bill)
}

#[test]
fn keda_fixes_the_count_while_it_is_paused_and_stops_at_100_by_default() {
    assert_eq!(
        billed_pods("keda-paused.yaml", "--strict", 0).0,
        json!([["worker", 12]])
    );
    let count = |replicas: u32, annotations: Value| {
        let web = workload("Deployment", "web", json!({"replicas": replicas}));
        let mut keda = autoscaler("ScaledObject", "web", json!({"minReplicaCount": 5}));
        keda["metadata"]["annotations"] = annotations;
        // KEDA makes one of these for each ScaledObject, so a cluster's dump has both.
        let own = autoscaler(
            "HorizontalPodAutoscaler",
            "web",
            json!({"minReplicas": 5, "maxReplicas": 100}),
        );
        let one_way = counts([web.clone(), keda.clone(), own.clone()]).0;
        assert_eq!(one_way, counts([own, keda, web]).0);
        one_way[0][2].as_u64()
    };
    assert_eq!(
        count(2, json!({"autoscaling.keda.sh/paused": "true"})),
        Some(2)
    );
    assert_eq!(
        count(2, json!({"autoscaling.keda.sh/paused": "false"})),
        Some(5)
    );
    assert_eq!(
        count(9, json!({"autoscaling.keda.sh/paused-replicas": "0"})),
        None
    );
    let wide = workload("Deployment", "web", json!({"replicas": 500}));
    assert_eq!(
        counts([wide, autoscaler("ScaledObject", "web", json!({}))]).0[0][2],
        100
    );
}

#[test]
fn an_autoscaler_that_matches_nothing_passes_no_gate() {
    for gate in ["--strict", "--budget 100000"] {
        let (_, bill) = billed_pods("hpa-namespace.yaml", gate, 1);
        let subjects = &note(&bill, "autoscaler-without-target")["subjects"];
        assert_eq!(*subjects, json!(["HorizontalPodAutoscaler web"]));
        assert_eq!(bill["total"]["complete"], false);
    }
    let web = workload("StatefulSet", "web", json!({}));
    let (_, bill) = counts([web, autoscaler("ScaledObject", "web", json!({}))]);
    assert!(codes(&bill).contains(&"autoscaler-without-target"));
    let plan = Sandbox::new().run(&format!("plan {} --strict", case("hpa-namespace.yaml")));
    plan.exits(1);
}

#[test]
fn a_hook_is_counted_only_if_it_keeps_running() {
    let (pods, bill) = billed_pods("helm-test-pod.yaml", "--strict", 0);
    assert_eq!(pods, json!([["api", 1]]));
    assert_eq!(note(&bill, "hook")["subjects"], json!(["Pod load-test"]));
    for (kind, annotations, is_counted) in [
        (
            "Job",
            json!({"helm.sh/hook": "pre-install,pre-upgrade"}),
            false,
        ),
        ("Job", json!({"argocd.argoproj.io/hook": "PreSync"}), false),
        ("Deployment", json!({"helm.sh/hook": "test-success"}), false),
        ("Deployment", json!({"helm.sh/hook": "post-delete"}), false),
        (
            "Deployment",
            json!({"helm.sh/hook": "pre-install", "helm.sh/hook-delete-policy": "before-hook-creation, hook-succeeded"}),
            false,
        ),
        (
            "Deployment",
            json!({"helm.sh/hook": "test, post-install"}),
            true,
        ),
        ("Job", json!({"helm.sh/resource-policy": "keep"}), true),
    ] {
        let mut hook = workload(kind, "setup", json!({}));
        hook["metadata"]["annotations"] = annotations.clone();
        assert_eq!(counts([hook]).0 != json!([]), is_counted, "{annotations}");
    }
}

#[test]
fn of_two_versions_of_an_object_the_larger_counts_in_either_order() {
    let web = |replicas: u32| workload("Deployment", "web", json!({"replicas": replicas}));
    for versions in [[web(2), web(20)], [web(20), web(2)]] {
        let (lines, bill) = counts(versions);
        assert_eq!(lines, json!([["Deployment", "web", 20]]));
        assert_eq!(
            note(&bill, "object-versions-differ")["severity"],
            "shortfall"
        );
    }
}
