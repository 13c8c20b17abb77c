//! Terraform's plans and states.

use serde_json::{Value, json};

use super::{assert_hourly, bill, instance, lines, page, run, with};
use crate::support::{Sandbox, pick};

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
fn a_planned_group_grows_to_its_minimum() {
    let template = json!({"id": "lt-1", "instance_type": "m5.large"});
    let group = json!({"desired_capacity": 2, "min_size": 20, "launch_template": [{"id": "lt-1"}]});
    let resources = [
        resource("aws_launch_template.web", template),
        resource("aws_autoscaling_group.web", group),
    ];
    assert_hourly(&bill(plan(&resources, json!({})))["total"], 1.92);
}

/// A plan from these resources to those, with these actions by address.
fn change_plan(prior: &[Value], planned: &[Value], actions: &[(&str, &[&str])]) -> Value {
    let change = |(address, actions): &(&str, &[&str])| {
        let side = |all: &[Value]| {
            let found = all.iter().find(|it| it["address"] == *address);
            found.map(|it| it["values"].clone())
        };
        let change = json!({"actions": actions, "before": side(prior), "after": side(planned)});
        with(resource(address, json!(null)), json!({"change": change}))
    };
    let changes = Vec::from_iter(actions.iter().map(change));
    let rest = json!({"prior_state": {"values": values(prior)}, "resource_changes": changes});
    with(plan(planned, json!({})), rest)
}

#[test]
fn an_updated_template_changes_only_the_groups_that_follow_its_latest_version() {
    let old = json!({"id": "lt-1", "instance_type": "m5.large", "latest_version": 7, "default_version": 7});
    let new = json!({"id": "lt-1", "instance_type": "c5.large", "default_version": 7});
    for (version, expected) in [
        ("$Latest", "c5.large"),
        ("8", "c5.large"),
        ("$Default", "m5.large"),
        ("7", "m5.large"),
        ("3", "null"),
    ] {
        let link = json!([{"id": "lt-1", "version": version}]);
        let group = json!({"desired_capacity": 1, "launch_template": link});
        let side = |template: &Value| {
            [
                resource("aws_launch_template.web", template.clone()),
                resource("aws_autoscaling_group.web", group.clone()),
            ]
        };
        let actions: [(&str, &[&str]); 2] = [
            ("aws_launch_template.web", &["update"]),
            ("aws_autoscaling_group.web", &["no-op"]),
        ];
        let bill = bill(change_plan(&side(&old), &side(&new), &actions));
        assert_eq!(lines(&bill, "instance_type"), [expected], "{version}");
    }
}

#[test]
fn a_template_is_paired_with_a_group_only_by_the_groups_own_key() {
    let outcome = |keys: [&str; 2], groups: &[&str], index: &[&str]| {
        let template = |key, name| typed(&format!("aws_launch_template.this[{key}]"), name);
        let mut resources = vec![template(keys[0], "m5.large"), template(keys[1], "c5.large")];
        let group = |key| new_group(&format!("aws_autoscaling_group.this[{key}]"), 1);
        resources.extend(groups.iter().map(group));
        let block = group_block(&[&["aws_launch_template.this"], index].concat());
        lines(
            &bill(plan(&resources, json!({"resources": [block]}))),
            "instance_type",
        )
    };
    let (names, numbers) = (["\"a\"", "\"b\""], ["0", "1"]);
    assert_eq!(outcome(names, &names[1..], &["each.key"]), ["c5.large"]);
    assert_eq!(
        outcome(numbers, &numbers, &["count.index"]),
        ["c5.large", "m5.large"]
    );
    for index in [
        &["each.value"][..],
        &["local.sizes", "each.key"],
        &["var.size"],
    ] {
        assert_eq!(outcome(names, &names[..1], index), ["null"], "{index:?}");
    }
    // With one group for two templates, the index may well be `count.index + 1`.
    assert_eq!(outcome(numbers, &numbers[..1], &["count.index"]), ["null"]);
}

