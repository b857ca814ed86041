//! The results as Markdown.

use std::collections::BTreeSet;
use std::iter::once;

use anyhow::Result;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::contender::{Contender, Outcome};
use crate::floor::Floor;
use crate::peer::Peer;
use crate::variant::Variant;

const MIB: f64 = (1 << 20) as f64;

pub fn machine(runs: usize) -> Result<String> {
    let wanted =
        RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()).with_memory(MemoryRefreshKind::everything());
    let system = System::new_with_specifics(wanted)?;
    let model = system.cpus().first().map_or("unknown", |cpu| cpu.brand().trim());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let memory = system.total_memory() >> 30;
    let simd = if cfg!(target_feature = "avx2") { "with" } else { "without" };
    Ok(format!(
        "Processor: {model}, {cores} usable cores, {memory} GiB of memory. Peers built {simd} AVX2.\n\
         Each row is the median of {runs} by wall time.\n"
    ))
}

pub fn scene(name: &str, outcomes: &[Outcome]) -> String {
    let parts = [format!("## {name}\n"), costs(outcomes), levels(outcomes), stages(outcomes), notes(outcomes)];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Whether it has meshed the same surface as the peers.
fn is_comparable(outcome: &Outcome) -> bool {
    !matches!(outcome.contender, Contender::Dunebake { variant: Some(Variant::Tenfold), .. })
}

fn costs(outcomes: &[Outcome]) -> String {
    let peers = outcomes.iter().filter(|outcome| matches!(outcome.contender, Contender::Peer(_)));
    let headings = ["", "wall s", "range", "processor s", "peak MiB", "file MiB"].map(String::from);
    let speed_headings = peers.clone().map(|peer| format!("speed against {}", peer.contender));
    let rows = outcomes.iter().map(|outcome| {
        let Outcome { contender, median, wall_range: [fastest, slowest], file_bytes, .. } = outcome;
        let cells = [
            contender.to_string(),
            format!("{:.2}", median.wall_seconds),
            format!("{fastest:.2}–{slowest:.2}"),
            format!("{:.2}", median.processor_seconds),
            format!("{:.0}", median.peak_bytes as f64 / MIB),
            format!("{:.1}", *file_bytes as f64 / MIB),
        ];
        let speeds = peers.clone().map(|peer| format!("{:.2}×", peer.median.wall_seconds / median.wall_seconds));
        let speeds = speeds.map(|speed| if is_comparable(outcome) { speed } else { String::new() });
        cells.into_iter().chain(speeds).collect()
    });
    table(headings.into_iter().chain(speed_headings).collect(), rows)
}

fn levels(outcomes: &[Outcome]) -> String {
    let plain = outcomes.iter().find(|outcome| outcome.contender == Contender::Peer(Peer::Plain));
    let headings = ["", "level", "triangles", "of plain's", "tolerance m", "error m", "of tolerance", "unresolved"];
    let rows = outcomes.iter().flat_map(|outcome| {
        outcome.report.levels.iter().enumerate().map(|(index, level)| {
            let share = plain.filter(|_| is_comparable(outcome)).and_then(|plain| plain.report.levels.get(index));
            let share = share.map(|plain| format!("{:.1}%", 100.0 * level.triangles as f64 / plain.triangles as f64));
            vec![
                outcome.contender.to_string(),
                index.to_string(),
                level.triangles.to_string(),
                share.unwrap_or_default(),
                level.tolerance.to_string(),
                format!("{:.5}", level.error),
                format!("{:.2}×", level.error / level.tolerance),
                level.unresolved.map(|count| count.to_string()).unwrap_or_default(),
            ]
        })
    });
    table(headings.map(String::from).into(), rows)
}

fn stages(outcomes: &[Outcome]) -> String {
    let staged = outcomes.iter().filter(|outcome| !outcome.report.stages.is_empty());
    let names: BTreeSet<_> = staged.clone().flat_map(|outcome| outcome.report.stages.keys()).collect();
    let rows = staged.map(|outcome| {
        let seconds = names.iter().map(|&name| outcome.report.stages.get(name));
        let cells = seconds.map(|seconds| seconds.map(|seconds| format!("{seconds:.2}")).unwrap_or_default());
        once(outcome.contender.to_string()).chain(cells).collect()
    });
    table(once("processor s".into()).chain(names.iter().map(ToString::to_string)).collect(), rows)
}

fn notes(outcomes: &[Outcome]) -> String {
    let mut text = String::new();
    for Outcome { contender, report, median, floor, .. } in outcomes {
        if let Some(Floor { start, write }) = floor {
            let floor = start + write;
            text += &format!("- {contender}: the floor is {floor:.2} s, {start:.2} to start and {write:.2} to write\n");
        }
        if let Contender::Dunebake { program, backend, variant: Some(_) } = *contender {
            let twin = Contender::Dunebake { program, backend, variant: None };
            if let Some(original) = outcomes.iter().find(|other| other.contender == twin) {
                let ratio = median.wall_seconds / original.median.wall_seconds;
                text += &format!("- {contender}: takes {ratio:.2}× as long\n");
            }
        } else if let Some(adapter) = &report.adapter {
            let kind = if adapter.is_hardware { "hardware" } else { "software" };
            text += &format!("- {contender}: {} ({kind}, {}, {})\n", adapter.name, adapter.api, adapter.driver);
        }
        text.extend(report.warnings.iter().map(|warning| format!("- {contender} warns: {warning}\n")));
    }
    text
}

/// Names to the left and figures to the right, or nothing where there are no rows.
pub fn table(headings: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let rule = format!("|---|{}\n", "--:|".repeat(headings.len() - 1));
    let body: String = rows.map(line).collect();
    if body.is_empty() { body } else { line(headings) + &rule + &body }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::timing::Run;

    fn outcome(contender: Contender<'static>, wall_seconds: f64, triangles: u64) -> Outcome<'static> {
        let report = serde_json::json!({
            "adapter": { "name": "Card", "api": "vulkan", "driver": "1.0", "is_hardware": true },
            "seconds": 0.5,
            "levels": [{ "triangles": triangles, "vertices": 9, "tolerance": 0.5, "error": 0.25, "unresolved": 7 }],
            "stages": { "extract": 1.5 },
            "tiles": 1,
            "warnings": [],
        });
        Outcome {
            contender,
            median: Run { wall_seconds, processor_seconds: 4.0, peak_bytes: 3 << 20 },
            wall_range: [0.5, 9.0],
            file_bytes: 1 << 19,
            report: serde_json::from_value(report).unwrap(),
            floor: Some(Floor { start: 0.25, write: 0.5 }),
        }
    }

    #[test]
    fn ratios_point_the_right_way() {
        let dunebake = |variant| Contender::Dunebake { program: Path::new("dunebake"), backend: "gpu", variant };
        let plain = Contender::Peer(Peer::Plain);
        let text = scene(
            "drift",
            &[
                outcome(dunebake(None), 2.0, 50),
                outcome(dunebake(Some(Variant::SortedByX)), 3.0, 60),
                outcome(plain, 8.0, 200),
            ],
        );
        for line in [
            "| dunebake gpu | 2.00 | 0.50–9.00 | 4.00 | 3 | 0.5 | 4.00× |",
            "| dunebake gpu | 0 | 50 | 25.0% | 0.5 | 0.25000 | 0.50× | 7 |",
            "| dunebake gpu | 1.50 |",
            "- dunebake gpu: Card (hardware, vulkan, 1.0)",
            "- dunebake gpu, sorted by x: takes 1.50× as long",
            "- dunebake gpu: the floor is 0.75 s, 0.25 to start and 0.50 to write",
        ] {
            assert!(text.lines().any(|found| found == line), "no line {line:?} in\n{text}");
        }
    }
}
