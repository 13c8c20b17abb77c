//! The `ec2db` command.

fn main() -> std::process::ExitCode {
    ec2db::cli::main()
}
