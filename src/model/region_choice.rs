//! Regions as people type them: a code, a name, a pattern or `all`.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::location::{Region, known_regions};
use super::words::{fold, kebab, quoted};
use crate::error::{Result, bail, invalid};

/// The word for every region, or every zone.
pub const ALL: &str = "all";

#[derive(Clone, Debug)]
pub enum RegionChoice {
    /// A name's code, or else the text, which may yet prove to be no region.
    Code(String),
    Pattern(RegionPattern),
}

/// A glob on whole codes, or `all`. Which regions it is held against is up to the command.
#[derive(Clone, Debug, derive_more::Display)]
#[display("{}", quoted(typed))]
pub struct RegionPattern {
    typed: String,
    /// `None` for `all`.
    regex: Option<Regex>,
}

impl RegionChoice {
    pub fn parse(text: &str) -> Result<Self> {
        let typed = kebab(text);
        if Self::is_pattern(&typed) {
            return RegionPattern::parse(typed).map(Self::Pattern);
        }
        // Every code has a digit, and no name has one.
        if typed.contains(|c: char| c.is_ascii_digit()) {
            return Ok(Self::Code(typed));
        }
        match regions_called(&typed)[..] {
            [] => Ok(Self::Code(typed)),
            [(code, _)] => Ok(Self::Code(code.into())),
            ref several => {
                let mut listed = several.iter().map(|(code, name)| format!("{code} {name}"));
                let (text, listed) = (quoted(text), listed.join(", "));
                bail!("{text} names several regions; give the code of one, or a pattern: {listed}")
            }
        }
    }

    /// The choice in its plainest words: a name becomes its code.
    pub fn spell(text: &str) -> Result<String> {
        Ok(match Self::parse(text)? {
            Self::Code(code) => code,
            Self::Pattern(pattern) => pattern.typed,
        })
    }

    /// For text that [`Self::spell`] gave.
    pub fn is_pattern(spelt: &str) -> bool {
        spelt == ALL || spelt.contains(['*', '?', '['])
    }
}

impl RegionPattern {
    fn parse(typed: String) -> Result<Self> {
        if typed == ALL {
            return Ok(Self { typed, regex: None });
        }
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-*?[]^".contains(&byte);
        let refusal = || invalid!("{} is not a pattern such as 'eu-*'", quoted(&typed));
        if typed.len() > 64 || !typed.bytes().all(is_allowed) {
            return Err(refusal());
        }
        let expression = typed.replace('?', ".").replace('*', ".*");
        let regex = Some(Regex::new(&format!("^{expression}$")).map_err(|_| refusal())?);
        Ok(Self { typed, regex })
    }

    pub fn is_all(&self) -> bool {
        self.regex.is_none()
    }

    pub fn admits(&self, code: &str) -> bool {
        self.regex.as_ref().is_none_or(|regex| regex.is_match(code))
    }
}

impl Region {
    /// One region, by its code or its name.
    pub fn typed(text: &str) -> Result<Self> {
        match RegionChoice::parse(text)? {
            RegionChoice::Code(code) => Self::parse(&code),
            RegionChoice::Pattern(pattern) => {
                bail!("it takes one region, not {pattern}; give a code or a name")
            }
        }
    }

    /// Such as `Europe (Ireland)`.
    pub fn name_of(code: &str) -> Option<&'static str> {
        known_regions().find_map(|(known, name)| (known == code).then_some(name))
    }

    /// A short name for each region that has one to itself: `ireland`, `n-virginia`.
    pub fn short_names() -> Vec<String> {
        static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
            let places = known_regions().filter_map(|(_, name)| name.split_once('('));
            let names = places.map(|(_, place)| words(place).join("-"));
            let unambiguous = names.filter(|name| regions_called(name).len() == 1);
            unambiguous.sorted().dedup().collect()
        });
        NAMES.clone()
    }
}

/// The codes and names of the regions whose name holds these words, in a row.
fn regions_called(typed: &str) -> Vec<(&'static str, &'static str)> {
    let typed = words(typed).concat();
    let is_called = |(code, name): &(&str, &str)| {
        let words = words(name);
        // An ordinary account cannot reach these, so `ohio` and `germany` never mean them.
        let is_apart = code.contains("-iso") || code.starts_with("eusc-");
        let shortest = if is_apart { words.len() } else { 1 };
        let mut runs = (shortest..=words.len()).flat_map(|length| words.windows(length));
        runs.any(|run| run.concat() == typed)
    };
    known_regions().filter(is_called).collect()
}

/// In the spelling of AWS's list, which has `N. Virginia`, `Sao Paulo` and `Zurich`.
fn words(name: &str) -> Vec<String> {
    let name = name.to_lowercase().replace('ã', "a").replace('ü', "u");
    let words = name.split([' ', '-', '_']).map(fold);
    let as_listed = |word: String| match word.as_str() {
        "north" | "northern" => "n".into(),
        "eu" => "europe".into(),
        _ => word,
    };
    words
        .filter(|word| !word.is_empty())
        .map(as_listed)
        .collect()
}
