//! `ec2db plan`. Most cases allow only `m5.large`, which costs 0.096 and leaves pods 1930m, 6903Mi
//! and 29 slots by Karpenter's reference, so that the right plan can be worked out by hand.

mod capacity;
mod cases;
mod configs;
mod controls;
mod default_scheduler;
mod input;
mod manifests;
mod output;
mod pools;
mod prices;
mod rules;
mod scheduler;
mod selectors;
mod volumes;
