// Lights a surface, in linear colour. A light's colour is what white shows when it faces that light.
// The field and the mesh both come through here, and nothing here can tell them apart.

// The angle over which a shadow's edge goes from half lit to lit.
const PENUMBRA: f32 = 0.022;
const UNDERSIDE: vec3f = vec3f(0.10, 0.10, 0.12);
// What the ground all around is taken to reflect.
const GROUND: vec3f = vec3f(0.62, 0.36, 0.18);

// How much of the sun or the moon a point sees: by how narrowly the ray to it clears the field.
fn daylight_at(p: vec3f, normal: vec3f, outlook: Outlook, pixel: f32) -> f32 {
    let slope = clamp(outlook.slope, min(frame.slope, 1.0), frame.slope);
    let lift = max(pixel, 4.0 * frame.grain);
    let ray = Ray(p + normal * (lift - outlook.value / slope), frame.air.to_light);
    let end = span_in_bounds(ray).y;
    var seen = 1.0;
    // What is nearer than this would be too small for the bake.
    var depth = max(2.0 * lift, 0.5 * voxel());
    var before = Station();
    var gap = depth;
    var is_sure = true;
    for (var turn = 0u; turn < 160u && before.depth + before.clearance < end && seen > -1.0; turn++) {
        let clearance = field(within_bounds(along(ray, depth))) / slope;
        let here = Station(depth, clearance, max(0.9 * clearance, 0.0));
        is_sure = !is_sure && !is_bridged(before, here, gap);
        if is_sure {
            depth = before.depth + before.clearance + gap;
            continue;
        }
        seen = select(seen, min(seen, clearance / (PENUMBRA * depth)), depth < end);
        gap = 1.5 * PENUMBRA * depth + lift;
        depth += bold_step(before, here, gap);
        before = here;
    }
    return smoothstep(-1.0, 1.0, seen);
}

fn skylight(normal: vec3f) -> vec3f {
    let air = frame.air;
    let above = 0.8 * air.zenith + 0.2 * air.horizon;
    let below = GROUND * (above + 0.75 * air.light * air.to_light.y);
    let sunward = 0.5 + 0.5 * dot(normal, air.to_sun);
    return mix(below, above, 0.45 + 0.45 * normal.y) + 0.22 * air.glow * sunward * sunward;
}

// The sky and the ground, as a surface of this roughness mirrors them.
fn surroundings(direction: vec3f, roughness: f32) -> vec3f {
    let blur = roughness * roughness + 0.01;
    let above = air_colour(vec3f(direction.x, abs(direction.y), direction.z));
    let sharp = mix(1.3 * skylight(vec3f(0.0, -1.0, 0.0)), above, smoothstep(-blur, blur, direction.y));
    return mix(sharp, skylight(direction), saturate(blur));
}

// glTF's model, with GGX facets, Smith's masking and Schlick's Fresnel term. It includes the light's cosine.
fn metallic_roughness(finish: Finish, normal: vec3f, to_eye: vec3f) -> vec3f {
    let halfway = normalize(to_eye + frame.air.to_light + 1e-6 * normal);
    let cosines = max(vec3f(dot(normal, frame.air.to_light), dot(normal, to_eye), dot(normal, halfway)), vec3f(0.0, 0.02, 0.0));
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
fn glitter(p: vec3f, to_eye: vec3f, pixel: f32) -> f32 {
    let size = exp2(ceil(log2(max(pixel, 1e-3))));
    let facet = normalize(random_vector(vec3i(floor(p / size)), 30u));
    let facing = dot(facet, normalize(to_eye + 0.5 * frame.air.to_light));
    return smoothstep(0.997, 1.0, facing) * 1.5 / (1.0 + 25.0 * pixel);
}

// Light that grazes a crest scatters through its loose grains.
fn rim(normal: vec3f, to_eye: vec3f) -> f32 {
    let against = saturate(0.3 - 0.7 * dot(to_eye, frame.air.to_light));
    return 0.6 * pow(1.0 - saturate(dot(normal, to_eye)), 16.0) * against * against * against;
}

// `tint` replaces the albedo, by as much as its last number says.
fn lit(ray: Ray, surface: Surface, tint: vec4f) -> vec3f {
    let air = frame.air;
    let to_eye = -ray.direction;
    if surface.is_underside {
        return UNDERSIDE * (skylight(-surface.normal) + air.light * abs(dot(surface.normal, air.to_light)));
    }
    let pixel = pixel_size(surface.depth);
    let footprint = pixel * inverseSqrt(max(abs(dot(surface.normal, to_eye)), 0.05));
    let spot = Spot(along(ray, surface.depth), surface.normal, to_eye, footprint);
    var finish = finish_at(spot, weights_at(spot));
    let colour = mix(finish.colour.rgb, tint.rgb, tint.a);
    // By night the eye sees little colour, so even sand takes the moon's blue.
    finish.colour = vec4f(mix(colour, vec3f(dot(colour, vec3f(0.3, 0.5, 0.2))), 0.7 * night()), finish.colour.a);
    let normal = normalize(spot.normal * (1.0 + dot(spot.normal, finish.slope)) - finish.slope);

    let outlook = outlook_from(spot.position, spot.normal);
    var seen = smoothstep(-0.06, 0.02, dot(spot.normal, air.to_light));
    if seen > 0.0 && air.has_shadows != 0u {
        seen *= daylight_at(spot.position, spot.normal, outlook, pixel);
    }
    let sun = air.light * seen;
    let occlusion = finish.colour.a * outlook.openness;
    let albedo = finish.colour.rgb;

    let sheen = mix(vec3f(0.04 * finish.gloss.x), albedo, finish.gloss.y);
    let mirrored = surroundings(reflect(ray.direction, normal), 1.0 - finish.gloss.x);
    let ambient = albedo * (1.0 - finish.gloss.y) * skylight(normal) + sheen * mirrored;
    var light = occlusion * ambient + sun * metallic_roughness(finish, normal, to_eye);
    if finish.phong.x > 0.0 {
        let terms = finish.phong.yz / finish.phong.x;
        let facing = saturate(dot(normal, air.to_light));
        let highlight = pow(max(dot(reflect(-air.to_light, normal), to_eye), 1e-6), terms.y) * f32(facing > 0.0);
        light = mix(light, occlusion * terms.x * albedo + sun * (facing * albedo + finish.gloss.x * highlight), finish.phong.x);
    }
    let sparkle = finish.gloss.z * glitter(spot.position, to_eye, pixel);
    return light + sun * (sparkle + finish.gloss.w * rim(spot.normal, to_eye) * sqrt(albedo));
}

// Rolls highlights off, and encodes as sRGB.
fn displayed(light: vec3f) -> vec3f {
    let over = max(light - 0.55, vec3f()) / 0.45;
    let c = clamp(light, vec3f(), vec3f(0.55)) + 0.45 * over * inverseSqrt(1.0 + over * over);
    return select(1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, 12.92 * c, c < vec3f(0.0031308));
}
