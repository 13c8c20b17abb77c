//! What the groups of a document ask for.

use crate::input::document::Field;
use crate::input::type_list::TypeList;
use crate::request::{DocumentNote, Origin, Request, Rule};

#[derive(Default)]
pub struct Findings {
    pub requests: Vec<Request>,
    /// What was passed over.
    pub notes: Vec<DocumentNote>,
}

impl Findings {
    /// Gives the document's repeated keys to each request from `first` on.
    pub fn note_repeats(&mut self, document: &Field, first: usize) {
        let mut repeats = document.take_repeats();
        // Past a few, the paths say nothing new, and every group would carry them all.
        repeats.truncate(20);
        for request in &mut self.requests[first..] {
            request.notes.extend_from_slice(&repeats);
        }
    }
}

/// A group's answer is all its types, and the node that an autoscaler can count on.
pub fn group_request() -> Request {
    let mut request = Request::default();
    request.need.boots_one_image = true;
    request.listing.is_set = true;
    request.listing.has_template_node = true;
    request
}

/// A group without its list has a default type or none, so the list is not offered for dropping.
pub fn require_listed(request: &mut Request, field: &str, types: &[String]) {
    let list = TypeList::new(types);
    let origin = Origin::Rule(Rule::GroupTypes);
    request.need.common.require(origin, list.only_these());
    request.need.named_types = list.named_in(field);
}
