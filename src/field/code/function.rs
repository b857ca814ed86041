//! Which of a shader's functions is the distance, in either language.

use crate::scene::Code;

/// The usual names of the member that holds the distance, where a function returns a struct.
#[cfg(feature = "glsl")]
pub(super) const DISTANCE_MEMBERS: [&str; 10] =
    ["d", "dis", "dist", "distance", "dst", "sd", "sdf", "signeddistance", "t", "depth"];
/// A message lists this many of the functions that would do.
const MOST_LISTED: usize = 8;

/// Those with a name that is asked for, the best first. Letter case decides only between them.
pub(super) fn candidates<T>(code: &Code, functions: impl Iterator<Item = T>, name: impl Fn(&T) -> &str) -> Vec<T> {
    let wanted = code.function.as_deref().map_or(vec!["sdf", "map"], |name| vec![name]);
    let rank = |function: &T| {
        let at = wanted.iter().position(|wanted| wanted.eq_ignore_ascii_case(name(function)))?;
        Some((wanted[at] != name(function), at))
    };
    let mut found = Vec::from_iter(functions.filter(|function| rank(function).is_some()));
    found.sort_by_key(rank);
    found
}

/// The message where none of the [`candidates`] will do. `misfit` says why the best one does not.
pub(super) fn missing<'a>(
    code: &Code,
    example: &str,
    misfit: Option<String>,
    fitting: impl DoubleEndedIterator<Item = &'a str>,
) -> String {
    let cause = misfit.unwrap_or_else(|| match &code.function {
        Some(name) => format!("the shader has no function `{name}`"),
        None => "the shader has no function `sdf` or `map`".into(),
    });
    // A scene's own function is written after the shapes that it calls.
    let mut fitting = Vec::from_iter(fitting.rev().take(MOST_LISTED).map(|name| format!("`{name}`")));
    fitting.dedup();
    match fitting.is_empty() {
        true => format!("{cause}; a distance function looks like `{example}`"),
        false => format!("{cause}; `function` can name one that looks like `{example}`: {}", fitting.join(", ")),
    }
}
