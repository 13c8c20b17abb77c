//! Property tests of the parsers that we wrote. `EC2DB_FUZZ_ROUNDS` makes a run longer.

use std::io::Cursor;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestRunner};

use crate::catalog::Draft;
use crate::ingest::{self, Hints};
use crate::input::{Input, Inventory};
use crate::io::text::Text;
use crate::model::{GIB, Moment, Money, Place, TypeName, ZoneRef};
use crate::request::FILTERS;
use crate::request::quantity::{self, BARE, Scale};
use crate::{Catalog, Error, ErrorKind, Requirements};

/// A small one, for speed.
const REGION: &str = "ca-west-1";

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", "0", "-", "-1", ".", "..", ",", ";", ":", "=", "*", "[", "]", "{", "}", "\"", "'", "\n",
    "\r", "\t", " ", "é", "€", "\u{feff}", "\u{1b}", "e", "1e127", "1e-128", "0.125", "4294967295",
    "9223372036854775807", "99999999999999999999999", "null", "true", "m", "Gi", "Ei", "all",
    "-az1", "-1a", "tb", "spot", "m5.large", "use1-az1", "us-east-1", "&a ", "*a",
];

/// Runs `property` on the same cases every time. It passes if nothing panics.
fn check<S: Strategy>(rounds: u32, cases: S, property: impl Fn(S::Value)) {
    let asked_for = std::env::var("EC2DB_FUZZ_ROUNDS").ok();
    let mut runner = TestRunner::new(ProptestConfig {
        cases: asked_for.map_or(rounds, |rounds| rounds.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    });
    let outcome = runner.run(&cases, |case| {
        property(case);
        Ok(())
    });
    outcome.unwrap();
}

/// One of the samples, with up to three short stretches replaced by a piece each.
fn mutated(samples: &[&'static str]) -> impl Strategy<Value = String> {
    let edit = (any::<Index>(), 0..4_usize, select(PIECES));
    let edits = prop::collection::vec(edit, 0..4);
    (select(samples.to_vec()), edits).prop_map(|(sample, edits)| {
        let mut text: Vec<char> = sample.chars().collect();
        for (place, length, piece) in edits {
            let start = place.index(text.len() + 1);
            let end = (start + length).min(text.len());
            text.splice(start..end, piece.chars());
        }
        String::from_iter(text)
    })
}

#[test]
fn quantities_are_exact() {
    check(1_000, 0..1_000_000_i64, |n| {
        let thousandths = format!("{}.{:03}", n / 1000, n % 1000);
        assert_eq!(quantity::millicores(&thousandths).unwrap(), n);
        assert_eq!(quantity::millicores(&format!("{n}m")).unwrap(), n);
        assert_eq!(
            quantity::manifest_bytes(&format!("{thousandths}M")).unwrap(),
            n * 1000
        );
        assert_eq!(
            quantity::memory_bytes(&format!("{n}Mi")).unwrap(),
            n * 1024 * 1024
        );
        assert_eq!(quantity::memory_bytes(&format!("{n}GB")).unwrap(), n * GIB);
        assert_eq!(
            quantity::memory_bytes(&format!("{n}G")).unwrap(),
            n * 1_000_000_000
        );
        assert_eq!(
            Money::parse(&thousandths).unwrap().to_f64(),
            thousandths.parse::<f64>().unwrap()
        );
    });
}

#[test]
fn names_and_numbers() {
    let samples = [
        "u-6tb1.112xlarge",
        "us-gov-west-1",
        "us-west-2-lax-1a",
        "use1-wl1-bos-wlz1",
        "0.096",
        "1.5Gi",
        "2026-05-12T10:00:00Z",
    ];
    check(20_000, mutated(&samples), |text| {
        let text = text.as_str();
        if let Ok(name) = TypeName::parse(text) {
            assert!(
                name.as_str()
                    .bytes()
                    .all(|b| b.is_ascii_alphanumeric() || b".-".contains(&b))
            );
            name.category_and_generation();
        }
        ZoneRef::parse(text)
            .map(|zone| (zone.region(), zone.kind()))
            .ok();
        Place::parse(text).ok();
        Moment::parse(text).map(|at| at.latest().date()).ok();
        assert!(Money::parse(text).ok().is_none_or(|money| money.0 >= 0));
        assert!(
            quantity::manifest_bytes(text)
                .ok()
                .is_none_or(|bytes| bytes >= 0)
        );
        if let Ok(range) = Scale::Units(BARE).range(text, false) {
            assert!(range.min.zip(range.max).is_none_or(|(min, max)| min <= max));
        }
    });
}

/// The baked-in catalog is sound, so no request may make it look damaged.
fn assert_answered_or_refused<T>(answer: Result<T, Error>) {
    if let Err(error) = answer {
        assert_eq!(error.kind(), ErrorKind::Invalid, "{error}");
    }
}

fn filter_names() -> Vec<&'static str> {
    let filters = FILTERS.iter().flat_map(|(_, filters)| *filters);
    let names = filters.map(|filter| filter.name);
    // Its value is a path, and a fuzzer has no business opening files.
    names.filter(|name| *name != "scores").collect()
}

#[test]
fn filters() {
    let catalog = Catalog::baked_in().unwrap();
    let samples = [
        "2",
        "500m..4",
        "..8Gi",
        "3.1GHz",
        "m5.*=28",
        "m5.large:caw1-az1:spot",
        "t3.micro",
        "any",
        "true",
        "2026-01-01",
        "7d",
        "gpu",
    ];
    let cases = (select(filter_names()), mutated(&samples));
    check(2_000, cases, |(name, value)| {
        let wanted = Requirements::new().region(REGION).vcpus(2.0);
        assert_answered_or_refused(catalog.select(&wanted.filter(name, value)));
    });
}

#[test]
fn documents() {
    let catalog = Catalog::baked_in().unwrap();
    let samples = [
        "kind: Pod\nspec: {nodeSelector: {kubernetes.io/arch: arm64}, \
         containers: [{resources: {limits: {cpu: 2, memory: 4Gi, nvidia.com/gpu: 1}}}]}",
        "kind: NodePool\nspec: {template: {spec: {requirements: \
         [{key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ['2'], minValues: 2}]}}}",
        "managedNodeGroups: \
         [{name: a, spot: true, instanceSelector: {vCPUs: 4, memory: '16', allow: 'm.*'}}]",
        r#"{"VCpuCount": {"Min": 2, "Max": 4}, "MemoryMiB": {"Min": 8192},
        "OnDemandMaxPricePercentageOverLowestPrice": 30}"#,
    ];
    check(500, mutated(&samples), |text| {
        let wanted = Requirements::new().region(REGION);
        assert_answered_or_refused(catalog.select_document(&text, &wanted));
    });
}

