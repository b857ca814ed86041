//! A user's shader: its files, and what the scene sets in it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Closure, Input, Kind, Shape};
use crate::digest::short_hash;
use crate::error::{Place, Result};

/// Of each file.
const MAX_BYTES: u64 = 1 << 20;
/// Of a shader and all that it includes. The whole of a large library of snippets has a quarter of this.
const MAX_BYTES_IN_ALL: usize = 8 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) enum Language {
    Wgsl,
    Glsl,
}

#[derive(Clone, Debug)]
pub(crate) struct Code {
    /// Its own first, and then each that is included.
    pub texts: Arc<[Text]>,
    pub language: Language,
    pub function: Option<String>,
    /// By name, or as `name.member`.
    pub uniforms: BTreeMap<String, Vec<f64>>,
    pub lipschitz: Option<f32>,
    /// It is called in place of the text.
    pub closure: Option<Closure>,
}

#[derive(Debug)]
pub(crate) struct Text {
    /// Its lines end in line feeds.
    pub source: String,
    pub file: Option<PathBuf>,
    /// Which text each `#include` names. Files that are not there are left out, since an `#if` may skip them.
    pub includes: BTreeMap<String, usize>,
}

impl Code {
    /// Of all that decides the function, which paths do not.
    pub fn hash(&self) -> u64 {
        let texts = Vec::from_iter(self.texts.iter().map(|text| (&text.source, &text.includes)));
        let closure = self.closure.as_ref().map(|closure| &closure.fingerprint);
        short_hash((texts, self.language, &self.function, &self.uniforms, closure))
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.texts.iter().filter_map(|text| text.file.as_deref())
    }
}

impl Shape {
    /// WGSL that defines `fn sdf(p: vec3f) -> f32`, or another [`function`](Self::function).
    ///
    /// `lipschitz` promises that the function is nowhere steeper, which lets empty space be skipped.
    pub fn wgsl(source: &str, lipschitz: Option<f32>) -> Self {
        Self::code(vec![Text::new(source, None)], Language::Wgsl, lipschitz)
    }

    /// GLSL that defines `float sdf(vec3 p)`, or a Shadertoy page with its `map`. See [`wgsl`](Self::wgsl).
    ///
    /// Using it needs the feature `glsl`.
    pub fn glsl(source: &str, lipschitz: Option<f32>) -> Self {
        Self::code(vec![Text::new(source, None)], Language::Glsl, lipschitz)
    }

    /// [`wgsl`](Self::wgsl) or [`glsl`](Self::glsl) from a file, chosen by its extension.
    pub fn code_file(path: impl AsRef<Path>, lipschitz: Option<f32>) -> Result<Self> {
        Self::read_code(&Input::on_disk(path), lipschitz)
    }

    /// Names a shader's distance function, in place of `sdf` or `map`. Other shapes ignore it.
    pub fn function(mut self, name: &str) -> Self {
        if let Kind::Code(code) = &mut self.kind {
            code.function = Some(name.to_owned());
        }
        self
    }

    /// Sets a shader's uniform or global variable, or a struct's `name.member`. Other shapes ignore it.
    ///
    /// It takes one number for each component, a matrix's column by column, and 0 or 1 for a `bool`.
    pub fn uniform(mut self, name: &str, numbers: impl IntoIterator<Item = impl Into<f64>>) -> Self {
        if let Kind::Code(code) = &mut self.kind {
            code.uniforms.insert(name.to_owned(), numbers.into_iter().map(Into::into).collect());
        }
        self
    }

    fn code(texts: Vec<Text>, language: Language, lipschitz: Option<f32>) -> Self {
        let (function, uniforms, closure) = Default::default();
        Self::new(Kind::Code(Code { texts: texts.into(), language, function, uniforms, lipschitz, closure }))
    }

    pub(super) fn read_code(input: &Input, lipschitz: Option<f32>) -> Result<Self> {
        let language = match input.extension().as_str() {
            "wgsl" => Language::Wgsl,
            "glsl" | "frag" | "fs" | "fsh" => Language::Glsl,
            "hlsl" | "hlsli" | "cginc" => {
                return Err(input.named_at.clone().invalid(
                    "HLSL cannot be read: save the function as .glsl, with vec3 for float3, mix for lerp and fract for frac",
                ));
            }
            _ => return Err(input.invalid("must end in .wgsl, .glsl or .frag")),
        };
        let own = Text::new(&input.text(MAX_BYTES)?, Some(&input.path));
        let texts = if language == Language::Glsl { with_includes(own, input)? } else { vec![own] };
        Ok(Self::code(texts, language, lipschitz))
    }
}

impl Text {
    fn new(source: &str, file: Option<&Path>) -> Self {
        Self {
            source: source.replace("\r\n", "\n").replace('\r', "\n"),
            file: file.map(Path::to_owned),
            includes: BTreeMap::new(),
        }
    }
}

/// A file is looked for beside the one that names it, and then beside the shader.
fn with_includes(own: Text, shader: &Input) -> Result<Vec<Text>> {
    let mut known = BTreeMap::from_iter(shader.identity().map(|real| (real, 0)));
    let (mut bytes, mut texts, mut next) = (own.source.len(), vec![own], 0);
    while let Some(Text { source, file: Some(includer), .. }) = texts.get(next) {
        let names = (1..).zip(source.lines()).filter_map(|(line, text)| Some((line, included_name(text)?.to_owned())));
        let includer = includer.clone();
        for (line, name) in Vec::from_iter(names) {
            let place = Place::new(Some(&includer), Some(line));
            let beside =
                |file: &PathBuf| Some(shader.other(file.parent()?.join(name.replace('\\', "/")), place.clone()));
            let mut found = [&includer, &shader.path].into_iter().filter_map(beside);
            let Some((real, file)) = found.find_map(|file| Some((file.identity()?, file))) else { continue };
            let index = *known.entry(real).or_insert(texts.len());
            if index == texts.len() {
                texts.push(Text::new(&file.text(MAX_BYTES)?, Some(&file.path)));
                bytes += texts[index].source.len();
            }
            if bytes > MAX_BYTES_IN_ALL {
                return Err(place.too_large(format!("a shader may include {} MiB in all", MAX_BYTES_IN_ALL >> 20)));
            }
            texts[next].includes.insert(name, index);
        }
        next += 1;
    }
    Ok(texts)
}

/// What a line includes, if it is an `#include`.
pub(crate) fn included_name(line: &str) -> Option<&str> {
    let (_, rest) =
        line.split_once('#').filter(|(before, _)| before.trim().is_empty() || before.trim().ends_with("*/"))?;
    let rest = rest.trim_start().strip_prefix("include")?;
    Some(rest.trim_start().strip_prefix(['"', '<'])?.split_once(['"', '>'])?.0)
}
