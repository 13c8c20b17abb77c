//! The notes of a selection.

use super::rejection::{running_node, zones};
use crate::model::voice::{Voice, amount};
use crate::model::words::{count, did_you_mean, quoted, some_of};
use crate::model::{Moment, Money, Refresh, Tenancy};
use crate::select::{Caveat, Doubt, Lack, Note, Protected, Relaxation, Removal};

impl Voice {
    pub fn note(self, note: &Note) -> String {
        match note {
            Note::Document(document_note) => self.document_note(document_note),
            Note::Input(note) => note.clone().spelled(self.0).message,
            Note::Flexible(flexibility) => self.flexibility(flexibility),

            Note::UnknownType {
                origin,
                name,
                meant,
            } => {
                let (origin, advice) = (self.origin_name(origin), did_you_mean(meant.as_ref()));
                format!("{origin}: unknown instance type {}{advice}", quoted(name))
            }
            Note::UnknownValue {
                origin,
                value,
                meant,
            } => {
                let (origin, advice) = (self.origin_name(origin), did_you_mean(meant.as_ref()));
                format!(
                    "{origin}: no type in the catalog has the value {}{advice}",
                    quoted(value)
                )
            }
            Note::UnmatchedGlob { setting, glob } => {
                format!(
                    "{}: '{glob}' matches no instance type",
                    self.setting(setting)
                )
            }
            Note::UncheckedZone {
                origin,
                zone,
                region,
                meant,
                ..
            } => {
                let advice = match region {
                    Some(region) => format!(
                        "; `ec2db update --region {region}` loads its offerings, with credentials"
                    ),
                    None => did_you_mean(meant.as_ref()),
                };
                let origin = self.origin_name(origin);
                format!(
                    "{origin}: zone {} is left out, as the catalog lacks it{advice}",
                    quoted(zone)
                )
            }
            Note::UnavailableZone { zone } => {
                format!(
                    "zone {zone} was not available when the zones were last loaded, \
                     so nothing launches there"
                )
            }
            Note::RegionPlaceholder { origin } => {
                format!(
                    "{} is no region code, so {} stands in for it",
                    self.origin(origin),
                    self.setting("region")
                )
            }

            Note::DefaultTypeApplies { name } => {
                format!("it asks for no resources, so KIP's default type applies: {name}")
            }
            Note::DefaultTypeMisfits { name } => {
                format!("it asks for no resources, but the default type {name} does not fit here")
            }
            Note::Caveat {
                caveat,
                refresh,
                as_of,
            } => caveat_text(*caveat, refresh, *as_of),
            Note::OtherCurrency {
                other,
                regions,
                ranked,
            } => format!(
                "prices in {other} ({}) are left out, as they cannot be ranked against \
                 {ranked}; see {}",
                some_of(regions),
                self.setting("currency")
            ),
            Note::InterruptionWithoutSpot => format!(
                "{} limits spot offers, and none are ranked here; see {}",
                self.setting("max-interruption"),
                self.setting("capacity")
            ),
            Note::BorrowedZoneNames { region } => format!(
                "zone names differ by account, and these are the baked-in names, \
                 not your account's; give zone ids, or load yours with \
                 `aws ec2 describe-availability-zones --region {region} | ec2db import -`"
            ),
            Note::Protection(protected) => self.protection(protected),
            Note::SavingsAgainst(node) => format!("savings are against {}", running_node(node)),
            Note::UnknownLosses { name } => format!(
                "the hardware of {name} is not fully known, so a match may lose more than it says"
            ),

            Note::NothingFits(dead_end) => self.dead_end(dead_end),
            Note::OnlyUnpriced(fitting) => self.only_unpriced(fitting),
            Note::Funnel {
                region,
                total,
                steps,
            } => {
                format!(
                    "of {} in {region}, {}",
                    count(*total, "type"),
                    self.funnel(steps)
                )
            }
            Note::Relax(relaxations) => self.relaxations(relaxations),

            Note::NamedTypeRuledOut { name, rejections } => {
                format!(
                    "{name} is listed but ruled out: {}",
                    self.rejections(rejections)
                )
            }
            Note::NamedTypeLacksZones {
                name,
                zones: lacking,
            } => {
                format!("{name} is listed but cannot launch in {}", zones(lacking))
            }
            Note::MixedArchitectures { arches } => format!(
                "the listed types mix architectures ({}), and a group boots one image; \
                 some will not start",
                some_of(arches)
            ),
            Note::MinValuesUnmet {
                key,
                at_least,
                found,
            } => format!(
                "minValues is not met: {key} needs {}, and the matches have {found}; \
                 Karpenter's default policy then launches nothing",
                count(*at_least, "value")
            ),
            Note::StrictFailed => {
                format!(
                    "{} fails: not all that the input spells out can be had",
                    self.setting("strict")
                )
            }

            Note::LeftOut {
                count: matches,
                lack,
            } => {
                format!(
                    "{} left out for lack of {}",
                    count(*matches, "match"),
                    self.lack(*lack)
                )
            }
            Note::TooManyTypes { count, max } => format!(
                "{count} types match, and eksctl refuses more than {max}; \
                 narrow the group, or paste in the eksctl output"
            ),
            Note::SeveralArchitectures { arches } => format!(
                "InstanceRequirements has no architecture field, \
                 so this answer spans several ({}); the group's image decides, so give {}",
                some_of(arches),
                self.setting("arch")
            ),
            Note::Doubt { names, doubt } => format!("{}: {}", some_of(names), doubt_text(*doubt)),
            Note::MarkedTypes(lacking) => marked_types(lacking),
            Note::CheaperOnArm {
                name,
                cost,
                is_only_fit,
            } => format!(
                "arm64 would {}: {name} at {cost}; select it with kubernetes.io/arch if the \
                 images allow",
                if *is_only_fit { "fit" } else { "be cheaper" }
            ),
            Note::OtherQuota {
                name,
                quota,
                standard,
            } => self.other_quota(name, quota, standard.as_ref()),
            Note::UnpricedMacs { refresh } => {
                format!("a Mac is priced by its Dedicated Host; `{refresh}` loads the hosts")
            }
            Note::MacsHaveOnePrice => self.0.fill(
                "a Mac has only today's price of its host; leave out {os}, {tenancy} and {as-of}",
            ),
            Note::MacHosts => {
                "a Mac is priced by its Dedicated Host, which is billed for 24 hours at least"
                    .into()
            }
            Note::DedicatedFee => {
                "dedicated instances also draw a fee for each region, which is not counted".into()
            }
            Note::AtOnDemand { count: matches } => {
                format!(
                    "{} without that commitment's rate, and costed on demand",
                    count(*matches, "match")
                )
            }
            Note::Unscored { count: matches } => {
                format!("{} without a score", count(*matches, "match"))
            }
            Note::UnknownOrder { key } => format!(
                "no match has a known {key}, so {} changes nothing",
                self.setting("sort")
            ),
            Note::FarApartPrices { older, newer } => {
                format!(
                    "savings compare prices of far-apart dates, {older} and {newer}, \
                     so they are rough"
                )
            }
            Note::StalePrices {
                oldest: Moment::UNKNOWN,
                ..
            } => "the prices may be stale: a KIP file carries no date".into(),
            Note::StalePrices { oldest, refresh } => {
                format!(
                    "the prices may be stale: they are of {oldest}, over 30 days old; \
                     `{refresh}` refreshes them"
                )
            }
            Note::StaleBands { date, refresh } => format!(
                "the interruption bands are of {date}, over 30 days old; `{}` refreshes them",
                refresh.of_bands()
            ),
        }
    }