#[test]
fn machines() {
    let samples = [
        r#"{"Reservations": [{"Instances": [{"InstanceId": "i-1", "InstanceType": "m5.large",
        "Placement": {"AvailabilityZone": "us-east-1a"}, "State": {"Name": "running"},
        "Tags": [{"Key": "Name", "Value": "web-i-0123abcd"}]}]}], "NextToken": "a"}"#,
        "kind: Node\nspec: {providerID: 'aws:///us-east-1a/i-1'}\n\
         metadata: {labels: {node.kubernetes.io/instance-type: m5.large}}\n---\n\
         kind: Cell\nstatus: {instanceType: t3.nano, launchType: Spot, instanceID: i-1}",
        "nodeGroups: [{name: a, desiredCapacity: 5, instancesDistribution: {instanceTypes: \
         [m5.large], onDemandBaseCapacity: 1, onDemandPercentageAboveBaseCapacity: 50}}]",
        r#"{"DesiredCapacity": 7, "MixedInstancesPolicy": {"LaunchTemplate":
        {"Overrides": [{"InstanceType": "m5.large", "WeightedCapacity": "2"}]}}}"#,
        r#"{"planned_values": {"root_module": {"resources": [{"type": "aws_autoscaling_group",
        "address": "module.a[\"k\"].aws_autoscaling_group.g", "values": {"min_size": 1}}]}},
        "configuration": {"root_module": {"module_calls": {"a": {"expressions": {"t":
        {"references": ["module.a[0].t"]}}, "module": {"outputs": {"t": {"expression":
        {"references": ["var.t"]}}}, "resources": [{"address": "aws_autoscaling_group.g",
        "expressions": {"launch_template": {"references": ["var.t"]}}}]}}}}}}"#,
        "Name;Type;Qty;Zone;Spot\r\nweb;m5.large;1.200;use1-az1;yes\r\nTotal;;1200\n",
    ];
    check(4_000, mutated(&samples), |text| {
        let read = Inventory::read(&Input::text(text), &["Name".into()]);
        assert_answered_or_refused(read.and_then(|inventory| inventory.fleet(Default::default())));
    });
}

#[test]
fn imported_files() {
    let samples = [
        "Region;Instance Type;Price;zone_id;capacity_type\r\n\
         us-east-1;m5.large;0,05;use1-az1;spot\r\nus-east-1;c5.large;$1;;\n",
        r#"{"us-east-1": [{"instanceType": "t3.nano", "price": 0.1, "spotPrice": 0.01,
        "memory": 0.5, "cpu": 2, "gpu": 0, "burstable": true, "baseline": 0.1}]}"#,
        r#"{"InstanceTypes": [{"InstanceType": "t3.nano", "VCpuInfo": {"DefaultVCpus": 2},
        "MemoryInfo": {"SizeInMiB": 512},
        "NetworkInfo": {"MaximumNetworkInterfaces": 2, "Ipv4AddressesPerInterface": 2},
        "GpuInfo": {"Gpus": [{"Count": 1, "MemoryInfo": {"SizeInMiB": 9}}]}}]}"#,
        r#"{"AvailabilityZones": [{"ZoneId": "use1-az1", "ZoneName": "us-east-1a"}],
        "InstanceTypeOfferings": [{"InstanceType": "m5.large", "Location": "us-east-1a"}]}"#,
        r#"{"SpotPriceHistory": [{"InstanceType": "m5.large", "AvailabilityZoneId": "use1-az1",
        "ProductDescription": "Linux/UNIX", "SpotPrice": "0.1", "Timestamp": 1700000000}]}"#,
        "Version,1\nSKU,TermType,Unit,PricePerUnit,Currency,Instance Type,Tenancy,\
         Operating System,Region Code,vCPU,Memory\n\
         A,OnDemand,Hrs,0.1,USD,m5.large,Shared,Linux,us-east-1,2,8 GiB\n",
    ];
    check(400, mutated(&samples), |text| {
        let text = Text::new(Cursor::new(text), 1 << 20).unwrap();
        let Ok(reading) = ingest::read(text, Hints::new("fuzz", Moment(1_800_000_000))) else {
            return;
        };
        // Whatever a parser accepts must make a sound catalog.
        let mut draft = Draft::in_memory().unwrap();
        ingest::apply(
            &mut draft,
            "memory".as_ref(),
            reading.slices,
            false,
            |_, _| Ok(()),
        )
        .unwrap();
        draft.publish(true).unwrap();
    });
}
