//! How the price list tells systems apart. The operation code decides, because some SKUs that are
//! named Windows cost what Linux does, and differ from the real one in little else.

use strum::VariantArray;

use super::market::Os;

const RHEL_HA: &str = "Red Hat Enterprise Linux with HA";
pub const NO_SOFTWARE: &str = "NA";

pub struct Licence {
    pub system: &'static str,
    pub software: &'static str,
    /// `None` where AWS has published no code, so that no SKU with a code counts.
    operation: Option<&'static str>,
}

impl Licence {
    pub fn of(os: Os) -> Self {
        let sold = |system, software, operation| Self {
            system,
            software,
            operation,
        };
        match os {
            Os::Linux => sold("Linux", NO_SOFTWARE, Some("RunInstances")),
            Os::Windows => sold("Windows", NO_SOFTWARE, Some("RunInstances:0002")),
            Os::Rhel => sold("RHEL", NO_SOFTWARE, Some("RunInstances:0010")),
            Os::Suse => sold("SUSE", NO_SOFTWARE, Some("RunInstances:000g")),
            Os::RhelHa => sold(RHEL_HA, NO_SOFTWARE, Some("RunInstances:1010")),
            Os::UbuntuPro => sold("Ubuntu Pro", NO_SOFTWARE, Some("RunInstances:0g00")),
            Os::LinuxSqlWeb => sold("Linux", "SQL Web", Some("RunInstances:0200")),
            Os::LinuxSqlStd => sold("Linux", "SQL Std", Some("RunInstances:0004")),
            Os::LinuxSqlEnt => sold("Linux", "SQL Ent", Some("RunInstances:0100")),
            Os::WindowsSqlWeb => sold("Windows", "SQL Web", Some("RunInstances:0202")),
            Os::WindowsSqlStd => sold("Windows", "SQL Std", Some("RunInstances:0006")),
            Os::WindowsSqlEnt => sold("Windows", "SQL Ent", Some("RunInstances:0102")),
            Os::RhelSqlWeb => sold("RHEL", "SQL Web", Some("RunInstances:0210")),
            Os::RhelSqlStd => sold("RHEL", "SQL Std", Some("RunInstances:0014")),
            Os::RhelSqlEnt => sold("RHEL", "SQL Ent", Some("RunInstances:0110")),
            Os::RhelHaSqlWeb => sold(RHEL_HA, "SQL Web", None),
            Os::RhelHaSqlStd => sold(RHEL_HA, "SQL Std", Some("RunInstances:1014")),
            Os::RhelHaSqlEnt => sold(RHEL_HA, "SQL Ent", Some("RunInstances:1110")),
        }
    }
}

pub fn os_of_operation(operation: &str) -> Option<Os> {
    find(|licence| {
        licence
            .operation
            .is_some_and(|it| it.eq_ignore_ascii_case(operation))
    })
}

/// Older lists have no field for the software.
pub fn os_named(system: &str, software: &str) -> Option<Os> {
    let software = if software.is_empty() {
        NO_SOFTWARE
    } else {
        software
    };
    find(|it| it.system.eq_ignore_ascii_case(system) && it.software.eq_ignore_ascii_case(software))
}

fn find(is_it: impl Fn(Licence) -> bool) -> Option<Os> {
    Os::VARIANTS
        .iter()
        .copied()
        .find(|os| is_it(Licence::of(*os)))
}