#[test]
fn each_override_follows_its_own_reference() {
    let link = json!({"launch_template_specification": [{"version": "$Latest"}]});
    let template = with(link.clone(), json!({"override": [link]}));
    let group =
        json!({"desired_capacity": 1, "mixed_instances_policy": [{"launch_template": [template]}]});
    let resources = [
        typed("aws_launch_template.base", "m5.large"),
        typed("aws_launch_template.own", "c5.large"),
        resource("aws_autoscaling_group.this", group),
    ];
    let to =
        |name| json!({"launch_template_specification": [{"launch_template_id": refers(&[name])}]});
    let template = with(
        to("aws_launch_template.base"),
        json!({"override": [to("aws_launch_template.own")]}),
    );
    let expressions = json!({"mixed_instances_policy": [{"launch_template": [template]}]});
    let block = json!({"address": "aws_autoscaling_group.this", "expressions": expressions});
    let bill = bill(plan(&resources, json!({"resources": [block]})));
    assert_eq!(lines(&bill, "instance_type"), ["c5.large"]);
}

#[test]
fn an_omitted_percentage_is_the_zero_that_the_provider_sends() {
    for (distribution, expected) in [
        (json!([]), &["on-demand 4"][..]),
        (
            json!([{"on_demand_base_capacity": 1}]),
            &["on-demand 1", "spot 3"],
        ),
    ] {
        let policy = json!([{"instances_distribution": distribution,
            "launch_template": [{"override": [{"instance_type": "m5.large"}]}]}]);
        let group = json!({"desired_capacity": 4, "mixed_instances_policy": policy});
        let bill = bill(plan(
            &[resource("aws_autoscaling_group.this", group)],
            json!({}),
        ));
        assert_eq!(lines(&bill, "capacity_type count"), expected);
    }
}

/// A group of 2 to 30 m5.large, with scheduled actions.
fn scheduled(actions: &[Value]) -> Value {
    let group = json!({"name": "web", "desired_capacity": 2, "min_size": 2, "max_size": 30,
                       "launch_configuration": "base"});
    let mut resources = vec![
        resource("aws_autoscaling_group.web", group),
        resource(
            "aws_launch_configuration.base",
            json!({"name": "base", "instance_type": "m5.large"}),
        ),
    ];
    for (number, action) in actions.iter().enumerate() {
        let unchanged = json!({"autoscaling_group_name": "web", "min_size": -1, "max_size": -1});
        let address = format!("aws_autoscaling_schedule.at[{number}]");
        resources.push(resource(&address, with(unchanged, action.clone())));
    }
    bill(plan(&resources, json!({})))
}

#[test]
fn each_scheduled_size_counts_for_its_share_of_the_week() {
    let at =
        |recurrence: &str, size: u32| json!({"recurrence": recurrence, "desired_capacity": size});
    // Ten for half of each day, and otherwise the minimum of two.
    let bill = scheduled(&[at("0 6 * * *", 10), at("0 18 * * *", 0)]);
    assert_eq!(lines(&bill, "count hours"), ["2 730.0", "8 365.0"]);
    assert_hourly(&bill["total"], 6.0 * 0.096);

    // Something else must raise a group that its actions only lower.
    let lowered = with(at("0 18 * * 5", 0), json!({"min_size": 0}));
    assert_eq!(lines(&scheduled(&[lowered]), "count hours"), ["2 730.0"]);

    for irregular in [
        with(
            at("0 6 * * *", 10),
            json!({"start_time": "2999-01-01T00:00:00Z"}),
        ),
        at("0 6 1 * *", 10),
        json!({"start_time": "2031-01-01T00:00:00Z", "desired_capacity": 10}),
        with(at("0 6 * * *", 10), json!({"time_zone": "Asia/Tokyo"})),
    ] {
        let bill = scheduled(&[irregular, at("0 18 * * *", 0)]);
        assert_eq!(lines(&bill, "reason"), ["schedule not weekly"]);
    }
    let elsewhere = with(
        at("0 6 * * *", 10),
        json!({"autoscaling_group_name": "theirs"}),
    );
    assert_eq!(scheduled(&[elsewhere])["total"]["complete"], false);
}

#[test]
fn a_resource_sets_an_instances_state() {
    let outcome = |own: Value, setter: Value| {
        let resources = [
            resource(
                "aws_instance.db",
                with(json!({"instance_type": "m5.large"}), own),
            ),
            resource("aws_ec2_instance_state.db", setter),
        ];
        let id = refers(&["aws_instance.db.id", "aws_instance.db"]);
        let block =
            json!({"address": "aws_ec2_instance_state.db", "expressions": {"instance_id": id}});
        run(&[&plan(&resources, json!({"resources": [block]}))])
            .ok()
            .json()["total"]["count"]
            .clone()
    };
    assert_eq!(outcome(json!({}), json!({"state": "stopped"})), 0);
    let stopped = json!({"id": "i-1", "instance_state": "stopped"});
    assert_eq!(
        outcome(stopped, json!({"instance_id": "i-1", "state": "running"})),
        1
    );
}

