//! Has glslang turn a page into SPIR-V, and says what it objects to in the page's own terms.

use glslang::error::GlslangError;
use glslang::{Compiler, CompilerOptions, OpenGlVersion, ShaderInput, ShaderSource, ShaderStage, SpirvVersion, Target};

use super::adapt::OURS;
use super::item::Kind;
use super::page::Page;
use super::token::Line;
use super::{FREED, Fault};
use crate::field::code::refuse;

/// Each takes one more compile. Only overloads, and globals that a local hides, are kept and yet unreached.
const MOST_EXCUSED: usize = 32;
const DERIVATIVES: [&str; 3] = ["dFdx", "dFdy", "fwidth"];

/// A function with a fault loses its body, and anything else is left out. That fails only what really uses it.
pub(super) fn spirv(page: &mut Page) -> Result<Vec<u32>, Fault> {
    let mut excused: Vec<(String, Fault)> = Vec::new();
    loop {
        let (text, lines) = page.text();
        let (log, is_linking) = match glslang(text) {
            Ok(words) => return Ok(words),
            Err(GlslangError::ParseError(log)) => (log.log.replace(FREED, "").replace(OURS, ""), false),
            Err(GlslangError::LinkError(log)) => (log.log.replace(FREED, "").replace(OURS, ""), true),
            Err(other) => (other.to_string(), false),
        };
        if is_linking && let Some(at) = excused.iter().position(|(name, _)| log.contains(&format!(" {name}("))) {
            return Err(excused.swap_remove(at).1);
        }
        let (number, words) = first_error(&log);
        let (index, line) = number.and_then(|number| lines.get(number.checked_sub(1)?)).copied().unwrap_or(lines[0]);
        // What misses an item that was left out has that item's fault.
        let is_missed = |name: &str| words.starts_with(&format!("'{name}'")) || words.starts_with("syntax error");
        let on_line = |name: &str| page.tokens_on(line).any(|token| token.is(name));
        let fault = match excused.iter().find(|(name, _)| is_missed(name) && on_line(name)) {
            Some((_, earlier)) => earlier.clone(),
            None => Fault { line, cause: explained(&words, page, line), is_too_large: false },
        };
        if index >= page.items.len() - 1 || excused.len() == MOST_EXCUSED {
            return Err(fault);
        }
        let item = &mut page.items[index];
        excused.push((item.name.text.replace(OURS, ""), fault));
        if item.kind != Kind::Function || std::mem::take(&mut item.body).is_empty() {
            page.items.remove(index);
        }
    }
}

/// As a compute shader, which has no derivatives, no `discard` and no pixel. Under Vulkan's rules a page could not
/// define a built-in function for itself, as older ones do.
fn glslang(text: String) -> Result<Vec<u32>, GlslangError> {
    let compiler = Compiler::acquire().ok_or(GlslangError::NoLanguageTarget)?;
    let target = Target::OpenGL { version: OpenGlVersion::OpenGL4_5, spirv_version: Some(SpirvVersion::SPIRV1_0) };
    let (source, options) = (ShaderSource::from(text), CompilerOptions { target, ..CompilerOptions::default() });
    let input = ShaderInput::new::<(&str, Option<&str>)>(&source, ShaderStage::Compute, &options, None, None)?;
    compiler.create_shader(input)?.compile()
}

/// The line and the words of `ERROR: 0:12: 'name' : words`.
fn first_error(log: &str) -> (Option<usize>, String) {
    let error = log.split("ERROR: ").nth(1).unwrap_or(log);
    let located = error.strip_prefix("0:").and_then(|rest| rest.split_once(": "));
    let (number, words) = located.map_or((None, error), |(number, words)| (number.parse().ok(), words));
    let words = words.trim_start_matches("Linking compute stage:").trim_start_matches("'' :");
    (number, Vec::from_iter(words.split_whitespace().take(60)).join(" "))
}

fn explained(words: &str, page: &Page, line: Line) -> String {
    let name = words.strip_prefix('\'').and_then(|rest| rest.split_once('\'')).map_or("", |(name, _)| name);
    let outside = page.tokens_on(line).find(|token| page.outside.iter().any(|it| it.is(&token.text)));
    let outside = outside.map(|token| &*token.text);
    match outside.or(name.starts_with("gl_").then_some(name)) {
        Some(name) => refuse::comes_from_outside(name),
        None if DERIVATIVES.iter().any(|it| name.starts_with(it)) => refuse::cannot_be_used(refuse::DERIVATIVE),
        None if page.tokens_on(line).any(|token| token.text.trim_end_matches(FREED) == "double") => {
            refuse::cannot_be_used("`double`, a number of 64 bits,")
        }
        None if name == "discard" => refuse::cannot_be_used("`discard`"),
        None => refuse::does_not_compile(words),
    }
}
