//! Subtotals.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::line::{Item, Line};
use super::total::Total;
use crate::error::{Result, bail};
use crate::model::words::choose;

#[derive(Clone, Debug, PartialEq)]
pub enum GroupBy {
    LineField(LineField),
    /// The key of an AWS tag, of a Kubernetes label, or of a table's column.
    Tag(String),
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum LineField {
    Name,
    Kind,
    Namespace,
    Type,
    Family,
    Region,
    Capacity,
    Os,
}

const FIELDS: &[(&str, LineField)] = &[
    ("name", LineField::Name),
    ("kind", LineField::Kind),
    ("namespace", LineField::Namespace),
    ("type", LineField::Type),
    ("instance_type", LineField::Type),
    ("family", LineField::Family),
    ("region", LineField::Region),
    ("capacity", LineField::Capacity),
    ("capacity_type", LineField::Capacity),
    ("os", LineField::Os),
];

pub struct Group {
    /// `None` for the machines that have none.
    pub value: Option<String>,
    pub total: Total,
}

impl GroupBy {
    /// A word that names no field is a tag's key, and so is what follows `tag:` or `label:`.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let key = match text.split_once([':', '=']) {
            Some((prefix, key)) if ["tag", "label"].contains(&&*prefix.to_lowercase()) => key,
            _ if ["tag", "label"].contains(&text) => "",
            _ => match choose("field", text, FIELDS) {
                Ok(field) => return Ok(Self::LineField(field)),
                Err(_) => text,
            },
        };
        if key.is_empty() {
            bail!("it names no key; write it like tag:team, label:app or namespace");
        }
        Ok(Self::Tag(key.into()))
    }

    pub fn field_names<'a>() -> impl Iterator<Item = &'a str> {
        FIELDS.iter().map(|(name, _)| *name)
    }

    pub fn tag(&self) -> Option<&str> {
        match self {
            Self::Tag(key) => Some(key),
            Self::LineField(_) => None,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Tag(key) => key,
            Self::LineField(field) => field.into(),
        }
    }

    pub fn value(&self, item: &Item) -> Option<String> {
        let Self::LineField(field) = self else {
            return item.tag.clone();
        };
        match field {
            LineField::Name => item.full_name(),
            LineField::Kind => Some(item.kind.clone()),
            LineField::Namespace => item.namespace.clone(),
            LineField::Type => item.instance_type.clone(),
            LineField::Family => Some(item.instance_type.as_ref()?.split('.').next()?.into()),
            LineField::Region => Some(item.region.clone()),
            LineField::Capacity => item.capacity.map(|capacity| capacity.to_string()),
            LineField::Os => Some(item.os.to_string()),
        }
    }

    /// The dearest first. A value that is priced in two currencies has a group for each.
    pub fn groups(&self, lines: &[Line]) -> Vec<Group> {
        let mut usual_currencies = BTreeMap::new();
        let mut totals = BTreeMap::<_, Total>::new();
        // The unpriced lines come last, and join their value's first currency.
        for line in lines {
            let value = self.value(&line.item);
            let own = line.priced().map(|price| price.currency);
            let usual = *usual_currencies.entry(value.clone()).or_insert(own);
            totals.entry((value, own.or(usual))).or_default().add(line);
        }
        let group = |((value, _), total)| Group { value, total };
        let mut groups = Vec::from_iter(totals.into_iter().map(group));
        groups.sort_by_key(|group| Reverse(group.total.in_one_currency()));
        groups
    }
}
