//! Turns the tree of shapes, with all their copies, into runs of steps.
//!
//! Ground that has no end is few and everywhere, so each such shape of the scene's own list stands alone and is written
//! into the shader. All that lies between them is data.

use std::sync::Arc;

use super::extent;
use super::form::{Chain, Form, Forms, spine};
use super::precision::Allowance;
use super::step::{Coat, Join, Step};
use crate::error::Result;
use crate::scene::{Instance, Kind, Op, Scene, Shape, material};

/// Past these, ground becomes data too: it is slower so, but the shader stops growing.
const MAX_UNROLLED: usize = 16;
const MAX_RUNS: usize = 4;
/// No scene within the limits has this many, unless its variants are far from evenly used.
const MAX_STEPS: usize = 1 << 22;
/// The product of a shape's scales. Beyond this its matrix would not fit float32.
const SCALES: std::ops::Range<f64> = 1e-18..1e18;

/// In widths of a road, how far its paint fades to each side of its edge.
const PAINT_BLEND: f32 = 0.04;

/// A stretch of the scene's own fold.
pub(super) enum Part {
    Unrolled(Step),
    Run(Vec<Step>),
}

pub(super) struct Flattened {
    pub parts: Vec<Part>,
    /// The formulas that are the same all the way up, each with a step that places it.
    pub heights: Vec<(String, Step)>,
    /// The bound on the field's slope, without trails and imprints.
    pub slope: f64,
    /// The most by which morphs that go past their ends magnify a value.
    pub gain: f64,
}

/// A shape with what its copies share.
struct Node<'a> {
    shape: &'a Shape,
    form: Arc<Form>,
    /// The first sphere and the others, where a list that cuts starts its fold.
    split: Option<[Arc<Form>; 2]>,
    copies: Arc<[Instance]>,
    placement: Instance,
    coat: Coat,
    keeps_material: bool,
    children: Vec<Self>,
    /// A tube's one, or a road's three.
    chains: Vec<Chain>,
}

/// What a shape inherits from the groups around it.
#[derive(Clone, Copy)]
struct Ancestry<'a> {
    material: &'a str,
    first_copy: Instance,
    /// Whether it stands only once, within something that has no end.
    is_everywhere: bool,
    allowance: Allowance,
}

/// The space that a fold stands in.
#[derive(Clone, Copy)]
struct Frame {
    to_world: Instance,
    depth: u8,
    is_inverted: bool,
}

struct Flattener<'a, 'b> {
    forms: &'a mut Forms<'b>,
    palette: Vec<&'a str>,
    heights: Vec<(String, Step)>,
    /// For the steps that join a morph's second side.
    plain_group: Arc<Form>,
    steps: Vec<Step>,
    /// How many have been met so far.
    shapes: usize,
    count: usize,
}

pub(super) fn flatten(scene: &Scene, forms: &mut Forms<'_>, allowance: Allowance) -> Result<Flattened> {
    let (palette, plain_group, time) =
        (scene.palette().into_iter().map(|(name, _)| name).collect(), Arc::new(Form::group()), forms.time);
    let mut flattener =
        Flattener { forms, palette, heights: Vec::new(), plain_group, steps: Vec::new(), shapes: 0, count: 0 };
    let world = Frame { to_world: Instance::ORIGINAL, depth: 0, is_inverted: false };
    let (mut parts, mut unrolled, mut slope, mut gain) = (Vec::new(), 0, 0.0_f64, 1.0_f64);
    for (index, (shape, allowance)) in allowance.along(&scene.shapes).enumerate() {
        let is_everywhere = !shape.copies.are_given() && !extent::has_end(shape);
        let ancestry =
            Ancestry { material: material::DEFAULT, first_copy: Instance::ORIGINAL, is_everywhere, allowance };
        let node = flattener.node(shape, index == 0, ancestry)?;
        flattener.copies(&node, index == 0, world)?;
        let [own_slope, own_gain] = node.slope_and_gain(time);
        (slope, gain) = (slope.max(own_slope), gain.max(own_gain));

        let has_room = unrolled < MAX_UNROLLED && parts.len() - unrolled < MAX_RUNS;
        let steps = flattener.steps.drain(..);
        match parts.last_mut() {
            _ if is_everywhere && has_room && shape.kind.children().is_empty() => {
                parts.extend(steps.map(Part::Unrolled));
                unrolled += 1;
            }
            Some(Part::Run(run)) => run.extend(steps),
            _ => parts.push(Part::Run(steps.collect())),
        }
    }
    Ok(Flattened { parts, heights: flattener.heights, slope, gain })
}

