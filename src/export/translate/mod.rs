//! Has naga keep what the entry point `main` reaches, under names that cannot clash with an engine's, and write it out.

mod selects;

use std::error::Error;

use naga::back::{glsl, hlsl, wgsl};
use naga::front::wgsl::parse_str;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Expression, Module, TypeInner};

use self::selects::with_scalar_selects;

const PREFIX: &str = "dunebake_";
/// How the functions and types start that naga's writers add.
const HELPERS: [&str; 5] = ["naga_", "_naga_", "Construct", "ZeroValue", "ret_"];
/// naga recurses as deep as a user's code nests.
const STACK_BYTES: usize = 256 << 20;

/// What a shader can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShaderLanguage {
    /// For shader model 5 and later.
    Hlsl,
    /// For version 330 or 300 es and later, unless a `code` shape needs more. It has no `#version` line.
    Glsl,
    /// For WebGPU and Bevy.
    Wgsl,
}

pub(super) type Outcome = Result<String, Box<dyn Error + Send + Sync>>;

pub(super) fn translate(wgsl: &str, language: ShaderLanguage) -> Outcome {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || rewrite(wgsl, language));
        thread?.join().unwrap_or_else(|_| Err("naga failed on it".into()))
    })
}

fn rewrite(wgsl: &str, language: ShaderLanguage) -> Outcome {
    let mut module = parse_str(&with_scalar_selects(wgsl.to_owned())?)?;
    validate(&module)?;
    inline_scalars(&mut module);
    // A constant that has a name is kept even if nothing reads it.
    module.constants.iter_mut().for_each(|(_, constant)| constant.name = None);
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    rename(&mut module);
    if language != ShaderLanguage::Glsl {
        module.entry_points.clear();
    }
    let info = validate(&module)?;
    let code = match language {
        ShaderLanguage::Wgsl => wgsl::write_string(&module, &info, wgsl::WriterFlags::empty())?,
        ShaderLanguage::Hlsl => to_hlsl(&module, &info)?,
        ShaderLanguage::Glsl => to_glsl(&module, &info, 330).or_else(|_| to_glsl(&module, &info, 450))?,
    };
    let words = code.split_inclusive(|letter: char| letter != '_' && !letter.is_alphanumeric());
    let is_helper = |word: &str| HELPERS.iter().any(|start| word.starts_with(start));
    Ok(words
        .flat_map(|word| if is_helper(word) { [PREFIX, word.trim_start_matches('_')] } else { ["", word] })
        .collect())
}

fn validate(module: &Module) -> Result<ModuleInfo, Box<dyn Error + Send + Sync>> {
    Ok(Validator::new(ValidationFlags::all(), Capabilities::default()).validate(module)?)
}

/// Unreal takes code only within a struct, which can hold no constants.
fn inline_scalars(module: &mut Module) {
    for (_, expression) in module.functions.iter_mut().flat_map(|(_, function)| function.expressions.iter_mut()) {
        if let Expression::Constant(constant) = *expression
            && let Expression::Literal(value) = module.global_expressions[module.constants[constant].init]
        {
            *expression = Expression::Literal(value);
        }
    }
}

fn rename(module: &mut Module) {
    let prefixed = |name: &Option<String>| name.as_ref().map(|name| format!("{PREFIX}{name}"));
    module.functions.iter_mut().for_each(|(_, function)| function.name = prefixed(&function.name));
    module.constants.iter_mut().for_each(|(at, constant)| constant.name = Some(format!("{PREFIX}{}c", at.index())));
    module.global_variables.iter_mut().for_each(|(_, global)| global.name = prefixed(&global.name));
    let is_built_in = |handle| module.special_types.predeclared_types.values().any(|&special| special == handle);
    let structs =
        module.types.iter().filter(|&(at, ty)| matches!(ty.inner, TypeInner::Struct { .. }) && !is_built_in(at));
    let renamed: Vec<_> = structs.map(|(at, ty)| (at, naga::Type { name: prefixed(&ty.name), ..ty.clone() })).collect();
    renamed.into_iter().for_each(|(handle, ty)| module.types.replace(handle, ty));
}

fn to_hlsl(module: &Module, info: &ModuleInfo) -> Outcome {
    let options = hlsl::Options {
        shader_model: hlsl::ShaderModel::V5_0,
        restrict_indexing: false,
        force_loop_bounding: false,
        ..hlsl::Options::default()
    };
    let mut code = String::new();
    hlsl::Writer::new(&mut code, &options, &hlsl::PipelineOptions::default()).write(module, info, None)?;
    Ok(with_plain_arrays(&code)
        .lines()
        .map(|line| with_listed_zeros(line).unwrap_or_else(|| line.to_owned()) + "\n")
        .collect())
}

/// Not every compiler casts a zero to an array, as in `= (float[2])0;`.
fn with_listed_zeros(line: &str) -> Option<String> {
    let (declaration, cast) = line.strip_suffix("])0;")?.split_once(" = (")?;
    let (ty, count) = cast.split_once('[')?;
    Some(format!("{declaration} = {{ {} }};", vec![format!("({ty})0"); count.parse().ok()?].join(", ")))
}

/// The writer fills a constant array by a call with an argument for each item, which every pixel might have to make.
fn with_plain_arrays(code: &str) -> String {
    let plain = |line: &str| {
        let (declaration, call) = line.strip_prefix("static const ")?.split_once(" = Constructarray")?;
        let items = call.split_once('(')?.1.strip_suffix(");")?;
        Some(format!("static const {declaration} = {{ {items} }};"))
    };
    let code = code.lines().map(|line| plain(line).unwrap_or_else(|| line.to_owned())).collect::<Vec<_>>().join("\n");
    let is_idle = |paragraph: &str| {
        let name = paragraph
            .trim_start()
            .strip_prefix("typedef ")
            .and_then(|rest| rest.split_once(" ret_")?.1.split_once('['));
        name.is_some_and(|(name, _)| name.starts_with("Construct") && code.matches(&format!("{name}(")).count() == 1)
    };
    code.split_inclusive("\n\n").filter(|paragraph| !is_idle(paragraph)).collect()
}

/// The writer makes a whole shader, so its first line and its `main` are cut off.
fn to_glsl(module: &Module, info: &ModuleInfo, version: u16) -> Outcome {
    let options = glsl::Options { version: glsl::Version::Desktop(version), ..glsl::Options::default() };
    let stage = glsl::PipelineOptions {
        shader_stage: naga::ShaderStage::Fragment,
        entry_point: "main".into(),
        multiview: None,
    };
    let mut code = String::new();
    glsl::Writer::new(&mut code, module, info, &options, &stage, Default::default())?.write()?;
    let body = code.split_once('\n').and_then(|(_, rest)| rest.rsplit_once("void main()"));
    Ok(body.ok_or("naga wrote no `main`")?.0.to_owned())
}
