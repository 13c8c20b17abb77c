//! The checker and the search themselves, on plans that were made and spoilt by hand.

use super::answer::{Answer, Nodes, Pods, Total};
use super::case::{
    Avoidance, CATEGORY, Case, Flags, Pool, Port, Spread, Taint, Topology, Workload,
};
use super::checker::{Checker, ROUNDING, Rule};
use super::market::Market;
use super::search::optimum;
use crate::support::Sandbox;

const WEB: usize = 0;
const CACHE: usize = 1;

fn case() -> Case {
    let workload = |name: &str, replicas, millicores, memory_mib| Workload {
        namespace: "shop",
        name: name.into(),
        replicas,
        millicores,
        memory_mib,
        ..Workload::default()
    };
    Case {
        workloads: vec![
            workload("web", Some(3), 500, 1000),
            workload("cache", Some(1), 300, 2000),
            workload("agent", None, 100, 100),
        ],
        pools: vec![Pool {
            name: "main".into(),
            ..Pool::default()
        }],
        flags: Flags {
            zones: vec!["use1-az1", "use1-az2"],
            capacity: Some("on-demand"),
            include: vec!["c6a.large", "t3a.medium", "m6g.large", "g4dn.xlarge"],
            ..Flags::default()
        },
    }
}

fn pods(name: &str, count: u32) -> Pods {
    let kind = if name == "agent" {
        "DaemonSet"
    } else {
        "Deployment"
    };
    let (namespace, kind, name) = ("shop".into(), kind.into(), name.into());
    Pods {
        namespace,
        kind,
        name,
        count,
        reason: None,
    }
}

/// Keeps every rule of `case`.
fn answer() -> Answer {
    let node = |name: &str, cost, pods| Nodes {
        instance_type: name.into(),
        capacity_type: "on-demand".into(),
        zone: Some("use1-az1".into()),
        node_pool: Some("main".into()),
        count: 1,
        cost,
        pods,
    };
    Answer {
        nodes: vec![
            // 1100m of 1930m, and 2100Mi of 3114Mi.
            node("c6a.large", 0.0765, vec![pods("web", 2), pods("agent", 1)]),
            // 900m, and 3100Mi of 3246Mi. 0.0376, and 0.05 for each of 0.5 CPUs over the baseline.
            node(
                "t3a.medium",
                0.0626,
                vec![pods("web", 1), pods("cache", 1), pods("agent", 1)],
            ),
        ],
        total: Total {
            hourly: 0.1391,
            monthly: 101.543,
        },
        lower_bound: 0.09,
        unplaced: Vec::new(),
    }
}

fn add_up(answer: &mut Answer) {
    let hourly = answer.nodes.iter().map(|nodes| nodes.cost).sum();
    answer.total = Total {
        hourly,
        monthly: hourly * 730.0,
    };
}

fn replace_first_node(answer: &mut Answer, name: &str, cost: f64) {
    (answer.nodes[0].instance_type, answer.nodes[0].cost) = (name.into(), cost);
    add_up(answer);
}

fn keep_from(case: &mut Case, workload: usize, topology: Topology, app: &str) {
    let (label, namespaces) = (("app", app.into()), Vec::new());
    case.workloads[workload].avoids.push(Avoidance {
        topology,
        label,
        namespaces,
    });
}

fn spread_web(case: &mut Case, topology: Topology, min_domains: Option<u32>) {
    case.workloads[WEB].spreads.push(Spread {
        topology,
        max_skew: 1,
        min_domains,
    });
}

fn leave_out_a_web_pod(answer: &mut Answer) {
    answer.nodes[0].pods[0].count = 1;
}

fn use_both_zones(answer: &mut Answer) {
    answer.nodes[1].zone = Some("use1-az2".into());
}

type Spoil = fn(&mut Case, &mut Answer);

