//! Terraform's addresses, such as `module.eks["a"].aws_launch_template.this[0]`.

/// A name, and the key that `count` or `for_each` gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Step<'a> {
    pub name: &'a str,
    pub key: Option<&'a str>,
}

/// A resource, or a reference to one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address<'a>(pub Vec<Step<'a>>);

impl<'a> Address<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut steps = Vec::new();
        let mut rest = text;
        while !rest.is_empty() {
            let (name, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
            // A quoted key may hold dots and brackets.
            let close = if after.starts_with("[\"") { "\"]" } else { "]" };
            let keyed = after.strip_prefix('[').map(|inside| {
                let unclosed = (inside, "");
                inside.split_once(close).unwrap_or(unclosed)
            });
            let key = keyed.map(|(key, _)| key);
            steps.push(Step { name, key });
            let after = keyed.map_or(after, |(_, after)| after);
            rest = after.strip_prefix('.').unwrap_or(after);
        }
        Self(steps)
    }

    /// The steps that lead to its module: `module` and a name, for each.
    pub fn modules(&self) -> &[Step<'a>] {
        let is_call = |pair: &&[Step]| pair.len() == 2 && pair[0].name == "module";
        &self.0[..2 * self.0.chunks(2).take_while(is_call).count()]
    }

    /// The address of its block within its module.
    pub fn local(&self) -> String {
        unkeyed(&self.0[self.modules().len()..])
    }

    /// The same for all that one block makes.
    pub fn unkeyed(&self) -> String {
        unkeyed(&self.0)
    }

    /// The innermost key that tells it from its siblings. A module's `count = 1` does not.
    pub fn last_key(&self) -> Option<&'a str> {
        let mut keys = self.0.iter().rev().filter_map(|step| step.key);
        keys.find(|key| *key != "0")
    }

    /// Whether this reference is to the block that makes `resource`.
    pub fn is_block_of(&self, resource: &Self) -> bool {
        let mut pairs = self.0.iter().zip(&resource.0);
        self.0.len() == resource.0.len() && pairs.all(|(own, other)| own.name == other.name)
    }

    /// As [`Self::is_block_of`], and no key that the reference gives says otherwise.
    pub fn admits(&self, resource: &Self) -> bool {
        let agrees = |(own, other): (&Step, &Step)| own.key.is_none() || own.key == other.key;
        self.is_block_of(resource) && self.0.iter().zip(&resource.0).all(agrees)
    }
}

fn unkeyed(steps: &[Step]) -> String {
    let names: Vec<&str> = steps.iter().map(|step| step.name).collect();
    names.join(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_may_hold_dots_and_brackets() {
        let address = Address::parse(r#"module.a["x.y[1]"].module.b.aws_instance.web[0]"#);
        assert_eq!(address.unkeyed(), "module.a.module.b.aws_instance.web");
        assert_eq!(address.local(), "aws_instance.web");
        assert_eq!(address.modules().len(), 4);
    }
}