#[test]
fn a_forgotten_instance_runs_on_beside_its_replacement() {
    let side = |name| [typed("aws_instance.db", name)];
    let actions: [(&str, &[&str]); 1] = [("aws_instance.db", &["create", "forget"])];
    let bill = bill(change_plan(&side("m5.large"), &side("c5.large"), &actions));
    assert_hourly(&bill["total"], 0.096 + 0.085);
}

#[test]
fn what_a_plan_forgets_is_planned_without_values() {
    let prior = [
        typed("aws_instance.db", "m5.large"),
        resource("aws_nat_gateway.n", json!({})),
    ];
    let actions: [(&str, &[&str]); 2] = [
        ("aws_instance.db", &["forget"]),
        ("aws_nat_gateway.n", &["forget"]),
    ];
    let planned = actions.map(|(address, _)| resource(address, json!(null)));
    let plan = change_plan(&prior, &planned, &actions).to_string();
    let bill = Sandbox::new().pipe(
        "cost - -o json --compute-only --strict --max-increase 0",
        plan,
    );
    assert_hourly(&bill.ok().json()["total"], 0.096);
}

#[test]
fn a_group_that_moves_to_a_new_template_keeps_the_old_name_in_the_plan() {
    let link = json!([{"name": "old", "version": "$Latest"}]);
    let resources = [
        resource(
            "aws_launch_template.old",
            json!({"id": "lt-1", "name": "old", "instance_type": "t3.nano"}),
        ),
        typed("module.big.aws_launch_template.this", "m5.large"),
        resource(
            "aws_autoscaling_group.this",
            json!({"id": "web", "desired_capacity": 1, "launch_template": link}),
        ),
    ];
    // The link is behind a local, and then in a dynamic block.
    for (blocks, expected) in [
        (json!([group_block(&["local.id"])]), "m5.large"),
        (json!([]), "null"),
    ] {
        let bill = bill(plan(&resources, json!({"resources": blocks})));
        assert_eq!(lines(&bill, "instance_type"), [expected]);
    }
}

#[test]
fn a_local_may_name_a_template_of_a_module_below() {
    let resources = [
        typed("aws_launch_template.own", "t3.nano"),
        typed("module.big.aws_launch_template.this", "m5.large"),
        new_group("aws_autoscaling_group.this", 1),
    ];
    for references in [&["local.id"][..], &["local.id", "aws_launch_template.own"]] {
        let bill = bill(plan(
            &resources,
            json!({"resources": [group_block(references)]}),
        ));
        assert_eq!(lines(&bill, "reason"), ["known after apply"]);
    }
}

#[test]
fn what_a_plan_marks_as_unknown_has_no_price() {
    let template =
        json!({"id": "lt-1", "instance_type": "m5.large", "latest_version": 4, "placement": [{}]});
    let group = json!({"desired_capacity": 1, "launch_template": [{"id": "lt-1"}]});
    let resources = [
        resource("aws_launch_template.t", template),
        resource("aws_autoscaling_group.g", group),
    ];
    let actions: [(&str, &[&str]); 2] = [
        ("aws_launch_template.t", &["create"]),
        ("aws_autoscaling_group.g", &["create"]),
    ];
    for (change, marks, code) in [
        (
            1,
            json!({"mixed_instances_policy": true, "availability_zones": true}),
            0,
        ),
        (0, json!({"placement": [{"tenancy": true}]}), 1),
        (1, json!({"warm_pool": true}), 1),
        (1, json!({"launch_template": [{"version": true}]}), 1),
    ] {
        let mut plan = change_plan(&[], &resources, &actions);
        plan["resource_changes"][change]["change"]["after_unknown"] = marks;
        run(&[&plan]).exits(code);
    }
}

#[test]
fn a_tag_is_no_change_to_a_group_without_a_price() {
    let side = |tags| {
        let group =
            json!({"desired_capacity": 1, "launch_template": [{"id": "lt-1"}], "tag": tags});
        [resource("aws_autoscaling_group.g", group)]
    };
    let tagged = side(json!([{"key": "team", "value": "shop"}]));
    let plan = change_plan(
        &side(json!([])),
        &tagged,
        &[("aws_autoscaling_group.g", &["update"])],
    );
    Sandbox::new()
        .pipe("cost - --max-increase 0", plan.to_string())
        .ok();
}

