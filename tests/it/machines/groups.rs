//! Auto Scaling groups and eksctl's node groups.

use serde_json::{Value, json};

use super::{assert_hourly, bill, instance, lines, page, run, tagged, with};
use crate::support::notes;

const COUNTS: &str = "instance_type capacity_type count";

fn described(desired: u64, fields: Value) -> Value {
    let base = json!({
        "AutoScalingGroupName": "web",
        "AutoScalingGroupARN": "arn:aws:autoscaling:us-east-1:1:autoScalingGroup:web",
        "MinSize": 0, "MaxSize": 99, "DesiredCapacity": desired,
    });
    json!({"AutoScalingGroups": [with(base, fields)]})
}

fn mixed(overrides: Value, distribution: Value) -> Value {
    let template = json!({"Overrides": overrides});
    let policy = json!({"LaunchTemplate": template, "InstancesDistribution": distribution});
    json!({"MixedInstancesPolicy": policy})
}

fn by_template() -> Value {
    json!({"LaunchTemplate": {"LaunchTemplateId": "lt-1", "Version": "$Latest"}})
}

#[test]
fn on_demand_takes_its_base_and_then_its_share_rounded_up() {
    let distribution =
        json!({"OnDemandBaseCapacity": 2, "OnDemandPercentageAboveBaseCapacity": 25});
    let policy = mixed(json!([{"InstanceType": "m5.large"}]), distribution);
    // 2, and a quarter of 9.
    let found = lines(&bill(described(11, policy.clone())), COUNTS);
    assert_eq!(found, ["m5.large on-demand 5", "m5.large spot 6"]);
    assert_eq!(
        lines(&bill(described(1, policy)), COUNTS),
        ["m5.large on-demand 1"]
    );
}

#[test]
fn the_cheapest_way_to_fill_the_capacity_counts_weights() {
    let overrides = json!([
        {"InstanceType": "m5.large", "WeightedCapacity": "2"},
        {"InstanceType": "c5.xlarge", "WeightedCapacity": "4"},
    ]);
    let filled = |units| {
        lines(
            &bill(described(units, mixed(overrides.clone(), json!({})))),
            COUNTS,
        )
    };
    // 2 x 0.17 against 4 x 0.096, and then against 3 x 0.096.
    assert_eq!(filled(8), ["c5.xlarge on-demand 2"]);
    assert_eq!(filled(5), ["m5.large on-demand 3"]);
}

#[test]
fn requirements_may_count_capacity_in_vcpus() {
    let requirements = json!({
        "VCpuCount": {"Min": 4, "Max": 4}, "MemoryMiB": {"Min": 1},
        "AllowedInstanceTypes": ["m5.*", "r5.*"],
    });
    let policy = mixed(json!([{"InstanceRequirements": requirements}]), json!({}));
    let group = described(10, with(policy, json!({"DesiredCapacityType": "vcpu"})));
    assert_eq!(lines(&bill(group), COUNTS), ["m5.xlarge on-demand 3"]);
}

#[test]
fn a_template_may_stand_in_another_file() {
    let version = |number, name| {
        let data = json!({"InstanceType": name});
        json!({"LaunchTemplateId": "lt-1", "VersionNumber": number, "LaunchTemplateData": data})
    };
    let versions =
        json!({"LaunchTemplateVersions": [version(1, "m5.large"), version(2, "c5.large")]});
    let group = described(3, by_template());
    assert_hourly(&run(&[&group, &versions]).ok().json()["total"], 3.0 * 0.085);
    assert_eq!(run(&[&group]).exits(1).json()["total"]["unpriced"], 3);
}

#[test]
fn without_its_template_a_group_has_the_type_of_its_machines() {
    let member =
        json!({"InstanceId": "i-1", "InstanceType": "c5.large", "LifecycleState": "InService"});
    let group = described(2, with(by_template(), json!({"Instances": [member]})));
    assert_eq!(lines(&bill(&group), COUNTS), ["c5.large on-demand 2"]);
    let queried = &group["AutoScalingGroups"];
    assert_eq!(lines(&bill(queried), COUNTS), ["c5.large on-demand 2"]);
}

#[test]
fn a_group_adds_only_the_machines_that_are_not_listed_already() {
    let policy = mixed(json!([{"InstanceType": "m5.large"}]), json!({}));
    let group = described(3, policy.clone());
    let members = [1, 2].map(|it| instance(it, tagged("aws:autoscaling:groupName", "web")));
    let by_tag = run(&[&group, &page(members), &group]).ok().json();
    assert_eq!(
        lines(&by_tag, "kind count"),
        ["AutoScalingGroup 1", "Instance 2"]
    );

    let listed = instance(1, json!({}));
    let member = json!({"InstanceId": listed["InstanceId"], "LifecycleState": "InService"});
    let group = described(1, with(policy, json!({"Instances": [member]})));
    assert_hourly(&run(&[&group, &page([listed])]).ok().json()["total"], 0.096);
}

