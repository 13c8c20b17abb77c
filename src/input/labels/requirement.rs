//! One condition on one label.

use super::keys::Meaning;
use crate::error::{Result, bail, invalid};
use crate::input::document::Field;
use crate::model::words::{closest, quoted, some_of, unknown};
use crate::request::{Label, LabelTest, Origin, Range, Spread};

/// Go's names, which images that are built for many platforms list together.
const ARCHITECTURES: &[&str] = &[
    "amd64", "arm64", "386", "arm", "loong64", "mips64le", "ppc64", "ppc64le", "riscv64", "s390x",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    pub key: String,
    /// Such as `In [a, b]`.
    asked: String,
    pub meaning: Meaning,
    pub test: LabelTest,
    /// `false` for `NotIn` and `DoesNotExist`.
    pub is_wanted: bool,
}

impl Requirement {
    /// An entry of a `nodeSelector`.
    pub fn equal_to(key: &str, value: String) -> Result<Self> {
        Ok(Self {
            asked: format!("= {value}"),
            ..Self::one_of(key, vec![value])?
        })
    }

    pub fn one_of(key: &str, values: Vec<String>) -> Result<Self> {
        let requirement = Self {
            key: key.into(),
            asked: format!("In [{}]", some_of(&values)),
            meaning: Meaning::of(key)?,
            test: LabelTest::In(values),
            is_wanted: true,
        };
        requirement.check_values()?;
        Ok(requirement)
    }

    /// Stands for a node affinity whose terms are all empty. No node meets it.
    pub fn of_empty_term() -> Self {
        Self {
            key: "nodeSelectorTerms".into(),
            asked: "with an empty term".into(),
            meaning: Meaning::InstanceType,
            test: LabelTest::In(Vec::new()),
            is_wanted: true,
        }
    }

    /// A mapping of `key`, `operator` and `values`.
    pub fn read(node: &Field) -> Result<Self> {
        let required = |field| {
            let text = node.get(field)?.text()?;
            text.ok_or_else(|| node.error(format_args!("it needs `{field}`")))
        };
        let (key, operator) = (required("key")?, required("operator")?);
        let values = node.get("values")?.texts()?;
        let asked = if values.is_empty() {
            operator.clone()
        } else {
            format!("{operator} [{}]", some_of(&values))
        };
        let meaning = node.blame(Meaning::of(&key))?;
        let (test, is_wanted) = match (meaning, operator.as_str()) {
            // Kubernetes compares with any integer, also a negative one.
            (Meaning::Other, "Gt" | "Lt") => {
                test(&operator, values).unwrap_or((LabelTest::Exists, true))
            }
            _ => node.blame(test(&operator, values))?,
        };
        let requirement = Self {
            key,
            asked,
            meaning,
            test,
            is_wanted,
        };
        node.blame(requirement.check_values())?;
        Ok(requirement)
    }

    pub fn origin(&self) -> Origin {
        Origin::field(&self.key, &self.asked)
    }

    pub fn as_written(&self) -> String {
        format!("{} {}", self.key, self.asked)
    }

    pub fn is_custom(&self) -> bool {
        matches!(
            self.meaning,
            Meaning::ComputeType | Meaning::Hardware | Meaning::Other
        )
    }

    /// Whether only whoever sets up a node can give it the label.
    pub fn is_on_free_label(&self) -> bool {
        matches!(self.meaning, Meaning::Other | Meaning::ComputeType)
    }

    /// The values of `In`.
    pub fn choices(&self) -> Option<&[String]> {
        match &self.test {
            LabelTest::In(values) if self.is_wanted => Some(values),
            _ => None,
        }
    }