#[test]
fn the_prior_state_of_terraform_0_12_lacks_module_and_index() {
    let old = |index| {
        with(
            typed("aws_instance.web", "m5.large"),
            json!({"index": index}),
        )
    };
    let module = json!({"address": "module.app", "resources": [old(0), old(1)]});
    let kept = "module.app.aws_instance.web[0]";
    let actions: [(&str, &[&str]); 2] = [
        (kept, &["no-op"]),
        ("module.app.aws_instance.web[1]", &["delete"]),
    ];
    let mut plan = change_plan(&[], &[typed(kept, "m5.large")], &actions);
    plan["prior_state"]["values"]["root_module"]["child_modules"] = json!([module]);
    let bill = run(&[&plan]).ok().json();
    assert_eq!([&bill["before"]["count"], &bill["total"]["count"]], [2, 1]);
}

#[test]
fn a_plan_whose_changes_and_values_disagree_passes_no_limit() {
    let small = [typed("aws_instance.db", "t3.nano")];
    let whole = |action| change_plan(&small, &small, &[("aws_instance.db", &[action])]);
    let limited =
        |plan: &Value| Sandbox::new().pipe("cost - --max-increase 1000", plan.to_string());
    limited(&whole("update")).ok();

    let mut resized = whole("update");
    resized["resource_changes"][0]["change"]["after"]["instance_type"] = json!("m5.large");
    let mut without_values = change_plan(&[], &small, &[("aws_instance.db", &["create"])]);
    without_values["planned_values"] = json!({});
    let without_change = change_plan(&[], &small, &[]);
    for plan in [resized, without_values, without_change, whole("delete")] {
        limited(&plan).exits(1);
        assert_eq!(lines(&bill(&plan), "reason"), ["plan disagrees"]);
    }
}

#[test]
fn auto_modes_nodes_complete_the_bill_of_its_cluster() {
    let cluster = |enabled| {
        let cluster = json!({"name": "main", "compute_config": [{"enabled": enabled}]});
        json!({"values": values(&[resource("aws_eks_cluster.main", cluster)])})
    };
    run(&[&cluster(false)]).ok();
    assert_eq!(
        run(&[&cluster(true)]).exits(1).json()["total"]["complete"],
        false
    );
    let managed = json!({"Operator": {"Managed": true, "Principal": "eks.amazonaws.com"}});
    let bill = run(&[&cluster(true), &page([instance(1, managed)])])
        .ok()
        .json();
    assert_hourly(&bill["total"], 0.096);
}

#[test]
fn billable_resources_of_other_services_are_not_covered() {
    let all = |kinds: &str| {
        Vec::from_iter(
            kinds
                .split(' ')
                .map(|it| resource(&format!("{it}.x"), json!({}))),
        )
    };
    let free = all(
        "aws_iam_role aws_vpc aws_db_subnet_group aws_lb_listener aws_security_group random_id",
    );
    let prior = [free.clone(), all("aws_db_instance aws_lb")].concat();
    let planned = [free, all("aws_ec2_transit_gateway_vpc_attachment aws_lb")].concat();
    let actions: [(&str, &[&str]); 3] = [
        ("aws_db_instance.x", &["delete"]),
        ("aws_ec2_transit_gateway_vpc_attachment.x", &["create"]),
        ("aws_lb.x", &["no-op"]),
    ];
    let bill = bill(change_plan(&prior, &planned, &actions));
    assert_eq!(
        pick(&bill["not_covered"], &["kind", "changed"]),
        json!([
            ["aws_db_instance", true],
            ["aws_ec2_transit_gateway_vpc_attachment", true],
            ["aws_lb", false]
        ])
    );
}

#[test]
fn a_change_to_what_has_no_price_passes_no_limit() {
    let side = |size: u32| {
        [resource(
            "aws_emr_instance_group.core",
            json!({"instance_count": size}),
        )]
    };
    for (size, action, code) in [(2, "no-op", 0), (200, "update", 1)] {
        let plan = change_plan(
            &side(2),
            &side(size),
            &[("aws_emr_instance_group.core", &[action])],
        );
        Sandbox::new()
            .pipe("cost - --max-increase 10", plan.to_string())
            .exits(code);
    }
}
