//! The examples in the README and the docs print what they show, and the links lead somewhere.

use std::path::PathBuf;

use crate::support::{Sandbox, project};

fn pages() -> impl Iterator<Item = PathBuf> {
    let docs = std::fs::read_dir(project("docs")).unwrap();
    docs.map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain([project("README.md")])
}

/// A folder that has the example files where a clone has them.
fn clone_of_examples() -> Sandbox {
    let sandbox = Sandbox::new();
    let folder = sandbox.path("docs/examples");
    std::fs::create_dir_all(&folder).unwrap();
    for entry in std::fs::read_dir(project("docs/examples")).unwrap() {
        let example = entry.unwrap();
        std::fs::copy(example.path(), folder.join(example.file_name())).unwrap();
    }
    sandbox
}

/// Each fenced block of one language, with the text since the block before.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<(&'a str, &'a str)> {
    let parts: Vec<&str> = page.split("```").collect();
    let block =
        |pair: &[&'a str]| Some((pair[0], pair[1].strip_prefix(language)?.strip_prefix('\n')?));
    parts.chunks_exact(2).filter_map(block).collect()
}

/// The commands of a page share a folder, with each CSV or YAML block after "`NAME`:" as a file.
/// Standard output must be as shown; of the notes, an example may leave some out.
/// One that shows notes alone must find nothing.
#[test]
fn each_example_prints_what_its_page_shows() {
    let mut examples = 0;
    for path in pages() {
        let page = std::fs::read_to_string(path).unwrap();
        let sandbox = clone_of_examples();
        for (before, text) in [blocks(&page, "csv"), blocks(&page, "yaml")].concat() {
            if let Some(before) = before.trim_end().strip_suffix("`:") {
                sandbox.write(before.rsplit('`').next().unwrap(), text);
            }
        }
        for (_, block) in blocks(&page, "console") {
            for example in block.split("$ ec2db ").skip(1) {
                check(&sandbox, example);
                examples += 1;
            }
        }
    }
    assert!(examples >= 10);
}

fn check(sandbox: &Sandbox, example: &str) {
    // An example's prices grow older.
    let ageless = |text: &str| text.replace("over 30 days old", "over a year old");
    let example = ageless(example);
    let (command, shown) = example.split_once('\n').unwrap();
    let (notes, data): (Vec<_>, Vec<_>) =
        shown.lines().partition(|line| line.starts_with("note: "));
    let finds_nothing = data.is_empty() && !notes.is_empty();
    let output = sandbox.run(command).exits(finds_nothing.into());
    if !finds_nothing {
        let printed = ageless(&output.stdout);
        assert_eq!(Vec::from_iter(printed.lines()), data, "{command}");
    }
    for note in notes {
        assert!(output.stderr.contains(note), "{command}: {}", output.stderr);
    }
}

#[test]
fn every_link_between_pages_leads_to_a_file() {
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let targets = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(
                page.with_file_name(target).exists(),
                "{}: {target}",
                page.display()
            );
        }
    }
}
