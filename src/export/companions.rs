//! The small files of `companions/` that an engine needs beside a bake. They are the user's to edit, so none is replaced.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Engine;
use crate::error::{Error, Place, Result, Warning};
use crate::output::Writer;

macro_rules! companions {
    ($folder:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../companions/", $folder, "/", $name)))),+]
    };
}

type Files = &'static [(&'static str, &'static str)];

const GODOT: Files = companions!("godot": "dunebake_import.gd", "dunebake_sand.gdshader");
const GODOT_3: Files = companions!("godot3": "dunebake_import.gd");
const UNITY: Files = companions!("unity": "DunebakeColliders.cs", "DunebakeSphereExport.cs", "DunebakeSand.shader");
const UNREAL: Files = companions!("unreal": "dunebake_assemble.py");
const GODOT_SETTINGS: &str = include_str!("../../companions/godot/settings.import");

pub(super) fn write(writer: &Writer, bake: &Path, engine: Option<Engine>) -> Result<Vec<Warning>> {
    let folder = || bake.with_file_name(".").canonicalize().map_err(Error::writing(bake));
    match engine {
        Some(Engine::Godot) => return Ok(Vec::from_iter(godot(writer, bake, &folder()?)?)),
        Some(Engine::Unity) => {
            // A second copy of a class would stop the project from compiling.
            let assets = ancestor_with(&folder()?, "ProjectSettings").map(|project| project.join("Assets"));
            write_missing(
                writer,
                bake,
                UNITY.iter().filter(|(name, _)| !assets.as_ref().is_some_and(|assets| holds(assets, name))),
            )?;
        }
        Some(Engine::Unreal) => write_missing(writer, bake, UNREAL)?,
        _ => {}
    }
    Ok(Vec::new())
}

fn godot(writer: &Writer, bake: &Path, folder: &Path) -> Result<Option<Warning>> {
    let project = ancestor_with(folder, "project.godot");
    let about = project.as_ref().and_then(|project| fs::read_to_string(project.join("project.godot")).ok());
    let is_godot_3 = about.is_some_and(|about| has_line(&about, "config_version=4"));
    let (files, key) = if is_godot_3 { (GODOT_3, "nodes/custom_script") } else { (GODOT, "import_script/path") };
    write_missing(writer, bake, files)?;

    let (script, path) = (files[0].0, bake.with_added_extension("import"));
    let resource = project.as_ref().and_then(|project| folder.strip_prefix(project).ok()).map(|within| {
        let folders: String = within.iter().map(|name| format!("{}/", name.display())).collect();
        format!("res://{folders}{script}")
    });
    let setting = format!("{key}={}", serde_json::Value::from(resource.as_deref().unwrap_or(script)));
    let message = if write_if_missing(writer, &path, &GODOT_SETTINGS.replace("SCRIPT_SETTING", &setting))? {
        resource.is_none().then(|| {
            format!(
                "this is in no Godot project, so it names {script} by a relative path, which older versions of Godot 4 \
                 do not follow: bake into the project, or choose the script in the Import dock"
            )
        })
    } else {
        (!is_set_up(&fs::read_to_string(&path).unwrap_or_default(), is_godot_3)).then(|| {
            format!(
                "these import settings were left alone, but may open seams or lose levels. In the Import dock, turn off \
                 LOD generation and mesh compression, and choose {script}; or delete this file and bake again"
            )
        })
    };
    Ok(message.map(|message| Warning { place: Place::new(Some(&path), None), message }))
}

/// Godot rewrites the file with the keys of its own version.
fn is_set_up(settings: &str, is_godot_3: bool) -> bool {
    let has = |setting| has_line(settings, setting);
    match is_godot_3 {
        true => has("meshes/compress=false") || has("meshes/compress=0"),
        false => {
            let has_script = settings.contains("import_script/path=") && !has("import_script/path=\"\"");
            has_script && has("meshes/generate_lods=false") && !has("meshes/force_disable_compression=false")
        }
    }
}

fn has_line(text: &str, wanted: &str) -> bool {
    text.lines().any(|line| line.trim() == wanted)
}

fn write_missing<'a>(
    writer: &Writer,
    bake: &Path,
    files: impl IntoIterator<Item = &'a (&'a str, &'a str)>,
) -> Result<()> {
    files.into_iter().try_for_each(|(name, text)| write_if_missing(writer, &bake.with_file_name(name), text).map(drop))
}

/// Returns whether it was.
fn write_if_missing(writer: &Writer, path: &Path, text: &str) -> Result<bool> {
    if path.symlink_metadata().is_ok() {
        return Ok(false);
    }
    match writer.create(path, text.as_bytes()) {
        // Another bake into this folder was quicker.
        Err(Error::Write { source, .. }) if source.kind() == ErrorKind::AlreadyExists => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

fn ancestor_with(folder: &Path, name: &str) -> Option<PathBuf> {
    folder.ancestors().find(|ancestor| ancestor.join(name).exists()).map(Path::to_owned)
}

/// At any depth. Links are not followed.
fn holds(folder: &Path, name: &str) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| {
        entry.file_name() == name || (entry.file_type().is_ok_and(|kind| kind.is_dir()) && holds(&entry.path(), name))
    })
}
