//! One region's listings, each from request to slices.

use std::cell::Cell;
use std::time::SystemTime;

use aws_config::SdkConfig;
use aws_sdk_ec2::types::LocationType;
use aws_sdk_pricing::types::{Filter, FilterType};

use super::paging::{Limiter, Pager};
use super::partition::pricing_endpoint;
use super::rows;
use super::whole_reply::{ec2_client, pricing_client};
use crate::error::{Error, Result};
use crate::ingest::fetch::failure::Failure;
use crate::ingest::fetch::fetched::Fetched;
use crate::ingest::fetch::request::{OF_EC2, OF_EKS, OF_VPC, UpdateRequest, UpdateSource};
use crate::ingest::formats::aws_cli::CliOutput;

use crate::ingest::formats::price_list::{OfferJson, sku};
use crate::ingest::notes::none_listed;
use crate::ingest::progress::Reporter;
use crate::ingest::source_data::SourceData;
use crate::model::words::count;
use crate::model::{Moment, Os, Region, Slice, SourceKey, SourceKind};

/// One kind of data, which succeeds or fails as a whole.
pub struct Listing {
    source: UpdateSource,
    /// What it is expected to list. There is at least one.
    keys: Vec<SourceKey>,
}

impl Listing {
    pub fn all_wanted(request: &UpdateRequest, region: &Region) -> Vec<Self> {
        use UpdateSource::*;
        let key = |source: UpdateSource, os| SourceKey::new(source.kind(), region, os);
        let spot_keys = request
            .spot_systems()
            .into_iter()
            .map(|os| key(Spot, Some(os)));
        let mut all = Vec::new();
        let mut add = |source, keys| all.push(Self { source, keys });
        for source in [Zones, Types, Offerings] {
            add(source, vec![key(source, None)]);
        }
        for keys in request.offer_keys(region) {
            add(Prices, keys);
        }
        for products in [OF_EC2, OF_VPC, OF_EKS] {
            add(Prices, request.product_keys(region, products));
        }
        add(Credits, vec![key(Credits, None)]);
        add(Spot, spot_keys.collect());
        all.retain(|listing| request.wants(listing.source));
        all
    }

    pub fn name(&self) -> String {
        let SourceKey { kind, os, .. } = self.keys[0];
        match os.filter(|os| *os != Os::Linux) {
            _ if self.source != UpdateSource::Prices => self.source.name().into(),
            Some(os) => format!("{os} {}", kind.noun()),
            None => kind.noun().into(),
        }
    }

    pub fn asks_pricing(&self) -> bool {
        matches!(self.source, UpdateSource::Prices | UpdateSource::Credits)
    }

    /// As IAM names it.
    fn action(&self) -> &'static str {
        match self.source {
            UpdateSource::Zones => "ec2:DescribeAvailabilityZones",
            UpdateSource::Types => "ec2:DescribeInstanceTypes",
            UpdateSource::Offerings => "ec2:DescribeInstanceTypeOfferings",
            UpdateSource::Spot => "ec2:DescribeSpotPriceHistory",
            _ => "pricing:GetProducts",
        }
    }
}

/// What the pages of a listing have held so far. Live rows are read as saved ones are.
struct Pages {
    ec2: CliOutput,
    pricing: OfferJson,
    data: SourceData,
}

pub struct RegionApi<'a> {
    region: &'a Region,
    request: &'a UpdateRequest<'a>,
    ec2: aws_sdk_ec2::Client,
    pricing: aws_sdk_pricing::Client,
    limiter: &'a Limiter,
    progress: &'a Reporter,
    pages: Cell<usize>,
}

impl<'a> RegionApi<'a> {
    pub fn new(
        region: &'a Region,
        request: &'a UpdateRequest<'a>,
        config: &SdkConfig,
        limiter: &'a Limiter,
        progress: &'a Reporter,
    ) -> Self {
        let at = |code: &str| {
            let region = aws_config::Region::new(code.to_string());
            config.to_builder().region(region).build()
        };
        let chosen = request.pricing_region.as_ref();
        let endpoint = chosen.map_or(pricing_endpoint(region.as_str()), Region::as_str);
        Self {
            region,
            request,
            ec2: ec2_client(&at(region.as_str())),
            pricing: pricing_client(&at(endpoint)),
            limiter,
            progress,
            pages: Cell::new(0),
        }
    }

