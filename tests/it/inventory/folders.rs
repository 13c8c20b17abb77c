//! `select -f` on folders, and on several files after one flag.

use std::fs;

use crate::support::Sandbox;

fn pod(name: &str) -> String {
    format!("{{kind: Pod, metadata: {{name: {name}}}, spec: {{containers: [{{name: a}}]}}}}")
}

fn application() -> Sandbox {
    let sandbox = Sandbox::new();
    for folder in ["app/jobs", "app/.git", "none"] {
        fs::create_dir_all(sandbox.path(folder)).unwrap();
    }
    sandbox
        .write("app/web.yaml", pod("web"))
        .write("app/api.YML", pod("api"))
        .write("app/jobs/report.yaml", pod("report"))
        .write("app/.git/old.yaml", pod("old"))
        .write(
            "app/service.yaml",
            "{kind: Service, metadata: {name: front}}",
        )
        .write("app/values.yaml", "replicas: 3")
        .write("app/Chart.yaml", "{apiVersion: v2, name: app}")
        .write("app/list.json", "[1, 2]")
        .write("app/empty.yaml", "")
        .write("app/README.md", "{ not: [ yaml");
    sandbox
}

fn subjects(sandbox: &Sandbox, flags: &str) -> String {
    let answers = sandbox
        .run(&format!("select -o json {flags}"))
        .ok()
        .json_lines();
    let names = answers
        .iter()
        .map(|answer| answer["name"].as_str().unwrap());
    Vec::from_iter(names).join(" ")
}

#[test]
fn a_folder_is_read_by_name_with_all_below_it() {
    let sandbox = application();
    assert_eq!(subjects(&sandbox, "-f app"), "api report web");
    sandbox.run("select -f app").ok().says("Service");
}

#[test]
fn one_flag_takes_several_files_in_their_order() {
    let sandbox = application();
    let flags = "-f app/web.yaml app/service.yaml app/jobs --limit 1 -f app/api.YML";
    assert_eq!(subjects(&sandbox, flags), "web report api");
    let piped = sandbox.pipe("select -o json -f app/web.yaml - -q", pod("piped"));
    assert_eq!(piped.ok().json_lines()[1]["name"], "piped");
}

#[test]
fn each_flag_must_yield_a_request_and_each_file_must_be_sound() {
    let sandbox = application();
    let refusal = |flags: &str| sandbox.run(&format!("select {flags}")).exits(2);
    refusal("-f app/web.yaml -f app/service.yaml").says("app/service.yaml: nothing to select for");
    refusal("-f app/service.yaml app/empty.yaml").says("only the kind Service");
    refusal("-f none").says("none: the folder has no file");
    refusal("-f app app/missing.yaml").says("app/missing.yaml");
    sandbox.write("app/jobs/broken.yaml", "kind: [Pod");
    assert_eq!(refusal("-f app").says("broken.yaml").stdout, "");
}

#[cfg(unix)]
#[test]
fn only_a_link_that_should_lead_to_a_document_must_do_so() {
    let sandbox = application();
    let link = |target, name| std::os::unix::fs::symlink(target, sandbox.path(name)).unwrap();
    link("nowhere", "app/.#web.yaml");
    link("nowhere", "app/result");
    link("..", "app/jobs/up");
    assert_eq!(subjects(&sandbox, "-f app"), "api report web");
    link("nowhere", "app/gone.yaml");
    sandbox.run("select -f app").exits(2).says("gone.yaml");
}
