//! Sphere lists as `x,y,z,radius` rows.

use std::path::Path;

use anyhow::{Context, Result, ensure};

const COLUMNS: [&str; 4] = ["x", "y", "z", "radius"];

pub fn read(path: &Path) -> Result<Vec<[f32; 4]>> {
    let mut reader = csv::Reader::from_path(path).with_context(|| format!("cannot open {}", path.display()))?;
    ensure!(reader.headers()?.iter().eq(COLUMNS), "{} needs the columns {}", path.display(), COLUMNS.join(","));
    Ok(reader.deserialize().collect::<Result<_, _>>()?)
}

pub fn copy_sorted_by_x(from: &Path, to: &Path) -> Result<()> {
    let mut spheres = read(from)?;
    spheres.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let mut writer = csv::Writer::from_path(to)?;
    writer.write_record(COLUMNS)?;
    spheres.iter().try_for_each(|sphere| writer.serialize(sphere))?;
    Ok(writer.flush()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_is_by_number_and_keeps_rows_whole() {
        let folder = tempfile::tempdir().unwrap();
        let (from, to) = (folder.path().join("from.csv"), folder.path().join("to.csv"));
        std::fs::write(&from, "x,y,z,radius\n10,1,2,0.3\n-1.5,4,5,0.6\n9,7,8,0.9\n").unwrap();
        copy_sorted_by_x(&from, &to).unwrap();
        assert_eq!(read(&to).unwrap(), [[-1.5, 4.0, 5.0, 0.6], [9.0, 7.0, 8.0, 0.9], [10.0, 1.0, 2.0, 0.3]]);
    }
}
