//! The false colours, which the shaders and the legends share.

use eframe::egui::Color32;

/// From none to most. It brightens all the way, so it reads without colour vision too.
pub(super) const HEAT: [Color32; 6] = [
    Color32::from_rgb(28, 36, 84),
    Color32::from_rgb(72, 62, 160),
    Color32::from_rgb(168, 66, 150),
    Color32::from_rgb(240, 104, 72),
    Color32::from_rgb(253, 190, 52),
    Color32::from_rgb(255, 252, 200),
];

/// Further levels repeat these.
pub(super) const LEVELS: [Color32; 6] = [
    Color32::from_rgb(96, 190, 110),
    Color32::from_rgb(80, 150, 230),
    Color32::from_rgb(240, 200, 70),
    Color32::from_rgb(230, 90, 80),
    Color32::from_rgb(170, 110, 220),
    Color32::from_rgb(200, 200, 200),
];

/// Where only the field or only the mesh has a surface.
pub(super) const UNCOVERED: Color32 = Color32::from_rgb(40, 255, 210);
