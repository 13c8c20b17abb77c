//! EBS attachments, and the zones of volumes.

use serde_json::{Value, json};

use super::manifests::*;
use crate::support::codes;

const ZONE_ID: &str = "topology.k8s.aws/zone-id";

fn object(kind: &str, name: &str, fields: Value) -> Value {
    with(json!({"kind": kind, "metadata": {"name": name}}), fields)
}

/// Each of its pods has the claim `data-NAME-ORDINAL`.
fn stateful_set(name: &str, replicas: u32, claim_spec: Value) -> Value {
    let mut set = with(
        small(name, replicas, json!({})),
        json!({"kind": "StatefulSet"}),
    );
    let template = json!({"metadata": {"name": "data"}, "spec": claim_spec});
    set["spec"]["volumeClaimTemplates"] = json!([template]);
    set
}

fn mounting(claims: &[&str]) -> Value {
    let volume = |name| json!({"persistentVolumeClaim": {"claimName": name}});
    json!({"volumes": Value::from_iter(claims.iter().map(volume))})
}

/// An EBS volume in a zone, bound to a claim.
fn volume(claim: &str, zone: &str) -> Value {
    let terms = json!([{"matchExpressions": [one_of(ZONE_ID, &[zone])]}]);
    let spec = json!({
        "csi": {"driver": "ebs.csi.aws.com"},
        "claimRef": {"namespace": "default", "name": claim},
        "nodeAffinity": {"required": {"nodeSelectorTerms": terms}},
    });
    object(
        "PersistentVolume",
        &format!("pv-{claim}"),
        json!({"spec": spec}),
    )
}

fn class(name: &str, provisioner: &str, more: Value) -> Value {
    let fields = json!({"provisioner": provisioner, "volumeBindingMode": "WaitForFirstConsumer"});
    object("StorageClass", name, with(fields, more))
}

#[test]
fn attachments_are_what_the_root_volume_and_the_interfaces_leave() {
    // EC2 gives each type's limit. Those of the m5 families share it with their interfaces.
    for (name, flags, expected) in [
        ("m5.large", "", 27 - 1 - 2),
        ("m5d.large", "", 26 - 1 - 2),
        ("m5.8xlarge", "", 27 - 1 - 7),
        // One interface has prefixes for all 110 pods, and a second is kept ready.
        ("m5.large", "--prefix-delegation", 27 - 1 - 1),
        ("m7i.large", "", 32 - 1),
        // As low a limit as an m5's, but for volumes alone.
        ("p4d.24xlarge", "", 28 - 1),
        ("m4.large", "", 39 - 1),
    ] {
        let plan = plan(
            &[stateful_set("db", 1, json!({}))],
            &format!("--include {name} {flags}"),
        );
        let volumes = json!({"requested": 1, "allocatable": expected});
        assert_eq!(plan["nodes"][0]["volumes"], volumes, "{name} {flags}");
    }
    let node_count = |pods| nodes(&plan(&[stateful_set("db", pods, json!({}))], M5_LARGE)).len();
    assert_eq!([24, 25].map(node_count), [1, 2]);
}

#[test]
fn only_ebs_volumes_take_an_attachment() {
    let of_class = |name: &str| json!({"storageClassName": name});
    let ephemeral = json!({"ephemeral": {"volumeClaimTemplate": {"spec": {}}}});
    let others = json!({"volumes": [ephemeral, {"awsElasticBlockStore": {}}, {"emptyDir": {}}]});
    for (workload, expected) in [
        (stateful_set("db", 1, of_class("disk")), 1),
        (stateful_set("db", 1, of_class("files")), 0),
        (stateful_set("db", 1, of_class("unlisted")), 1),
        (
            stateful_set("db", 1, json!({"accessModes": ["ReadWriteMany"]})),
            0,
        ),
        (small("db", 1, mounting(&["unlisted", "shared"])), 1),
        (small("db", 1, others), 2),
    ] {
        let objects = [
            class("disk", "ebs.csi.aws.com", json!({})),
            class("files", "efs.csi.aws.com", json!({})),
            object(
                "PersistentVolumeClaim",
                "shared",
                json!({"spec": of_class("files")}),
            ),
            workload,
        ];
        let plan = plan(&objects, "--include m5.large --strict");
        assert_eq!(
            plan["nodes"][0]["volumes"]["requested"], expected,
            "{}",
            objects[3]
        );
    }
}

#[test]
fn each_ordinal_goes_to_the_zone_of_its_volume_whether_or_not_its_pod_is_listed() {
    let mut set = stateful_set("db", 2, json!({}));
    set["spec"]["ordinals"] = json!({"start": 5});
    let mut objects = vec![
        set,
        volume("data-db-0", "use1-az1"),
        volume("data-db-5", "use1-az2"),
        volume("data-db-6", "use1-az5"),
    ];
    assert_eq!(
        where_is(&plan(&objects, M5_LARGE), "db", "zone"),
        ["use1-az2", "use1-az5"]
    );

    let spec = small("db", 1, mounting(&["data-db-5"]))["spec"]["template"]["spec"].clone();
    let mut pod = object("Pod", "db-5", json!({"spec": spec}));
    pod["metadata"]["ownerReferences"] = json!([{"kind": "StatefulSet", "name": "db"}]);
    objects.push(pod);
    assert_eq!(
        where_is(&plan(&objects, M5_LARGE), "db", "zone"),
        ["use1-az2", "use1-az5"]
    );
}

