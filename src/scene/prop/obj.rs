//! Wavefront OBJ: its vertices and faces.

use glam::Vec3;

use super::close::{Faces, fill};
use super::{Fault, Triangle, point, within_limit};

pub(super) fn read(text: &str) -> Result<Vec<Triangle>, Fault> {
    within_limit(text.matches("\nf ").count())?;
    let (mut vertices, mut triangles, mut statement) = (Vec::new(), Vec::new(), String::new());
    let mut polygons = Faces::default();
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split('#').next().unwrap_or_default().trim_end();
        statement.extend([line.trim_end_matches('\\'), " "]);
        if line.ends_with('\\') {
            continue;
        }
        let (mut words, damaged) =
            (statement.split_whitespace(), |cause: &str| Fault::Damaged(Some(number), cause.into()));
        match words.next() {
            Some("v") => vertices.push(point(words).ok_or_else(|| damaged("a vertex needs three numbers"))?),
            Some("f") => {
                let corners: Option<Vec<Vec3>> = words.map(|word| corner(word, &vertices)).collect();
                let corners = corners.filter(|corners| corners.len() >= 3);
                let corners = corners.ok_or_else(|| damaged("a face needs three or more of the vertices before it"))?;
                // A polygon's back could be cut into other triangles than its front.
                if corners.len() == 3 || polygons.is_new(&corners) {
                    fill(&corners, &mut triangles);
                }
                within_limit(triangles.len())?;
            }
            _ => {}
        }
        statement.clear();
    }
    Ok(triangles)
}

/// They count from 1, or back from the last.
fn corner(word: &str, vertices: &[Vec3]) -> Option<Vec3> {
    let number: isize = word.split('/').next()?.parse().ok()?;
    let index =
        if number < 0 { vertices.len().checked_add_signed(number)? } else { number.unsigned_abs().checked_sub(1)? };
    vertices.get(index).copied()
}
