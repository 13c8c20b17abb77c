//! `ec2db man`, made from the definitions that parse the command line.

use clap::Command;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::error::Result;
use crate::output::Report;

/// One page, with a section for each command.
pub fn man_page(cli: Command) -> Result<Report<'static>> {
    let mut cli = cli.disable_help_subcommand(true);
    cli.build();
    let (man, mut page) = (Man::new(cli.clone()), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    examples(&cli).to_writer(&mut page)?;
    sections(&mut cli, "EC2DB", &mut page)?;
    Ok(Report::text(page))
}

fn sections(parent: &mut Command, parent_title: &str, page: &mut Vec<u8>) -> Result<()> {
    for command in parent.get_subcommands_mut() {
        let title = format!("{parent_title} {}", command.get_name().to_uppercase());
        let usage = command.render_usage().to_string();
        let about = command.get_about().cloned().unwrap_or_default();
        let mut heading = Roff::new();
        heading.control("SH", [title.as_str()]);
        heading.text([bold(usage.trim_start_matches("Usage: "))]);
        heading.control("PP", []).text([roman(about.to_string())]);
        heading.to_writer(page)?;
        let mut options = Vec::new();
        Man::new(command.clone()).render_options_section(&mut options)?;
        let subsections = String::from_utf8_lossy(&options).replace("\n.SH ", "\n.SS ");
        page.extend(subsections.bytes());
        examples(command).to_writer(page)?;
        sections(command, &title, page)?;
    }
    Ok(())
}

fn examples(command: &Command) -> Roff {
    let mut roff = Roff::new();
    roff.control("PP", []).control("nf", []);
    let text = command.get_after_help().cloned().unwrap_or_default();
    for line in text.to_string().lines() {
        roff.text([roman(line)]);
    }
    roff.control("fi", []);
    roff
}
