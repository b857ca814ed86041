//! How a point of the surface finds its shape.

use glam::{DVec3, Vec3};

use super::course::Course;
use super::loader::Loaded;
use crate::error::Result;
use crate::preview::document::{Address, Document, Node};
use crate::scene::{Kind, Op};
use crate::settle::nearest_shapes;

/// Shapes, or spheres of a list, from the likeliest on. What lies on the surface there comes first, the latest on top:
/// paint, roads and trails. Then come solids and cuts, by how near their own surface is.
pub(super) fn under(point: Vec3, loaded: &Loaded, document: &Document) -> Result<Vec<(Address, Option<usize>)>> {
    let (scene, source) = (loaded.field.settled.as_ref().unwrap_or(&loaded.scene), &document.source);
    let shapes = scene.all_shapes();
    // A morph's surface is neither of its shapes', so it is picked as a whole.
    let is_in_morph = |address: &Address| (1..address.len()).any(|depth| source.kind(&address[..depth]) == "morph");
    let has_surface = |ordinal: usize, shape: &crate::Shape| {
        !matches!(shape.kind, Kind::Group { .. } | Kind::Variants { .. })
            && loaded.addresses.get(ordinal).is_some_and(|address| !is_in_morph(address))
    };
    let (paint, solids): (Vec<_>, Vec<_>) = nearest_shapes(scene, &loaded.field.program, point, has_surface)?
        .into_iter()
        .partition(|near| shapes[near.ordinal].op == Op::Paint);

    let mut coats = Vec::from_iter(paint.iter().filter(|near| near.is_inside).map(|near| (near.ordinal, near.sphere)));
    for (ordinal, (shape, address)) in shapes.iter().zip(&loaded.addresses).enumerate() {
        let local = || source.to_world(address).inverse().transform_point3(point.as_dvec3());
        let is_within = |reach: f32| {
            let course = document.points(address).map(|points| Course::new(&points));
            course.is_some_and(|course| course.distance(local()) < reach.into())
        };
        let is_under = match &shape.kind {
            Kind::Road(road) => is_within(road.width / 2.0),
            Kind::Trail(trail) => is_within(0.7 * trail.radius),
            Kind::Imprint { .. } => source
                .shape(address)
                .and_then(|it| it.child("size")?.numbers())
                .is_some_and(|[x, z]| local().with_y(0.0).abs().cmple(DVec3::new(x.into(), 0.0, z.into()) / 2.0).all()),
            _ => false,
        };
        coats.extend(is_under.then_some((ordinal, None)));
    }
    coats.sort_by_key(|&(ordinal, _)| std::cmp::Reverse(ordinal));

    // A boulder that stands on a road is in front of it.
    let touching = solids.first().filter(|near| near.distance < loaded.field.program.lattice.voxel);
    let covered = touching.map_or(coats.len(), |top| coats.partition_point(|&(ordinal, _)| ordinal > top.ordinal));
    let solids = solids.iter().map(|near| (near.ordinal, near.sphere));
    let ranked = coats[..covered].iter().copied().chain(solids).chain(coats[covered..].iter().copied());
    let mut found: Vec<(Address, _)> = Vec::new();
    for (address, sphere) in ranked.filter_map(|(ordinal, sphere)| Some((loaded.addresses.get(ordinal)?, sphere))) {
        if found.iter().all(|(known, _)| known != address) {
            found.push((address.clone(), sphere));
        }
    }
    Ok(found)
}
