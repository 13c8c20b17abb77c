//! Finding the regions that a user names.

use std::sync::Arc;

use super::{RegionData, Store};
use crate::error::{Result, bail};
pub use crate::model::ALL;
use crate::model::words::{some_of, unknown};
use crate::model::{Region, RegionChoice, RegionPattern};

/// The regions that a user typed, each once: codes, names, patterns or `all`.
pub fn regions(store: &Store, typed: &[String]) -> Result<Vec<Arc<RegionData>>> {
    let mut codes = Vec::new();
    for text in typed {
        match RegionChoice::parse(text)? {
            RegionChoice::Code(code) => codes.push(code),
            RegionChoice::Pattern(pattern) => codes.extend(matching(store, &pattern)?),
        }
    }
    with_codes(store, &codes)
}

/// The codes of [`regions`].
pub fn codes(store: &Store, typed: &[String]) -> Result<Vec<String>> {
    let regions = regions(store, typed)?;
    Ok(regions.iter().map(|region| region.code.clone()).collect())
}

/// The regions with these codes, each once. Documents may give only codes, not names or patterns.
pub fn with_codes(store: &Store, codes: &[String]) -> Result<Vec<Arc<RegionData>>> {
    let mut found: Vec<Arc<RegionData>> = Vec::new();
    for code in codes {
        if found.iter().all(|other| other.code != *code) {
            found.push(region(store, code)?);
        }
    }
    Ok(found)
}

/// The codes of the regions that match, among those that have data.
fn matching(store: &Store, pattern: &RegionPattern) -> Result<Vec<String>> {
    let with_data = store.regions()?.into_iter().filter(|it| !it.is_empty());
    let codes = with_data.map(|region| region.code.clone());
    let codes = Vec::from_iter(codes.filter(|code| pattern.admits(code)));
    if !codes.is_empty() || pattern.is_all() {
        return Ok(codes);
    }
    match Region::known().find(|code| pattern.admits(code)) {
        Some(code) => bail!(
            "the catalog has no data for a region that matches {pattern}; \
             `ec2db update --region {code}` loads one"
        ),
        None => bail!("{pattern} matches no region; a pattern covers a whole code, as 'eu-*' does"),
    }
}

fn region(store: &Store, code: &str) -> Result<Arc<RegionData>> {
    if let Some(region) = store.region(code)? {
        return Ok(region);
    }
    let held = store.region_codes()?;
    if !Region::known().any(|known| known == code) {
        let known = held.iter().map(String::as_str).chain(Region::known());
        let names = Region::short_names();
        let known = known.chain(names.iter().map(String::as_str));
        return Err(unknown("region", code, known));
    }
    // A catalog of types alone still answers which of them fit.
    if held.is_empty() {
        return Ok(Arc::new(RegionData::empty(code)));
    }
    bail!(
        "the catalog has no data for {code}, only for {}; `ec2db update --region {code}` loads it",
        some_of(held)
    )
}
