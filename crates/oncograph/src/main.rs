//! The `oncograph` program.

fn main() -> std::process::ExitCode {
    oncograph::cli::main(std::env::args_os()).into()
}
