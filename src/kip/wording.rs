//! The notes of a KIP export.

use crate::kip::{ExportNote, Gap, Omission};
use crate::model::voice::Voice;
use crate::model::words::{count, some_of};

impl Voice {
    pub fn export_note(self, note: &ExportNote) -> String {
        match note {
            ExportNote::Selection(note) => self.note(note),
            ExportNote::OtherCurrency {
                region,
                currency,
                types,
            } => format!(
                "{region}: KIP's prices are in USD, so it goes without {} priced in {currency}",
                count(*types, "type")
            ),
            ExportNote::Gap { names, gap } => format!("{}: {}", some_of(names), gap_text(*gap)),
            ExportNote::NamedTypeLeftOut {
                name,
                omission,
                regions,
            } => format!(
                "{name} is listed but left out of {}: {}",
                some_of(regions),
                self.omission(*omission)
            ),
            ExportNote::Unconfirmed {
                rows,
                are_kept: true,
            } => format!(
                "kept {}: priced, but not known to be offered, and may not launch",
                count(*rows, "unconfirmed row")
            ),
            ExportNote::Unconfirmed {
                rows,
                are_kept: false,
            } => format!(
                "left out {}: priced, but not known to be offered; {} keeps them",
                count(*rows, "unconfirmed row"),
                self.setting("include-unconfirmed")
            ),
            ExportNote::OtherQuota {
                name,
                quota,
                standard,
            } => format!(
                "KIP may put pods that ask for no GPU outside the Standard quota: {}",
                self.other_quota(name, quota, Some(standard))
            ),
            ExportNote::ArmRows => {
                "an unmodified KIP ignores `architecture` and boots an x86 image, \
                 which fails on the arm64 rows"
                    .into()
            }
            ExportNote::PastClientSideApply => {
                "this is past the 256 KiB that plain `kubectl apply` takes; \
                 use `kubectl apply --server-side`"
                    .into()
            }
        }
    }

    fn omission(self, omission: Omission) -> String {
        match omission {
            Omission::Unpriced => "it has no Linux on-demand price in USD".into(),
            Omission::Filtered => "another filter rules it out".into(),
            Omission::Mac => "a Mac needs a dedicated host".into(),
            Omission::OtherArch => format!("its architecture is not in {}", self.setting("arch")),
            Omission::MissingFromZones => format!("one of {} lacks it", self.setting("zones")),
            Omission::Unconfirmed => "it is not known to be offered".into(),
        }
    }
}

fn gap_text(gap: Gap) -> &'static str {
    match gap {
        Gap::UnpricedRegion => "left out, for want of Linux on-demand prices in USD",
        Gap::UncheckedRegion => {
            "the catalog has no zone offerings, so some types may not launch there"
        }
        Gap::UncommittedRegion => {
            "priced on demand, for want of that commitment's rates; \
             `ec2db update --commitments` loads them"
        }
        Gap::UndescribedType => "left out, because the hardware or the architecture is unknown",
        Gap::UnknownBaseline => {
            "the burst baseline is unknown and written as 0, so KIP surcharges all CPU"
        }
        Gap::AmdCard => {
            "written with no GPU, as KIP would hand an AMD card to a pod that needs NVIDIA's"
        }
    }
}
