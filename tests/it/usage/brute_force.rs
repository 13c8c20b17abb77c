//! Against a replay that is written apart from the product's, and tries every amount.

use ec2db::{Catalog, CommitmentOptions, Input};
use serde_json::json;

use super::{PRICES, plan, plans, sandbox, table};
use crate::support::with;

/// Of `PRICES`: two sizes of m5, c5 and r5.
const TYPES: [usize; 4] = [0, 1, 3, 4];
const OF_FAMILY: usize = 3;

/// The column of its rates in `PRICES`, its family if it has one, and its amount.
type Plan<'a> = (usize, &'a str, f64);

fn cost(counts: &[Vec<f64>], plans: &[Plan]) -> f64 {
    let mut pairs = Vec::new();
    for (plan, (column, family, _)) in plans.iter().enumerate() {
        for (usage, (name, prices)) in TYPES.map(|it| PRICES[it]).iter().enumerate() {
            let discount = ((1.0 - prices[*column] / prices[0]) * 1e6).round();
            if name.starts_with(family) {
                pairs.push((
                    *column != OF_FAMILY,
                    -discount,
                    prices[*column],
                    plan,
                    usage,
                ));
            }
        }
    }
    pairs.sort_by(|one, other| one.partial_cmp(other).unwrap());
    let mut total = 0.0;
    for hour in 0..counts[0].len() {
        let mut left = Vec::from_iter(counts.iter().map(|it| it[hour]));
        let mut money = Vec::from_iter(plans.iter().map(|it| it.2));
        total += money.iter().sum::<f64>();
        for &(_, _, rate, plan, usage) in &pairs {
            let covered = left[usage].min(money[plan] / rate);
            left[usage] -= covered;
            money[plan] -= covered * rate;
        }
        total += left
            .iter()
            .zip(TYPES)
            .map(|(left, it)| left * PRICES[it].1[0])
            .sum::<f64>();
    }
    total
}

#[test]
fn no_amount_saves_more() {
    let sandbox = sandbox();
    let catalog = Catalog::open(sandbox.path("rates.sqlite")).unwrap();
    let rounds = std::env::var("EC2DB_FUZZ_ROUNDS").map_or(30, |it| it.parse().unwrap());
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let hours = random.usize(1..10);
        let mut count = |_| f64::from(random.u8(0..40)) / 100.0;
        let counts = TYPES.map(|_| Vec::from_iter((0..hours).map(&mut count)));
        let mut held = vec![(1, "", 0.0), (2, "", 0.0), (OF_FAMILY, "m5", 0.0)];
        for plan in &mut held {
            plan.2 = f64::from(random.u8(0..2) * random.u8(0..30)) / 100.0;
        }
        let three_years =
            json!({"termDurationInSeconds": 94_608_000, "paymentOption": "Partial Upfront"});
        let for_m5 = json!({"savingsPlanType": "EC2Instance", "ec2InstanceFamily": "m5", "region": "us-east-1", "paymentOption": "All Upfront"});
        let listed = [
            plan("a", held[0].2),
            with(plan("b", held[1].2), three_years),
            with(plan("c", held[2].2), for_m5),
        ];
        let series = Vec::from_iter(
            TYPES
                .iter()
                .zip(&counts)
                .map(|(it, counts)| (PRICES[*it].0, &counts[..])),
        );
        let input = Input::text(table(&series)).and(Input::text(plans(&listed)));

        let advice = catalog
            .commitments(&input, &CommitmentOptions::new())
            .unwrap();
        assert!(
            (advice.current.unwrap() - cost(&counts, &held)).abs() < 1e-5,
            "seed {seed}"
        );
        assert!(advice.options.len() >= 3);
        for option in &advice.options {
            let mut kinds = ["compute:1yr", "compute:3yr", "ec2:1yr"].into_iter();
            let column = 1 + kinds
                .position(|it| option.commitment.starts_with(it))
                .unwrap();
            let family = option.family.as_deref().unwrap_or("");
            let cost_with =
                |amount| cost(&counts, &[&held[..], &[(column, family, amount)]].concat());
            let amounts = (0..1500).map(|steps| f64::from(steps) / 1000.0);
            let least = amounts.map(cost_with).fold(f64::INFINITY, f64::min);
            assert!(
                (option.cost - cost_with(option.hourly_commitment)).abs() < 1e-5,
                "seed {seed}: {option:?}"
            );
            assert!(
                option.cost < least + 1e-5,
                "seed {seed}: {least}, {option:?}"
            );
        }
    }
}
