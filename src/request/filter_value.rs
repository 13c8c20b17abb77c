//! One setting on its way into a request, and the meanings that take more than a line.

use strum::VariantArray;

use super::condition::{PlaceRule, Quantifier, Test};
use super::need::{Load, NamedType, Pool};
use super::origin::Origin;
use super::pricing::{Discount, RunningNode};
use super::quantity::{Amount, BARE, Range, Scale, Units, glob, is_literal, number};
use super::question::Request;
use crate::error::{Result, bail, invalid};
use crate::model::words::{choose, kebab, quoted};
use crate::model::{Arch, Attribute, Capacity, GIB, Os, QUOTAS, Tenancy};

pub struct FilterValue<'a> {
    pub request: &'a mut Request,
    pub name: &'static str,
    /// The last value, which is the only one unless the setting takes a list.
    pub text: &'a str,
    pub texts: &'a [String],
}

/// The features that a request can ask for, each with its attribute and the value that it means.
pub fn features() -> Vec<(&'static str, (Attribute, bool))> {
    let named = |attribute: Attribute| Some((attribute.definition().feature?, (attribute, true)));
    let mut features: Vec<_> = Attribute::all().filter_map(named).collect();
    features.push(("previous-generation", (Attribute::CurrentGeneration, false)));
    features
}

impl FilterValue<'_> {
    pub fn each<T>(&self, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
        self.texts.iter().map(|text| parse(text)).collect()
    }

    pub fn words(&self) -> Vec<String> {
        self.texts.iter().map(|text| kebab(text)).collect()
    }

    fn origin(&self) -> Origin {
        Origin::setting(self.name, self.texts.join(","))
    }

    pub fn require(&mut self, test: Test) -> Result<()> {
        let origin = self.origin();
        self.request.need.common.require(origin, test);
        Ok(())
    }

    pub fn is_on(&self) -> Result<bool> {
        let refusal = |_| invalid!("{} is not true or false", quoted(self.text));
        self.text.parse().map_err(refusal)
    }

    pub fn range(&mut self, attribute: Attribute, units: Units) -> Result<()> {
        let bounds = Scale::Units(units).range(self.text, false)?;
        self.require(Test::Between(attribute, bounds))
    }

    pub fn one_of(&mut self, attribute: Attribute) -> Result<()> {
        self.require(Test::OneOf(attribute, self.words()))
    }

    pub fn cpu(&mut self) -> Result<()> {
        let millicores = Scale::Millicores.range(self.text, self.request.need.is_exact)?;
        let load = Load {
            origin: self.origin(),
            millicores: millicores.min.unwrap_or(0.0) as i64,
        };
        self.request.need.loads.push(load);
        let vcpus = millicores.map(|millicores| millicores / 1000.0);
        self.require(Test::Between(Attribute::Vcpus, vcpus))
    }

    pub fn memory(&mut self) -> Result<()> {
        let bytes = Scale::MemoryBytes.range(self.text, self.request.need.is_exact)?;
        self.require(Test::Between(Attribute::MemoryBytes, bytes))
    }

    pub fn memory_per_cpu(&mut self) -> Result<()> {
        let bytes = Scale::MemoryBytes.range(self.text, false)?;
        let gib = bytes.map(|bytes| bytes / GIB as f64);
        self.require(Test::Between(Attribute::MemoryGibPerVcpu, gib))
    }

    pub fn count_of(&mut self, chips: Attribute) -> Result<()> {
        let scale = Scale::Units(BARE);
        let means_none = scale.parse(self.text).is_ok_and(|count| count == 0.0);
        let count = scale.range(self.text, self.request.need.is_exact || means_none)?;
        self.require(Test::Between(chips, count))
    }

    pub fn clock(&mut self) -> Result<()> {
        const UNITS: Units = &[("", 1000.0), ("GHz", 1000.0), ("MHz", 1.0)];
        for bound in self.text.split("..") {
            if number(bound).is_ok_and(|ghz| ghz >= 100.0) {
                bail!("a bare number is GHz; did you mean '{bound}MHz'?");
            }
        }
        self.range(Attribute::ClockMhz, UNITS)
    }

    /// A 24 GB card reports 22,888 MiB, so the unit decides which figure a bound is held against.
    pub fn gpu_memory(&mut self, advertised_gb: Attribute, reported_mib: Attribute) -> Result<()> {
        const UNITS: Units = &[
            ("", 1.0),
            ("GB", 1.0),
            ("G", 1.0),
            ("GiB", 1024.0),
            ("Gi", 1024.0),
            ("MiB", 1.0),
            ("Mi", 1.0),
        ];
        let Range { min, max } = Scale::Units(UNITS).range(self.text, false)?;
        let (lower, upper) = self.text.split_once("..").unwrap_or((self.text, ""));
        for (text, min, max) in [(lower, min, None), (upper, None, max)] {
            let Some(amount) = Amount::parse(text) else {
                continue;
            };
            let is_binary = amount.unit.contains(['i', 'I']);
            let attribute = if is_binary {
                reported_mib
            } else {
                advertised_gb
            };
            self.require(Test::Between(attribute, Range { min, max }))?;
        }
        Ok(())
    }

    pub fn arch(&mut self) -> Result<()> {
        let names = self.each(|text| Ok(Arch::parse(text)?.as_str().into()))?;
        self.require(Test::OneOf(Attribute::Arch, names))
    }

    pub fn quotas(&mut self) -> Result<()> {
        let choices = QUOTAS.map(|quota| (quota, quota));
        let quotas = self.each(|text| Ok(choose("quota class", text, &choices)?.into()))?;
        self.require(Test::OneOf(Attribute::Quota, quotas))
    }

    pub fn features(&mut self, is_required: bool) -> Result<()> {
        for text in self.texts {
            let (attribute, is_set) = choose("feature", text, &features())?;
            let is_wanted = is_set == is_required;
            let test = match attribute {
                Attribute::Accelerators => Test::Accelerated(is_wanted),
                _ => Test::Has(attribute, is_wanted),
            };
            let origin = Origin::setting(self.name, text);
            self.request.need.common.require(origin, test);
        }
        Ok(())
    }

    pub fn include(&mut self) -> Result<()> {
        let globs = self.each(glob)?;
        // A note on one name repeats the setting's name, but not its whole list.
        let origin = Origin::setting(self.name, "");
        for name in globs.iter().filter(|glob| is_literal(glob)) {
            let (origin, name) = (origin.clone(), name.clone());
            let named_types = &mut self.request.need.named_types;
            named_types.push(NamedType { origin, name });
        }
        self.require(Test::Include(globs))
    }

    pub fn sql_conditions(&mut self) -> Result<()> {
        for text in self.texts {
            let origin = Origin::setting(self.name, text);
            let test = Test::Where(text.clone());
            self.request.need.common.require(origin, test);
        }
        Ok(())
    }

    pub fn zones(&mut self) -> Result<()> {
        let quantifier = if self.request.need.takes_any_zone {
            Quantifier::Any
        } else {
            Quantifier::Every
        };
        let rule = PlaceRule {
            origin: self.origin(),
            quantifier,
            names: self.words(),
        };
        self.request.need.common.zones.push(rule);
        Ok(())
    }

    pub fn capacity(&mut self) -> Result<()> {
        const CHOICES: [(&str, &[Capacity]); 3] = [
            ("on-demand", &[Capacity::OnDemand]),
            ("spot", &[Capacity::Spot]),
            ("any", Capacity::VARIANTS),
        ];
        let allowed = choose("capacity", self.text, &CHOICES)?;
        let origin = self.origin();
        self.request.need.common.allow(origin, allowed);
        Ok(())
    }

    pub fn os(&mut self) -> Result<()> {
        let os = Os::parse(self.text)?;
        if let Some(stated) = self.request.pricing.os
            && stated.is_windows() != os.is_windows()
        {
            bail!("the document asks for {stated}, not {os}");
        }
        self.request.pricing.os = Some(os);
        Ok(())
    }

    pub fn tenancy(&mut self) -> Result<()> {
        let tenancy = Tenancy::parse(self.text)?;
        let stated = self.request.pricing.tenancy;
        if stated == Tenancy::Dedicated && tenancy != stated {
            bail!("the document asks for {stated}, not {tenancy}");
        }
        self.request.pricing.tenancy = tenancy;
        Ok(())
    }
}

