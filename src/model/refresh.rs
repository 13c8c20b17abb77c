//! The command that refreshes some prices.

use std::fmt::{self, Display};

use itertools::Itertools;

use super::market::{Market, Tenancy};
use super::os::Os;

/// More regions than this are refreshed by a pattern, or as `all`.
const NAMED_REGIONS: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub struct Refresh {
    pub regions: Vec<String>,
    pub os: Os,
    pub tenancy: Tenancy,
    pub commitments: bool,
    hosts: bool,
}

impl Refresh {
    pub fn of<'a>(regions: impl IntoIterator<Item = &'a str>, os: Os) -> Self {
        Self::of_market(regions, Market::on_demand(os))
    }

    pub fn of_market<'a>(regions: impl IntoIterator<Item = &'a str>, market: Market) -> Self {
        Self {
            regions: regions.into_iter().map(String::from).collect(),
            os: market.os,
            tenancy: market.tenancy,
            commitments: market.purchase.commitment().is_some(),
            hosts: false,
        }
    }

    /// The same command, loading Dedicated Hosts too.
    pub fn with_hosts(mut self) -> Self {
        self.hosts = true;
        self
    }

    /// The same command, loading Savings Plans and Reserved terms too.
    pub fn with_commitments(mut self) -> Self {
        self.commitments = true;
        self
    }

    /// The command that refreshes the interruption bands instead.
    pub fn of_bands(&self) -> String {
        format!("{self} --only spot-advisor")
    }
}

impl Display for Refresh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The first part of a code, such as `eu`, is its area.
        let mut areas = self.regions.iter().filter_map(|it| it.split('-').next());
        let regions = match areas.all_equal_value() {
            _ if self.regions.len() <= NAMED_REGIONS => self.regions.join(","),
            Ok(area) => format!("'{area}-*'"),
            Err(_) => "all".into(),
        };
        write!(f, "ec2db update --region {regions}")?;
        if self.os != Os::Linux {
            write!(f, " --os {}", self.os)?;
        }
        if self.tenancy != Tenancy::Shared {
            write!(f, " --tenancy {}", self.tenancy)?;
        }
        if self.commitments {
            f.write_str(" --commitments")?;
        }
        if self.hosts {
            f.write_str(" --hosts")?;
        }
        Ok(())
    }
}
