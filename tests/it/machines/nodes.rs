//! Kubernetes' nodes and KIP's cells.

use serde_json::{Value, json};

use super::{assert_hourly, bill, instance, lines, page, run, with};
use crate::support::list;

fn node(number: usize, labels: Value) -> Value {
    let labels = with(
        json!({"node.kubernetes.io/instance-type": "m5.large"}),
        labels,
    );
    json!({
        "apiVersion": "v1", "kind": "Node",
        "metadata": {"name": format!("node-{number}"), "labels": labels},
        "spec": {"providerID": format!("aws:///us-east-1a/i-{number:017x}")},
    })
}

#[test]
fn each_provisioner_says_in_its_own_way_how_a_node_is_bought() {
    for (labels, capacity) in [
        (
            json!({"eks.amazonaws.com/capacityType": "ON_DEMAND"}),
            "on-demand",
        ),
        (json!({"eks.amazonaws.com/capacityType": "SPOT"}), "spot"),
        (json!({"karpenter.sh/capacity-type": "spot"}), "spot"),
        (
            json!({"karpenter.sh/capacity-type": "reserved"}),
            "on-demand",
        ),
        (json!({"node-lifecycle": "spot"}), "spot"),
        (json!({"node-role.kubernetes.io/spot-worker": ""}), "spot"),
        (json!({"lifecycle": "blue"}), "on-demand"),
    ] {
        assert_eq!(lines(&bill(node(1, labels)), "capacity_type"), [capacity]);
    }
}

#[test]
fn older_labels_are_read() {
    let node = "
apiVersion: v1
kind: Node
metadata:
  labels:
    beta.kubernetes.io/instance-type: c5.large
    beta.kubernetes.io/os: windows
    failure-domain.beta.kubernetes.io/zone: eu-west-1b
    alpha.eksctl.io/nodegroup-name: old
";
    let found = lines(&bill(node), "name instance_type os region");
    assert_eq!(found, ["old c5.large windows eu-west-1"]);
}

#[test]
fn a_node_that_is_no_ordinary_instance_is_listed_without_a_price() {
    let elsewhere = |id| with(node(2, json!({})), json!({"spec": {"providerID": id}}));
    let block = json!({
        "karpenter.sh/capacity-type": "reserved",
        "karpenter.k8s.aws/capacity-reservation-type": "capacity-block",
    });
    for other in [
        node(2, json!({"eks.amazonaws.com/compute-type": "fargate"})),
        node(2, block),
        node(
            2,
            json!({"topology.kubernetes.io/zone": "us-east-1-bos-1a"}),
        ),
        elsewhere("openstack:///1234"),
        json!({"kind": "Node", "metadata": {"name": "kind-worker"}}),
    ] {
        let bill = run(&[&list([node(1, json!({})), other])]).exits(1).json();
        assert_hourly(&bill["total"], 0.096);
        assert_eq!(bill["total"]["unpriced"], 1);
    }
}

#[test]
fn an_instance_speaks_for_its_node_in_either_order() {
    let nodes = list([node(1, json!({})), node(2, json!({}))]);
    let instances = page([instance(1, json!({"InstanceLifecycle": "spot"}))]);
    for bill in [run(&[&nodes, &instances]), run(&[&instances, &nodes])] {
        let found = lines(&bill.json(), "kind capacity_type count");
        assert_eq!(found, ["Instance spot 1", "Node on-demand 1"]);
    }
}

#[test]
fn cells_are_machines_and_the_node_of_kip_is_none() {
    let cell = |id: &str, pod: &str| {
        let status = json!({
            "instanceID": id, "instanceType": "t3.nano", "launchType": "On-Demand",
            "node": "kip-0", "podName": pod, "podNamespace": "shop",
        });
        json!({"apiVersion": "kip.elotl.co/v1beta1", "kind": "Cell", "status": status})
    };
    let virtual_node = json!({"kind": "Node", "metadata": {"name": "kip-0"}});
    let cluster = list([virtual_node, cell("i-1", "web"), cell("i-2", "")]);
    let bill = run(&[&cluster]).ok().json();
    assert_eq!(lines(&bill, "namespace name"), ["shop null", "shop web"]);
    assert_hourly(&bill["total"], 2.0 * 0.0052);
}
