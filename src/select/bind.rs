//! Holds a request's names against the catalog: types, values, zones, and the user's own SQL.

use std::collections::BTreeSet;

use super::implied;
use super::notes::*;
use super::scope::{self, ZoneLookup};
use crate::catalog::Store;
use crate::catalog::places::ALL;
use crate::error::{At, Error, Result, bail, invalid};
use crate::limits::CONDITIONS;
use crate::model::note::{Note, flag};
use crate::model::words::{Notes, closest, did_you_mean, fold, quoted, unknown};
use crate::model::{Attribute, Place, ZoneRef};
use crate::request::quantity::is_literal;
use crate::request::{
    Constraint, Label, LabelTest, MatchKey, Need, Origin, PlaceRule, Quantifier, Request, Test,
};

/// More unknown names than this in one list say nothing new.
const REPORTED_NAMES: usize = 5;

/// A request that the catalog can answer.
pub struct Bound {
    pub request: Request,
    pub notes: Notes<Note>,
}

pub fn bind(store: &Store, mut request: Request) -> Result<Bound> {
    let notes = Notes::default();
    let mut binder = Binder { store, notes };
    let checked = binder.request(&mut request);
    checked.map_err(|error| request.blame(error))?;
    let notes = binder.notes;
    Ok(Bound { request, notes })
}

/// The error for a filter that reads what the catalog does not hold.
pub fn lacking(store: &Store, origin: &Origin, attribute: Attribute) -> Result<Error> {
    Ok(origin.blame(invalid!("it {}", lack_of_data(store, attribute)?)))
}

/// The end of a sentence about a condition on an attribute that no type has.
pub fn lack_of_data(store: &Store, attribute: Attribute) -> Result<String> {
    let lack = if store.is_kip_only()? {
        "a KIP file lacks; use a full catalog for it"
    } else {
        "this catalog lacks; `ec2db update` loads it"
    };
    Ok(format!(
        "needs each type's {}, which {lack}",
        attribute.meaning()
    ))
}

/// A card's name without the words that EC2 and the shops disagree on.
fn card_name(model: &str) -> String {
    const OPTIONAL: &[&str] = &["nvidia", "amd", "tesla", "server", "blackwell", "edition"];
    let words = model
        .split(['-', '_'])
        .filter(|word| !OPTIONAL.contains(word));
    words.map(fold).collect()
}

/// The values of the `accelerator` filter: kinds of chip, and their names with or without a number.
pub fn accelerator_words(store: &Store) -> Result<Vec<String>> {
    let mut words = BTreeSet::from_iter(store.words(Attribute::AcceleratorType)?.to_vec());
    for name in store.words(Attribute::Accelerator)?.iter() {
        words.extend([name.clone(), name.trim_end_matches(char::is_numeric).into()]);
    }
    Ok(Vec::from_iter(words))
}

struct Binder<'a> {
    store: &'a Store,
    notes: Notes<Note>,
}

