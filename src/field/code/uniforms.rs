//! Gives a shader's uniforms and globals the values that the scene sets.

use naga::{ArraySize, Expression, Handle, Literal, Module, Scalar, ScalarKind, Span, Type, TypeInner};

use crate::scene::{Code, nearest};

/// A failure is its cause.
type Set<T> = Result<T, String>;

pub(super) fn is_set(code: &Code, name: &str) -> bool {
    code.uniforms.keys().any(|path| variable(path) == name)
}

fn variable(path: &str) -> &str {
    path.split_once('.').map_or(path, |(name, _)| name)
}

pub(super) fn all_exist<'a>(code: &Code, declared: impl Iterator<Item = &'a str>) -> Set<()> {
    let declared = Vec::from_iter(declared);
    let Some(stray) = code.uniforms.keys().map(|path| variable(path)).find(|name| !declared.contains(name)) else {
        return Ok(());
    };
    let hint = declared.first().map(|_| format!("; the nearest is `{}`", nearest(stray, declared.iter().copied())));
    Err(format!(
        "`uniforms` sets `{stray}`, but the shader has no such uniform or variable{}",
        hint.unwrap_or_default()
    ))
}

pub(super) fn unset(name: &str, count: usize) -> String {
    format!("`{name}` has no value: give it one in the scene, as in `{}`", example(name, count))
}

pub(super) fn example(name: &str, count: usize) -> String {
    let value = match count {
        1 => "1".into(),
        2..=4 => format!("[{}]", vec!["0"; count].join(", ")),
        _ => format!("[… {count} numbers]"),
    };
    format!("uniforms = {{ {name} = {value} }}")
}

/// How many numbers a value of this type holds.
pub(super) fn count(module: &Module, ty: Handle<Type>) -> usize {
    match module.types[ty].inner {
        TypeInner::Vector { size, .. } => size as usize,
        TypeInner::Matrix { columns, rows, .. } => columns as usize * rows as usize,
        TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
            count(module, base).saturating_mul(length.get() as usize)
        }
        TypeInner::Struct { ref members, .. } => members.iter().map(|member| count(module, member.ty)).sum(),
        _ => 1,
    }
}

/// The value of what stands at this path. Members that the scene leaves out are zero.
pub(super) fn value(module: &mut Module, code: &Code, path: &str, ty: Handle<Type>) -> Set<Handle<Expression>> {
    if let Some(numbers) = code.uniforms.get(path) {
        let wanted = count(module, ty);
        if numbers.len() != wanted {
            return Err(format!("the uniform `{path}` takes {wanted} numbers, not {}", numbers.len()));
        }
        return filled(module, path, ty, &mut numbers.iter().copied());
    }
    let members = if let TypeInner::Struct { members, .. } = &module.types[ty].inner { &members[..] } else { &[] };
    let members = Vec::from_iter(members.iter().map(|it| (it.name.clone().unwrap_or_default(), it.ty)));
    let mut within = code.uniforms.keys().filter_map(|key| key.strip_prefix(path)?.strip_prefix('.')).peekable();
    let expression = if within.peek().is_none() {
        Expression::ZeroValue(ty)
    } else if let Some(stray) = within.find(|key| members.iter().all(|(name, _)| name != variable(key))) {
        return Err(format!("the uniform `{path}` has no member `{stray}`"));
    } else {
        let parts = members.iter().map(|(name, ty)| value(module, code, &format!("{path}.{name}"), *ty));
        Expression::Compose { ty, components: parts.collect::<Set<_>>()? }
    };
    Ok(module.global_expressions.append(expression, Span::UNDEFINED))
}

fn filled(
    module: &mut Module,
    path: &str,
    ty: Handle<Type>,
    numbers: &mut impl Iterator<Item = f64>,
) -> Set<Handle<Expression>> {
    let whole = module.types[ty].inner.clone();
    let mut type_of = |inner| module.types.insert(Type { name: None, inner }, Span::UNDEFINED);
    let parts = match whole {
        TypeInner::Scalar(scalar) => {
            let value = Expression::Literal(literal(path, numbers.next().unwrap_or(0.0), scalar)?);
            return Ok(module.global_expressions.append(value, Span::UNDEFINED));
        }
        TypeInner::Vector { size, scalar } => vec![type_of(TypeInner::Scalar(scalar)); size as usize],
        TypeInner::Matrix { columns, rows: size, scalar } => {
            vec![type_of(TypeInner::Vector { size, scalar }); columns as usize]
        }
        TypeInner::Array { base, size: ArraySize::Constant(length), .. } => vec![base; length.get() as usize],
        TypeInner::Struct { members, .. } => members.iter().map(|member| member.ty).collect(),
        _ => return Err(format!("the uniform `{path}` holds no numbers")),
    };
    let components = parts.into_iter().map(|part| filled(module, path, part, numbers)).collect::<Set<_>>()?;
    Ok(module.global_expressions.append(Expression::Compose { ty, components }, Span::UNDEFINED))
}

pub(super) fn literal(path: &str, number: f64, scalar: Scalar) -> Set<Literal> {
    let (literal, kept, what) = match scalar.kind {
        ScalarKind::Sint => (Literal::I32(number as i32), f64::from(number as i32), "a whole number"),
        ScalarKind::Uint => (Literal::U32(number as u32), f64::from(number as u32), "a whole number from 0"),
        ScalarKind::Bool => (Literal::Bool(number != 0.0), f64::from(number != 0.0), "true or false"),
        _ => (Literal::F32(number as f32), number.clamp(f32::MIN.into(), f32::MAX.into()), "a finite number"),
    };
    if kept == number { Ok(literal) } else { Err(format!("the uniform `{path}` must be {what}, not {number}")) }
}
