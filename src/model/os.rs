//! Operating systems, and what each of AWS's sources calls them.

use serde::Serialize;
use strum::{Display, IntoStaticStr, VariantArray};

use super::words::choose_variant;
use crate::error::Result;

/// The operating system, whose licence is part of the price.
// The discriminants are the ids of the `os` table.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    IntoStaticStr,
    Serialize,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Os {
    /// Linux with no licence fee.
    #[default]
    Linux = 1,
    /// Windows Server, licence included.
    Windows = 2,
    /// Red Hat Enterprise Linux.
    Rhel = 3,
    /// SUSE Linux Enterprise Server.
    Suse = 4,
    /// Red Hat Enterprise Linux with High Availability.
    RhelHa = 5,
    /// Ubuntu Pro.
    UbuntuPro = 6,
    /// Linux, with SQL Server Web.
    LinuxSqlWeb = 7,
    /// Linux, with SQL Server Standard.
    LinuxSqlStd = 8,
    /// Linux, with SQL Server Enterprise.
    LinuxSqlEnt = 9,
    /// Windows Server, with SQL Server Web.
    WindowsSqlWeb = 10,
    /// Windows Server, with SQL Server Standard.
    WindowsSqlStd = 11,
    /// Windows Server, with SQL Server Enterprise.
    WindowsSqlEnt = 12,
    /// RHEL, with SQL Server Web.
    RhelSqlWeb = 13,
    /// RHEL, with SQL Server Standard.
    RhelSqlStd = 14,
    /// RHEL, with SQL Server Enterprise.
    RhelSqlEnt = 15,
    /// RHEL with High Availability, with SQL Server Web.
    RhelHaSqlWeb = 16,
    /// RHEL with High Availability, with SQL Server Standard.
    RhelHaSqlStd = 17,
    /// RHEL with High Availability, with SQL Server Enterprise.
    RhelHaSqlEnt = 18,
}

const RHEL_HA: &str = "Red Hat Enterprise Linux with HA";
const NO_SOFTWARE: &str = "NA";

/// In the order of [`Os`], the price list's description, `operatingSystem`, `preInstalledSw` and
/// `operation`. AWS has published no operation for one of them.
#[rustfmt::skip]
const IN_PRICE_LIST: [(&str, &str, &str, Option<&str>); 18] = [
    ("Linux", "Linux", NO_SOFTWARE, Some("RunInstances")),
    ("Windows", "Windows", NO_SOFTWARE, Some("RunInstances:0002")),
    ("RHEL", "RHEL", NO_SOFTWARE, Some("RunInstances:0010")),
    ("SUSE", "SUSE", NO_SOFTWARE, Some("RunInstances:000g")),
    ("RHEL with HA", RHEL_HA, NO_SOFTWARE, Some("RunInstances:1010")),
    ("Ubuntu Pro", "Ubuntu Pro", NO_SOFTWARE, Some("RunInstances:0g00")),
    ("Linux with SQL Web", "Linux", "SQL Web", Some("RunInstances:0200")),
    ("Linux with SQL Std", "Linux", "SQL Std", Some("RunInstances:0004")),
    ("Linux with SQL Ent", "Linux", "SQL Ent", Some("RunInstances:0100")),
    ("Windows with SQL Web", "Windows", "SQL Web", Some("RunInstances:0202")),
    ("Windows with SQL Std", "Windows", "SQL Std", Some("RunInstances:0006")),
    ("Windows with SQL Ent", "Windows", "SQL Ent", Some("RunInstances:0102")),
    ("RHEL with SQL Web", "RHEL", "SQL Web", Some("RunInstances:0210")),
    ("RHEL with SQL Std", "RHEL", "SQL Std", Some("RunInstances:0014")),
    ("RHEL with SQL Ent", "RHEL", "SQL Ent", Some("RunInstances:0110")),
    ("RHEL with HA and SQL Web", RHEL_HA, "SQL Web", None),
    ("RHEL with HA and SQL Std", RHEL_HA, "SQL Std", Some("RunInstances:1014")),
    ("RHEL with HA and SQL Ent", RHEL_HA, "SQL Ent", Some("RunInstances:1110")),
];

impl Os {
    /// Takes our names, the price list's, the spot history's and the spot feed's.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let text = text.trim().trim_end_matches(" (Amazon VPC)");
        let is_text = |name: &str| name.eq_ignore_ascii_case(text);
        match Self::find(|os| os.spot_name().is_some_and(is_text) || is_text(os.price_list_name()))
        {
            Some(os) => Ok(os),
            None if text == "mswin" => Ok(Self::Windows),
            None => choose_variant("operating system", text),
        }
    }

    /// The operation is what decides a SKU's system. Some SKUs that are named Windows cost what
    /// Linux does, and differ from the real one in little else.
    pub(crate) fn of_operation(operation: &str) -> Option<Self> {
        Self::find(|os| {
            let (.., own) = IN_PRICE_LIST[os as usize - 1];
            own.is_some_and(|own| own.eq_ignore_ascii_case(operation))
        })
    }

    /// Older price lists have no field for the software, so it may be empty.
    pub(crate) fn with_software(system: &str, software: &str) -> Option<Self> {
        Self::find(|os| {
            let (own_system, own_software) = os.system_and_software();
            let has_software = own_software.eq_ignore_ascii_case(software)
                || software.is_empty() && own_software == NO_SOFTWARE;
            has_software && own_system.eq_ignore_ascii_case(system)
        })
    }

    fn find(is_wanted: impl Fn(Self) -> bool) -> Option<Self> {
        Self::VARIANTS.iter().copied().find(|os| is_wanted(*os))
    }

    pub(crate) fn as_str(self) -> &'static str {
        self.into()
    }

    pub(crate) fn is_windows(self) -> bool {
        self.as_str().starts_with("windows")
    }

    pub(crate) fn has_sql_server(self) -> bool {
        self.as_str().contains("-sql-")
    }

    pub(crate) fn system_and_software(self) -> (&'static str, &'static str) {
        let (_, system, software, _) = IN_PRICE_LIST[self as usize - 1];
        (system, software)
    }

    /// As the price list's descriptions put it.
    pub(crate) fn price_list_name(self) -> &'static str {
        IN_PRICE_LIST[self as usize - 1].0
    }

    /// `None` for a system that the spot history and the feeds do not list.
    pub(crate) fn spot_name(self) -> Option<&'static str> {
        match self {
            Self::Linux => Some("Linux/UNIX"),
            Self::Windows => Some("Windows"),
            Self::Rhel => Some("Red Hat Enterprise Linux"),
            Self::Suse => Some("SUSE Linux"),
            _ => None,
        }
    }
}
