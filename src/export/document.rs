//! The JSON that describes a bake. Names follow from a tile's index alone, so a re-import keeps a user's overrides.

use std::io;

use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Index, Material, Node, Root, Scene};
use serde::Serialize;
use serde_json::json;

use super::arrays::{self, Frame};
use super::buffer::{Array, Buffer, MESHOPT};
use super::profile::{Home, Profile, collider_name};
use super::switch::Switches;
use super::{Format, Tile, material};
use crate::mesh::{Mesh, bounds};
use crate::output::marks::GENERATOR;
use crate::scene::{Collider, Engine};

const LOD: &str = "MSFT_lod";
const QUANTIZATION: &str = "KHR_mesh_quantization";
const COLLIDERS: &str = "colliders";

#[derive(Default, Serialize)]
struct Extras {
    tile: [i32; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    lod: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    collider: bool,
    error: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    near: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    far: Option<f32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bounds: Option<[[f32; 3]; 2]>,
    #[serde(rename = "MSFT_screencoverage", skip_serializing_if = "Option::is_none")]
    coverages: Option<Vec<f32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    screen_sizes: Option<Vec<f32>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    convex: bool,
    /// One for each of a collider's primitives.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    materials: Vec<Ground>,
}

#[derive(Serialize)]
struct Ground {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    friction: Option<f32>,
}

/// A mesh, before it has its place in the file.
struct Item {
    name: String,
    primitives: Vec<Primitive>,
    extras: Extras,
    frame: Option<Frame>,
}

struct Document<'a> {
    root: Root,
    buffer: Buffer<'a>,
    format: &'a Format,
    profile: Profile,
}

/// Without a `uri`, the buffer is that of a .glb.
pub(super) fn describe<'a>(
    tiles: &'a [Tile],
    format: &'a Format,
    uri: Option<String>,
) -> io::Result<(Vec<u8>, Buffer<'a>)> {
    let (buffer, profile) = (Buffer::new(format.step.is_some()), Profile::of(format.export.chosen_engine()));
    let mut document = Document { root: Root::default(), buffer, format, profile };
    let names: Vec<&str> = format.materials.iter().map(|(name, _)| name.as_str()).collect();
    let extras = Some(serde_json::value::to_raw_value(&json!({ "materials": names }))?);
    match profile.finest_level {
        Home::Loose => document.root.extras = extras,
        _ => document.root.scene = Some(document.root.push(Scene { extras, ..scene(None) })),
    }
    tiles.iter().try_for_each(|tile| document.tile(tile))?;

    let Document { mut root, mut buffer, .. } = document;
    root.asset.generator = Some(GENERATOR.into());
    root.asset.extras =
        tiles.first().and_then(|tile| tile.lineage.as_ref()).map(serde_json::value::to_raw_value).transpose()?;
    if format.step.is_some() {
        root.extensions_required = vec![QUANTIZATION.into(), MESHOPT.into()];
    }
    let is_linked = root.nodes.iter().any(|node| node.extensions.is_some());
    root.extensions_used = root.extensions_required.iter().cloned().chain(is_linked.then(|| LOD.into())).collect();
    buffer.finish(&mut root, uri)?;
    // A `Value` prints floats as float64. A reader with those would miss the grid by the digits that float32 can spare.
    let json = if format.step.is_some() { serde_json::to_vec(&serde_json::to_value(root)?)? } else { root.to_vec()? };
    Ok((json, buffer))
}

impl<'a> Document<'a> {
    fn tile(&mut self, tile: &'a Tile) -> io::Result<()> {
        let (export, stem) = (&self.format.export, self.format.stem(tile.index));
        // A parent counts as a level of its own tile, and has no collider.
        let depth = tile.lineage.as_ref().and_then(|lineage| lineage.parent.as_ref()).map_or(0, |it| it.depth as usize);
        let switches = (tile.levels.len() > 1).then(|| Switches::new(tile, export));
        let frame = self.format.step.map(|step| {
            let meshes = tile.levels.iter().chain(&tile.collider);
            Frame { corner: bounds(meshes.flat_map(|mesh| &mesh.positions))[0], step }
        });
        let (first_mesh, mut nodes) = (self.root.meshes.len(), Vec::new());
        for (lod, mesh) in tile.levels.iter().enumerate() {
            let name = format!("{stem}_lod{}", lod + depth);
            let mut extras =
                Extras { tile: tile.index, lod: Some(lod + depth), error: mesh.error, ..Extras::default() };
            if let Some(switches) = &switches {
                (extras.near, extras.far) = (Some(switches.distances[lod]), switches.distances.get(lod + 1).copied());
                extras.bounds = (lod == 0).then(|| switches.bounds.map(Into::into));
                let is_for = |engine| lod == 0 && export.chosen_engine() == engine;
                extras.coverages = is_for(Engine::Unity).then(|| switches.coverages());
                extras.screen_sizes = is_for(Engine::Unreal).then(|| switches.screen_sizes());
            }
            let home = if lod == 0 { self.profile.finest_level } else { self.profile.coarser_levels };
            let primitives = vec![self.drawn(&name, mesh, frame)];
            nodes.extend(self.place(Item { name, primitives, extras, frame }, home, &format!("lod{lod}"))?);
        }
        if let (Home::Linked, [first, coarser @ ..], Some(_)) = (self.profile.coarser_levels, &nodes[..], switches) {
            self.root.nodes[first.value()].extensions =
                Some(serde_json::from_value(json!({ LOD: { "ids": coarser } }))?);
        }

        let (mesh, shape) = match &tile.collider {
            Some(mesh) => (mesh, None),
            None if export.chosen_collider() == Collider::Finest && depth == 0 => {
                (&tile.levels[0], self.root.meshes[first_mesh].primitives.first().cloned())
            }
            None => return Ok(()),
        };
        let (primitives, materials) = self.grounds(mesh, shape, frame).into_iter().unzip();
        let convex = export.chosen_collider() == Collider::Convex;
        let extras =
            Extras { tile: tile.index, collider: true, error: mesh.error, convex, materials, ..Extras::default() };
        let name = collider_name(export.chosen_engine(), &stem, convex);
        self.place(Item { name, primitives, extras, frame }, self.profile.colliders, COLLIDERS).map(drop)
    }