#[test]
fn a_node_group_and_its_auto_scaling_group_count_once() {
    let policy = mixed(json!([{"InstanceType": "m5.large"}]), json!({}));
    let group = described(3, with(policy, tagged("eks:nodegroup-name", "ng")));
    let config = "managedNodeGroups: [{name: ng, instanceType: m5.large, desiredCapacity: 3}]";
    assert_hourly(&run(&[&config, &group]).ok().json()["total"], 3.0 * 0.096);
}

#[test]
fn eksctl_fills_in_its_own_defaults() {
    let config = "
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: shop, region: us-east-1}
nodeGroups:
- name: bare
- {name: least, instanceType: c5.large, minSize: 4, maxSize: 9}
- {name: off, instanceType: c5.large, desiredCapacity: 0}
- name: mix
  desiredCapacity: 4
  instancesDistribution:
    instanceTypes: [m5.large]
    onDemandPercentageAboveBaseCapacity: 50
managedNodeGroups:
- {name: cheapest, instanceTypes: [m5.large, m5a.large], desiredCapacity: 1}
- {name: selected, instanceSelector: {vCPUs: 2, memory: 4GiB, allow: '^c5\\.'}, desiredCapacity: 3}
- {name: spot, instanceType: c5.large, spot: true}
";
    let expected = [
        "bare m5.large on-demand 2",
        "cheapest m5a.large on-demand 1",
        "least c5.large on-demand 4",
        "mix m5.large on-demand 2",
        "mix m5.large spot 2",
        "selected c5.large on-demand 3",
        "spot c5.large spot 2",
    ];
    assert_eq!(lines(&bill(config), &format!("name {COUNTS}")), expected);
}

#[test]
fn a_size_that_cannot_be_meant_is_an_error() {
    for (field, message) in [
        ("desiredCapacty: 9", "did you mean 'desiredCapacity'"),
        ("desiredCapacity: -1", "'-1' is not a whole number"),
        ("desiredCapacity: 1e30", "is not a whole number"),
    ] {
        let config = format!("nodeGroups: [{{name: a, {field}}}]");
        run(&[&config]).exits(2).says(message);
    }
}

#[test]
fn a_cloudformation_template_is_read_at_its_defaults() {
    let template = "
Parameters: {Size: {Type: Number, Default: 3}}
Resources:
  Bastion: {Type: 'AWS::EC2::Instance', Properties: {InstanceType: t3.nano}}
  Template:
    Type: AWS::EC2::LaunchTemplate
    Properties: {LaunchTemplateData: {InstanceType: c5.large}}
  Web:
    Type: AWS::AutoScaling::AutoScalingGroup
    Properties:
      DesiredCapacity: !Ref Size
      LaunchTemplate: {LaunchTemplateId: !Ref Template}
";
    let found = lines(&bill(template), "name instance_type count");
    assert_eq!(found, ["Bastion t3.nano 1", "Web c5.large 3"]);
}

#[test]
fn node_groups_of_one_name_in_two_clusters_are_both_billed() {
    let tags = json!({"Tags": [
        {"Key": "eks:nodegroup-name", "Value": "workers"},
        {"Key": "eks:cluster-name", "Value": "staging"},
    ]});
    let running = page([instance(1, tags)]);
    for (cluster, hourly) in [("staging", 0.096), ("prod", 0.192)] {
        let config = json!({
            "kind": "ClusterConfig",
            "metadata": {"name": cluster, "region": "us-east-1"},
            "managedNodeGroups": [{"name": "workers", "desiredCapacity": 1}],
        });
        let described = json!({"nodegroup": {
            "nodegroupName": "workers", "clusterName": cluster,
            "instanceTypes": ["m5.large"], "scalingConfig": {"desiredSize": 1},
        }});
        for group in [config, described] {
            assert_hourly(&run(&[&running, &group]).ok().json()["total"], hourly);
        }
    }
}

#[test]
fn a_group_that_runs_another_type_than_it_is_priced_at_says_so() {
    for (running, is_noted) in [("m5.4xlarge", true), ("m5.large", false)] {
        let policy = mixed(json!([{"InstanceType": "m5.large"}]), json!({}));
        let member =
            json!({"InstanceId": "i-1", "InstanceType": running, "LifecycleState": "InService"});
        let members = json!({"Instances": [member]});
        let said = notes(&bill(described(1, with(policy, members))));
        assert_eq!(said.contains("of other types"), is_noted, "{said}");
    }
}

#[test]
fn ubuntu_pro_is_not_priced_as_linux() {
    let config = json!({"managedNodeGroups": [{"name": "pro", "amiFamily": "UbuntuPro2204"}]});
    let bill = run(&[&config]).exits(1).json();
    assert_eq!(lines(&bill, "os cost"), ["ubuntu-pro null"]);
}
