//! Why a type is no match, why it lost, and why nothing fits.

use crate::model::voice::{Voice, amount};
use crate::model::words::{count, some_of};
use crate::model::{Os, Tenancy, Value};
use crate::output::escape::db_flag;
use crate::request::Origin;
use crate::select::{
    Actual, Ceiling, CostedNode, DeadEnd, Failure, Obstacle, Rejection, Removal, Runner,
    UnpricedFits, Verdict, ZoneLabel,
};

/// Of one region's public price list. In 2026 us-east-1's CSV had 303 MB, and us-east-2's 281.
const PRICE_LIST_MB: usize = 300;

pub fn zones(zones: &[ZoneLabel]) -> String {
    some_of(zones.iter().map(|ZoneLabel { id, name }| match name {
        Some(name) => format!("{id} ({name})"),
        None => id.clone(),
    }))
}

impl Voice {
    pub fn verdict(self, verdict: &Verdict) -> String {
        match verdict {
            Verdict::RuledOut { name, rejections } => {
                format!("{name} is ruled out: {}", self.rejections(rejections))
            }
            Verdict::Ranked {
                runner,
                place,
                field,
                winner,
            } => {
                let standing = self.standing(runner, (*place > 1).then_some(winner));
                format!(
                    "{} fits and ranks {place} of {field}: {standing}",
                    runner.name
                )
            }
        }
    }

    fn standing(self, runner: &Runner, beaten_by: Option<&Runner>) -> String {
        let Some((price, cost)) = runner.price.zip(runner.cost) else {
            return "it has no known price, so it comes after those that do".into();
        };
        let mut text = format!("it costs {cost} an hour ({})", runner.capacity);
        if runner.pays_credits {
            text += &format!(", with CPU credits on its list price of {price}");
        } else if cost != price {
            text += &format!(", after your discount on {price}");
        }
        let Some(Runner {
            name,
            cost: Some(best),
            ..
        }) = beaten_by
        else {
            return text;
        };
        text + &match best.cmp(&cost) {
            std::cmp::Ordering::Less => format!(", {} more than {name} at {best}", cost - *best),
            std::cmp::Ordering::Equal => {
                format!(", as does {name}; ties go to the newer, then the larger, then the name")
            }
            std::cmp::Ordering::Greater => {
                format!(", but {} puts {name} first", self.setting("sort"))
            }
        }
    }

    pub fn rejections(self, rejections: &[Rejection]) -> String {
        let reasons: Vec<String> = rejections
            .iter()
            .map(|rejection| self.rejection(rejection))
            .collect();
        reasons.join("; ")
    }

    fn rejection(self, rejection: &Rejection) -> String {
        match rejection {
            Rejection::Fails(failures) => {
                let failures: Vec<String> = failures
                    .iter()
                    .map(|failure| self.failure(failure))
                    .collect();
                format!("it fails {}", failures.join(", and "))
            }
            Rejection::NotOffered {
                region,
                is_priced: false,
            } => format!("it is not offered in any zone of {region}"),
            Rejection::NotOffered {
                region,
                is_priced: true,
            } => format!(
                "no zone offers it: it has a price but is not known to be offered in \
                 {region}; see {}",
                self.setting("include-unconfirmed")
            ),
            Rejection::MissingFromZones {
                lacking,
                offered,
                asked_by,
            } => format!(
                "it is not offered in {}{}, but only in {}",
                zones(lacking),
                self.asked_by(asked_by),
                zones(offered)
            ),
            Rejection::NotSoldInZones {
                capacity,
                sold,
                asked_by,
            } => format!(
                "it has no {capacity} offer in the zones asked for{}, but only in {}",
                self.asked_by(asked_by),
                zones(sold)
            ),
            Rejection::Unpriced { capacity, region } => {
                format!("it has no known {capacity} price in {region}")
            }
            Rejection::Unavailable => format!("{} names it", self.setting("unavailable")),
            Rejection::Interruption => {
                format!(
                    "its interruption band is unknown or above {}",
                    self.setting("max-interruption")
                )
            }
            Rejection::TooDear {
                cost: Some(cost),
                ceiling,
            } => {
                format!("its cost of {cost} does not pass {}", self.ceiling(ceiling))
            }
            Rejection::TooDear {
                cost: None,
                ceiling,
            } => {
                format!("its unknown price does not pass {}", self.ceiling(ceiling))
            }
            Rejection::Obstacle(obstacle) => self.obstacle(obstacle),
        }
    }

    fn asked_by(self, origins: &[Origin]) -> String {
        match origins {
            [] => String::new(),
            origins => format!(" [{}]", self.origins(origins, "with")),
        }
    }

    fn failure(self, Failure { origin, actual }: &Failure) -> String {
        let origin = self.origin(origin);
        match actual {
            Actual::Evident => origin,
            Actual::Undescribed => format!("{origin} (its attributes are unknown)"),
            Actual::Unknown { column } => format!("{origin} (it has no known {column})"),
            Actual::Known { column, value } => {
                let value = match value {
                    Value::Flag(flag) => u8::from(*flag).to_string(),
                    Value::Number(number) => number.to_string(),
                    Value::Text(text) => text.clone(),
                };
                format!("{origin} (its {column} is {value})")
            }
        }
    }

