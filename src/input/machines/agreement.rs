//! Whether two records of the same machines agree, and joining them if they do.

use super::description::{Tool, may_agree};
use super::lot::{Lot, Machines};
use super::notes::{CAPACITY_ASSUMED, SYSTEM_ASSUMED};
use crate::model::Os;

pub fn all_agree(one: &[Machines], other: &[Machines]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(one, other)| agree(one, other))
}

/// Whether two records differ in nothing that both know and that bears on the price.
fn agree(one: &Machines, other: &Machines) -> bool {
    let types = |it: &Machines| {
        let names = Vec::from_iter(it.lot.named_types().into_iter().cloned());
        (!names.is_empty()).then_some(names)
    };
    let has_same_lot =
        may_agree(&types(one), &types(other)) && may_agree(&one.lot.size(), &other.lot.size());
    let (one, other) = (&one.description, &other.description);
    // Only EC2 itself tells RHEL from Linux, or shows SQL Server.
    let has_same_system = if one.tool == other.tool {
        may_agree(&one.os, &other.os)
    } else {
        may_agree(&one.os.map(Os::is_windows), &other.os.map(Os::is_windows))
    };
    let has_same_terms = has_same_system
        && may_agree(&one.tenancy, &other.tenancy)
        && may_agree(&one.capacity, &other.capacity)
        && may_agree(&one.region, &other.region)
        && one.hours == other.hours
        && (one.tool != other.tool || one.unpriced == other.unpriced);
    // A group's list gives its instances the group's terms, which they need not have.
    has_same_lot && (has_same_terms || other.tool == Tool::GroupListing)
}

/// Fills what a record does not know from another that agrees with it.
pub fn complete(machines: &mut Machines, other: Machines) {
    let is_vague = |it: &Machines| {
        matches!(it.lot, Lot::Unpriced { .. })
            && (it.lot.named_types().is_empty() || it.lot.size().is_none())
    };
    if is_vague(machines) && !is_vague(&other) {
        *machines = other;
        return;
    }
    let (own, other) = (&mut machines.description, other.description);
    if own.os.is_none() && other.os.is_some() {
        own.os = other.os;
        own.notes.retain(|note| !note.is(SYSTEM_ASSUMED));
    }
    if own.capacity.is_none() && other.capacity.is_some() {
        own.capacity = other.capacity;
        own.notes.retain(|note| !note.is(CAPACITY_ASSUMED));
    }
    own.tenancy = own.tenancy.or(other.tenancy);
    own.inherit(&other);
    own.inherit_launch(&other);
}
