//! What the command prints. A closed pipe is no reason to fail, as it would be with `println!`.

use std::fmt::Display;
use std::io::{ErrorKind, Write, stderr, stdout};

use crate::Failure;

/// A message, on standard error.
pub fn say(line: impl Display) {
    let _ = writeln!(stderr(), "{line}");
}

/// An answer, on standard output.
pub fn show(line: impl Display) -> Result<(), Failure> {
    match writeln!(stdout(), "{line}").and_then(|()| stdout().flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Failure::Answer(cause)),
        _ => Ok(()),
    }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// To three digits.
pub fn metres(length: f32) -> String {
    format!("{} m", format!("{length:.2e}").parse().unwrap_or(length))
}
