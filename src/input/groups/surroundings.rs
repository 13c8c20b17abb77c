//! What the mappings around a choice of types say: where it launches, and how it is bought.

use super::capacity::Mix;
use super::cloudformation::{Resolver, short_name};
use super::entry::{Entry, nearest};
use super::launcher::{Launcher, Role};
use crate::error::Result;
use crate::input::document::Field;
use crate::model::words::{choose, some_of};
use crate::model::{Arch, Attribute, Os};
use crate::request::quantity::number;
use crate::request::{
    Bearing, CapacityUnit, DocumentNote, Omission, Origin, PlaceRule, Quantifier, Request, Test,
};

const ZONES: [&str; 5] = [
    "AvailabilityZoneIds",
    "AvailabilityZoneId",
    "AvailabilityZones",
    "AvailabilityZone",
    "Placement.AvailabilityZone",
];
const TARGET: &str = "TargetCapacitySpecification";
const SUBNETS: [&str; 4] = ["VPCZoneIdentifier", "SubnetId", "SubnetIds", "Subnets"];
const ARNS: [&str; 4] = [
    "AutoScalingGroupARN",
    "LaunchConfigurationARN",
    "NodegroupArn",
    "arn",
];
pub const TENANCIES: [&str; 3] = ["Placement.Tenancy", "PlacementTenancy", "Tenancy"];
const SPOT_CEILINGS: [&str; 4] = [
    "MaxPrice",
    "SpotPrice",
    "InstancesDistribution.SpotMaxPrice",
    "InstanceMarketOptions.SpotOptions.MaxPrice",
];

pub struct Surroundings<'a> {
    role: Role,
    /// From the document down to the entry.
    own: Vec<Field<'a>>,
    /// The same behind the template's mappings, which it overrides.
    with_template: Vec<Field<'a>>,
    uses_configuration: bool,
    provider_region: Option<&'a str>,
}

impl<'a> Surroundings<'a> {
    pub fn new(launcher: &Launcher<'a>, entry: &Entry<'a>) -> Self {
        let own = [launcher.around.as_slice(), &entry.chain].concat();
        Self {
            role: launcher.role,
            with_template: own.clone(),
            own,
            uses_configuration: launcher.role == Role::Configuration,
            provider_region: launcher.terraform_block().and_then(|block| block.region()),
        }
    }

    pub fn behind(mut self, template: &Launcher<'a>, entry: &Entry<'a>) -> Self {
        self.with_template = [entry.chain.as_slice(), &self.own].concat();
        self.uses_configuration = template.role == Role::Configuration;
        self
    }

