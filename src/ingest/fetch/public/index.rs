//! The price list's indexes, which say where each region's current files are.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::download::Downloader;
use crate::error::{Result, invalid};
use crate::ingest::fetch::address::Address;
use crate::ingest::fetch::failure::{Cause, Failure};
use crate::ingest::fetch::fetched::Fetched;
use crate::ingest::notes::price_list_missing;
use crate::io::text::Text;
use crate::model::words::{did_you_mean, some_of};
use crate::model::{Moment, Region};

const PRICE_LIST_HOST: &str = "https://pricing.us-east-1.amazonaws.com";
const CHINA_PRICE_LIST_HOST: &str = "https://pricing.cn-north-1.amazonaws.com.cn";
const PLANS_INDEX: &str = "/savingsPlan/v1.0/aws/AWSComputeSavingsPlan/current/region_index.json";

/// The files that AWS publishes for each region.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PriceList {
    Ec2,
    SavingsPlans,
    Eks,
    Vpc,
}

impl PriceList {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ec2 => "prices",
            Self::SavingsPlans => "Savings Plans",
            Self::Eks => "EKS prices",
            Self::Vpc => "address prices",
        }
    }

    /// Its name in the paths of offer files. The Savings Plans have paths of their own.
    fn service(self) -> Option<&'static str> {
        match self {
            Self::Ec2 => Some("AmazonEC2"),
            Self::SavingsPlans => None,
            Self::Eks => Some("AmazonEKS"),
            Self::Vpc => Some("AmazonVPC"),
        }
    }

    /// A region may not have the service, and a mirror may serve only EC2's files. That such a
    /// list does not exist is a note, while any other fault is a failure.
    pub fn record(self, failure: Failure, fetched: &mut Fetched) {
        if matches!(self, Self::Eks | Self::Vpc) && failure.cause == Cause::Missing {
            fetched.notes.push(price_list_missing(&failure.error));
        } else {
            fetched.failures.push(failure.error);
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

/// One region's file of one list.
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
) -> (Vec<OfferFile<'r>>, Fetched) {
    let (mut offers, mut missed) = (Vec::new(), Fetched::default());
    let (china, others): (Vec<&Region>, _) = regions.iter().partition(|it| it.is_in_china());
    for (partition, regions) in [("aws", others), ("cn", china)] {
        let Some(first) = regions.first() else {
            continue;
        };
        let host = price_list_host(first);
        let (address, index) = match region_index(downloader, list, host, partition) {
            Ok(found) => found,
            Err(failure) => {
                let codes = some_of(regions.into_iter().map(Region::as_str));
                list.record(failure.at(list.name()).at(&codes), &mut missed);
                continue;
            }
        };
        for region in regions {
            match index.offer(list, region) {
                Ok(offer) => offers.push(offer),
                Err(failure) => {
                    let failure = failure.at(&address.shown).at(list.name());
                    list.record(failure.at(region.as_str()), &mut missed);
                }
            }
        }
    }
    (offers, missed)
}

fn region_index(
    downloader: &Downloader,
    list: PriceList,
    host: &str,
    partition: &str,
) -> Result<(Address, RegionIndex), Failure> {
    let path = match (list.service(), partition) {
        (Some(service), _) => {
            format!("/offers/v1.0/{partition}/{service}/current/region_index.json")
        }
        (None, "aws") => PLANS_INDEX.into(),
        (None, _) => plans_index_path(downloader, host, partition)?,
    };
    let address = downloader.request.address(host, &path);
    let index = read_index(downloader, list, &address)?;
    Ok((address, index))
}

/// AWS documents no path for China, so its index of services is asked.
fn plans_index_path(
    downloader: &Downloader,
    host: &str,
    partition: &str,
) -> Result<String, Failure> {
    let address = downloader
        .request
        .address(host, &format!("/offers/v1.0/{partition}/index.json"));
    let services: serde_json::Value = read_index(downloader, PriceList::SavingsPlans, &address)?;
    match services["offers"]["AmazonEC2"]["currentSavingsPlanIndexUrl"].as_str() {
        Some(path) if path.starts_with('/') => Ok(path.into()),
        _ => Err(invalid!("{}: it gives no path to EC2's Savings Plans", address.shown).into()),
    }
}

fn read_index<T: DeserializeOwned>(
    downloader: &Downloader,
    list: PriceList,
    address: &Address,
) -> Result<T, Failure> {
    let parse = |text: Text| {
        let index = serde_json::from_reader(text.reader);
        index.map_err(|error| invalid!("this is no region index ({error})"))
    };
    let progress = downloader.progress;
    let subject = &format!("index of {}", list.name());
    progress.step(subject, &format!("downloading {}", address.shown));
    let index = downloader.download(address, subject, parse);
    progress.done(subject, if index.is_ok() { "read" } else { "unavailable" });
    index
}

impl RegionIndex {
    fn offer<'r>(&self, list: PriceList, region: &'r Region) -> Result<OfferFile<'r>, Failure> {
        let code = region.as_str();
        let entry = match &self.regions {
            IndexEntries::Map(entries) => entries.get(code),
            IndexEntries::List(entries) => entries.iter().find(|entry| entry.region_code == code),
        };
        let Some(entry) = entry else {
            let message = format!(
                "it lacks this region{}",
                did_you_mean(region.likely_meant())
            );
            return Err(Failure::new(Cause::Missing, message));
        };
        // Anything but a path could lead to another host.
        let stem = entry.current_version_url.strip_suffix(".json");
        let Some(stem) = stem.filter(|stem| stem.starts_with('/')) else {
            return Err(invalid!("its currentVersionUrl is not the path of a JSON file").into());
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
