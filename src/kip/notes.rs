//! The notes of an export.

use crate::model::note::{Code, codes};

codes! {
    UNPRICED_REGION = Code::info("kip-unpriced-region", "A region without Linux on-demand prices in USD is left out");
    UNCHECKED_REGION = Code::assumption("kip-unchecked-region", "No zone offerings are loaded there, so some exported types may not launch; `ec2db update` loads them, with credentials");
    REGION_AT_ON_DEMAND = Code::shortfall("kip-region-at-on-demand", "A region is priced on demand, until `ec2db update --commitments` loads the commitment's rates");
    OTHER_CURRENCY = Code::info("kip-other-currency", "Types that are not priced in USD are left out");
    UNDESCRIBED_TYPE = Code::info("kip-undescribed-type", "Types of unknown hardware or architecture are left out");
    UNKNOWN_BASELINE = Code::assumption("kip-unknown-baseline", "Its burst baseline is unknown and is written as 0, so KIP charges credits for all its CPU").giving_way();
    AMD_CARD = Code::tip("kip-amd-card", "Types with AMD cards are written with no GPU, as KIP would hand one to a pod that needs NVIDIA's");
    NAMED_TYPE_LEFT_OUT = Code::shortfall("kip-named-type-left-out", "A type that was listed by name has no row");
    UNCONFIRMED_KEPT = Code::info("kip-unconfirmed-kept", "Rows are kept that are not known to launch");
    UNCONFIRMED_LEFT_OUT = Code::tip("kip-unconfirmed-left-out", "Priced types that are not known to launch are left out");
    OTHER_QUOTA = Code::info("kip-other-quota", "KIP may choose a type outside the Standard vCPU quota");
    ARM_ROWS = Code::info("kip-arm-rows", "An unmodified KIP cannot boot the arm64 rows");
    SERVER_SIDE_APPLY = Code::info("server-side-apply", "The ConfigMap is too large for plain `kubectl apply`");
    USER_OBJECTS_COPIED = Code::info("user-objects-copied", "The exported catalog also holds tables or views of yours");
}
