//! A shape as the table of a scene file, which `read` turns into the same shape.

use std::collections::BTreeMap;
use std::io::Cursor;

use exr::prelude::{SpecificChannels, Vec2, WritableImage};
use serde_json::{Value, json};

use super::{Amount, Code, Copies, Image, Kind, Language, Noise, Op, Prop, Scatter, Shape, Swing, code, trail};
use crate::digest::Digest;
use crate::error::{Place, Result};

/// The files that the tables name.
#[derive(Default)]
pub(super) struct Attachments(pub BTreeMap<String, Vec<u8>>);

impl Attachments {
    pub fn shape(&mut self, shape: &Shape) -> Result<Value> {
        let Shape { kind, name, material, op, blend, position, rotation, scale, displace, copies, .. } = shape;
        let op = match op {
            Op::Add => "add",
            Op::Subtract => "subtract",
            Op::Intersect => "intersect",
            Op::Paint => "paint",
        };
        let shared = json!({
            "type": kind.name(), "name": name, "material": material, "op": op, "blend": blend, "position": position,
            "rotation": Some(rotation).filter(|&&it| it != [0.0; 3]), "scale": Some(scale).filter(|&&it| it != [1.0; 3]),
            "displace": layers(displace),
        });
        Ok(table([shared, self.kind(shape)?, self.copies(copies)?]))
    }

    fn kind(&mut self, shape: &Shape) -> Result<Value> {
        let children = shape.kind.children().iter().map(|child| self.shape(child)).collect::<Result<Vec<_>>>()?;
        Ok(match &shape.kind {
            &Kind::Primitive { primitive, mut size } => Value::from_iter(
                primitive
                    .values(&mut size)
                    .map(|(key, it)| (key.name, if let [only] = it { json!(only) } else { json!(it) })),
            ),
            Kind::Plane => json!({}),
            Kind::Mandelbulb(it) => {
                json!({ "power": swing(&it.power), "iterations": it.iterations, "bailout": it.bailout })
            }
            Kind::Metaballs { spheres, .. } => json!({ "spheres": spheres }),
            Kind::Terrain { height, noise } => json!({ "height": height, "noise": layers(noise) }),
            Kind::Dunes { dunes: it, noise } => json!({
                "spacing": it.spacing, "height": it.height, "wind": it.wind, "sinuosity": it.sinuosity, "seed": it.seed,
                "noise": layers(noise),
            }),
            Kind::Heightmap { image, height } => {
                json!({ "file": self.image(image)?, "size": image.size, "height": height })
            }
            Kind::Trail(it) => json!({ "path": path(&it.path), "radius": it.radius, "depth": it.depth, "rim": it.rim }),
            Kind::Imprint { mask, depth } => json!({ "file": self.image(mask)?, "size": mask.size, "depth": depth }),
            Kind::Group { .. } | Kind::Variants { .. } => json!({ "shape": children }),
            Kind::Morph { amount, .. } => json!({ "shape": children, "amount": swing(amount) }),
            Kind::Code(Code { closure: Some(_), .. }) => {
                let cause = "is a closure, which cannot be saved: put it into the scene that the bake starts from";
                return Err(Place::default().invalid(format!("{} {cause}", shape.label())));
            }
            Kind::Code(it) => json!({
                "file": self.code(it), "function": it.function, "uniforms": it.uniforms, "lipschitz": it.lipschitz,
            }),
            Kind::Tube { path } => json!({ "path": path }),
            Kind::Road(it) => json!({
                "path": path(&it.path), "width": it.width, "shoulder": it.shoulder, "grade": it.grade, "bank": it.bank,
                "depth": it.depth, "fill": it.fill,
            }),
            Kind::SandDrift(it) => json!({ "height": it.height, "wind": it.wind, "tail": it.tail }),
            Kind::Mesh(prop) => json!({ "file": self.mesh(prop) }),
        })
    }

    fn copies(&mut self, Copies { listed, scatter, repeat, mirror, landing, .. }: &Copies) -> Result<Value> {
        let placement =
            |it: &super::Placement| json!({ "position": it.position, "rotation": it.rotation, "scale": it.scale });
        let axes = String::from_iter("xyz".chars().zip(mirror).filter_map(|(axis, &is_on)| is_on.then_some(axis)));
        Ok(json!({
            "copies": listed.as_ref().map(|all| Vec::from_iter(all.iter().map(placement))),
            "scatter": scatter.as_ref().map(|it| self.scatter(it)).transpose()?,
            "repeat": repeat.as_ref().map(|it| json!({ "count": it.count, "step": it.step, "turn": it.turn })),
            "mirror": Some(axes).filter(|axes| !axes.is_empty()),
            "drop": landing.map(|it| it.map_or(json!(false), |it| json!({ "sink": it.sink, "tilt": it.tilt }))),
        }))
    }

