//! Terraform's plans and states.

use serde_json::{Value, json};

use super::{assert_hourly, bill, instance, lines, page, run, with};
use crate::support::notes;

/// The type is the last name but one of the address.
fn resource(address: &str, values: Value) -> Value {
    let kind = address.rsplit('.').nth(1).unwrap();
    json!({"address": address, "mode": "managed", "type": kind, "values": values})
}

fn values(resources: &[Value]) -> Value {
    json!({"root_module": {"child_modules": [{"resources": resources}]}})
}

fn plan(resources: &[Value], root_module: Value) -> Value {
    let provider = json!({"expressions": {"region": {"constant_value": "us-east-1"}}});
    json!({
        "format_version": "1.2",
        "planned_values": values(resources),
        "configuration": {"provider_config": {"aws": provider}, "root_module": root_module},
    })
}

fn typed(address: &str, name: &str) -> Value {
    resource(address, json!({"instance_type": name}))
}

fn new_group(address: &str, desired: u64) -> Value {
    let link = json!([{"version": "$Latest"}]);
    resource(
        address,
        json!({"desired_capacity": desired, "launch_template": link}),
    )
}

fn refers(references: &[&str]) -> Value {
    json!({"references": references})
}

fn group_block(references: &[&str]) -> Value {
    let expressions = json!({"launch_template": [{"id": refers(references)}]});
    json!({"address": "aws_autoscaling_group.this", "expressions": expressions})
}

#[test]
fn each_way_to_ask_for_an_instance_is_read() {
    let large =
        |address, fields| resource(address, with(json!({"instance_type": "m5.large"}), fields));
    let market = json!({"instance_market_options": [{"market_type": "spot"}]});
    let resources = [
        large("aws_instance.web[0]", json!({})),
        large("aws_instance.web[1]", json!({})),
        large("aws_instance.off", json!({"instance_state": "stopped"})),
        large("aws_instance.cheap", market),
        large("aws_spot_instance_request.bid", json!({})),
        with(
            large("aws_instance.other", json!({})),
            json!({"mode": "data"}),
        ),
        resource(
            "aws_instance.made",
            json!({"launch_template": [{"name": "base"}]}),
        ),
        resource(
            "aws_launch_template.base",
            json!({"name": "base", "instance_type": "c5.large"}),
        ),
    ];
    let bill = bill(json!({"values": values(&resources)}));
    let expected = [
        "aws_instance.cheap m5.large spot 1",
        "aws_instance.made c5.large on-demand 1",
        "aws_instance.web m5.large on-demand 2",
        "aws_spot_instance_request.bid m5.large spot 1",
    ];
    assert_eq!(
        lines(&bill, "name instance_type capacity_type count"),
        expected
    );
}

