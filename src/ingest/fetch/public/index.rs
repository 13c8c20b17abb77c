//! The price list's indexes, which say where each region's current files are.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::download::Downloader;
use crate::error::{Error, Result, bail, invalid};
use crate::ingest::fetch::mirror::Address;
use crate::io::text::Text;
use crate::model::words::{did_you_mean, some_of};
use crate::model::{Moment, Region};

const PRICE_LIST_HOST: &str = "https://pricing.us-east-1.amazonaws.com";
const CHINA_PRICE_LIST_HOST: &str = "https://pricing.cn-north-1.amazonaws.com.cn";
const PLANS_INDEX: &str = "/savingsPlan/v1.0/aws/AWSComputeSavingsPlan/current/region_index.json";
const INDEX: &str = "price list index";

/// The two files that AWS publishes for each region.
#[derive(Clone, Copy, PartialEq)]
pub enum PriceList {
    Offers,
    SavingsPlans,
}

impl PriceList {
    pub fn name(self) -> &'static str {
        match self {
            Self::Offers => "prices",
            Self::SavingsPlans => "Savings Plans",
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RegionIndex {
    publication_date: Option<String>,
    regions: IndexEntries,
}

/// The offers' index keeps its regions in a map, and that of the Savings Plans in a list.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a map or a list of regions")]
enum IndexEntries {
    Map(HashMap<String, IndexEntry>),
    List(Vec<IndexEntry>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct IndexEntry {
    #[serde(default)]
    region_code: String,
    #[serde(alias = "versionUrl")]
    current_version_url: String,
}

/// One region's file of either list.
pub struct OfferFile<'a> {
    pub list: PriceList,
    pub region: &'a Region,
    /// Without `.json` or `.csv`.
    stem: String,
    pub version: Option<String>,
    pub published: Option<Moment>,
}

impl OfferFile<'_> {
    /// The CSV comes first, as it is a third smaller. The index promises only the JSON.
    pub fn addresses(&self, downloader: &Downloader) -> [Address; 2] {
        let host = price_list_host(self.region);
        ["csv", "json"].map(|extension| {
            downloader
                .request
                .address(host, &format!("{}.{extension}", self.stem))
        })
    }
}

fn price_list_host(region: &Region) -> &'static str {
    if region.is_in_china() {
        CHINA_PRICE_LIST_HOST
    } else {
        PRICE_LIST_HOST
    }
}

pub fn find_offers<'r>(
    downloader: &Downloader,
    list: PriceList,
    regions: &'r BTreeSet<Region>,
    failures: &mut Vec<Error>,
) -> Vec<OfferFile<'r>> {
    let mut offers = Vec::new();
    let (china, others): (Vec<&Region>, _) = regions.iter().partition(|it| it.is_in_china());
    for (partition, regions) in [("aws", others), ("cn", china)] {
        let Some(first) = regions.first() else {
            continue;
        };
        let host = price_list_host(first);
        let (address, index) = match region_index(downloader, list, host, partition) {
            Ok(found) => found,
            Err(error) => {
                let codes = some_of(regions.into_iter().map(Region::as_str));
                failures.push(error.at(list.name()).at(codes));
                continue;
            }
        };
        for region in regions {
            match index.offer(list, region) {
                Ok(offer) => offers.push(offer),
                Err(error) => failures.push(error.at(&address.shown).at(list.name()).at(region)),
            }
        }
    }
    offers
}

fn region_index(
    downloader: &Downloader,
    list: PriceList,
    host: &str,
    partition: &str,
) -> Result<(Address, RegionIndex)> {
    let path = match (list, partition) {
        (PriceList::Offers, _) => {
            format!("/offers/v1.0/{partition}/AmazonEC2/current/region_index.json")
        }
        (PriceList::SavingsPlans, "aws") => PLANS_INDEX.into(),
        (PriceList::SavingsPlans, _) => plans_index_path(downloader, host, partition)?,
    };
    let address = downloader.request.address(host, &path);
    let index = read_index(downloader, &address)?;
    Ok((address, index))
}

/// AWS documents no path for China, so its index of services is asked.
fn plans_index_path(downloader: &Downloader, host: &str, partition: &str) -> Result<String> {
    let address = downloader
        .request
        .address(host, &format!("/offers/v1.0/{partition}/index.json"));
    let services: serde_json::Value = read_index(downloader, &address)?;
    match services["offers"]["AmazonEC2"]["currentSavingsPlanIndexUrl"].as_str() {
        Some(path) if path.starts_with('/') => Ok(path.into()),
        _ => bail!("{}: it gives no path to EC2's Savings Plans", address.shown),
    }
}

fn read_index<T: DeserializeOwned>(downloader: &Downloader, address: &Address) -> Result<T> {
    let parse = |text: Text| {
        let index = serde_json::from_reader(text.reader);
        index.map_err(|error| invalid!("this is no region index ({error})"))
    };
    let progress = downloader.progress;
    progress.step(INDEX, &format!("downloading {}", address.shown));
    let index = downloader.download(address, INDEX, parse);
    progress.done(INDEX, if index.is_ok() { "read" } else { "unavailable" });
    index.map_err(|failure| failure.error)
}

impl RegionIndex {
    fn offer<'r>(&self, list: PriceList, region: &'r Region) -> Result<OfferFile<'r>> {
        let code = region.as_str();
        let entry = match &self.regions {
            IndexEntries::Map(entries) => entries.get(code),
            IndexEntries::List(entries) => entries.iter().find(|entry| entry.region_code == code),
        };
        let Some(entry) = entry else {
            bail!(
                "it lacks this region{}",
                did_you_mean(region.likely_meant())
            );
        };
        // Anything but a path could lead to another host.
        let stem = entry.current_version_url.strip_suffix(".json");
        let Some(stem) = stem.filter(|stem| stem.starts_with('/')) else {
            bail!("its currentVersionUrl is not the path of a JSON file")
        };
        let version = stem
            .rsplit('/')
            .nth(2)
            .filter(|word| word.parse::<u64>().is_ok());
        let date = self.publication_date.as_deref();
        Ok(OfferFile {
            list,
            region,
            stem: stem.into(),
            version: version.map(String::from),
            published: date.and_then(|date| Moment::parse(date).ok()),
        })
    }
}
