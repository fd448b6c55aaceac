//! The `physweep` program, with the built-in tasks and methods.

fn main() -> std::process::ExitCode {
    physweep::main(&physweep::compute::Registry::default())
}
