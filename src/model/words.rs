//! Matching the words that people type, and wording what goes back to them.

use std::cmp::Reverse;
use std::fmt::Display;

use crate::error::{Error, Result, invalid};

/// Lower case, letters and digits only: `Instance Type` and `instance_type` fold alike.
pub fn fold(text: &str) -> String {
    folded(text).collect()
}

/// Whether two texts [`fold`] to the same. Most differ in their first letter, where this stops.
pub fn fold_alike(one: &str, other: &str) -> bool {
    // This runs for every key of a large plan, and bytes are several times faster.
    fn folded_ascii(text: &str) -> impl Iterator<Item = u8> {
        let kept = text.bytes().filter(u8::is_ascii_alphanumeric);
        kept.map(|byte| byte.to_ascii_lowercase())
    }
    if one.is_ascii() && other.is_ascii() {
        return folded_ascii(one).eq(folded_ascii(other));
    }
    folded(one).eq(folded(other))
}

fn folded(text: &str) -> impl Iterator<Item = char> {
    let kept = text.chars().filter(|c| c.is_alphanumeric());
    kept.flat_map(char::to_lowercase)
}

/// Lower case with hyphens for spaces, as Karpenter and Auto Scaling spell hardware.
pub fn kebab(text: &str) -> String {
    text.trim().to_lowercase().replace(' ', "-")
}

/// User text in quotes, cut short so that a message stays readable.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("'{}...'", &text[..end]),
        None => format!("'{text}'"),
    }
}

/// The known word that `typed` is most likely a typo of.
pub fn closest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if typed.len() > 200 {
        return None;
    }
    let typed = typed.to_lowercase();
    let allowed = (typed.len() / 3).clamp(1, 3);
    // Of equally near words, the one with the longest common start wins.
    let score = |word: &'a str| {
        let lower = word.to_lowercase();
        let shared = lower.bytes().zip(typed.bytes()).take_while(|(a, b)| a == b);
        let distance = strsim::osa_distance(&typed, &lower);
        (distance, Reverse(shared.count()), word)
    };
    let (distance, _, word) = known.into_iter().map(score).min()?;
    (distance <= allowed).then_some(word)
}

/// The end of a message, with the word that was likely meant; empty if there is none.
pub fn did_you_mean(meant: Option<impl AsRef<str>>) -> String {
    meant.map_or(String::new(), |word| {
        format!("; did you mean '{}'?", word.as_ref())
    })
}

/// "unknown {what} 'x'", with a suggestion or, failing that, a short list of the choices.
pub fn unknown<'a>(what: &str, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let known: Vec<&str> = known.into_iter().collect();
    let advice = match closest(typed, known.iter().copied()) {
        Some(word) => did_you_mean(Some(word)),
        None if (1..=40).contains(&known.len()) => format!("; use one of: {}", known.join(", ")),
        None => String::new(),
    };
    invalid!("unknown {what} {}{advice}", quoted(typed))
}

/// Looks `typed` up whatever its case and punctuation. A value may have several spellings.
pub fn choose<T: Copy>(what: &str, typed: &str, choices: &[(&str, T)]) -> Result<T> {
    let exact = choices.iter().find(|(word, _)| *word == typed);
    match exact.or_else(|| choices.iter().find(|(word, _)| fold_alike(word, typed))) {
        Some((_, value)) => Ok(*value),
        None => Err(unknown(what, typed, choices.iter().map(|(word, _)| *word))),
    }
}

/// As [`choose`], among the names of an enum's variants.
pub fn choose_variant<T>(what: &str, typed: &str) -> Result<T>
where
    T: Copy + Into<&'static str> + strum::VariantArray,
{
    let named = |variant: &T| ((*variant).into(), *variant);
    let choices: Vec<(&str, T)> = T::VARIANTS.iter().map(named).collect();
    choose(what, typed, &choices)
}

/// "1 type", "2 types", "3 matches".
pub fn count<N: Display + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    if number == N::from(1) {
        return format!("1 {noun}");
    }
    let ending = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// The first few of a list: "a, b, c, d and 4 more".
pub fn some_of<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    first_of(6, items)
}

/// As [`some_of`], with at most so many named.
pub fn first_of<T: AsRef<str>>(most: usize, items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let first = items.by_ref().take(most);
    let shown = Vec::from_iter(first.map(|item| item.as_ref().to_string()));
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Notes in the order they arose, each once.
#[derive(Clone, Debug)]
pub struct Notes<T = String>(Vec<T>);

impl<T> Default for Notes<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: PartialEq> Notes<T> {
    pub fn add(&mut self, note: impl Into<T>) {
        let note = note.into();
        if !self.0.contains(&note) {
            self.0.push(note);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    pub fn into_vec(self) -> Vec<T> {
        self.0
    }
}

impl<T: PartialEq> Extend<T> for Notes<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, notes: I) {
        notes.into_iter().for_each(|note| self.add(note));
    }
}

/// Such as `shop/web`.
pub fn full_name(namespace: &Option<String>, name: &Option<String>) -> Option<String> {
    let name = name.as_deref()?;
    Some(match namespace {
        Some(namespace) => format!("{namespace}/{name}"),
        None => name.into(),
    })
}
