//! `select` against a plain filter over the files in `data/bootstrap`, which shares no code with
//! it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::support::{Sandbox, project};

const REGIONS: [&str; 4] = ["ap-southeast-4", "eu-west-1", "sa-east-1", "us-east-1"];
/// Costs are compared as whole numbers of these to the dollar.
const UNITS: f64 = 1e8;

struct Offer<'a> {
    name: &'a str,
    region: &'static str,
    /// As EC2 describes the type.
    ec2: &'a Value,
    zones: BTreeSet<String>,
    price: i64,
}

fn unzipped(name: &str) -> Value {
    let file = std::fs::File::open(project("data/bootstrap").join(name)).unwrap();
    let mut text = String::new();
    flate2::read::GzDecoder::new(file)
        .read_to_string(&mut text)
        .unwrap();
    serde_json::from_str(&text).unwrap()
}

/// Every type that is described, priced and offered.
fn offers(types: &Value) -> Vec<Offer<'_>> {
    let csv = std::fs::read_to_string(project("data/bootstrap/on-demand-prices.csv")).unwrap();
    let mut prices: BTreeMap<&str, &str> = csv
        .lines()
        .map(|line| line.rsplit_once(',').unwrap())
        .collect();
    let corrections = std::fs::read_to_string(project("data/bootstrap/corrections.csv")).unwrap();
    for line in corrections.lines() {
        let [_reason, _date, price, key] = line.rsplitn(4, ',').collect::<Vec<_>>()[..] else {
            panic!("{line}");
        };
        prices.insert(key, price);
    }
    prices.retain(|_, price| *price != "ended");
    let mut offers = Vec::new();
    for region in REGIONS {
        let mut zones = BTreeMap::<String, BTreeSet<String>>::new();
        for row in unzipped(&format!("offerings/{region}.json.gz"))["InstanceTypeOfferings"]
            .as_array()
            .unwrap()
        {
            let text = |key: &str| row[key].as_str().unwrap().to_string();
            zones
                .entry(text("InstanceType"))
                .or_default()
                .insert(text("Location"));
        }
        for ec2 in types["InstanceTypes"].as_array().unwrap() {
            let name = ec2["InstanceType"].as_str().unwrap();
            if let Some((price, zones)) = prices
                .get(format!("{region},{name}").as_str())
                .zip(zones.remove(name))
            {
                let price = (price.parse::<f64>().unwrap() * UNITS).round() as i64;
                offers.push(Offer {
                    name,
                    region,
                    ec2,
                    zones,
                    price,
                });
            }
        }
    }
    offers
}

impl Offer<'_> {
    fn number(&self, pointer: &str) -> Option<f64> {
        self.ec2.pointer(pointer)?.as_f64()
    }

    fn vcpus(&self) -> i64 {
        self.ec2["VCpuInfo"]["DefaultVCpus"].as_i64().unwrap()
    }

    fn memory_mib(&self) -> i64 {
        self.ec2["MemoryInfo"]["SizeInMiB"].as_i64().unwrap()
    }

    fn generation(&self) -> Option<u32> {
        let family = self.name.split('.').next().unwrap();
        let family = family
            .strip_prefix("u-")
            .map_or(family, |rest| rest.split_once("tb").unwrap().1);
        family.chars().find_map(|c| c.to_digit(10))
    }

    /// The baseline in millicores and the surcharge for a vCPU-hour, from AWS's user guide.
    fn burst_terms(&self) -> Option<(i64, f64)> {
        let (family, size) = self.name.split_once('.').unwrap();
        let size = [
            "nano", "micro", "small", "medium", "large", "xlarge", "2xlarge",
        ]
        .iter()
        .position(|s| *s == size)?;
        let later = [100, 200, 400, 400, 600, 1600, 3200][size];
        match family {
            "t1" => Some((0, 0.05)),
            "t2" => Some(([50, 100, 200, 400, 600, 900, 1360][size], 0.05)),
            "t3" | "t3a" => Some((later, 0.05)),
            "t4g" => Some((later, 0.04)),
            _ => None,
        }
    }

    fn has(&self, feature: &str) -> bool {
        match feature {
            "burstable" => self.burst_terms().is_some(),
            "metal" => self.ec2["BareMetal"] == true,
            "flex" => self.name.contains("-flex."),
            "efa" => self.ec2["NetworkInfo"]["EfaSupported"] == true,
            "hibernation" => self.ec2["HibernationSupported"] == true,
            "enclaves" => self.ec2["NitroEnclavesSupport"] == "supported",
            "previous-generation" => self.ec2["CurrentGeneration"] == false,
            other => panic!("{other}"),
        }
    }
}

