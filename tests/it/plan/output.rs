//! Each format of a plan.

use ec2db::{Catalog, Input, PlanOptions, Requirements};
use serde_json::{Value, json};

use super::manifests::*;
use crate::support::{Sandbox, names};

fn shop() -> [Value; 1] {
    [in_namespace(
        "shop",
        deployment("web", 6, ["600m", "1Gi"], json!({})),
    )]
}

/// Pods that take two pools, three zones and both architectures.
fn varied() -> Vec<Value> {
    vec![
        small("web", 3, spreading(term("web", ZONE), json!({}))),
        small("arm", 1, selecting("kubernetes.io/arch", "arm64")),
        small(
            "a-workload-with-a-very-long-name-indeed",
            1,
            selecting("team", "no"),
        ),
        small("spot", 1, selecting("karpenter.sh/capacity-type", "spot")),
    ]
}

#[test]
fn json_has_its_published_keys() {
    let plan = plan(&shop(), "--include m5.large --quiet");
    let entry = json!({
        "instance_type": "m5.large", "capacity_type": "on-demand", "zone": null,
        "node_pool": null, "count": 2, "cost": 0.096,
        "pods": [{"namespace": "shop", "kind": "Deployment", "name": "web", "count": 3}],
    });
    assert_eq!(
        plan["nodes"],
        json!([with(plan["nodes"][0].clone(), entry)])
    );
    let total = json!({"hourly": 0.192, "monthly": 140.16, "compute_monthly": 140.16, "complete": true, "currency": "USD"});
    assert_eq!(
        plan,
        with(
            plan.clone(),
            json!({"total": total, "unplaced": [], "notes": [], "note_details": []})
        )
    );
    // 3600m at 0.096 for 1930m is the least that any bound can say.
    assert!((0.179..=0.192).contains(&plan["lower_bound"].as_f64().unwrap()));
}

#[test]
fn the_library_gives_what_the_command_prints() {
    let requirements = Requirements::new().filter("include", "m5.large").quiet();
    let options = PlanOptions::new()
        .packing(ec2db::PackingMode::Tight)
        .without_eks_daemons()
        .compute_only()
        .min_nodes(3);
    let text = shop()[0].to_string();
    let catalog = Catalog::baked_in().unwrap();
    let planned = catalog.plan(&text, &requirements, &options).unwrap();
    let flags = "--include m5.large --quiet --min-nodes 3";
    assert_eq!(json!(planned), plan(&shop(), flags));
    for (config, format) in [(planned.eksctl, "eksctl"), (planned.karpenter, "karpenter")] {
        let printed = run(&shop(), &format!("{flags} -o {format}")).ok();
        assert_eq!(config.text, printed.stdout);
    }
}

#[test]
fn the_library_reads_files_and_spells_settings_its_own_way() {
    let sandbox = Sandbox::new();
    sandbox.write("shop.json", shop()[0].to_string());
    let input = Input::files([sandbox.path("shop.json")]);
    let requirements = Requirements::new().filter("include", "m5.large");
    let catalog = Catalog::baked_in().unwrap();
    let planned = catalog.plan_cluster(&input, &requirements, &PlanOptions::new().min_nodes(9));
    let notes = planned.unwrap().note_details;
    let empty = notes
        .iter()
        .find(|note| note.code == "empty-nodes")
        .unwrap();
    assert!(empty.message.starts_with("min-nodes "), "{empty}");
}

/// The notes of the eksctl text for these objects.
fn eksctl_codes(objects: &[Value]) -> Vec<&'static str> {
    let text = json!({"kind": "List", "items": objects}).to_string();
    let catalog = Catalog::baked_in().unwrap();
    let plan = catalog.plan(&text, &Requirements::new(), &PlanOptions::new());
    let notes = plan.unwrap().eksctl.note_details;
    notes.iter().map(|note| note.code).collect()
}

#[test]
fn csv_has_a_row_for_each_entry_and_reports_the_unplaced_even_when_quiet() {
    let objects = [
        shop()[0].clone(),
        deployment("big", 1, ["9", "1Gi"], json!({})),
    ];
    let output = run(&objects, "--include m5.large -o csv -q")
        .exits(1)
        .says("1 of big");
    let rows = Vec::from_iter(output.stdout.lines());
    assert_eq!(rows.len(), 2);
    assert!(rows[1].starts_with("m5.large,on-demand,,,2,0.096,0.192,140.16,USD,us-east-1,"));
    assert!(rows[1].ends_with(",1800,1930,3072,6903,shop/web=3"));
}

