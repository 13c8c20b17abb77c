//! `select -f`, `cost` and `plan` agree about a document, and none of its objects vanishes.

use serde_json::json;

use super::{case, pod_spec, workload};
use crate::support::{Sandbox, codes, list, names, note};

const COMMANDS: [&str; 3] = ["select -f", "cost", "plan"];

#[test]
fn objects_that_run_together_are_an_error_that_names_the_line() {
    let pod = format!("kind: Pod\nspec: {}\n", pod_spec());
    let in_a_list = format!(
        "kind: List\nitems:\n- {}",
        [&pod, &pod].map(|it| it.replace('\n', "\n  ")).concat()
    );
    let page = "Reservations:\n- Instances: [{InstanceId: i-1, InstanceType: m5.large}]\n";
    let sandbox = Sandbox::new();
    for command in COMMANDS {
        let line = format!("{command} {}", case("manifests-run-together.yaml"));
        sandbox
            .run(&line)
            .exits(2)
            .says("run together")
            .says("line 5");
        for (input, line) in [
            (pod.repeat(2), 3),
            (in_a_list.clone(), 5),
            (page.repeat(2), 3),
        ] {
            let refusal = sandbox.pipe(&format!("{command} -"), input).exits(2);
            refusal.says("run together").says(&format!("line {line}"));
        }
    }
}

#[test]
fn what_one_command_refuses_all_refuse() {
    let mut web = workload("Deployment", "web", json!({}));
    web["spec"]["template"]["spec"]["tolerations"] = json!([{"key": "gpu", "efect": "NoSchedule"}]);
    let scaled = workload("Deployment", "web", json!({"replicas": "many"}));
    for command in COMMANDS {
        for (input, cause) in [(&web, "did you mean 'effect'"), (&scaled, "spec.replicas")] {
            let output = Sandbox::new().pipe(&format!("{command} -"), input.to_string());
            output.exits(2).says(cause);
        }
    }
}

#[test]
fn each_command_reports_a_mistyped_kind_and_what_it_passes_over() {
    let input = list([
        workload("Deployment", "web", json!({})),
        workload("Statefulset", "db", json!({})),
        json!({"kind": "Service", "metadata": {"name": "front"}}),
    ]);
    for command in COMMANDS {
        let line = format!("{command} - -o json --strict");
        let answer = Sandbox::new()
            .pipe(&line, input.to_string())
            .exits(1)
            .json();
        assert_eq!(
            note(&answer, "unknown-kind")["subjects"],
            json!(["Statefulset"])
        );
        assert_eq!(
            note(&answer, "ignored-objects")["subjects"],
            json!(["Service"])
        );
    }
}

#[test]
fn a_limit_range_counts_from_any_file_and_of_two_the_larger() {
    let range = |cpu: u32| {
        let limits = json!([{"type": "Container", "defaultRequest": {"cpu": cpu}}]);
        json!({"kind": "LimitRange", "spec": {"limits": limits}}).to_string()
    };
    let sandbox = Sandbox::new();
    sandbox.write("pod.yaml", "{kind: Pod, spec: {containers: [{name: app}]}}");
    sandbox
        .write("small.json", range(1))
        .write("large.json", range(3));
    for files in [
        "-f pod.yaml -f small.json -f large.json",
        "-f large.json small.json pod.yaml",
    ] {
        let answer = sandbox.select(&format!("{files} --rules kubernetes --include 'm5.*'"));
        assert_eq!(names(&answer)[0], "m5.xlarge");
    }
}

#[test]
fn a_table_in_a_folder_is_read_or_a_shortfall_unless_it_is_about_something_else() {
    let sandbox = Sandbox::new();
    let line = format!("cost {} --budget 500 -o json", case("folder-with-typo"));
    let bill = sandbox.run(&line).exits(1).json();
    assert_eq!(
        (&bill["total"]["monthly"], &bill["total"]["complete"]),
        (&json!(280.32), &json!(false))
    );
    let unread = note(&bill, "unreadable-table")["subjects"][0]
        .as_str()
        .unwrap();
    assert!(unread.ends_with("b.csv"));

    std::fs::create_dir(sandbox.path("app")).unwrap();
    sandbox.write("app/fleet.csv", "instance_type,count\nm5.large,4\n");
    sandbox.write("app/people.csv", "name,team\nops,[platform\n");
    let bill = sandbox
        .run("cost app --budget 500 --strict -o json")
        .ok()
        .json();
    assert!(codes(&bill).contains(&"ignored-documents"));
}