impl Binder<'_> {
    fn request(&mut self, request: &mut Request) -> Result<()> {
        if request.need.constraints().count() > CONDITIONS {
            bail!("the request has more conditions than the limit of {CONDITIONS}");
        }
        self.notes.extend(request.notes.drain(..));
        for conditions in request.need.all_conditions_mut() {
            for constraint in &mut conditions.constraints {
                self.constraint(constraint)?;
            }
        }
        let named = request.need.named_types.iter();
        self.report_unknown(named.map(|it| (&it.origin, it.name.as_str())))?;
        if request.need.default_type.is_some() {
            let origin = Origin::field(flag("default-type"), "");
            let name = implied::default_type(&request.need);
            self.report_unknown(name.map(|name| (&origin, name)).into_iter())?;
        }
        self.settings(request)?;
        self.regions(&mut request.need);
        self.zones(&mut request.need)
    }

    fn constraint(&mut self, Constraint { origin, test }: &mut Constraint) -> Result<()> {
        if let Test::OneOf(Attribute::GpuModel, models) = test {
            self.spell_as_ec2(models)?;
        }
        match &*test {
            Test::Where(sql) => *test = Test::Among(self.store.types_where(sql)?),
            Test::Regex(regex, is_wanted) => {
                let mut names = self.store.words(Attribute::Name)?.to_vec();
                names.retain(|name| regex.is_match(name) == *is_wanted);
                *test = Test::Among(names);
            }
            Test::Label(label, LabelTest::In(values), _) => {
                self.label_values(origin, *label, values)?
            }
            _ if !origin.is_setting() => {}
            Test::Include(globs) => self.included(origin, globs)?,
            Test::Exclude(globs) => {
                let names = globs.iter().filter(|glob| is_literal(glob));
                self.report_unknown(names.map(|name| (&*origin, name.as_str())))?;
            }
            // These have a fixed list of values, which the filter has checked.
            Test::OneOf(Attribute::Arch | Attribute::Quota, _) => {}
            Test::OneOf(attribute, values) => {
                self.values(origin, *attribute, values, &self.store.words(*attribute)?)?
            }
            Test::Matches(attribute, globs) => self.globs(origin, *attribute, globs)?,
            Test::Accelerator(values) => {
                let known = accelerator_words(self.store)?;
                self.values(origin, Attribute::Accelerator, values, &known)?;
            }
            _ => {}
        }
        Ok(())
    }

    fn spell_as_ec2(&self, models: &mut [String]) -> Result<()> {
        let known = self.store.words(Attribute::GpuModel)?;
        for model in models.iter_mut().filter(|model| !known.contains(model)) {
            let name = card_name(model);
            if let Some(same) = known.iter().find(|known| card_name(known) == name) {
                model.clone_from(same);
            }
        }
        Ok(())
    }

    fn values(
        &self,
        origin: &Origin,
        attribute: Attribute,
        values: &[String],
        known: &[String],
    ) -> Result<()> {
        let Some(value) = values.iter().find(|value| !known.contains(value)) else {
            return Ok(());
        };
        if known.is_empty() {
            return Err(lacking(self.store, origin, attribute)?);
        }
        let known = known.iter().map(String::as_str);
        Err(origin.blame(unknown(attribute.meaning(), value, known)))
    }

    fn globs(&self, origin: &Origin, attribute: Attribute, globs: &[String]) -> Result<()> {
        for glob in globs {
            let test = Test::Matches(attribute, vec![glob.clone()]);
            if !self.store.any_type(&[&test])? {
                let known = self.store.words(attribute)?;
                return self.values(origin, attribute, std::slice::from_ref(glob), &known);
            }
        }
        Ok(())
    }

    fn label_values(&mut self, origin: &Origin, label: Label, values: &[String]) -> Result<()> {
        let known = self.store.label_values(label)?;
        let unknown = values
            .iter()
            .filter(|value| !known.is_empty() && !known.contains(value));
        for value in unknown.take(REPORTED_NAMES) {
            let is_number = value.parse::<u32>().is_ok();
            let meant = closest(value, known.iter().map(String::as_str)).filter(|_| !is_number);
            let (origin, text, advice) = (origin.name(), quoted(value), did_you_mean(meant));
            let message = format!("{origin}: no type in the catalog has the value {text}{advice}");
            self.notes
                .add(UNKNOWN_LABEL_VALUE.note(message).about([value]));
        }
        Ok(())
    }

    /// A list of nothing but unknown names is a mistake, not an empty answer.
    fn included(&self, origin: &Origin, globs: &[String]) -> Result<()> {
        for glob in globs {
            if !is_literal(glob) || self.store.find_type(glob)?.is_some() {
                return Ok(());
            }
        }
        let Some(name) = globs.first() else {
            return Ok(());
        };
        let advice = did_you_mean(self.likely_meant(origin, name)?);
        Err(origin.blame(invalid!("unknown instance type {}{advice}", quoted(name))))
    }

    fn likely_meant(&self, origin: &Origin, name: &str) -> Result<Option<String>> {
        let family = format!("{name}.");
        let takes_globs = origin.is_setting();
        Ok(match self.store.type_likely_meant(name)? {
            Some(size) if takes_globs && size.starts_with(&family) => Some(family + "*"),
            meant => meant,
        })
    }

    fn report_unknown<'n>(
        &mut self,
        names: impl Iterator<Item = (&'n Origin, &'n str)>,
    ) -> Result<()> {
        let mut reported = 0;
        for (origin, name) in names {
            if self.store.find_type(name)?.is_some() {
                continue;
            }
            reported += 1;
            let mut message = format!("{}: unknown instance type {}", origin.name(), quoted(name));
            // Finding the nearest name is slow, and so many unknown names are hardly typos.
            if reported <= REPORTED_NAMES {
                message += &did_you_mean(self.likely_meant(origin, name)?);
            }
            self.notes
                .add(UNKNOWN_NAMED_TYPE.note(message).about([name]));
        }
        Ok(())
    }

    /// The settings that name types without being conditions on them.
    fn settings(&mut self, request: &Request) -> Result<()> {
        let (need, pricing, listing) = (&request.need, &request.pricing, &request.listing);
        let pools = need.unavailable.iter().map(|it| ("unavailable", &it.glob));
        let discounts = pricing.discounts.iter().map(|it| ("discount", &it.glob));
        for (setting, glob) in pools.chain(discounts) {
            if is_literal(glob) {
                self.store.known_type(glob).at_setting(setting)?;
            } else if !self.store.any_type(&[&Test::Include(vec![glob.clone()])])? {
                let message = format!("{}: '{glob}' matches no instance type", flag(setting));
                self.notes.add(UNMATCHED_GLOB.note(message).about([glob]));
            }
        }
        for zone in need.unavailable.iter().flat_map(|pool| &pool.zone) {
            let region = scope::locate(self.store, zone)?.into_region(zone);
            region.at_setting("unavailable")?;
        }
        if listing.sort.key == MatchKey::CostPerScore.into() && listing.scores.is_none() {
            return Err(invalid!("cost-per-score needs scores")
                .advising("give {scores}")
                .at_setting("sort"));
        }
        let replaced = pricing.replace.as_ref().map(|node| &node.instance_type);
        for (setting, name) in [
            ("why", listing.why.as_ref()),
            ("replace", replaced),
            ("like", need.like.as_ref()),
        ] {
            if let Some(name) = name {
                self.store.known_type(name).at_setting(setting)?;
            }
        }
        Ok(())
    }

    /// A region that is set stands in for a template's `$AWS_REGION`.
    fn regions(&mut self, need: &mut Need) {
        if need.regions.is_empty() {
            return;
        }
        for conditions in need.all_conditions_mut() {
            let placeholders = conditions.regions.extract_if(.., |rule| {
                rule.quantifier != Quantifier::NoneOf
                    && rule.names.iter().all(|name| Place::parse(name).is_err())
            });
            for PlaceRule { origin, .. } in placeholders {
                let region = flag("region");
                let message = format!("{origin} is no region code, so {region} stands in for it");
                self.notes.add(REGION_PLACEHOLDER.note(message));
            }
        }
    }

    /// Leaves out a document's zones that cannot be checked, if others can.
    fn zones(&mut self, need: &mut Need) -> Result<()> {
        let mut has_known_zone = false;
        let mut unknown = Vec::new();
        for rule in need.zone_rules() {
            for name in rule.names.iter().filter(|name| *name != ALL) {
                match scope::locate_offerings(self.store, name)? {
                    ZoneLookup::Found(_) if rule.quantifier == Quantifier::NoneOf => {}
                    ZoneLookup::Found(region) => {
                        has_known_zone = true;
                        if region.zone(name).is_some_and(|zone| !zone.is_available) {
                            let message = format!("zone {name} was not available when last loaded");
                            self.notes.add(UNAVAILABLE_ZONE.note(message).about([name]));
                        }
                    }
                    _ if rule.origin.is_setting() => {}
                    lookup => unknown.push((name.clone(), lookup)),
                }
            }
        }
        let rules = need.all_conditions_mut().flat_map(|it| &mut it.zones);
        for rule in rules.filter(|rule| !rule.origin.is_setting()) {
            let is_wanted = rule.quantifier != Quantifier::NoneOf;
            for (zone, lookup) in &unknown {
                if rule.names.contains(zone) && (has_known_zone || !is_wanted) {
                    rule.names.retain(|name| name != zone);
                    self.notes.add(unknown_zone(rule, zone, lookup));
                }
            }
        }
        Ok(())
    }
}

fn unknown_zone(rule: &PlaceRule, zone: &str, lookup: &ZoneLookup) -> Note {
    let advice = match (ZoneRef::parse(zone).ok().and_then(|it| it.region()), lookup) {
        (Some(region), _) => {
            format!("; `ec2db update --region {region}` loads its offerings, with credentials")
        }
        (None, ZoneLookup::Unknown { known }) => {
            did_you_mean(closest(zone, known.iter().map(String::as_str)))
        }
        (None, _) => String::new(),
    };
    let (origin, text) = (rule.origin.name(), quoted(zone));
    let message = format!("{origin}: zone {text} is left out, as the catalog lacks it{advice}");
    match rule.quantifier {
        Quantifier::NoneOf => UNKNOWN_EXCLUDED_ZONE.note(message).about([zone]),
        Quantifier::Every | Quantifier::Any => UNKNOWN_ZONE.note(message).about([zone]),
    }
}
