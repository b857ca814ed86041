//! Reads GLSL, and Shadertoy's pages, with glslang: Khronos's reference compiler.
//!
//! ```text
//! text ──▶ preprocess ──▶ items ──▶ page ──▶ glslang ──▶ SPIR-V ──▶ naga
//! ```
//!
//! glslang sees only what the distance function can reach, so the rest of a page cannot fail it.

mod adapt;
mod compile;
mod condition;
mod entry;
mod item;
mod macros;
mod page;
mod portable;
mod preprocess;
mod token;

use self::page::Page;
use self::token::{Line, Token};
use super::{Read, refuse};
use crate::error::{Error, Place, Result};
use crate::scene::Code;

/// Ends a name that is reserved in the version that glslang is given.
const FREED: &str = "_dunebake";

/// In one function, and in all that are reached. naga takes time in the square of the first: about a second at this.
const MAX_NAMES: [usize; 2] = [20_000, 200_000];

#[derive(Clone)]
struct Fault {
    line: Line,
    cause: String,
    is_too_large: bool,
}

impl Fault {
    fn invalid(at: &Token, cause: String) -> Self {
        Self { line: at.line, cause, is_too_large: false }
    }

    fn syntax(at: &Token, words: &str) -> Self {
        Self::invalid(at, refuse::does_not_compile(words))
    }

    fn too_large(at: &Token, cause: String) -> Self {
        Self { line: at.line, cause, is_too_large: true }
    }
}

pub(super) fn read(code: &Code) -> Result<Read> {
    let place = |line: Line| Place::new(code.texts[line.text].file.as_deref(), Some(line.number).filter(|&it| it > 0));
    let error = |Fault { line, cause, is_too_large }| -> Error {
        if is_too_large { place(line).too_large(cause) } else { place(line).invalid(cause) }
    };
    let mut page = preprocess::preprocess(code).and_then(|tokens| Page::new(&tokens, code)).map_err(error)?;
    check_size(&page).map_err(error)?;
    let words = compile::spirv(&mut page).map(portable::with_remainders).map_err(error)?;

    let options = naga::front::spv::Options { strict_capabilities: false, ..Default::default() };
    let parsed = naga::front::spv::Frontend::new(words.into_iter(), &options).parse();
    let mut module =
        parsed.map_err(|cause| place(Line::default()).invalid(refuse::has_no_equal(&cause.to_string())))?;
    for (_, global) in module.global_variables.iter_mut() {
        global.name = global.name.take().map(|name| name.replace(FREED, ""));
    }
    for (handle, mut ty) in Vec::from_iter(module.types.iter().map(|(handle, ty)| (handle, ty.clone()))) {
        if let naga::TypeInner::Struct { members, .. } = &mut ty.inner
            && members.iter().filter_map(|member| member.name.as_ref()).any(|name| name.ends_with(FREED))
        {
            members.iter_mut().for_each(|member| member.name = member.name.take().map(|name| name.replace(FREED, "")));
            module.types.replace(handle, ty);
        }
    }
    portable::for_wgsl(&mut module);
    let blanks = page.blanks().into_iter().map(|(name, (setting, line))| (name, (setting, place(line)))).collect();
    Ok(Read { module, blanks })
}

/// Refuses what glslang would run out of stack on, and what naga would take minutes for.
fn check_size(page: &Page) -> std::result::Result<(), Fault> {
    let (mut nesting, mut all, [most_each, most]) = (refuse::Nesting::default(), 0, MAX_NAMES);
    for item in &page.items {
        for token in item.head.iter().chain(&item.body) {
            nesting.meet(token.text.bytes().next().unwrap_or(0)).map_err(|cause| Fault::invalid(token, cause))?;
        }
        let names = item.body.iter().filter(|token| token.is_word() && item.kind == item::Kind::Function).count();
        all += names;
        if names > most_each || all > most {
            let cause = format!(
                "with its macros written out `{}` is too long: a function may use {most_each} names, and all {most}",
                item.name.text
            );
            return Err(Fault::too_large(&item.name, cause));
        }
    }
    Ok(())
}
