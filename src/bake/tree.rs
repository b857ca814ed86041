//! Grows a tree over a tile set, one depth at a time.

use std::collections::{BTreeMap, BTreeSet};

use glam::IVec3;

use super::Report;
use super::crew::Owner;
use super::keys::Keys;
use super::plan::{Plan, Site};
use super::recipe::Recipe;
use crate::error::{Place, Result};
use crate::export::{Entry, Node, Seat, Store};
use crate::field::{Lattice, Region};
use crate::scene::{Engine, Export, Textures};

/// A root with more triangles gets a parent of its own, so that a client soon has something to draw. With fewer, that
/// would be one more request for little.
const ROOT_TRIANGLES: usize = 1 << 16;
/// It is the root all the same once a depth has kept more than this share of the triangles, as with countless pieces.
const STALLED: f32 = 0.8;
/// A shard takes blocks of up to this many tiles a side, so that it can make their parents too. Larger ones would leave the
/// merge little less to do, and the shards less evenly loaded.
const WIDEST_BLOCK: i32 = 4;
const LEAST_BLOCKS_A_SHARD: usize = 4;

/// Has a tile set streamed as [3D Tiles](https://www.ogc.org/standards/3dtiles/) 1.1. Give it to
/// [`Job::tree`](crate::Job::tree).
///
/// ```no_run
/// use dunebake::{Backend, Baker, Scene, Tree};
///
/// let (baker, scene) = (Baker::new(Backend::Auto)?, Scene::load("world.toml")?);
/// baker.job(&scene).tree(Tree::new().on_globe(-24.7, 15.3, 600.0)).write_tiles("world")?;
/// # Ok::<(), dunebake::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Tree {
    on_globe: Option<[f64; 3]>,
}

impl Tree {
    /// In the scene's own space.
    pub fn new() -> Self {
        Self::default()
    }

    /// Puts the scene's origin at this latitude and longitude, in degrees, and this many metres above the WGS 84
    /// ellipsoid. +X is then east, and −Z north.
    pub fn on_globe(self, latitude: f64, longitude: f64, height: f64) -> Self {
        Self { on_globe: Some([latitude, longitude, height]) }
    }

    /// What the leaves are baked for. `given` is the job's, and `usual` the scene's.
    pub(super) fn export(self, given: &Export, usual: &Export) -> Result<Export> {
        let is_sound = |[latitude, longitude, height]: [f64; 3]| {
            latitude.abs() <= 90.0 && longitude.abs() <= 180.0 && height.abs() <= 1e6
        };
        let export = given.or(usual);
        let cause = if !self.on_globe.is_none_or(is_sound) {
            "a latitude must be within ±90°, a longitude within ±180°, and the height within ±1e6 m"
        } else if given.engine.is_some_and(|engine| engine != Engine::Web) {
            "3D Tiles have the web's profile in every client: leave the engine out"
        } else if export.chosen_textures() != Textures::Absent {
            "3D Tiles get their look from a shader or from vertex colours: leave the textures out"
        } else {
            return Ok(export.engine(Engine::Web).or_colliding());
        };
        Err(Place::default().invalid(cause))
    }
}

/// The first tile along each axis, from which blocks and parents are counted.
fn corner(lattice: &Lattice) -> IVec3 {
    lattice.tiles().map(|(index, _)| index).reduce(IVec3::min).unwrap_or_default()
}

/// For each tile in turn, the ordinal of the block that a shard takes it with.
pub(super) fn blocks(lattice: &Lattice, shards: u32) -> Vec<u32> {
    let corner = corner(lattice);
    let with_side = |side: i32| {
        let mut ordinals = BTreeMap::new();
        let each = Vec::from_iter(lattice.tiles().map(|(index, _)| {
            let next = ordinals.len() as u32;
            *ordinals.entry(((index - corner) / side).to_array()).or_insert(next)
        }));
        (side == 1 || ordinals.len() >= LEAST_BLOCKS_A_SHARD * shards as usize).then_some(each)
    };
    (0..=WIDEST_BLOCK.ilog2()).rev().find_map(|depth| with_side(1 << depth)).unwrap_or_default()
}

/// The nodes of one depth, by their places among those.
struct Storey {
    regions: BTreeMap<[i32; 3], Region>,
    nodes: BTreeMap<[i32; 3], Node>,
    /// Those that lack a leaf, after a region or a shard.
    unfinished: BTreeSet<[i32; 3]>,
}

