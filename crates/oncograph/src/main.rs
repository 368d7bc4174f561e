//! The `oncograph` program.

/// It reuses freed pages, since faulting in a matrix takes as long as parsing it. Huge pages are off: on a virtual
/// machine they speed up a run that follows another at once, and slow down any other by more.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    oncograph::cli::main(std::env::args_os()).into()
}
