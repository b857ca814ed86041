//! Numbers as people read them.

/// To three digits.
pub(super) fn metres(length: f32) -> String {
    format!("{} m", format!("{length:.2e}").parse().unwrap_or(length))
}

/// With commas between the thousands.
pub(super) fn grouped(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}
