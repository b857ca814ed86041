//! Writes a scene's fold as WGSL, and its steps into buffers.
//!
//! `column(world)` finds the heights, which do not depend on y. `field_in(column, world, reach)` is the field. With a
//! `reach`, each shape is shifted by its own slope bound times that distance. Every operator is monotonic, so the
//! result bounds the field within a ball: from above for a positive reach, from below for a negative one.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::form::{Library, Role};
use super::step::{self, Run, Step};
use super::{Buffers, Lattice, Section, bits};
use crate::error::Result;

const FORMULAS: &str = concat!(
    include_str!("../../shaders/data.wgsl"),
    include_str!("../../shaders/shapes.wgsl"),
    include_str!("../../shaders/operators.wgsl"),
    include_str!("../../shaders/noise.wgsl"),
    include_str!("../../shaders/terrain.wgsl"),
    include_str!("../../shaders/displace.wgsl"),
    include_str!("../../shaders/step.wgsl"),
    include_str!("../../shaders/index.wgsl"),
    include_str!("../../shaders/gradient.wgsl"),
);
/// What only a shader with buffers has.
const MACHINERY: &str = concat!(
    include_str!("../../shaders/material/weights.wgsl"),
    include_str!("../../shaders/material/coats.wgsl"),
    include_str!("../../shaders/run.wgsl"),
    include_str!("../../shaders/field.wgsl"),
);

/// What an exported shader has in place of `shaders/field.wgsl`.
const EXPORTED: &str = "
fn met(value: f32) {}

fn field_around(p: vec3f, beside: vec3f) -> vec4f {
    var values = vec4f();
    for (var tap = 0u; tap < 4u; tap++) {
        let is_own = vec4u(tap) == vec4u(0u, 1u, 2u, 3u);
        values = select(values, vec4f(field(select(p, beside, is_own.yzw))), is_own);
    }
    return values;
}
";
/// These open loops over the points that are asked about, and over those that the shapes see.
const ASK_EACH: &str = "    for (var tap = 0u; tap < given.count; tap++) {\n        let asked = given.points[tap];\n";
const EACH_TAP: &str = "    for (var tap = 0u; tap < taps.count; tap++) {
        let world = taps.points[tap];
        let heights = taps.columns[tap];
";

pub(super) struct Composer<'a> {
    pub lattice: &'a Lattice,
    pub library: &'a Library,
    pub heights: &'a [(String, Step)],
    pub buffers: &'a mut Buffers,
}