    fn scatter(&mut self, it: &Scatter) -> Result<Value> {
        let amount = match it.amount {
            Amount::Count(count) => json!({ "count": count }),
            Amount::Density(density) => json!({ "density": density }),
        };
        let rules = json!({
            "region": it.region, "spacing": it.spacing, "scale": it.scale, "turn": it.turn, "seed": it.seed, "slope": it.slope,
            "height": it.height, "avoid": it.avoid, "mask": it.mask.as_ref().map(|mask| self.image(mask)).transpose()?,
        });
        Ok(table([amount, rules]))
    }

    fn image(&mut self, Image { grid, .. }: &Image) -> Result<String> {
        let pixel = |Vec2(x, y): Vec2<usize>| (grid.value(y * grid.columns + x),);
        let channels = SpecificChannels::build().with_channel("Y").with_pixel_fn(pixel);
        let (picture, mut bytes) =
            (exr::image::Image::from_channels((grid.columns, grid.rows()), channels), Vec::new());
        let written = picture.write().to_buffered(Cursor::new(&mut bytes));
        written.map_err(|cause| Place::default().invalid(format!("an image cannot be encoded: {cause}")))?;
        Ok(self.attach("exr", bytes))
    }

    /// As binary STL, with no normals.
    fn mesh(&mut self, prop: &Prop) -> String {
        let mut bytes = [&[0; 80][..], &(prop.solid.triangles.len() as u32).to_le_bytes()].concat();
        for corners in &prop.solid.triangles {
            let numbers = [0.0; 3].into_iter().chain(corners.iter().flat_map(|corner| corner.to_array()));
            bytes.extend(numbers.flat_map(f32::to_le_bytes).chain([0; 2]));
        }
        self.attach("stl", bytes)
    }

    /// Its includes get names that need no folders.
    fn code(&mut self, code: &Code) -> String {
        let ending = if code.language == Language::Wgsl { "wgsl" } else { "glsl" };
        let name = |index: usize| format!("{:x}-{index}.{ending}", code.hash());
        for (index, text) in code.texts.iter().enumerate() {
            let renamed = |line: &str| match code::included_name(line).and_then(|old| text.includes.get_key_value(old))
            {
                Some((old, &index)) => {
                    line.rsplit_once(old).map(|(a, b)| [a, &name(index), b].concat()).unwrap_or_default()
                }
                None => line.to_owned(),
            };
            self.0.insert(name(index), String::from_iter(text.source.split_inclusive('\n').map(renamed)).into());
        }
        name(0)
    }

    fn attach(&mut self, ending: &str, bytes: Vec<u8>) -> String {
        let name = format!("{}.{ending}", Digest::of_bytes(&bytes));
        self.0.insert(name.clone(), bytes);
        name
    }
}

/// The keys of all the parts, but for those that are not set.
fn table<const N: usize>(parts: [Value; N]) -> Value {
    let entries = parts.into_iter().filter_map(|part| if let Value::Object(keys) = part { Some(keys) } else { None });
    entries.flatten().filter(|(_, value)| !value.is_null()).collect()
}

fn layers(all: &[Noise]) -> Option<Vec<Value>> {
    let layer = |it: &Noise| {
        table([json!({
            "wavelength": it.wavelength, "amplitude": it.amplitude, "octaves": it.octaves, "gain": it.gain,
            "lacunarity": it.lacunarity, "seed": it.seed, "kind": if it.ridged { "ridged" } else { "smooth" },
            "warp": it.warp, "warp_wavelength": it.warp_wavelength,
        })])
    };
    (!all.is_empty()).then(|| all.iter().map(layer).collect())
}

fn swing(&Swing { from, motion }: &Swing) -> Value {
    motion.map_or(json!(from), |it| json!({ "from": from, "to": it.to, "period": it.period, "phase": it.phase }))
}

fn path(path: &trail::Path) -> Value {
    path.points.iter().map(|&[x, y, z]| if path.is_from_above { json!([x, z]) } else { json!([x, y, z]) }).collect()
}