const SPOILS: &[(Rule, Spoil)] = &[
    (Rule::Count, |_, answer| leave_out_a_web_pod(answer)),
    (Rule::Count, |case, _| {
        case.workloads[WEB].replicas = Some(2)
    }),
    (Rule::Count, |_, answer| {
        answer.nodes[0].pods.push(pods("stranger", 1))
    }),
    (Rule::Unplaced, |_, answer| {
        leave_out_a_web_pod(answer);
        answer.unplaced.push(Pods {
            reason: Some("too large".into()),
            ..pods("web", 1)
        });
    }),
    (Rule::Launch, |_, answer| {
        answer.nodes[0].zone = Some("use1-az4".into())
    }),
    (Rule::Launch, |_, answer| {
        replace_first_node(answer, "m5.large", 0.096)
    }),
    (Rule::Launch, |case, answer| {
        case.flags.zones.push("use1-az3");
        answer.nodes[0].zone = Some("use1-az3".into());
    }),
    (Rule::Launch, |case, answer| {
        case.flags.zones.push("use1-az3");
        answer.nodes[0].zone = None;
    }),
    (Rule::Cpu, |case, _| {
        case.pools[0].kubelet.system_reserved = Some((831, 0))
    }),
    (Rule::Memory, |case, _| {
        case.workloads[CACHE].memory_mib = 2147
    }),
    (Rule::Memory, |case, _| case.flags.headroom_percent = 5),
    (Rule::Memory, |case, _| {
        case.pools[0].kubelet.eviction_mib = Some(247)
    }),
    (Rule::PodSlots, |case, _| case.flags.max_pods = Some(2)),
    (Rule::PodSlots, |case, _| {
        case.pools[0].kubelet.max_pods = Some(2)
    }),
    (Rule::PodSlots, |case, _| {
        case.pools[0].kubelet.pods_per_core = Some(1)
    }),
    (Rule::Gpus, |case, _| case.workloads[CACHE].gpus = 1),
    (Rule::Daemons, |_, answer| answer.nodes[0].pods.truncate(1)),
    (Rule::Selector, |case, _| {
        case.workloads[WEB]
            .node_selector
            .insert(CATEGORY, "c".into());
    }),
    (Rule::Taint, |case, _| {
        let (key, value, effect) = ("dedicated", "yes", "NoSchedule");
        case.pools[0].taints.push(Taint { key, value, effect });
        case.workloads[2].tolerations.push(Default::default());
    }),
    (Rule::Architecture, |_, answer| {
        replace_first_node(answer, "m6g.large", 0.077)
    }),
    (Rule::Accelerated, |_, answer| {
        replace_first_node(answer, "g4dn.xlarge", 0.526)
    }),
    (Rule::Metal, |case, answer| {
        case.flags.include.push("c5.metal");
        replace_first_node(answer, "c5.metal", 4.08);
    }),
    (Rule::Spot, |case, answer| {
        (case.pools, case.flags.capacity) = (Vec::new(), None);
        answer
            .nodes
            .iter_mut()
            .for_each(|nodes| nodes.node_pool = None);
        answer.nodes[0].capacity_type = "spot".into();
        replace_first_node(answer, "c6a.large", 0.031);
    }),
    (Rule::HostPort, |case, _| {
        let port = Port {
            number: 80,
            protocol: None,
            address: None,
        };
        case.workloads[WEB].ports.push(port);
    }),
    (Rule::HostAntiAffinity, |case, _| {
        keep_from(case, WEB, Topology::Host, "web")
    }),
    (Rule::HostAntiAffinity, |case, _| {
        keep_from(case, CACHE, Topology::Host, "web")
    }),
    (Rule::HostSpread, |case, _| {
        spread_web(case, Topology::Host, None)
    }),
    (Rule::ZoneAntiAffinity, |case, _| {
        keep_from(case, CACHE, Topology::Zone, "web")
    }),
    (Rule::ZoneSpread, |case, _| {
        spread_web(case, Topology::Zone, None)
    }),
    (Rule::ZoneSpread, |case, answer| {
        spread_web(case, Topology::Zone, Some(3));
        use_both_zones(answer);
    }),
    (Rule::ZoneSpread, |case, answer| {
        spread_web(case, Topology::Zone, None);
        answer.nodes[1].zone = None;
    }),
    (Rule::MinNodes, |case, _| case.flags.min_nodes = 2),
    (Rule::MinNodes, |case, answer| {
        case.flags.min_nodes = 3;
        use_both_zones(answer);
    }),
    (Rule::SingleType, |case, _| case.flags.is_single_type = true),
    (Rule::Cost, |_, answer| {
        answer.nodes[1].cost = 0.0376;
        add_up(answer);
    }),
    (Rule::Total, |_, answer| answer.total.hourly = 0.139),
    (Rule::Total, |_, answer| answer.total.monthly = 100.152),
    (Rule::Bound, |_, answer| answer.lower_bound = 0.14),
];

#[test]
fn the_checker_finds_each_kind_of_fault() {
    let market = Market::load(&Sandbox::new());
    let broken_after = |spoil: Spoil| {
        let (mut case, mut answer) = (case(), answer());
        spoil(&mut case, &mut answer);
        Vec::from_iter(Checker::new(&case, &market).faults(&answer).into_keys())
    };
    assert_eq!(broken_after(|_, _| {}), []);
    for (index, (rule, spoil)) in SPOILS.iter().enumerate() {
        assert_eq!(broken_after(*spoil), [*rule], "entry {index}");
    }
}

#[test]
fn the_search_finds_what_was_worked_out_by_hand() {
    let market = Market::load(&Sandbox::new());
    let costs = |change: fn(&mut Case), expected: f64| {
        let mut case = case();
        change(&mut case);
        let found = optimum(&Checker::new(&case, &market), &vec![3, 1, 0]);
        assert!(
            (found - expected).abs() < ROUNDING,
            "{found}, not {expected}"
        );
    };
    // Memory needs two nodes. Three web pods fill a c6a.large, and the cache stays within the
    // baseline of a t3a.medium.
    costs(|_| {}, 0.0765 + 0.0376);
    // Two t3a.medium, with 2 CPUs between them, of which 1.2 are above their baselines.
    costs(
        |case| case.flags.is_single_type = true,
        2.0 * 0.0376 + 1.2 * 0.05,
    );
    // Two web pods in one zone and the rest in the other: the same two nodes.
    costs(
        |case| spread_web(case, Topology::Zone, None),
        2.0 * 0.0376 + 1.2 * 0.05,
    );
    // A t3a.medium for each web pod, one of them with the cache: 0.2, 0.2 and 0.5 CPUs above.
    costs(
        |case| keep_from(case, WEB, Topology::Host, "web"),
        3.0 * 0.0376 + 0.9 * 0.05,
    );
    // A t3a.medium for each pod, and one for the DaemonSet alone.
    costs(|case| case.flags.min_nodes = 5, 5.0 * 0.0376 + 0.6 * 0.05);
}
