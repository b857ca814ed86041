//! The scenes' fields by hand, in scalar Rust: one point at a time.

mod boulders;
mod ground;
mod noise;
mod spheres;

use glam::Vec3;

pub use boulders::{Boulders, RoughBox};
pub use ground::{Ground, Terrain};
pub use spheres::Spheres;

pub enum Field {
    Spheres(Spheres),
    Ground(Ground),
    Boulders(Boulders),
}

impl Field {
    #[inline]
    pub fn distance(&self, point: Vec3) -> f32 {
        match self {
            Self::Spheres(spheres) => spheres.distance(point),
            Self::Ground(ground) => point.y - ground.height(point.x, point.z),
            Self::Boulders(boulders) => boulders.distance(point),
        }
    }

    /// A cheaper field with the same surface inside the box.
    pub fn within(&self, centre: Vec3, half_side: f32) -> Self {
        match self {
            Self::Spheres(spheres) => Self::Spheres(spheres.near(centre, half_side)),
            Self::Ground(ground) => Self::Ground(ground.clone()),
            Self::Boulders(boulders) => Self::Boulders(boulders.near(centre, half_side)),
        }
    }

    /// Whether the field is steep enough to reach zero inside the box.
    pub fn may_cross(&self, centre: Vec3, half_side: f32) -> bool {
        let radius = 3f32.sqrt() * half_side;
        let meets = |ground: &Ground| {
            (centre.y - ground.height(centre.x, centre.z)).abs()
                <= (1.0 + ground.slope_bound() * 2f32.sqrt()) * half_side
        };
        match self {
            Self::Spheres(spheres) => spheres.distance(centre).abs() <= radius,
            Self::Ground(ground) => meets(ground),
            Self::Boulders(boulders) => meets(&boulders.ground) || boulders.may_reach(centre, radius),
        }
    }
}

#[inline]
fn smooth_min(a: f32, b: f32, blend: f32) -> f32 {
    // Outside the blend, the usual case, a predicted branch frees the next step from waiting on this one.
    if b >= a + blend {
        return a;
    }
    let overlap = (blend - (a - b).abs()).max(0.0);
    a.min(b) - overlap * overlap * (0.25 / blend.max(f32::MIN_POSITIVE))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Scene;

    /// The expected values come from a float64 evaluation of the scene format's definition.
    fn assert_values(scene: &str, within: f32, expected: &[([f32; 3], f32)]) {
        let field = Scene::shipped(scene).field;
        for &(point, value) in expected {
            let found = field.distance(point.into());
            assert!((found - value).abs() < within, "{scene} at {point:?} is {found}, not {value}");
        }
    }

    #[test]
    fn piles_has_the_right_values() {
        let expected = [
            ([0.0, 0.0, 0.0], -0.302378),
            ([1.5, 2.0, -1.0], 0.429218),
            ([-2.25, 0.5, 1.0], -0.358107),
            ([3.5, -3.0, 3.5], 2.656377),
        ];
        assert_values("piles", 1e-5, &expected);
    }

    #[test]
    fn drift_has_the_right_values() {
        let expected = [
            ([0.0, 2.0, 0.0], 1.097461),
            ([-14.5, -2.25, 7.0], 0.761589),
            ([30.5, 0.0, -12.25], 0.497622),
            ([8.0, 0.5, 21.0], 0.658547),
        ];
        assert_values("drift", 1e-5, &expected);
    }

    #[test]
    fn desert_has_the_right_values() {
        let expected = [
            ([0.0, 0.0, 0.0], -7.0),
            ([-700.5, 12.0, 333.25], 12.449317),
            ([1000.0, 80.0, -1000.0], 72.174065),
            ([123.5, -20.0, -45.75], -21.60679),
            ([-310.0, 5.0, -870.0], -1.954944),
        ];
        assert_values("desert", 1e-3, &expected);
    }

    #[test]
    fn rocks_has_the_right_values() {
        let expected = [
            ([109.0, 2.25, 60.5], 0.15478),
            ([-95.0, 1.0, -6.0], -0.82339),
            ([0.0, 0.5, 0.0], 0.50000),
            ([44.5, 3.0, -73.0], 0.58218),
        ];
        assert_values("rocks", 1e-4, &expected);
    }

    #[test]
    fn culling_keeps_every_box_that_touches_the_desert() {
        let Field::Ground(ground) = Scene::shipped("desert").field else { panic!("the desert is terrain") };
        let field = Field::Ground(ground.clone());
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let [x, z] = [rng.f32(), rng.f32()].map(|share| 2048.0 * share - 1024.0);
            let to_centre = Vec3::from([(); 3].map(|()| if rng.bool() { 8.0 } else { -8.0 }));
            let corner = Vec3::new(x, ground.height(x, z), z);
            assert!(field.may_cross(corner + to_centre, 8.0), "a box that touches {corner} is skipped");
        }
        assert!(!field.may_cross(Vec3::Y * 60.0, 8.0));
    }

    #[test]
    fn binning_leaves_the_surface_in_place() {
        let Scene { field, bake, .. } = Scene::shipped("drift");
        let mut rng = fastrand::Rng::with_seed(1);
        let mut near_surface = 0;
        for _ in 0..1000 {
            let point = bake.bounds[0] + bake.size() * Vec3::new(rng.f32(), rng.f32(), rng.f32());
            let exact = field.distance(point);
            if exact.abs() < bake.voxel {
                near_surface += 1;
                // A corner of the box is the point nearest to the spheres left out.
                let binned = field.within(point + 0.5, 0.5).distance(point);
                assert!((binned - exact).abs() < bake.tolerance / 10.0, "{binned} for {exact} at {point}");
            }
        }
        assert!(near_surface > 10);
    }
}
