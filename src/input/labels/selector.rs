//! Requirements that hold together, as conditions of a request.

use super::keys::Meaning;
use super::requirement::Requirement;
use crate::error::Result;
use crate::input::type_list::TypeList;
use crate::model::{Arch, Attribute, Capacity, Os};
use crate::request::{
    Conditions, DocumentNote, Label, LabelTest, NamedType, Omission, Origin, PlaceRule, Quantifier,
    Range, Request, Test,
};

/// Go's names, which images that are built for many platforms list together.
const ARCHITECTURES: &[&str] = &[
    "amd64", "arm64", "386", "arm", "loong64", "mips64le", "ppc64", "ppc64le", "riscv64", "s390x",
];

#[derive(Default)]
pub struct Selector {
    pub conditions: Conditions,
    named_types: Vec<NamedType>,
    /// What rules out each system. A request has one system for all its alternatives, so this is
    /// settled last.
    against_linux: Option<Origin>,
    against_windows: Option<Origin>,
}

/// EKS Auto Mode launches nothing with one vCPU, and no nano, micro or small.
pub fn require_auto_mode_sizes(conditions: &mut Conditions, origin: Origin) {
    // On the label, since a bound on vCPUs would pass for CPU that pods need.
    let several = LabelTest::Between(Range::at_least(2.0));
    conditions.require(origin.clone(), Test::Label(Label("cpu"), several, true));
    let tiny = ["nano", "micro", "small"].map(String::from);
    conditions.require(origin, Test::NoneOf(Attribute::Size, tiny.into()));
}

impl Selector {
    pub fn rule_out_everything(&mut self, origin: Origin) {
        self.conditions.require(origin, Test::Include(Vec::new()));
    }

    pub fn add(&mut self, requirement: &Requirement, notes: &mut Vec<DocumentNote>) -> Result<()> {
        let Requirement {
            key,
            meaning,
            test,
            is_wanted,
            ..
        } = requirement;
        let origin = requirement.origin();
        let omitted = |why| DocumentNote::not_applied(requirement.as_written(), why);
        match (*meaning, test) {
            (Meaning::Property(column), _) => {
                if column == "network_bandwidth" {
                    notes.push(DocumentNote::BandwidthFromEc2 { key: key.clone() });
                }
                let test = Test::Label(Label(column), test.clone(), *is_wanted);
                self.conditions.require(origin, test);
            }
            (Meaning::Arch, _) => self.arch(requirement)?,
            (Meaning::InstanceType, LabelTest::In(values)) => {
                self.instance_types(requirement, TypeList::new(values), notes)
            }
            (Meaning::Zone, LabelTest::In(names)) => {
                self.conditions.zones.push(place_rule(requirement, names))
            }
            (Meaning::Region, LabelTest::In(names)) => {
                self.conditions.regions.push(place_rule(requirement, names))
            }
            (Meaning::InstanceType | Meaning::Zone | Meaning::Region, _) => {
                // Every node has these labels, and none is an integer.
                if !(*is_wanted && matches!(test, LabelTest::Exists)) {
                    self.rule_out_everything(origin);
                }
            }
            (Meaning::Os, _) => self.os(requirement)?,
            (Meaning::Capacity(words), _) => self.capacity(requirement, words, notes)?,
            (Meaning::Tenancy, _) => self.tenancy(requirement, notes)?,
            (Meaning::ComputeType, LabelTest::In(values)) if *is_wanted && *values == ["auto"] => {
                require_auto_mode_sizes(&mut self.conditions, origin)
            }
            (Meaning::Hardware, _) if *is_wanted => notes.push(omitted(Omission::HardwareLabel)),
            (Meaning::ComputeType | Meaning::Hardware | Meaning::Other, _) => {
                notes.push(omitted(Omission::FreeLabel))
            }
        }
        Ok(())
    }

    fn instance_types(
        &mut self,
        requirement: &Requirement,
        list: TypeList,
        notes: &mut Vec<DocumentNote>,
    ) {
        if requirement.is_wanted {
            self.named_types.extend(list.named_in(&requirement.key));
            self.conditions
                .require(requirement.origin(), list.only_these());
            return;
        }
        self.conditions
            .require(requirement.origin(), list.none_of_these());
        for value in list.strangers {
            let key = requirement.key.clone();
            notes.push(DocumentNote::NotATypeName { key, value });
        }
    }

