//! What is written over a picture, in the window and in a file alike: captions, the divider and legends.

use eframe::egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Vec2, pos2, vec2};

use super::draw::Shot;
use super::words::{grouped, metres};
use super::{Shading, View, palette};

const MARGIN: f32 = 12.0;
const PADDING: Vec2 = vec2(8.0, 4.0);
const PLATE: Color32 = Color32::from_black_alpha(170);
const FONT: FontId = FontId::proportional(14.0);
const SCALE: Vec2 = vec2(260.0, 12.0);
const LINE: f32 = 20.0;

pub(super) fn paint(painter: &Painter, picture: Rect, shot: &Shot<'_>) {
    let (view, options) = (shot.view(), shot.options);
    if view == View::Split {
        divider(painter, picture, shot);
    }
    let corner = picture.left_bottom() + vec2(MARGIN, -MARGIN);
    if view == View::Diff {
        let plate = scale(painter, corner, "mesh to field", |share| metres(share * shot.heat_range()));
        swatch(painter, plate.left_top() - vec2(0.0, 4.0), Align2::LEFT_BOTTOM, palette::UNCOVERED, "coverage differs");
    } else if options.shading == Shading::Steps && view != View::Mesh {
        scale(painter, corner, "steps of a ray", |share| format!("{:.0}", (options.steps as f32).powf(share)));
    }
    let is_coloured = options.level_colours && !matches!(view, View::Raymarch | View::Diff);
    if let Some(meshes) = shot.meshes.filter(|_| is_coloured) {
        let mut corner = picture.right_bottom() - Vec2::splat(MARGIN);
        for level in (0..meshes.levels).rev() {
            let colour = palette::LEVELS[level % palette::LEVELS.len()];
            corner.y = swatch(painter, corner, Align2::RIGHT_BOTTOM, colour, &format!("level {level}")).top() - 2.0;
        }
    }
}

fn divider(painter: &Painter, picture: Rect, shot: &Shot<'_>) {
    let x = picture.left() + picture.width() * shot.options.divider;
    painter.vline(x, picture.y_range(), (2.0, Color32::WHITE));
    let triangles = shot.meshes.map_or(0, |meshes| meshes.triangles_shown(&shot.camera, shot.options));
    let top = picture.top() + MARGIN;
    caption(painter, pos2(x - MARGIN, top), Align2::RIGHT_TOP, "field", 0.0);
    caption(painter, pos2(x + MARGIN, top), Align2::LEFT_TOP, &format!("mesh, {} triangles", grouped(triangles)), 0.0);
}

/// Text on a dark plate, with some room before it. Returns the plate.
pub(super) fn caption(painter: &Painter, at: Pos2, anchor: Align2, text: &str, room: f32) -> Rect {
    let galley = painter.layout_no_wrap(text.to_owned(), FONT, Color32::WHITE);
    let plate = anchor.anchor_size(at, galley.size() + 2.0 * PADDING + vec2(room, 0.0));
    painter.rect_filled(plate, 4.0, PLATE);
    painter.galley(plate.min + PADDING + vec2(room, 0.0), galley, Color32::WHITE);
    plate
}

fn swatch(painter: &Painter, at: Pos2, anchor: Align2, colour: Color32, text: &str) -> Rect {
    let plate = caption(painter, at, anchor, text, LINE);
    painter.circle_filled(plate.left_center() + vec2(PADDING.x + 6.0, 0.0), 6.0, colour);
    plate
}

/// The heat colours, with what their ends and their middle stand for. Returns the plate.
fn scale(painter: &Painter, corner: Pos2, title: &str, label: impl Fn(f32) -> String) -> Rect {
    let plate = Align2::LEFT_BOTTOM.anchor_size(corner, SCALE + vec2(0.0, 2.0 * LINE) + 2.0 * PADDING);
    let bar = Rect::from_center_size(plate.center(), SCALE);
    painter.rect_filled(plate, 4.0, PLATE);
    painter.text(plate.min + PADDING, Align2::LEFT_TOP, title, FONT, Color32::WHITE);

    let mut strip = Mesh::default();
    for (stop, colour) in (0..).zip(palette::HEAT) {
        let x = bar.left() + bar.width() * stop as f32 / (palette::HEAT.len() - 1) as f32;
        strip.colored_vertex(pos2(x, bar.top()), colour);
        strip.colored_vertex(pos2(x, bar.bottom()), colour);
        if stop > 0 {
            strip.add_triangle(2 * stop - 2, 2 * stop - 1, 2 * stop);
            strip.add_triangle(2 * stop - 1, 2 * stop + 1, 2 * stop);
        }
    }
    painter.add(strip);
    for (share, anchor) in [(0.0, Align2::LEFT_TOP), (0.5, Align2::CENTER_TOP), (1.0, Align2::RIGHT_TOP)] {
        painter.text(bar.left_bottom() + vec2(share * bar.width(), 3.0), anchor, label(share), FONT, Color32::WHITE);
    }
    plate
}
