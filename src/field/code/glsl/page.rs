//! What is left of a page once all that its `main` cannot reach is cut away.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::adapt::{OURS, adapted};
use super::item::{self, Item, Kind};
use super::token::{self, Line, Token};
use super::{FREED, Fault, entry};
use crate::field::code::{Setting, uniforms};
use crate::scene::Code;

/// Later ones add only this extension that a field could use, and glslang takes several times as long to start on them.
const VERSION: &str = "#version 440\n#extension GL_EXT_shader_integer_mix : enable";

pub(super) struct Page {
    /// In their order, with `main` last.
    pub items: Vec<Item>,
    /// The names of textures, and of other things that no scene can set.
    pub outside: Vec<Token>,
}

impl Page {
    pub fn new(tokens: &[Token], code: &Code) -> Result<Self, Fault> {
        let mut items = with_prelude(adapted(item::items(tokens)?))?;
        let refuse = |line, cause| Fault { line, cause, is_too_large: false };
        if let Some(it) = items.iter().find(|it| it.kind == Kind::Constant && uniforms::is_set(code, &it.name.text)) {
            return Err(refuse(it.name.line, format!("`uniforms` cannot set `{}`, which is `const`", it.name.text)));
        }
        let settable = items.iter().filter(|it| matches!(it.kind, Kind::Variable | Kind::Uniform));
        let names = settable.map(|it| &*it.name.text).filter(|name| !name.starts_with(OURS));
        uniforms::all_exist(code, names).map_err(|cause| refuse(Line::default(), cause))?;
        for item in items.iter_mut().filter(|it| it.kind != Kind::Function && uniforms::is_set(code, &it.name.text)) {
            item.body.clear();
        }
        let main = entry::main(&items, code)?;
        let outside = items.extract_if(.., |it| it.kind == Kind::Outside).map(|it| it.name).collect();
        let mut is_reached = reached(&items, &main).into_iter();
        items.retain(|_| is_reached.next() == Some(true));
        items.push(main);
        Ok(Self { items, outside })
    }

    /// The variables that start with no value of their own.
    pub fn blanks(&self) -> BTreeMap<String, (Setting, Line)> {
        let blank = |it: &Item| {
            let setting = match it.kind {
                Kind::Uniform => Setting::Needed,
                Kind::Variable if it.name.line != Line::default() => Setting::Optional,
                _ => return None,
            };
            it.body.is_empty().then(|| (it.name.text.to_string(), (setting, it.name.line)))
        };
        self.items.iter().filter_map(blank).collect()
    }

    pub fn tokens_on(&self, line: Line) -> impl Iterator<Item = &Token> {
        self.items.iter().flat_map(|item| item.head.iter().chain(&item.body)).filter(move |token| token.line == line)
    }

    /// The text for glslang, and for each of its lines the item and the user's line that it holds.
    pub fn text(&self) -> (String, Vec<(usize, Line)>) {
        let (mut text, mut lines) = (VERSION.to_owned(), vec![(usize::MAX, Line::default()); VERSION.lines().count()]);
        for (index, Item { head, body, kind, .. }) in self.items.iter().enumerate() {
            for (at, token) in head.iter().chain(body).enumerate() {
                if lines.last() != Some(&(index, token.line)) {
                    text.push('\n');
                    lines.push((index, token.line));
                }
                text += match kind {
                    Kind::Constant if at == 0 => " const ",
                    _ if at == head.len() && *kind != Kind::Function => " = ",
                    _ => " ",
                };
                text += &token.text;
            }
            if *kind != Kind::Function || body.is_empty() {
                text.push(';');
            }
        }
        (text, lines)
    }
}

/// A page that was made for another viewer declares Shadertoy's inputs itself, not always with the same types.
fn with_prelude(mut items: Vec<Item>) -> Result<Vec<Item>, Fault> {
    let mut prelude = item::items(&token::ours(include_str!("prelude.glsl")))?;
    for own in items.iter_mut().filter(|own| own.kind == Kind::Uniform && own.body.is_empty()) {
        let Some(ours) = prelude.iter().find(|ours| ours.name.is(&own.name.text)) else { continue };
        own.body = match &own.head[..] {
            [ty, _] if ours.kind == Kind::Variable => {
                token::ours(&format!("{}({})", ty.text, token::spelt(&ours.body)))
            }
            _ => ours.body.clone(),
        };
    }
    let types = |item: &Item| {
        Vec::from_iter(item.signature().1.iter().map(|it| it.iter().rev().nth(1).map(|it| it.text.clone())))
    };
    let is_overload =
        |own: &Item, ours: &Item| own.kind == Kind::Function && ours.kind == own.kind && types(own) != types(ours);
    prelude.retain(|ours| items.iter().all(|own| !own.name.is(&ours.name.text) || is_overload(own, ours)));
    Ok(prelude.into_iter().chain(items).collect())
}

/// Goes by names, so it also keeps a function's other overloads, and a global that a local only hides.
fn reached(items: &[Item], main: &Item) -> Vec<bool> {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    items.iter().enumerate().for_each(|(index, it)| by_name.entry(&*it.name.text).or_default().push(index));
    let (mut is_reached, mut seen) = (vec![false; items.len()], FxHashSet::default());
    let mut open = vec![&main.body[..]];
    while let Some(tokens) = open.pop() {
        for (at, token) in tokens.iter().enumerate().filter(|&(at, _)| at == 0 || !tokens[at - 1].is(".")) {
            let (name, is_call) = (token.text.trim_end_matches(FREED), tokens.get(at + 1).is_some_and(|it| it.is("(")));
            let is_new = seen.insert((name, is_call));
            for &index in by_name.get(name).filter(|_| is_new).into_iter().flatten() {
                if (is_call || items[index].kind != Kind::Function) && !std::mem::replace(&mut is_reached[index], true)
                {
                    open.extend([&items[index].head[..], &items[index].body]);
                }
            }
        }
    }
    is_reached
}
