//! The command line of helixfit. It parses and prints; the library does the work.

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
