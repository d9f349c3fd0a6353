//! The `prowl` program.

fn main() -> std::process::ExitCode {
    prowl_editor::cli::main()
}
