//! Which endpoints serve which regions.

use crate::ingest::fetch::request::UpdateRequest;
use crate::model::Region;

pub const GOVCLOUD: &str = "us-gov-";

/// Where the Pricing API answers for a region. GovCloud has no endpoint of its own.
pub fn pricing_endpoint(region: &str) -> &'static str {
    let partitions = [
        ("cn-", "cn-northwest-1"),
        ("eusc-", "eusc-de-east-1"),
        ("us-iso-", "us-iso-east-1"),
        ("us-isob-", "us-isob-east-1"),
        ("us-isof-", "us-isof-south-1"),
        ("eu-isoe-", "eu-isoe-west-1"),
    ];
    partitions
        .into_iter()
        .find(|(prefix, _)| region.starts_with(prefix))
        .map_or("us-east-1", |(_, endpoint)| endpoint)
}

/// Where to assume roles and list regions: the default region, unless the regions named
/// are in another partition.
pub fn home<'a>(request: &'a UpdateRequest) -> &'a str {
    let partition = |code: &str| (pricing_endpoint(code), code.starts_with(GOVCLOUD));
    let is_elsewhere =
        |region: &Region| partition(region.as_str()) != partition(&request.options.default_region);
    match request.regions.first() {
        Some(first) if request.regions.iter().all(is_elsewhere) => first.as_str(),
        _ => &request.options.default_region,
    }
}
