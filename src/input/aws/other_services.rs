//! Which resources of other services cost money.
//!
//! AWS adds types every week, so a type counts as billable unless it is known to be free. The
//! words below have no case or punctuation, and so serve CloudFormation and Terraform alike.

use crate::model::words::fold;

/// Services, and parts of EC2, whose resources are all free. They follow `aws`.
const FREE_STARTS: &str = "account appautoscaling applicationautoscaling autoscaling cdkmetadata \
    cloudformationwaitcondition default ebsdefault ebsencryption eksaccess eksidentity \
    ekspodidentity iam identitystore organizations ram resourcegroups s3account servicequotas \
    sso";

/// What only configures or connects other resources.
const FREE_ENDS: &str = "accessblock acceptor accepter acl alias association attachment authorizer \
    certificate configuration controls deployment dhcpoptions ecscluster egress eksaddon \
    eventsourcemapping eventrule eventsrule eventtarget ingress integration internetgateway \
    keypair listener logging mapping method networkinterface notification optiongroup \
    parametergroup peeringconnection permission placementgroup policy prefixlist record recordset \
    response route routetable rule securitygroup ssmdocument ssmparameter subnet subnetgroup \
    subscription tag targetgroup taskdefinition validation version versioning vpc";

/// These start or end as a free one does, and yet are billed.
const BILLED_PARTS: &str = "appautoscalingtarget scalabletarget \
    clientvpnnetworkassociation cloudwan networkmanager shieldsubscription \
    transitgatewayattachment transitgatewaypeeringattachment transitgatewayvpcattachment webacl";

pub fn is_billable(kind: &str) -> bool {
    let folded = fold(kind);
    let Some(name) = folded.strip_prefix("awscc").or(folded.strip_prefix("aws")) else {
        return false;
    };
    let is_free = FREE_STARTS.split(' ').any(|it| name.starts_with(it))
        || FREE_ENDS.split(' ').any(|it| name.ends_with(it));
    let is_exception = || BILLED_PARTS.split(' ').any(|it| name.contains(it));
    !is_free || is_exception()
}
