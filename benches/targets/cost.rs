//! The bill of a large account with suggestions, and of many groups with their templates.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::{Bench, EC2DB, inputs};

const INSTANCES: usize = 20_000;
const REGIONS: [&str; 5] = [
    "us-east-1",
    "us-east-2",
    "us-west-2",
    "eu-west-1",
    "ap-south-1",
];
/// Each has a name, a region and a type of its own, and runs in three zones.
const SERVICES: usize = 1_000;

pub fn run(bench: &Bench) {
    println!("cost --suggest (target: {INSTANCES} instances in 2 s and 200 MB; then at most 10x)");
    let measure = |instances: usize| {
        let hourly = write_instances(&bench.path("instances.json"), instances);
        let megabytes = bench.path("instances.json").metadata().unwrap().len() as f64 / 1e6;
        let line = format!("time -f %M -o peak '{EC2DB}' cost - --suggest -o json");
        let [seconds] = bench.medians(3, [&line], Some("instances.json"));
        bench.remove("instances.json");
        let bill: Value = serde_json::from_str(&bench.read("out")).unwrap();
        let billed = bill["total"]["hourly"].as_f64().unwrap();
        assert!(
            (billed / hourly - 1.0).abs() < 1e-9,
            "{billed} is not {hourly}"
        );
        let peak = bench.read("peak").trim().parse::<f64>().unwrap() / 1024.0;
        println!(
            "  {instances} instances, {megabytes:.0} MB: {seconds:.2} s, {peak:.0} MiB at most"
        );
        [seconds, peak]
    };
    let (small, large) = (measure(INSTANCES), measure(10 * INSTANCES));
    let [time, memory] = std::array::from_fn(|index| large[index] / small[index]);
    println!("  growth: time {time:.1}x, memory {memory:.1}x");
}

pub fn volumes(bench: &Bench) {
    println!("cost of {INSTANCES} instances with two volumes each (target: 3 s and 200 MB)");
    let hourly = write_instances(&bench.path("instances.json"), INSTANCES);
    let of_volumes = write_volumes(&bench.path("volumes.json"), 2 * INSTANCES);
    let files = "instances.json -";
    let line =
        format!("time -f %M -o peak '{EC2DB}' cost {files} --suggest --group-by team -o json");
    let [seconds] = bench.medians(3, [&line], Some("volumes.json"));
    let bill: Value = serde_json::from_str(&bench.read("out")).unwrap();
    let (billed, expected) = (
        bill["total"]["monthly"].as_f64().unwrap(),
        hourly * 730.0 + of_volumes,
    );
    assert!(
        (billed / expected - 1.0).abs() < 1e-9,
        "{billed} is not {expected}"
    );
    let peak = bench.read("peak").trim().parse::<f64>().unwrap() / 1024.0;
    println!("  {seconds:.2} s, {peak:.0} MiB at most");
}

/// A root and a data volume for each instance. Returns what they cost a month in us-east-1.
fn write_volumes(path: &Path, count: usize) -> f64 {
    let mut random = fastrand::Rng::with_seed(15);
    let mut out = BufWriter::new(File::create(path).unwrap());
    let mut monthly = 0.0;
    write!(out, "{{\"Volumes\": [").unwrap();
    for number in 0..count {
        let (volume_type, price) = [("gp2", 0.1), ("gp3", 0.08)][random.usize(..2)];
        let is_root = number % 2 == 0;
        let gib = if is_root { 20 } else { random.u32(1..=1000) };
        let (id, time) = (format!("vol-{number:017x}"), "2026-01-05T10:00:00+00:00");
        let volume = json!({
            "Attachments": [{
                "AttachTime": time, "DeleteOnTermination": is_root, "State": "attached",
                "Device": if is_root { "/dev/xvda" } else { "/dev/sdf" },
                "InstanceId": format!("i-{:017x}", number / 2), "VolumeId": id,
            }],
            "AvailabilityZone": "us-east-1a", "CreateTime": time, "Encrypted": true, "Iops": 3000,
            "MultiAttachEnabled": false, "Size": gib, "SnapshotId": "", "State": "in-use",
            "Tags": [{"Key": "Name", "Value": format!("disk-{number}")}],
            "VolumeId": id, "VolumeType": volume_type,
        });
        let separator = if number == 0 { "" } else { "," };
        write!(out, "{separator}\n{volume:#}").unwrap();
        monthly += f64::from(gib) * price;
    }
    writeln!(out, "]}}").unwrap();
    monthly
}

pub fn groups(bench: &Bench) {
    println!("cost of groups with their templates (target: 5,000 take at most 12x as long as 500)");
    let forms = [
        ("AWS CLI", described_groups as fn(_) -> _),
        ("Terraform", planned_groups),
    ];
    for (form, document) in forms {
        let [small, large] = [500, 5_000].map(|count| {
            std::fs::write(bench.path("groups.json"), document(count).to_string()).unwrap();
            let [seconds] = bench.medians(5, ["ec2db cost - -o json"], Some("groups.json"));
            let bill: Value = serde_json::from_str(&bench.read("out")).unwrap();
            // Each group has two m5.large, at 0.096 an hour.
            let hourly = bill["total"]["compute_monthly"].as_f64().unwrap() / 730.0;
            assert!((hourly / count as f64 - 0.192).abs() < 1e-9, "{hourly}");
            seconds
        });
        println!(
            "  {form}: {small:.3} s and {large:.3} s ({:.1}x)",
            large / small
        );
    }
}

