//! What a document asks for, in a few words.

use itertools::Itertools;

use crate::model::{Attribute, Capacity, GIB, Resource};
use crate::output::figure;
use crate::output::numbers::UNKNOWN;
use crate::request::{
    Conditions, Constraint, LabelTest, Need, Origin, Quantifier, Range, Rule, Test,
};

/// More values of one list than this are counted.
const NAMED_VALUES: usize = 3;

/// Such as `0.2 CPU, 0.12Gi, arch arm64`. Settings are left out, as all requests share them.
pub fn of(need: &Need) -> String {
    let mut parts = of_conditions(&need.common);
    let terms = need.alternatives.iter().map(of_conditions);
    let terms = Vec::from_iter(terms.map(|parts| parts.join(" and ")));
    if terms.iter().all(|term| !term.is_empty()) && !terms.is_empty() {
        parts.push(terms.join(" or "));
    }
    match parts.as_slice() {
        [] if need.takes_default_type => "no resources".into(),
        [] => UNKNOWN.into(),
        parts => parts.join(", "),
    }
}

pub fn gib(bytes: f64) -> String {
    let hundredths = (bytes / GIB as f64 * 100.0).round();
    format!("{} GiB", figure(hundredths / 100.0))
}

fn is_stated(origin: &Origin) -> bool {
    use Rule::*;
    match origin {
        Origin::Field { .. } | Origin::Resource { .. } => true,
        Origin::Rule(rule) => matches!(rule, GroupTypes | GroupZones | TypeAnnotation | LimitRange),
        _ => false,
    }
}

/// Many charts allow both architectures, which is not worth a word.
fn narrows(test: &Test) -> bool {
    match test {
        Test::OneOfUnlessUnsaid(Attribute::Arch, arches) => arches.len() == 1,
        Test::NoneOf(_, words) | Test::Exclude(words) => !words.is_empty(),
        _ => true,
    }
}

fn of_conditions(conditions: &Conditions) -> Vec<String> {
    let all = conditions.constraints.iter();
    let stated = all.filter(|it| is_stated(&it.origin) && narrows(&it.test));
    let resources_first = stated.sorted_by_key(|it| !matches!(it.origin, Origin::Resource { .. }));
    let mut parts = Vec::from_iter(resources_first.map(of_constraint).dedup());
    for rule in conditions.zones.iter().filter(|it| is_stated(&it.origin)) {
        let is_wanted = rule.quantifier != Quantifier::NoneOf;
        parts.push(negated(is_wanted, listed(&rule.names, "zones")));
    }
    let mut capacities = conditions.capacities.iter();
    if capacities.any(|rule| !rule.origin.is_setting() && rule.allowed == [Capacity::Spot]) {
        parts.push(Capacity::Spot.to_string());
    }
    parts
}

fn of_constraint(Constraint { origin, test }: &Constraint) -> String {
    if let Origin::Resource { name, amount } = origin {
        return match name.as_str() {
            name if name == Resource::Cpu.name() => format!("{amount} CPU"),
            name if name == Resource::Memory.name() => amount.clone(),
            name => format!("{name} {amount}"),
        };
    }
    let name = test.attribute().map_or("", |it| it.as_shown().column());
    let text = match test {
        Test::Between(Attribute::MemoryBytes, bytes) => bounds(bytes, gib),
        Test::Between(_, range) => format!("{name} {}", bounds(range, figure)),
        Test::OneOf(_, words) | Test::OneOfUnlessUnsaid(_, words) | Test::Matches(_, words) => {
            format!("{name} {}", listed(words, "values"))
        }
        Test::NoneOf(_, words) => format!("{name} not {}", listed(words, "values")),
        Test::Has(..) | Test::Accelerated(_) | Test::FlaggedBurstable(_) => name.into(),
        Test::Include(names) | Test::Among(names) | Test::Exclude(names) => listed(names, "types"),
        Test::Label(label, test, is_wanted) => {
            let values = match test {
                LabelTest::In(words) => listed(words, "values"),
                LabelTest::Between(range) => bounds(range, figure),
                LabelTest::Exists => "set".into(),
            };
            return format!("{} {}", label.0, negated(*is_wanted, values));
        }
        _ => origin.to_string(),
    };
    negated(!test.is_negated(), text)
}

fn negated(is_wanted: bool, text: String) -> String {
    if is_wanted {
        text
    } else {
        format!("not {text}")
    }
}

fn listed(words: &[String], plural: &str) -> String {
    match words.len() {
        1..=NAMED_VALUES => words.join("/"),
        many => format!("{many} {plural}"),
    }
}

fn bounds(range: &Range, word: fn(f64) -> String) -> String {
    match (range.min.map(word), range.max.map(word)) {
        (Some(min), Some(max)) if min == max => min,
        (Some(min), Some(max)) => format!("{min}..{max}"),
        (Some(min), None) => format!(">={min}"),
        (None, Some(max)) => format!("<={max}"),
        (None, None) => "any".into(),
    }
}
