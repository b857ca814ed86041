//! GLSL's directives.
//!
//! glslang's own preprocessor cannot be given a budget, so a few macros that double each other would take all memory.
//! Nor does it show its output unless all of the page compiles.

use super::macros::Macros;
use super::token::{self, Line, Token};
use super::{Fault, condition};
use crate::scene::{Code, included_name};

/// Files that include each other without a guard get this far.
const MAX_INCLUDE_DEPTH: usize = 64;
/// As on Shadertoy. A `#version` changes the first two.
const PREDEFINED: [(&str, &str); 5] = [
    ("__VERSION__", "300"),
    ("GL_ES", "1"),
    ("GL_FRAGMENT_PRECISION_HIGH", "1"),
    ("__FILE__", "0"),
    ("HW_PERFORMANCE", "1"),
];

/// Where an `#if` stands.
#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    Awaited,
    /// An earlier one was taken, or the whole `#if` is skipped.
    Passed,
}

struct Preprocessor<'a> {
    code: &'a Code,
    macros: Macros,
    /// What has been read since the macros last changed, and what has been expanded.
    read: Vec<Token>,
    done: Vec<Token>,
    /// The texts that have said `#pragma once`.
    once: Vec<usize>,
}

pub(super) fn preprocess(code: &Code) -> Result<Vec<Token>, Fault> {
    let (macros, read, done, once) = Default::default();
    let mut this = Preprocessor { code, macros, read, done, once };
    for (name, value) in PREDEFINED {
        this.macros.define(&Token::new(name, Line::default()), &token::ours(value));
    }
    this.text(0, 0)?;
    this.flush().map(|()| this.done)
}

impl Preprocessor<'_> {
    fn text(&mut self, index: usize, depth: usize) -> Result<(), Fault> {
        let source = &self.code.texts[index].source;
        // Comments cost time too, where a file is included again and again.
        self.macros.spend(source.len() / 4, &Token::new("", Line { text: index, number: 1 }))?;
        let mut open: Vec<(Token, Branch)> = Vec::new();
        for line in token::lines(source, index) {
            let is_live = open.last().is_none_or(|(_, branch)| *branch == Branch::Taken);
            let (directive, rest) = match &line[..] {
                [hash, directive, rest @ ..] if hash.is("#") => (directive, rest),
                [first, ..] if is_live && !first.is("#") => {
                    self.read.extend(line);
                    continue;
                }
                _ => continue,
            };
            let stray = || Fault::syntax(directive, &format!("`#{}` has no `#if`", directive.text));
            match &*directive.text {
                "if" | "ifdef" | "ifndef" => {
                    open.push((
                        directive.clone(),
                        if is_live { self.branch(directive, rest)? } else { Branch::Passed },
                    ));
                }
                "elif" | "else" => {
                    let (_, branch) = open.last_mut().ok_or_else(stray)?;
                    *branch = if *branch == Branch::Awaited { self.branch(directive, rest)? } else { Branch::Passed };
                }
                "endif" => drop(open.pop().ok_or_else(stray)?),
                _ if is_live => self.directive(&line, depth)?,
                _ => {}
            }
        }
        open.pop()
            .map_or(Ok(()), |(start, _)| Err(Fault::syntax(&start, &format!("`#{}` has no `#endif`", start.text))))
    }

    fn branch(&mut self, directive: &Token, rest: &[Token]) -> Result<Branch, Fault> {
        let holds = match (&*directive.text, rest) {
            ("else", _) => Some(true),
            ("ifdef" | "ifndef", _) => rest.first().map(|name| self.macros.has(name) == directive.is("ifdef")),
            _ => {
                let tokens = self.macros.expand(self.with_defined_known(rest))?;
                condition::holds(&tokens)
            }
        };
        let holds = holds.ok_or_else(|| Fault::syntax(directive, "the condition must be of whole numbers"))?;
        Ok(if holds { Branch::Taken } else { Branch::Awaited })
    }

    fn with_defined_known(&self, mut tokens: &[Token]) -> Vec<Token> {
        std::iter::from_fn(|| {
            let first = tokens.split_off_first()?;
            let (name, rest) = match tokens {
                [open, name, _, rest @ ..] if first.is("defined") && open.is("(") => (name, rest),
                [name, rest @ ..] if first.is("defined") => (name, rest),
                _ => return Some(first.clone()),
            };
            tokens = rest;
            Some(Token::new(if self.macros.has(name) { "1" } else { "0" }, first.line))
        })
        .collect()
    }

    /// Messages give the lines of the file, whatever a `#line` says.
    fn directive(&mut self, line: &[Token], depth: usize) -> Result<(), Fault> {
        let directive = &line[1];
        match (&*directive.text, &line[2..]) {
            ("define", [name, rest @ ..]) => self.flush().map(|()| self.macros.define(name, rest))?,
            ("undef", [name, ..]) => self.flush().map(|()| self.macros.forget(name))?,
            ("version", [number, profile @ ..]) => {
                self.macros.define(&Token::new("__VERSION__", number.line), std::slice::from_ref(number));
                if !number.is("100") && profile.first().is_none_or(|profile| !profile.is("es")) {
                    self.macros.forget(&Token::new("GL_ES", number.line));
                }
            }
            ("include", _) => self.include(directive, depth)?,
            ("pragma", [once]) if once.is("once") => self.once.push(directive.line.text),
            ("error", words) => return Err(Fault::syntax(directive, &format!("#error {}", token::spelt(words)))),
            // The rest change no value. Among them are those of Shadertoy's viewers, such as `#iChannel0`.
            _ => {}
        }
        Ok(())
    }

    fn include(&mut self, directive: &Token, depth: usize) -> Result<(), Fault> {
        let text = &self.code.texts[directive.line.text];
        let name = text.source.lines().nth(directive.line.number - 1).and_then(included_name).unwrap_or_default();
        match text.includes.get(name) {
            None => Err(Fault::invalid(directive, format!("there is no file {name:?} to include, beside this one"))),
            Some(index) if self.once.contains(index) => Ok(()),
            Some(_) if depth == MAX_INCLUDE_DEPTH => {
                Err(Fault::too_large(directive, format!("{name:?} includes itself, or nests more than {depth} deep")))
            }
            Some(&index) => self.text(index, depth + 1),
        }
    }

    fn flush(&mut self) -> Result<(), Fault> {
        self.macros.expand(std::mem::take(&mut self.read)).map(|tokens| self.done.extend(tokens))
    }
}
