//! What a document says that its answer does not show.

use crate::model::voice::Voice;
use crate::model::words::{count, did_you_mean, quoted, some_of};
use crate::model::{MIB, Resource};
use crate::request::{Bearing, DocumentNote, Omission, PassedOver, Unfixed};

impl Voice {
    pub fn document_note(self, note: &DocumentNote) -> String {
        use DocumentNote::*;
        match note {
            NotApplied { field, why } => {
                format!("{field} is not applied: {}", self.0.fill(omission(*why)))
            }
            RepeatedKey { path } => format!("{path} is given more than once; the last one counts"),
            PassedOver(part) => format!("passed over {}", passed_over(part)),
            CutOff => "the list ends at a continue token, so objects are missing".into(),

            LargeInitContainer { name, needs } => {
                let needs: Vec<String> = needs.iter().map(amount).collect();
                format!(
                    "init container {name} needs {}, more than the containers' sum; KIP does not \
                     count it, so it may not fit; {} kubernetes does",
                    needs.join(" and "),
                    self.setting("rules")
                )
            }
            UncountedSidecar { name } => format!(
                "init container {name} keeps running beside the others, but KIP does not count \
                 it; {} kubernetes does",
                self.setting("rules")
            ),
            TinyMemory { path } => format!(
                "{path} asks for under 1Mi of memory: a bare number is bytes, and m is \
                 thousandths; did you mean Mi or Gi?"
            ),
            TypeOverridesResources { instance_type } => format!(
                "pod.elotl.co/instance-type names {instance_type}, so KIP takes it whatever the \
                 resources"
            ),
            LimitRangeFills { resource } => format!(
                "the namespace's LimitRange sets {} for the containers that state none",
                resource.name()
            ),
            PodEniCount => "these types give pods network interfaces, but EC2 does not say how \
                            many"
                .into(),

            BandwidthFromEc2 { key } => format!(
                "{key} is taken from EC2's baseline; Karpenter's own table differs for some types"
            ),
            DedicatedLabel { requirement } => {
                format!(
                    "{requirement}: {}",
                    self.0.fill(omission(Omission::Tenancy))
                )
            }
            NotATypeName { key, value } => format!(
                "{key}: {} is no EC2 type's name, so it rules nothing out",
                quoted(value)
            ),

            DefaultGroupType { instance_type } => {
                format!("the group names no type, so its default applies: {instance_type}")
            }
            NoZones => format!(
                "the file names no zones for this group; {} checks those that it will use",
                self.setting("zones")
            ),
            UnplacedSubnets { subnets } => {
                let which = match subnets.is_empty() {
                    true => "its subnets".into(),
                    false => format!("subnets {}", some_of(subnets)),
                };
                let zones = self.setting("zones");
                format!("the zones of {which} are not in the file; give them with {zones}")
            }
            OneOfOverrides { number, total } => {
                format!("this is override {number} of {total}; the group may launch from any")
            }
            TypesFromTemplate { template } => format!("it takes its types from {template}"),
            ParameterDefault {
                field,
                parameter,
                value,
            } => format!("{field} is the default of the parameter {parameter}, {value}"),
            Unevaluated {
                field,
                cause,
                bearing,
            } => {
                let consequence = match bearing {
                    Bearing::CapacityType => {
                        ", so the capacity type is conditional; \
                                              {capacity} chooses one"
                    }
                    Bearing::Zones => "; give the zones with {zones}",
                    Bearing::Types | Bearing::Price => "",
                };
                let consequence = self.0.fill(consequence);
                format!("{field} is not applied: {}{consequence}", unfixed(cause))
            }
            BothBranches { field } => {
                format!("{field} is conditional, so the types of both branches are shown")
            }
            I386AsX86 => "ArchitectureTypes: i386 is read as x86_64".into(),
        }
    }
}

fn amount((resource, amount): &(Resource, i64)) -> String {
    match resource {
        Resource::Cpu => format!("{} CPU", *amount as f64 / 1000.0),
        Resource::Memory => format!("{:.0}Mi of memory", *amount as f64 / MIB as f64),
        Resource::Named(name) => format!("{amount} of {name}"),
    }
}

fn unfixed(cause: &Unfixed) -> String {
    match cause {
        Unfixed::Parameter(name) => format!("the template does not fix {name}"),
        Unfixed::Function(name) => format!("CloudFormation evaluates {name} when it deploys"),
    }
}

fn passed_over(part: &PassedOver) -> String {
    match part {
        PassedOver::Document { number, outline } => {
            format!("document {number}, which is {outline}")
        }
        PassedOver::Objects {
            kind,
            count: objects,
            names,
            resembles,
        } => {
            let which = match names.is_empty() {
                true => format!("{} of kind {kind}", count(*objects, "object")),
                false => format!("{kind} {}", some_of(names)),
            };
            match resembles {
                Some(known) if known == kind => format!("{which}, for its apiVersion"),
                meant => which + &did_you_mean(*meant),
            }
        }
        PassedOver::ClusterWithoutGroups => {
            "an eksctl configuration that has no node groups".into()
        }
        PassedOver::Untyped {
            noun,
            name,
            unfixed: cause,
        } => match cause {
            Some(cause) => format!("{noun} {name}: {}", unfixed(cause)),
            None => format!("{noun} {name}, whose types are not in the file"),
        },
    }
}

/// A name in braces is a setting.
fn omission(why: Omission) -> &'static str {
    use Omission::*;
    match why {
        AboutTaints => "taints belong to nodes, not to instance types",
        AboutOtherPods => "it depends on the pods in the cluster",
        AboutExistingNodes => "it names nodes that exist already",
        OnlyPreferred => "a preferred node affinity rules nothing out, and cost decides",
        RuntimeClass => "the runtime class may add selectors and overhead",
        KipCountsContainers => "KIP counts containers only; {rules} kubernetes counts this too",
        KipNeedsGpuLimit => "Kubernetes and KIP need it under limits",
        NoGpuAskedFor => "KIP ignores the GPU model of a pod with no nvidia.com/gpu limit",
        OtherKipAnnotation => "only KIP's instance-type and launch-type are",
        AnnotationOutsidePod => "KIP reads it from the pod, so move it to the pod's template",
        DeviceClaims => "the catalog does not know the cluster's devices",
        UnknownResource => "the catalog does not know which types have it, so these may lack it",
        HugePages => "a node sets them aside from its memory, so add them with {memory}",
        NotOfTheType => "it depends on how the node is set up, not on its type",
        FreeLabel => "the label says nothing about an instance type",
        HardwareLabel => "the catalog does not know which types get this label",
        NodeClass => "the node class's subnets and images may leave fewer zones and types",
        KubeletSettings => "pod limits and allocatable resources are Karpenter's defaults",
        PoolLimits => "they cap the pool as a whole, and may rule out its largest types",
        PoolResources => "give {cpu} and {memory}",
        OptionalReservation | Reservation => "the catalog does not know your reservations",
        CapacityBlock => "Capacity Blocks have prices of their own",
        Tenancy => "prices are for shared tenancy; give `{tenancy} dedicated`",
        DedicatedHost => "a Dedicated Host has its own price, and these are for instances",
        PriceCeiling => "give it as {max-price}",
        LaunchTemplate => "its image and settings may rule out more types",
        TemplateType => "it is not in the file, and some overrides take their type from it",
        PlacementGroup => "a placement group may rule out more types",
        Outpost => "the catalog does not know what an Outpost holds",
        CpuRanking => "AWS does not publish its ranking of CPUs",
        ZonePlaceholder => "it stands for a zone that is filled in later; give it with {zones}",
    }
}
