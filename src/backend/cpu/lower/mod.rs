//! Lowers naga's IR to a graph, by running it on symbols.
//!
//! Every call is inlined and every value is a flat list of scalars. A variable is only a note of
//! which value it holds now, so what is constant stays so, through calls and through loops.

mod builtin;
mod expression;
mod flow;
mod loops;
mod memory;
mod statement;
mod summary;
mod types;

use std::collections::BTreeMap;

use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Function, Handle, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Graph, Node, TRUE, Value, ZERO};
use crate::error::{Error, Result};
use crate::field::Program;
use flow::Label;
use memory::Pointer;
use summary::Summary;

/// Which label a lane that leaves a region is bound for.
const TARGET_SLOT: usize = 0;
/// How much the loops of a user's shader have done for this sample.
const TURNS_SLOT: usize = 1;
/// Scalars that are handled in all, which bounds the time and the memory that lowering takes.
const MOST_WORK: usize = 1 << 28;
const MOST_NODES: usize = 1 << 22;
/// Of blocks and calls together.
const DEEPEST_NESTING: usize = 160;

/// A scene's WGSL with one kernel, parsed.
pub(super) struct Shader {
    module: Module,
    info: ModuleInfo,
    summaries: Vec<Summary>,
    functions: FxHashMap<String, Handle<Function>>,
}

impl Shader {
    pub fn parse(program: &Program, kernel: &str) -> Result<Self> {
        let wgsl = [&program.wgsl, kernel, include_str!("builtin.wgsl")].join("\n");
        let module = naga::front::wgsl::parse_str(&wgsl).map_err(Error::device)?;
        let mut validator = Validator::new(ValidationFlags::empty(), Capabilities::all());
        let info = validator.validate(&module).map_err(Error::device)?;
        let named = module.functions.iter().filter_map(|(handle, function)| Some((function.name.clone()?, handle)));
        Ok(Self { functions: named.collect(), summaries: summary::summarise(&module), module, info })
    }
}

/// The word of a job, and of an answer, where each scalar lies.
pub(super) struct Layout {
    pub inputs: Vec<u32>,
    pub outputs: Vec<u32>,
}

pub(super) struct Lowered {
    /// Starts with one input for each scalar of the arguments.
    pub graph: Graph,
    /// The result's scalars. Then, if there can be a NaN, its shader and its position.
    pub outputs: Vec<Value>,
    /// The buffer after those of the scene.
    pub arrays: Vec<u32>,
    pub layout: Layout,
    /// By buffer and place, the words that were taken as constants.
    pub folded: BTreeMap<(usize, usize), u32>,
}

pub(super) fn cannot_run(program: &Program, what: &str) -> Error {
    program.lattice.origin.file().invalid(format!("the CPU backend cannot run {what}"))
}

pub(super) fn lower(shader: &Shader, name: &str, program: &Program) -> Result<Lowered> {
    let mut lowerer = Lowerer::new(shader, program)?;
    let handle = lowerer.function_named(name)?;
    let (module, function) = (&shader.module, &shader.module.functions[handle]);
    let words = |ty: Handle<naga::Type>| types::words(module, &module.types[ty].inner);
    let layout = Layout {
        inputs: function.arguments.iter().flat_map(|argument| words(argument.ty)).collect(),
        outputs: function.result.iter().flat_map(|result| words(result.ty)).collect(),
    };
    let mut inputs = |ty| words(ty).iter().map(|_| Value::Node(lowerer.graph.push(Node::Input))).collect();
    let arguments = function.arguments.iter().map(|argument| Item::Data(inputs(argument.ty))).collect();

    let mut outputs = lowerer.call(handle, arguments)?;
    let not_a_number = ["nan_shader", "nan_position"].map(|name| lowerer.global_named(name)).concat();
    if not_a_number.first() != Some(&ZERO) {
        outputs.extend(not_a_number);
    }
    let Lowerer { mut graph, arrays, folded, .. } = lowerer;
    for output in outputs.iter_mut().filter(|output| output.constant().is_some()) {
        *output = graph.copy(*output);
    }
    Ok(Lowered { graph, outputs, arrays, layout, folded })
}

