//! Writes a user's module as WGSL, under names that no other shader has.

use naga::valid::GlobalUse;
use naga::{Expression, Function, Handle, Module, Span, TypeInner};

use super::{cost, refuse};

/// The writer puts brackets around each operation, and the reader allows only so many.
const DEEPEST_EXPRESSION: u32 = 16;

/// Also returns about how many expressions a call evaluates. A failure is its cause.
pub(super) fn wgsl(mut module: Module, name: &str) -> Result<(String, f32), String> {
    let entry = module.entry_points.pop().ok_or("it has no entry point")?;
    let main = module.functions.append(entry.function, Span::UNDEFINED);
    let named = |wanted: &str| module.global_variables.fetch_if(|global| global.name.as_deref() == Some(wanted));
    let [point, time, distance] = ["dunebake_point", "dunebake_time", "dunebake_distance"]
        .map(|wanted| named(wanted).map_or("_".to_owned(), |handle| item_name(name, 'g', handle)));
    rename(&mut module, name);
    module.functions.iter_mut().for_each(|(_, function)| name_deep_expressions(function));
    let info = refuse::validated(&module).map_err(|(_, cause)| cause)?;
    let flags = naga::back::wgsl::WriterFlags::empty();
    let items = naga::back::wgsl::write_string(&module, &info, flags).map_err(|error| error.to_string())?;
    // The writer adds functions of its own, such as a matrix's inverse.
    let items = items.replace("_naga_", &format!("{name}_"));

    // Globals are put back after each call, or one sample would depend on those before it.
    let written =
        || module.global_variables.iter().filter(|&(handle, _)| info[main][handle].contains(GlobalUse::WRITE));
    let globals = || written().map(|(handle, _)| (handle.index(), item_name(name, 'g', handle)));
    let save: String = globals().map(|(index, global)| format!("let saved{index} = {global}; ")).collect();
    let restore: String = globals().map(|(index, global)| format!("{global} = saved{index}; ")).collect();
    let wgsl = format!(
        "{items}fn {name}(p: vec3f, time: f32) -> f32 {{\n    {save}\n    {point} = p; {time} = time; {}();\n    \
         let d = {distance};\n    {restore}\n    return d;\n}}\n",
        item_name(name, 'f', main)
    );
    // It is read back, so that no backend is the first to find fault with it.
    let again = naga::front::wgsl::parse_str(&wgsl).map_err(|error| error.message().to_owned())?;
    refuse::validated(&again).map_err(|(_, cause)| cause)?;
    Ok((wgsl, cost::expressions(&module, main)))
}

/// Ends in a letter, because naga's writer would change a name that ends in a digit.
fn item_name<T>(prefix: &str, kind: char, handle: Handle<T>) -> String {
    format!("{prefix}_{}{kind}", handle.index())
}

fn rename(module: &mut Module, prefix: &str) {
    for (handle, function) in module.functions.iter_mut() {
        function.name = Some(item_name(prefix, 'f', handle));
    }
    for (handle, constant) in module.constants.iter_mut() {
        constant.name = Some(item_name(prefix, 'c', handle));
    }
    for (handle, global) in module.global_variables.iter_mut() {
        global.name = Some(item_name(prefix, 'g', handle));
    }
    let is_built_in = |handle| module.special_types.predeclared_types.values().any(|&special| special == handle);
    let structs = module
        .types
        .iter()
        .filter(|(handle, ty)| matches!(ty.inner, TypeInner::Struct { .. }) && !is_built_in(*handle));
    let renamed: Vec<_> = structs
        .map(|(handle, ty)| (handle, naga::Type { name: Some(item_name(prefix, 't', handle)), ..ty.clone() }))
        .collect();
    for (handle, ty) in renamed {
        module.types.replace(handle, ty);
    }
}

/// An expression with a name is written as a `let`.
fn name_deep_expressions(function: &mut Function) {
    let mut depths: Vec<u32> = Vec::new();
    for (handle, expression) in function.expressions.iter() {
        let deepest = |parts: &[Handle<Expression>]| parts.iter().map(|part| depths[part.index()]).max().unwrap_or(0);
        let depth = match *expression {
            Expression::Binary { left, right, .. } => 1 + deepest(&[left, right]),
            Expression::Unary { expr, .. } | Expression::As { expr, .. } => 1 + deepest(&[expr]),
            Expression::Math { arg, arg1, arg2, .. } => 1 + deepest(&[arg, arg1.unwrap_or(arg), arg2.unwrap_or(arg)]),
            _ => 0,
        };
        if depth == DEEPEST_EXPRESSION {
            function.named_expressions.entry(handle).or_insert_with(|| "part".into());
        }
        depths.push(depth % DEEPEST_EXPRESSION);
    }
}
