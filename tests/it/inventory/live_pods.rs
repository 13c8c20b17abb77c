//! The pods of a running cluster, beside the objects that made them.

use serde_json::{Value, json};

use super::{autoscaler, case, cost, counts, owned, pod, web_pod, workload};
use crate::support::{Sandbox, codes, list, names, pick, project, with};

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
fn a_larger_template_counts_unless_its_pods_were_made_from_it() {
    let status = |observed: u32, updated: u32| json!({"observedGeneration": observed, "updatedReplicas": updated, "replicas": 2});
    for (status, instance_type) in [
        (json!(null), "c6a.4xlarge"),
        (status(6, 2), "c6a.4xlarge"),
        (status(7, 1), "c6a.4xlarge"),
        (status(7, 2), "c6a.large"),
    ] {
        let mut web = workload("Deployment", "web", json!({"replicas": 2}));
        web["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"]["cpu"] = json!(16);
        web["metadata"]["generation"] = json!(7);
        web["status"] = status;
        let (_, bill) = counts([web, web_pod("a", "old"), web_pod("b", "old")]);
        let lines = pick(&bill["lines"], &["instance_type", "count"]);
        assert_eq!(lines, json!([[instance_type, 2]]));
        let is_in_conflict = codes(&bill).contains(&"object-versions-differ");
        assert_eq!(is_in_conflict, instance_type != "c6a.large");
    }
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
    let output = cost(&Sandbox::new(), "", input).ok();
    assert!(codes(&output.json()).contains(&"pods-on-listed-nodes"));
    assert_eq!(output.json()["total"]["hourly"], 0.2575);
}

#[test]
fn a_controller_counts_in_full_where_the_input_has_only_some_of_its_pods() {
    let of = |kind: &str, name: &str| owned(pod("a", "Running"), kind, name);
    let agent = json!({
        "metadata": {"name": "agent", "namespace": "shop", "uid": "1"},
        "status": {"desiredNumberScheduled": 7},
    });
    let job = workload("Job", "etl", json!({"parallelism": 5, "completions": 10}));
    let set = workload("ReplicaSet", "web-new", json!({"replicas": 4}));
    let hpa = autoscaler("HorizontalPodAutoscaler", "web", json!({"minReplicas": 8}));
    let web = |spec| workload("Deployment", "web", spec);
    for (objects, expected) in [
        (vec![web(json!({"replicas": 6})), web_pod("a", "new")], 6),
        (vec![web(json!({})), hpa, web_pod("a", "new")], 8),
        (
            vec![owned(set, "Deployment", "web"), web_pod("a", "new")],
            4,
        ),
        (
            vec![
                workload("StatefulSet", "db", json!({"replicas": 3})),
                of("StatefulSet", "db"),
            ],
            3,
        ),
        (
            vec![
                with(workload("DaemonSet", "agent", json!({})), agent),
                of("DaemonSet", "agent"),
            ],
            7,
        ),
        (
            vec![
                with(job, json!({"status": {"succeeded": 8}})),
                of("Job", "etl"),
            ],
            2,
        ),
    ] {
        let (lines, bill) = counts(objects.clone());
        assert_eq!(
            (lines.as_array().unwrap().len(), &lines[0][2]),
            (1, &json!(expected))
        );
        assert!(codes(&bill).contains(&"pods-missing"));
        assert_eq!(counts(objects.into_iter().rev()).0, lines);
    }
}

#[test]
fn what_asks_for_more_pods_than_are_listed_and_has_no_template_is_a_shortfall() {
    let rollout = |replicas: u32| {
        let rollout = workload("Rollout", "api", json!({"replicas": replicas}));
        with(rollout, json!({"apiVersion": "argoproj.io/v1alpha1"}))
    };
    let hpa = |min: u32| {
        autoscaler(
            "HorizontalPodAutoscaler",
            "web",
            json!({"minReplicas": min}),
        )
    };
    let of_rollout = owned(pod("a", "Running"), "Rollout", "api");
    for (objects, is_complete) in [
        ([rollout(1), of_rollout.clone()], true),
        ([rollout(200), of_rollout], false),
        ([hpa(1), web_pod("a", "new")], true),
        ([hpa(20), web_pod("a", "new")], false),
    ] {
        assert_eq!(counts(objects).1["total"]["complete"], is_complete);
    }
}

#[test]
fn the_pods_of_a_daemon_set_keep_their_own_sizes_in_any_order() {
    let name = "daemonset-two-sizes.json";
    let text = std::fs::read_to_string(project("tests/fixtures/cases").join(name)).unwrap();
    let reversed = Vec::from_iter(text.lines().rev()).join("\n");
    let sandbox = Sandbox::new();
    let bill = sandbox
        .run(&format!("cost -o json --rules kip {}", case(name)))
        .ok()
        .json();
    assert_eq!(
        bill["lines"],
        cost(&sandbox, "", &reversed).ok().json()["lines"]
    );
    let lines = bill["lines"].as_array().unwrap().iter();
    let of_agent = Value::from_iter(lines.filter(|line| line["name"] == "agent").cloned());
    let expected = json!([["m5a.large", 1], ["t3a.nano", 1]]);
    assert_eq!(pick(&of_agent, &["instance_type", "count"]), expected);

    // A new node must hold the larger pod: 2 CPUs, beside one for each of the six of `web`.
    for input in [&text, &reversed] {
        let plan = sandbox
            .pipe(
                "plan - -o json --include m5.4xlarge --packing tight --eks-daemons=false",
                input,
            )
            .ok()
            .json();
        assert_eq!(
            pick(&plan["nodes"], &["count", "millicores/requested"]),
            json!([[1, 8000]])
        );
    }
}

#[test]
fn a_pod_that_is_being_resized_counts_at_its_larger_size_alone_and_in_a_list() {
    let resized = |spec: u32, status: u32, conditions: Value| {
        let resources = |cpu: u32| json!({"requests": {"cpu": cpu}});
        let containers = json!([{"name": "app", "resources": resources(spec)}]);
        let statuses = json!([{"name": "app", "resources": resources(status)}]);
        let status = json!({"containerStatuses": statuses, "conditions": conditions});
        with(
            pod("a", "Running"),
            json!({"spec": {"containers": containers}, "status": status}),
        )
    };
    let refused = json!([{"type": "PodResizePending", "reason": "Infeasible", "status": "True"}]);
    let sandbox = Sandbox::new();
    for (pod, cpus, instance_type) in [
        (resized(1, 7, json!([])), 7, "m5.2xlarge"),
        (resized(7, 1, json!([])), 7, "m5.2xlarge"),
        (resized(7, 1, refused), 1, "m5.large"),
    ] {
        for input in [pod.clone(), list([pod])] {
            let ask = |command: &str| {
                let line = format!("{command} - -o json --include 'm5.*'");
                sandbox.pipe(&line, input.to_string()).ok().json()
            };
            assert_eq!(names(&ask("select -f"))[0], instance_type);
            assert_eq!(
                ask("cost --rules kip")["lines"][0]["instance_type"],
                instance_type
            );
            assert_eq!(
                ask("plan --eks-daemons=false")["nodes"][0]["millicores"]["requested"],
                cpus * 1000
            );
        }
    }
}
