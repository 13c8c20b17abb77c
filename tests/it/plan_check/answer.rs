//! What `plan -o json` prints.

use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Answer {
    pub nodes: Vec<Nodes>,
    pub total: Total,
    pub lower_bound: f64,
    pub unplaced: Vec<Pods>,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Total {
    pub hourly: f64,
    pub monthly: f64,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Nodes {
    pub instance_type: String,
    pub capacity_type: String,
    pub zone: Option<String>,
    pub node_pool: Option<String>,
    pub count: u32,
    pub cost: f64,
    pub pods: Vec<Pods>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Pods {
    pub namespace: String,
    pub kind: String,
    pub name: String,
    pub count: u32,
    pub reason: Option<String>,
}
