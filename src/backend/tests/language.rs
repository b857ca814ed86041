//! What users' WGSL and GLSL may say, against the same thing said in Rust.

use glam::{Mat2, Mat3, Vec2, Vec3, Vec3Swizzles};

use super::{assert_computes, devices, load, random_points, scene, values};
use crate::scene::Shape;

#[test]
fn branches_and_early_returns() {
    let source = "
        fn sdf(p: vec3f) -> f32 {
            var d = p.y;
            if p.x > 2.0 { return 7.0; } else if p.x > 0.0 && p.z > 0.0 { d *= 2.0; } else { d -= p.z; }
            if d < -1.0 || p.z > 3.0 { return -d; }
            return d + 1.0;
        }";
    assert_computes(Shape::wgsl(source, None), |p| {
        let d = if p.x > 0.0 && p.z > 0.0 { p.y * 2.0 } else { p.y - p.z };
        match () {
            () if p.x > 2.0 => 7.0,
            () if d < -1.0 || p.z > 3.0 => -d,
            () => d + 1.0,
        }
    });
}

#[test]
fn loops_whose_length_differs_from_point_to_point() {
    let source = "
        fn sdf(p: vec3f) -> f32 {
            var sum = 0.0;
            for (var i = 0; i < i32(abs(p.x) * 30.0); i++) {
                if i % 3 == 1 { continue; }
                var j = 0;
                loop {
                    let next = j + 2;
                    sum += f32(j);
                    if sum > 400.0 { return f32(-i); }
                    continuing { j = next; break if j > i32(p.y * 2.0); }
                }
                if f32(i) > 90.0 + p.z { break; }
            }
            return sum + 0.5;
        }";
    assert_computes(Shape::wgsl(source, None), |p| {
        let mut sum = 0;
        for i in (0..(p.x.abs() * 30.0) as i32).filter(|i| i % 3 != 1) {
            sum += (0..=(p.y * 2.0) as i32).step_by(2).sum::<i32>();
            if sum > 400 {
                return -i as f32;
            }
            if i as f32 > 90.0 + p.z {
                break;
            }
        }
        sum as f32 + 0.5
    });
}

#[test]
fn a_loop_that_swaps_its_variables() {
    let source = "
        fn sdf(p: vec3f) -> f32 {
            var v = p;
            var n = u32(abs(p.x) * 40.0);
            while n > 0u { v = v.yzx; n--; }
            return v.x + 10.0 * v.y;
        }";
    assert_computes(Shape::wgsl(source, None), |p| {
        let v = (0..(p.x.abs() * 40.0) as u32).fold(p, |v, _| v.yzx());
        v.x + 10.0 * v.y
    });
}

#[test]
fn a_glsl_switch_falls_through() {
    let source = "
        float sdf(vec3 p) {
            float d = 0.5;
            switch (int(floor(p.x))) {
                case -2: d += 1.0;
                case -1: d += 2.0; break;
                case 0: if (p.y > 0.0) break; d += 4.0;
                default: d += 8.0; break;
                case 2: return p.z;
            }
            return d;
        }";
    assert_computes(Shape::glsl(source, None), |p| match p.x.floor() as i32 {
        -2 => 3.5,
        -1 => 2.5,
        0 if p.y > 0.0 => 0.5,
        0 => 12.5,
        2 => p.z,
        _ => 8.5,
    });
}

#[test]
fn glsl_inout_structs_and_macros() {
    let source = "
        #version 330
        #define PERIOD 1.5
        struct Hit { float d; vec2 cell; };
        void fold(inout vec2 p, out vec2 cell) { cell = floor(p / PERIOD); p = mod(p, PERIOD); }
        void fold(inout float x) { x = abs(x); }
        Hit nearest(vec3 p) { Hit hit; fold(p.xz, hit.cell); fold(p.y); hit.d = length(p); return hit; }
        float sdf(in vec3 p) {
            Hit hit = nearest(p);
            int i = 0;
            do { hit.d += i > 0 ? hit.cell.x : hit.cell.y; } while (++i < 3);
            return hit.d;
        }
        void main() {}";
    assert_computes(Shape::glsl(source, None), |p| {
        let cell = (p.xz() / 1.5).floor();
        (p.xz() - cell * 1.5).extend(p.y).length() + 2.0 * cell.x + cell.y
    });
}

#[test]
fn matrices() {
    let source = "
        fn sdf(p: vec3f) -> f32 {
            var m = mat3x3f(p, p.yzx * 0.5, vec3f(1.0, 2.0, 3.0));
            m[1][2] = 0.25;
            let wide = mat3x2f(p.xy, p.zx, vec2f(1.0, -1.0));
            return (m * p).x + (p * m).y + (transpose(m) * m * 0.5 - m)[2].x + determinant(m) + (wide * m)[1].y;
        }";
    assert_computes(Shape::wgsl(source, None), |p| {
        let m = Mat3::from_cols(p, (p.yzx() * 0.5).with_z(0.25), Vec3::new(1.0, 2.0, 3.0));
        let wide = Vec3::new(p.y, p.x, -1.0).dot(m.y_axis);
        (m * p).x + p.dot(m.y_axis) + (m.transpose() * m * 0.5 - m).z_axis.x + m.determinant() + wide
    });
}

