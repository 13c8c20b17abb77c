//! The names of instance types, and their architectures.

use super::words::{choose, quoted};
use crate::error::{Result, bail};

/// The only vCPU quota that a new account has.
pub const STANDARD_QUOTA: &str = "standard";
pub const QUOTAS: [&str; 10] = [
    STANDARD_QUOTA,
    "g",
    "p",
    "x",
    "inf",
    "trn",
    "dl",
    "f",
    "hpc",
    "high-memory",
];

/// Whether a type's name, a family or a glob is that of a Mac.
pub fn names_a_mac(name: &str) -> bool {
    name.starts_with("mac")
}

/// `family.size`, in lower-case letters, digits and hyphens; so it is safe in any output.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, derive_more::Display)]
pub struct TypeName(String);

impl TypeName {
    pub fn parse(text: &str) -> Result<Self> {
        let name = text.trim().to_ascii_lowercase();
        let is_part = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
        };
        match name.split_once('.') {
            Some((family, size))
                if name.len() <= 64
                    && name.starts_with(char::is_alphabetic)
                    && is_part(family)
                    && is_part(size) =>
            {
                Ok(Self(name))
            }
            _ => bail!("{} is not an instance type such as m5.large", quoted(text)),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn family(&self) -> &str {
        self.0.split_once('.').map_or("", |(family, _)| family)
    }

    pub fn size(&self) -> &str {
        self.0.split_once('.').map_or("", |(_, size)| size)
    }

    /// Its size in `xlarge`s, for sorting. `metal-24xl` comes right after `24xlarge`.
    pub fn size_rank(&self) -> Option<f64> {
        let times = |number: &str| number.parse::<u32>().ok().map(f64::from);
        match self.size() {
            "nano" => Some(1.0 / 32.0),
            "micro" => Some(1.0 / 16.0),
            "small" => Some(1.0 / 8.0),
            "medium" => Some(1.0 / 4.0),
            "large" => Some(1.0 / 2.0),
            "xlarge" => Some(1.0),
            "metal" => Some(f64::INFINITY),
            size => match size.strip_prefix("metal-") {
                Some(twin) => Some(times(twin.strip_suffix("xl")?)? + 0.5),
                None => times(size.strip_suffix("xlarge")?),
            },
        }
    }

    /// Karpenter's reading of a family: letters, an optional `-6tb`, then digits.
    pub fn category_and_generation(&self) -> Option<(&str, u32)> {
        let is_digit = |c: char| c.is_ascii_digit();
        let family = self.family();
        let (category, rest) = family.split_at(family.find(|c: char| !c.is_alphabetic())?);
        let after_terabytes = rest
            .strip_prefix('-')
            .and_then(|rest| rest.trim_start_matches(is_digit).strip_prefix("tb"));
        let digits = after_terabytes
            .unwrap_or(rest)
            .split(|c| !is_digit(c))
            .next()?;
        Some((category, digits.parse().ok()?))
    }

    pub fn is_metal(&self) -> bool {
        self.size().starts_with("metal")
    }

    /// EC2 does not flag `t1.micro`, and the price list flags nothing, but every T family bursts.
    pub fn is_burstable(&self) -> bool {
        matches!(self.category_and_generation(), Some(("t", _)))
    }
}

/// What a type's processor runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[non_exhaustive]
pub enum Arch {
    /// Intel and AMD; `amd64` to Kubernetes.
    #[strum(serialize = "x86_64")]
    X86_64,
    /// Graviton.
    #[strum(serialize = "arm64")]
    Arm64,
    /// An Intel Mac.
    #[strum(serialize = "x86_64_mac")]
    X86_64Mac,
    /// A Mac with Apple silicon.
    #[strum(serialize = "arm64_mac")]
    Arm64Mac,
}

impl Arch {
    pub(crate) const MACS: [Self; 2] = [Self::X86_64Mac, Self::Arm64Mac];

    pub(crate) fn is_mac(self) -> bool {
        Self::MACS.contains(&self)
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        let spellings = [
            ("amd64", Self::X86_64),
            ("x86_64", Self::X86_64),
            ("arm64", Self::Arm64),
            ("aarch64", Self::Arm64),
            ("x86_64_mac", Self::X86_64Mac),
            ("arm64_mac", Self::Arm64Mac),
        ];
        choose("architecture", text, &spellings)
    }

    /// As AWS and the SQL views spell it.
    pub(crate) fn as_str(self) -> &'static str {
        self.into()
    }
}
