//! A request's tests as SQL conditions, with every value bound.
//!
//! A condition reads the offers as `o`, and the table of types as `t`. An unknown value makes it NULL,
//! which passes neither the condition nor its negation.

use rusqlite::types::Value;

use crate::error::{Result, bail};
use crate::model::Attribute;
use crate::request::quantity::is_literal;
use crate::request::{LabelTest, Range, Test};

/// Up to this many globs are tested one by one, which is faster than looping over a JSON list.
const PLAIN_GLOBS: usize = 8;

/// Sorts after every character of a name.
const PAST_ASCII: &str = "\x7f";

/// A test without its values, for each of which `{}` stands. A list is bound as one JSON array.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Predicate {
    fragment: &'static str,
    /// What `{column}` stands for: a table's alias with its dot, and a name.
    column: (&'static str, &'static str),
    /// So many copies of the fragment are joined with OR, each with its own values.
    copies: usize,
    is_negated: bool,
    /// It reads `instance_type AS t`, and not just the offers, `o`.
    pub reads_types: bool,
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

impl Predicate {
    /// Adds the test's values to `values`.
    pub fn of(test: &Test, values: &mut Values) -> Result<Self> {
        let mut copies = 1;
        let fragment = match test {
            Test::OneOf(_, words) if words.len() == 1 => {
                values.push(words[0].clone());
                "{column} = {}"
            }
            Test::OneOf(_, words) | Test::Among(words) => {
                values.push_list(words);
                "{column} IN (SELECT value FROM json_each({}))"
            }
            Test::Matches(_, globs) => {
                values.push_list(globs);
                "EXISTS (SELECT 1 FROM json_each({}) WHERE {column} GLOB value)"
            }
            Test::NoneOf(_, words) => {
                values.push_list(words);
                "coalesce({column} NOT IN (SELECT value FROM json_each({})), TRUE)"
            }
            // KIP boots whatever its file lists, so a type from that file passes where it is silent.
            Test::OneOfUnlessUnsaid(_, words) => {
                values.push_list(words);
                "coalesce({column} IN (SELECT value FROM json_each({})), t.source = 'kip')"
            }
            // By name, by name without its version, or by kind.
            Test::Accelerator(names) => {
                values.push_list(names);
                "EXISTS (SELECT 1 FROM json_each({}) WHERE value IN \
                 (t.accelerator, rtrim(t.accelerator, '0123456789'), t.accelerator_type))"
            }
            Test::Between(_, range) if range.max.is_none() => {
                values.push_number(range.min.unwrap_or(0.0));
                "{column} >= {}"
            }
            Test::Between(_, range) => {
                values.push_range(*range);
                "{column} BETWEEN {} AND {}"
            }
            Test::BaselineCovers { millicores } => {
                values.push(*millicores);
                "NOT t.burstable OR coalesce(t.baseline_millicores, 0) >= {}"
            }
            Test::Has(..) => "{column} > 0",
            // A chip may be known although its count is not.
            Test::Accelerated(_) => "t.accelerator IS NOT NULL OR t.accelerators > 0",
            // t1 bursts, but has no credits, and EC2 does not flag it.
            Test::FlaggedBurstable(_) => "t.burstable AND t.family <> 't1'",
            Test::Include(globs) | Test::Exclude(globs) => {
                if (1..=PLAIN_GLOBS).contains(&globs.len()) {
                    copies = globs.len();
                    one_glob(globs, values)
                } else {
                    values.push_list(globs);
                    "o.name IN (SELECT n.name FROM json_each({}) AS g \
                     CROSS JOIN instance_type AS n ON n.name GLOB g.value)"
                }
            }
            Test::Label(_, LabelTest::In(words), _) => {
                values.push_list(words);
                "o.name IN (SELECT instance_type FROM karpenter_labels \
                 WHERE CAST({column} AS TEXT) IN (SELECT value FROM json_each({})))"
            }
            // A label that is no integer fails every comparison.
            Test::Label(_, LabelTest::Between(range), _) => {
                values.push_range(*range);
                "o.name IN (SELECT instance_type FROM karpenter_labels \
                 WHERE typeof({column}) = 'integer' AND {column} BETWEEN {} AND {})"
            }
            Test::Label(_, LabelTest::Exists, _) => {
                "o.name IN (SELECT instance_type FROM karpenter_labels WHERE {column} IS NOT NULL)"
            }
            // The user's SQL runs apart, so it cannot reach into our statement.
            Test::Regex(..) | Test::Where(_) => {
                bail!("a condition was not turned into names before the search")
            }
        };
        let column = column(test);
        Ok(Self {
            fragment,
            column,
            reads_types: column.0 == "t." || matches!(test, Test::OneOfUnlessUnsaid(..)),
            copies,
            is_negated: test.is_negated(),
        })
    }

    pub fn sql(self, placeholders: &mut Placeholders) -> String {
        let (alias, name) = self.column;
        let mut sql = vec![self.fragment; self.copies].join(" OR ");
        sql = sql.replace("{column}", &[alias, name].concat());
        while sql.contains("{}") {
            sql = sql.replacen("{}", &placeholders.take(), 1);
        }
        if self.is_negated {
            return format!("NOT ({sql})");
        }
        sql
    }
}

fn column(test: &Test) -> (&'static str, &'static str) {
    use Attribute::{Arch, Gpus, MemoryBytes, Name, Vcpus};
    match (test, test.attribute().unwrap_or(Name)) {
        (Test::Label(label, ..), _) => ("", label.0),
        // Every source of offers carries these.
        (_, carried @ (Vcpus | MemoryBytes | Gpus | Arch | Name)) => ("o.", carried.column()),
        (_, attribute) => ("t.", attribute.column()),
    }
}

/// The fragment that tests any one of these globs.
fn one_glob(globs: &[String], values: &mut Values) -> &'static str {
    // Where the only wildcard is a final star, a range is faster than GLOB.
    let prefixes = globs.iter().filter_map(|glob| glob.strip_suffix('*'));
    let prefixes = Vec::from_iter(prefixes.filter(|prefix| is_literal(prefix)));
    if prefixes.len() < globs.len() {
        globs.iter().for_each(|glob| values.push(glob.clone()));
        return "o.name GLOB {}";
    }
    for prefix in prefixes {
        values.push(prefix.to_string());
        values.push([prefix, PAST_ASCII].concat());
    }
    "o.name BETWEEN {} AND {}"
}