type Check = Box<dyn Fn(&Offer) -> bool>;

/// A request, and the same conditions as closures.
#[derive(Default)]
struct Case {
    request: Map<String, Value>,
    checks: Vec<Check>,
    millicores: i64,
    ignores_credits: bool,
    limit: usize,
}

impl Case {
    fn ask(
        &mut self,
        flag: &str,
        value: impl Into<Value>,
        check: impl Fn(&Offer) -> bool + 'static,
    ) {
        self.request.insert(flag.into(), value.into());
        self.checks.push(Box::new(check));
    }

    /// Asks for `N`, `N..M` or `..M`, and returns the lower bound.
    fn range(
        &mut self,
        rng: &mut Rng,
        flag: &str,
        steps: &[f64],
        of: fn(&Offer) -> Option<f64>,
    ) -> f64 {
        let first = rng.usize(..steps.len());
        let (low, high) = (steps[first], steps[rng.usize(first..steps.len())]);
        let (text, low, high) = match rng.u8(..4) {
            0 => (format!("{low}..{high}"), low, high),
            1 => (format!("..{high}"), 0.0, high),
            _ => (low.to_string(), low, f64::MAX),
        };
        self.ask(flag, text, move |offer| {
            of(offer).is_some_and(|value| (low..=high).contains(&value))
        });
        low
    }

    fn random(rng: &mut Rng, offers: &[Offer]) -> Self {
        let mut case = Self {
            limit: rng.choice([0, 1, 1, 3, 10]).unwrap(),
            ..Self::default()
        };
        case.request.insert("limit".into(), case.limit.into());
        case.place(rng, offers);
        if rng.u8(..4) > 0 {
            let steps = [0.1, 0.4, 0.5, 1.0, 1.5, 2.0, 4.0, 16.0, 96.0];
            case.millicores = (1000.0
                * case.range(rng, "cpu", &steps, |offer| Some(offer.vcpus() as f64)))
                as i64;
        }
        if rng.bool() {
            let steps = [0.5, 1.0, 3.75, 4.0, 5.25, 8.0, 64.0, 768.0];
            case.range(rng, "memory", &steps, |offer| {
                Some(offer.memory_mib() as f64 / 1024.0)
            });
        }
        match rng.u8(..6) {
            0 => {
                case.ignores_credits = true;
                case.ask("credits", "ignore", |_| true);
            }
            1 if case.millicores > 0 => {
                let load = case.millicores;
                case.ask("credits", "baseline", move |offer| {
                    offer.burst_terms().is_none_or(|(free, _)| free >= load)
                });
            }
            _ => {}
        }
        let mut extras: Vec<u8> = (0..11).collect();
        rng.shuffle(&mut extras);
        extras[..rng.usize(..4)]
            .iter()
            .for_each(|extra| case.hardware(rng, *extra));
        case
    }

    fn place(&mut self, rng: &mut Rng, offers: &[Offer]) {
        let region = rng.choice(REGIONS).unwrap();
        if rng.u8(..8) == 0 {
            return self.ask("region", json!(REGIONS), |_| true);
        }
        self.ask("region", region, move |offer| offer.region == region);
        if rng.bool() {
            let all: BTreeSet<_> = offers
                .iter()
                .filter(|offer| offer.region == region)
                .flat_map(|o| &o.zones)
                .collect();
            let zones: BTreeSet<String> = (0..2)
                .map(|_| rng.choice(&all).unwrap().to_string())
                .collect();
            let any = rng.bool();
            self.request.insert("any-zone".into(), any.into());
            let check = move |offer: &Offer, zones: &BTreeSet<_>| match any {
                true => !zones.is_disjoint(&offer.zones),
                false => zones.is_subset(&offer.zones),
            };
            self.ask("zones", json!(zones), move |offer| check(offer, &zones));
        }
    }

