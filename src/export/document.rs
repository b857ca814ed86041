//! The JSON that describes a bake. Names follow from a tile's index alone, so a re-import keeps a user's overrides.

use std::io;

use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Index, Material, Node, Root, Scene};
use serde::Serialize;
use serde_json::json;

use super::arrays::{self, Frame};
use super::buffer::{Buffer, MESHOPT};
use super::options::Collider;
use super::profile::{Home, Profile};
use super::switch::Switches;
use super::{Engine, Format, Tile, material};
use crate::mesh::{Mesh, bounds};
use crate::output::marks::GENERATOR;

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
}

/// A mesh, before it has its place in the file.
struct Item {
    name: String,
    primitive: Primitive,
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
    let (buffer, profile) = (Buffer::new(format.step.is_some()), Profile::of(format.export.engine));
    let mut document = Document { root: Root::default(), buffer, format, profile };
    let names: Vec<&str> = format.materials.iter().map(|(name, _)| name.as_str()).collect();
    let extras = Some(serde_json::value::to_raw_value(&json!({ "materials": names }))?);
    document.root.scene = Some(document.root.push(Scene { extras, ..scene(None) }));
    tiles.iter().try_for_each(|tile| document.tile(tile))?;

    let Document { mut root, mut buffer, .. } = document;
    root.asset.generator = Some(GENERATOR.into());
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
        let (export, [i, j, k]) = (&self.format.export, tile.index);
        let switches = (tile.levels.len() > 1).then(|| Switches::new(tile, export));
        let frame = self.format.step.map(|step| {
            let meshes = tile.levels.iter().chain(&tile.collider);
            Frame { corner: bounds(meshes.flat_map(|mesh| &mesh.positions))[0], step }
        });
        let (first_mesh, mut nodes) = (self.root.meshes.len(), Vec::new());
        for (lod, mesh) in tile.levels.iter().enumerate() {
            let name = format!("tile_{i}_{j}_{k}_lod{lod}");
            let mut extras = Extras { tile: tile.index, lod: Some(lod), error: mesh.error, ..Extras::default() };
            if let Some(switches) = &switches {
                (extras.near, extras.far) = (Some(switches.distances[lod]), switches.distances.get(lod + 1).copied());
                extras.bounds = (lod == 0).then(|| switches.bounds.map(Into::into));
                extras.coverages = (lod == 0 && export.engine == Some(Engine::Unity)).then(|| switches.coverages());
            }
            let home = if lod == 0 { Home::DefaultScene } else { self.profile.coarser_levels };
            let primitive = self.drawn(&name, mesh, frame);
            nodes.extend(self.place(Item { name, primitive, extras, frame }, home, &format!("lod{lod}"))?);
        }
        if let (Home::Linked, [first, coarser @ ..], Some(_)) = (self.profile.coarser_levels, &nodes[..], switches) {
            self.root.nodes[first.value()].extensions =
                Some(serde_json::from_value(json!({ LOD: { "ids": coarser } }))?);
        }

        let (mut primitive, error) = match &tile.collider {
            Some(mesh) => (self.shape(mesh, frame), mesh.error),
            None if export.collider == Collider::Usual && self.profile.has_physics => {
                (self.root.meshes[first_mesh].primitives[0].clone(), tile.levels[0].error)
            }
            None => return Ok(()),
        };
        primitive.attributes.retain(|semantic, _| *semantic == Valid(Semantic::Positions));
        primitive.material = Some(self.shared(material::invisible()));
        let name = format!("tile_{i}_{j}_{k}_collider{}", self.profile.collider_suffix);
        let extras = Extras { tile: tile.index, collider: true, error, ..Extras::default() };
        self.place(Item { name, primitive, extras, frame }, self.profile.colliders, COLLIDERS).map(drop)
    }

    fn shape(&mut self, mesh: &'a Mesh, frame: Option<Frame>) -> Primitive {
        let positions = self.buffer.accessor(&mut self.root, Some(Semantic::Positions), arrays::positions(mesh, frame));
        Primitive {
            attributes: [(Valid(Semantic::Positions), positions)].into(),
            indices: Some(self.buffer.accessor(&mut self.root, None, arrays::indices(mesh))),
            material: None,
            mode: Valid(Mode::Triangles),
            targets: None,
            extensions: None,
            extras: None,
        }
    }

    fn drawn(&mut self, name: &str, mesh: &'a Mesh, frame: Option<Frame>) -> Primitive {
        let mut primitive = self.shape(mesh, frame);
        for (semantic, array) in
            arrays::shading(mesh, frame.is_some()).into_iter().chain(arrays::paint(mesh, self.format))
        {
            let accessor = self.buffer.accessor(&mut self.root, Some(semantic.clone()), array);
            primitive.attributes.insert(Valid(semantic), accessor);
        }
        let material = match &mesh.atlas {
            Some(atlas) => {
                let own = material::textured(name, atlas, &mut self.root, &mut self.buffer);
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
            primitives: vec![item.primitive],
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
