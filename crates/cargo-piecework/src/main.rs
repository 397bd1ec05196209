//! The `cargo piecework` command.

fn main() -> std::process::ExitCode {
    cargo_piecework::main()
}
