//! A user's own benchmark.

/// In the order of the file: of several that match a type, the last counts.
#[derive(Debug, Default)]
pub struct Scores(pub Vec<Score>);

#[derive(Debug)]
pub struct Score {
    /// A type's name, or a glob.
    pub pattern: String,
    pub figure: f64,
    pub is_per_vcpu: bool,
}

impl Score {
    pub fn of_type(&self, vcpus: Option<u32>) -> Option<f64> {
        if self.is_per_vcpu {
            return Some(self.figure * f64::from(vcpus?));
        }
        Some(self.figure)
    }
}
