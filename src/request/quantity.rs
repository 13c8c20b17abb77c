//! Quantities and ranges as people, programs and Kubernetes write them.

use crate::error::{Result, bail, invalid};
use crate::model::decimal::{self, Decimal};
use crate::model::words::quoted;
use crate::model::{GIB, MIB};

/// Inclusive bounds, in the attribute's unit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Range {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Range {
    pub fn at_least(min: f64) -> Self {
        Self {
            min: Some(min),
            max: None,
        }
    }

    pub fn exactly(value: f64) -> Self {
        Self {
            min: Some(value),
            max: Some(value),
        }
    }

    pub fn map(self, convert: impl Fn(f64) -> f64) -> Self {
        Self {
            min: self.min.map(&convert),
            max: self.max.map(&convert),
        }
    }
}

/// A number of zero or more, and the unit written after it.
#[derive(Clone, Copy)]
pub struct Amount<'a> {
    pub number: Decimal,
    pub unit: &'a str,
}

/// Each unit with its worth in the attribute's own. The unit `""` is a bare number.
pub type Units = &'static [(&'static str, f64)];

pub const BARE: Units = &[("", 1.0)];

/// How the amounts of one kind are read.
#[derive(Clone, Copy)]
pub enum Scale {
    Millicores,
    /// `4`, `4GB` and `4GiB` are GiB, as people mean them, while `4G` keeps Kubernetes' meaning.
    MemoryBytes,
    /// As in a manifest, where a bare number is bytes or devices.
    Kubernetes,
    Units(Units),
}

impl<'a> Amount<'a> {
    /// Splits `1.5 GiB`.
    pub fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim();
        let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let number = decimal::parse(digits.trim_end())?;
        Some(Self {
            number,
            unit: &text[digits.len()..],
        })
    }

    fn in_base_unit(self) -> Option<Decimal> {
        const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
        const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
        let position = |suffixes: &[&str]| suffixes.iter().position(|known| *known == self.unit);
        let factor = match position(&BINARY) {
            Some(index) => Decimal::from(1_i64 << (10 * (index + 1))),
            None => match position(&DECIMAL)? as u32 {
                small @ ..3 => Decimal::new(1, 9 - 3 * small),
                large => Decimal::from(1000_i64.pow(large - 3)),
            },
        };
        self.number.checked_mul(factor)
    }

    /// Rounded up, as Kubernetes does.
    fn millicores(self) -> Option<i64> {
        let is_cpu = matches!(self.unit, "" | "m" | "u" | "n" | "k");
        let millicores = decimal::ceiling(self.in_base_unit()?, 1000)?;
        (is_cpu && millicores <= i64::from(u32::MAX)).then_some(millicores)
    }

    fn memory_bytes(self) -> Option<i64> {
        let factor = match self.unit.to_ascii_lowercase().as_str() {
            "" | "gb" | "gib" | "gi" => GIB,
            "mb" | "mib" | "mi" => MIB,
            "tb" | "tib" | "ti" => GIB << 10,
            // To Kubernetes, 512m is half a byte; nobody means that.
            _ if matches!(self.unit, "m" | "u" | "n") => return None,
            _ => return decimal::ceiling(self.in_base_unit()?, 1),
        };
        decimal::ceiling(self.number, factor)
    }

    fn measured_in(self, units: Units) -> Option<f64> {
        let (_, factor) = units
            .iter()
            .find(|(known, _)| known.eq_ignore_ascii_case(self.unit))?;
        // Through millionths, so that 3.1 GHz is 3100 MHz and not a hair more.
        let millionths = decimal::nearest(self.number, 1_000_000)? as f64 * factor;
        Some(millionths.round() / 1e6)
    }
}

impl Scale {
    fn value_of(self, amount: Amount) -> Option<f64> {
        if amount.number < Decimal::ZERO {
            return None;
        }
        let whole = match self {
            Self::Millicores => amount.millicores(),
            Self::MemoryBytes => amount.memory_bytes(),
            Self::Kubernetes => decimal::ceiling(amount.in_base_unit()?, 1),
            Self::Units(units) => return amount.measured_in(units),
        };
        whole.map(|whole| whole as f64)
    }

    fn refusal(self, text: &str) -> crate::Error {
        let expected = match self {
            Self::Millicores => "a CPU quantity such as 2 or 500m".into(),
            Self::MemoryBytes => "a memory size such as 4, 4GiB or 512Mi".into(),
            Self::Kubernetes => "a Kubernetes quantity such as 512Mi or 4Gi".into(),
            Self::Units([_]) => "a number of zero or more".into(),
            Self::Units(units) => {
                let named: Vec<&str> = units[1..].iter().map(|(unit, _)| *unit).collect();
                format!("a number, bare or in {}", named.join(" or "))
            }
        };
        invalid!("{} is not {expected}", quoted(text))
    }

    pub fn parse(self, text: &str) -> Result<f64> {
        let value = Amount::parse(text).and_then(|amount| self.value_of(amount));
        value.ok_or_else(|| self.refusal(text))
    }

    /// `N` (at least N, or just N if `is_exact`), `N..M`, `N..` or `..M`.
    pub fn range(self, text: &str, is_exact: bool) -> Result<Range> {
        if let Some((min, max)) = text.split_once("..") {
            return self.bounds(text, min, max);
        }
        if let Some((low, high)) = text.split_once('-')
            && self.parse(low).is_ok()
            && self.parse(high).is_ok()
        {
            bail!("write a range with two dots; did you mean '{low}..{high}'?");
        }
        let min = Some(self.parse(text)?);
        let max = min.filter(|_| is_exact);
        Ok(Range { min, max })
    }

    fn bounds(self, whole: &str, min: &str, max: &str) -> Result<Range> {
        if max.starts_with('.') {
            bail!(
                "{} is ambiguous; write two dots, and 0.5 for a half",
                quoted(whole)
            );
        }
        let bound = |text: &str| match text.trim() {
            "" => Ok(None),
            _ => self.parse(text).map(Some),
        };
        match (bound(min)?, bound(max)?) {
            (None, None) => bail!("a range needs a bound, as in 2..8, 2.. or ..8"),
            (Some(min), Some(max)) if min > max => {
                bail!("the range {} runs backwards", quoted(whole))
            }
            (min, max) => Ok(Range { min, max }),
        }
    }
}

pub fn millicores(text: &str) -> Result<i64> {
    Ok(Scale::Millicores.parse(text)? as i64)
}

pub fn manifest_bytes(text: &str) -> Result<i64> {
    Ok(Scale::Kubernetes.parse(text)? as i64)
}

pub fn memory_bytes(text: &str) -> Result<i64> {
    Ok(Scale::MemoryBytes.parse(text)? as i64)
}

pub fn number(text: &str) -> Result<f64> {
    Scale::Units(BARE).parse(text)
}

/// A pattern on a whole type name, in the form that SQLite's GLOB takes.
pub fn glob(text: &str) -> Result<String> {
    let pattern = text.trim().to_ascii_lowercase();
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b".-*?[]^".contains(&byte);
    let is_balanced = pattern.matches('[').count() == pattern.matches(']').count();
    if !(1..=64).contains(&pattern.len()) || !pattern.bytes().all(is_allowed) || !is_balanced {
        bail!(
            "{} is not a type name or a pattern such as c5* or *.xlarge",
            quoted(text)
        );
    }
    Ok(pattern)
}

pub fn is_literal(glob: &str) -> bool {
    !glob.contains(['*', '?', '['])
}
