//! The wording of a bill's notes.

use super::summary::{excess_in_cents, machines};
use crate::cost::{Assumption, Bill, BillNote, Check, Concerned, Gap, Limit, Outcome};
use crate::model::voice::Voice;
use crate::model::words::{count, did_you_mean, first_of, quoted, some_of};
use crate::model::{Market, Purchase, Tenancy};
use crate::output::numbers::cents;
use crate::request::Unpriced;

impl Voice {
    pub fn bill_notes(self, bill: &Bill) -> Vec<String> {
        bill.notes.iter().map(|note| self.bill_note(note)).collect()
    }

    pub fn bill_note(self, note: &BillNote) -> String {
        match note {
            BillNote::Input(note) => note.clone().spelled(self.0).message,
            BillNote::Selection(note) => self.note(note),
            BillNote::OfRequests(note, concerned) => {
                format!("{}: {}", some_of(&concerned.names), self.note(note))
            }
            BillNote::Assumed(assumption, concerned) => self.assumption(assumption, concerned),
            BillNote::Unpriced {
                gap,
                details,
                concerned,
                types,
                meant,
                refresh,
                as_of,
            } => {
                let remedy = match as_of {
                    Some(day) => format!(" on {day}"),
                    None => format!("; `{refresh}` loads today's"),
                };
                let why = self.gap(gap, details, types, &refresh.regions, &remedy);
                let advice = did_you_mean(meant.as_ref());
                format!("no price for {}: {why}{advice}", who(concerned))
            }
            BillNote::NotRunning {
                stopped,
                terminated,
            } => {
                let states = [(stopped, "stopped"), (terminated, "terminated")];
                let states = states.iter().filter(|(number, _)| **number > 0);
                let states = states.map(|(number, state)| format!("{number} {state}"));
                let noun = if stopped + terminated == 1 { "" } else { "s" };
                let states = Vec::from_iter(states).join(" and ");
                format!("not counted: {states} instance{noun}")
            }
            BillNote::Repeated(number) => {
                format!(
                    "listed more than once, and counted once: {}",
                    machines(*number)
                )
            }
            BillNote::ItemisedGroups(names) => format!(
                "listed both as a group and one by one, and counted once: the machines of {}",
                some_of(names)
            ),
            BillNote::CutOff(files) => format!(
                "{}: the list ends at a NextToken or continue token, so machines are missing; save \
                 it again without --max-items, --no-paginate or --raw",
                some_of(files)
            ),
            BillNote::OneMachineAPod { is_beside_machines } => match is_beside_machines {
                true => "each pod is priced on a machine of its own, as KIP runs it, on top of \
                         the machines listed; if it runs on one of those, it is counted twice"
                    .into(),
                false => "each pod is priced on a machine of its own, as KIP runs it; \
                          `ec2db plan` packs pods on shared nodes"
                    .into(),
            },
            BillNote::SeveralCurrencies => {
                "two currencies are never added, so there is no single total; ask for each apart"
                    .into()
            }
            BillNote::AtOnDemand(number) => format!(
                "{} without that commitment's rate, and costed on demand",
                machines(*number)
            ),
            BillNote::NoCommitments(refresh) => format!(
                "the catalog has no Savings Plan or Reserved rates for these machines; \
                 `{refresh}` loads them"
            ),
            BillNote::IdleFilters => self.0.fill(
                "the filters change nothing, since the input names its types; \
                 they narrow {suggest}",
            ),
            BillNote::AbsentTag { key, meant } => format!(
                "no machine has the tag or label {}{}",
                quoted(key),
                did_you_mean(meant.as_ref())
            ),
            BillNote::UnpricedBefore(number) => {
                format!("the earlier total lacks the price of {}", machines(*number))
            }
            BillNote::Failed(check) => self.failed_limit(check),
        }
    }

    fn failed_limit(self, Check { limit, outcome }: &Check) -> String {
        let setting = format!("{} {}", self.0.of(limit.setting()), cents(limit.amount()));
        let what = match limit {
            Limit::Budget(_) => "total",
            Limit::Increase(_) => "rise",
        };
        match outcome {
            Outcome::Over(excess) => {
                let excess = excess_in_cents(*excess);
                format!("{setting} fails: the monthly {what} is above it by {excess}")
            }
            _ => format!("{setting} fails: an incomplete total passes no limit"),
        }
    }

    fn gap(
        self,
        gap: &Gap,
        details: &[String],
        types: &[String],
        regions: &[String],
        remedy: &str,
    ) -> String {
        let (regions, types) = (some_of(regions), some_of(types));
        match gap {
            Gap::Input(reason) => reason_in_input(reason, &some_of(details)),
            Gap::UnknownType => format!("the catalog does not know the type {types}"),
            Gap::NoMarket(market) if is_dedicated_spot(*market) => {
                "spot is priced for shared tenancy only".into()
            }
            Gap::NoMarket(market) => format!(
                "the catalog has no {} prices for {regions}{remedy}",
                kind_of_price(*market)
            ),
            Gap::NoPrice(market) => format!(
                "the catalog has no {} price for {types} in {regions}{remedy}",
                kind_of_price(*market)
            ),
            Gap::NotInZone => format!(
                "the catalog has no spot price for {types} in the machines' own zones{remedy}"
            ),
            Gap::OtherCurrency(currency) => {
                format!(
                    "the prices are in {currency}; see {}",
                    self.0.of("currency")
                )
            }
            Gap::NothingFits => {
                "no type that has a price fits; `ec2db select -f` on the file says why".into()
            }
        }
    }

