//! What a dump of LAMMPS or LIGGGHTS has beyond a table: timesteps, and positions that are shares of a box.

use super::header::Column;
use super::{Parsed, number};

const TIMESTEP: &str = "ITEM: TIMESTEP";

/// Of a dump, the last timestep alone, on the lines where it stood. Also returns how many there were.
pub(super) fn last_timestep(text: String) -> (String, usize) {
    match text.rfind(TIMESTEP).filter(|_| text.trim_start().starts_with("ITEM:")) {
        Some(start) => {
            ("\n".repeat(text[..start].matches('\n').count()) + &text[start..], text.matches(TIMESTEP).count())
        }
        None => (text, 0),
    }
}

/// Turns the columns `xs`, `ys` and `zs` into metres.
pub(super) fn unscale(text: &str, titles: &[String], columns: &mut [Option<Column>]) -> Parsed<()> {
    for (axis, column) in columns.iter_mut().enumerate().take(3) {
        let Some(column) = column.as_mut().filter(|column| titles[column.index].contains('s')) else { continue };
        if titles[column.index].len() > 3 || !titles[column.index].starts_with(['x', 'y', 'z']) {
            continue;
        }
        let line = text.split_once("ITEM: BOX BOUNDS").and_then(|(_, rest)| rest.lines().nth(1 + axis));
        let [low, high] = Vec::from_iter(line.unwrap_or_default().split_whitespace().filter_map(number))[..] else {
            return Err(format!(
                "`{}` is a share of a box, and no upright `BOX BOUNDS` are given: dump x, y and z",
                titles[column.index]
            ));
        };
        (column.factor, column.summand) = (high - low, low);
    }
    Ok(())
}

/// A dump that was cut short has fewer rows than it says.
pub(super) fn check_count(text: &str, rows: usize) -> Parsed<()> {
    let head = text.trim_start().strip_prefix(TIMESTEP).and_then(|rest| rest.split_once("ITEM: NUMBER OF ATOMS"));
    match head.and_then(|(_, rest)| rest.split_whitespace().next()?.parse::<usize>().ok()) {
        Some(said) if said != rows => {
            Err(format!("the dump's last timestep has {rows} rows, but says that it has {said}"))
        }
        _ => Ok(()),
    }
}
