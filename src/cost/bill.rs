//! One bill, from a fleet to its verdict.

use super::advice::{Advice, advise};
use super::comparison::Comparison;
use super::grouping::GroupBy;
use super::itemiser::Itemiser;
use super::limits::{Check, Limit, Outcome};
use super::line::{Line, merged};
use super::note::BillNote;
use super::remarks;
use super::terms::Terms;
use super::total::Total;
use crate::catalog::Store;
use crate::error::Result;
use crate::input::Fleet;
use crate::input::machines::{Lot, Stage, TypeOption, Types};
use crate::model::words::{Notes, closest};
use crate::model::{Currency, Region};
use crate::request::Request;
use crate::select::Note;

pub struct Bill {
    /// The dearest first, and the unpriced last.
    pub lines: Vec<Line>,
    pub total: Total,
    /// Of the machines that name none.
    pub default_region: String,
    /// That of the total, or else of its machines' region.
    pub usual_currency: Currency,
    pub group_by: Option<GroupBy>,
    pub advice: Option<Advice>,
    pub comparison: Option<Comparison>,
    pub checks: Vec<Check>,
    /// There is one whole total, and every check passes.
    pub is_satisfied: bool,
    pub notes: Vec<BillNote>,
}

/// What is wanted besides the lines and their total.
#[derive(Default)]
pub struct BillOptions {
    pub suggests: bool,
    pub group_by: Option<GroupBy>,
    /// In place of a Terraform plan's prior state.
    pub before: Option<Fleet>,
    pub limits: Vec<Limit>,
}

/// What a fleet costs under the prices that `asked` chooses, and what that assumes. The filters
/// play no part in the cost of machines whose type is given.
pub fn total(
    store: &Store,
    fleet: &Fleet,
    asked: Request,
    default_region: &str,
) -> Result<(Total, Vec<BillNote>)> {
    let terms = Terms::new(store, asked, default_region, true)?;
    let mut itemiser = Itemiser::new(store, &terms);
    let lines = itemise(&mut itemiser, fleet, Stage::Prior)?;
    Ok((Total::of(&lines), itemiser.remarks.into_notes().collect()))
}

/// `asked` holds the caller's settings, and nothing else.
pub fn bill(
    store: &Store,
    fleet: Fleet,
    asked: Request,
    default_region: &str,
    options: BillOptions,
) -> Result<Bill> {
    let terms = Terms::new(store, asked, default_region, options.suggests)?;
    let bill = draw_up(store, &terms, fleet, options);
    // What was read from a file that changed under us means nothing, not even an error.
    store.check_unchanged()?;
    bill
}

fn draw_up(store: &Store, terms: &Terms, mut fleet: Fleet, options: BillOptions) -> Result<Bill> {
    let Request {
        pricing, listing, ..
    } = &terms.asked;
    let earlier = options.before.as_ref().unwrap_or(&fleet);
    let was_cut_off = earlier.unread.is_none();
    let lacked_pods = earlier.notes.iter().any(|it| it.may_hide_cost());
    let before = earlier_lines(store, terms, &fleet, options.before)?;
    let is_cut_off = fleet.unread.is_none();
    let lacks_pods = fleet.notes.iter().any(|it| it.may_hide_cost());
    let on_the_input = on_the_input(terms, &mut fleet, options.suggests, &options.group_by);
    let mut itemiser = Itemiser::new(store, terms);
    let lines = itemise(&mut itemiser, &fleet, Stage::Prior)?;
    let total = Total {
        is_cut_off,
        lacks_pods,
        ..Total::of(&lines)
    };

    let mut notes = remarks::on_the_gaps(store, pricing, &lines)?;
    let has_one_currency = total.in_one_currency().is_some();
    notes.extend((!has_one_currency).then_some(BillNote::SeveralCurrencies));
    notes.extend(on_the_input);
    notes.extend(itemiser.remarks.into_notes());
    let on_the_prices = remarks::on_the_prices(store, pricing, &lines)?;
    let advice = options
        .suggests
        .then(|| advise(store, terms, &lines, &mut notes));
    let advice = advice.transpose()?;
    let mut comparison = before.map(|before| Comparison::of(&before, &lines));
    if let Some(Comparison { before, .. }) = &mut comparison {
        before.is_cut_off = was_cut_off;
        before.lacks_pods = lacked_pods;
        notes.extend((before.unpriced > 0).then_some(BillNote::UnpricedBefore(before.unpriced)));
    }
    notes.extend(on_the_prices);

    let check = |limit: &Limit| limit.check(&total, comparison.as_ref());
    let checks = options
        .limits
        .iter()
        .map(check)
        .collect::<Result<Vec<_>>>()?;
    let fails_strictly = listing.is_strict && notes.iter().any(BillNote::is_shortfall);
    notes.extend(fails_strictly.then_some(BillNote::Selection(Note::StrictFailed)));
    let mut failed = checks
        .iter()
        .filter(|check| check.outcome != Outcome::Within);
    notes.extend(failed.clone().copied().map(BillNote::Failed));
    let is_within_limits = failed.next().is_none();
    let region = lines
        .first()
        .map_or(&terms.region, |line| &line.item.region);
    let of_region = Region::parse(region).map_or(Currency::USD, |region| region.currency());
    let mut said = Notes::default();
    said.extend(notes.into_iter().filter(|_| !listing.is_quiet));
    Ok(Bill {
        is_satisfied: total.prices_every_machine()
            && has_one_currency
            && is_within_limits
            && !fails_strictly,
        usual_currency: total.currency().or(pricing.currency).unwrap_or(of_region),
        lines,
        total,
        default_region: terms.region.clone(),
        group_by: options.group_by,
        advice,
        comparison,
        checks,
        notes: said.into_vec(),
    })
}

