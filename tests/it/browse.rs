//! `browse` as a process. What it draws is tested beside its code.

use crate::support::Sandbox;

#[test]
fn without_a_terminal_it_points_to_select() {
    let sandbox = Sandbox::new();
    let refusal = sandbox.run("browse --cpu 2").exits(2);
    assert_eq!(
        refusal.says("needs a terminal").says("ec2db select").stdout,
        ""
    );
    sandbox
        .run("browse --cpu two")
        .exits(2)
        .says("--cpu: 'two'");
}

/// `script`, of util-linux, provides the terminal.
#[cfg(target_os = "linux")]
mod on_a_terminal {
    use std::io::{Read, Write};
    use std::path::Path;
    use std::process::{Child, Command, Stdio};
    use std::time::Duration;

    use crate::support::{Output, Sandbox};

    const END_OF_FRAME: &str = "\x1b[?2026l";
    const RESTORED: &str = "\x1b[?2004l\x1b[?1049l\x1b[?25h";

    struct Terminal {
        sandbox: Sandbox,
        script: Child,
    }

    /// Runs where `ec2db` is on the path.
    fn shell(sandbox: &Sandbox, program: &str) -> Command {
        let folder = Path::new(env!("CARGO_BIN_EXE_ec2db")).parent().unwrap();
        let mut command = Command::new(program);
        command.env_clear().current_dir(sandbox.path(""));
        command.env("HOME", sandbox.path(""));
        command.env("PATH", format!("{}:/usr/bin:/bin", folder.display()));
        command
    }

    impl Terminal {
        /// Returns once the first frame is drawn. Neither output stream is the terminal.
        fn browsing(sandbox: Sandbox, arguments: &str) -> Self {
            sandbox.write(
                "run",
                format!("echo $$ >pid; exec ec2db browse {arguments} >out 2>err"),
            );
            let line = "trap '' HUP; stty rows 24 cols 80; stty -g >before; \
                        sh run; echo $? >code; stty -g >after";
            let mut command = shell(&sandbox, "script");
            command.args(["-qfc", line, "/dev/null"]);
            command.stdin(Stdio::piped()).stdout(Stdio::piped());
            let mut terminal = Self {
                script: command.spawn().unwrap(),
                sandbox,
            };
            let (screen, mut drawn) = (terminal.script.stdout.as_mut().unwrap(), Vec::new());
            while !drawn.ends_with(END_OF_FRAME.as_bytes()) {
                let mut byte = [0];
                screen.read_exact(&mut byte).expect("a first frame");
                drawn.extend(byte);
            }
            terminal
        }

        fn press(&mut self, keys: &str) -> &mut Self {
            let keyboard = self.script.stdin.as_mut().unwrap();
            keyboard.write_all(keys.as_bytes()).unwrap();
            self
        }

        fn file(&self, name: &str) -> String {
            std::fs::read_to_string(self.sandbox.path(name)).unwrap_or_default()
        }

        /// Waits for the end, which must leave the terminal as it was. Returns the exit code.
        fn finish(&mut self) -> String {
            let mut drawn = String::new();
            let screen = self.script.stdout.as_mut().unwrap();
            screen.read_to_string(&mut drawn).unwrap();
            self.script.wait().unwrap();
            assert!(drawn.contains(RESTORED), "{drawn:?}");
            assert_eq!(self.file("after"), self.file("before"));
            self.file("code").trim().into()
        }
    }

    #[test]
    fn enter_leaves_the_types_and_a_command_that_gives_the_table() {
        let sandbox = Sandbox::new();
        sandbox.run("export sqlite --out \"it's here.sqlite\"").ok();
        let arguments = r#"--db "it's here.sqlite" --where "arch = 'x86_64'" --sort -name"#;
        let mut terminal = Terminal::browsing(sandbox, arguments);
        // Ctrl-R and a region; then each of the rows is marked.
        terminal.press("c7a c8a large\x12ireland\r\t\t\r");
        assert_eq!(terminal.finish(), "0");
        assert_eq!(terminal.file("out"), "c7a.large\nc8a.large\n");

        let command = terminal.file("err");
        assert!(command.contains("--region eu-west-1"), "{command}");
        let mut again = shell(&terminal.sandbox, "sh");
        again.args(["-c", &format!("{} -o names", command.trim_end())]);
        assert_eq!(
            Output::of(&mut again, b"").ok().stdout,
            terminal.file("out")
        );
    }

    #[test]
    fn quitting_leaves_nothing() {
        for (keys, code) in [("\tq", "0"), ("m7\x03", "130"), ("\x12\x03", "130")] {
            let mut terminal = Terminal::browsing(Sandbox::new(), "");
            assert_eq!(terminal.press(keys).finish(), code);
            assert_eq!(terminal.file("out") + &terminal.file("err"), "");
        }
    }

    #[test]
    fn a_signal_ends_it_with_the_terminal_restored() {
        for (signal, code) in [("HUP", "129"), ("INT", "130"), ("TERM", "143")] {
            let mut terminal = Terminal::browsing(Sandbox::new(), "");
            let mut kill = shell(&terminal.sandbox, "sh");
            kill.args(["-c", &format!("kill -{signal} $(cat pid)")]);
            Output::of(&mut kill, b"").ok();
            assert_eq!(terminal.finish(), code);
        }
    }

    /// The shell ignores the hang-up here, so no signal tells of it.
    #[test]
    fn it_ends_when_the_terminal_goes_away() {
        let mut terminal = Terminal::browsing(Sandbox::new(), "");
        terminal.script.kill().unwrap();
        terminal.script.wait().unwrap();
        let has_ended = |_| {
            std::thread::sleep(Duration::from_millis(50));
            !terminal.file("code").is_empty()
        };
        assert!((0..1200).any(has_ended));
    }
}
