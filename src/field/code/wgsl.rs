//! Reads WGSL, and gives it the entry point that calls its distance function.

use naga::{AddressSpace, Expression, Function, Handle, Module, Scalar, Span, TypeInner, VectorSize};

use super::{Read, Setting, function, refuse, uniforms};
use crate::error::{Place, Result};
use crate::scene::Code;

/// For a shader that reads the time and does not declare it.
const TIME: &str = "\nvar<private> iTime: f32;";

pub(super) fn read(code: &Code) -> Result<Read> {
    let (source, at) = (&code.texts[0].source, |span| place(code, span));
    refuse_nesting(source).map_err(|(span, cause)| at(span).invalid(cause))?;
    let parse = |added: &str| {
        naga::front::wgsl::parse_str(&format!("{source}{added}")).map_err(|error| {
            at(error.labels().next().map(|(span, _)| span).unwrap_or_default())
                .invalid(refuse::does_not_compile(error.message()))
        })
    };
    let (plain, time) =
        parse("").map(|module| (module, "")).or_else(|_| Ok::<_, crate::Error>((parse(TIME)?, TIME)))?;
    let globals = plain.global_variables.iter().map(|(_, global)| &global.name);
    let names = globals.chain(plain.overrides.iter().map(|(_, it)| &it.name)).flatten();
    uniforms::all_exist(code, names.map(String::as_str)).map_err(|cause| at(Span::UNDEFINED).invalid(cause))?;

    let mut module = parse(&format!(
        "{time}\nvar<private> dunebake_point: vec3f; var<private> dunebake_distance: f32;
        @compute @workgroup_size(1) fn dunebake_main() {{ dunebake_distance = {}; }}",
        call(&plain, code)?
    ))?;
    module.entry_points.retain(|entry| entry.name == "dunebake_main");
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    set_overrides(&mut module, code)?;

    let mut blanks = std::collections::BTreeMap::new();
    for handle in Vec::from_iter(module.global_variables.iter().map(|(handle, _)| handle)) {
        let place = at(module.global_variables.get_span(handle));
        let global = &mut module.global_variables[handle];
        let name = global.name.clone().unwrap_or_default();
        let is_time = name == "iTime" && global.init.is_none() && !uniforms::is_set(code, &name);
        match global.space {
            _ if is_time && module.types[global.ty].inner == TypeInner::Scalar(Scalar::F32) => {
                (global.name, global.space, global.binding) =
                    (Some("dunebake_time".into()), AddressSpace::Private, None);
            }
            AddressSpace::Private => {}
            AddressSpace::Uniform | AddressSpace::Immediate => {
                (global.space, global.binding) = (AddressSpace::Private, None);
                blanks.insert(name, (Setting::Needed, place));
            }
            _ => return Err(place.invalid(refuse::comes_from_outside(&name))),
        }
    }
    refuse::operations(&module).map_err(|(span, cause)| at(span).invalid(cause))?;
    refuse::validated(&module).map_err(|(span, cause)| at(span).invalid(refuse::does_not_compile(&cause)))?;
    Ok(Read { module, blanks })
}

fn place(code: &Code, span: Span) -> Place {
    let text = &code.texts[0];
    let before = span.to_range().and_then(|range| text.source.get(..range.start));
    Place::new(text.file.as_deref(), before.map(|before| before.matches('\n').count() + 1))
}

/// Looks at the text, because naga's parser would run out of stack before it could object.
fn refuse_nesting(source: &str) -> std::result::Result<(), (Span, String)> {
    let (mut rest, mut nesting) = (source.as_bytes(), refuse::Nesting::default());
    while let Some(&first) = rest.first() {
        let length_up_to =
            |end: &[u8]| rest.windows(end.len()).position(|at| at == end).map_or(rest.len(), |at| at + end.len());
        let at = (source.len() - rest.len()) as u32;
        rest = &rest[match rest {
            [b'/', b'/', ..] => length_up_to(b"\n"),
            [b'/', b'*', ..] => length_up_to(b"*/"),
            _ => nesting.meet(first).map(|()| 1).map_err(|cause| (Span::new(at, at + 1), cause))?,
        }..];
    }
    Ok(())
}

fn call(module: &Module, code: &Code) -> Result<String> {
    let inner = |ty: Handle<naga::Type>| &module.types[ty].inner;
    let pick = |function: &Function| {
        let point = TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::F32 };
        let takes_point = matches!(&function.arguments[..], [p] if *inner(p.ty) == point);
        match function.result.as_ref().filter(|_| takes_point).map(|result| inner(result.ty))? {
            TypeInner::Scalar(Scalar::F32) => Some(""),
            TypeInner::Vector { scalar: Scalar::F32, .. } => Some(".x"),
            _ => None,
        }
    };
    let named = || module.functions.iter().filter_map(|(handle, it)| Some((handle, it.name.as_deref()?, it)));
    let candidates = function::candidates(code, named(), |(_, name, _)| name);
    let found = candidates.iter().find_map(|(_, name, it)| Some(format!("{name}(dunebake_point){}", pick(it)?)));
    found.ok_or_else(|| {
        let misfit = candidates.first().map(|&(handle, name, _)| {
            (module.functions.get_span(handle), format!("`{name}` must take a point alone, and return a distance"))
        });
        let ((span, misfit), fitting) = (misfit.unzip(), named().filter(|(.., it)| pick(it).is_some()));
        let cause = function::missing(code, "fn sdf(p: vec3f) -> f32", misfit, fitting.map(|(_, name, _)| name));
        place(code, span.unwrap_or_default()).invalid(cause)
    })
}

/// Each becomes the number that the scene gives it, or else its default.
fn set_overrides(module: &mut Module, code: &Code) -> Result<()> {
    let mut values = Vec::new();
    for (_, it, span) in Vec::from_iter(module.overrides.drain()) {
        let (name, default) = (it.name.unwrap_or_default(), it.init.map(|init| &module.global_expressions[init]));
        let value = match (code.uniforms.get(&name).map(Vec::as_slice), module.types[it.ty].inner.scalar(), default) {
            (Some(&[number]), Some(scalar), _) => uniforms::literal(&name, number, scalar),
            (None, _, Some(&Expression::Literal(default))) => Ok(default),
            _ => Err(uniforms::unset(&name, 1)),
        };
        values.push(value.map_err(|cause| place(code, span).invalid(cause))?);
    }
    let functions = module.functions.iter_mut().map(|(_, function)| &mut function.expressions);
    for (_, expression) in functions.chain([&mut module.global_expressions]).flat_map(naga::Arena::iter_mut) {
        if let Expression::Override(handle) = *expression {
            *expression = Expression::Literal(values[handle.index()]);
        }
    }
    Ok(())
}
