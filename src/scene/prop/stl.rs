//! STL, as bytes or as text.

use glam::Vec3;

use super::{Fault, Triangle, damaged, point, within_limit};

const HEADER: usize = 84;
/// A normal, three corners and two spare bytes.
const RECORD: usize = 50;

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Triangle>, Fault> {
    // Many binary files start with "solid" too, but no text has a zero byte, as a count under 2²⁴ does.
    let is_text = bytes.trim_ascii_start().iter().take(HEADER).all(|&byte| byte != 0);
    if is_text {
        return from_text(&encoding_rs::UTF_8.decode(bytes).0);
    }
    let (header, records) = bytes.split_at_checked(HEADER).ok_or_else(|| damaged("it ends within its header"))?;
    let count = bytemuck::pod_read_unaligned::<u32>(&header[HEADER - 4..]) as usize;
    within_limit(count)?;
    let records =
        records.get(..count * RECORD).ok_or_else(|| damaged(format!("it ends before its {count} triangles do")))?;
    Ok(records.chunks(RECORD).map(|record| bytemuck::pod_read_unaligned(&record[12..48])).collect())
}

fn from_text(text: &str) -> Result<Vec<Triangle>, Fault> {
    let (mut corners, mut is_ended) = (Vec::<Vec3>::new(), false);
    for (number, line) in (1..).zip(text.lines()) {
        let mut words = line.split_whitespace();
        let Some(first) = words.next() else { continue };
        if first.eq_ignore_ascii_case("vertex") {
            corners.push(point(words).ok_or(Fault::Damaged(Some(number), "a vertex needs three numbers".into()))?);
            within_limit(corners.len() / 3)?;
        }
        is_ended = first.eq_ignore_ascii_case("endsolid");
    }
    match corners.as_chunks() {
        (triangles, []) if is_ended => Ok(triangles.to_vec()),
        _ => Err(damaged("it is not whole facets up to an `endsolid`")),
    }
}
