//! Where a pod may run: its `nodeSelector` and its required node affinity.

use crate::error::Result;
use crate::input::document::Field;
use crate::input::labels::{Requirement, Selector};
use crate::model::words::kebab;
use crate::request::{DocumentNote, Omission, Request};

const KIP_GPU_PREFIX: &str = "node.elotl.co/gpu-";
const GKE_GPU_KEY: &str = "cloud.google.com/gke-accelerator";
pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";
/// Each alternative is a search of its own.
const MAX_TERMS: usize = 100;

/// A GPU model that a selector names in one of KIP's ways.
pub struct GpuModel {
    pub key: String,
    pub model: String,
}

impl GpuModel {
    fn of(key: &str, value: &str) -> Option<Self> {
        let model = match key.strip_prefix(KIP_GPU_PREFIX) {
            Some(name) if value.is_empty() => name,
            Some(_) => value,
            None if key == GKE_GPU_KEY && !value.is_empty() => value,
            None => return None,
        };
        Some(Self {
            key: key.into(),
            model: kebab(model),
        })
    }
}

pub fn read(spec: &Field) -> Result<(Request, Vec<GpuModel>)> {
    let (mut selector, mut notes, mut models) = (Selector::default(), Vec::new(), Vec::new());
    for (key, value) in spec.get("nodeSelector")?.fields()? {
        let value = value.mark_read();
        let text = value.text()?.unwrap_or_default();
        if let Some(model) = GpuModel::of(key, &text) {
            models.push(model);
        } else {
            let requirement = value.blame(Requirement::equal_to(key, text))?;
            value.blame(selector.add(&requirement, &mut notes))?;
        }
    }
    let os = spec.get("os")?.get("name")?;
    if let Some(name) = os.text()? {
        let requirement = Requirement::equal_to("kubernetes.io/os", name)?;
        os.blame(selector.add(&requirement, &mut notes))?;
    }

    let mut alternatives = Vec::new();
    match required_terms(&spec.get("affinity")?, &mut notes)?.as_slice() {
        [only] => add_term(only, &mut selector, &mut notes)?,
        several => {
            for node in several {
                let mut alternative = Selector::default();
                add_term(node, &mut alternative, &mut notes)?;
                alternatives.push(alternative);
            }
        }
    }
    let mut request = selector.into_request(alternatives);
    request.notes = notes;
    Ok((request, models))
}

fn required_terms<'a>(
    affinity: &Field<'a>,
    notes: &mut Vec<DocumentNote>,
) -> Result<Vec<Field<'a>>> {
    affinity.allow_only(&["nodeAffinity", "podAffinity", "podAntiAffinity"])?;
    let among_pods = ["podAffinity", "podAntiAffinity"].map(|key| (key, Omission::AboutOtherPods));
    affinity.report(&among_pods, notes)?;
    let node_affinity = affinity.get("nodeAffinity")?;
    node_affinity.allow_only(&[REQUIRED, PREFERRED])?;
    node_affinity.report(&[(PREFERRED, Omission::OnlyPreferred)], notes)?;
    let required = node_affinity.get(REQUIRED)?;
    required.allow_only(&["nodeSelectorTerms"])?;
    let list = required.get("nodeSelectorTerms")?;
    let terms = list.items()?;
    if terms.is_empty() && !required.is_absent() {
        return Err(list.error("it needs at least one term"));
    }
    if terms.len() > MAX_TERMS {
        return Err(list.error(format_args!(
            "it has more terms than the limit of {MAX_TERMS}; merge them with In"
        )));
    }
    Ok(terms)
}

fn add_term(node: &Field, selector: &mut Selector, notes: &mut Vec<DocumentNote>) -> Result<()> {
    node.allow_only(&["matchExpressions", "matchFields"])?;
    node.report(&[("matchFields", Omission::AboutExistingNodes)], notes)?;
    let expressions = node.get("matchExpressions")?.list()?;
    if expressions.is_empty() && node.get("matchFields")?.is_empty() {
        // Kubernetes matches no node with it.
        selector.rule_out_everything(Requirement::of_empty_term().origin());
    }
    for expression in expressions {
        expression.allow_only(&["key", "operator", "values"])?;
        expression.blame(selector.add(&Requirement::read(&expression)?, notes))?;
    }
    Ok(())
}