#[test]
fn a_table_fits_80_columns() {
    let mut objects = varied();
    objects.push(deployment(
        "a-pod-that-nothing-holds",
        1,
        ["9", "1Gi"],
        json!({}),
    ));
    let table = run(&objects, "--include m7i-flex.2xlarge,m6g.large")
        .exits(1)
        .stdout;
    assert!(
        table.lines().all(|line| line.chars().count() <= 80),
        "{table}"
    );
    assert_has(&table, "above the cheapest possible");
}

#[test]
fn many_entries_are_summed_up_by_type() {
    let each = |number| deployment(&format!("app-{number}"), 1, ["1930m", "1Gi"], json!({}));
    let table = run(&Vec::from_iter((0..25).map(each)), M5_LARGE)
        .ok()
        .stdout;
    assert_has(&table, "25  m5.large  100% ██████");
    assert!(table.lines().count() < 12, "{table}");
}

#[test]
fn what_is_printed_to_paste_reads_back_strictly() {
    let tainted = json!({"taints": [{"key": "gpu", "effect": "NoSchedule"}]});
    let tolerant = small("web", 1, json!({"tolerations": [{"operator": "Exists"}]}));
    let in_pool = vec![pool("main", "m5.large", tainted), tolerant];
    for (objects, expected) in [
        (varied(), vec!["m5.large", "m6g.large"]),
        (in_pool, vec!["m5.large"]),
    ] {
        for format in ["eksctl", "karpenter"] {
            let flags = format!("--include m5.large,m6g.large -r eu-west-1 -o {format}");
            let text = run(&objects, &flags).ok().stdout;
            let read = Sandbox::new().pipe("select -f - --strict -o json", text);
            let answers = read.ok().json_lines();
            assert!(
                answers
                    .iter()
                    .all(|it| it["regions"] == json!(["eu-west-1"]))
            );
            let types: std::collections::BTreeSet<&str> = answers.iter().flat_map(names).collect();
            assert_eq!(Vec::from_iter(types), expected);
        }
    }
}

#[test]
fn node_groups_and_pools_give_the_same_plan_again() {
    let flags = "--include m5.large,m6g.large";
    let groups = run(&shop(), &format!("{flags} --max-pods 20 -o eksctl"))
        .ok()
        .stdout;
    assert_has(
        &groups,
        "    instanceType: m5.large\n    desiredCapacity: 2\n",
    );
    assert_has(&groups, "maxPodsPerNode: 20");

    let sandbox = Sandbox::new();
    sandbox.write(
        "pools.yaml",
        run(&varied(), &format!("{flags} -o karpenter")).ok().stdout,
    );
    // With spot prices, so that a strict check has nothing else to fail on.
    let spot = "region,capacity_type,instance_type,price\nus-east-1,spot,m5.large,0.096\n";
    sandbox.pipe("import -", spot).ok();
    let again = run_in(&sandbox, &varied(), "pools.yaml --strict -o json")
        .ok()
        .json();
    assert_eq!(again["unplaced"], json!([]));
    let first = plan(&varied(), flags)["total"]["hourly"].as_f64();
    assert!(again["total"]["hourly"].as_f64() <= first);
}

#[test]
fn a_group_keeps_to_what_eksctl_validates() {
    let fabric = small("mpi", 2, limited_to("vpc.amazonaws.com/efa", "1"));
    let flags = "--include c5n.9xlarge --zones use1-az1,use1-az2 -o eksctl";
    let group = &documents(run(&[fabric], flags))[0]["managedNodeGroups"][0];
    assert_eq!(group["efaEnabled"], true);
    assert_eq!(texts(&group["availabilityZones"]).len(), 1, "{group}");

    let labelled = small("web", 1, selecting("team.k8s.io/name", "shop"));
    let labelled = [labelled];
    assert!(eksctl_codes(&labelled).contains(&"labels-not-set"));
    let output = run(&labelled, "-o eksctl").ok().says("team.k8s.io/name");
    assert!(!output.stdout.contains("team.k8s.io"));

    let kubelet = json!({"kubelet": {"kubeReserved": {"memory": "300Mi"}}});
    let objects = [
        small("web", 1, json!({})),
        pool(&"long".repeat(15), "m5.large", kubelet),
    ];
    assert!(eksctl_codes(&objects).contains(&"node-class-not-carried"));
    // The plan itself is sound, and only its eksctl form falls short.
    run(&objects, "--strict").ok();
    run(&objects, "-o eksctl --strict --quiet").exits(1);
    let output = run(&objects, "-o eksctl").ok().says("longlong");
    assert_has(&output.stdout, "name: longlonglonglonglong-m5-large\n");
}
