// What a surface sends to the eye, for each unit of a light's colour. That is what white shows when it faces the light.

// `pixel` is a pixel's side there, across the view.
fn spot_seen(position: vec3f, normal: vec3f, to_eye: vec3f, pixel: f32) -> Spot {
    return Spot(position, normal, to_eye, pixel * inverseSqrt(max(abs(dot(normal, to_eye)), 0.05)));
}

fn with_relief(normal: vec3f, slope: vec3f) -> vec3f {
    return normalize(normal * (1.0 + dot(normal, slope)) - slope);
}

// Relief may face a light that the ground itself hides.
fn over_horizon(normal: vec3f, to_light: vec3f) -> f32 {
    return smoothstep(-0.06, 0.02, dot(normal, to_light));
}

// glTF's model, with GGX facets, Smith's masking and Schlick's Fresnel term. It includes the light's cosine.
fn metallic_roughness(finish: Finish, normal: vec3f, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let halfway = normalize(to_eye + to_light + 1e-6 * normal);
    let cosines = max(vec3f(dot(normal, to_light), dot(normal, to_eye), dot(normal, halfway)), vec3f(0.0, 0.02, 0.0));
    let width = pow(max(1.0 - finish.gloss.x, 0.06), 4.0);
    let spread = 1.0 + cosines.z * cosines.z * (width - 1.0);
    let masks = cosines.xy + sqrt(width + (1.0 - width) * cosines.xy * cosines.xy);
    let facets = width / (spread * spread * masks.x * masks.y);

    let grazing = pow(1.0 - saturate(dot(to_eye, halfway)), 5.0);
    let dielectric = mix(finish.colour.rgb, vec3f(facets), mix(0.04, 1.0, grazing));
    let metal = facets * mix(finish.colour.rgb, vec3f(1.0), grazing);
    return mix(dielectric, metal, finish.gloss.y) * cosines.x;
}

// A few grains face the light and the eye at once. A grain is about a pixel wide, so it shows at any distance.
fn glitter(p: vec3f, to_eye: vec3f, to_light: vec3f, pixel: f32) -> f32 {
    let size = exp2(ceil(log2(max(pixel, 1e-3))));
    let facet = normalize(random_vector(vec3i(floor(p / size)), 30u));
    let facing = dot(facet, normalize(to_eye + 0.5 * to_light));
    return smoothstep(0.997, 1.0, facing) * 1.5 / (1.0 + 25.0 * pixel);
}

// Light that grazes a crest scatters through its loose grains.
fn rim(normal: vec3f, to_eye: vec3f, to_light: vec3f) -> f32 {
    let against = saturate(0.3 - 0.7 * dot(to_eye, to_light));
    return 0.6 * pow(1.0 - saturate(dot(normal, to_eye)), 16.0) * against * against * against;
}

fn sparkle(finish: Finish, spot: Spot, pixel: f32, to_light: vec3f) -> vec3f {
    let grains = finish.gloss.z * glitter(spot.position, spot.to_eye, to_light, pixel);
    return grains + finish.gloss.w * rim(spot.normal, spot.to_eye, to_light) * sqrt(finish.colour.rgb);
}
