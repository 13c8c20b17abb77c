//! A request's tests as SQL conditions, with every value bound.
//!
//! A condition reads the offers as `o`, and the table of types as `t`. An unknown value makes it NULL,
//! which passes neither the condition nor its negation.

use rusqlite::types::Value;

use crate::error::{Result, bail};
use crate::model::Attribute;
use crate::request::quantity::is_literal;
use crate::request::{Label, LabelTest, Range, Test};

/// Up to this many globs are tested one by one, which is faster than looping over a JSON list.
const PLAIN_GLOBS: usize = 8;

/// Sorts after every character of a name.
const PAST_ASCII: &str = "\x7f";

/// A test without its values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Predicate {
    form: Form,
    is_negated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    AtLeast(Attribute),
    Between(Attribute),
    Has(Attribute),
    Equals(Attribute),
    OneOf(Attribute),
    NoneOf(Attribute),
    Matches(Attribute),
    OneOfUnlessUnsaid(Attribute),
    Accelerator,
    Accelerated,
    FlaggedBurstable,
    BaselineCovers,
    Prefixes(usize),
    Globs(usize),
    GlobList,
    LabelIn(Label),
    LabelBetween(Label),
    LabelExists(Label),
}

/// The values behind the `:v0`, `:v1`, ... of a statement.
#[derive(Default)]
pub struct Values(pub Vec<Value>);

impl Values {
    pub fn push(&mut self, value: impl Into<Value>) {
        self.0.push(value.into());
    }

    pub fn push_list(&mut self, items: &[impl AsRef<str>]) {
        let items: serde_json::Value = items.iter().map(AsRef::as_ref).collect();
        self.push(items.to_string());
    }

    /// SQLite compares integers faster.
    fn push_number(&mut self, number: f64) {
        match number as i64 {
            whole if whole as f64 == number => self.push(whole),
            _ => self.push(number),
        }
    }

    fn push_range(&mut self, range: Range) {
        self.push_number(range.min.unwrap_or(0.0));
        self.push_number(range.max.unwrap_or(i64::MAX as f64));
    }
}

/// Hands out the names of the values, in the order that they were pushed.
#[derive(Default)]
pub struct Placeholders(usize);

impl Placeholders {
    pub fn take(&mut self) -> String {
        self.0 += 1;
        format!(":v{}", self.0 - 1)
    }
}

/// Whether `ranked_price` and every other source of offers carries the attribute.
fn is_carried(attribute: Attribute) -> bool {
    use Attribute::{Arch, Gpus, MemoryBytes, Name, Vcpus};
    matches!(attribute, Vcpus | MemoryBytes | Gpus | Arch | Name)
}

impl Form {
    fn of_globs(globs: &[String], values: &mut Values) -> Self {
        if !(1..=PLAIN_GLOBS).contains(&globs.len()) {
            values.push_list(globs);
            return Self::GlobList;
        }
        let prefixes = globs
            .iter()
            .map(|glob| glob.strip_suffix('*').filter(|prefix| is_literal(prefix)));
        let Some(prefixes) = prefixes.collect::<Option<Vec<&str>>>() else {
            globs.iter().for_each(|glob| values.push(glob.clone()));
            return Self::Globs(globs.len());
        };
        for prefix in prefixes {
            values.push(prefix.to_string());
            values.push([prefix, PAST_ASCII].concat());
        }
        Self::Prefixes(globs.len())
    }

    fn of_label(label: Label, test: &LabelTest, values: &mut Values) -> Self {
        match test {
            LabelTest::In(words) => {
                values.push_list(words);
                Self::LabelIn(label)
            }
            LabelTest::Between(range) => {
                values.push_range(*range);
                Self::LabelBetween(label)
            }
            LabelTest::Exists => Self::LabelExists(label),
        }
    }

    fn attribute(self) -> Option<Attribute> {
        match self {
            Self::AtLeast(attribute)
            | Self::Between(attribute)
            | Self::Has(attribute)
            | Self::Equals(attribute)
            | Self::OneOf(attribute)
            | Self::NoneOf(attribute)
            | Self::Matches(attribute)
            | Self::OneOfUnlessUnsaid(attribute) => Some(attribute),
            _ => None,
        }
    }

    fn column(self) -> String {
        match (self, self.attribute()) {
            (Self::LabelIn(label) | Self::LabelBetween(label) | Self::LabelExists(label), _) => {
                label.0.into()
            }
            (_, Some(attribute)) if is_carried(attribute) => format!("o.{}", attribute.column()),
            (_, Some(attribute)) => format!("t.{}", attribute.column()),
            (_, None) => String::new(),
        }
    }

