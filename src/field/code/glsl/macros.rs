//! Expands macros as C does, within a budget.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Fault;
use super::token::{self, Token};

/// That are read or made. The largest of 33,000 public Shadertoy pages take a small part of it.
const MAX_TOKENS: usize = 1 << 22;
/// Of macros within the arguments of macros, each of which takes stack.
const MAX_DEPTH: usize = 100;

struct Macro {
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Token>,
}

enum Pending {
    Token(Token),
    /// From here on this macro may expand again.
    End(Rc<str>),
}

#[derive(Default)]
pub(super) struct Macros {
    defined: FxHashMap<Rc<str>, Rc<Macro>>,
    expanding: FxHashSet<Rc<str>>,
    spent: usize,
}

impl Macros {
    pub fn define(&mut self, name: &Token, rest: &[Token]) {
        let has_parameters = rest.first().is_some_and(|open| open.is("(") && !open.follows_space);
        let end = rest.iter().position(|token| token.is(")")).filter(|_| has_parameters);
        let parameters =
            end.map(|end| rest[..end].iter().filter(|it| it.is_word()).map(|it| it.text.clone()).collect());
        let body = rest[end.map_or(0, |end| end + 1)..].to_vec();
        self.defined.insert(name.text.clone(), Rc::new(Macro { parameters, body }));
    }

    pub fn forget(&mut self, name: &Token) {
        self.defined.remove(&name.text);
    }

    pub fn has(&self, name: &Token) -> bool {
        self.defined.contains_key(&name.text)
    }

    pub fn spend(&mut self, tokens: usize, at: &Token) -> Result<(), Fault> {
        self.spent += tokens;
        if self.spent <= MAX_TOKENS {
            return Ok(());
        }
        Err(Fault::too_large(at, format!("the shader's macros and includes expand to more than {MAX_TOKENS} tokens")))
    }

    pub fn expand(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>, Fault> {
        self.expand_at(0, tokens)
    }

    fn expand_at(&mut self, depth: usize, tokens: Vec<Token>) -> Result<Vec<Token>, Fault> {
        let (mut pending, mut done) = (Vec::from_iter(tokens.into_iter().rev().map(Pending::Token)), Vec::new());
        while let Some(mut name) = self.next(&mut pending) {
            name.is_spent |= self.expanding.contains(&name.text);
            let is_called = || pending.iter().rev().find_map(Pending::token).is_some_and(|next| next.is("("));
            let found = self.defined.get(&name.text).filter(|it| it.parameters.is_none() || is_called());
            let Some(it) = found.filter(|_| !name.is_spent).cloned() else {
                done.push(if name.is("__LINE__") {
                    Token::new(&name.line.number.to_string(), name.line)
                } else {
                    name
                });
                continue;
            };
            if depth == MAX_DEPTH {
                return Err(Fault::too_large(&name, format!("macros nest more than {MAX_DEPTH} deep")));
            }
            let arguments = match &it.parameters {
                Some(parameters) => self.arguments(&name, parameters.len(), &mut pending)?,
                None => Vec::new(),
            };
            let body = self.substituted(&it, &name, &arguments, depth)?;
            self.expanding.insert(name.text.clone());
            pending.push(Pending::End(name.text));
            pending.extend(body.into_iter().rev().map(Pending::Token));
        }
        Ok(done)
    }

    fn next(&mut self, pending: &mut Vec<Pending>) -> Option<Token> {
        loop {
            match pending.pop()? {
                Pending::Token(token) => return Some(token),
                Pending::End(name) => self.expanding.remove(&name),
            };
        }
    }

    /// Takes them, with their brackets. Only round brackets keep a comma within one.
    fn arguments(&mut self, name: &Token, count: usize, pending: &mut Vec<Pending>) -> Result<Vec<Vec<Token>>, Fault> {
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0);
        while arguments.is_empty() || depth > 0 {
            let unclosed = || Fault::syntax(name, &format!("the arguments of `{}` have no `)`", name.text));
            let token = self.next(pending).ok_or_else(unclosed)?;
            self.spend(1, name)?;
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            match (&*token.text, depth) {
                ("(", 1) => {}
                (",", 1) | (")", 0) => arguments.push(std::mem::take(&mut argument)),
                _ => argument.push(token),
            }
        }
        if arguments.len() == count || (count == 0 && arguments.iter().all(Vec::is_empty)) {
            return Ok(arguments);
        }
        Err(Fault::syntax(name, &format!("`{}` takes {count} arguments, not {}", name.text, arguments.len())))
    }

    /// The body's own tokens take the line of the `name`. An argument is expanded first, unless `##` pastes it.
    fn substituted(
        &mut self,
        it: &Macro,
        name: &Token,
        given: &[Vec<Token>],
        depth: usize,
    ) -> Result<Vec<Token>, Fault> {
        let (mut expanded, mut body, mut is_after_nothing) = (vec![None; given.len()], Vec::<Token>::new(), false);
        let is_paste = |at: usize| it.body.get(at).is_some_and(|token| token.is("##"));
        for (at, token) in it.body.iter().enumerate().filter(|&(at, _)| !is_paste(at)) {
            let is_pasted = is_paste(at.wrapping_sub(1));
            let mut part = match it.parameters.iter().flatten().position(|parameter| *parameter == token.text) {
                Some(index) if is_pasted || is_paste(at + 1) => given[index].clone(),
                Some(index) => match &expanded[index] {
                    Some(known) => Vec::clone(known),
                    None => expanded[index].insert(self.expand_at(depth + 1, given[index].clone())?).clone(),
                },
                None => vec![Token { line: name.line, ..token.clone() }],
            };
            self.spend(1 + part.len(), name)?;
            if let (true, Some(left), Some(right)) = (is_pasted && !is_after_nothing, body.last(), part.first()) {
                let text = [&*left.text, &right.text].concat();
                self.spend(text.len(), name)?;
                body.pop();
                part.splice(..1, token::at(name.line, &text));
            }
            is_after_nothing = part.is_empty() && (is_after_nothing || !is_pasted);
            body.append(&mut part);
        }
        Ok(body)
    }
}

impl Pending {
    fn token(&self) -> Option<&Token> {
        if let Self::Token(token) = self { Some(token) } else { None }
    }
}
