//! What charges assume, and why some have no price.

use std::collections::{BTreeMap, BTreeSet};

use super::line::ChargeLine;
use super::pricer::NoFee;
use crate::input::machines::Guess;
use crate::input::notes::on_all;
use crate::model::note::{Code, Note, codes, flag};
use crate::model::words::some_of;
use crate::model::{Moment, Os, Refresh};

codes! {
    UNPRICED_CHARGE = Code::shortfall("unpriced-charge", "A volume, an address or a fee has no price");
    DISK_ASSUMED = Code::assumption("disk-assumed", "Only the image knows a disk's size or type, so the usual one is priced");
    STORAGE_CLASS_ASSUMED = Code::assumption("storage-class-assumed", "A claim's storage class is not in the input, so its type is the one in its name, or gp2");
    AUTO_MODE_FEE = Code::assumption("auto-mode-fee", "The catalog lacks Auto Mode's fee for a type, so its usual share of the price is counted");
}

/// `as_of` is a past day that was asked for.
pub fn on_charges(lines: &[ChargeLine], as_of: Option<Moment>) -> Vec<Note> {
    let mut by_gap = BTreeMap::<NoFee, (Vec<&ChargeLine>, BTreeSet<String>)>::new();
    for line in lines {
        let Err(mut gap) = line.cost.clone() else {
            continue;
        };
        let detail = match &mut gap {
            NoFee::Input(reason) => reason.take_detail(),
            _ => None,
        };
        let (lines, details) = by_gap.entry(gap).or_default();
        lines.push(line);
        details.extend(detail);
    }
    let gaps = by_gap.into_iter();
    let mut notes = Vec::from_iter(gaps.map(|(gap, (lines, it))| on_gap(gap, &lines, &it, as_of)));

    for (guess, code, words) in [
        (
            Guess::Image,
            DISK_ASSUMED,
            "the image decides a disk's size or type, so the usual one is priced for",
        ),
        (
            Guess::StorageClass,
            STORAGE_CLASS_ASSUMED,
            "the storage class is not in the input, so the type in its name, or gp2, is priced for",
        ),
        (
            Guess::Fee,
            AUTO_MODE_FEE,
            "until `ec2db update` loads it, Auto Mode's fee is estimated for",
        ),
    ] {
        let assumed = lines.iter().filter(|line| line.guess == Some(guess));
        notes.extend(on_all(code, words, assumed.map(label)));
    }
    notes
}

fn label(line: &ChargeLine) -> String {
    line.full_name().unwrap_or_else(|| line.kind.clone())
}

fn on_gap(
    gap: NoFee,
    lines: &[&ChargeLine],
    details: &BTreeSet<String>,
    as_of: Option<Moment>,
) -> Note {
    let regions = BTreeSet::from_iter(lines.iter().map(|line| line.region.as_str()));
    let why = match (gap, as_of) {
        (NoFee::Input(reason), _) => reason.explain(&some_of(details)),
        (NoFee::OtherCurrency(currency), _) => {
            format!("the prices are in {currency}; see {}", flag("currency"))
        }
        (NoFee::NotLoaded, Some(day)) => {
            format!("the catalog has none for {} on {day}", some_of(&regions))
        }
        (NoFee::NotLoaded, None) => {
            let refresh = Refresh::of(regions, Os::Linux);
            format!("the catalog lacks it; `{refresh}` loads AWS's prices")
        }
    };
    let product = |line: &&ChargeLine| match &line.detail {
        Some(detail) => format!("{} {detail}", line.product),
        None => line.product.clone(),
    };
    let products = some_of(BTreeSet::from_iter(lines.iter().map(product)));
    let names = BTreeSet::from_iter(lines.iter().copied().map(label));
    let named = BTreeSet::from_iter(lines.iter().filter_map(|line| line.full_name()));
    let message = match some_of(named) {
        owners if owners.is_empty() => format!("no price for {products}: {why}"),
        owners => format!("no price for {products} ({owners}): {why}"),
    };
    UNPRICED_CHARGE.note(message).about(names)
}
