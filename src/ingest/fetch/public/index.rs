//! The price list's indexes, which say where each region's current files are.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::download::Downloader;
use crate::error::{Error, Result, bail, invalid};
use crate::ingest::fetch::mirror::Address;
use crate::io::text::Text;
use crate::model::words::some_of;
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
    regions: HashMap<String, IndexEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct IndexEntry {
    current_version_url: String,
}

/// Unlike the offers' index, it keeps its regions in a list.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PlansIndex {
    publication_date: Option<String>,
    regions: Vec<PlansEntry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PlansEntry {
    region_code: String,
    version_url: String,
}

impl From<PlansIndex> for RegionIndex {
    fn from(index: PlansIndex) -> Self {
        let entry = |it: PlansEntry| {
            let current_version_url = it.version_url;
            (
                it.region_code,
                IndexEntry {
                    current_version_url,
                },
            )
        };
        Self {
            publication_date: index.publication_date,
            regions: index.regions.into_iter().map(entry).collect(),
        }
    }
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
        ["csv", "json"]
            .map(|extension| downloader.address(host, &format!("{}.{extension}", self.stem)))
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
        let (address, index) =
            match region_index(downloader, list, price_list_host(first), partition) {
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
    let address = downloader.address(host, &path);
    let index = match list {
        PriceList::Offers => read_index(downloader, &address)?,
        PriceList::SavingsPlans => read_index::<PlansIndex>(downloader, &address)?.into(),
    };
    Ok((address, index))
}

/// AWS documents no path for China, so its index of services is asked.
fn plans_index_path(downloader: &Downloader, host: &str, partition: &str) -> Result<String> {
    let address = downloader.address(host, &format!("/offers/v1.0/{partition}/index.json"));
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
    index.map_err(|failure| failure.at(address))
}

impl RegionIndex {
    fn offer<'r>(&self, list: PriceList, region: &'r Region) -> Result<OfferFile<'r>> {
        let Some(entry) = self.regions.get(region.as_str()) else {
            match region.likely_meant() {
                Some(meant) => bail!("it lacks this region; did you mean '{meant}'?"),
                None => bail!("it lacks this region"),
            }
        };
        // Anything but a path could lead to another host.
        let stem = entry
            .current_version_url
            .strip_suffix(".json")
            .filter(|stem| stem.starts_with('/'));
        let Some(stem) = stem else {
            bail!("its currentVersionUrl is not the path of a JSON file")
        };
        let version = stem
            .rsplit('/')
            .nth(2)
            .filter(|word| word.parse::<u64>().is_ok())
            .map(String::from);
        let published = self
            .publication_date
            .as_deref()
            .and_then(|date| Moment::parse(date).ok());
        Ok(OfferFile {
            list,
            region,
            stem: stem.into(),
            version,
            published,
        })
    }
}
