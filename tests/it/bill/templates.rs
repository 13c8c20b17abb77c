//! The disks and addresses that Terraform, CloudFormation, launch templates and eksctl declare.

use serde_json::json;

use super::*;
use crate::support::{codes, list, project};

fn of_instance(values: Value) -> Vec<String> {
    let values = with(json!({"instance_type": "t3.medium"}), values);
    charges(&bill("", &[&terraform(&[("aws_instance", "web", values)])]))
}

fn eksctl(group: Value) -> Value {
    json!({
        "apiVersion": "eksctl.io/v1alpha5", "kind": "ClusterConfig",
        "metadata": {"name": "shop", "region": "us-east-1"},
        "managedNodeGroups": [with(json!({"name": "ng", "instanceType": "m5.large", "desiredCapacity": 2}), group)],
    })
}

#[test]
fn a_root_that_only_the_image_knows_is_assumed_as_infracost_does() {
    let plan = terraform(&[("aws_instance", "web", json!({"instance_type": "t3.medium"}))]);
    let bill = bill("--strict", &[&plan]);
    assert_eq!(charges(&bill), ["gp2 8 GiB 0.80?"]);
    assert_eq!(monthly(&bill["total"]), "31.17", "30.37 + 0.80");
    assert!(codes(&bill).contains(&"disk-assumed"));

    let old = terraform(&[("aws_instance", "web", json!({"instance_type": "m3.large"}))]);
    assert_eq!(
        monthly(&super::bill("", &[&old])["total"]),
        "97.89",
        "97.09 + 0.80"
    );
}

