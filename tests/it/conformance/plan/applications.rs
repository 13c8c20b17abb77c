//! Plans for real applications. The pods and their sums were counted from the manifests by a
//! separate script.

use serde_json::{Value, json};

use crate::conformance::reference::reference;
use crate::support::{Sandbox, codes, note};

fn plan(files: &[&str], flags: &str, code: i32) -> Value {
    let files = files.iter().map(|file| format!("'{}'", reference(file)));
    let command = format!(
        "plan -o json --packing tight --eks-daemons=false --compute-only {} {flags}",
        Vec::from_iter(files).join(" ")
    );
    Sandbox::new().run(&command).exits(code).json()
}

/// Over all nodes.
fn sum(plan: &Value, of_one: impl Fn(&Value) -> u64) -> u64 {
    let entries = plan["nodes"].as_array().unwrap().iter();
    entries
        .map(|it| of_one(it) * it["count"].as_u64().unwrap())
        .sum()
}

fn requested(plan: &Value, key: &str) -> u64 {
    sum(plan, |node| {
        let amount = |part: &str| node[key][part].as_u64().unwrap();
        assert!(amount("requested") <= amount("allocatable"));
        amount("requested")
    })
}

fn pods(plan: &Value, is_daemon: bool) -> u64 {
    sum(plan, |node| {
        let all = node["pods"].as_array().unwrap().iter();
        let own = all.filter(|pods| (pods["kind"] == "DaemonSet") == is_daemon);
        own.map(|pods| pods["count"].as_u64().unwrap()).sum()
    })
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn online_boutique() {
    let file = ["workloads/online-boutique.yaml"];
    let cheapest = plan(&file, "--strict", 0);
    assert_eq!(pods(&cheapest, false), 12);
    assert_eq!(requested(&cheapest, "millicores"), 1570);
    assert_eq!(requested(&cheapest, "memory_mib"), 1368);
    // It all fits the cheapest steady type of two vCPUs.
    let steady = plan(&file, "--without burstable", 0);
    assert_eq!(steady["total"]["hourly"], 0.0765);
    assert!(cheapest["total"]["hourly"].as_f64() <= Some(0.0765));
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn kube_prometheus_says_which_pods_it_cannot_see() {
    let file = ["workloads/kube-prometheus.yaml"];
    let planned = plan(&file, "", 0);
    assert_eq!(
        (pods(&planned, false), pods(&planned, true)),
        (6, sum(&planned, |_| 1))
    );
    let hidden = ["Alertmanager monitoring/main", "Prometheus monitoring/k8s"];
    assert_eq!(note(&planned, "hidden-pods")["subjects"], json!(hidden));
    plan(&file, "--strict", 1);
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn the_opentelemetry_demo_is_sized_by_its_limits() {
    let planned = plan(
        &["workloads/opentelemetry-demo.yaml"],
        "--include 'm5.*'",
        0,
    );
    assert_eq!(
        (pods(&planned, false), pods(&planned, true)),
        (29, sum(&planned, |_| 1))
    );
    let of_daemons = 400 * pods(&planned, true);
    assert_eq!(requested(&planned, "memory_mib"), 7660 + of_daemons);
    // Two pods request 1450m, and the 28 containers of the others count as 100m each. That is more
    // than an m5.xlarge or two m5.large leave, and less than three do.
    let of_daemons = 100 * pods(&planned, true);
    assert_eq!(requested(&planned, "millicores"), 1450 + 2800 + of_daemons);
    assert_eq!(planned["total"]["hourly"], 0.288);
    assert!(codes(&planned).contains(&"no-cpu-request"));
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn a_real_cluster_is_planned_beside_what_it_costs() {
    let dump = "workloads/eks-system-pods-2026.json";
    let (daemons, nodes) = (
        "workloads/eks-system-daemonsets-2026.json",
        "fleet/nodes-eks-2026.json",
    );
    for files in [[dump, nodes].as_slice(), &[dump, daemons, nodes]] {
        let planned = plan(files, "--strict --min-nodes 2", 0);
        assert_eq!((pods(&planned, false), pods(&planned, true)), (2, 4));
        assert_eq!(requested(&planned, "millicores"), 2 * 100 + 2 * 150);
        assert_eq!(planned["today"]["hourly"], 2.0 * 0.0208);
    }
}
