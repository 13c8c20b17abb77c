//! KIP's legacy JSON: region code to rows.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::catalog::Store;
use crate::error::{At, Result, bail};
use crate::ingest::notes::{KIP_FILE_INCOMPLETE, Skip};
use crate::ingest::source_data::{PriceSets, SourceData};
use crate::model::words::{kebab, some_of};
use crate::model::{
    Arch, Attribute, AttributeSource, Content, Currency, DescribedType, GIB, Hardware, KipFigures,
    ListPrice, Listed, Market, Money, Os, Place, Region, SourceKey, TypeName, decimal,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a row with an instanceType")]
pub struct KipRow {
    instance_type: String,
    price: f64,
    spot_price: Option<f64>,
    memory: f64,
    cpu: u32,
    gpu: u32,
    burstable: bool,
    baseline: Option<f64>,
    generation: Option<String>,
    architecture: Option<String>,
    #[serde(rename = "supportedGPUTypes")]
    gpu_types: Option<BTreeMap<String, u32>>,
}

/// The on-demand price, and the spot price if the row has the key.
type Prices = (Money, Option<Money>);

#[derive(Default)]
pub struct KipFile {
    current: Option<Place>,
    regions: BTreeMap<Region, BTreeMap<TypeName, Prices>>,
    types: BTreeMap<TypeName, DescribedType>,
}

impl KipRow {
    fn describe(self, name: &TypeName) -> Result<DescribedType> {
        let bytes =
            decimal::parse(&self.memory.to_string()).and_then(|gib| decimal::ceiling(gib, GIB));
        let Some(memory_bytes) = bytes.filter(|bytes| (1..1 << 51).contains(bytes) && self.cpu > 0)
        else {
            bail!("its cpu and memory must be above zero, and in range");
        };
        let baseline = match self.baseline {
            Some(baseline) if (0.0..=1e6).contains(&baseline) => baseline,
            None if !self.burstable => self.cpu.into(),
            _ => bail!("it needs a `baseline` of zero or more"),
        };
        let arch = self.architecture.filter(|arch| !arch.is_empty());
        let arch = arch.as_deref().map(Arch::parse).transpose()?;
        let gpu_model = self.gpu_types.iter().flat_map(BTreeMap::keys).next();
        // An export writes 0 for a baseline that is unknown.
        let millicores = Some((baseline * 1000.0).round())
            .filter(|millicores| self.burstable && *millicores > 0.0);
        let mut hardware = Hardware::sized(self.cpu, memory_bytes);
        hardware.set_if_said(Attribute::Arch, arch.map(Arch::as_str));
        hardware.set(Attribute::Gpus, self.gpu);
        hardware.set_or_erase(Attribute::GpuModel, gpu_model.map(|model| kebab(model)));
        hardware.set(Attribute::Burstable, self.burstable);
        hardware.set_or_erase(Attribute::BaselineMillicores, millicores);
        hardware.set(Attribute::Metal, name.is_metal());
        let figures = KipFigures {
            memory_gib: self.memory,
            baseline,
            generation: self.generation,
            gpu_types: self.gpu_types,
        };
        Ok(DescribedType {
            name: name.clone(),
            source: AttributeSource::Kip,
            hardware,
            kip_figures: Some(figures),
        })
    }
}

impl KipFile {
    pub fn is_present(&self) -> bool {
        self.current.is_some()
    }

    pub fn start(&mut self, place: Place) {
        if let Place::Region(region) = &place {
            self.regions.entry(region.clone()).or_default();
        }
        self.current = Some(place);
    }

    pub fn add(&mut self, row: KipRow, data: &mut SourceData) -> Result<()> {
        let Some(Place::Region(region)) = &self.current else {
            data.skip(Skip::EDGE_ZONE);
            return Ok(());
        };
        let name = TypeName::parse(&row.instance_type)?;
        let money = |amount: f64| Money::parse(&amount.to_string()).at(&name);
        let Some(price) = money(row.price)?.nonzero() else {
            data.skip(Skip::NO_PRICE);
            return Ok(());
        };
        let prices = (price, row.spot_price.map(money).transpose()?);
        let mut note = |message| data.notes.add(KIP_FILE_INCOMPLETE.note(message));
        if row.spot_price.is_none() {
            note("some rows have no `spotPrice`, which KIP's selector does not read");
        }
        if row.generation.is_none() {
            note("some rows have no `generation`, which KIP's selector does not read");
        }
        if row.baseline.is_none() {
            note("some rows have no `baseline`; they are not burstable, so it is their `cpu`");
        }
        let in_region = self.regions.entry(region.clone()).or_default();
        let earlier = in_region.insert(name.clone(), prices);
        if earlier.is_some_and(|earlier| earlier != prices) {
            bail!("{name} is listed twice, with different prices");
        }
        let described = row.describe(&name).at(&name)?;
        let first = self.types.entry(name.clone()).or_insert(described.clone());
        use Attribute::{BaselineMillicores, Burstable, Gpus, MemoryBytes, Vcpus};
        let parts = [Vcpus, MemoryBytes, Gpus, Burstable, BaselineMillicores];
        let differs = |part| first.hardware.get(part) != described.hardware.get(part);
        if parts.into_iter().any(differs) {
            bail!(
                "{name} has another cpu, memory, gpu or baseline than in an earlier row; \
                 make them agree"
            );
        }
        if !first.hardware.speaks_of(Attribute::Arch) {
            let arch = described.hardware.get(Attribute::Arch).cloned();
            first.hardware.set_if_said(Attribute::Arch, arch);
        }
        Ok(())
    }

    pub fn finish(mut self, data: &mut SourceData) -> Result<()> {
        let empty = self.regions.extract_if(.., |_, rows| rows.is_empty());
        let empty = Vec::from_iter(empty.map(|(region, _)| region.to_string()));
        if !empty.is_empty() {
            let message = format!("it has no priced rows for {}", some_of(&empty));
            data.notes
                .add(KIP_FILE_INCOMPLETE.note(message).about(empty));
        }
        if self.types.is_empty() {
            return Ok(());
        }
        let baked_in = Store::baked_in()?;
        for DescribedType { name, hardware, .. } in self.types.values_mut() {
            if !hardware.speaks_of(Attribute::Arch) {
                let known = baked_in.find_type(name.as_str())?;
                hardware.set_if_said(Attribute::Arch, known.and_then(|facts| facts.arch.clone()));
            }
        }
        let types = Content::Types(self.types.into_values().collect());
        data.push(SourceKey::of_types(None), types, None);
        let mut prices = PriceSets::default();
        let in_dollars = |amount| Listed::At(ListPrice::new(amount, Currency::USD));
        for (region, rows) in self.regions {
            for (name, (price, spot_price)) in rows {
                let mut add =
                    |market, listed| prices.add(&region, market, (name.clone(), None), listed);
                add(Market::on_demand(Os::Linux), in_dollars(price))?;
                if let Some(amount) = spot_price {
                    // The old generator wrote the on-demand price where there was no spot offer.
                    let offer = amount.nonzero().filter(|amount| *amount < price);
                    add(
                        Market::spot(Os::Linux),
                        offer.map_or(Listed::NoOffer, in_dollars),
                    )?;
                }
            }
        }
        data.push_prices(prices);
        Ok(())
    }
}
