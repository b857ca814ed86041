//! What only Godot has: import settings beside each file, and a scene for a folder of tiles.

use std::fs;
use std::path::{Path, PathBuf};

use super::ancestor_with;
use super::seal::{sealed, update, write_if_missing};
use crate::error::{Place, Result, Warning};
use crate::output::Writer;

const SCRIPT: &str = "dunebake_import.gd";
const SCENE: &str = "tiles.tscn";
const SETTINGS: &str = include_str!("../../../companions/godot/settings.import");
const ATLAS_SETTINGS: &str = include_str!("../../../companions/godot/atlas.import");

/// As seen from a bake's folder.
pub(super) struct Project {
    pub is_godot_3: bool,
    /// The import script's `res://` path, if the folder is in a project.
    script: Option<String>,
}

impl Project {
    pub fn around(folder: &Path) -> Self {
        let project = ancestor_with(folder, "project.godot");
        let about = project.as_ref().and_then(|project| fs::read_to_string(project.join("project.godot")).ok());
        let script = project.as_ref().and_then(|project| folder.strip_prefix(project).ok()).map(|within| {
            let folders: String = within.iter().map(|name| format!("{}/", name.display())).collect();
            format!("res://{folders}{SCRIPT}")
        });
        Self { is_godot_3: about.is_some_and(|about| has_line(&about, "config_version=4")), script }
    }

    /// Godot rewrites these files, so they have no seal and are written only once.
    pub fn set_up(&self, writer: &Writer, bake: &Path) -> Result<Option<Warning>> {
        let key = if self.is_godot_3 { "nodes/custom_script" } else { "import_script/path" };
        let setting = format!("{key}={}", serde_json::Value::from(self.script.as_deref().unwrap_or(SCRIPT)));
        let path = settings_of(bake);
        let message = if write_if_missing(writer, &path, SETTINGS.replace("SCRIPT_SETTING", &setting).as_bytes())? {
            self.script.is_none().then(|| {
                format!(
                    "this is in no Godot project, so it names {SCRIPT} by a relative path, which older versions of \
                     Godot 4 do not follow: bake into the project, or choose the script in the Import dock"
                )
            })
        } else {
            (!self.is_set_up(&fs::read_to_string(&path).unwrap_or_default())).then(|| {
                format!(
                    "these import settings were left alone, but may open seams or lose levels. In the Import dock, \
                     turn off LOD generation and mesh compression, and choose {SCRIPT}; or delete this file and bake again"
                )
            })
        };
        Ok(message.map(|message| Warning { place: Place::new(Some(&path), None), message }))
    }

    pub fn set_up_atlas(writer: &Writer, atlas: &Path) -> Result<()> {
        write_if_missing(writer, &settings_of(atlas), ATLAS_SETTINGS.as_bytes()).map(drop)
    }

    /// A scene with an instance of each tile.
    pub fn assemble(&self, writer: &Writer, folder: &Path, tiles: &[PathBuf]) -> Result<Option<Warning>> {
        let (format, root) = if self.is_godot_3 { (2, "Spatial") } else { (3, "Node3D") };
        let (mut resources, mut nodes) = (String::new(), String::new());
        for (number, name) in (1..).zip(tiles.iter().filter_map(|tile| tile.file_stem()).map(|name| name.display())) {
            let id = if self.is_godot_3 { format!("{number}") } else { format!("\"{number}\"") };
            resources += &format!("[ext_resource type=\"PackedScene\" path=\"{name}.glb\" id={id}]\n");
            nodes += &format!("[node name=\"{name}\" parent=\".\" instance=ExtResource({id})]\n");
        }
        let scene =
            format!("[gd_scene format={format}]\n\n{resources}\n[node name=\"Tiles\" type=\"{root}\"]\n{nodes}");
        update(writer, &folder.join(SCENE), &sealed(SCENE, &scene))
    }

    /// Godot rewrites the file with the keys of its own version.
    fn is_set_up(&self, settings: &str) -> bool {
        let has = |setting| has_line(settings, setting);
        match self.is_godot_3 {
            true => has("meshes/compress=false") || has("meshes/compress=0"),
            false => {
                let has_script = settings.contains("import_script/path=") && !has("import_script/path=\"\"");
                has_script && has("meshes/generate_lods=false") && !has("meshes/force_disable_compression=false")
            }
        }
    }
}

pub(in crate::export) fn settings_of(file: &Path) -> PathBuf {
    file.with_added_extension("import")
}

pub(in crate::export) fn is_settings(path: &Path) -> bool {
    fs::read_to_string(path).is_ok_and(|text| has_line(&text, "[remap]") && has_line(&text, "importer=\"scene\""))
}

/// naga's GLSL, in Godot's own language.
pub(super) fn shader_code(glsl: &str) -> String {
    glsl.replace("mat4x4", "mat4")
}

fn has_line(text: &str, wanted: &str) -> bool {
    text.lines().any(|line| line.trim() == wanted)
}
