//! The files that an engine needs beside a bake: those of `companions/`, and the bake's own shader, atlas and page.

pub(super) mod godot;
mod seal;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::percent_encode;
use rayon::prelude::*;

use self::godot::Project;
use self::seal::{sealed, update};
use super::container::RESERVED_IN_URI;
use super::look::Look;
use super::{Dress, Format, ShaderLanguage};
use crate::error::{Error, Place, Result, Warning};
use crate::output::{Writer, marks};
use crate::scene::Engine;

macro_rules! companions {
    ($folder:literal: $($name:literal),+) => {
        &[$(($name, include_str!(concat!("../../../companions/", $folder, "/", $name)))),+]
    };
}

/// A name and a text.
type File = (&'static str, &'static str);

const ATLAS: &str = "look.png";
const PAGE_OF_SET: &str = "tiles.html";
const PAGE: &str = include_str!("../../../companions/web/page.html");

/// The same for every bake.
fn common_files(engine: Engine, is_godot_3: bool) -> &'static [File] {
    match engine {
        Engine::Godot if is_godot_3 => companions!("godot3": "dunebake_import.gd"),
        Engine::Godot => companions!("godot": "dunebake_import.gd"),
        Engine::Unity => companions!("unity": "DunebakeColliders.cs", "DunebakeImport.cs",  "DunebakeSphereExport.cs"),
        Engine::Unreal => companions!("unreal": "dunebake_assemble.py"),
        Engine::Bevy => companions!("bevy": "dunebake.rs"),
        Engine::Web => companions!("web": "dunebake.js"),
        Engine::Plain | Engine::Blender => &[],
    }
}

fn shader_template(engine: Engine) -> Option<(File, ShaderLanguage)> {
    let (&[file], language): (&[File; 1], _) = match engine {
        Engine::Godot => (companions!("godot": "look.gdshader"), ShaderLanguage::Glsl),
        Engine::Unity => (companions!("unity": "look.shader"), ShaderLanguage::Hlsl),
        Engine::Unreal => (companions!("unreal": "look.ush"), ShaderLanguage::Hlsl),
        Engine::Bevy => (companions!("bevy": "look.wgsl"), ShaderLanguage::Wgsl),
        Engine::Web => (companions!("web": "look.glsl"), ShaderLanguage::Glsl),
        Engine::Plain | Engine::Blender => return None,
    };
    Some((file, language))
}

/// The line `// SURFACE` stands for the look's code. A template may take its structs out of that, with `// STRUCTS`.
fn filled(template: &str, code: &str) -> String {
    let end = code.rfind("\n};").filter(|_| template.contains("// STRUCTS")).map_or(0, |at| at + "\n};".len());
    template.replace("// STRUCTS", code[..end].trim()).replace("// SURFACE", code[end..].trim())
}

/// The companions of one bake, ready to be written.
#[derive(Default)]
pub(crate) struct Kit {
    engine: Engine,
    is_of_set: bool,
    atlas: Option<(OsString, Vec<u8>)>,
    /// With their seals.
    texts: Vec<(OsString, String)>,
}

impl Kit {
    /// For a file, whose name its own companions start with, or else for a folder of tiles.
    pub fn new(format: &Format, file: Option<&Path>) -> Result<Self> {
        let engine = format.export.chosen_engine();
        let mut kit = Self { engine, is_of_set: file.is_none(), ..Self::default() };
        let file = file.and_then(Path::file_name).map(Path::new);
        let named = |ending: &str| file.map_or(ending.into(), |file| file.with_extension(ending).into_os_string());
        if let Some(((name, template), language)) = shader_template(engine).filter(|_| format.dress() == Dress::Shader)
        {
            let failed = |cause: String| Place::default().invalid(format!("{name} cannot be made: {cause}"));
            let look = Look::new(&format.materials);
            let code = look.code(language).map_err(|cause| failed(cause.to_string()))?;
            let code = if engine == Engine::Godot { godot::shader_code(&code) } else { code };
            let stem = file.and_then(Path::file_stem).map_or("tiles".into(), |stem| stem.to_string_lossy());
            let word = stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
            let shader = filled(template, &code).replace("BAKE_NAME", &word);
            kit.texts.push((named(name), sealed(name, &shader)));
            kit.atlas = Some((named(ATLAS), look.png().map_err(|cause| failed(cause.to_string()))?));
        }
        if engine == Engine::Web {
            let of_set = Path::new(if format.is_tree { "tileset.json" } else { "manifest.json" });
            let bake = file.unwrap_or(of_set).as_os_str().as_encoded_bytes();
            let url = percent_encode(bake, RESERVED_IN_URI).to_string();
            let page =
                PAGE.replace("BAKE_JSON", &serde_json::json!({ "url": url, "daylight": format.daylight }).to_string());
            kit.texts.push((file.map_or(PAGE_OF_SET.into(), |_| named("html")), sealed(PAGE_OF_SET, &page)));
        }
        Ok(kit)
    }

