//! Sorting, menus, marks, and what Enter leaves.

use std::io::Cursor;

use super::Session;
use crate::catalog::{Draft, Store};
use crate::ingest::{self, Hints};
use crate::io::text::Text;
use crate::model::Moment;

const SPOT: &str = "region,zone_id,instance_type,capacity_type,price";
const PLANS: &str = "\
Unit,DiscountedRate,Currency,DiscountedUsageType,DiscountedOperation,PurchaseOption,\
LeaseContractLength,LeaseContractLengthUnit,Product Family,DiscountedRegionCode
Hrs,0.06,USD,BoxUsage:m7g.large,RunInstances,No Upfront,1,year,ComputeSavingsPlans,us-east-1";

/// The baked-in catalog, with three days of spot and one Savings Plan for m7g.large.
fn with_spot_and_a_plan() -> Store {
    let folder = tempfile::tempdir().unwrap();
    let baked_in = Store::baked_in().unwrap();
    let mut draft = Draft::copy_of(&baked_in, &folder.path().join("c.sqlite")).unwrap();
    let spot = |price| format!("{SPOT}\nus-east-1,use1-az2,m7g.large,spot,{price}");
    for (day, file) in [
        (1, spot(0.02)),
        (2, spot(0.05)),
        (3, spot(0.03)),
        (3, PLANS.into()),
    ] {
        let date = Moment::parse(&format!("2025-03-0{day}")).unwrap();
        let mut hints = Hints::new("made-up", date);
        hints.extra.commitments = true;
        let text = Text::new(Cursor::new(file), 1 << 20).unwrap();
        for slice in ingest::read(text, hints).unwrap().slices {
            draft.apply(&slice, true).unwrap();
        }
    }
    draft.into_store("made-up".into()).unwrap()
}

#[test]
fn the_arrows_sort_by_each_column_in_turn() {
    let mut session = Session::new();
    session.press("m7*.large{esc}").shows("HOURLY▲");
    session.press("{^f}").shows("HOURLY▼");
    assert_eq!(session.types()[0], "m7a.large");
    session.press("{left}").shows("GBPS▲");
    assert_eq!(session.types()[0], "m7i-flex.large");
    session.press("{right}{right}{right}").shows("TYPE▲");
    assert_eq!(session.types()[..2], ["m7a.large", "m7g.large"]);
}

#[test]
fn the_menu_sorts_by_a_column_that_was_not_shown() {
    let mut session = Session::new();
    session.press("m7*.large{^s}cores{enter}").shows("CORES▲");
    assert_eq!(session.types()[..2], ["m7i-flex.large", "m7i.large"]);
    session
        .press("{f6}{enter}")
        .shows("CORES▼")
        .press("{enter}");
    let flags = "--include 'm7*.large' --sort cores:desc --region us-east-1 --limit 0";
    assert_eq!(session.picked(), ("m7g.large".into(), flags.into()));
}

#[test]
fn another_region_keeps_the_type_and_outlasts_the_line() {
    let mut session = Session::new();
    session
        .press("m7g.{down}{^r}irel")
        .shows("eu-west-1 Europe (Ireland)");
    session.press("{enter}").shows("eu-west-1, linux");
    session.shows("> m7g.large").shows("0.0910 66.43");
    session
        .press("{esc}")
        .shows("eu-west-1, linux")
        .shows("Type to filter");
}

#[test]
fn a_menu_replaces_what_was_typed() {
    let mut session = Session::new();
    session.press("m7g.large -r eu-west-1 cpu=2{^r}us-west-2{enter}");
    session
        .shows("us-west-2, linux")
        .shows("/ m7g.large cpu=2\n");
}

#[test]
fn each_purchase_option_has_its_own_price() {
    let mut session = Session::on(with_spot_and_a_plan(), Vec::new());
    session.press("m7g.large").shows("Spot 0.0300 USD/h");
    session.shows("Committed from 0.0600 USD/h, compute:1yr:no-upfront");
    session.press("{^o}spot{enter}");
    session
        .shows("use1-az2 0.0300")
        .shows("▁█▃ low 0.0200, high 0.0500 USD");
    session
        .press("{^d}{end}")
        .shows("2025-03-02 2025-03-03 0.0500 USD +150.0%");
    session
        .press("{esc}{^o}compute{enter}")
        .shows("0.0816 0.0600")
        .press("{enter}");
    let flags = "--include m7g.large --commitment compute:1yr:no-upfront \
                 --region us-east-1 --limit 0";
    assert_eq!(session.picked().1, flags);
}

#[test]
fn where_ways_to_pay_are_mixed_every_screen_says_which_a_row_has() {
    let mut session = Session::on(with_spot_and_a_plan(), Vec::new());
    session.press("{^o}any{enter}{pgdn}{pgdn}{pgdn}{pgdn}{pgdn}");
    session.shows("CAPACITY");
    session.press("{^o}compute{enter}").shows("2025-03-03");
}

#[test]
fn an_option_that_is_not_loaded_says_how_to_load_it() {
    let mut session = Session::new();
    session.press("{^o}").shows("spot not loaded here");
    session.press("{end}{enter}").shows("--commitments`");
    assert_eq!(session.types()[0], "t4g.nano");
    session
        .press("{^o}spot{enter}")
        .shows("No matches")
        .shows("`ec2db update");
}

#[test]
fn marks_outlast_the_filter_and_leave_in_their_order() {
    let mut session = Session::new();
    session.press("m7*.large{down}   {up} ").shows("2 marked");
    session
        .shows("● m7i-flex.large")
        .shows("● m7i.large")
        .lacks("● m7gd.large");
    session.press("{esc}c5.large{tab}{enter}");
    assert_eq!(session.picked().0, "m7i-flex.large m7i.large c5.large");

    let mut session = Session::new();
    session.press("{tab}{tab}{backtab}{enter}");
    let flags = "--region us-east-1 --limit 0 --include-unpriced";
    assert_eq!(session.picked(), ("t3.nano".into(), flags.into()));
}

#[test]
fn marked_types_stand_side_by_side() {
    let mut session = Session::new();
    session.press("m7*.large{^x}").shows("Mark two types");
    session.press("{tab}{^x}").shows("m7g.large m7i-flex.large");
    session
        .shows("≠ Architecture arm64 x86_64")
        .shows("≠ a month 59.57 USD 69.90 USD");
    session
        .press("{end}")
        .shows("m7g.large m7i-flex.large")
        .shows("the types differ");
    session
        .press("{esc}{tab}{tab}{tab}{tab}{f3}")
        .shows("of 5")
        .lacks("m7a.large");
    session
        .press(&"{right}".repeat(9))
        .shows("to 5 of 5")
        .shows("m7a.large");
    session.press("{left}").lacks("m7a.large");
}

#[test]
fn a_limit_ends_the_table() {
    let mut session = Session::new();
    session.press("limit=2").shows("2 matches");
    assert_eq!(session.types(), ["t4g.nano", "t3a.nano"]);
    session.press("50{esc}{end}").shows("250 matches");
    assert_eq!(session.browser.cursor, 249);
}
