//! A shape that is a user's function.

use std::collections::hash_map::Entry;

use super::{Form, Forms, Hull, Library, STEP_COST};
use crate::error::Result;
use crate::field::{UNBOUNDED, code};
use crate::scene::{Code, Shape};

const MEND: &str = include_str!("../../../shaders/mend.wgsl");
const CALL: &str = include_str!("../../../shaders/user.wgsl");
/// In expressions. Under this the loop of `CALL` is a large part of a sample. Over it a second call is slow to compile.
const SHORT: f32 = 1000.0;

/// What the shapes with the same code share.
pub(super) struct Function {
    name: String,
    cost: f32,
    reads_time: bool,
}

impl Forms<'_> {
    pub(super) fn user_code(&mut self, shape: &Shape, code: &Code) -> Result<Form> {
        let Library { files, user_code, shaders, functions, warnings } = &mut self.library;
        let file = code.files().next().map(|file| format!(" ({})", file.display())).unwrap_or_default();
        let lipschitz = code.lipschitz.map(|_| shape.origin.key("lipschitz"));
        shaders.push(code::Shader {
            place: shape.origin.table(),
            label: shape.label() + &file,
            lipschitz,
            closure: code.closure.clone(),
        });
        let (number, key) = (shaders.len() as u32, code.hash());
        if let Entry::Vacant(entry) = functions.entry(key) {
            let name = format!("user{number}_sdf");
            let code::Translation { wgsl, expressions, reads_time, warnings: own } = code::translate(code, &name)?;
            user_code
                .extend([wgsl, CALL.replace("USER", &name).replace("IS_SHORT", &(expressions < SHORT).to_string())]);
            files.insert(MEND);
            warnings.extend(own);
            entry.insert(Function { name, cost: STEP_COST + expressions / Form::OPERATIONS, reads_time });
        }
        let Function { name, cost, reads_time } = &functions[&key];
        let time = if *reads_time { self.time.to_bits() } else { 0 };
        let form = Form::solid(&format!("{name}_mended(p, it, world, reach)"), [number, time, 0, 0], Hull::Unknown);
        Ok(Form { slope: code.lipschitz.map_or(UNBOUNDED, f64::from), cost: *cost, hash: time.into(), ..form })
    }
}
