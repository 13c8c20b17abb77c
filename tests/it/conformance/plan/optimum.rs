//! `plan` at real sizes and on the whole catalog, against HiGHS.
//!
//! `optimum.py` proves a least cost, and finds a fleet just above it. The checker of `plan_check`
//! vouches for that fleet, so the optimum lies between the two. Both see nodes as the checker models
//! them, and share no code with the planner.

use std::process::Command;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::plan_check::answer::{Answer, Nodes, Pods, Total};
use crate::plan_check::case::{Avoidance, Case, Flags, Spread, Topology, Workload};
use crate::plan_check::checked_plan;
use crate::plan_check::checker::{Checker, ROUNDING};
use crate::plan_check::market::Market;
use crate::plan_check::site::{Load, Site};
use crate::support::{Output, Sandbox, project};

/// How far HiGHS's fleet may be above its least cost. Any further, and a false bound could hide.
const MOST_UNCERTAINTY: f64 = 1.015;
/// How far a plan may be above that least cost, and its bound below it.
const MOST_GAP: f64 = 1.02;

/// Deployments of 50m to 14 CPUs and 0.5 to 16 GiB a CPU, the first of them kept apart by host, and
/// then one DaemonSet.
fn seeded_case(pods: u32, shapes: u32, flags: Flags) -> Case {
    let mut random = fastrand::Rng::with_seed(pods.into());
    let mut replicas = vec![1; shapes as usize];
    for _ in shapes..pods {
        replicas[(random.f64().sqrt() * f64::from(shapes)) as usize] += 1;
    }
    let workload = |name: String, replicas, millicores: f64, gib_per_cpu: f64| Workload {
        namespace: "shop",
        name,
        tier: "back",
        replicas,
        millicores: millicores as u32,
        memory_mib: (millicores * gib_per_cpu * 1.024) as u32,
        ..Workload::default()
    };
    let mut workloads = Vec::new();
    for (index, replicas) in replicas.into_iter().enumerate() {
        let millicores = 50.0 * 280_f64.powf(random.f64());
        let gib_per_cpu = 0.5 * 32_f64.powf(random.f64());
        let name = format!("app-{index}");
        workloads.push(workload(name, Some(replicas), millicores, gib_per_cpu));
    }
    workloads[0].avoids.push(Avoidance {
        topology: Topology::Host,
        label: ("app", "app-0".into()),
        namespaces: Vec::new(),
    });
    workloads.push(workload("agent".into(), None, 150.0, 2.0));
    Case {
        workloads,
        flags,
        ..Case::default()
    }
}

fn daemon_alone(case: &Case) -> Load {
    case.workloads
        .iter()
        .map(|it| it.is_daemon().into())
        .collect()
}

#[derive(Deserialize)]
struct Solved {
    lower_bound: f64,
    nodes: Vec<SolvedNode>,
}

#[derive(Deserialize)]
struct SolvedNode {
    site: usize,
    pods: Load,
}

fn solve(case: &Case, sites: &[&Site]) -> Solved {
    let (daemon, deployments) = case.workloads.split_last().unwrap();
    let shape = |workload: &Workload| {
        let most_per_node = if workload.avoids.is_empty() {
            workload.replicas
        } else {
            Some(1)
        };
        json!({
            "replicas": workload.replicas,
            "millicores": workload.millicores,
            "memory_mib": workload.memory_mib,
            "most_per_node": most_per_node,
            "max_zone_skew": workload.spread(Topology::Zone).map(|it| it.max_skew),
        })
    };
    let site = |site: &&Site| {
        let (millicores, memory_mib) = site.allocatable();
        let baseline = site.machine.baseline_vcpus.unwrap_or(0.0) * 1000.0;
        // Where the case gives no zones, they make no difference, and all count as one.
        let zone = case.flags.zones.iter().position(|zone| *zone == site.zone);
        json!({
            "zone": zone.unwrap_or(0),
            "price": site.cost(&daemon_alone(case)),
            "millicores": millicores - i64::from(daemon.millicores),
            "memory_mib": memory_mib - i64::from(daemon.memory_mib),
            "pod_slots": site.pod_slots() - 1,
            "free_millicores": (baseline - f64::from(daemon.millicores)).max(0.0),
            "credit_price": site.machine.credit_price.unwrap_or(0.0),
        })
    };
    let problem = json!({
        "shapes": Value::from_iter(deployments.iter().map(shape)),
        "sites": Value::from_iter(sites.iter().map(site)),
    });
    let python = std::env::var_os("EC2DB_TEST_PYTHON").expect("EC2DB_TEST_PYTHON is not set");
    let mut command = Command::new(python);
    command.arg(project("tests/it/conformance/plan/optimum.py"));
    let output = Output::of(&mut command, problem.to_string().as_bytes());
    serde_json::from_value(output.ok().json()).unwrap()
}

