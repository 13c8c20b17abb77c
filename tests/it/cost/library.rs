//! `Catalog::bill` gives all that the command does.

use ec2db::{Catalog, CostOptions, GroupBy, Input, LimitKind, Requirements};
use serde_json::{Value, json};

use super::support::{FLEET, cost};
use crate::support::{Sandbox, codes};

#[test]
fn the_library_gives_the_commands_json() {
    let before = "name,instance_type,count\nweb,m5.2xlarge,30\n";
    let sandbox = Sandbox::new();
    sandbox.write("before.csv", before);
    let flags = "--suggest --group-by family --before before.csv --budget 2e4 --max-increase 5";
    let mut printed = cost(&sandbox, flags, FLEET).exits(1).json();

    let options = CostOptions::new()
        .suggest()
        .compute_only()
        .group_by(GroupBy::Family)
        .before(Input::text(before))
        .budget(20_000.0)
        .max_increase(5.0);
    let catalog = Catalog::baked_in().unwrap();
    let bill = catalog
        .bill(&Input::text(FLEET), &Requirements::new(), &options)
        .unwrap();
    let verdicts = Vec::from_iter(bill.limits.iter().map(|it| (it.limit, it.met)));
    assert_eq!(
        verdicts,
        [(LimitKind::Budget, true), (LimitKind::MaxIncrease, false)]
    );
    // 15172.32 less 30 x 280.32.
    assert_eq!(
        bill.comparison.as_ref().unwrap().monthly_increase,
        Some(6762.72)
    );

    // The notes differ only in how they write a setting.
    let mut returned = json!(bill);
    assert_eq!(codes(&returned), codes(&printed));
    for answer in [&mut returned, &mut printed] {
        (answer["notes"], answer["note_details"]) = (Value::Null, Value::Null);
    }
    assert_eq!(returned, printed);
}

#[test]
fn a_limit_that_is_no_amount_is_an_error() {
    let (catalog, input) = (Catalog::baked_in().unwrap(), Input::text(FLEET));
    for wrong in [-1.0, f64::NAN, f64::INFINITY] {
        let bill = catalog.bill(
            &input,
            &Requirements::new(),
            &CostOptions::new().budget(wrong),
        );
        assert!(bill.unwrap_err().to_string().contains("budget"));
    }
}
