//! A Mac runs no Linux and needs a host of its own, so it is ranked only where it is asked for.

use std::sync::LazyLock;

use crate::model::{Arch, Attribute, names_a_mac};
use crate::request::{Constraint, Origin, Rule, Test};

pub static IS_NO_MAC: LazyLock<Constraint> = LazyLock::new(|| {
    let macs = Arch::MACS.map(|arch| arch.as_str().into());
    Constraint {
        origin: Origin::Rule(Rule::MacsOnRequest),
        test: Test::NoneOf(Attribute::Arch, macs.into()),
    }
});

pub fn is_mac(arch: &str) -> bool {
    Arch::parse(arch).is_ok_and(Arch::is_mac)
}

/// Whether the condition names a Mac's architecture, maker or name. `m*` does not.
pub fn asks_for_one(constraint: &Constraint) -> bool {
    match &constraint.test {
        Test::OneOf(Attribute::Arch, arches) | Test::OneOfUnlessUnsaid(Attribute::Arch, arches) => {
            arches.iter().any(|arch| is_mac(arch))
        }
        Test::OneOf(Attribute::CpuMaker, words) | Test::Matches(Attribute::Processor, words) => {
            words.iter().any(|word| word.starts_with("apple"))
        }
        Test::Include(globs) => globs.iter().any(|glob| names_a_mac(glob)),
        _ => false,
    }
}
