//! Spells out each `select` by a vector of conditions. naga would write what HLSL 2021 and GLSL 330 do not allow.

use std::collections::{BTreeMap, BTreeSet};

use naga::front::wgsl::parse_str;
use naga::{Expression, ScalarKind, TypeInner};

use super::{Outcome, validate};

pub(super) fn with_scalar_selects(mut wgsl: String) -> Outcome {
    let module = parse_str(&wgsl)?;
    let info = validate(&module)?;
    let mut calls = BTreeMap::new();
    for (handle, function) in module.functions.iter() {
        let type_of = |value: naga::Handle<Expression>| info[handle][value].ty.inner_with(&module.types);
        for (value, expression) in function.expressions.iter() {
            if let Expression::Select { condition, .. } = *expression
                && let (TypeInner::Vector { .. }, &TypeInner::Vector { size, scalar }) =
                    (type_of(condition), type_of(value))
                && let Some(span) = function.expressions.get_span(value).to_range()
                && wgsl[span.start..].starts_with("select(")
            {
                let scalar = match scalar.kind {
                    ScalarKind::Sint => "i32",
                    ScalarKind::Uint => "u32",
                    ScalarKind::Bool => "bool",
                    _ => "f32",
                };
                calls.insert(span.start + "select".len(), (size as usize, scalar));
            }
        }
    }
    calls.iter().rev().for_each(|(&at, (size, scalar))| wgsl.insert_str(at, &format!("{size}_{scalar}s")));
    for (size, scalar) in BTreeSet::from_iter(calls.into_values()) {
        let vector = format!("vec{size}<{scalar}>");
        let parts: String =
            "xyzw"[..size].chars().map(|axis| format!("select(a.{axis}, b.{axis}, is_b.{axis}), ")).collect();
        wgsl += &format!(
            "fn select{size}_{scalar}s(a: {vector}, b: {vector}, is_b: vec{size}<bool>) -> {vector} {{ return {vector}({parts}); }}\n"
        );
    }
    Ok(wgsl)
}