/// What an expression stands for.
#[derive(Clone)]
enum Item {
    Data(Vec<Value>),
    Pointer(Pointer),
}

/// One call of a function.
struct Frame<'a> {
    function: &'a Function,
    info: &'a FunctionInfo,
    arguments: Vec<Item>,
    /// The first slot of the result, and of each local variable.
    result: usize,
    locals: Vec<usize>,
    expressions: Vec<Option<Item>>,
}

struct Lowerer<'a> {
    shader: &'a Shader,
    module: &'a Module,
    program: &'a Program,
    graph: Graph,
    /// What each scalar of each variable holds now: ours, the globals, then those of each call.
    slots: Vec<Value>,
    globals: Vec<Pointer>,
    /// Which of the innermost region's lanes take the path that is being lowered.
    active: Value,
    labels: Vec<Label>,
    /// The number of the user's shader that is being lowered, if any.
    user_shader: Option<u32>,
    /// The bodies of the loops that could not be unrolled.
    rolled: FxHashSet<*const naga::Block>,
    arrays: Vec<u32>,
    array_offsets: FxHashMap<Vec<u32>, u32>,
    folded: BTreeMap<(usize, usize), u32>,
    work: usize,
    nesting: usize,
}

impl<'a> Lowerer<'a> {
    fn new(shader: &'a Shader, program: &'a Program) -> Result<Self> {
        let module = &shader.module;
        let mut lowerer = Self {
            shader,
            module,
            program,
            graph: Graph::default(),
            slots: vec![ZERO; TURNS_SLOT + 1],
            globals: Vec::new(),
            active: TRUE,
            labels: Vec::new(),
            user_shader: None,
            rolled: FxHashSet::default(),
            arrays: Vec::new(),
            array_offsets: FxHashMap::default(),
            folded: BTreeMap::new(),
            work: 0,
            nesting: 0,
        };
        for (_, global) in module.global_variables.iter() {
            let pointer = match (global.space, &global.binding) {
                (AddressSpace::Private, _) => {
                    Pointer::to_slot(lowerer.declare(global.ty, global.init, &module.global_expressions)?)
                }
                (AddressSpace::Storage { .. }, Some(at)) if (at.binding as usize) < memory::ARRAYS && at.group == 0 => {
                    Pointer::to_buffer(at.binding as usize)
                }
                _ => return Err(lowerer.cannot_run(global.name.as_deref().unwrap_or("a binding"))),
            };
            lowerer.globals.push(pointer);
        }
        Ok(lowerer)
    }

    fn function_named(&self, name: &str) -> Result<Handle<Function>> {
        self.shader.functions.get(name).copied().ok_or_else(|| self.cannot_run(name))
    }

    fn global_named(&self, name: &str) -> Vec<Value> {
        let mut globals = self.module.global_variables.iter();
        let found = globals.find(|(_, global)| global.name.as_deref() == Some(name));
        let slots = found.map(|(handle, global)| self.globals[handle.index()].slots(self.size(global.ty)));
        self.slots[slots.unwrap_or_default()].to_vec()
    }

    fn size(&self, ty: Handle<naga::Type>) -> usize {
        types::size(self.module, &self.module.types[ty].inner)
    }

    /// Accounts for work that is about to be done.
    fn spend(&mut self, work: usize) -> Result<()> {
        self.work = self.work.saturating_add(work);
        if self.work > MOST_WORK || self.graph.nodes.len() > MOST_NODES {
            return Err(self.too_large("is too large for the CPU backend once its calls and arrays are written out"));
        }
        Ok(())
    }

    fn too_large(&self, cause: &str) -> Error {
        self.program.too_large(self.user_shader, cause)
    }

    fn cannot_run(&self, what: &str) -> Error {
        cannot_run(self.program, what)
    }
}
