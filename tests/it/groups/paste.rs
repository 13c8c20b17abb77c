//! The output that pastes back into a group.

use serde_json::json;

use super::answer;
use crate::support::{Sandbox, names};

#[test]
fn a_selection_pastes_into_eksctl_an_asg_or_a_node_pool() {
    let sandbox = Sandbox::new();
    let two = |format| {
        sandbox
            .run(&format!("select --include m5.large,c5.large -o {format}"))
            .ok()
    };
    assert_eq!(
        two("eksctl").stdout,
        "instanceTypes:\n  - c5.large\n  - m5.large\n"
    );
    assert_eq!(
        two("asg").json(),
        json!({"Overrides": [{"InstanceType": "c5.large"}, {"InstanceType": "m5.large"}]})
    );
    let indented: String = two("karpenter")
        .stdout
        .lines()
        .map(|line| format!("      {line}\n"))
        .collect();
    let pool =
        format!("kind: NodePool\nspec:\n  template:\n    spec:\n      requirements:\n{indented}");
    assert_eq!(names(&answer(pool, "")), ["c5.large", "m5.large"]);
}

#[test]
fn a_group_takes_forty_types_of_one_architecture() {
    let sandbox = Sandbox::new();
    for format in ["eksctl", "asg"] {
        let refused = sandbox
            .run(&format!("select --include m5.large,m6g.large -o {format}"))
            .exits(2)
            .says("--arch");
        assert_eq!(refused.stdout, "");
    }
    sandbox
        .run("select --include m5.large,m6g.large -o karpenter")
        .ok();
    let pasted = sandbox
        .run("select --cpu 4 --arch amd64 -o eksctl")
        .ok()
        .says("at most 40")
        .stdout;
    let listed: Vec<&str> = pasted
        .lines()
        .filter_map(|line| line.strip_prefix("  - "))
        .collect();
    assert_eq!(
        listed,
        names(&sandbox.select("--cpu 4 --arch amd64 --limit 40"))
    );
}