/// Of a Terraform plan's two stages, one is `left_out`.
fn itemise(itemiser: &mut Itemiser, fleet: &Fleet, left_out: Stage) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for group in &fleet.machines {
        if group.stage != left_out {
            lines.extend(itemiser.machines(group)?);
        }
    }
    for group in &fleet.pods {
        lines.push(itemiser.pods(group.clone())?);
    }
    Ok(merged(lines))
}

/// The earlier fleet if there is one, else what runs before the plans in the input are applied.
fn earlier_lines(
    store: &Store,
    terms: &Terms,
    fleet: &Fleet,
    before: Option<Fleet>,
) -> Result<Option<Vec<Line>>> {
    let mut itemiser = Itemiser::new(store, terms);
    match before {
        Some(before) => itemise(&mut itemiser, &before, Stage::Prior).map(Some),
        None if fleet.has_plan => itemise(&mut itemiser, fleet, Stage::Planned).map(Some),
        None => Ok(None),
    }
}

fn on_the_input(
    terms: &Terms,
    fleet: &mut Fleet,
    suggests: bool,
    group_by: &Option<GroupBy>,
) -> Vec<BillNote> {
    let mut notes = Vec::new();
    notes.extend(terms.notes.iter().cloned().map(BillNote::Selection));
    if !fleet.pods.is_empty() {
        let is_beside_machines = !fleet.machines.is_empty();
        notes.push(BillNote::OneMachineAPod { is_beside_machines });
    }
    notes.extend(fleet.notes.drain(..).map(BillNote::Input));
    if terms.has_filters() && !suggests && !leaves_types_open(fleet) {
        notes.push(BillNote::IdleFilters);
    }
    let machine_tags = fleet
        .machines
        .iter()
        .map(|group| group.tags.values().next());
    let mut tags = machine_tags.chain(fleet.pods.iter().map(|group| group.tag.as_ref()));
    if let Some(key) = group_by.as_ref().and_then(GroupBy::tag)
        && tags.all(|tag| tag.is_none())
    {
        let known = fleet.tag_keys.iter().map(String::as_str);
        let meant = closest(key, known.chain(GroupBy::field_names())).map(String::from);
        let key = key.into();
        notes.push(BillNote::AbsentTag { key, meant });
    }
    notes
}

fn leaves_types_open(fleet: &Fleet) -> bool {
    let is_open = |option: &TypeOption| matches!(option.types, Types::Matching { .. });
    let has_open_group = fleet.machines.iter().any(|group| match &group.lot {
        Lot::Choice { options, .. } => options.iter().any(is_open),
        _ => false,
    });
    has_open_group || !fleet.pods.is_empty()
}