impl<'a> Flattener<'a, '_> {
    fn node<'s>(&mut self, shape: &'s Shape, starts_fold: bool, parent: Ancestry<'s>) -> Result<Node<'s>> {
        let (copies, placement) = (shape.copies.instances(), shape.placement());
        let first_copy = parent.first_copy.around(copies.first().map_or(placement, |copy| copy.around(placement)));
        let material = shape.material.as_deref().unwrap_or(parent.material);
        let is_everywhere = parent.is_everywhere && !shape.copies.are_given();
        let own = Ancestry { material, first_copy, is_everywhere, allowance: parent.allowance.within(shape) };

        let (up, count, mut hoisted) = (first_copy.transform.matrix3.inverse().y_axis, self.heights.len(), None);
        let form = self.forms.of(shape, first_copy.unit, own.allowance, |height| {
            if !own.is_everywhere || up.x != 0.0 || up.z != 0.0 || count == MAX_UNROLLED {
                return height;
            }
            hoisted = Some(height);
            format!("heights.h{count}")
        })?;
        let chains = match &shape.kind {
            Kind::Tube { path } => vec![self.forms.tube(&spine(path))],
            Kind::Road(road) => self.forms.road(road).into(),
            _ => Vec::new(),
        };
        let (ordinal, slope) =
            (Some(self.shapes), chains.iter().flatten().map(|it| it.0.slope).fold(form.slope, f64::max));
        let form = Arc::new(Form { ordinal, slope, ..form });
        self.shapes += 1;
        self.heights.extend(hoisted.map(|height| (height, Step::new(&form, first_copy.transform, first_copy.unit))));

        let split = match &shape.kind {
            Kind::Metaballs { spheres, .. } if starts_fold && shape.op != Op::Add => {
                let lists = [(&spheres[..1], Op::Add), (&spheres[1..], shape.op)];
                Some(lists.map(|(spheres, op)| Arc::new(Form { ordinal, ..self.forms.spheres(spheres, op) })))
            }
            _ => None,
        };
        let children = shape.kind.folds().flat_map(|fold| own.allowance.along(fold).enumerate());
        let children = children
            .map(|(index, (child, allowance))| self.node(child, index == 0, Ancestry { allowance, ..own }))
            .collect::<Result<Vec<_>>>()?;
        let coat = if children.is_empty() { self.coat(material) } else { Coat::OfGroup };
        let keeps_material = shape.keeps_material();
        Ok(Node { shape, form, split, copies, placement, coat, keeps_material, children, chains })
    }

    fn coat(&self, material: &str) -> Coat {
        Coat::Own(self.palette.iter().position(|&name| name == material).unwrap_or(0) as u8)
    }

    fn fold(&mut self, nodes: &[Node<'_>], frame: Frame) -> Result<()> {
        nodes.iter().enumerate().try_for_each(|(index, node)| self.copies(node, index == 0, frame))
    }

    fn copies(&mut self, node: &Node<'_>, starts_fold: bool, parent: Frame) -> Result<()> {
        let blend = (f64::from(node.shape.blend) * parent.to_world.unit) as f32;
        for (index, &copy) in node.copies.iter().enumerate() {
            let frame = parent.around(copy.around(node.placement));
            // The first step is added to nothing, whatever its operator.
            let is_first = starts_fold && index == 0;
            let op = if is_first { Op::Add } else { node.shape.op };
            let join = match op {
                _ if node.shape.kind.presses() => Join::Press,
                Op::Paint => Join::Paint(blend),
                _ => Join::Smooth(op, blend),
            };
            let keeps_material = node.keeps_material && !is_first;
            match &node.split {
                Some([first, others]) if is_first => {
                    self.push(node, first, frame, join, node.coat)?;
                    let (op, coat) = (node.shape.op, node.coat_or_kept(node.keeps_material));
                    self.push(node, others, frame.inverted_if(op == Op::Subtract), Join::Smooth(op, blend), coat)?;
                }
                _ => self.copy(node, frame.inverted_if(op == Op::Subtract), join, keeps_material)?,
            }
        }
        Ok(())
    }

    fn copy(&mut self, node: &Node<'_>, frame: Frame, join: Join, keeps_material: bool) -> Result<()> {
        let (all, inner) = (&node.children[..], Frame { depth: frame.depth + 1, ..frame });
        let children = match node.shape.kind {
            Kind::Variants { .. } => &all[frame.to_world.variant as usize % all.len()..][..1],
            _ => all,
        };
        match (&node.shape.kind, children) {
            (Kind::Morph { amount, .. }, _) => {
                let amount = amount.at(self.forms.time);
                self.fold(&children[..1], inner.inverted_if(amount > 1.0))?;
                let second = inner.inverted_if(amount < 0.0);
                self.fold(&children[1..], Frame { depth: inner.depth + 1, ..second })?;
                self.push(node, &Arc::clone(&self.plain_group), second, Join::Mix(amount), node.coat)?;
            }
            (Kind::Tube { .. }, _) => self.links(node, 0, inner)?,
            // The cut is sharp, so that it leaves the deck exactly as it was surveyed.
            (Kind::Road(road), _) => {
                let (fill, cut) = (self.coat(&road.fill), frame.inverted_if(true));
                self.links(node, 0, inner)?;
                self.push(node, &node.form, frame, join, fill)?;
                self.links(node, 1, inner.inverted_if(true))?;
                self.push(node, &node.form, cut, Join::Smooth(Op::Subtract, 0.0), Coat::Kept)?;
                self.links(node, 2, inner)?;
                return self.push(node, &node.form, frame, Join::Paint(PAINT_BLEND * road.width), node.coat);
            }
            // A fold of one step is that step.
            (_, [only]) if only.is_one_step() && node.shape.displace.is_empty() => {
                return self.copy(only, frame.around(only.copies[0].around(only.placement)), join, keeps_material);
            }
            _ => self.fold(children, inner)?,
        }
        self.push(node, &node.form, frame, join, node.coat_or_kept(keeps_material))
    }

    fn links(&mut self, node: &Node<'_>, chain: usize, frame: Frame) -> Result<()> {
        node.chains.get(chain).into_iter().flatten().try_for_each(|(form, transform)| {
            let frame = frame.around(Instance { transform: *transform, ..Instance::ORIGINAL });
            self.push(node, form, frame, Join::Smooth(Op::Add, 0.0), node.coat)
        })
    }

    fn push(&mut self, node: &Node<'_>, form: &Arc<Form>, frame: Frame, join: Join, coat: Coat) -> Result<()> {
        let (Frame { to_world, depth, is_inverted }, shape) = (frame, node.shape);
        if !SCALES.contains(&to_world.unit) {
            let cause = format!("with its groups and copies, the `scale` of {} is past 1e-18 to 1e18", shape.label());
            return Err(shape.origin.key("scale").too_large(cause));
        }
        self.count += 1;
        if self.count > MAX_STEPS {
            let cause = format!("with the `copies` of its variants and groups, a scene has at most {MAX_STEPS} parts");
            return Err(shape.origin.table().too_large(cause));
        }
        self.steps.push(Step { join, coat, depth, is_inverted, ..Step::new(form, to_world.transform, to_world.unit) });
        Ok(())
    }
}

