//! One region's listings, each from request to slices.

use std::cell::Cell;
use std::time::SystemTime;

use aws_config::SdkConfig;
use aws_sdk_ec2::types::LocationType;
use aws_sdk_pricing::types::{Filter, FilterType};

use super::failure::ApiFailure;
use super::paging::{Limiter, Pager};
use super::partition::pricing_endpoint;
use super::rows;
use super::whole_reply::{ec2_client, pricing_client};
use crate::error::Result;
use crate::ingest::fetch::fetched::Fetched;
use crate::ingest::fetch::request::{UpdateRequest, UpdateSource};
use crate::ingest::formats::aws_cli::CliOutput;
use crate::ingest::formats::ec2_type::Completeness;
use crate::ingest::formats::price_list::{OfferJson, filters};
use crate::ingest::notes::none_listed;
use crate::ingest::progress::Reporter;
use crate::ingest::source_data::{Hints, SourceData};
use crate::model::words::count;
use crate::model::{
    Content, Extent, Grain, HostSet, Market, Moment, Os, PriceSet, Region, Slice, Tenancy,
};

/// One listing, which succeeds or fails as a whole.
#[derive(Clone, Copy)]
pub enum ApiCall {
    Zones,
    Types,
    Offerings,
    Prices(Os, Tenancy),
    Hosts,
    Credits,
    Spot,
}

pub fn wanted_listings(request: &UpdateRequest, region: &Region) -> Vec<ApiCall> {
    let mut listings = vec![ApiCall::Zones, ApiCall::Types, ApiCall::Offerings];
    let optional = request.optional_in(region);
    for &tenancy in optional.tenancies() {
        listings.extend(
            request
                .systems
                .iter()
                .map(|os| ApiCall::Prices(*os, tenancy)),
        );
    }
    if optional.hosts {
        listings.push(ApiCall::Hosts);
    }
    listings.extend([ApiCall::Credits, ApiCall::Spot]);
    listings.retain(|listing| request.wants(listing.source()));
    listings
}

impl ApiCall {
    pub fn name(self) -> String {
        match self {
            Self::Hosts => "host prices".into(),
            Self::Prices(os, Tenancy::Dedicated) => format!("dedicated {os} prices"),
            Self::Prices(os, _) if os != Os::Linux => format!("{os} prices"),
            _ => self.source().name().into(),
        }
    }

    fn source(self) -> UpdateSource {
        match self {
            Self::Zones => UpdateSource::Zones,
            Self::Types => UpdateSource::Types,
            Self::Offerings => UpdateSource::Offerings,
            Self::Prices(..) | Self::Hosts => UpdateSource::Prices,
            Self::Credits => UpdateSource::Credits,
            Self::Spot => UpdateSource::Spot,
        }
    }

    /// As IAM names it.
    fn action(self) -> &'static str {
        match self {
            Self::Zones => "ec2:DescribeAvailabilityZones",
            Self::Types => "ec2:DescribeInstanceTypes",
            Self::Offerings => "ec2:DescribeInstanceTypeOfferings",
            Self::Prices(..) | Self::Hosts | Self::Credits => "pricing:GetProducts",
            Self::Spot => "ec2:DescribeSpotPriceHistory",
        }
    }
}

pub struct RegionApi<'a> {
    region: &'a Region,
    request: &'a UpdateRequest,
    ec2: aws_sdk_ec2::Client,
    pricing: aws_sdk_pricing::Client,
    limiter: &'a Limiter,
    progress: &'a Reporter,
    pages: Cell<usize>,
}

impl<'a> RegionApi<'a> {
    pub fn new(
        region: &'a Region,
        request: &'a UpdateRequest,
        config: &SdkConfig,
        limiter: &'a Limiter,
        progress: &'a Reporter,
    ) -> Self {
        let at = |code: &str| {
            config
                .to_builder()
                .region(aws_config::Region::new(code.to_string()))
                .build()
        };
        let endpoint = request
            .pricing_region
            .as_ref()
            .map_or(pricing_endpoint(region.as_str()), Region::as_str);
        let ec2 = ec2_client(&at(region.as_str()));
        let pricing = pricing_client(&at(endpoint));
        Self {
            region,
            request,
            ec2,
            pricing,
            limiter,
            progress,
            pages: Cell::new(0),
        }
    }