    /// `{a}` and `{b}` stand for the test's values. A list is bound as one JSON array.
    fn fragment(self) -> &'static str {
        match self {
            Self::AtLeast(_) => "{column} >= {a}",
            Self::Between(_) => "{column} BETWEEN {a} AND {b}",
            Self::Has(_) => "{column} > 0",
            Self::Equals(_) => "{column} = {a}",
            Self::OneOf(_) => "{column} IN (SELECT value FROM json_each({a}))",
            Self::Matches(_) => "EXISTS (SELECT 1 FROM json_each({a}) WHERE {column} GLOB value)",
            Self::NoneOf(_) => "coalesce({column} NOT IN (SELECT value FROM json_each({a})), TRUE)",
            // KIP boots whatever its file lists, so a type from that file passes where it is silent.
            Self::OneOfUnlessUnsaid(_) => {
                "coalesce({column} IN (SELECT value FROM json_each({a})), t.source = 'kip')"
            }
            // By name, by name without its version, or by kind.
            Self::Accelerator => {
                "EXISTS (SELECT 1 FROM json_each({a}) WHERE value IN \
                 (t.accelerator, rtrim(t.accelerator, '0123456789'), t.accelerator_type))"
            }
            // A chip may be known although its count is not.
            Self::Accelerated => "t.accelerator IS NOT NULL OR t.accelerators > 0",
            // t1 bursts, but has no credits, and EC2 does not flag it.
            Self::FlaggedBurstable => "t.burstable AND t.family <> 't1'",
            Self::BaselineCovers => "NOT t.burstable OR coalesce(t.baseline_millicores, 0) >= {a}",
            // For a glob whose only wildcard is a final star, a range is faster than GLOB.
            Self::Prefixes(_) => "o.name BETWEEN {a} AND {b}",
            Self::Globs(_) => "o.name GLOB {a}",
            Self::GlobList => {
                "o.name IN (SELECT n.name FROM json_each({a}) AS g \
                 CROSS JOIN instance_type AS n ON n.name GLOB g.value)"
            }
            Self::LabelIn(_) => {
                "o.name IN (SELECT instance_type FROM karpenter_labels \
                 WHERE CAST({column} AS TEXT) IN (SELECT value FROM json_each({a})))"
            }
            // A label that is no integer fails every comparison.
            Self::LabelBetween(_) => {
                "o.name IN (SELECT instance_type FROM karpenter_labels \
                 WHERE typeof({column}) = 'integer' AND {column} BETWEEN {a} AND {b})"
            }
            Self::LabelExists(_) => {
                "o.name IN (SELECT instance_type FROM karpenter_labels WHERE {column} IS NOT NULL)"
            }
        }
    }

    fn sql(self, placeholders: &mut Placeholders) -> String {
        let mut sql = self.fragment().replace("{column}", &self.column());
        for slot in ["{a}", "{b}"] {
            if sql.contains(slot) {
                sql = sql.replace(slot, &placeholders.take());
            }
        }
        sql
    }
}

impl Predicate {
    /// Adds the test's values to `values`.
    pub fn of(test: &Test, values: &mut Values) -> Result<Self> {
        let mut listing = |form, words: &[String]| {
            values.push_list(words);
            form
        };
        let (form, is_wanted) = match test {
            Test::OneOf(attribute, words) if words.len() == 1 => {
                values.push(words[0].clone());
                (Form::Equals(*attribute), true)
            }
            Test::OneOf(attribute, words) => (listing(Form::OneOf(*attribute), words), true),
            Test::Matches(attribute, globs) => (listing(Form::Matches(*attribute), globs), true),
            Test::NoneOf(attribute, words) => (listing(Form::NoneOf(*attribute), words), true),
            Test::OneOfUnlessUnsaid(attribute, words) => {
                (listing(Form::OneOfUnlessUnsaid(*attribute), words), true)
            }
            Test::Among(names) => (listing(Form::OneOf(Attribute::Name), names), true),
            Test::Accelerator(names) => (listing(Form::Accelerator, names), true),
            Test::Between(
                attribute,
                Range {
                    min: Some(min),
                    max: None,
                },
            ) => {
                values.push_number(*min);
                (Form::AtLeast(*attribute), true)
            }
            Test::Between(attribute, range) => {
                values.push_range(*range);
                (Form::Between(*attribute), true)
            }
            Test::BaselineCovers { millicores } => {
                values.push(*millicores);
                (Form::BaselineCovers, true)
            }
            Test::Has(attribute, is_wanted) => (Form::Has(*attribute), *is_wanted),
            Test::Accelerated(is_wanted) => (Form::Accelerated, *is_wanted),
            Test::FlaggedBurstable(is_wanted) => (Form::FlaggedBurstable, *is_wanted),
            Test::Include(globs) => (Form::of_globs(globs, values), true),
            Test::Exclude(globs) => (Form::of_globs(globs, values), false),
            Test::Label(label, test, is_wanted) => {
                (Form::of_label(*label, test, values), *is_wanted)
            }
            // The user's SQL runs apart, so it cannot reach into our statement.
            Test::Regex(..) | Test::Where(_) => {
                bail!("a condition was not turned into names before the search")
            }
        };
        Ok(Self {
            form,
            is_negated: !is_wanted,
        })
    }

    /// Whether it reads `instance_type AS t`, and not just the offers, `o`.
    pub fn reads_types(self) -> bool {
        match self.form {
            Form::Prefixes(_) | Form::Globs(_) | Form::GlobList => false,
            Form::LabelIn(_) | Form::LabelBetween(_) | Form::LabelExists(_) => false,
            Form::OneOfUnlessUnsaid(_) => true,
            form => !form.attribute().is_some_and(is_carried),
        }
    }

    pub fn sql(self, placeholders: &mut Placeholders) -> String {
        let copies = match self.form {
            Form::Prefixes(count) | Form::Globs(count) => count,
            _ => 1,
        };
        let alternatives: Vec<String> = (0..copies).map(|_| self.form.sql(placeholders)).collect();
        let sql = alternatives.join(" OR ");
        if self.is_negated {
            return format!("NOT ({sql})");
        }
        sql
    }
}
