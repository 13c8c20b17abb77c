//! Requirements that hold together, as conditions of a request.

use super::keys::Meaning;
use super::requirement::Requirement;
use crate::input::notes::{self, NotApplied};
use crate::input::type_list::TypeList;
use crate::model::note::Note;
use crate::model::words::quoted;
use crate::model::{Arch, Attribute, Capacity, Os, Tenancy};
use crate::request::{
    Conditions, Label, LabelTest, NamedType, Origin, PlaceRule, Quantifier, Range, Request, Test,
};

const FREE_LABEL: NotApplied =
    NotApplied::harmless("the label says nothing about an instance type");
const HARDWARE_LABEL: NotApplied = NotApplied::new(
    notes::HARDWARE_LABEL,
    "the catalog does not know which types get this label",
);
const UNKNOWN_RESERVATIONS: &str = "the catalog does not know your reservations";

#[derive(Default)]
pub struct Selector {
    conditions: Conditions,
    named_types: Vec<NamedType>,
    notes: Vec<Note>,
    /// A request has one system and one tenancy for all its alternatives, so the requirements on
    /// them are settled last.
    on_os: Vec<Requirement>,
    on_tenancy: Vec<Requirement>,
}

impl<'a> FromIterator<&'a Requirement> for Selector {
    fn from_iter<T: IntoIterator<Item = &'a Requirement>>(requirements: T) -> Self {
        let mut selector = Self::default();
        for requirement in requirements {
            selector.add(requirement);
        }
        selector
    }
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
    fn rule_out_everything(&mut self, origin: Origin) {
        self.conditions.require(origin, Test::Include(Vec::new()));
    }

    pub fn add(&mut self, requirement: &Requirement) {
        let (key, is_wanted) = (&requirement.key, requirement.is_wanted);
        let origin = requirement.origin();
        match (requirement.meaning, &requirement.test) {
            (Meaning::Property(column), test) => {
                if column == "network_bandwidth" {
                    let message = format!(
                        "{key} is taken from EC2's baseline; Karpenter's own table differs for some types"
                    );
                    self.notes
                        .push(notes::BANDWIDTH_LABEL.note(message).about([key]));
                }
                let test = Test::Label(Label(column), test.clone(), is_wanted);
                self.conditions.require(origin, test);
            }
            (Meaning::Arch, _) => self.arch(requirement),
            (Meaning::InstanceType, LabelTest::In(values)) => {
                self.instance_types(requirement, TypeList::new(values))
            }
            (Meaning::Zone, LabelTest::In(names)) => {
                self.conditions.zones.push(place_rule(requirement, names))
            }
            (Meaning::Region, LabelTest::In(names)) => {
                self.conditions.regions.push(place_rule(requirement, names))
            }
            // Every node has these labels, and none is an integer.
            (Meaning::InstanceType | Meaning::Zone | Meaning::Region, test) => {
                if !(is_wanted && matches!(test, LabelTest::Exists)) {
                    self.rule_out_everything(origin);
                }
            }
            (Meaning::Os, _) => self.on_os.push(requirement.clone()),
            (Meaning::Tenancy, _) => self.on_tenancy.push(requirement.clone()),
            (Meaning::Capacity(words), _) => self.capacity(requirement, words),
            (Meaning::ComputeType, LabelTest::In(values)) if is_wanted && *values == ["auto"] => {
                require_auto_mode_sizes(&mut self.conditions, origin)
            }
            (Meaning::Hardware, _) if is_wanted => self
                .notes
                .push(HARDWARE_LABEL.note(&requirement.as_written())),
            (Meaning::ComputeType | Meaning::Hardware | Meaning::Other, _) => {
                self.notes.push(FREE_LABEL.note(&requirement.as_written()))
            }
        }
    }

    fn instance_types(&mut self, requirement: &Requirement, list: TypeList) {
        let (key, origin) = (&requirement.key, requirement.origin());
        if requirement.is_wanted {
            self.named_types.extend(list.named_in(key));
            self.conditions.require(origin, list.only_these());
            return;
        }
        self.conditions.require(origin, list.none_of_these());
        for value in list.strangers {
            let message = format!(
                "{key}: {} is no EC2 type's name, so it rules nothing out",
                quoted(&value)
            );
            self.notes
                .push(notes::NOT_A_TYPE_NAME.note(message).about([value]));
        }
    }

    fn arch(&mut self, requirement: &Requirement) {
        let admitted = admitted(
            requirement,
            [("amd64", Arch::X86_64), ("arm64", Arch::Arm64)],
        );
        // `Exists`, or `NotIn [s390x]`, does not say that the images run on both.
        if admitted.len() < 2 || requirement.choices().is_some() {
            self.conditions
                .require(requirement.origin(), Test::arch(&admitted));
        }
    }

    fn capacity(&mut self, requirement: &Requirement, [on_demand, spot, reserved]: [&str; 3]) {
        let allowed = admitted(
            requirement,
            [(on_demand, Capacity::OnDemand), (spot, Capacity::Spot)],
        );
        if requirement.choices().is_some() && requirement.admits(reserved) {
            let code = if allowed.is_empty() {
                notes::REQUIREMENT_NOT_APPLIED
            } else {
                notes::OPTIONAL_RESERVATION
            };
            let field = format!("{}: {reserved}", requirement.key);
            self.notes
                .push(NotApplied::new(code, UNKNOWN_RESERVATIONS).note(&field));
        }
        self.conditions.allow(requirement.origin(), &allowed);
    }

    /// The request for what meets this selector and, if there are any, one of the alternatives.
    pub fn into_request(self, alternatives: Vec<Self>) -> Request {
        let admits = |rules: fn(&Self) -> &[Requirement], word: &str| {
            let is_open = |selector: &Self| rules(selector).iter().all(|it| it.admits(word));
            is_open(&self) && (alternatives.is_empty() || alternatives.iter().any(is_open))
        };
        let mut request = Request::default();
        let systems = ["linux", "windows"].map(|word| admits(|it| &it.on_os, word));
        request.pricing.os = match systems {
            [true, true] => None,
            [false, true] => Some(Os::Windows),
            [_, false] => Some(Os::Linux),
        };
        if !admits(|it| &it.on_tenancy, "default") && admits(|it| &it.on_tenancy, "dedicated") {
            request.pricing.tenancy = Tenancy::Dedicated;
        }
        request.need.common = self.settle(&mut request);
        for alternative in alternatives {
            let conditions = alternative.settle(&mut request);
            request.need.alternatives.push(conditions);
        }
        request
    }

    /// The conditions, given the request's system and tenancy. The rest moves into the request.
    fn settle(mut self, request: &mut Request) -> Conditions {
        let is_windows = request.pricing.os.is_some_and(Os::is_windows);
        let os = if is_windows { "windows" } else { "linux" };
        let is_dedicated = request.pricing.tenancy == Tenancy::Dedicated;
        let tenancy = if is_dedicated { "dedicated" } else { "default" };
        let against_os = self.on_os.iter().find(|it| !it.admits(os));
        let against_tenancy = self.on_tenancy.iter().find(|it| !it.admits(tenancy));
        if let Some(origin) = against_os.or(against_tenancy).map(Requirement::origin) {
            self.rule_out_everything(origin);
        }
        request.need.named_types.append(&mut self.named_types);
        request.notes.append(&mut self.notes);
        self.conditions
    }
}

/// The values whose words the requirement admits.
fn admitted<T>(requirement: &Requirement, words: [(&str, T); 2]) -> Vec<T> {
    let admitted = words
        .into_iter()
        .filter(|(word, _)| requirement.admits(word));
    admitted.map(|(_, value)| value).collect()
}

fn place_rule(requirement: &Requirement, names: &[String]) -> PlaceRule {
    let quantifier = if requirement.is_wanted {
        Quantifier::Any
    } else {
        Quantifier::NoneOf
    };
    PlaceRule {
        origin: requirement.origin(),
        quantifier,
        names: names.to_vec(),
    }
}