    fn lack(self, lack: Lack) -> String {
        match lack {
            Lack::Price => format!("a price; {} lists them", self.setting("include-unpriced")),
            Lack::SpotPrice => "a spot price".into(),
            Lack::Offering => {
                format!(
                    "an offering, as retired types are; {} ranks them",
                    self.setting("include-unconfirmed")
                )
            }
            Lack::Band => format!(
                "an interruption band, which {} needs",
                self.setting("max-interruption")
            ),
        }
    }

    fn funnel(self, steps: &[(Removal, usize)]) -> String {
        let step = |(index, (removal, removed)): (usize, &(Removal, usize))| {
            let last = if index + 1 == steps.len() {
                "the last "
            } else {
                ""
            };
            format!("{} removes {last}{removed}", self.removal(removal))
        };
        let steps: Vec<String> = steps.iter().enumerate().map(step).collect();
        steps.join("; ")
    }

    fn relaxations(self, relaxations: &[Relaxation]) -> String {
        if relaxations.is_empty() {
            return "relaxing any one condition is not enough".into();
        }
        let offer = |Relaxation {
                         dropped,
                         name,
                         cost,
                     }: &Relaxation| {
            format!(
                "without {}, {name} at {}",
                self.origin(dropped),
                amount(*cost)
            )
        };
        let offers: Vec<String> = relaxations.iter().map(offer).collect();
        format!("relax one condition: {}", offers.join("; "))
    }