impl Node<'_> {
    fn coat_or_kept(&self, keeps_material: bool) -> Coat {
        if keeps_material { Coat::Kept } else { self.coat }
    }

    fn is_one_step(&self) -> bool {
        self.copies.len() == 1 && !matches!(self.shape.kind, Kind::Metaballs { .. })
    }

    fn slope_and_gain(&self, time: f32) -> [f64; 2] {
        if self.shape.op == Op::Paint {
            return [0.0, 1.0];
        }
        let children = Vec::from_iter(self.children.iter().map(|child| child.slope_and_gain(time)));
        let [slope, gain] = match (&self.shape.kind, &children[..]) {
            (Kind::Morph { amount, .. }, [a, b]) => {
                let amount = f64::from(amount.at(time));
                // A side whose slope has no bound spoils the other's, however little it weighs.
                let slope = a[0] * (1.0 - amount).abs() + b[0] * amount.abs();
                let is_bounded = a[0].max(b[0]) < super::UNBOUNDED;
                [if is_bounded { slope } else { super::UNBOUNDED }, a[1] * (1.0 - amount).abs() + b[1] * amount.abs()]
            }
            (kind, []) => [if kind.presses() { 0.0 } else { self.form.slope }, 1.0],
            (_, all) => all.iter().fold([0.0; 2], |most, one| [one[0].max(most[0]), one[1].max(most[1])]),
        };
        [slope + self.form.roughness, gain]
    }
}

impl Frame {
    /// It takes the inner copy's variant.
    fn around(self, inner: Instance) -> Self {
        Self { to_world: Instance { variant: inner.variant, ..self.to_world.around(inner) }, ..self }
    }

    fn inverted_if(self, is_inverted: bool) -> Self {
        Self { is_inverted: self.is_inverted != is_inverted, ..self }
    }
}
