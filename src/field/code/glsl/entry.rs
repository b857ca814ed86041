//! Finds a page's distance function, and writes the `main` that calls it.

use super::Fault;
use super::item::{Item, Kind};
use super::token::{self, Token};
use crate::field::code::function::{self, DISTANCE_MEMBERS};
use crate::scene::Code;

/// `main` reads `dunebake_point`, and writes `dunebake_distance`.
pub(super) fn main(items: &[Item], code: &Code) -> Result<Item, Fault> {
    let functions = || {
        items.iter().filter(|item| item.kind == Kind::Function && !item.body.is_empty() && item.name.line.number > 0)
    };
    let mut plainest_first = Vec::from_iter(functions());
    plainest_first.sort_by_cached_key(|item| item.signature().1.len());
    let candidates = function::candidates(code, plainest_first.into_iter(), |item| &item.name.text);
    if let Some((item, call)) = candidates.iter().find_map(|item| Some((item, call(item, items).ok()?))) {
        let [head, body] = ["void main()", &call].map(|source| token::at(item.name.line, source));
        return Ok(Item { name: Token::new("main", item.name.line), head, body, kind: Kind::Function });
    }
    let fitting = functions().filter(|item| call(item, items).is_ok()).map(|item| &*item.name.text);
    let misfit = candidates.iter().find_map(|item| Some((item.name.line, call(item, items).err()?)));
    let (line, misfit) = misfit.unzip();
    let cause = function::missing(code, "float sdf(vec3 p)", misfit, fitting);
    Err(Fault { line: line.unwrap_or_default(), cause, is_too_large: false })
}

/// The body of `main`, or why this function cannot be called.
fn call(function: &Item, items: &[Item]) -> Result<String, String> {
    let (name, (result, parameters)) = (&function.name.text, function.signature());
    // Unlike its `name`, this may have been freed.
    let callee = function.head.get(result.len()).map_or(name, |token| &token.text);
    let is_out = |parameter: &[Token]| parameter.iter().any(|token| token.is("out"));
    let bare = |parameter: &[Token]| {
        Vec::from_iter(parameter.iter().filter(|it| !["const", "in", "out", "inout"].contains(&&*it.text)).cloned())
    };
    let is_point = |it: &&[Token]| !is_out(it) && matches!(&bare(it)[..], [ty] | [ty, _] if ty.is("vec3"));
    let point = parameters.iter().position(is_point).ok_or_else(|| format!("`{name}` takes no `vec3`"))?;
    let pick = distance_in(result, items).ok_or_else(|| {
        format!("`{name}` returns a `{}`: pick the distance out of it in a function of your own", token::spelt(result))
    })?;

    let (mut locals, mut arguments, mut wanted) = (String::new(), Vec::new(), Vec::new());
    for (index, &parameter) in parameters.iter().enumerate() {
        let declared = bare(parameter);
        if index == point {
            arguments.push("p".to_owned());
        } else if let [ty, name, brackets @ ..] = &declared[..] {
            let argument =
                if name.is("p") || name.text == *callee { format!("argument{index}") } else { name.text.to_string() };
            let value = if is_out(parameter) { "" } else { " = …" };
            locals += &format!("{} {argument}{}{value}; ", ty.text, token::spelt(brackets));
            arguments.push(argument);
            wanted.extend((!is_out(parameter)).then(|| format!("`{}`", token::spelt(&declared))));
        }
    }
    let call = format!("{callee}({}){pick}", arguments.join(", "));
    match wanted.is_empty() {
        true => Ok(format!("{{ vec3 p = dunebake_point; {locals}dunebake_distance = float({call}); }}")),
        false => Err(format!(
            "`{name}` also takes {}: give it values in a function of your own, such as \
             `float shape(vec3 p) {{ {locals}return {call}; }}`, and set `function = \"shape\"`",
            wanted.join(" and ")
        )),
    }
}

/// What picks the distance out of a value of this type.
fn distance_in(ty: &[Token], items: &[Item]) -> Option<String> {
    let name = &*ty.last()?.text;
    match name {
        "float" => Some(String::new()),
        "vec2" | "vec3" | "vec4" => Some(".x".into()),
        _ => {
            let members = items.iter().find(|item| item.kind == Kind::Struct && item.name.is(name))?.members();
            let floats = members.iter().filter(|it| matches!(&it.head[..], [ty, _] if ty.is("float")));
            let floats = Vec::from_iter(floats.map(|it| &*it.name.text));
            let named = floats.iter().find(|it| DISTANCE_MEMBERS.contains(&&*it.to_lowercase().replace('_', "")));
            named.or(floats.first().filter(|_| floats.len() == 1)).map(|member| format!(".{member}"))
        }
    }
}