    /// What a bake has left in its folder of tiles.
    pub(super) fn found_in(folder: &Path, engine: Engine) -> Self {
        let shader = shader_template(engine).map(|((name, _), _)| name);
        let names = shader.into_iter().chain((engine == Engine::Web).then_some(PAGE_OF_SET));
        let texts = names.filter_map(|name| Some((name.into(), fs::read_to_string(folder.join(name)).ok()?)));
        let atlas = shader.and_then(|_| fs::read(folder.join(ATLAS)).ok()).map(|bytes| (ATLAS.into(), bytes));
        Self { engine, is_of_set: true, atlas, texts: texts.collect() }
    }

    /// The shader would show nonsense with another image, so one in the atlas' way is refused before anything is written.
    pub(super) fn check(&self, writer: &Writer, folder: &Path) -> Result<()> {
        self.atlas.iter().try_for_each(|(name, _)| writer.check(&folder.join(name), marks::is_picture))
    }

    /// `bakes` are the glTF files in the folder. Returns what the user should know.
    pub(super) fn write(&self, writer: &Writer, folder: &Path, bakes: &[PathBuf]) -> Result<Vec<Warning>> {
        let absolute = folder.join(".").canonicalize().map_err(Error::writing(folder))?;
        let godot = (self.engine == Engine::Godot).then(|| Project::around(&absolute));
        let is_godot_3 = godot.as_ref().is_some_and(|project| project.is_godot_3);
        // A second copy of a class would stop a Unity project from compiling.
        let unity = ancestor_with(&absolute, "ProjectSettings").filter(|_| self.engine == Engine::Unity);
        let mut warnings = Vec::new();
        for (name, text) in common_files(self.engine, is_godot_3) {
            let elsewhere = unity.as_ref().and_then(|project| find(&project.join("Assets"), name));
            warnings.extend(update(writer, &elsewhere.unwrap_or_else(|| folder.join(name)), &sealed(name, text))?);
        }
        for (name, text) in self.texts.iter().filter(|_| !is_godot_3) {
            warnings.extend(update(writer, &folder.join(name), text)?);
        }
        if let Some((name, png)) = self.atlas.as_ref().filter(|_| !is_godot_3) {
            let path = folder.join(name);
            godot.iter().try_for_each(|_| Project::set_up_atlas(writer, &path))?;
            if !fs::read(&path).is_ok_and(|old| old == *png) {
                writer.replace(&path, marks::is_picture, |out| out.write_all(png))?;
            }
        }
        if let Some(project) = godot {
            let each: Vec<_> = bakes.par_iter().map(|bake| project.set_up(writer, bake)).collect::<Result<_>>()?;
            let mut each = Vec::from_iter(each.into_iter().flatten());
            each.dedup_by(|a, b| a.message == b.message);
            warnings.append(&mut each);
            if self.is_of_set {
                warnings.extend(project.assemble(writer, folder, bakes)?);
            }
        }
        Ok(warnings)
    }
}

/// Those that lie beside a bake now.
pub(crate) fn companions_of(bake: &Path, engine: Engine) -> Vec<PathBuf> {
    let common = common_files(engine, false).iter().map(|(name, _)| bake.with_file_name(name));
    let own = shader_template(engine).into_iter().flat_map(|((name, _), _)| [name, ATLAS]);
    common.chain(own.map(|ending| bake.with_extension(ending))).filter(|path| path.exists()).collect()
}

fn ancestor_with(folder: &Path, name: &str) -> Option<PathBuf> {
    folder.ancestors().find(|ancestor| ancestor.join(name).exists()).map(Path::to_owned)
}

/// At any depth. Links are not followed.
fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().find_map(|entry| match entry.file_type() {
        Ok(kind) if kind.is_dir() => find(&entry.path(), name),
        _ => (entry.file_name() == name).then(|| entry.path()),
    })
}
