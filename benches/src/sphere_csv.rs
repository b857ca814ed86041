//! Sphere lists as `x,y,z,radius` rows.

use std::path::Path;

use anyhow::{Context, Result, ensure};

const COLUMNS: [&str; 4] = ["x", "y", "z", "radius"];

pub fn read(path: &Path) -> Result<Vec<[f32; 4]>> {
    let mut reader = csv::Reader::from_path(path).with_context(|| format!("cannot open {}", path.display()))?;
    ensure!(reader.headers()?.iter().eq(COLUMNS), "{} needs the columns {}", path.display(), COLUMNS.join(","));
    Ok(reader.deserialize().collect::<Result<_, _>>()?)
}

pub fn write(path: &Path, spheres: &[[f32; 4]]) -> Result<()> {
    let mut writer = csv::Writer::from_path(path)?;
    writer.write_record(COLUMNS)?;
    spheres.iter().try_for_each(|sphere| writer.serialize(sphere))?;
    Ok(writer.flush()?)
}