    pub async fn fetch(&self, listing: &Listing) -> Result<Fetched, Failure> {
        let Pages {
            ec2,
            pricing,
            mut data,
        } = self.read_pages(listing).await?;
        ec2.finish(&mut data);
        pricing.finish(&mut data)?;
        let first = &listing.keys[0];
        // The credit prices of all systems come in one listing.
        let is_credits = first.kind == SourceKind::CreditPrices;
        data.slices.retain(|Slice { key, .. }| {
            let is_like_first = (key.kind, &key.region) == (first.kind, &first.region);
            listing.keys.contains(key) || is_credits && is_like_first
        });
        // Unlike a saved one, a live listing is of this moment and leaves nothing out.
        let now = Moment::now();
        for slice in &mut data.slices {
            slice.as_of = now;
            slice.is_whole = true;
        }
        if data.is_empty() {
            // Pricing answers for a region that does not exist, with an empty list.
            let is_known = Region::known().any(|code| code == self.region.as_str());
            if !is_known || matches!(listing.source, UpdateSource::Zones | UpdateSource::Types) {
                return Err(Error::failed("AWS listed none").into());
            }
            if is_credits {
                data.notes.add(none_listed(listing.action(), first));
            }
        }
        let expected = if is_credits { &[][..] } else { &listing.keys };
        Ok(Fetched::of(data, expected, now))
    }

    async fn read_pages(&self, listing: &Listing) -> Result<Pages, Failure> {
        let on_page = || {
            self.pages.set(self.pages.get() + 1);
            let message = format!("read {}", count(self.pages.get(), "page"));
            self.progress.count(self.region.as_str(), &message);
        };
        let pager = Pager {
            action: listing.action(),
            limiter: listing.asks_pricing().then_some(self.limiter),
            timeout: self.request.options.timeout,
            on_page: &on_page,
        };
        let start = || Pages {
            ec2: CliOutput::default(),
            pricing: OfferJson::default(),
            data: SourceData::new(self.request.hints(listing.action(), Some(self.region))),
        };
        match listing.source {
            UpdateSource::Zones => {
                let call = |_| self.ec2.describe_availability_zones().send();
                let add = |it: &mut Pages, row| it.ec2.add_zone(rows::zone(row), &mut it.data);
                let pages = pager.list(call, |it| (it.availability_zones, None), start, add);
                pages.await
            }
            UpdateSource::Types => {
                let query = self.ec2.describe_instance_types().max_results(100);
                let call = |token| query.clone().set_next_token(token).send();
                let add = |it: &mut Pages, row| it.ec2.add_type(rows::description(row), true);
                let pages = pager.list(call, |it| (it.instance_types, it.next_token), start, add);
                pages.await
            }
            UpdateSource::Offerings => {
                let query = self.ec2.describe_instance_type_offerings();
                let query = query.location_type(LocationType::AvailabilityZoneId);
                let call = |token| query.clone().max_results(1000).set_next_token(token).send();
                let add =
                    |it: &mut Pages, row| it.ec2.add_offering(rows::offering(row), &mut it.data);
                let pages = pager.list(
                    call,
                    |it| (it.instance_type_offerings, it.next_token),
                    start,
                    add,
                );
                pages.await
            }
            UpdateSource::Spot => {
                let names = self.request.systems.iter().filter_map(|os| os.spot_name());
                let names = names.flat_map(|name| [name.into(), format!("{name} (Amazon VPC)")]);
                let query = self.ec2.describe_spot_price_history().max_results(1000);
                let query = query.set_product_descriptions(Some(names.collect()));
                // A history that starts now holds the last change before now: the current price.
                let query = query.start_time(SystemTime::now().into());
                let call = |token| query.clone().set_next_token(token).send();
                let add = |it: &mut Pages, row| {
                    it.ec2.add_spot_price(rows::spot_price(row), &mut it.data)
                };
                let pages = pager.list(
                    call,
                    |it| (it.spot_price_history, it.next_token),
                    start,
                    add,
                );
                pages.await
            }
            _ => {
                let queries = sku::product_queries(&listing.keys[0]);
                let add =
                    |it: &mut Pages, item: String| it.pricing.add_item(item.into(), &mut it.data);
                if let [query] = &queries[..] {
                    return self.products(&pager, query, start, add).await;
                }
                // A request may start over, so its few items are held until it is done.
                let hold = |items: &mut Vec<String>, item| {
                    items.push(item);
                    Ok(())
                };
                let mut pages = start();
                for query in &queries {
                    for item in self.products(&pager, query, Vec::new, hold).await? {
                        add(&mut pages, item)?;
                    }
                }
                Ok(pages)
            }
        }
    }

    async fn products<State>(
        &self,
        pager: &Pager<'_>,
        (service, filters): &sku::ProductQuery,
        start: impl Fn() -> State,
        add: impl Fn(&mut State, String) -> Result<()>,
    ) -> Result<State, Failure> {
        let query = self.pricing.get_products().service_code(*service);
        let mut query = query.format_version("aws_v1").max_results(100);
        let in_region = ("regionCode", self.region.as_str());
        for (field, value) in [in_region].into_iter().chain(filters.iter().copied()) {
            let filter = Filter::builder().r#type(FilterType::TermMatch);
            let filter = filter.field(field).value(value).build();
            query = query.filters(filter.map_err(Error::failed)?);
        }
        let call = |token| query.clone().set_next_token(token).send();
        let pages = pager.list(call, |it| (it.price_list, it.next_token), start, add);
        pages.await
    }
}
