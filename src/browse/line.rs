//! The line that is being typed, and the caret in it.

use crate::output::clean;

/// Far more than a person types, and little enough to read again at each key.
const LONGEST: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Backspace,
    Delete,
    DeleteWord,
    Clear,
    Left,
    Right,
    Start,
    End,
}

/// Holds nothing that a terminal would act on.
#[derive(Default)]
pub struct InputLine {
    pub before_caret: String,
    after_caret: String,
}

impl InputLine {
    pub fn of(text: &str) -> Self {
        let mut line = Self::default();
        line.insert(text);
        line
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.before_caret, self.after_caret)
    }

    pub fn is_blank(&self) -> bool {
        self.text().trim().is_empty()
    }

    /// A pasted line break parts two words, as a space does.
    pub fn insert(&mut self, text: &str) {
        let spaced = |c: char| if c.is_whitespace() { ' ' } else { c };
        let is_inert = |c: &char| clean(&c.to_string()).len() == c.len_utf8();
        let room = LONGEST.saturating_sub(self.text().len());
        let inserted = text.chars().map(spaced).filter(is_inert).take(room);
        self.before_caret.extend(inserted);
    }

    /// What is typed next will not run into the last word.
    pub fn start_word(&mut self) {
        self.edit(Edit::End);
        if !self.before_caret.is_empty() && !self.before_caret.ends_with(' ') {
            self.before_caret.push(' ');
        }
    }

    pub fn edit(&mut self, edit: Edit) {
        let (before, after) = (&mut self.before_caret, &mut self.after_caret);
        let pop_front = |text: &mut String| (!text.is_empty()).then(|| text.remove(0));
        match edit {
            Edit::Backspace => _ = before.pop(),
            Edit::Delete => _ = pop_front(after),
            Edit::DeleteWord => {
                let space = before.trim_end().rfind(' ');
                before.truncate(space.map_or(0, |at| at + 1));
            }
            Edit::Clear => *self = Self::default(),
            Edit::Left => after.insert_str(0, &String::from_iter(before.pop())),
            Edit::Right => before.extend(pop_front(after)),
            Edit::Start => after.insert_str(0, &std::mem::take(before)),
            Edit::End => before.push_str(&std::mem::take(after)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_happen_at_the_caret() {
        let mut line = InputLine::of("cpu=4 mémory=8");
        line.edit(Edit::Start);
        (0..7).for_each(|_| line.edit(Edit::Right));
        line.edit(Edit::Delete);
        line.insert("e");
        assert_eq!(line.text(), "cpu=4 memory=8");
        line.edit(Edit::End);
        line.edit(Edit::DeleteWord);
        line.edit(Edit::Left);
        line.edit(Edit::Backspace);
        assert_eq!((&*line.before_caret, &*line.text()), ("cpu=", "cpu= "));
    }
}
