//! Regions and zones, and what their codes give away.

use super::money::Currency;
use super::words::{closest, quoted};
use crate::error::{Error, Result, bail, invalid};

pub const DEFAULT_REGION: &str = "us-east-1";

/// A well-formed region code. AWS adds regions, so it need not be one that we know.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, derive_more::Display)]
pub struct Region(String);

/// What a "region" code in a price source stands for.
pub enum Place {
    Region(Region),
    /// A Local or Wavelength Zone, such as `us-west-2-lax-1`, whose prices are its own.
    Edge,
}

/// Pairs of code and price-list name.
pub(super) fn known_regions() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../../data/regions.csv")
        .lines()
        .skip(1)
        .filter_map(|line| line.split_once(','))
}

/// The region code that `code` starts with: `us-gov-west-1` of `us-gov-west-1a`.
fn region_prefix(code: &str) -> Option<&str> {
    let (words, rest) = code.split_at(code.find(|c: char| c.is_ascii_digit())?);
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let parts: Vec<&str> = words.strip_suffix('-')?.split('-').collect();
    let is_word = |part: &&str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_lowercase());
    (parts.len() >= 2 && parts.iter().all(is_word)).then(|| &code[..words.len() + digits])
}

fn is_code(text: &str) -> bool {
    text.len() <= 64 && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
}

impl Place {
    pub fn parse(text: &str) -> Result<Self> {
        let code = text.trim().to_ascii_lowercase();
        match region_prefix(&code).filter(|_| is_code(&code)) {
            Some(prefix) if prefix == code => Ok(Self::Region(Region(code))),
            Some(prefix) if code[prefix.len()..].starts_with('-') => Ok(Self::Edge),
            _ => Err(not_a_region(text)),
        }
    }
}

fn not_a_region(text: &str) -> Error {
    let names = Region::short_names();
    let known = Region::known().chain(names.iter().map(String::as_str));
    match closest(text, known) {
        Some(code) => invalid!("{} is not a region; did you mean '{code}'?", quoted(text)),
        None => invalid!("{} is not a region code such as us-east-1", quoted(text)),
    }
}

impl Region {
    pub fn parse(text: &str) -> Result<Self> {
        match Place::parse(text)? {
            Place::Region(region) => Ok(region),
            Place::Edge => Err(invalid!(
                "{} is a Local or Wavelength Zone, not a region",
                quoted(text)
            )),
        }
    }

    pub fn known<'a>() -> impl Iterator<Item = &'a str> {
        known_regions().map(|(code, _)| code)
    }

    /// For a code that we do not know, the one that may have been meant.
    pub fn likely_meant(&self) -> Option<&'static str> {
        closest(&self.0, Self::known()).filter(|code| *code != self.0)
    }

    /// Older price lists give only a name, and write `EU (Paris)` for `Europe (Paris)`.
    pub fn named(location: &str) -> Option<Self> {
        let name = location.replace("EU (", "Europe (");
        // While there was only one GovCloud region, its name had no direction.
        let name = name.replace("GovCloud (US)", "GovCloud (US-West)");
        known_regions()
            .find(|(_, known)| *known == name)
            .map(|(code, _)| Self(code.into()))
    }

    /// Such as `Europe (Paris)`, if it is a region that we know.
    pub fn name(&self) -> Option<&'static str> {
        let known = known_regions().find(|(code, _)| *code == self.0);
        known.map(|(_, name)| name)
    }

    /// As in an ARN.
    pub fn partition(&self) -> &'static str {
        let partitions = [
            ("cn-", "aws-cn"),
            ("us-gov-", "aws-us-gov"),
            ("eusc-", "aws-eusc"),
            ("us-iso-", "aws-iso"),
            ("us-isob-", "aws-iso-b"),
            ("eu-isoe-", "aws-iso-e"),
            ("us-isof-", "aws-iso-f"),
        ];
        let found = partitions
            .iter()
            .find(|(prefix, _)| self.0.starts_with(prefix));
        found.map_or("aws", |(_, partition)| partition)
    }

    pub fn is_in_china(&self) -> bool {
        self.0.starts_with("cn-")
    }

    /// What AWS bills in here, for sources that give bare amounts.
    pub fn currency(&self) -> Currency {
        if self.is_in_china() {
            Currency::CNY
        } else {
            Currency::USD
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// How this region's zone ids start: `apse1` for `ap-southeast-1`.
    fn zone_id_prefix(code: &str) -> String {
        let spaced = code.replace("north", "north-").replace("south", "south-");
        let shorten = |(index, part): (usize, &str)| match part.chars().next() {
            Some(initial) if index > 0 && initial.is_alphabetic() => initial.to_string(),
            _ => part.to_string(),
        };
        spaced.split('-').enumerate().map(shorten).collect()
    }
}

/// A zone as a file names it: by its stable id, or by a name that differs between accounts.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ZoneRef {
    Id(String),
    Name(String),
}

impl ZoneRef {
    pub fn parse(text: &str) -> Result<Self> {
        let code = text.trim().to_ascii_lowercase();
        let last_word = code.rsplit_once('-').map_or("", |(_, last)| last);
        let is_id = ["az", "wlz"].iter().any(|tag| {
            last_word
                .strip_prefix(tag)
                .is_some_and(|number| number.parse::<u8>().is_ok())
        });
        match region_prefix(&code) {
            Some(prefix) if is_code(&code) && prefix != code => Ok(Self::Name(code)),
            None if is_code(&code) && is_id => Ok(Self::Id(code)),
            _ => Err(invalid!(
                "{} is not a zone such as use1-az1 or us-east-1a",
                quoted(text)
            )),
        }
    }

    pub fn as_str(&self) -> &str {
        let (Self::Id(code) | Self::Name(code)) = self;
        code
    }

    /// The region that the zone's code shows it to be in.
    pub fn region(&self) -> Option<Region> {
        let code = match self {
            Self::Name(name) => region_prefix(name)?,
            Self::Id(id) => {
                let prefix = id.split('-').next()?;
                Region::known().find(|code| {
                    prefix.starts_with(&code[..2]) && Region::zone_id_prefix(code) == prefix
                })?
            }
        };
        Some(Region(code.into()))
    }

    pub fn check_region(&self, stated: &Region) -> Result<()> {
        match self.region() {
            Some(own) if own != *stated => {
                bail!("zone {} is in {own}, not in {stated}", self.as_str())
            }
            _ => Ok(()),
        }
    }

    pub fn kind(&self) -> ZoneKind {
        let is_ordinary = match self {
            Self::Id(id) => id.matches('-').count() == 1,
            Self::Name(name) => {
                region_prefix(name).is_some_and(|code| code.len() + 1 == name.len())
            }
        };
        if is_ordinary {
            ZoneKind::Availability
        } else if self.as_str().contains("-wl") {
            ZoneKind::Wavelength
        } else {
            ZoneKind::Local
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum ZoneKind {
    #[strum(serialize = "availability-zone")]
    Availability,
    #[strum(serialize = "local-zone")]
    Local,
    #[strum(serialize = "wavelength-zone")]
    Wavelength,
}

impl ZoneKind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}