    fn field(&self, paths: &[&str]) -> Field<'a> {
        nearest(&self.with_template, paths).unwrap_or_else(Field::absent)
    }

    pub fn value(
        &self,
        paths: &[&str],
        bearing: Bearing,
        resolver: &mut Resolver<'a>,
    ) -> Field<'a> {
        resolver.resolve(&self.field(paths), bearing)
    }

    /// AWS's preview calls apply no price protection.
    pub fn is_preview(&self) -> bool {
        let marks = [
            "ArchitectureTypes",
            "VirtualizationTypes",
            "InstanceRequirementsWithMetadata",
        ];
        nearest(&self.own, &marks).is_some()
    }

    pub fn unit(&self, resolver: &mut Resolver<'a>) -> Result<CapacityUnit> {
        let units = [
            ("units", CapacityUnit::Instance),
            ("vcpu", CapacityUnit::Vcpu),
            ("memory-mib", CapacityUnit::MemoryMib),
        ];
        let paths = [
            "DesiredCapacityType",
            "TargetCapacityUnitType",
            "TargetCapacitySpecification.TargetCapacityUnitType",
        ];
        let field = self.value(&paths, Bearing::Price, resolver);
        let unit = field.parse(|text| choose("capacity unit", text, &units))?;
        Ok(unit.unwrap_or_default())
    }

    /// Empty where the file does not say.
    pub fn zones(&self, resolver: &mut Resolver<'a>) -> Result<Vec<String>> {
        let subnets = nearest(&self.own, &SUBNETS);
        // Auto Scaling ignores a template's zone, and a fleet's subnet overrides it.
        let ignores_template = matches!(self.role, Role::Group | Role::NodeGroup);
        let field = match ignores_template || subnets.is_some() {
            true => nearest(&self.own, &ZONES).unwrap_or_else(Field::absent),
            false => self.field(&ZONES),
        };
        let mut zones = resolver.words(&field, Bearing::Zones)?;
        zones.dedup();
        if zones.is_empty() && subnets.is_some() {
            let subnets = Vec::new();
            resolver
                .notes
                .push(DocumentNote::UnplacedSubnets { subnets });
        }
        Ok(zones)
    }

    pub fn mix(&self, resolver: &mut Resolver<'a>) -> Result<Option<Mix>> {
        let mut amount = |path: &str| {
            let field = self.value(&[path], Bearing::CapacityType, resolver);
            match field.is_empty() {
                true => Ok(None),
                false => field.parse(number),
            }
        };
        if self.role == Role::SpotFleet {
            let on_demand = amount("OnDemandTargetCapacity")?.unwrap_or(0.0);
            let total = amount("TargetCapacity")?.unwrap_or(f64::INFINITY);
            let mix = Mix::with_spot(Origin::field("SpotFleetRequestConfig", ""), on_demand > 0.0);
            return Ok((on_demand == 0.0 || on_demand < total).then_some(mix));
        }
        let base = amount("InstancesDistribution.OnDemandBaseCapacity")?;
        let percent = amount("InstancesDistribution.OnDemandPercentageAboveBaseCapacity")?;
        if let Some(mix) = Mix::of_distribution("InstancesDistribution", base, percent) {
            return Ok(Some(mix));
        }
        if !self.field(&[TARGET]).is_absent() {
            return self.fleet_mix(resolver);
        }
        if self.has_spot_configuration(resolver) {
            return Ok(Some(Mix::spot(Origin::field("SpotPrice", ""))));
        }
        for path in ["CapacityType", "InstanceMarketOptions.MarketType"] {
            if self.is_spot(path, resolver)? {
                return Ok(Some(Mix::spot(Origin::field(path, "spot"))));
            }
        }
        Ok(None)
    }

    /// A launch configuration asks for spot by naming a price.
    pub fn has_spot_configuration(&self, resolver: &mut Resolver<'a>) -> bool {
        let mut price = || self.value(&["SpotPrice"], Bearing::CapacityType, resolver);
        self.uses_configuration && !price().is_empty()
    }

    /// What the two stated capacities leave of the total goes to the default type.
    fn fleet_mix(&self, resolver: &mut Resolver<'a>) -> Result<Option<Mix>> {
        let mut amount = |name: &str| {
            let path = format!("{TARGET}.{name}TargetCapacity");
            self.value(&[&path], Bearing::CapacityType, resolver)
                .parse(number)
        };
        let on_demand = amount("OnDemand")?.unwrap_or(0.0);
        let spot = amount("Spot")?.unwrap_or(0.0);
        let stated = on_demand + spot;
        let has_rest = stated == 0.0 || amount("Total")?.is_none_or(|total| total > stated);
        let default_path = format!("{TARGET}.DefaultTargetCapacityType");
        let rest_is_spot = self.is_spot(&default_path, resolver)?;
        let has_spot = spot > 0.0 || has_rest && rest_is_spot;
        let has_on_demand = on_demand > 0.0 || has_rest && !rest_is_spot;
        Ok(has_spot.then(|| Mix::with_spot(Origin::field(TARGET, ""), has_on_demand)))
    }

    fn is_spot(&self, path: &str, resolver: &mut Resolver<'a>) -> Result<bool> {
        let field = self.value(&[path], Bearing::CapacityType, resolver);
        let Some(word) = field.text()?.filter(|word| !word.is_empty()) else {
            return Ok(false);
        };
        let choices = [
            ("spot", Ok(true)),
            ("on-demand", Ok(false)),
            ("capacity-block", Err(Omission::CapacityBlock)),
            (
                "interruptible-capacity-reservation",
                Err(Omission::Reservation),
            ),
            ("reserved-capacity", Err(Omission::Reservation)),
        ];
        let choice = field.blame(choose("capacity type", &word, &choices))?;
        Ok(choice.unwrap_or_else(|why| {
            resolver
                .notes
                .push(DocumentNote::not_applied(format!("{path} {word}"), why));
            false
        }))
    }

    /// Gives the request its place, its capacity types and what its image demands.
    pub fn apply(
        &self,
        request: &mut Request,
        zones: Vec<String>,
        mix: Option<Mix>,
        resolver: &mut Resolver<'a>,
    ) -> Result<()> {
        let region = self.region(zones.is_empty());
        let conditions = &mut request.need.common;
        conditions.regions.extend(region.map(|region| PlaceRule {
            origin: Origin::field("region", format!("{region} (the group's)")),
            quantifier: Quantifier::Any,
            names: vec![region.into()],
        }));
        // A group launches a type in whichever of its zones offers it.
        conditions
            .zones
            .extend((!zones.is_empty()).then(|| PlaceRule {
                origin: Origin::field("AvailabilityZones", format!("[{}]", some_of(&zones))),
                quantifier: Quantifier::Any,
                names: zones,
            }));
        if let Some(mix) = mix {
            mix.apply(request);
        }
        self.architectures(request, resolver)?;
        self.virtualization(request, resolver)?;
        self.ami_type(request, resolver)?;
        self.report_omissions(resolver);
        Ok(())
    }

    pub fn region(&self, has_no_zones: bool) -> Option<&'a str> {
        let word = |paths: &[&str]| nearest(&self.own, paths)?.as_word();
        let of_arn = word(&ARNS).and_then(|arn| arn.split(':').nth(3));
        let stated = of_arn
            .filter(|region| !region.is_empty())
            .or(word(&["region"]));
        stated.or(self.provider_region.filter(|_| has_no_zones))
    }

    fn report_omissions(&self, resolver: &mut Resolver<'a>) {
        let ceiling = self.value(&SPOT_CEILINGS, Bearing::Price, resolver);
        let tenancy = self.value(&TENANCIES, Bearing::Price, resolver);
        let other_price = match tenancy.value == "host" {
            true => Omission::DedicatedHost,
            false => Omission::Tenancy,
        };
        for (field, why) in [(ceiling, Omission::PriceCeiling), (tenancy, other_price)] {
            if !field.is_empty() && field.value != "default" {
                resolver
                    .notes
                    .push(DocumentNote::not_applied(short_name(&field.path), why));
            }
        }
    }

    /// As the preview calls take them.
    fn architectures(&self, request: &mut Request, resolver: &mut Resolver<'a>) -> Result<()> {
        let field = self.field(&["ArchitectureTypes"]);
        let words = resolver.words(&field, Bearing::Types)?;
        if words.is_empty() {
            return Ok(());
        }
        let mut names = Vec::new();
        for word in &words {
            // Every type that runs i386 is listed as x86_64, with a flag.
            let word = if word == "i386" { "x86_64" } else { word };
            names.push(field.blame(Arch::parse(word))?.as_str().into());
        }
        let origin = Origin::field("ArchitectureTypes", format!("[{}]", some_of(&words)));
        let conditions = &mut request.need.common;
        conditions.require(origin.clone(), Test::OneOf(Attribute::Arch, names));
        let has = |name: &str| words.iter().any(|word| word == name);
        if words == ["i386"] {
            conditions.require(origin, Test::Has(Attribute::I386, true));
        } else if has("i386") && !has("x86_64") {
            resolver.notes.push(DocumentNote::I386AsX86);
        }
        Ok(())
    }

    fn virtualization(&self, request: &mut Request, resolver: &mut Resolver<'a>) -> Result<()> {
        let kinds = [
            ("hvm", Attribute::Hvm),
            ("paravirtual", Attribute::Paravirtual),
        ];
        let field = self.field(&["VirtualizationTypes"]);
        let mut attributes = Vec::new();
        for word in resolver.words(&field, Bearing::Types)? {
            attributes.push(field.blame(choose("value", &word, &kinds))?);
        }
        if let [only] = attributes[..] {
            let origin = Origin::field("VirtualizationTypes", format!("[{}]", only.column()));
            request.need.common.require(origin, Test::Has(only, true));
        }
        Ok(())
    }

    /// EKS's image, such as `AL2023_ARM_64_STANDARD` or `WINDOWS_CORE_2022_x86_64`.
    fn ami_type(&self, request: &mut Request, resolver: &mut Resolver<'a>) -> Result<()> {
        let field = self.value(&["AmiType"], Bearing::Types, resolver);
        let name = field.text()?.unwrap_or_default();
        for (mark, arch) in [("_x86_64", Arch::X86_64), ("_ARM_64", Arch::Arm64)] {
            if name.contains(mark) {
                let origin = Origin::field("AmiType", &name);
                request.need.common.require(origin, Test::arch(&[arch]));
            }
        }
        if name.starts_with("WINDOWS") {
            request.pricing.os = Some(Os::Windows);
        }
        Ok(())
    }
}
