// Calls a user's function, and mends two things that a raymarcher never notices. There is one copy for each function.
// `it.form` holds the shader's number and the time.
//
// - A NaN at a lone point, as from 0 / 0 at a centre, becomes the mean of two neighbours.
// - Where the function is zero inside its solid, the nearest slope outside is carried on inward.
//
// Drivers inline each call, so all of it is one loop about one. A short function gets a second before that, which spares
// it the loop.
fn USER_mended(p: vec3f, it: Step, world: vec3f, reach: f32) -> f32 {
    if IS_SHORT {
        let value = USER(p, bitcast<f32>(it.form.y));
        if needs_no_mending(value, reach) {
            return clamp(value, -1e12, 1e12);
        }
    }
    var search = Search();
    var point = p;
    loop {
        let value = USER(point, bitcast<f32>(it.form.y));
        if search.turn == 0u && needs_no_mending(value, reach) {
            return clamp(value, -1e12, 1e12);
        }
        search = searched(search, value, point, p, it);
        if search.is_done {
            break;
        }
        point = next_point(search, p, it);
    }
    return checked(search.result, it.form.x, world);
}
