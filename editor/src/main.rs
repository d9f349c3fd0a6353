//! The `prowl` program.

// The checker and large graphs allocate much in each frame, and are measurably slower with the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    prowl_editor::cli::main()
}