impl Composer<'_> {
    /// The text names only rows that come before those of any run, so that no edit within a run changes it.
    pub fn with_buffers(mut self, sections: &mut [Section]) -> Result<String> {
        let (column, [enter, leave]) = (self.column(true), self.walls("d[tap]"));
        let mut body = String::new();
        for Section { run, is_unrolled, row, .. } in &mut *sections {
            if let (true, [step]) = (is_unrolled, &run.steps[..]) {
                let (it, shape) = (self.step(step, true), shape(step));
                let joined = if run.is_first { "shape" } else { "joined(d[tap], shape, it)" };
                body += &format!(
                    "{EACH_TAP}{it}        let so_far = d[tap];\n        let shape = {shape};\n        \
                     if paints {{ paint(it, 0u, 0u, share_in_step(d[tap], shape, it)); }}\n        d[tap] = {joined};\n    }}\n"
                );
            } else {
                *row = self.buffers.number([[0; 4]; 4]);
                body += &format!("    d = run(d, taps, {row}u, reach, paints);\n");
            }
        }
        let runs = self.runs(sections.iter_mut().filter(|it| !it.is_unrolled).map(|it| &mut it.run).collect())?;
        let wgsl = format!(
            "{}{MACHINERY}{column}{runs}\nfn fold(given: Taps, reach: f32, paints: bool) -> vec4f {{\n    \
             var taps = given;\n    var d = vec4f(NOTHING);\n{ASK_EACH}        taps.points[tap] = {enter};\n    }}\n\
             {body}    if paints {{ met(d.x); }}\n{ASK_EACH}        d[tap] = {leave};\n    }}\n    return d;\n}}\n",
            self.formulas()
        );
        Ok(wgsl)
    }

    /// Every step and every sphere becomes a statement, with its numbers in the text.
    pub fn unrolled(mut self, sections: &[Section]) -> String {
        let (column, [enter, leave]) = (self.column(false), self.walls("d"));
        let steps = || sections.iter().flat_map(|section| &section.run.steps);
        let deepest = steps().map(|step| step.depth).max().unwrap_or(0);
        let mut body = String::from_iter((1..=deepest).map(|depth| format!("    var d{depth} = NOTHING;\n")));
        for step in steps() {
            let fold = if step.depth == 0 { "d".to_owned() } else { format!("d{}", step.depth) };
            let join = |shape: String| format!("        {fold} = joined({fold}, {shape}, it);\n");
            let sphere = |&[x, y, z, radius]: &[f32; 4]| {
                join(format!("(length(p - vec3f({x:?}, {y:?}, {z:?})) - {radius:?}) * it.unit"))
            };
            let joins = match &step.form.role {
                Role::Spheres(spheres) => spheres.iter().map(sphere).collect(),
                Role::Group => {
                    let inner = format!("d{}", step.depth + 1);
                    let join = join(shape(step));
                    // A group whose scatter placed nothing has no fold.
                    if step.depth < deepest {
                        format!("        let inner = {inner};\n        {inner} = NOTHING;\n{join}")
                    } else {
                        format!("        let inner = NOTHING;\n{join}")
                    }
                }
                _ => join(shape(step)),
            };
            body += &format!("    {{\n{}        let so_far = {fold};\n{joins}    }}\n", self.step(step, false));
        }
        format!(
            "{}{EXPORTED}{column}\nfn field(asked: vec3f) -> f32 {{\n    let heights = column(asked);\n    let reach = 0.0;\n    \
             let world = {enter};\n    var d = NOTHING;\n{body}    return {leave};\n}}\n",
            self.formulas()
        )
    }

    fn formulas(&self) -> String {
        let files = self.library.files.iter().copied();
        [FORMULAS].into_iter().chain(files).chain([self.library.user_code.as_str()]).collect()
    }

    fn column(&mut self, has_buffers: bool) -> String {
        let ([enter, _], mut members, mut body) = (self.walls(""), String::new(), String::new());
        for (index, (height, step)) in self.heights.iter().enumerate() {
            members += &format!("h{index}: f32, ");
            body += &format!("    {{\n{}        heights.h{index} = {height};\n    }}\n", self.step(step, has_buffers));
        }
        format!(
            "\nstruct Column {{ {members}unused: f32 }}\n\nfn column(asked: vec3f) -> Column {{\n    \
             let world = {enter};\n    var heights = Column();\n{body}    return heights;\n}}\n"
        )
    }

    /// The point that the shapes are asked about, and the field given their fold. Caps keep it within the bounds.
    fn walls(&mut self, fold: &str) -> [String; 2] {
        if !self.lattice.is_capped {
            return ["asked".into(), fold.into()];
        }
        let row = self.buffers.number(self.lattice.bounds.map(|corner| bits(corner.extend(0.0).into())));
        let corners = format!("number({row}u).xyz, number({}u).xyz", row + 1);
        [format!("clamp(asked, {corners})"), format!("max({fold}, walls(asked, {corners}) + reach)")]
    }

    /// Statements that define `it` and `p`.
    fn step(&mut self, step: &Step, has_buffers: bool) -> String {
        let it = if has_buffers {
            format!("step_at({}u)", self.buffers.number(step.rows(0)))
        } else {
            format!("step_of({})", step.rows(0).map(|[x, y, z, w]| format!("vec4u({x}u, {y}u, {z}u, {w}u)")).join(", "))
        };
        format!("        let it = {it};\n        let p = placed(world, it);\n")
    }

    /// Stores the runs' steps, and returns what `shaders/run.wgsl` needs: the formulas of the kinds that occur.
    fn runs(&mut self, mut runs: Vec<&mut Run>) -> Result<String> {
        let steps = || runs.iter().flat_map(|run| &run.steps);
        // Copies share their form, and mostly follow each other.
        let mut forms = Vec::from_iter(steps().map(|step| Arc::clone(&step.form)));
        forms.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let is_list = |role: &Role| matches!(role, Role::Spheres(_));
        let kinds = BTreeSet::from_iter(forms.iter().filter(|form| !is_list(&form.role)).map(|form| &*form.formula));
        let kinds = Vec::from_iter(kinds);
        if kinds.len() > step::MAX_KINDS {
            return Err(self.lattice.origin.file().too_large("a scene has at most 4,000 different `code` files"));
        }
        let case = |(kind, formula)| {
            let label = if kind == 0 { "default".to_owned() } else { format!("case {kind}u") };
            format!(
                "    {label}: {{\n{EACH_TAP}        let p = places[tap];\n        let inner = inners[tap];\n        let so_far = befores[tap];\n        \
                 plain[tap] = {formula};\n    }}\n    }}\n"
            )
        };
        let wgsl = format!(
            "\nconst DEEPEST = {}u;\nconst RUNS_HAVE_SPHERES = {};\nconst RUNS_HAVE_OTHERS = {};\nconst RUNS_ARE_WARPED = {};\n\n\
             fn plain_distances(taps: Taps, places: mat4x3f, it: Step, befores: vec4f, inners: vec4f, reach: f32) -> vec4f {{\n    \
             var plain = vec4f();\n    switch kind_of(it) {{\n{}    }}\n    return plain;\n}}\n",
            steps().map(|step| step.depth).max().unwrap_or(0),
            forms.iter().any(|form| is_list(&form.role)),
            !kinds.is_empty(),
            forms.iter().any(|form| form.is_warped),
            String::from_iter(kinds.iter().copied().chain(kinds.is_empty().then_some("0.0")).enumerate().map(case)),
        );
        for run in &mut runs {
            let rows = |step: &Step| step.rows(kinds.binary_search(&&*step.form.formula).unwrap_or(0) as u32);
            self.buffers.numbers.reserve_exact(step::ROWS * run.steps.len());
            run.first_row = self.buffers.number(run.steps.iter().flat_map(rows));
        }
        Ok(wgsl)
    }
}

/// The formula for a step's distance with its displacement.
fn shape(Step { form, .. }: &Step) -> String {
    if form.octaves[0] == form.octaves[1] {
        return form.formula.clone();
    }
    format!("displaced({}, so_far, p, it, {}, reach)", form.formula, form.is_warped)
}
