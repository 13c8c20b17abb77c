//! `update`, against stand-ins on loopback.

#[cfg(feature = "aws")]
mod access;
mod cut_off;
mod downloads;
#[cfg(feature = "aws")]
mod fake_api;
mod fake_site;
#[cfg(feature = "aws")]
mod live;
mod other_prices;
mod products;
mod proxies;
mod public;
mod published;
pub mod server;

use std::process::Command;

use serde_json::Value;

use crate::support::{Output, Sandbox};

/// `update {flags}` without credentials. Whatever it asks for, it asks of `url`.
pub fn command(sandbox: &Sandbox, url: &str, flags: &str) -> Command {
    let mut command = sandbox.command(&format!("update --price-list-url {url} {flags}"));
    command.env("AWS_ENDPOINT_URL", url);
    command
}

pub fn run(command: &mut Command) -> Output {
    Output::of(command, b"")
}

#[cfg(feature = "aws")]
pub fn with_keys(sandbox: &Sandbox, url: &str, flags: &str) -> Output {
    run(command(sandbox, url, flags)
        .env("AWS_ACCESS_KEY_ID", "testing")
        .env("AWS_SECRET_ACCESS_KEY", "testing"))
}

fn prices(sandbox: &Sandbox, region: &str) -> Value {
    sandbox.sql(&format!(
        "SELECT instance_type, price FROM on_demand_prices \
         WHERE region = '{region}' AND os = 'linux' ORDER BY 1"
    ))
}

fn credit_price(sandbox: &Sandbox) -> Value {
    let query = "SELECT credit_price FROM instance_prices \
                 WHERE instance_type = 't3.large' AND region = 'us-east-1'";
    sandbox.sql(query)[0][0].clone()
}