pub fn percent(text: &str) -> Result<f64> {
    match number(text.trim_end_matches('%')) {
        Ok(percent) if percent <= 100.0 => Ok(percent),
        _ => bail!("{} is not a percentage from 0 to 100", quoted(text)),
    }
}

pub fn discount(text: &str) -> Result<Discount> {
    let Some((pattern, off)) = text.split_once('=') else {
        bail!("{} is not GLOB=PERCENT, such as 'm6i.*=28'", quoted(text));
    };
    Ok(Discount {
        glob: glob(pattern)?,
        factor: (100.0 - percent(off)?) / 100.0,
    })
}

pub fn pool(text: &str) -> Result<Pool> {
    let mut parts = text.splitn(3, ':').map(str::trim);
    let glob = glob(parts.next().unwrap_or_default())?;
    let mut specific = || parts.next().filter(|it| !matches!(*it, "" | "*" | "any"));
    let zone = specific().map(str::to_lowercase);
    let capacity = specific().map(Capacity::parse).transpose()?;
    Ok(Pool {
        glob,
        zone,
        capacity,
    })
}

pub fn running_node(text: &str) -> Result<RunningNode> {
    let (name, capacity) = match text.split_once(':') {
        Some((name, capacity)) => (name, Capacity::parse(capacity)?),
        None => (text, Capacity::OnDemand),
    };
    Ok(RunningNode {
        instance_type: name.to_lowercase(),
        capacity,
    })
}
