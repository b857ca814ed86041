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
    check_tokens(&page).map_err(error)?;
    let words = compile::spirv(&mut page).map(portable::with_remainders).map_err(error)?;

    let options = naga::front::spv::Options { strict_capabilities: false, ..Default::default() };
    let parsed = naga::front::spv::Frontend::new(words.into_iter(), &options).parse();
    let mut module =
        parsed.map_err(|cause| place(Line::default()).invalid(refuse::has_no_equal(&cause.to_string())))?;
    for (_, global) in module.global_variables.iter_mut() {
        global.name = global.name.take().map(|name| name.replace(FREED, ""));
    }
    portable::for_wgsl(&mut module);
    let blanks = page.blanks().into_iter().map(|(name, (setting, line))| (name, (setting, place(line)))).collect();
    Ok(Read { module, blanks })
}

/// Refuses what glslang would run out of stack on, and what it takes but no backend does.
fn check_tokens(page: &Page) -> std::result::Result<(), Fault> {
    let mut nesting = refuse::Nesting::default();
    for token in page.items.iter().flat_map(|item| item.head.iter().chain(&item.body)) {
        if token.is("double") {
            return Err(Fault::invalid(token, refuse::cannot_be_used("`double`, a number of 64 bits,")));
        }
        if let Some(&first) = token.text.as_bytes().first() {
            nesting.meet(first).map_err(|cause| Fault::invalid(token, cause))?;
        }
    }
    Ok(())
}
