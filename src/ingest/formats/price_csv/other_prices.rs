//! A table with the columns of the view `other_prices`.

use std::collections::BTreeMap;

use csv::StringRecord;

use super::amount::{DecimalMarks, is_blank, strip_symbol};
use crate::error::{At, Result, bail, invalid};
use crate::ingest::notes::Skip;
use crate::ingest::source_data::{PriceSets, SourceData};
use crate::io::delimited::{HeaderRow, header_candidates, read_rows};
use crate::io::text::Text;
use crate::limits::check_row_count;
use crate::model::clue::check_quotes;
use crate::model::words::{choose, choose_variant, quoted};
use crate::model::{
    Currency, ListPrice, Listed, Measure, Meter, Moment, Product, Purchase, Region, TypeName,
};

/// A row whose number waits for the whole file, which tells its decimal mark.
struct WrittenTier {
    line: u64,
    region: Region,
    meter: Meter,
    above: u64,
    number: String,
    currency: Currency,
    date: Option<Moment>,
}

struct TierLine<'a> {
    header: &'a HeaderRow,
    cells: &'a StringRecord,
}

pub fn find_header(head: &str) -> Option<HeaderRow> {
    let headings = ["product", "detail", "unit", "price"];
    header_candidates(head).find(|row| headings.iter().all(|it| row.column(it).is_some()))
}

pub fn read(text: Text, header: &HeaderRow, data: &mut SourceData) -> Result<()> {
    // The rows of these two views would pass for current list prices.
    if header.column("payment").is_some() || header.column("valid_to").is_some() {
        bail!("these are past prices or Savings Plan rates; save the view other_prices");
    }
    let mut written = Vec::new();
    read_rows(text, header, |line, cells| {
        check_quotes(cells, header.delimiter)?;
        if *cells == header.cells || cells.as_slice().is_empty() {
            return Ok(());
        }
        written.extend(TierLine { header, cells }.read(line, data)?);
        check_row_count(written.len())
    })?;

    let mut marks = DecimalMarks::default();
    written.iter().for_each(|tier| marks.observe(&tier.number));
    let mut by_date = BTreeMap::<Option<Moment>, PriceSets>::new();
    for tier in written {
        let amount = marks
            .parse(&tier.number)
            .at(format_args!("line {}", tier.line))?;
        let Some(amount) = amount.nonzero() else {
            data.skip(Skip::NO_PRICE);
            continue;
        };
        let listed = Listed::At(ListPrice::new(amount, tier.currency));
        let sets = by_date.entry(tier.date).or_default();
        sets.date = tier.date;
        sets.add_tier(
            &tier.region,
            (tier.meter, Purchase::OnDemand),
            tier.above,
            listed,
        )?;
    }
    for sets in by_date.into_values() {
        data.push_prices(sets);
    }
    Ok(())
}

impl TierLine<'_> {
    fn cell(&self, heading: &str) -> Option<&str> {
        let cell = self.cells.get(self.header.column(heading)?);
        cell.filter(|cell| !cell.is_empty())
    }

    fn required(&self, heading: &str) -> Result<&str> {
        self.cell(heading)
            .ok_or_else(|| invalid!("it has no {heading}"))
    }

    /// Returns `None` for a row without a price.
    fn read(&self, line: u64, data: &mut SourceData) -> Result<Option<WrittenTier>> {
        let mut surplus = self.cells.iter().skip(self.header.cells.len());
        if surplus.any(|cell| !cell.is_empty()) {
            bail!(
                "it has more fields than the header; \
                 a decimal comma needs quotes, or another separator"
            );
        }
        let stated_region = self.cell("region").map(Region::parse).transpose()?;
        let Some(region) = stated_region.or(data.hints.region.clone()) else {
            return Err(invalid!("it has no region").advising("add one, or give it with {region}"));
        };
        let meter = self.meter()?;
        let Some(price) = self.cell("price").filter(|price| !is_blank(price)) else {
            return data.skipped(Skip::NO_PRICE);
        };
        let (number, shown) = strip_symbol(price)?;
        let stated = self.cell("currency").map(Currency::parse).transpose()?;
        if let (Some(stated), Some(shown)) = (stated, shown)
            && stated != shown
        {
            bail!("the price is in {shown}, but the currency is {stated}");
        }
        Ok(Some(WrittenTier {
            line,
            above: self.above(&meter)?,
            number: number.into(),
            currency: stated.or(shown).unwrap_or(region.currency()),
            date: self.cell("as_of").map(Moment::parse).transpose()?,
            region,
            meter,
        }))
    }

    fn meter(&self) -> Result<Meter> {
        let product: Product = choose_variant("product", self.required("product")?)?;
        let measure: Measure = choose_variant("unit", self.required("unit")?)?;
        let detail = self.required("detail")?.to_lowercase();
        let sold = match product {
            Product::Volume => [Measure::Gib, Measure::Iops, Measure::MibPerSecond]
                .map(|measure| Meter::volume(&detail, measure))
                .into(),
            Product::Ipv4 => vec![Meter::address_in_use(), Meter::idle_address()],
            Product::EksCluster => vec![Meter::eks_cluster(), Meter::extended_support()],
            Product::AutoMode => vec![Meter::auto_mode(TypeName::parse(&detail)?.as_str())],
            Product::Fargate => vec![Meter::fargate_cpu(), Meter::fargate_memory()],
        };
        let details = Vec::from_iter(
            sold.iter()
                .map(|it| (it.detail.as_str(), it.detail.as_str())),
        );
        let detail = choose(&format!("detail of {product}"), &detail, &details)?;
        let Some(meter) = sold
            .iter()
            .find(|it| it.detail == detail && it.measure == measure)
        else {
            bail!("{product} {detail} is not priced by the unit {measure}");
        };
        let period = if product.is_priced_monthly() {
            "month"
        } else {
            "hour"
        };
        if self
            .cell("period")
            .is_some_and(|it| !it.eq_ignore_ascii_case(period))
        {
            bail!("the price of {product} must be for one {period}");
        }
        Ok(meter.clone())
    }

    /// Without the column, a price has the free part that AWS gives it.
    fn above(&self, meter: &Meter) -> Result<u64> {
        match (self.cell("above"), meter.tier_starts()) {
            (Some(cell), _) => match cell.parse::<u32>() {
                Ok(above) => Ok(above.into()),
                Err(_) => bail!("{} under 'above' is not a whole number", quoted(cell)),
            },
            (None, Some([only])) => Ok(*only),
            (None, _) => bail!("say where this price of {meter} starts, in a column headed above"),
        }
    }
}