#[test]
fn an_instance_pays_for_its_blocks_and_its_address() {
    let found = of_instance(json!({
        "associate_public_ip_address": true,
        "root_block_device": [{"volume_size": 50, "volume_type": "gp3", "iops": 0}],
        "ebs_block_device": [
            {"device_name": "/dev/sdf", "volume_size": 10},
            {"device_name": "/dev/sdg", "volume_size": 30, "volume_type": "io1", "iops": 300},
        ],
        "ephemeral_block_device": [{"device_name": "/dev/sdh", "virtual_name": "ephemeral0"}],
    }));
    let expected = [
        "gp2 10 GiB 1.00",
        "gp3 50 GiB 4.00",
        "in-use 1 address 3.65",
        "io1 30 GiB 3.75",
        "io1 300 IOPS 19.50",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_size_that_only_a_snapshot_knows_has_no_price() {
    let block = json!([{"device_name": "/dev/sdf", "snapshot_id": "snap-1"}]);
    let found = of_instance(json!({"ebs_block_device": block}));
    assert_eq!(found, ["gp2 - GiB -", "gp2 8 GiB 0.80?"]);
}

#[test]
fn an_image_that_the_plan_has_looked_up_gives_the_root() {
    let values = json!({"instance_type": "t3.medium", "ami": "ami-1"});
    let mut plan = terraform(&[("aws_instance", "web", values)]);
    plan["prior_state"]["values"]["root_module"]["resources"] = json!([{
        "address": "data.aws_ami.big", "mode": "data", "type": "aws_ami",
        "values": {"id": "ami-1", "root_device_name": "/dev/sda1", "block_device_mappings": [
            {"device_name": "/dev/sda1", "ebs": {"volume_size": "75", "volume_type": "gp3", "iops": "0"}},
            {"device_name": "/dev/sdb", "ebs": {}, "virtual_name": "ephemeral0"},
        ]},
    }]);
    assert_eq!(charges(&bill("", &[&plan])), ["gp3 75 GiB 6.00"]);
}

#[test]
fn what_a_state_repeats_and_the_cli_lists_too_counts_once() {
    let resource = |kind: &str, values| json!({"address": format!("{kind}.db"), "type": kind, "values": values});
    let disk = |id, device, gib| json!({"volume_id": id, "device_name": device, "volume_size": gib, "volume_type": "gp3"});
    let state = json!({"format_version": "1.0", "values": {"root_module": {"resources": [
        resource("aws_instance", json!({
            "id": "i-1", "instance_type": "m5.large", "public_ip": "198.51.100.1",
            "associate_public_ip_address": true,
            "root_block_device": [disk("vol-1", "/dev/xvda", 20)],
            "ebs_block_device": [disk("vol-2", "/dev/sdf", 100)],
        })),
        resource("aws_ebs_volume", json!({"id": "vol-2", "size": 100, "type": "gp3"})),
        resource("aws_eip", json!({"public_ip": "198.51.100.1", "instance": "i-1"})),
    ]}}});
    let listed = json!({"Volumes": [volume("vol-1", "gp3", 20, Some("i-1")), volume("vol-2", "gp3", 100, Some("i-1"))]});
    let machines = instances([instance("i-1", json!({"PublicIpAddress": "198.51.100.1"}))]);
    for files in [
        &[&state][..],
        &[&state, &listed],
        &[&state, &listed, &machines],
    ] {
        let bill = bill("", files);
        assert_eq!(
            monthly(&bill["total"]),
            "83.33",
            "70.08 + 120 × 0.08 + 3.65"
        );
        assert_eq!(bill["not_covered"], json!([]));
    }
}

#[test]
fn cloudformation_declares_the_same_things() {
    let mapping = json!([{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": {"Ref": "Size"}, "VolumeType": "gp3"}},
                         {"DeviceName": "/dev/sdb", "VirtualName": "ephemeral0"}]);
    let template = json!({
        "Parameters": {"Size": {"Type": "Number", "Default": "25"}, "Open": {"Type": "Number"}},
        "Resources": {
            "Web": {"Type": "AWS::EC2::Instance", "Properties": {
                "InstanceType": "m5.large", "BlockDeviceMappings": mapping,
                "NetworkInterfaces": [{"AssociatePublicIpAddress": true}]}},
            "Address": {"Type": "AWS::EC2::EIP", "Properties": {"InstanceId": {"Ref": "Web"}}},
            "Data": {"Type": "AWS::EC2::Volume", "Properties": {
                "Size": 40, "VolumeType": "st1", "AvailabilityZone": {"Fn::GetAtt": ["Web", "AvailabilityZone"]}}},
            "More": {"Type": "AWS::EC2::Volume", "Properties": {"Size": {"Ref": "Open"}, "VolumeType": "sc1"}},
        },
    });
    let expected = [
        "gp3 25 GiB 2.00",
        "in-use 1 address 3.65",
        "sc1 - GiB -",
        "st1 40 GiB 1.80",
    ];
    assert_eq!(charges(&bill("", &[&template])), expected);
}

#[test]
fn only_one_of_two_usual_names_is_the_root() {
    let mapping =
        |name, gib| json!({"DeviceName": name, "Ebs": {"VolumeSize": gib, "VolumeType": "gp3"}});
    let mappings = [mapping("/dev/xvda", 500), mapping("/dev/sda1", 20)];
    let properties = json!({"InstanceType": "m5.large", "BlockDeviceMappings": mappings});
    let template =
        json!({"Resources": {"Web": {"Type": "AWS::EC2::Instance", "Properties": properties}}});
    // 70.08 + 520 × 0.08
    assert_eq!(monthly(&bill("", &[&template])["total"]), "111.68");
}

fn group(fields: Value) -> Value {
    let base = json!({
        "AutoScalingGroupName": "web", "MinSize": 0, "MaxSize": 5, "DesiredCapacity": 3,
        "LaunchTemplate": {"LaunchTemplateId": "lt-1", "Version": "1"},
    });
    json!({"AutoScalingGroups": [with(base, fields)], "LaunchTemplateVersions": [{
        "LaunchTemplateId": "lt-1", "VersionNumber": 1,
        "LaunchTemplateData": {"InstanceType": "m5.large", "BlockDeviceMappings": [
            {"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 50, "VolumeType": "gp3"}}]},
    }]})
}

#[test]
fn a_group_has_its_templates_disks_however_its_machines_are_listed() {
    let tags = json!({"Tags": [{"Key": "aws:autoscaling:groupName", "Value": "web"}]});
    let machines = instances(["i-1", "i-2"].map(|id| instance(id, tags.clone())));
    let group = group(json!({}));
    assert_eq!(charges(&bill("", &[&group])), ["gp3 150 GiB 12.00"]);
    let with_machines = bill("", &[&group, &machines]);
    assert_eq!(
        monthly(&with_machines["total"]),
        "222.24",
        "3 × (70.08 + 4.00)"
    );

    // One of them has been given a larger root since.
    let listed = json!({"Volumes": [volume("vol-1", "gp3", 80, Some("i-1"))]});
    let with_volumes = bill("", &[&group, &machines, &listed]);
    assert_eq!(monthly(&with_volumes["total"]), "224.64");
}

#[test]
fn a_stopped_warm_pool_pays_for_its_disks() {
    let pool = json!({"WarmPoolConfiguration": {"PoolState": "Stopped"}, "WarmPoolSize": 2});
    let bill = bill("", &[&group(pool)]);
    assert_eq!(charges(&bill), ["gp3 250 GiB 20.00"]);
    assert_eq!(bill["total"]["count"], 3);

    // Without a maximum to fill the group up to, the pool has its own minimum.
    let pool = json!({"WarmPoolConfiguration": {"MinSize": 1}, "MaxSize": null});
    assert_eq!(
        charges(&super::bill("", &[&group(pool)])),
        ["gp3 200 GiB 16.00"]
    );
}

#[test]
fn the_disks_of_a_scheduled_group_pay_for_its_hours() {
    let path = project("tests/fixtures/cases/tf-scheduled-group.json");
    let plan = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    // 20 machines for 50 of a week's 168 hours, at 0.80 each.
    assert_eq!(
        charges(&bill("--region us-east-1", &[&plan])),
        ["gp2 160 GiB 4.76?"]
    );
}

#[test]
fn a_managed_group_has_the_disks_that_eks_gives_it() {
    let of = |values| {
        let base =
            json!({"instance_types": ["t3.medium"], "scaling_config": [{"desired_size": 3}]});
        let plan = terraform(&[("aws_eks_node_group", "ng", with(base, values))]);
        run("cost -o json", &[&plan]).json()
    };
    assert_eq!(monthly(&of(json!({}))["total"]), "97.10", "91.10 + 6.00");
    assert_eq!(
        charges(&of(json!({"disk_size": 100}))),
        ["gp2 300 GiB 30.00"]
    );
    let bottlerocket = of(json!({"ami_type": "BOTTLEROCKET_x86_64"}));
    assert_eq!(
        charges(&bottlerocket),
        ["gp2 60 GiB 6.00", "gp3 6 GiB 0.48"]
    );
    let windows = of(json!({"ami_type": "WINDOWS_CORE_2022_x86_64"}));
    assert_eq!(charges(&windows), ["gp2 150 GiB 15.00"]);
    let unseen = of(json!({"launch_template": [{"id": "lt-1", "version": "1"}]}));
    assert_eq!(
        (charges(&unseen).len(), &unseen["machines_without_disks"]),
        (0, &json!(3))
    );
}

#[test]
fn eksctl_has_a_default_disk_of_its_own_and_a_cluster() {
    const CLUSTER: &str = "standard 1 cluster 73.00";
    let of = |group| charges(&bill("", &[&eksctl(group)]));
    assert_eq!(of(json!({})), ["gp3 160 GiB 12.80", CLUSTER]);
    let tuned = json!({"volumeSize": 30, "volumeIOPS": 3100,
                       "additionalVolumes": [{"volumeName": "/dev/sdf", "volumeSize": 500, "volumeType": "sc1"}]});
    assert_eq!(
        of(tuned),
        [
            "gp3 200 IOPS 1.00",
            "gp3 60 GiB 4.80",
            "sc1 1000 GiB 15.00",
            CLUSTER
        ]
    );
    assert_eq!(of(json!({"launchTemplate": {"id": "lt-1"}})), [CLUSTER]);

    let labels = json!({"eks.amazonaws.com/nodegroup": "ng"});
    let nodes = list(["a", "b"].map(|name| node(name, "m5.large", labels.clone())));
    let other_file = eksctl(json!({"name": "more", "desiredCapacity": 0}));
    let bill = bill("", &[&eksctl(json!({})), &nodes, &other_file]);
    assert_eq!(
        monthly(&bill["total"]),
        "225.96",
        "2 × (70.08 + 6.40) + 73.00"
    );
}

#[test]
fn a_disk_that_is_unknown_until_apply_has_no_price() {
    // The EKS module's mapping, while its KMS key is yet to be made.
    let template = json!({"name": "t", "block_device_mappings": [{"device_name": "/dev/xvda"}]});
    let group = json!({"instance_types": ["m5.large"], "scaling_config": [{"desired_size": 2}],
                       "launch_template": [{"name": "t"}]});
    let mut plan = terraform(&[
        ("aws_eks_node_group", "ng", group),
        ("aws_launch_template", "t", template),
    ]);
    plan["resource_changes"][1]["change"]["after_unknown"] =
        json!({"block_device_mappings": [{"ebs": true}]});
    assert_eq!(charges(&bill("", &[&plan])), ["- - GiB -"]);

    // A `for_each` mostly has a local for whether to create anything, and passes null on.
    for (reference, expected) in [
        ("local.iops", "gp3 - GiB -"),
        ("each.value.iops", "gp3 10 GiB 0.80"),
    ] {
        let mut plan = terraform(&[("aws_ebs_volume", "data", json!({"size": 10, "type": "gp3"}))]);
        plan["configuration"] = json!({"root_module": {"resources": [{
            "address": "aws_ebs_volume.data", "expressions": {"iops": {"references": [reference]}},
            "for_each_expression": {"references": ["local.create"]},
        }]}});
        assert_eq!(charges(&bill("", &[&plan])), [expected]);
    }
}

#[test]
fn a_volume_that_outlives_its_instance_is_no_saving() {
    let saved = |is_deleted: bool| {
        let root = json!([{"volume_id": "vol-1", "volume_size": 500, "volume_type": "gp2",
                           "delete_on_termination": is_deleted}]);
        let values = json!({"id": "i-1", "instance_type": "m5.large", "root_block_device": root});
        let plan = crate::cost::support::terraform_plan(&[("aws_instance", "db", values)], &[]);
        bill("", &[&plan])["monthly_increase"].as_f64().unwrap()
    };
    assert_eq!([true, false].map(saved), [-120.08, -70.08]);
}