    /// A primitive for each material. If one has the whole of a mesh that is drawn too, the two share their arrays.
    fn grounds(&mut self, mesh: &Mesh, drawn: Option<Primitive>, frame: Option<Frame>) -> Vec<(Primitive, Ground)> {
        let parts = mesh.by_material();
        let mut whole = drawn.filter(|_| parts.len() == 1);
        whole.iter_mut().for_each(|it| it.attributes.retain(|semantic, _| *semantic == Valid(Semantic::Positions)));
        let part = |(number, part): (usize, Mesh)| {
            let primitive = whole.take().unwrap_or_else(|| {
                // Bevy would make flat normals, and drop the indices that a physics crate needs.
                let has_normals = self.format.export.chosen_engine() == Engine::Bevy;
                let normals = has_normals.then(|| (Semantic::Normals, arrays::float_normals(&part).copied()));
                self.primitive(arrays::positions(&part, frame).copied(), arrays::indices(&part).copied(), normals)
            });
            let (name, material) = &self.format.materials[number];
            let ground = Ground { name: name.clone(), friction: material.as_ref().and_then(|it| it.friction) };
            (Primitive { material: Some(self.shared(material::invisible(name))), ..primitive }, ground)
        };
        parts.into_iter().map(part).collect()
    }

    fn primitive(
        &mut self,
        positions: Array<'a>,
        indices: Array<'a>,
        others: impl IntoIterator<Item = (Semantic, Array<'a>)>,
    ) -> Primitive {
        let indices = Some(self.buffer.accessor(&mut self.root, None, indices));
        let attributes = [(Semantic::Positions, positions)].into_iter().chain(others).map(|(semantic, array)| {
            (Valid(semantic.clone()), self.buffer.accessor(&mut self.root, Some(semantic), array))
        });
        let (attributes, mode) = (attributes.collect(), Valid(Mode::Triangles));
        Primitive { attributes, indices, material: None, mode, targets: None, extensions: None, extras: None }
    }

    fn drawn(&mut self, name: &str, mesh: &'a Mesh, frame: Option<Frame>) -> Primitive {
        let others = arrays::shading(mesh, self.format).into_iter().chain(arrays::paint(mesh, self.format));
        let mut primitive = self.primitive(arrays::positions(mesh, frame), arrays::indices(mesh), others);
        // UV sets are numbered without a gap.
        if self.format.slot_sets().is_some() {
            let first = primitive.attributes[&Valid(Semantic::TexCoords(0))];
            primitive.attributes.entry(Valid(Semantic::TexCoords(1))).or_insert(first);
        }
        let material = match &mesh.atlas {
            Some(atlas) => {
                // In Unreal a mesh and a material of one name would be one asset.
                let prefix = if self.format.export.chosen_engine() == Engine::Unreal { "M_" } else { "" };
                let own = material::textured(&format!("{prefix}{name}"), atlas, &mut self.root, &mut self.buffer);
                self.root.push(own)
            }
            None => self.shared(material::plain(self.format)),
        };
        Primitive { material: Some(material), ..primitive }
    }

    /// Adds the material unless its name is there.
    fn shared(&mut self, material: Material) -> Index<Material> {
        let known = self.root.materials.iter().position(|known| known.name == material.name);
        known.map_or_else(|| self.root.push(material), |index| Index::new(index as u32))
    }

    /// Returns the node, if the mesh gets one.
    fn place(&mut self, item: Item, home: Home, own_scene: &str) -> io::Result<Option<Index<Node>>> {
        let (name, extras) = (Some(item.name), Some(serde_json::value::to_raw_value(&item.extras)?));
        let mesh = gltf_json::Mesh {
            name: name.clone(),
            primitives: item.primitives,
            weights: None,
            extensions: None,
            extras: None,
        };
        if home == Home::Loose {
            self.root.push(gltf_json::Mesh { extras, ..mesh });
            return Ok(None);
        }
        let (translation, scale) = item.frame.map(|frame| (frame.corner.into(), [frame.step; 3])).unzip();
        let mesh = Some(self.root.push(mesh));
        let node = self.root.push(Node { name, mesh, extras, translation, scale, ..Node::default() });
        match home {
            Home::DefaultScene => self.root.scenes[0].nodes.push(node),
            Home::OwnScene => {
                let known = self.root.scenes.iter().position(|scene| scene.name.as_deref() == Some(own_scene));
                let index = known.unwrap_or_else(|| self.root.push(scene(Some(own_scene))).value());
                self.root.scenes[index].nodes.push(node);
            }
            Home::Linked | Home::Loose => {}
        }
        Ok(Some(node))
    }
}

fn scene(name: Option<&str>) -> Scene {
    Scene { nodes: Vec::new(), name: name.map(Into::into), extensions: None, extras: None }
}
