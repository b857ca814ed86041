//! Refuses a scene whose files are too much together. It goes by their headers, so it does that before any is read.

use super::{Folder, files};
use crate::error::Result;
use crate::scene::image::MAX_PIXELS;
use crate::scene::raster::{Layout, Raster};
use crate::scene::table::{Table, Value};
use crate::scene::texture::MAX_KEPT_PIXELS;

/// Of lists and shaders. Two of the largest take some seconds to read.
const MAX_TEXT_BYTES: usize = 512 << 20;
/// Of materials' maps, as in their files. That is 64 of 4096², all four for each material that a scene can use.
const MAX_MAP_PIXELS: usize = 1 << 30;
/// As they are kept, which takes 2 GB.
const MAX_KEPT_MAP_PIXELS: usize = 96 * MAX_KEPT_PIXELS;

#[derive(Default)]
struct Totals {
    text_bytes: usize,
    pixels: usize,
    map_pixels: usize,
    kept_map_pixels: usize,
}

/// A file counts each time that it is named. What is wrong with any one file is left to its reader.
pub(super) fn check(root: &Table<'_>, folder: &Folder) -> Result<()> {
    let mut totals = Totals::default();
    totals.shapes(root, folder)?;
    let materials = root.get("material").and_then(|all| all.table().ok());
    for material in materials.iter().flat_map(|all| all.entries("material")).filter_map(|(_, it)| it.table().ok()) {
        for file in ["albedo", "normal", "occlusion", "height"].into_iter().filter_map(|key| material.get(key)) {
            let pixels = pixels(file, Layout::default(), folder);
            totals.map_pixels += pixels;
            totals.kept_map_pixels += pixels.min(MAX_KEPT_PIXELS);
            totals.check(file)?;
        }
    }
    Ok(())
}

impl Totals {
    fn shapes(&mut self, parent: &Table<'_>, folder: &Folder) -> Result<()> {
        for shape in parent.optional("shape", |list| list.each(Value::table))?.unwrap_or_default() {
            let kind = shape.get("type").and_then(|kind| kind.text().ok()).unwrap_or_default().trim().to_lowercase();
            let is_image = ["heightmap", "imprint"].contains(&&*kind);
            let layout = files::layout(&shape).unwrap_or_default();
            let mask = shape.get("scatter").and_then(|scatter| scatter.table().ok()?.get("mask"));
            for (file, is_image) in [(shape.get("file"), is_image), (shape.get("copies"), false), (mask, true)] {
                let Some(file) = file else { continue };
                if is_image {
                    self.pixels += pixels(file, layout, folder)
                } else {
                    self.text_bytes += bytes(file, folder)
                }
                self.check(file)?;
            }
            self.shapes(&shape, folder)?;
        }
        Ok(())
    }

    fn check(&self, file: Value<'_>) -> Result<()> {
        let (what, limit) = if self.text_bytes > MAX_TEXT_BYTES {
            ("lists, meshes and shaders", format!("{} MiB", MAX_TEXT_BYTES >> 20))
        } else if self.pixels > MAX_PIXELS {
            ("images", format!("{MAX_PIXELS} pixels"))
        } else if self.map_pixels > MAX_MAP_PIXELS || self.kept_map_pixels > MAX_KEPT_MAP_PIXELS {
            ("materials' maps", "64 of 4096² pixels, or 96 of 2048²".into())
        } else {
            return Ok(());
        };
        Err(file
            .place()
            .too_large(format!("with this file the scene's {what} are over their limit in all, of {limit}")))
    }
}

/// One that is too large by itself counts as the largest that is not, so that its reader says so.
fn bytes(file: Value<'_>, folder: &Folder) -> usize {
    let length = folder.input(file).and_then(|input| input.open()).map_or(0, |(_, length)| length);
    length.min(crate::scene::input::DATA_LIMIT) as usize
}

fn pixels(file: Value<'_>, layout: Layout, folder: &Folder) -> usize {
    let opened = folder.input(file).and_then(|input| Ok(Raster::open(&input, None, layout)?.header));
    opened.map_or(0, |header| header.pixels().min(MAX_PIXELS))
}