#[test]
fn a_template_is_followed_out_of_one_module_and_into_another() {
    let resources = [
        typed(r#"module.image["a"].aws_launch_template.this"#, "m5.large"),
        typed(r#"module.image["b"].aws_launch_template.this"#, "c5.large"),
        new_group("module.fixed.aws_autoscaling_group.this", 1),
        new_group(r#"module.each["a"].aws_autoscaling_group.this"#, 2),
        new_group(r#"module.each["b"].aws_autoscaling_group.this"#, 3),
    ];
    let id = refers(&["aws_launch_template.this.id", "aws_launch_template.this"]);
    let call = |references| {
        let module = json!({"resources": [group_block(&["var.template"])]});
        json!({"expressions": {"template": refers(references)}, "module": module})
    };
    let calls = json!({
        "image": {"module": {"outputs": {"id": {"expression": id}}}},
        "fixed": call(&[r#"module.image["b"].id"#, r#"module.image["b"]"#]),
        "each": call(&["module.image", "each.key"]),
    });
    let bill = bill(plan(&resources, json!({"module_calls": calls})));
    let found = lines(&bill, "instance_type count");
    assert_eq!(found, ["c5.large 1", "c5.large 3", "m5.large 2"]);
}

#[test]
fn behind_a_local_only_the_modules_one_template_can_be_meant() {
    let mut resources = vec![
        typed("aws_launch_template.one", "c5.large"),
        new_group("aws_autoscaling_group.this", 2),
    ];
    let root = |reference| json!({"resources": [group_block(&[reference])]});
    assert_hourly(&bill(plan(&resources, root("local.id")))["total"], 0.17);
    run(&[&plan(&resources, root("data.aws_launch_template.theirs"))]).exits(1);
    resources.push(typed("aws_launch_template.two", "m5.large"));
    run(&[&plan(&resources, root("local.id"))]).exits(1);
}

#[test]
fn two_plans_keep_their_templates_of_the_same_name_apart() {
    let environment = |name| {
        let template = json!({"name": "web", "instance_type": name});
        let group = json!({"desired_capacity": 1, "launch_template": [{"name": "web"}]});
        let resources = [
            resource("aws_launch_template.this", template),
            resource("aws_autoscaling_group.this", group),
        ];
        plan(&resources, json!({}))
    };
    let both = run(&[&environment("m5.large"), &environment("c5.large")]);
    assert_hourly(&both.ok().json()["total"], 0.096 + 0.085);
}

#[test]
fn each_resource_is_in_its_providers_region() {
    let block = |address, key| json!({"address": address, "provider_config_key": key});
    let resources = ["aws_instance.a", "aws_instance.b"].map(|it| typed(it, "m5.large"));
    let blocks = [
        block("aws_instance.a", "aws"),
        block("aws_instance.b", "aws.europe"),
    ];
    let mut plan = plan(&resources, json!({"resources": blocks}));
    plan["variables"] = json!({"where": {"value": "eu-west-1"}});
    plan["configuration"]["provider_config"]["aws.europe"] =
        json!({"expressions": {"region": refers(&["var.where"])}});
    let found = lines(&bill(plan), "name region");
    assert_eq!(
        found,
        ["aws_instance.a us-east-1", "aws_instance.b eu-west-1"]
    );
}

#[test]
fn a_gap_is_a_default_unless_it_waits_for_another_resource() {
    let outcome = |kind: &str, values: Value, argument: &str, reference| {
        let address = format!("{kind}.this");
        let block = json!({"address": address, "expressions": {argument: refers(&[reference])}});
        let configuration = json!({"name": "base", "instance_type": "m5.large"});
        let resources = [
            resource(&address, values),
            resource("aws_launch_configuration.base", configuration),
        ];
        lines(
            &bill(plan(&resources, json!({"resources": [block]}))),
            "instance_type hourly",
        )
    };
    let group = |reference| {
        let values = json!({"min_size": 2, "launch_configuration": "base"});
        outcome(
            "aws_autoscaling_group",
            values,
            "desired_capacity",
            reference,
        )
    };
    assert_eq!(group("var.size"), ["m5.large 0.192"]);
    assert_eq!(group("random_integer.size"), ["m5.large null"]);
    let node_group = |reference| {
        let values = json!({"scaling_config": [{"desired_size": 1}]});
        outcome("aws_eks_node_group", values, "instance_types", reference)
    };
    assert_eq!(node_group("var.types"), ["t3.medium 0.0416"]);
    assert_eq!(node_group("random_shuffle.types"), ["null null"]);
}

#[test]
fn what_runs_machines_in_another_way_is_listed() {
    for kind in [
        "aws_ec2_fleet",
        "aws_spot_fleet_request",
        "aws_emr_cluster",
        "aws_ec2_host",
    ] {
        let address = format!("{kind}.this");
        let state = json!({"values": values(&[typed(&address, "m5.large")])});
        let bill = run(&[&state]).exits(1).json();
        assert_eq!(lines(&bill, "name cost"), [format!("{address} null")]);
    }
}

#[test]
fn a_plan_starts_from_its_prior_state_and_keeps_what_it_does_not_target() {
    let prior =
        ["grown", "gone", "aside"].map(|it| typed(&format!("aws_instance.{it}"), "m5.large"));
    let changes = ["aws_instance.grown", "aws_instance.gone"].map(|it| json!({"address": it}));
    let plan = with(
        plan(&[typed("aws_instance.grown", "m5.2xlarge")], json!({})),
        json!({"prior_state": {"values": values(&prior)}, "resource_changes": changes}),
    );
    let bill = bill(plan);
    assert_hourly(&bill["before"], 3.0 * 0.096);
    assert_hourly(&bill["total"], 0.384 + 0.096);
}

#[test]
fn an_image_that_was_looked_up_shows_its_licence() {
    let image = json!({"id": "ami-1", "usage_operation": "RunInstances:0010"});
    let resources = [
        with(
            resource("data.aws_ami.rhel", image),
            json!({"mode": "data"}),
        ),
        resource(
            "aws_instance.a",
            json!({"instance_type": "m5.large", "ami": "ami-1"}),
        ),
    ];
    assert_eq!(
        lines(&bill(json!({"values": values(&resources)})), "os"),
        ["rhel"]
    );
}

#[test]
fn a_raw_state_is_read_and_other_output_gets_the_right_command() {
    let instance = |key| {
        let values = json!({"instance_type": "c5.large", "availability_zone": "us-east-1b"});
        json!({"index_key": key, "attributes": values})
    };
    let block = json!({
        "module": "module.app", "mode": "managed", "type": "aws_instance", "name": "web",
        "instances": [instance("a"), instance("b")],
    });
    let state = json!({"version": 4, "lineage": "x", "resources": [block]});
    assert_eq!(
        lines(&bill(state), "name hourly"),
        ["module.app.aws_instance.web 0.17"]
    );
    for other in [
        json!({"version": 3, "lineage": "x", "modules": []}),
        json!({"@level": "info", "@message": "Terraform 1.9.0"}),
    ] {
        run(&[&other]).exits(2).says("terraform show -json");
    }
}

#[test]
fn running_instances_do_not_hide_what_a_plan_does_to_them() {
    let running = page([instance(1, json!({}))]);
    let web = |name: &str| {
        let fields = json!({"id": "i-00000000000000001", "instance_type": name});
        [resource("aws_instance.web", fields)]
    };
    let resized_to = |name| {
        let prior = json!({"prior_state": {"values": values(&web("m5.large"))}});
        with(plan(&web(name), json!({})), prior)
    };
    let unchanged = run(&[&resized_to("m5.large"), &running]).ok().json();
    assert_hourly(&unchanged["total"], 0.096);
    run(&[&resized_to("m5.24xlarge"), &running])
        .exits(2)
        .says("the plan changes i-00000000000000001");
}

#[test]
fn a_planned_group_grows_to_its_minimum_and_minds_its_templates_version() {
    let template = json!({"id": "lt-1", "instance_type": "m5.large", "latest_version": 7});
    for (version, is_noted) in [("3", true), ("7", false)] {
        let link = json!([{"id": "lt-1", "version": version}]);
        let group = json!({"desired_capacity": 2, "min_size": 20, "launch_template": link});
        let resources = [
            resource("aws_launch_template.web", template.clone()),
            resource("aws_autoscaling_group.web", group),
        ];
        let bill = bill(plan(&resources, json!({})));
        assert_hourly(&bill["total"], 1.92);
        assert_eq!(notes(&bill).contains("older version"), is_noted);
    }
}