    fn assumption(self, assumption: &Assumption, concerned: &Concerned) -> String {
        let names = some_of(&concerned.names);
        let text = match assumption {
            Assumption::ScaledToZero => return format!("not counted, for a size of 0: {names}"),
            Assumption::Region(region) => {
                let setting = self.0.of("region");
                format!("the input names no region, so {region} is assumed; {setting} sets it")
            }
            Assumption::Input(caveat) => caveat.clone().spelled(self.0).message,
            Assumption::CheapestOption => {
                "the type is a choice, so the cheapest is taken; another may launch".into()
            }
            Assumption::UnknownOption(name) => {
                format!("the catalog does not know {name}, which is one of the types")
            }
            Assumption::DefaultPodType(name) => {
                format!("the pod asks for no resources, so KIP's default type applies: {name}")
            }
            Assumption::NotOffered => {
                "by the catalog, the type is not offered there and may fail to launch".into()
            }
            Assumption::CheapestSpotZone => {
                "the input names no zone, so spot is priced in the cheapest".into()
            }
            Assumption::UnknownHardware => {
                "nothing is suggested, since the catalog lacks some of the type's hardware".into()
            }
            Assumption::OwnChoice => {
                "nothing is suggested, since a selector or an annotation chooses the type".into()
            }
            Assumption::UncheckedZone => {
                "nothing is suggested, since the catalog lacks the offerings of the zone".into()
            }
        };
        format!("{}: {text}", who(concerned))
    }
}

/// Such as `12 machines (web, db and 3 more)`.
fn who(concerned: &Concerned) -> String {
    let names = first_of(3, &concerned.names);
    format!("{} ({names})", machines(concerned.machines))
}

fn is_dedicated_spot(market: Market) -> bool {
    market.purchase == Purchase::Spot && market.tenancy == Tenancy::Dedicated
}

fn kind_of_price(market: Market) -> String {
    match market.tenancy {
        Tenancy::Shared => format!("{} {}", market.os, market.capacity()),
        other => format!("{} {other}", market.os),
    }
}

fn reason_in_input(reason: &Unpriced, names: &str) -> String {
    match reason {
        Unpriced::Fargate => "Fargate is billed by the pod, at prices of its own".into(),
        Unpriced::CapacityBlock => "a Capacity Block has a price of its own".into(),
        Unpriced::DedicatedHost => "a Dedicated Host is billed, and not its instances".into(),
        Unpriced::Outpost => "an Outpost is billed, and not its instances".into(),
        Unpriced::EdgeZone(_) => {
            format!("the catalog lacks the prices of Local and Wavelength Zones: {names}")
        }
        Unpriced::Lifecycle(_) => format!("the catalog has no prices for the lifecycle {names}"),
        Unpriced::UsageOperation(_) => format!("the catalog has no prices for the licence {names}"),
        Unpriced::NotEc2 => "the node is no EC2 instance, or does not say which".into(),
        Unpriced::NoType => "the input names no instance type".into(),
        Unpriced::MissingTemplate(_) => format!(
            "the type stands in {names}, which no input holds; add the output of \
             `aws ec2 describe-launch-template-versions`"
        ),
        Unpriced::UnknownUntilApply(field) => format!("{field} is not known until the apply"),
        Unpriced::NoCount => "the input does not say how many there are".into(),
        Unpriced::Resource(_) => format!("the machines of {names} are not read"),
    }
}

/// A few words, for a table's cell.
pub fn brief_reason(gap: &Gap) -> String {
    let reason = match gap {
        Gap::NoMarket(market) if market.purchase == Purchase::Spot => "no spot data",
        Gap::NoMarket(_) => "prices not loaded",
        Gap::NoPrice(_) => "not in the prices",
        Gap::NotInZone => "none in its zone",
        Gap::UnknownType => "unknown type",
        Gap::OtherCurrency(currency) => return format!("priced in {currency}"),
        Gap::NothingFits => "nothing fits",
        Gap::Input(Unpriced::Fargate) => "Fargate",
        Gap::Input(Unpriced::CapacityBlock) => "Capacity Block",
        Gap::Input(Unpriced::DedicatedHost) => "Dedicated Host",
        Gap::Input(Unpriced::Outpost) => "Outpost",
        Gap::Input(Unpriced::EdgeZone(_)) => "edge zone",
        Gap::Input(Unpriced::Lifecycle(_)) => "other lifecycle",
        Gap::Input(Unpriced::UsageOperation(_)) => "other licence",
        Gap::Input(Unpriced::NotEc2) => "not EC2",
        Gap::Input(Unpriced::NoType) => "no type",
        Gap::Input(Unpriced::MissingTemplate(_)) => "template missing",
        Gap::Input(Unpriced::UnknownUntilApply(_)) => "known after apply",
        Gap::Input(Unpriced::NoCount) => "no count",
        Gap::Input(Unpriced::Resource(_)) => "not read",
    };
    reason.into()
}