#[test]
fn glsl_matrices() {
    let source = "
        float sdf(vec3 p) {
            mat2 m = mat2(9.0, p.x, p.y, 8.0);
            p.xz *= m;
            return p.x + (inverse(m) * p.yz).y + inverse(mat3(m))[1][0] + inverse(mat4(m))[0][1];
        }";
    assert_computes(Shape::glsl(source, None), |p| {
        let m = Mat2::from_cols_array(&[9.0, p.x, p.y, 8.0]);
        let (turned, inverse) = (m.transpose() * p.xz(), m.inverse());
        turned.x + (inverse * Vec2::new(p.y, turned.y)).y + inverse.y_axis.x + inverse.x_axis.y
    });
}

#[test]
fn arrays_and_pointers_with_indices_that_vary() {
    let source = "
        const PRIMES = array(2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0);
        struct Bin { count: u32, sum: vec3f }
        fn put(bins: ptr<function, array<Bin, 4>>, at: u32, axis: u32, value: f32) {
            (*bins)[at].count++;
            (*bins)[at].sum[axis] += value;
        }
        fn sdf(p: vec3f) -> f32 {
            var bins: array<Bin, 4>;
            let at = vec3u(p + 4.0);
            for (var axis = 0u; axis < 3u; axis++) { put(&bins, at[axis] / 2u, at[axis] % 3u, PRIMES[at[axis]]); }
            let bin = bins[at.x / 2u];
            return f32(bin.count) + dot(bin.sum, vec3f(10.0, 100.0, 1000.0));
        }";
    assert_computes(Shape::wgsl(source, None), |p| {
        let at = (p + 4.0).as_usizevec3().to_array();
        let worth = |at: usize| 1.0 + [2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0][at] * [10.0, 100.0, 1000.0][at % 3];
        at.into_iter().filter(|other| other / 2 == at[0] / 2).map(worth).sum()
    });
}

#[test]
fn globals_start_afresh_for_each_sample() {
    let wgsl = "var<private> calls = 1.0; fn sdf(p: vec3f) -> f32 { calls += 1.0; return p.x * calls; }";
    let glsl = "float calls = 1.0; float sdf(vec3 p) { calls += 1.0; return p.x * calls; }";
    for shader in [Shape::wgsl(wgsl, Some(2.0)), Shape::glsl(glsl, Some(2.0))] {
        for device in devices() {
            // A range takes two samples.
            let ball = crate::backend::Ball { centre: Vec3::X, radius: 0.5 };
            let range = load(&device, &scene([shader.clone()])).ask(&[ball]).unwrap()[0];
            assert_eq!((range.least, range.greatest), (1.0, 3.0));
        }
    }
}

#[test]
fn shaders_may_use_each_others_names_and_ours() {
    let source = |axis| {
        format!(
            "struct Job {{ d: f32 }} const add = 1.0; fn field(p: vec3f) -> Job {{ return Job(p.{axis}); }} fn sdf(p: vec3f) -> f32 {{ return field(p).d + add; }}"
        )
    };
    let (scene, points) = (scene(["x", "z"].map(|axis| Shape::wgsl(&source(axis), None))), random_points(50));
    let expected: Vec<f32> = points.iter().map(|p| p.x.min(p.z) + 1.0).collect();
    for device in devices() {
        assert_eq!(values(&*load(&device, &scene), &points).unwrap(), expected);
    }
}

#[test]
fn two_shaders_that_each_invert_a_matrix() {
    let shader = Shape::glsl("float sdf(vec3 p) { return inverse(mat2(p.x + 5.0))[0][0]; }", None);
    assert_computes(Shape::group([shader.clone(), shader]), |p| (p.x + 5.0).recip());
}

#[test]
fn a_sum_of_many_terms() {
    let source = format!("float sdf(vec3 p) {{ /* {} */ return p.x{}; }}", "(".repeat(500), " + p.y".repeat(500));
    assert_computes(Shape::glsl(&source, None), |p| p.x + 500.0 * p.y);
}

#[test]
fn glsl_globals_arrays_and_outputs() {
    let source = "
        precision highp float;
        out vec4 colour;
        const float WEIGHTS[3] = float[3](1.0, 2.0, 4.0);
        vec3 total = vec3(0.5);
        void grow(inout float x, float by);
        float sdf(vec3 p) {
            float spare[2];
            spare[1] = 0.0;
            for (int i = 0; i < 3; i++) { grow(total[i], p[i] * WEIGHTS[i]); grow(spare[1], 1.0); }
            return dot(total, vec3(1)) + spare[1] + mix(1.0, 2.0, p.x > 0.0) + atan(p.y, 9.0);
        }
        void grow(inout float x, float by) { x += by; }
        void main() { colour = vec4(sdf(vec3(0))); }";
    assert_computes(Shape::glsl(source, None), |p| {
        p.dot(Vec3::new(1.0, 2.0, 4.0)) + 5.5 + f32::from(p.x > 0.0) + p.y.atan2(9.0)
    });
}