/// HiGHS's nodes in the form of a plan, priced by the checker.
fn as_answer(case: &Case, sites: &[&Site], solved: &[SolvedNode]) -> Answer {
    let nodes = |node: &SolvedNode| {
        let site = sites[node.site];
        let load = [node.pods.as_slice(), &[1]].concat();
        let pods = |(workload, &count): (&Workload, &u32)| Pods {
            namespace: workload.namespace.into(),
            kind: workload.kind().into(),
            name: workload.name.clone(),
            count,
            reason: None,
        };
        Nodes {
            instance_type: site.machine.name.clone(),
            capacity_type: site.capacity.into(),
            zone: Some(site.zone.into()),
            node_pool: None,
            count: 1,
            cost: site.cost(&load),
            pods: case.workloads.iter().zip(&load).map(pods).collect(),
        }
    };
    let nodes = Vec::from_iter(solved.iter().map(nodes));
    let hourly = nodes.iter().map(|node| node.cost).sum();
    let monthly = hourly * 730.0;
    Answer {
        nodes,
        total: Total { hourly, monthly },
        ..Answer::default()
    }
}

fn compare_with_highs(case: &Case) {
    let sandbox = Sandbox::new();
    let market = Market::load(&sandbox);
    let checker = Checker::new(case, &market);
    let mut sites = Vec::from_iter(&checker.sites);
    // These are the nodes that a plan chooses among by default.
    sites.retain(|site| {
        let machine = site.machine;
        let is_plain = machine.arch == "amd64" && machine.accelerated == 0 && machine.metal == 0;
        let holds_daemon = site.broken_rules(&daemon_alone(case)).is_empty();
        is_plain && holds_daemon && site.capacity == "on-demand"
    });
    let solved = solve(case, &sites);
    let fleet = as_answer(case, &sites, &solved.nodes);
    let faults = checker.faults(&fleet);
    assert!(faults.is_empty(), "HiGHS's fleet breaks rules: {faults:?}");
    let (least, reached) = (solved.lower_bound, fleet.total.hourly);

    let plan = checked_plan(&sandbox, &checker).unwrap();
    let (bound, total) = (plan.lower_bound, plan.total.hourly);
    let figures = format!("plan: {bound} to {total}; HiGHS: {least} to {reached}");
    println!("{figures}");
    assert!(plan.unplaced.is_empty());
    assert!(reached <= least * MOST_UNCERTAINTY, "{figures}");
    assert!(
        bound <= reached + ROUNDING,
        "a fleet beats the bound; {figures}"
    );
    assert!(bound * MOST_GAP >= least, "the bound is weak; {figures}");
    assert!((least..=least * MOST_GAP).contains(&total), "{figures}");
}

#[test]
#[ignore = "needs EC2DB_TEST_PYTHON to name a Python with highspy, as in .ci/run"]
fn thousands_of_pods() {
    compare_with_highs(&seeded_case(3000, 8, Flags::default()));
}

#[test]
#[ignore = "needs EC2DB_TEST_PYTHON to name a Python with highspy, as in .ci/run"]
fn many_shapes_and_few_pod_slots() {
    let flags = Flags {
        max_pods: Some(20),
        ..Flags::default()
    };
    compare_with_highs(&seeded_case(1000, 24, flags));
}

#[test]
#[ignore = "needs EC2DB_TEST_PYTHON to name a Python with highspy, as in .ci/run"]
fn large_pods_on_small_nodes() {
    let flags = Flags {
        include: vec![
            "c6a.4xlarge",
            "m6a.4xlarge",
            "r6a.4xlarge",
            "r6a.8xlarge",
            "t3a.2xlarge",
        ],
        ..Flags::default()
    };
    compare_with_highs(&seeded_case(800, 12, flags));
}

#[test]
#[ignore = "needs EC2DB_TEST_PYTHON to name a Python with highspy, as in .ci/run"]
fn spreads_over_unlike_zones() {
    // The last zone offers only old types.
    let flags = Flags {
        zones: vec!["use1-az1", "use1-az2", "use1-az3"],
        ..Flags::default()
    };
    let mut case = seeded_case(2400, 8, flags);
    for workload in &mut case.workloads[5..8] {
        workload.spreads.push(Spread {
            topology: Topology::Zone,
            max_skew: 1,
            min_domains: None,
        });
    }
    compare_with_highs(&case);
}