#[test]
fn an_old_volume_gives_its_zone_as_a_label_and_so_the_region() {
    let mut old = object(
        "PersistentVolume",
        "old",
        json!({"spec": {"awsElasticBlockStore": {}}}),
    );
    old["metadata"]["labels"] = json!({ZONE_ID: "euw1-az2"});
    let claim = object(
        "PersistentVolumeClaim",
        "data",
        json!({"spec": {"volumeName": "old"}}),
    );
    let plan = plan(&[old, claim, small("db", 1, mounting(&["data"]))], M5_LARGE);
    assert_eq!(where_is(&plan, "db", "zone"), ["euw1-az2"]);
}

#[test]
fn a_class_keeps_new_volumes_to_its_zones_by_name_or_as_the_default() {
    let in_zone = json!([{"matchLabelExpressions": [{"key": ZONE_ID, "values": ["use1-az5"]}]}]);
    let mut zonal = class(
        "zonal",
        "ebs.csi.aws.com",
        json!({"allowedTopologies": in_zone}),
    );
    let zone = |class: &Value, claim| {
        let plan = plan(&[class.clone(), stateful_set("db", 1, claim)], M5_LARGE);
        plan["nodes"][0]["zone"].clone()
    };
    assert_eq!(
        zone(&zonal, json!({"storageClassName": "zonal"})),
        "use1-az5"
    );
    assert_eq!(zone(&zonal, json!({})), Value::Null);
    let is_default = json!({"storageclass.kubernetes.io/is-default-class": "true"});
    zonal["metadata"]["annotations"] = is_default;
    assert_eq!(zone(&zonal, json!({})), "use1-az5");
}

#[test]
fn a_pod_whose_volumes_no_node_reaches_is_unplaced() {
    let (one, other) = (volume("a", "use1-az1"), volume("b", "use1-az2"));
    let objects = [one, other, small("db", 1, mounting(&["a", "b"]))];
    let torn = plan_exiting(1, &objects, M5_LARGE);
    assert_has(unplaced(&torn, "db").1, "use1-az2");
}

#[test]
fn what_the_input_leaves_open_about_volumes_is_said() {
    let bound = object(
        "PersistentVolumeClaim",
        "data",
        json!({"spec": {"volumeName": "lost"}}),
    );
    let db = small("db", 1, mounting(&["data"]));
    assert_eq!(
        subjects(&plan(&[bound, db.clone()], ""), "bound-volumes"),
        ["Deployment db"]
    );
    let shown = [volume("data", "use1-az1"), db];
    assert!(!codes(&plan(&shown, "--strict")).contains(&"bound-volumes"));

    let moved = [&shown[..], &[volume("data", "use1-az2")]].concat();
    assert!(codes(&plan_exiting(1, &moved, "--strict")).contains(&"object-versions-differ"));
    let sharing = plan_exiting(1, &[small("web", 2, mounting(&["data"]))], "--strict");
    assert_eq!(
        subjects(&sharing, "not-honoured"),
        ["Deployment web", "the shared claim data"]
    );
}

#[test]
fn a_pod_that_loses_its_node_needs_another_in_the_zone_of_its_volume() {
    // The two pods spread over two zones. Without volumes, either node could take both.
    let flags = "--packing scheduler --include m5.large --zones use1-az1,use1-az2 -q --survive";
    let on_loss = |loss: &str| format!("{flags} {loss}");
    let stateless = plan(&[small("db", 2, json!({}))], &on_loss("node"));
    assert_eq!(nodes(&stateless).len(), 2);
    let stateful = [stateful_set("db", 2, json!({}))];
    assert_eq!(nodes(&plan(&stateful, &on_loss("node"))).len(), 4);
    let without_a_zone = plan_exiting(1, &stateful, &on_loss("zone").replace(" -q", ""));
    assert_eq!(
        subjects(&without_a_zone, "blocked-by-zones"),
        ["StatefulSet db"]
    );
}

#[test]
fn a_fleet_of_one_type_that_fails_a_rare_order_is_not_shown_as_cheaper() {
    let mut db = stateful_set("db", 3, json!({}));
    let resources = &mut db["spec"]["template"]["spec"]["containers"][0]["resources"];
    resources["requests"] = json!({"cpu": "500m", "memory": "2Gi"});
    let web = deployment("web", 3, ["700m", "1Gi"], json!({}));
    let plan = plan(&[web, db], "--packing scheduler --survive node -q");
    let hourly = |total: &Value| total["hourly"].as_f64().unwrap();
    assert!(hourly(&plan["single_type"]) >= hourly(&plan["total"]));
}

#[test]
fn the_cluster_keeps_out_of_a_zone_that_would_block_a_spread() {
    let two_zones = [json!({"key": ZONE_ID, "values": ["use1-az2", "use1-az4"]})];
    let fields = json!({
        "provisioner": "ebs.csi.aws.com",
        "volumeBindingMode": "WaitForFirstConsumer",
        "allowedTopologies": [{"matchLabelExpressions": two_zones}],
    });
    let mut db = stateful_set("db", 3, json!({"storageClassName": "two"}));
    let spec = &mut db["spec"]["template"]["spec"];
    *spec = with(spec.clone(), spreading(term("db", ZONE), json!({})));
    let objects = [
        object("StorageClass", "two", fields),
        db,
        small("web", 6, json!({})),
    ];
    let plan = plan(&objects, "--packing scheduler --include m5.large");
    assert_eq!(plan["chosen_zones"], json!(["use1-az2", "use1-az4"]));
}
