//! Kubernetes' nodes and KIP's cells.

use serde_json::{Value, json};

use super::{case, cost};
use crate::support::{Sandbox, codes, list, note, pick, with};

fn bill(input: impl ToString) -> Value {
    cost(&Sandbox::new(), "", input).json()
}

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
        (json!({"node.kubernetes.io/lifecycle": "Ec2Spot"}), "spot"),
        (json!({"spotinst.io/node-lifecycle": "spot"}), "spot"),
        (json!({"spotinst.io/node-lifecycle": "od"}), "on-demand"),
        (json!({"node.kubernetes.io/capacity": "spot"}), "spot"),
        (json!({"scheduling.cast.ai/spot": "true"}), "spot"),
        (
            json!({"scheduling.cast.ai/spot": "true", "scheduling.cast.ai/spot-fallback": "true"}),
            "on-demand",
        ),
        (json!({"cluster.x-k8s.io/interruptible": ""}), "spot"),
        (json!({"spot": "false"}), "on-demand"),
        (
            json!({"karpenter.sh/capacity-type": "on-demand", "karpenter.sh/nodepool": "spot-first"}),
            "on-demand",
        ),
        (json!({"team": "hotspot"}), "on-demand"),
        (json!({"lifecycle": "blue"}), "on-demand"),
    ] {
        let bill = bill(node(1, labels.clone()));
        assert_eq!(bill["lines"][0]["capacity_type"], capacity, "{labels}");
        assert!(!codes(&bill).contains(&"unclear-spot-label"), "{labels}");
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
    let found = pick(
        &bill(node)["lines"],
        &["name", "instance_type", "os", "region"],
    );
    assert_eq!(found, json!([["old", "c5.large", "windows", "eu-west-1"]]));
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
        let bill = cost(&Sandbox::new(), "", list([node(1, json!({})), other]))
            .exits(1)
            .json();
        assert_eq!(bill["total"]["hourly"], 0.096);
        assert_eq!(bill["total"]["unpriced"], 1);
    }
}

#[test]
fn an_instance_speaks_for_its_node_in_either_order() {
    let nodes = list([node(1, json!({})), node(2, json!({}))]);
    let instances = json!({"Reservations": [{"Instances": [{
        "InstanceId": "i-00000000000000001", "InstanceType": "m5.large", "InstanceLifecycle": "spot",
        "Placement": {"AvailabilityZone": "us-east-1a"}, "State": {"Name": "running"},
    }]}]});
    for input in [format!("{nodes}{instances}"), format!("{instances}{nodes}")] {
        let found = pick(&bill(input)["lines"], &["kind", "capacity_type", "count"]);
        assert_eq!(
            found,
            json!([["Node", "on-demand", 1], ["Instance", "spot", 1]])
        );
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
    let bill = cost(&Sandbox::new(), "", cluster).ok().json();
    assert_eq!(
        pick(&bill["lines"], &["namespace", "name"]),
        json!([["shop", null], ["shop", "web"]])
    );
    assert_eq!(bill["total"]["hourly"], 0.0104);
}

#[test]
fn labels_that_hint_at_spot_or_disagree_are_a_shortfall_at_the_higher_price() {
    for labels in [
        json!({"example.com/market": "spot"}),
        json!({"alpha.eksctl.io/nodegroup-name": "spot-workers"}),
        json!({"lifecycle": "SpotFleet"}),
        json!({"eks.amazonaws.com/capacityType": "SPOT", "lifecycle": "OnDemand"}),
    ] {
        let bill = cost(&Sandbox::new(), "--strict", node(1, labels))
            .exits(1)
            .json();
        assert_eq!(note(&bill, "unclear-spot-label")["severity"], "shortfall");
        assert_eq!(bill["total"]["hourly"], 0.096);
    }
}

#[test]
fn a_dedicated_node_has_the_dedicated_price_or_none() {
    let sandbox = Sandbox::new();
    let line = format!("cost -o json {}", case("node-dedicated.yaml"));
    let unpriced = sandbox.run(&line).exits(1).json();
    assert_eq!(
        pick(&unpriced["lines"], &["tenancy", "cost"]),
        json!([["dedicated", null]])
    );
    sandbox.write(
        "prices.csv",
        "region,instance_type,tenancy,price\nus-east-1,m5.large,dedicated,0.102\n",
    );
    sandbox.run("import prices.csv").ok();
    assert_eq!(sandbox.run(&line).ok().json()["total"]["hourly"], 0.102);
    let in_auto_mode = node(
        1,
        json!({"eks.amazonaws.com/instance-tenancy": "dedicated"}),
    );
    assert_eq!(
        cost(&sandbox, "", in_auto_mode).json()["total"]["hourly"],
        0.102
    );

    // So has a pod that selects such a node.
    let selector = json!({"karpenter.k8s.aws/instance-tenancy": "dedicated"});
    let pod =
        json!({"kind": "Pod", "spec": with(super::pod_spec(), json!({"nodeSelector": selector}))});
    assert_eq!(
        cost(&sandbox, "", &pod).ok().json()["total"]["hourly"],
        0.102
    );
    sandbox.write("pod.json", pod.to_string());
    assert_eq!(
        sandbox.select("-f pod.json --strict")["matches"][0]["price"],
        0.102
    );

    let unclear = node(1, json!({"tenancy": "dedicated"}));
    let bill = cost(&sandbox, "--budget 1000", unclear).exits(1).json();
    assert!(codes(&bill).contains(&"unclear-tenancy-label"));
}

#[test]
fn a_node_without_an_instance_id_counts_once_by_its_name() {
    let bare = with(node(1, json!({})), json!({"spec": {}}));
    assert_eq!(bill(list([bare.clone(), bare]))["total"]["hourly"], 0.096);
}
