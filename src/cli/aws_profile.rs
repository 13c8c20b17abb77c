//! The region that the AWS CLI would use.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ini::{Ini, ParseOption};

use crate::error::{Result, invalid};
use crate::io::environment::{PROFILE_VARIABLES, first_set, variable};
use crate::io::text;
use crate::limits;

/// `profile`, if given, is used in place of the one that the environment names.
pub fn region(profile: Option<&str>) -> Result<Option<String>> {
    if let Some((_, region)) = first_set(&["AWS_REGION", "AWS_DEFAULT_REGION"]) {
        return Ok(Some(region));
    }
    let named = first_set(&PROFILE_VARIABLES).map(|(_, name)| name);
    let profile = profile.or(named.as_deref()).unwrap_or("default");
    // botocore lays the credentials file over the config file.
    let credentials = read("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials")?;
    if let Some(region) = region_in(&credentials, |section| section == profile) {
        return Ok(Some(region));
    }
    let config = read("AWS_CONFIG_FILE", "~/.aws/config")?;
    Ok(region_in(&config, |it| profile_of(it) == Some(profile)))
}

/// A file that cannot be read counts as empty, as it does for botocore.
fn read(path_variable: &str, default_path: &str) -> Result<Ini> {
    let path = PathBuf::from(variable(path_variable).unwrap_or(default_path.into()));
    let text = text_of(&path).unwrap_or_default();
    // rust-ini knows only the comments that start a line; people indent and append them too.
    let lines = text.lines().filter_map(|it| it.split(['#', ';']).next());
    let literally = ParseOption {
        enabled_quote: false,
        enabled_escape: false,
        ..ParseOption::default()
    };
    Ini::load_from_str_opt(&Vec::from_iter(lines).join("\n"), literally)
        .map_err(|cause| invalid!("{}: it is no INI file ({})", path.display(), cause.msg))
}

fn text_of(path: &Path) -> Option<String> {
    let file = match path.strip_prefix("~") {
        Ok(rest) => File::open(etcetera::home_dir().ok()?.join(rest)),
        Err(_) => File::open(path),
    };
    io::read_to_string(text::decoded(file.ok()?).take(limits::DOCUMENT_BYTES)).ok()
}

/// The profile that a section of the config file is for.
fn profile_of(section: &str) -> Option<&str> {
    match section.split_once(char::is_whitespace) {
        Some(("profile", name)) => Some(name.trim().trim_matches(['"', '\''])),
        Some(_) => None,
        None => (section == "default").then_some(section),
    }
}

fn region_in(file: &Ini, is_wanted: impl Fn(&str) -> bool) -> Option<String> {
    let sections = file.iter().filter(|(name, _)| name.is_some_and(&is_wanted));
    let settings = sections.flat_map(|(_, settings)| settings.iter());
    let mut regions = settings.filter(|(key, _)| key.eq_ignore_ascii_case("region"));
    let (_, region) = regions.next_back()?;
    (!region.is_empty()).then(|| region.into())
}
