//! Real applications and Terraform plans. Each pod's type was worked out by a separate script, from
//! the manifests, the baked-in prices, and KIP's and Karpenter's published rules.

use super::reference::reference;
use crate::support::{Sandbox, names};

/// The best type of each answer, with `t3a.` left out.
fn best_types(file: &str, flags: &str) -> String {
    let command = format!("select -o json -f '{}' {flags}", reference(file));
    let answers = Sandbox::new().run(&command).ok().json_lines();
    let best: Vec<&str> = answers.iter().map(|answer| names(answer)[0]).collect();
    best.join(" ").replace("t3a.", "")
}

fn check(file: &str, by_kip: &str, by_scheduler: &str) {
    let file = format!("workloads/{file}");
    for (rules, expected) in [("kip", by_kip), ("kubernetes", by_scheduler)] {
        let flags = format!("--strict --arch amd64 --rules {rules}");
        assert_eq!(best_types(&file, &flags), expected, "{file} by {rules}");
    }
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn online_boutique_takes_30_lines_of_a_terminal_with_its_notes() {
    let file = reference("workloads/online-boutique.yaml");
    let output = Sandbox::new().run(&format!("select -f '{file}'")).ok();
    assert_eq!(output.stdout.matches("\nDeployment  ").count(), 12);
    let all = output.stdout + &output.stderr;
    let lines: usize = all.lines().map(|it| it.len().div_ceil(80).max(1)).sum();
    assert!(lines <= 30, "{all}");
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn online_boutique() {
    check(
        "online-boutique.yaml",
        "micro micro micro micro nano small micro micro micro micro micro micro",
        "nano micro nano micro micro micro micro nano nano nano nano nano",
    );
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn kube_prometheus() {
    check(
        "kube-prometheus.yaml",
        "nano micro nano micro micro micro",
        "nano micro micro micro micro micro",
    );
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn opentelemetry_demo() {
    check(
        "opentelemetry-demo.yaml",
        "nano nano nano nano nano nano nano nano nano nano nano nano nano nano micro \
         nano nano nano nano nano nano nano nano nano nano small micro m1.small nano nano",
        "micro micro micro micro micro micro nano nano micro micro micro micro micro nano small \
         micro micro nano micro nano nano micro nano micro nano small small small micro micro",
    );
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn eks_system_pods() {
    check("eks-system-daemonsets-2026.json", "nano nano", "nano nano");
    let six = ["nano"; 6].join(" ");
    check("eks-system-pods-2026.json", &six, &six);
}

#[test]
#[cfg_attr(not(has_reference_data), ignore = "needs the reference data")]
fn terraform_groups_find_their_types() {
    let groups = best_types("fleet/terraform-plan-asg.json", "");
    assert_eq!(groups, "m4.large t3.large c4.large");
    let group_and_template = best_types("fleet/terraform-plan-eks-node-group.json", "--strict");
    assert_eq!(group_and_template, "t3.large t2.micro");
}
