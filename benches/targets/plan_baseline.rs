//! Karpenter's way to pack pods, without consolidation: fill nodes first, and price them last.

use std::cmp::Reverse;

use serde::Deserialize;

use crate::default_scheduler::Shape;

#[derive(Deserialize)]
pub struct Type {
    price: f64,
    credit_price: Option<f64>,
    baseline_vcpus: Option<f64>,
    max_pods: u32,
    allocatable_millicores: u32,
    allocatable_memory_mib: u32,
}

#[derive(Clone, Copy, Default)]
struct Load {
    pods: u32,
    millicores: u32,
    memory_mib: u32,
}

/// Some pods, and every type that could still hold them.
struct Node<'a> {
    load: Load,
    types: Vec<&'a Type>,
    /// Pods come shape by shape, so only the last can clash with the next.
    last_shape: Option<usize>,
}

impl Type {
    fn holds(&self, load: Load) -> bool {
        load.pods <= self.max_pods
            && load.millicores <= self.allocatable_millicores
            && load.memory_mib <= self.allocatable_memory_mib
    }

    /// With CPU credits, as `plan` counts them.
    fn cost(&self, load: Load) -> f64 {
        let above = f64::from(load.millicores) / 1000.0 - self.baseline_vcpus.unwrap_or(0.0);
        self.price + above.max(0.0) * self.credit_price.unwrap_or(0.0)
    }
}

impl Node<'_> {
    /// Takes the pod if it can.
    fn admit(&mut self, index: usize, shape: &Shape) -> bool {
        let load = Load {
            pods: self.load.pods + 1,
            millicores: self.load.millicores + shape.millicores,
            memory_mib: self.load.memory_mib + shape.memory_mib,
        };
        let clashes = shape.is_kept_apart && self.last_shape == Some(index);
        if clashes || !self.types.iter().any(|one| one.holds(load)) {
            return false;
        }
        self.types.retain(|one| one.holds(load));
        (self.load, self.last_shape) = (load, Some(index));
        true
    }

    fn cost(&self) -> f64 {
        let costs = self.types.iter().map(|one| one.cost(self.load));
        costs.fold(f64::INFINITY, f64::min)
    }
}

/// The hourly cost of the nodes that the rule opens.
pub fn hourly(shapes: &[Shape], types: &[Type]) -> f64 {
    let mut largest_first: Vec<_> = shapes.iter().enumerate().collect();
    largest_first.sort_by_key(|(_, shape)| Reverse((shape.millicores, shape.memory_mib)));
    let mut nodes: Vec<Node> = Vec::new();
    for (index, shape) in largest_first {
        for _ in 0..shape.replicas {
            nodes.sort_by_key(|node| node.load.pods);
            if nodes.iter_mut().any(|node| node.admit(index, shape)) {
                continue;
            }
            let mut node = Node {
                load: Load::default(),
                types: types.iter().collect(),
                last_shape: None,
            };
            assert!(node.admit(index, shape), "no type holds shape {index}");
            nodes.push(node);
        }
    }
    nodes.iter().map(Node::cost).sum()
}