    pub fn ceiling(self, ceiling: &Ceiling) -> String {
        match ceiling {
            Ceiling::MaxPrice(max) => format!("{} {max}", self.setting("max-price")),
            Ceiling::RunningNode(node) => {
                format!("{} {}", self.setting("replace"), running_node(node))
            }
            Ceiling::Protection { percent, reference } => {
                format!("price protection ({percent}% of the price of {reference})")
            }
        }
    }

    fn obstacle(self, obstacle: &Obstacle) -> String {
        match obstacle {
            Obstacle::NoRegions => "the catalog has no regions".into(),
            Obstacle::OtherCurrency { region, currency } => {
                format!("{region} has no prices in {currency}")
            }
            Obstacle::RegionRuledOut { origin, region } => {
                format!("{} rules out {region}", self.origin(origin))
            }
            Obstacle::NoZone { region, origins } => {
                format!(
                    "no zone of {region} passes {}",
                    self.origins(origins, "and")
                )
            }
            Obstacle::NoCapacity { origins } => {
                format!(
                    "neither on-demand nor spot passes {}",
                    self.origins(origins, "and")
                )
            }
            Obstacle::NoSpotPrices => "there are no spot prices to rank".into(),
        }
    }

    pub fn dead_end(self, dead_end: &DeadEnd) -> String {
        let reason = match dead_end {
            DeadEnd::TooDear {
                cheapest,
                cost,
                ceiling: Ceiling::RunningNode(node),
            } => {
                let (node, cost) = (running_node(node), amount(*cost));
                return format!(
                    "{node} is already the cheapest: the best that fits is {cheapest} at {cost}"
                );
            }
            DeadEnd::TooDear {
                cheapest,
                cost,
                ceiling,
            } => {
                let (ceiling, cost) = (self.ceiling(ceiling), amount(*cost));
                format!("{ceiling} rules out even the cheapest match, {cheapest} at {cost}")
            }
            DeadEnd::Obstacle(obstacle) => self.obstacle(obstacle),
            DeadEnd::MissingData {
                origin,
                attribute: None,
                ..
            } => {
                format!(
                    "no type passes {}; a KIP file lacks all but names, sizes and prices",
                    self.origin(origin)
                )
            }
            DeadEnd::MissingData {
                origin,
                attribute: Some(attribute),
                is_kip_file,
            } => {
                let lack = match is_kip_file {
                    true => "a KIP file lacks; use a full catalog for it",
                    false => "this catalog lacks; `ec2db update` loads it",
                };
                format!(
                    "{} needs each type's {}, which {lack}",
                    self.origin(origin),
                    attribute.meaning()
                )
            }
            DeadEnd::Emptied {
                by,
                is_first,
                regions,
            } => self.emptied(by, *is_first, &some_of(regions)),
        };
        format!("nothing fits: {reason}")
    }

    pub fn only_unpriced(self, fitting: &UnpricedFits) -> String {
        let refresh = &fitting.refresh;
        let names = fitting.smallest.join(", ");
        let (verbs, which) = match fitting.count {
            1 => ("fits but has", names),
            all if all == fitting.smallest.len() => ("fit but have", names),
            _ => ("fit but have", format!("the smallest are {names}")),
        };
        let kind = match (refresh.os, refresh.tenancy) {
            (Os::Linux, Tenancy::Shared) => "price".into(),
            (os, Tenancy::Shared) => format!("{os} price"),
            (os, tenancy) => format!("{os} {tenancy} price"),
        };
        let file = fitting.catalog_file.as_deref().map(db_flag);
        let each = match refresh.regions.len() {
            1 => "",
            _ => " a region",
        };
        let plans = match refresh.loads_commitments() {
            true => ", and as much for Savings Plans",
            false => "",
        };
        format!(
            "{} {verbs} no {kind} for {} in this catalog: {which}; see {}. \
             `{refresh}{}` loads today's prices, with no account needed: a download of about \
             {PRICE_LIST_MB} MB{each}{plans}",
            count(fitting.count, "type"),
            some_of(&refresh.regions),
            self.setting("include-unpriced"),
            file.unwrap_or_default(),
        )
    }

    fn emptied(self, removal: &Removal, is_first: bool, regions: &str) -> String {
        let by = self.removal(removal);
        match removal {
            Removal::Condition(_) if is_first => format!("no type in {regions} passes {by}"),
            Removal::Condition(_) => {
                format!("{by} rules out the last types in {regions} that pass the other conditions")
            }
            Removal::NoPrice(capacity) => {
                format!("no match in {regions} has a known {capacity} price")
            }
            Removal::NoOffering => format!("no priced match is known to be offered in {regions}"),
            Removal::Zones(_) => format!("{by} rules out every match"),
            Removal::Unavailable => format!("{by} rules out every pool that is left"),
            Removal::Interruption => format!("{by} rules out every spot offer that is left"),
        }
    }

    pub fn removal(self, removal: &Removal) -> String {
        match removal {
            Removal::Condition(origin) => self.origin(origin),
            Removal::NoPrice(capacity) => format!("having no {capacity} price"),
            Removal::NoOffering => "having no offering".into(),
            Removal::Zones(origins) if origins.is_empty() => {
                "being sold in no ordinary zone".into()
            }
            Removal::Zones(origins) => self.origins(origins, "with"),
            Removal::Unavailable => self.setting("unavailable"),
            Removal::Interruption => self.setting("max-interruption"),
        }
    }
}

pub fn running_node(CostedNode { node, cost, region }: &CostedNode) -> String {
    format!(
        "{} ({}, {cost} an hour in {region})",
        node.instance_type, node.capacity
    )
}