/// Makes every parent whose leaves are all there. Once that is the root, clients get the tree.
pub(super) fn grow(
    tree: Tree,
    (store, entries): (&Store<'_>, &[Entry]),
    (recipe, keys, plan): (&Recipe, &Keys<'_>, &Plan),
    mut owner: Owner<'_>,
    report: &mut Report,
) -> Result<()> {
    let (pool, lattice) = (&recipe.field.pool, &recipe.field.program.lattice);
    let corner = corner(lattice);
    let place = |index: IVec3| (index - corner).to_array();
    let mut storey = Storey {
        regions: lattice.tiles().map(|(index, region)| (place(index), region)).collect(),
        unfinished: plan.sites.iter().map(|site| place(site.index)).collect(),
        nodes: BTreeMap::new(),
    };
    for entry in entries {
        storey.unfinished.remove(&place(entry.index.into()));
        storey.nodes.extend(store.leaf(entry, lattice.tolerances[0])?.map(|leaf| (place(entry.index.into()), leaf)));
    }

    for depth in 1..i32::BITS {
        if storey.regions.len() == 1 && storey.nodes.values().all(is_root) {
            break;
        }
        let tolerance = lattice.tolerances[0] * (1_u32 << depth) as f32;
        let (regions, unfinished, mut families) = storey.into_families();
        let site =
            |index: &[i32; 3]| Some(Site { index: (*index).into(), region: *regions.get(index)?, is_chosen: true });
        let sites = Vec::from_iter(families.keys().filter_map(site));
        // Each depth takes about as long as all that follow it.
        let shares = [depth - 1, depth].map(|depth| 1.0 - 0.5_f32.powi(depth as i32));
        let made = owner.part(shares).share_out(pool, sites.into_iter(), plan.tiles_at_once, |site, crew| {
            let seat = Seat { depth, index: site.index.into(), tolerance, children: &families[&site.index.to_array()] };
            if let Some(kept) = store.find(seat, |stamp| keys.still_holds(stamp, site.region))? {
                return Ok((kept, Vec::new()));
            }
            let children = seat.children.iter().map(|child| store.read(child)).collect::<Result<_>>()?;
            let (stamp, made) =
                keys.stamped(site.region, |sight| recipe.make_parent(seat, (site.region, children), crew, sight))?;
            Ok((store.add(seat, std::sync::Arc::unwrap_or_clone(made.tile), stamp, &recipe.format)?, made.times))
        })?;

        let mut nodes = BTreeMap::new();
        for (mut node, times) in made {
            report.book(&[("tree", times.iter().map(|&(_, time)| time).sum())]);
            node.children = families.remove(&node.index).unwrap_or_default();
            nodes.insert(node.index, node);
        }
        let figures = Vec::from_iter(nodes.values().map(|node| node.figures.clone()));
        report.depths.extend((!nodes.is_empty()).then_some((tolerance, figures)));
        storey = Storey { regions, nodes, unfinished };
    }
    owner.finish();
    let root = storey.nodes.into_values().next().filter(|_| storey.unfinished.is_empty());
    store.finish(root.as_ref(), tree.on_globe)
}

fn is_root(node: &Node) -> bool {
    let has_stalled =
        matches!(&node.children[..], [only] if node.figures.triangles as f32 > STALLED * only.figures.triangles as f32);
    node.figures.triangles <= ROOT_TRIANGLES || has_stalled
}

type Families = BTreeMap<[i32; 3], Vec<Node>>;

impl Storey {
    /// The regions of the next depth, those that are unfinished, and the children of the others.
    fn into_families(self) -> (BTreeMap<[i32; 3], Region>, BTreeSet<[i32; 3]>, Families) {
        let up = |place: [i32; 3]| place.map(|along| along / 2);
        let (mut regions, mut families) = (BTreeMap::new(), Families::new());
        for (place, part) in self.regions {
            let whole: &mut Region = regions.entry(up(place)).or_insert(part);
            *whole = Region { first: whole.first.min(part.first), last: whole.last.max(part.last) };
        }
        let unfinished = BTreeSet::from_iter(self.unfinished.into_iter().map(up));
        for (place, node) in self.nodes.into_iter().filter(|&(place, _)| !unfinished.contains(&up(place))) {
            families.entry(up(place)).or_default().push(node);
        }
        (regions, unfinished, families)
    }
}
