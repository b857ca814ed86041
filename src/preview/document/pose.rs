//! Where a shape stands, as its text says.

use glam::{DAffine3, DMat3, DQuat, DVec3, EulerRot};

use super::{Node, Route, Source, number, numbers};
use crate::scene::Placement;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::preview) struct Pose {
    pub position: DVec3,
    /// In degrees.
    pub rotation: DVec3,
    pub scale: DVec3,
}

impl Pose {
    /// From the shape's own space to its parent's.
    pub fn transform(self) -> DAffine3 {
        let [position, rotation, scale] = [self.position, self.rotation, self.scale].map(|it| it.as_vec3().into());
        Placement { position, rotation, scale }.instance(0).transform
    }

    /// Turned further, in its parent's space.
    pub fn turned(self, turn: DQuat) -> Self {
        let [x, y, z] = self.rotation.to_array().map(f64::to_radians);
        Self { rotation: self.angles(turn * DQuat::from_euler(EulerRot::ZYX, z, y, x)), ..self }
    }

    /// The same place in another space. A shear has no keys, and is dropped.
    pub fn within(self, to_other: DAffine3) -> Self {
        let whole = to_other * self.transform();
        let lengths = DVec3::from([0, 1, 2].map(|axis| whole.matrix3.col(axis).length()));
        let scale = lengths * self.scale.signum() * DVec3::new(to_other.matrix3.determinant().signum(), 1.0, 1.0);
        let turn = DQuat::from_mat3(&(whole.matrix3 * DMat3::from_diagonal(scale.recip()))).normalize();
        Self { position: whole.translation, rotation: self.angles(turn), scale }
    }

    /// Two sets of angles give each turn. This takes the one that is nearer to its own about X and Z.
    fn angles(self, turn: DQuat) -> DVec3 {
        let (z, y, x) = turn.to_euler(EulerRot::ZYX);
        let wrapped = |angles: DVec3| angles.map(|angle| 180.0 - (180.0 - angle).rem_euclid(360.0));
        let first = DVec3::new(x, y, z).map(f64::to_degrees);
        let second = wrapped(180.0 + first * DVec3::new(1.0, -1.0, 1.0));
        let distance = |angles: DVec3| wrapped(angles - self.rotation).with_y(0.0).length();
        if distance(second) < distance(first) { second } else { first }
    }
}

impl Source {
    pub fn pose(&self, address: &[usize]) -> Pose {
        let key = |key, default| {
            let given = self.shape(address).and_then(|shape| shape.child(key)?.numbers::<3>());
            glam::Vec3::from(given.unwrap_or([default; 3])).as_dvec3()
        };
        Pose { position: key("position", 0.0), rotation: key("rotation", 0.0), scale: key("scale", 1.0) }
    }

    /// From the space within the shape at this address. The empty address is the world.
    pub fn to_world(&self, address: &[usize]) -> DAffine3 {
        (1..=address.len()).fold(DAffine3::IDENTITY, |outer, depth| outer * self.pose(&address[..depth]).transform())
    }

    /// Writes the numbers that differ from those of `from`. The others are as `from` has them, to the last digit.
    pub fn set_pose(&mut self, address: &[usize], from: Pose, to: Pose) {
        let (shape, now) = (Route::to_shape(address), self.pose(address));
        let keys = [
            ("position", now.position, from.position, to.position),
            ("rotation", now.rotation, from.rotation, to.rotation),
            ("scale", now.scale, from.scale, to.scale),
        ];
        for (key, now, from, to) in keys {
            let new = DVec3::select(short(from).cmpeq(short(to)), from, short(to)).as_vec3();
            let is_listed = self.get(&shape.key(key)).is_some_and(|written| written.is_array());
            let is_even = key == "scale" && !is_listed && new == glam::Vec3::splat(new.x);
            if new != now.as_vec3() && new.is_finite() {
                self.set(&shape.key(key), if is_even { number(new.x) } else { numbers(&new.to_array()) });
            }
        }
    }
}

/// To six digits of the largest, but at least to hundredths. That drops the noise of float arithmetic from what goes into a file.
pub(in crate::preview) fn short(numbers: DVec3) -> DVec3 {
    let digits = 5 - numbers.abs().max_element().max(1e-3).log10().floor() as i32;
    let parts = 10_f64.powi(digits.clamp(2, 8));
    (numbers * parts).round() / parts + 0.0
}
