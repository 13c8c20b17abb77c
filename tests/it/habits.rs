//! What people type without reading the manual.

use crate::support::Sandbox;

#[test]
fn c_and_m_are_cpu_and_memory() {
    let sandbox = Sandbox::new();
    let expected = sandbox.select("--cpu 4 --memory 32");
    assert_eq!(sandbox.select("-c 4 -m32"), expected);
    sandbox
        .run("select -m -4")
        .exits(2)
        .says("not a memory size");
}
