//! The same objects give the same bill, in any order, format or split into files.

mod fleet;
mod saving;

use ec2db::{Catalog, CostOptions, GroupBy, Input, Requirements};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Sandbox;

const FLEETS: u64 = 25;
const SAVINGS_OF_EACH: usize = 4;

/// The baked-in catalog, with a spot price for each of the fleets' types in each of their zones.
fn catalog(sandbox: &Sandbox) -> Catalog {
    let mut rng = Rng::with_seed(0);
    let mut prices = String::from("region,capacity_type,zone_id,instance_type,price\n");
    for name in fleet::TYPES {
        for zone in [1, 2, 4, 5, 6] {
            prices += &format!(
                "us-east-1,spot,use1-az{zone},{name},0.0{}\n",
                rng.u32(10..70)
            );
        }
    }
    sandbox.write("spot.csv", prices);
    sandbox.run("import --db catalog.sqlite spot.csv").ok();
    Catalog::open(sandbox.path("catalog.sqlite")).unwrap()
}

/// The whole answer, but for the notes that may name a file. Of shortfalls the codes are kept.
fn bill(catalog: &Catalog, rules: &Requirements, files: &[(String, Vec<u8>)]) -> Value {
    let folder = Sandbox::new();
    for (name, content) in files {
        folder.write(name, content);
    }
    let input = Input::files(files.iter().map(|(name, _)| folder.path(name)));
    let options = CostOptions::new().group_by(GroupBy::Tag("team".into()));
    let bill = catalog.bill(&input, rules, &options).unwrap();
    let shortfalls = bill.note_details.iter().filter(|note| note.is_shortfall());
    let mut codes = Vec::from_iter(shortfalls.map(|note| note.code));
    codes.sort_unstable();
    codes.dedup();
    let mut answer = json!(bill);
    (answer["notes"], answer["note_details"]) = (Value::Null, json!(codes));
    answer
}

#[test]
fn shuffling_splitting_and_re_encoding_change_no_bill() {
    let sandbox = Sandbox::new();
    let catalog = catalog(&sandbox);
    let mut kinds = std::collections::BTreeSet::new();
    for seed in 0..FLEETS {
        let mut rng = Rng::with_seed(seed);
        let records = fleet::generate(&mut rng);
        // Planning nodes is slow, so most fleets have their pods on KIP.
        let rules = if seed % 5 == 2 { "kubernetes" } else { "kip" };
        let rules = Requirements::new().filter("rules", rules);
        let expected = bill(&catalog, &rules, &saving::plainly(&records));
        let lines = expected["lines"].as_array().unwrap();
        let priced = lines.iter().filter(|line| line["monthly"].is_number());
        kinds.extend(priced.map(|line| line["kind"].to_string()));
        for _ in 0..SAVINGS_OF_EACH {
            let found = bill(&catalog, &rules, &saving::at_random(&records, &mut rng));
            let found_lines = found["lines"].as_array().unwrap();
            for (found, expected) in found_lines.iter().zip(lines) {
                assert_eq!(found, expected, "seed {seed}");
            }
            assert_eq!(found, expected, "seed {seed}");
        }
    }
    // Instances, groups, eksctl's groups, nodes, planned nodes, Deployments, pods and rows took part.
    assert!(kinds.len() >= 8, "{kinds:?}");
}
