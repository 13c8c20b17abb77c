//! The filter that a bare word stands for: `h100` is `gpu-model=h100`.

use itertools::Itertools;

use super::clause::Clause;
use crate::catalog::Store;
use crate::error::Result;
use crate::model::Attribute;
use crate::request::features;
use crate::select::accelerator_words;

/// Fewer letters start too many words to mean any of them.
const SHORTEST_START: usize = 3;

/// A whole word counts before the start of one, which counts only if it cannot be the start of a
/// filter's name.
pub fn clause(store: &Store, word: &str, may_be_filter: bool) -> Result<Option<Clause>> {
    let vocabulary = vocabulary(store)?;
    let is_whole = |(_, values): &&(_, Vec<String>)| values.iter().any(|value| value == word);
    let whole = vocabulary.iter().find(is_whole);
    let may_be_start = !may_be_filter && word.len() >= SHORTEST_START;
    let is_started = |(_, values): &&(_, Vec<String>)| {
        may_be_start && values.iter().any(|value| value.starts_with(word))
    };
    let Some((filter, values)) = whole.or_else(|| vocabulary.iter().find(is_started)) else {
        return Ok(None);
    };
    let mut started = values.iter().filter(|value| value.starts_with(word));
    let value = match *filter {
        // `graviton` is also the first generation's name, but people mean all of them.
        "processor" => format!("{word}*"),
        _ if whole.is_some() => word.into(),
        "gpu-model" | "accelerator" | "region" => started.join(","),
        _ => started.next().cloned().unwrap_or_default(),
    };
    Ok(Some(Clause::new(filter, value)))
}

/// Each filter with its values. The first that has a word takes it, so `amd` is a maker of CPUs.
fn vocabulary(store: &Store) -> Result<Vec<(&'static str, Vec<String>)>> {
    let of = |attribute| store.words(attribute).map(|words| words.to_vec());
    let fixed = |words: &[&str]| Vec::from_iter(words.iter().map(|word| word.to_string()));
    let features = Vec::from_iter(features().into_iter().map(|(name, _)| name));
    Ok(vec![
        ("cpu-maker", of(Attribute::CpuMaker)?),
        ("arch", fixed(&["arm64", "aarch64", "amd64", "x86_64"])),
        ("processor", of(Attribute::Processor)?),
        ("gpu-model", of(Attribute::GpuModel)?),
        ("gpu-maker", of(Attribute::GpuMaker)?),
        ("accelerator", accelerator_words(store)?),
        ("disk-type", of(Attribute::LocalStorageType)?),
        ("hypervisor", of(Attribute::Hypervisor)?),
        ("with", fixed(&features)),
        ("capacity", fixed(&["spot", "on-demand"])),
        ("region", store.region_codes()?.to_vec()),
    ])
}
