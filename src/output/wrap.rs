//! Fitting text to a terminal.

/// The columns of a terminal that `text` takes.
pub fn width(text: &str) -> usize {
    unicode_width::UnicodeWidthStr::width(text)
}

/// Breaks `text` at spaces. A `command` in backticks stays on one line, so that it can be copied.
pub fn wrap(text: &str, columns: usize) -> Vec<String> {
    let mut in_command = false;
    let words = text.split(|c| {
        in_command ^= c == '`';
        c == ' ' && !in_command
    });
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if width(line) + 1 + width(word) <= columns => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// As [`wrap`], and also breaks a word that is too long: after a `/` or the like, if it has one.
pub fn wrap_within(text: &str, columns: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for line in wrap(text, columns) {
        let mut rest = line.as_str();
        while !line.contains('`')
            && let Some(end) = overflow(rest, columns)
        {
            let joint = rest[..end]
                .rfind(['/', '-', ',', ':', '.', '_'])
                .filter(|at| *at >= end / 2);
            let (head, tail) = rest.split_at(joint.map_or(end, |at| at + 1));
            lines.push(head.into());
            rest = tail;
        }
        lines.push(rest.into());
    }
    lines
}

/// Where the first character that does not fit starts. A line takes at least one character.
fn overflow(text: &str, columns: usize) -> Option<usize> {
    let mut used = 0;
    let mut characters = text.char_indices();
    let found = characters.find(|(at, c)| {
        used += unicode_width::UnicodeWidthChar::width(*c).unwrap_or(0);
        used > columns && *at > 0
    });
    found.map(|(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_keeps_a_command_whole() {
        assert_eq!(
            wrap("it is old; run `ec2db update -r all` now", 14),
            ["it is old; run", "`ec2db update -r all`", "now"]
        );
    }
}