    fn hardware(&mut self, rng: &mut Rng, which: u8) {
        let features = [
            "burstable",
            "metal",
            "flex",
            "efa",
            "hibernation",
            "enclaves",
            "previous-generation",
        ];
        let feature = rng.choice(features).unwrap();
        match which {
            0 => {
                let (typed, listed) = rng
                    .choice([("amd64", "x86_64"), ("aarch64", "arm64")])
                    .unwrap();
                let arches =
                    |offer: &Offer| offer.ec2["ProcessorInfo"]["SupportedArchitectures"].clone();
                self.ask("arch", typed, move |offer| {
                    arches(offer).as_array().unwrap().contains(&listed.into())
                });
            }
            1 => {
                _ = self.range(rng, "clock", &[2.3, 2.5, 3.1, 3.6], |o| {
                    o.number("/ProcessorInfo/SustainedClockSpeedInGhz")
                })
            }
            2 => {
                let wanted = rng.choice([0.0, 1.0, 4.0]).unwrap();
                self.ask("gpus", wanted, move |offer| {
                    match offer.number("/GpuInfo/Gpus/0/Count") {
                        Some(count) => wanted > 0.0 && count >= wanted,
                        None => wanted == 0.0,
                    }
                });
            }
            3 => {
                let maker = rng.choice(["Intel", "AMD", "AWS"]).unwrap();
                self.ask("cpu-maker", maker, move |offer| {
                    offer.ec2["ProcessorInfo"]["Manufacturer"] == maker
                });
            }
            4 => {
                _ = self.range(rng, "cores", &[1.0, 2.0, 8.0, 48.0], |offer| {
                    offer.number("/VCpuInfo/DefaultCores")
                })
            }
            5 => {
                _ = self.range(rng, "generation", &[2.0, 5.0, 6.0, 7.0], |offer| {
                    offer.generation().map(f64::from)
                })
            }
            6 => {
                let baseline = |offer: &Offer| {
                    offer.number("/EbsInfo/EbsOptimizedInfo/BaselineBandwidthInMbps")
                };
                self.range(rng, "ebs-bandwidth", &[100.0, 650.0, 4750.0], baseline);
            }
            7 => {
                let size = |offer: &Offer| {
                    offer
                        .number("/InstanceStorageInfo/TotalSizeInGB")
                        .or(Some(0.0))
                };
                self.range(rng, "local-storage", &[1.0, 118.0, 1900.0], size);
            }
            8 => self.ask("with", feature, move |offer| offer.has(feature)),
            9 => self.ask("without", feature, move |offer| !offer.has(feature)),
            _ => {
                let (start, end) = (
                    rng.choice(["c", "m5", "t", "r6"]).unwrap(),
                    rng.choice([".xlarge", "large"]).unwrap(),
                );
                self.ask("include", format!("{start}*"), move |offer| {
                    offer.name.starts_with(start)
                });
                self.ask("exclude", format!("*{end}"), move |offer| {
                    !offer.name.ends_with(end)
                });
            }
        }
    }

    fn cost(&self, offer: &Offer) -> i64 {
        let (free, rate) = offer
            .burst_terms()
            .filter(|_| !self.ignores_credits)
            .unwrap_or((0, 0.0));
        offer.price
            + ((self.millicores - free).max(0) as f64 / 1000.0 * rate * UNITS).round() as i64
    }

    fn expected<'a>(&self, offers: &'a [Offer]) -> Vec<(&'a str, &'a str, i64)> {
        let mut fits: Vec<&Offer> = offers
            .iter()
            .filter(|offer| self.checks.iter().all(|check| check(offer)))
            .collect();
        fits.sort_by_cached_key(|o| {
            (
                self.cost(o),
                Reverse((o.generation(), o.vcpus(), o.memory_mib())),
                o.name,
                o.region,
            )
        });
        let limit = if self.limit == 0 {
            usize::MAX
        } else {
            self.limit
        };
        fits.into_iter()
            .take(limit)
            .map(|offer| (offer.name, offer.region, self.cost(offer)))
            .collect()
    }
}

#[test]
fn select_agrees_with_a_plain_filter_over_the_source_files() {
    let types = unzipped("instance-types.json.gz");
    let offers = offers(&types);
    let mut rng = Rng::with_seed(2);
    let cases: Vec<Case> = (0..400).map(|_| Case::random(&mut rng, &offers)).collect();
    let input: String = cases
        .iter()
        .map(|case| format!("{}\n", json!(case.request)))
        .collect();
    let answers = Sandbox::new()
        .pipe("select --batch", input)
        .exits(1)
        .json_lines();
    assert_eq!(answers.len(), cases.len());

    let mut answered = 0;
    for (case, answer) in cases.iter().zip(&answers) {
        let matches = answer["matches"].as_array().unwrap().iter().map(|found| {
            let text = |key: &str| found[key].as_str().unwrap();
            (
                text("instance_type"),
                text("region"),
                (found["cost"].as_f64().unwrap() * UNITS).round() as i64,
            )
        });
        let expected = case.expected(&offers);
        assert_eq!(
            matches.collect::<Vec<_>>(),
            expected,
            "{}",
            json!(case.request)
        );
        answered += usize::from(!expected.is_empty());
    }
    assert!(
        answered > cases.len() / 2,
        "only {answered} requests match anything"
    );
}