    fn protection(self, protected: &Protected) -> String {
        match protected {
            Protected::NeedsSpotPrices => {
                "price protection is not applied: it needs spot prices here".into()
            }
            Protected::NoReference => {
                "price protection is not applied: no match has a price to start from".into()
            }
            Protected::Unpublished => {
                "AWS applies a spot price protection that it does not publish, \
                                       so it may drop dear types of these"
                    .into()
            }
            Protected::Drops {
                ceiling,
                capacity,
                count: dropped,
            } => format!(
                "{} drops {}; a percentage of 999999 turns it off",
                self.ceiling(ceiling),
                count(*dropped, &format!("{capacity} type"))
            ),
            Protected::KeepsUnpriced { count: kept } => {
                format!(
                    "price protection keeps {}, which AWS may drop as too dear",
                    count(*kept, "unpriced type")
                )
            }
        }
    }

    pub fn other_quota(
        self,
        name: &str,
        quota: &str,
        standard: Option<&(String, Option<Money>)>,
    ) -> String {
        let alternative = match standard {
            Some((best, cost)) => format!(
                "the best Standard type is {best} at {}; {} standard keeps to those",
                amount(*cost),
                self.setting("quota")
            ),
            None => "no Standard type fits".into(),
        };
        format!(
            "{name} counts against the '{quota}' vCPU quota, which is 0 in a new account; \
             {alternative}"
        )
    }
}

fn caveat_text(caveat: Caveat, refresh: &Refresh, as_of: Option<Moment>) -> String {
    let (regions, os) = (some_of(&refresh.regions), refresh.os);
    let lack = |kind: &str| match as_of {
        Some(day) => format!("the catalog has no {os} {kind} prices for {regions} on {day}"),
        None => {
            format!("the catalog has no {os} {kind} prices for {regions}; `{refresh}` loads them")
        }
    };
    match caveat {
        Caveat::NoOfferings => format!(
            "the catalog has no zone offerings for {regions}, \
             so nothing confirms that these types launch there"
        ),
        Caveat::NoPrices if refresh.tenancy == Tenancy::Dedicated => lack("dedicated"),
        Caveat::NoPrices => lack("on-demand"),
        Caveat::NoSpot | Caveat::StandIn if refresh.tenancy == Tenancy::Dedicated => {
            "spot is priced for shared tenancy only, so no spot offer is ranked".into()
        }
        Caveat::NoSpot => lack("spot"),
        Caveat::NoCommitment => format!(
            "the catalog has no {os} rates of that commitment for {regions}, \
             so costs there are on demand; `{refresh}` loads them"
        ),
        Caveat::StandIn => {
            format!(
                "{}. These are the types with AWS's spot usage class, at on-demand prices",
                lack("spot")
            )
        }
        Caveat::RegionWideSpot => format!(
            "spot prices in {regions} are region-wide figures, \
             not by zone: a zone may be dearer or have no offer"
        ),
        Caveat::OutdatedZonalSpot => {
            format!(
                "spot prices by zone in {regions} are not used: they are over 30 days older than \
                 the region-wide ones"
            )
        }
        Caveat::NewerRegionWideSpot => {
            format!(
                "spot prices by zone are used in {regions}, although its region-wide ones are newer"
            )
        }
        Caveat::NoBands => {
            format!(
                "the catalog has no interruption bands for {regions}; `{}` loads them",
                refresh.of_bands()
            )
        }
        Caveat::EdgeZones => {
            "Local and Wavelength Zones have prices of their own, which the catalog lacks".into()
        }
        Caveat::OutsideZones => format!("none of the zones asked for is in {regions}"),
    }
}

fn doubt_text(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::UnknownBaseline => {
            "the burst baseline is unknown, so the cost is the worst case, with all CPU surcharged"
        }
        Doubt::AssumedCreditPrice => {
            "the CPU-credit price is unknown, so the highest known one is assumed"
        }
        Doubt::UnknownCreditPrice => {
            "the CPU-credit price is unknown in this currency, and so is the cost"
        }
        Doubt::Unconfirmed => "unconfirmed; not known to be offered, and may not launch",
    }
}

fn marked_types(lacking: &[(String, Vec<String>)]) -> String {
    let zones: Vec<String> = lacking
        .iter()
        .map(|(zone, names)| format!("{zone} lacks {}", some_of(names)))
        .collect();
    format!(
        "the marked types fail to launch if your account gives one of these names to a zone that \
         lacks them: {}",
        zones.join("; ")
    )
}
