//! Finding credentials, and telling their absence from their failure.

use std::time::Duration;

use aws_config::default_provider::credentials::DefaultCredentialsChain;
use aws_config::imds::{self, client::error::ImdsError};
use aws_config::profile::ProfileFileCredentialsProvider;
use aws_config::provider_config::ProviderConfig;
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::provider::ProvideCredentials;
use aws_credential_types::provider::error::CredentialsError;

use super::failure::{causes, describe};
use crate::error::{Error, Result, invalid};
use crate::ingest::fetch::request::UpdateOptions;
use crate::io::environment::{PROFILE_VARIABLES, first_set};

/// Off EC2 nothing answers, and the fall-back should not wait for it.
const METADATA_TIMEOUT: Duration = Duration::from_secs(1);

/// The settings of every client; `None` where there are no credentials.
pub async fn configure(options: &UpdateOptions, home: &str) -> Result<Option<SdkConfig>> {
    let region = Region::new(home.to_string());
    let timeouts = TimeoutConfig::builder()
        .connect_timeout(options.timeout)
        .operation_attempt_timeout(options.timeout)
        .build();
    let providers = ProviderConfig::without_region()
        .with_behavior_version(Some(BehaviorVersion::latest()))
        .with_region(Some(region.clone()))
        .with_timeout_config(timeouts.clone());
    let mut loader = aws_config::defaults(BehaviorVersion::latest());
    let found = match &options.profile {
        // As in the AWS CLI, a profile named by a flag outranks keys in the environment.
        Some(name) => {
            loader = loader.profile_name(name);
            let profile = ProfileFileCredentialsProvider::builder()
                .configure(&providers)
                .profile_name(name)
                .build();
            profile.provide_credentials().await
        }
        None => {
            let metadata = imds::Client::builder()
                .configure(&providers)
                .max_attempts(1)
                .connect_timeout(METADATA_TIMEOUT)
                .read_timeout(METADATA_TIMEOUT);
            let mut chain = DefaultCredentialsChain::builder()
                .configure(providers)
                .region(region.clone())
                .imds_client(metadata.build());
            if let Some((_, name)) = first_set(&PROFILE_VARIABLES) {
                chain = chain.profile_name(&name);
                loader = loader.profile_name(name);
            }
            chain.build().await.provide_credentials().await
        }
    };
    let credentials = match (found, &options.profile) {
        (Ok(credentials), _) => credentials,
        (Err(error), Some(name)) => return Err(profile_failure(name, &error)),
        (Err(error), None) if means_none(&error) => return Ok(None),
        (Err(error), None) => {
            let error = invalid!("AWS credentials: {}", describe(&error));
            let advice = "repair them, or read the public files with {no-credentials}";
            return Err(error.advising(advice));
        }
    };
    // They are found once, so that a credential process prompts once.
    // Retries are ours, so that they are rate-limited.
    let loader = loader
        .credentials_provider(credentials)
        .retry_config(RetryConfig::disabled())
        .region(region)
        .timeout_config(timeouts);
    Ok(Some(loader.load().await))
}

fn profile_failure(name: &str, error: &CredentialsError) -> Error {
    let error = match error {
        CredentialsError::CredentialsNotLoaded(_) => invalid!(
            "it, or its source_profile, does not exist or has no credentials; \
             `aws configure list-profiles` lists the profiles"
        ),
        _ => invalid!("{}", describe(error)),
    };
    error.at(name).at_setting("profile")
}

/// Other clouds answer at the metadata address too, with errors.
fn means_none(error: &CredentialsError) -> bool {
    matches!(error, CredentialsError::CredentialsNotLoaded(_))
        || causes(error).any(|cause| cause.is::<ImdsError>())
}
