//! The `oncograph` program.

/// It asks for huge pages and reuses freed ones. Faulting in a matrix 4 KiB at a time takes as long as parsing it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    oncograph::cli::main(std::env::args_os()).into()
}
