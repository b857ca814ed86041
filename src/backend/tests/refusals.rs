//! Shaders that cannot be run, or that go wrong as they run.

use glam::Vec3;

use super::{cpu, devices, load, random_points, scene, stacks, values};
use crate::error::Error;
use crate::scene::Shape;

#[track_caller]
fn assert_refused(shader: Shape, line: usize, words: &str) {
    let Err(Error::Invalid { place, cause }) = super::program(&scene([shader])) else { panic!("it was not refused") };
    assert!(place.line == Some(line) && cause.contains(words), "{place}: {cause}");
}

/// `body` starts on the second line.
fn wgsl(body: &str) -> Shape {
    Shape::wgsl(&format!("fn sdf(p: vec3f) -> f32 {{\n{body}\nreturn p.y; }}"), None).name("culprit")
}

fn glsl(body: &str) -> Shape {
    Shape::glsl(&format!("float sdf(vec3 p) {{\n{body}\nreturn p.y; }}"), None)
}

fn failure_on_the_cpu(shader: Shape) -> String {
    values(&*load(&cpu(), &scene([shader])), &[Vec3::ONE, -Vec3::ONE]).unwrap_err().to_string()
}

#[test]
fn data_from_outside() {
    let texture = "\n@group(0) @binding(0) var heights: texture_2d<f32>;
        fn sdf(p: vec3f) -> f32 { return textureLoad(heights, vec2i(p.xz), 0).x; }";
    assert_refused(Shape::wgsl(texture, None), 2, "`heights`");
    let sampler = "\n\nuniform sampler2D heights;\nfloat sdf(vec3 p) { return texture(heights, p.xz).x; }";
    assert_refused(Shape::glsl(sampler, None), 4, "`heights`");
    assert_refused(Shape::glsl("uniform float time;\nfloat sdf(vec3 p) { return time; }", None), 1, "`time`");
    assert_refused(Shape::wgsl("override size: f32;\nfn sdf(p: vec3f) -> f32 { return size; }", None), 1, "`size`");
}

#[test]
fn what_needs_pixels_or_workgroups() {
    assert_refused(wgsl("let slope = dpdx(p.y);"), 2, "derivative");
    assert_refused(glsl("p.y += fwidth(p.x);"), 2, "derivative");
    assert_refused(wgsl("if p.x > 0.0 { discard; }"), 2, "`discard`");
    assert_refused(wgsl("workgroupBarrier();"), 2, "barrier");
    assert_refused(glsl("p.y += gl_FragCoord.x;"), 2, "outside the shader");
}

#[test]
fn mistakes() {
    assert_refused(wgsl("let d = lenght(p);"), 2, "lenght");
    assert_refused(glsl("\nfloat d = lenght(p);"), 3, "lenght");
    assert_refused(Shape::wgsl("\nfn sdf(p: vec2f) -> f32 { return p.y; }", None), 2, "fn sdf(p: vec3f) -> f32");
    assert_refused(glsl("double wide = double(p.x); p.y += float(wide);"), 2, "64");
}

#[test]
fn nesting_that_would_overflow_a_stack() {
    for shader in [wgsl, glsl] {
        assert_refused(shader(&format!("{}p.x{};", "(".repeat(50_000), ")".repeat(50_000))), 2, "too deep");
        assert_refused(shader(&format!("return p.x{};", "+p.y".repeat(50_000))), 2, "too deep");
    }
    let ladder = glsl(&"if (p.x > 0.0) p.y++; else ".repeat(300));
    assert!(matches!(super::program(&scene([ladder])), Err(Error::Invalid { .. })));
}

#[test]
fn a_nan_is_reported_with_its_shape_and_place() {
    let root = Shape::wgsl("fn sdf(p: vec3f) -> f32 { return sqrt(p.x + 1.0); }", None).name("root");
    // The NaN must not be lost in the `min` of the fold.
    let scene = scene([Shape::sphere(1.0), wgsl(""), root]);
    for device in devices() {
        let field = load(&device, &scene);
        assert!(values(&*field, &[Vec3::ONE; 3]).is_ok());
        for error in [values(&*field, &random_points(50)).err(), field.bricks(&stacks()).err()] {
            let Some(Error::NotANumber { shape, position, .. }) = error else { panic!("{error:?}") };
            assert!(shape.contains("root") && position[0] < -1.0, "{shape} at {position:?}");
        }
    }
}

#[test]
fn a_loop_that_never_ends() {
    for body in [
        "loop { if p.x > 0.0 { break; } }",
        "var x = p.x; while x < 0.0 { x *= 0.5; x -= 1.0; } if x < 0.0 { return x; }",
        "for (var i = 0u; i >= 0u; i++) {}",
        "var x = p.x; loop { for (var i = 0; i < 1000; i++) { x = sin(x); } if x > 2.0 { return x; } }",
        "var x = p.x; loop { for (var i = 0; i < 60; i++) { x = sin(x) * cos(x + p.y) + p.z; } if x > 9.0 { return x; } }",
    ] {
        let message = failure_on_the_cpu(wgsl(body));
        assert!(message.contains("culprit") && message.contains("does not end"), "{message}");
    }
}

#[test]
fn a_long_loop_is_not_an_endless_one() {
    let shader = wgsl("var sum = 0.0; for (var i = 0; i < 50000; i++) { sum += p.x; } if sum > 0.0 { return sum; }");
    assert_eq!(values(&*load(&cpu(), &scene([shader])), &[Vec3::ONE]).unwrap(), [50_000.0]);
}

#[test]
fn a_shader_too_large_to_write_out() {
    assert!(failure_on_the_cpu(wgsl("var all: array<f32, 1000000>; all[u32(p.x)] = 1.0;")).contains("culprit"));

    let calls = |depth: u32, body: fn(u32) -> String| {
        let functions: String =
            (0..depth).map(|n| format!("fn g{}(x: f32) -> f32 {{ return {}; }}\n", n + 1, body(n))).collect();
        let source = format!(
            "fn g0(x: f32) -> f32 {{ return x; }}\n{functions}fn sdf(p: vec3f) -> f32 {{ return g{depth}(p.x); }}"
        );
        failure_on_the_cpu(Shape::wgsl(&source, None))
    };
    assert!(calls(400, |n| format!("g{n}(x + 1.0)")).contains("deep"));
    assert!(calls(40, |n| format!("g{n}(g{n}(x) + 1.0)")).contains("too large"));
}

#[cfg(feature = "gpu")]
#[test]
fn a_lost_device_is_an_error() {
    let Some(_) = super::gpu() else { return };
    let gpu = std::sync::Arc::new(crate::backend::gpu::Gpu::open(&crate::backend::gpu::ranked_adapters()[0]).unwrap());
    let field = load(&(gpu.clone() as _), &scene([Shape::sphere(1.0)]));
    assert!(!field.bricks(&super::stacks()).unwrap().is_empty());
    gpu.lose();
    assert!(matches!(field.bricks(&super::stacks()), Err(Error::Device { .. })));
    assert!(matches!(values(&*field, &[glam::Vec3::ZERO]), Err(Error::Device { .. })));
}