fn described_groups(count: usize) -> Value {
    let group = |number| {
        json!({
            "AutoScalingGroupName": format!("group-{number}"),
            "MinSize": 0, "MaxSize": 9, "DesiredCapacity": 2,
            "AvailabilityZones": ["us-east-1a", "us-east-1b"],
            "LaunchTemplate": {"LaunchTemplateId": format!("lt-{number}"), "Version": "$Latest"},
        })
    };
    let template = |number| {
        json!({
            "LaunchTemplateId": format!("lt-{number}"), "VersionNumber": 1, "DefaultVersion": true,
            "LaunchTemplateData": {"InstanceType": "m5.large", "ImageId": "ami-1"},
        })
    };
    json!({
        "AutoScalingGroups": Vec::from_iter((0..count).map(group)),
        "LaunchTemplateVersions": Vec::from_iter((0..count).map(template)),
    })
}

/// A plan that creates them with `for_each`, so that only its configuration pairs them.
fn planned_groups(count: usize) -> Value {
    let group = json!({"desired_capacity": 2, "launch_template": [{"version": "$Latest"}]});
    let template = json!({"instance_type": "m5.large"});
    let mut resources = Vec::new();
    for number in 0..count {
        for (kind, values) in [
            ("aws_autoscaling_group", &group),
            ("aws_launch_template", &template),
        ] {
            let address = format!("{kind}.this[\"{number}\"]");
            resources.push(json!({"address": address, "type": kind, "values": values}));
        }
    }
    let link = json!([{"id": {"references": ["aws_launch_template.this", "each.key"]}}]);
    let block =
        json!({"address": "aws_autoscaling_group.this", "expressions": {"launch_template": link}});
    json!({
        "planned_values": {"root_module": {"resources": resources}},
        "configuration": {"root_module": {"resources": [block]}},
    })
}

/// As the AWS CLI prints them. Returns what they cost an hour.
fn write_instances(path: &Path, count: usize) -> f64 {
    let rows = inputs::PRICES
        .lines()
        .map(|it| Vec::from_iter(it.split(',')));
    // The catalog corrects the file's prices of some P types.
    let is_usable = |row: &Vec<&str>| REGIONS.contains(&row[0]) && !row[1].starts_with('p');
    let rows = Vec::from_iter(rows.filter(is_usable));
    let mut random = fastrand::Rng::with_seed(14);
    let services = Vec::from_iter((0..SERVICES).map(|_| &rows[random.usize(..rows.len())]));
    let mut out = BufWriter::new(File::create(path).unwrap());
    let mut hourly = 0.0;
    write!(out, "{{\"Reservations\": [").unwrap();
    for number in 0..count {
        let service = random.usize(..SERVICES);
        let [region, instance_type, price] = services[service][..] else {
            panic!("a price has three fields");
        };
        let zone = format!("{region}{}", random.char('a'..='c'));
        let reservation = json!({
            "ReservationId": format!("r-{number:017x}"),
            "OwnerId": "123456789012",
            "Instances": [instance(number, service, instance_type, &zone)],
        });
        let separator = if number == 0 { "" } else { "," };
        write!(out, "{separator}\n{reservation:#}").unwrap();
        hourly += price.parse::<f64>().unwrap();
    }
    writeln!(out, "]}}").unwrap();
    hourly
}

fn instance(number: usize, service: usize, instance_type: &str, zone: &str) -> Value {
    let time = "2026-01-05T10:00:00+00:00";
    let address = format!(
        "10.{}.{}.{}",
        number >> 16,
        (number >> 8) & 255,
        number & 255
    );
    let host = format!("ip-{}.ec2.internal", address.replace('.', "-"));
    let groups = json!([{"GroupName": "default", "GroupId": "sg-0123456789abcdef0"}]);
    let volume = json!({
        "AttachTime": time, "DeleteOnTermination": true, "Status": "attached",
        "VolumeId": format!("vol-{number:017x}"),
    });
    let interface = json!({
        "Attachment": {"AttachTime": time, "DeviceIndex": 0, "Status": "attached"},
        "Groups": groups, "MacAddress": "02:00:00:00:00:00", "Status": "in-use",
        "NetworkInterfaceId": format!("eni-{number:017x}"), "PrivateDnsName": host,
        "PrivateIpAddresses": [{"Primary": true, "PrivateIpAddress": address}],
        "SubnetId": "subnet-0123456789abcdef0", "VpcId": "vpc-0123456789abcdef0",
    });
    json!({
        "ImageId": "ami-0123456789abcdef0", "InstanceId": format!("i-{number:017x}"),
        "InstanceType": instance_type, "LaunchTime": time, "Monitoring": {"State": "disabled"},
        "Placement": {"AvailabilityZone": zone, "GroupName": "", "Tenancy": "default"},
        "PrivateDnsName": host, "PrivateIpAddress": address, "ProductCodes": [],
        "State": {"Code": 16, "Name": "running"}, "Architecture": "x86_64",
        "BlockDeviceMappings": [{"DeviceName": "/dev/xvda", "Ebs": volume}],
        "EbsOptimized": true, "EnaSupport": true, "Hypervisor": "xen",
        "NetworkInterfaces": [interface], "RootDeviceName": "/dev/xvda", "RootDeviceType": "ebs",
        "SecurityGroups": groups, "SourceDestCheck": true, "VirtualizationType": "hvm",
        "Tags": [
            {"Key": "Name", "Value": format!("service{service}x-{number}")},
            {"Key": "team", "Value": format!("team-{}", service % 40)},
        ],
        "MetadataOptions": {"State": "applied", "HttpTokens": "required"},
        "PlatformDetails": "Linux/UNIX", "UsageOperation": "RunInstances",
    })
}