    fn arch(&mut self, requirement: &Requirement) -> Result<()> {
        requirement.check_words(ARCHITECTURES)?;
        let mut admitted = Vec::new();
        for (word, arch) in [("amd64", Arch::X86_64), ("arm64", Arch::Arm64)] {
            admitted.extend(requirement.admits(word).then_some(arch));
        }
        // `Exists`, or `NotIn [s390x]`, does not say that the images run on both.
        if admitted.len() < 2 || requirement.choices().is_some() {
            self.conditions
                .require(requirement.origin(), Test::arch(&admitted));
        }
        Ok(())
    }

    fn os(&mut self, requirement: &Requirement) -> Result<()> {
        requirement.check_words(&["linux", "windows"])?;
        if !requirement.admits("linux") {
            self.against_linux = Some(requirement.origin());
        }
        if !requirement.admits("windows") {
            self.against_windows = Some(requirement.origin());
        }
        Ok(())
    }

    fn capacity(
        &mut self,
        requirement: &Requirement,
        words: [&str; 3],
        notes: &mut Vec<DocumentNote>,
    ) -> Result<()> {
        requirement.check_words(&words)?;
        let [on_demand, spot, reserved] = words;
        let mut allowed = Vec::new();
        for (word, capacity) in [(on_demand, Capacity::OnDemand), (spot, Capacity::Spot)] {
            allowed.extend(requirement.admits(word).then_some(capacity));
        }
        if requirement.choices().is_some() && requirement.admits(reserved) {
            let why = match allowed.is_empty() {
                true => Omission::Reservation,
                false => Omission::OptionalReservation,
            };
            let field = format!("{}: {reserved}", requirement.key);
            notes.push(DocumentNote::not_applied(field, why));
        }
        self.conditions.allow(requirement.origin(), &allowed);
        Ok(())
    }

    fn tenancy(&mut self, requirement: &Requirement, notes: &mut Vec<DocumentNote>) -> Result<()> {
        requirement.check_words(&["default", "dedicated"])?;
        match (
            requirement.admits("default"),
            requirement.admits("dedicated"),
        ) {
            (true, _) => {}
            (false, true) => notes.push(DocumentNote::DedicatedLabel {
                requirement: requirement.as_written(),
            }),
            (false, false) => self.rule_out_everything(requirement.origin()),
        }
        Ok(())
    }

    /// The request for what meets this selector and, if there are any, one of the alternatives.
    pub fn into_request(self, alternatives: Vec<Self>) -> Request {
        let admits = |os: Os| {
            let is_open = |selector: &Self| selector.against(os).is_none();
            is_open(&self) && (alternatives.is_empty() || alternatives.iter().any(is_open))
        };
        let mut request = Request::default();
        request.pricing.os = match (admits(Os::Linux), admits(Os::Windows)) {
            (true, true) => None,
            (false, true) => Some(Os::Windows),
            (_, false) => Some(Os::Linux),
        };
        request.need.common = self.settle(&mut request);
        for alternative in alternatives {
            let conditions = alternative.settle(&mut request);
            request.need.alternatives.push(conditions);
        }
        request
    }

    fn against(&self, os: Os) -> Option<&Origin> {
        match os.is_windows() {
            true => self.against_windows.as_ref(),
            false => self.against_linux.as_ref(),
        }
    }

    /// The conditions on the request's system. The request takes over the types that they name.
    fn settle(mut self, request: &mut Request) -> Conditions {
        if let Some(origin) = self.against(request.pricing.os.unwrap_or_default()) {
            self.rule_out_everything(origin.clone());
        }
        request.need.named_types.append(&mut self.named_types);
        self.conditions
    }
}

fn place_rule(requirement: &Requirement, names: &[String]) -> PlaceRule {
    PlaceRule {
        origin: requirement.origin(),
        quantifier: match requirement.is_wanted {
            true => Quantifier::Any,
            false => Quantifier::NoneOf,
        },
        names: names.to_vec(),
    }
}