    pub async fn fetch(&self, listing: ApiCall) -> Result<Fetched, ApiFailure> {
        let on_page = || {
            self.pages.set(self.pages.get() + 1);
            let message = format!("read {}", count(self.pages.get(), "page"));
            self.progress.count(self.region.as_str(), &message);
        };
        let pager = Pager {
            action: listing.action(),
            limiter: None,
            timeout: self.request.timeout,
            on_page: &on_page,
        };
        let finish = |(output, mut data): (CliOutput, SourceData)| {
            output.finish(&mut data);
            data
        };
        let data = match listing {
            ApiCall::Zones => finish(self.zones(pager).await?),
            ApiCall::Types => finish(self.types(pager).await?),
            ApiCall::Offerings => finish(self.offerings(pager).await?),
            ApiCall::Spot => finish(self.spot(pager).await?),
            ApiCall::Prices(os, tenancy) => {
                self.products(pager, filters::instances(os, tenancy), &[os])
                    .await?
            }
            ApiCall::Hosts => self.products(pager, filters::hosts(), &[]).await?,
            ApiCall::Credits => {
                self.products(pager, filters::credits(), &self.request.systems)
                    .await?
            }
        };
        self.complete(listing, data)
    }

    fn source_data(&self, pager: &Pager, systems: &[Os]) -> SourceData {
        let (region, systems) = (Some(self.region.clone()), systems.to_vec());
        SourceData::new(Hints {
            region,
            systems,
            optional: self.request.optional_in(self.region),
            ..Hints::new(pager.action, Moment::now())
        })
    }

    fn output(&self, pager: &Pager) -> (CliOutput, SourceData) {
        (
            CliOutput::default(),
            self.source_data(pager, &self.request.systems),
        )
    }

    async fn zones(&self, pager: Pager<'_>) -> Result<(CliOutput, SourceData), ApiFailure> {
        let call = |_| self.ec2.describe_availability_zones().send();
        let add = |(output, data): &mut (CliOutput, SourceData), row| {
            output.add_zone(rows::zone(row), data)
        };
        let start = || self.output(&pager);
        let listed = pager.list(call, |page| (page.availability_zones, None), start, add);
        listed.await
    }

    async fn types(&self, pager: Pager<'_>) -> Result<(CliOutput, SourceData), ApiFailure> {
        let call = |token| {
            self.ec2
                .describe_instance_types()
                .max_results(100)
                .set_next_token(token)
                .send()
        };
        let add = |(output, _): &mut (CliOutput, SourceData), row| {
            output.add_type(rows::description(row), Completeness::Whole)
        };
        let start = || self.output(&pager);
        let listed = pager.list(
            call,
            |page| (page.instance_types, page.next_token),
            start,
            add,
        );
        listed.await
    }

    async fn offerings(&self, pager: Pager<'_>) -> Result<(CliOutput, SourceData), ApiFailure> {
        let query = self
            .ec2
            .describe_instance_type_offerings()
            .location_type(LocationType::AvailabilityZoneId);
        let call = |token| query.clone().max_results(1000).set_next_token(token).send();
        let add = |(output, data): &mut (CliOutput, SourceData), row| {
            output.add_offering(rows::offering(row), data)
        };
        let start = || self.output(&pager);
        let listed = pager.list(
            call,
            |page| (page.instance_type_offerings, page.next_token),
            start,
            add,
        );
        listed.await
    }

    async fn spot(&self, pager: Pager<'_>) -> Result<(CliOutput, SourceData), ApiFailure> {
        let names = self.request.systems.iter().filter_map(|os| os.spot_name());
        let names = names.flat_map(|name| [name.into(), format!("{name} (Amazon VPC)")]);
        // A history that starts now holds the last change before now, which is the current price.
        let query = self
            .ec2
            .describe_spot_price_history()
            .start_time(SystemTime::now().into());
        let query = query
            .set_product_descriptions(Some(names.collect()))
            .max_results(1000);
        let call = |token| query.clone().set_next_token(token).send();
        let add = |(output, data): &mut (CliOutput, SourceData), row| {
            output.add_spot_price(rows::spot_price(row), data)
        };
        let start = || self.output(&pager);
        let listed = pager.list(
            call,
            |page| (page.spot_price_history, page.next_token),
            start,
            add,
        );
        listed.await
    }

