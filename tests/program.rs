//! Runs the built `prowl`.

use std::path::Path;
use std::process::{Command, Output};

/// The program, to run in a folder with these words as its arguments.
pub fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_prowl"));
    // The preferences and the unsaved edits of whoever runs the tests are left alone.
    command.current_dir(folder).args(arguments).env("PROWL_HOME", folder.join(".home"));
    command
}

/// Runs with no display, and checks the exit status.
pub fn run(folder: &Path, arguments: &[&str], status: i32) -> Output {
    let output = command(folder, arguments).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr) + String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.status.code(), Some(status), "prowl {arguments:?}: {said}");
    output
}

/// Runs with no display, and returns what `--json` printed.
pub fn json(folder: &Path, arguments: &[&str], status: i32) -> serde_json::Value {
    serde_json::from_slice(&run(folder, &[arguments, &["--json"]].concat(), status).stdout).unwrap()
}

/// Runs with no display, and returns the message of a command that fails.
pub fn refusal(folder: &Path, arguments: &[&str], status: i32) -> String {
    String::from_utf8(run(folder, arguments, status).stderr).unwrap()
}

/// Ends a process if the test does not get that far.
pub struct Running(pub std::process::Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

pub fn number(value: &serde_json::Value) -> f64 {
    value.as_f64().unwrap()
}