    /// What `minValues` counts; `None` for a label that the catalog does not hold.
    pub fn spread(&self) -> Option<Spread> {
        Some(match self.meaning {
            Meaning::Property(name) => Spread::Label(Label(name)),
            Meaning::Arch => Spread::Label(Label("arch")),
            Meaning::InstanceType => Spread::Label(Label("instance_type")),
            Meaning::Zone => Spread::Zones,
            Meaning::Region => Spread::Regions,
            Meaning::Capacity(_) => Spread::Capacities,
            Meaning::Os => Spread::Fixed(1),
            Meaning::Tenancy => Spread::Fixed(
                ["default", "dedicated"]
                    .iter()
                    .filter(|word| self.admits(word))
                    .count(),
            ),
            Meaning::ComputeType | Meaning::Hardware | Meaning::Other => return None,
        })
    }

    /// Whether a label that is present, and no integer, passes.
    pub fn admits(&self, word: &str) -> bool {
        match &self.test {
            LabelTest::In(values) => values.iter().any(|value| value == word) == self.is_wanted,
            LabelTest::Between(_) => false,
            LabelTest::Exists => self.is_wanted,
        }
    }

    /// Whether a node passes that has this value of the label, or lacks the label.
    pub fn is_met_by(&self, value: Option<&str>) -> bool {
        match (value, &self.test) {
            (None, _) => !self.is_wanted,
            (Some(value), LabelTest::Between(Range { min, max })) => {
                let number = value.parse::<i64>().map(|number| number as f64);
                number.is_ok_and(|number| {
                    min.is_none_or(|min| number >= min) && max.is_none_or(|max| number <= max)
                })
            }
            (Some(value), _) => self.admits(value),
        }
    }

    /// A value of the label that passes; `None` where the label need not be there.
    pub fn example(&self) -> Option<String> {
        match &self.test {
            _ if !self.is_wanted => None,
            LabelTest::In(values) => values.first().cloned(),
            LabelTest::Between(range) => range.min.or(range.max).map(|bound| bound.to_string()),
            LabelTest::Exists => Some("true".into()),
        }
    }

    /// A value that no node has is an error if it looks like a typo, or if nothing else is allowed.
    fn check_values(&self) -> Result<()> {
        let known: &[&str] = match &self.meaning {
            Meaning::Arch => ARCHITECTURES,
            Meaning::Os => &["linux", "windows"],
            Meaning::Capacity(words) => words,
            Meaning::Tenancy => &["default", "dedicated"],
            _ => return Ok(()),
        };
        let LabelTest::In(values) = &self.test else {
            return Ok(());
        };
        let is_known = |value: &String| known.contains(&value.as_str());
        let is_harmless = !self.is_wanted || values.iter().any(is_known);
        let is_wrong = |value: &&String| {
            !is_known(value) && (!is_harmless || closest(value, known.iter().copied()).is_some())
        };
        match values.iter().find(is_wrong) {
            Some(value) => Err(unknown(&self.key, value, known.iter().copied())),
            None => Ok(()),
        }
    }
}

fn test(operator: &str, values: Vec<String>) -> Result<(LabelTest, bool)> {
    let integer = || match values.as_slice() {
        [value] => value.parse::<u32>().map(f64::from).map_err(|_| {
            invalid!(
                "{operator} takes a whole number of 0 or more, without a unit, not {}",
                quoted(value)
            )
        }),
        _ => bail!("{operator} takes exactly one value"),
    };
    let between = |min, max| Ok((LabelTest::Between(Range { min, max }), true));
    match operator {
        "In" if values.is_empty() => bail!("In needs at least one value"),
        "In" | "NotIn" => Ok((LabelTest::In(values), operator == "In")),
        "Exists" | "DoesNotExist" if !values.is_empty() => {
            bail!("{operator} takes no values; use In or NotIn")
        }
        "Exists" | "DoesNotExist" => Ok((LabelTest::Exists, operator == "Exists")),
        "Gt" => between(Some(integer()? + 1.0), None),
        "Gte" => between(Some(integer()?), None),
        "Lt" => between(None, Some(integer()? - 1.0)),
        "Lte" => between(None, Some(integer()?)),
        _ => Err(unknown(
            "operator",
            operator,
            [
                "In",
                "NotIn",
                "Exists",
                "DoesNotExist",
                "Gt",
                "Lt",
                "Gte",
                "Lte",
            ],
        )),
    }
}
