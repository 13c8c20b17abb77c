//! Terraform's addresses, such as `module.eks["a"].aws_launch_template.this[0]`.

/// A name, and the key that `count` or `for_each` gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step<'a> {
    pub name: &'a str,
    pub key: Option<&'a str>,
}

/// A resource, or a reference to one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

    /// The same for all that one block makes.
    pub fn unkeyed(&self) -> String {
        Vec::from_iter(self.0.iter().map(|step| step.name)).join(".")
    }

    /// The key of the resource itself.
    pub fn key(&self) -> Option<&'a str> {
        self.0.last()?.key
    }

    /// The references that may mean this resource: it, with any of its keys left out.
    pub fn spellings(&self) -> Vec<Self> {
        // Modules are not nested so deep, and each key doubles the number.
        const MOST_KEYS: usize = 6;
        let mut all = vec![self.clone()];
        let keyed = (0..self.0.len())
            .rev()
            .filter(|at| self.0[*at].key.is_some());
        for at in keyed.take(MOST_KEYS) {
            for mut shorter in all.clone() {
                shorter.0[at].key = None;
                all.push(shorter);
            }
        }
        all
    }
}

/// The address without the modules that lead to it.
pub fn within_module(address: &str) -> &str {
    let parsed = Address::parse(address);
    let first = parsed.0.get(parsed.modules().len());
    // The step's name is a part of the address, so its place there is where the rest starts.
    let start = first.map_or(0, |step| {
        step.name.as_ptr().addr() - address.as_ptr().addr()
    });
    &address[start..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_may_hold_dots_and_brackets() {
        let address = Address::parse(r#"module.a["x.y[1]"].module.b.aws_instance.web[0]"#);
        assert_eq!(address.unkeyed(), "module.a.module.b.aws_instance.web");
        assert_eq!(address.spellings().len(), 4);
        assert_eq!(address.modules().len(), 4);
        assert_eq!(within_module(r#"module.a["x.y"].b.c["d"]"#), r#"b.c["d"]"#);
    }
}