    async fn products(
        &self,
        pager: Pager<'_>,
        filters: Vec<filters::Filter>,
        systems: &[Os],
    ) -> Result<SourceData, ApiFailure> {
        let pager = Pager {
            limiter: Some(self.limiter),
            ..pager
        };
        let mut query = self
            .pricing
            .get_products()
            .service_code("AmazonEC2")
            .format_version("aws_v1")
            .max_results(100);
        let in_region = ("regionCode", self.region.as_str());
        for (field, value) in [in_region].into_iter().chain(filters) {
            let filter = Filter::builder()
                .r#type(FilterType::TermMatch)
                .field(field)
                .value(value)
                .build();
            query = query.filters(filter.map_err(ApiFailure::new)?);
        }
        let call = |token| query.clone().set_next_token(token).send();
        let start = || (OfferJson::default(), self.source_data(&pager, systems));
        let add = |(offer, data): &mut (OfferJson, SourceData), item: String| {
            offer.add_item(item.into(), data)
        };
        let (offer, mut data) = pager
            .list(
                call,
                |reply| (reply.price_list, reply.next_token),
                start,
                add,
            )
            .await?;
        offer.finish(&mut data).map_err(ApiFailure::new)?;
        Ok(data)
    }

    /// Unlike a saved one, a live listing is of this moment and leaves nothing out.
    fn complete(&self, listing: ApiCall, data: SourceData) -> Result<Fetched, ApiFailure> {
        let (region, origin, as_of) = (self.region, listing.action(), Moment::now());
        let SourceData {
            mut slices, notes, ..
        } = data;
        let expected = self.expected(listing);
        slices.retain(|Slice { content, .. }| {
            let is_asked_for = match listing {
                ApiCall::Prices(..) | ApiCall::Hosts => {
                    expected.iter().any(|it| it.kind() == content.kind())
                }
                _ => content.kind() == listing.source().kind(),
            };
            is_asked_for && content.region() == Some(region)
        });
        for slice in &mut slices {
            slice.as_of = as_of;
            match &mut slice.content {
                Content::Prices(set) => set.whole = true,
                Content::Commitments(set) => set.whole = true,
                Content::Hosts(set) => set.whole = true,
                Content::Offerings { extent, .. } => *extent = Extent::Region,
                _ => {}
            }
        }
        let is_empty = slices.is_empty();
        let mut fetched = Fetched {
            slices,
            notes: notes.into_vec(),
            ..Fetched::default()
        };
        // Pricing answers for a region that does not exist, with an empty list.
        let is_doubtful = !Region::known().any(|code| code == region.as_str());
        match listing {
            _ if is_empty
                && (is_doubtful || matches!(listing, ApiCall::Zones | ApiCall::Types)) =>
            {
                return Err(ApiFailure::new("AWS listed none"));
            }
            ApiCall::Offerings if is_empty => {
                let content = Content::Offerings {
                    region: region.clone(),
                    by_zone: Default::default(),
                    extent: Extent::Region,
                };
                fetched.slices.push(Slice::new(origin, as_of, content));
            }
            ApiCall::Credits if is_empty => {
                fetched
                    .notes
                    .push(none_listed(origin, "CPU credit prices", region));
            }
            _ => {}
        }
        for empty in expected {
            fetched.add_if_missing(empty, origin, as_of);
        }
        Ok(fetched)
    }

    /// The sets of prices, still empty, that a listing speaks for.
    fn expected(&self, listing: ApiCall) -> Vec<Content> {
        let region = self.region;
        let spot = |os| PriceSet::new(region.clone(), Market::spot(os), Grain::Zone, true);
        match listing {
            ApiCall::Prices(os, tenancy) => self.request.price_sets(region, os, tenancy),
            ApiCall::Hosts => vec![Content::Hosts(HostSet::new(region.clone(), true))],
            ApiCall::Spot => {
                let systems = self.request.spot_systems().into_iter();
                systems.map(spot).map(Content::Prices).collect()
            }
            _ => Vec::new(),
        }
    }
}
