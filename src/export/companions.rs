//! The small files of `companions/` that an engine needs beside a bake. They are the user's to edit, so none is replaced.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Engine, replace};
use crate::error::{Error, Place, Result, Warning};

macro_rules! companions {
    ($folder:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../companions/", $folder, "/", $name)))),+]
    };
}

type Files = &'static [(&'static str, &'static str)];

const GODOT: Files = companions!("godot": "dunebake_import.gd", "dunebake_sand.gdshader");
const UNITY: Files = companions!("unity": "DunebakeColliders.cs", "DunebakeSphereExport.cs", "DunebakeSand.shader");
const UNREAL: Files = companions!("unreal": "dunebake_assemble.py");
const GODOT_SETTINGS: &str = include_str!("../../companions/godot/settings.import");

pub(super) fn write(bake: &Path, engine: Option<Engine>) -> Result<Vec<Warning>> {
    let files = match engine {
        Some(Engine::Godot) => GODOT,
        Some(Engine::Unity) => UNITY,
        Some(Engine::Unreal) => UNREAL,
        _ => return Ok(Vec::new()),
    };
    let folder = bake.with_file_name(".").canonicalize().map_err(Error::writing(bake))?;
    // A second copy of a class would stop a Unity project from compiling.
    let assets = ancestor_with(&folder, "ProjectSettings").filter(|_| engine == Some(Engine::Unity));
    for (name, text) in files {
        if !assets.as_ref().is_some_and(|project| holds(&project.join("Assets"), name)) {
            write_if_missing(&bake.with_file_name(name), text)?;
        }
    }
    Ok(if engine == Some(Engine::Godot) { Vec::from_iter(godot_settings(bake, &folder)?) } else { Vec::new() })
}

fn godot_settings(bake: &Path, folder: &Path) -> Result<Option<Warning>> {
    let (script, path) = (GODOT[0].0, bake.with_added_extension("import"));
    let project = ancestor_with(folder, "project.godot");
    let resource = project.as_ref().and_then(|project| folder.strip_prefix(project).ok()).map(|within| {
        let folders: String = within.iter().map(|name| format!("{}/", name.display())).collect();
        format!("res://{folders}{script}")
    });
    let quoted = serde_json::Value::from(resource.as_deref().unwrap_or(script)).to_string();
    let message = if write_if_missing(&path, &GODOT_SETTINGS.replace("SCRIPT", &quoted))? {
        resource.is_none().then(|| {
            format!(
                "this is in no Godot project, so it names {script} by a relative path, which older versions of Godot 4 \
                 do not follow: bake into the project, or choose the script in the Import dock"
            )
        })
    } else {
        (!is_set_up(&fs::read_to_string(&path).unwrap_or_default())).then(|| {
            format!(
                "these import settings were left alone, but may open seams or lose levels. In the Import dock, turn off \
                 LOD generation and mesh compression, and choose {script}; or delete this file and bake again"
            )
        })
    };
    Ok(message.map(|message| Warning { place: Place::new(Some(&path), None), message }))
}

/// Godot rewrites the file with the keys of its own version.
fn is_set_up(settings: &str) -> bool {
    let has = |setting: &str| settings.lines().any(|line| line.trim() == setting);
    let is_exact = has("meshes/generate_lods=false") && !has("meshes/force_disable_compression=false");
    let is_godot_3_exact = has("meshes/compress=false") || has("meshes/compress=0");
    (is_exact && !has("import_script/path=\"\"")) || is_godot_3_exact
}

/// Returns whether it was.
fn write_if_missing(path: &Path, text: &str) -> Result<bool> {
    let is_missing = path.symlink_metadata().is_err();
    is_missing.then(|| replace(path, |out| out.write_all(text.as_bytes()))).transpose()?;
    Ok(is_missing)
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
