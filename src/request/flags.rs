//! Every filter, defined once for the command line, `--batch`, the library and the man page.

#[derive(Debug)]
pub struct Flag {
    pub name: &'static str,
    pub takes: Takes,
    pub heading: &'static str,
    pub help: &'static str,
}

/// The text is the value's name in the help.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    One(&'static str),
    /// Comma-separated or repeated.
    List(&'static str),
    /// Repeated only, since a value may hold commas.
    Several(&'static str),
}

macro_rules! flags {
    ($($heading:literal: $($name:literal $takes:expr => $help:literal,)*;)*) => {
        &[$($(Flag { name: $name, takes: $takes, heading: $heading, help: $help },)*)*]
    };
}

use Takes::{List, Nothing, One, Several};

pub const FLAGS: &[Flag] = flags! {
    "Size":
    "cpu" One("RANGE") => "vCPUs, as a Kubernetes quantity: 500m, 2",
    "memory" One("RANGE") => "GiB, or a quantity: 4, 4GiB, 512Mi",
    "gpus" One("RANGE") => "Whole GPUs; 0 means none; 0.125 admits shared ones",
    "exact" Nothing => "Bare --cpu, --memory and --gpus mean exactly that",
    "allocatable" Nothing => "Fit --cpu and --memory to what a Kubernetes node leaves for pods",
    "like" One("TYPE") => "Start from this type's size and architecture",
    ;
    "Place":
    "region" List("LIST") => "Regions, or all [default: the zones', AWS_REGION, the profile's, us-east-1]",
    "zones" List("LIST") => "Zone ids or names, or all; the type must be offered in every one",
    "any-zone" Nothing => "One of --zones is enough",
    "unavailable" List("TYPE[:ZONE[:CAPACITY]]") => "Pools that just failed to launch; * is a wildcard",
    ;
    "Hardware":
    "arch" List("LIST") => "amd64 (x86_64) or arm64 (aarch64) [default: any]",
    "clock" One("RANGE") => "Sustained clock speed: 3.1 (GHz), 3100MHz",
    "cpu-maker" List("LIST") => "intel, amd, aws or apple",
    "cores" One("RANGE") => "Physical cores",
    "memory-per-cpu" One("RANGE") => "GiB per vCPU",
    "generation" One("RANGE") => "The digit in the family's name",
    "gpu-model" List("LIST") => "t4, l4, a10g, h100, ...",
    "gpu-maker" List("LIST") => "nvidia, ...",
    "gpu-memory" One("RANGE") => "Per card: advertised GB (24), or GiB or MiB as the API reports",
    "accelerator" List("NAME") => "inferentia, trainium2, fpga, ...",
    "network" One("RANGE") => "Baseline network bandwidth in Gbps",
    "ebs-bandwidth" One("RANGE") => "Baseline EBS bandwidth in Mbps",
    "local-storage" One("RANGE") => "Instance storage in GB",
    "pods" One("RANGE") => "Pods that a node holds",
    "with" List("LIST") => "Features to require: burstable, flex, metal, gpu, accelerator, local-storage, nvme, efa, ena, ipv6, hibernation, enclaves, encryption-in-transit, free-tier, current-generation, previous-generation",
    "without" List("LIST") => "Features to rule out",
    "include" List("GLOBS") => "Only these names: 'c5*', '*.xlarge'",
    "exclude" List("GLOBS") => "Not these names",
    "where" Several("SQL") => "One more condition, on the columns of instance_types",
    ;
    "Price":
    "capacity" One("KIND") => "on-demand, spot or any [default: on-demand]",
    "credits" One("MODE") => "Burstable types: unlimited (pay for the CPU asked for), baseline (it must cover it) or ignore [default: unlimited]",
    "os" One("NAME") => "linux, windows, rhel or suse [default: linux]",
    "currency" One("CODE") => "Rank only the prices in this currency",
    "max-price" One("N") => "At most this cost an hour",
    "max-interruption" One("PERCENT") => "At most this spot interruption band",
    "discount" List("GLOB=PERCENT") => "Your discount on on-demand prices; the last match wins",
    "replace" One("TYPE[:CAPACITY]") => "Only what is cheaper than this running node",
    "as-of" One("DATE") => "Rank by the prices of that day",
    "max-age" One("AGE") => "Fail if the prices are older than this: 7d, 12h",
    ;
    "Answer":
    "sort" One("KEY") => "cost, price, cost-per-vcpu, cost-per-gib, cost-per-gpu, vcpus, memory, gpus, clock, network, generation or name; KEY:desc reverses [default: cost]",
    "limit" One("N") => "Rows to show; 0 is all [default: 10, or all of a set]",
    "include-unpriced" Nothing => "Also list types without a price, last",
    "include-unconfirmed" Nothing => "Also rank types that are not known to be offered",
    "why" One("TYPE") => "Say why this type lost, or what ruled it out",
    ;
};
