//! `plan` on seeded cases, against a checker and a full search that share no code with it.
//!
//! `EC2DB_PLAN_SEEDS=0..500` runs more cases, and `EC2DB_PLAN_SEEDS=7..8` one again.

pub mod answer;
mod broken;
pub mod case;
pub mod checker;
mod generate;
mod manifests;
pub mod market;
mod resorts;
mod search;
pub mod site;
mod zones;

use std::ops::Range;

use self::answer::Answer;
use self::case::Case;
use self::checker::{Checker, ROUNDING};
use self::generate::Size;
use self::market::Market;
use crate::support::Sandbox;

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("EC2DB_PLAN_SEEDS") else {
        return usual;
    };
    let (start, end) = range.split_once("..").expect("a range such as 0..500");
    start.parse().unwrap()..end.parse().unwrap()
}

/// The plan for a case, if it keeps every rule.
pub fn checked_plan(sandbox: &Sandbox, checker: &Checker) -> Result<Answer, String> {
    let output = sandbox.pipe(&checker.case.flags.line(), checker.case.manifests());
    let answer: Answer = serde_json::from_str(&output.stdout)
        .map_err(|error| format!("no plan ({error}): {}", output.stderr))?;
    let faults = checker.faults(&answer);
    if !faults.is_empty() {
        return Err(format!("{faults:?}"));
    }
    if output.code != Some(i32::from(!answer.unplaced.is_empty())) {
        return Err(format!("exit code {:?}: {}", output.code, output.stderr));
    }
    Ok(answer)
}

/// Fails with every case that `judge` rejects, in a form that a shell can run.
fn for_each_case(
    seeds: Range<u64>,
    size: Size,
    judge: impl Fn(&Checker, &Answer) -> Result<(), String>,
) {
    let sandbox = Sandbox::new();
    let market = Market::load(&sandbox);
    let mut failures = Vec::new();
    for seed in seeds {
        let case = generate::case(seed, size);
        let checker = Checker::new(&case, &market);
        let verdict = checked_plan(&sandbox, &checker).and_then(|plan| judge(&checker, &plan));
        if let Err(fault) = verdict {
            let (line, manifests) = (case.flags.line(), case.manifests());
            failures.push(format!(
                "seed {seed}: {fault}\nec2db {line} <<END\n{manifests}END\n"
            ));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn every_plan_keeps_every_rule() {
    for_each_case(seeds(0..30), Size::Large, |_, _| Ok(()));
}

#[test]
fn a_plan_for_the_scheduler_keeps_every_rule_too() {
    let sandbox = Sandbox::new();
    let market = Market::load(&sandbox);
    let mut failures = Vec::new();
    for seed in seeds(0..12) {
        let mut case = generate::case(seed, Size::Large);
        case.flags.is_for_scheduler = true;
        if let Err(fault) = checked_plan(&sandbox, &Checker::new(&case, &market)) {
            let (line, manifests) = (case.flags.line(), case.manifests());
            failures.push(format!(
                "seed {seed}: {fault}\nec2db {line} <<END\n{manifests}END\n"
            ));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

/// Here an anti-affinity by zone leaves pods out, so the bound for all pods is far above the plan.
#[test]
fn the_bound_of_a_single_type_is_for_the_pods_that_are_placed() {
    for_each_case(155..156, Size::Large, |checker, answer| {
        assert!(checker.case.flags.is_single_type && !answer.unplaced.is_empty());
        Ok(())
    });
}

#[test]
fn a_small_plan_is_within_a_percent_of_the_optimum_and_its_bound_is_not_above_it() {
    for_each_case(seeds(0..40), Size::Small, |checker, answer| {
        let unplaced = checker.load(&answer.unplaced).unwrap();
        let workloads = checker.case.workloads.iter().zip(unplaced);
        let placed =
            workloads.map(|(workload, left)| workload.replicas.map_or(0, |all| all - left));
        let optimum = search::optimum(checker, &placed.collect());
        let (total, bound) = (answer.total.hourly, answer.lower_bound);
        // A plan below the optimum would show that the search misses fleets.
        let is_near = (optimum - ROUNDING..=optimum * 1.01).contains(&total);
        if is_near && bound <= optimum + ROUNDING {
            return Ok(());
        }
        Err(format!("total {total}, bound {bound}, optimum {optimum}"))
    });
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    let sandbox = Sandbox::new();
    let run = |case: &Case| sandbox.pipe(&case.flags.line(), case.manifests());
    for seed in seeds(0..6) {
        let case = generate::case(seed, Size::Large);
        let (first, second) = (run(&case), run(&case));
        assert!(first.json()["nodes"].is_array());
        assert_eq!(first.stdout, second.stdout, "seed {seed}");
        assert_eq!(first.stderr, second.stderr, "seed {seed}");
    }
}
