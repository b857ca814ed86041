//! Pictures with no window.

use std::fmt;
use std::path::Path;
use std::time::{Duration, Instant};

use eframe::{egui, egui_wgpu};
use glam::{UVec2, Vec2};

use super::draw::{COLOUR, Canvas, Difference, Gpu, LoadedField, LoadedMeshes, Shot};
use super::options::require;
use super::{Options, View, legend};
use crate::backend::Adapter;
use crate::bake::Baked;
use crate::error::{Result, Warning};
use crate::output::{Writer, marks, named};
use crate::scene::Scene;

/// A pixel's four samples lie on a turned grid, so that no two share a row or a column.
const SAMPLES: [[f32; 2]; 4] = [[-0.125, -0.375], [0.375, -0.125], [0.125, 0.375], [-0.375, 0.125]];
/// Legends are as large as in a window at this size, and scale with the picture.
const LEGEND_SIZE: Vec2 = Vec2::new(640.0, 600.0);

/// Draws a scene's field, and a bake of it, on the best graphics adapter.
pub struct Renderer {
    gpu: Gpu,
    field: LoadedField,
    meshes: Option<LoadedMeshes>,
    writer: Writer,
}

/// What a [`Renderer`] drew.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Picture {
    /// Its width and height.
    pub size: [u32; 2],
    /// In sRGB, row by row from the top left.
    pub pixels: Vec<[u8; 3]>,
    /// How the mesh differs from the field, in every view that shows the mesh.
    pub difference: Option<Difference>,
    /// What may be wrong with the picture.
    pub warnings: Vec<Warning>,
    writer: Writer,
}

impl Renderer {
    /// Starts the adapter, and loads the field. That is enough for [`View::Raymarch`].
    pub fn new(scene: &Scene) -> Result<Self> {
        let gpu = Gpu::open()?;
        Ok(Self { field: LoadedField::new(&gpu, scene, None, false)?, gpu, meshes: None, writer: Writer::new(scene) })
    }

    /// Adds the mesh that the other views show.
    pub fn mesh(self, baked: &Baked) -> Result<Self> {
        let meshes = Some(LoadedMeshes::new(&self.gpu, baked)?);
        Ok(Self { meshes, writer: self.writer.join(&baked.report().writer), ..self })
    }

    /// The device that draws.
    #[must_use]
    pub fn adapter(&self) -> &Adapter {
        &self.gpu.adapter
    }

    /// Draws a picture of this width and height, with four samples a pixel and with its legends.
    pub fn render(&self, options: &Options, size: [u32; 2]) -> Result<Picture> {
        let (gpu, (canvas, shot)) = (&self.gpu, self.prepare(options, size)?);
        let mut legends = Legends::new(gpu, &shot);
        let mut sums = vec![[0_u16; 3]; canvas.picture.size.element_product() as usize];
        let mut out_of_steps = 0;
        for jitter in SAMPLES {
            canvas.draw(gpu, &shot, jitter.into());
            legends.draw(gpu, &canvas);
            out_of_steps = canvas.tally(gpu, &shot)?.out_of_steps.max(out_of_steps);
            for (sum, pixel) in sums.iter_mut().zip(canvas.picture.read::<[u8; 4]>(gpu)?) {
                *sum = std::array::from_fn(|channel| sum[channel] + u16::from(pixel[channel]));
            }
        }
        let pixels = sums.into_iter().map(|sum| sum.map(|sum| ((sum + 2) / 4) as u8)).collect();
        let warning = (out_of_steps > 0).then(|| Warning {
            place: self.field.program.lattice.origin.file(),
            message: format!("{out_of_steps} rays ran out of steps and were drawn as hits: raise the step limit"),
        });
        let difference = (options.view != View::Raymarch).then(|| self.measure(&canvas, &shot)).transpose()?;
        Ok(Picture { size, pixels, difference, warnings: warning.into_iter().collect(), writer: self.writer.clone() })
    }

    /// Draws frames as the window does, and says how long each took, from its first command until the device is done.
    pub fn time(&self, options: &Options, size: [u32; 2], frames: usize) -> Result<Vec<Duration>> {
        let (canvas, shot) = self.prepare(options, size)?;
        let frame = |_| {
            let start = Instant::now();
            canvas.draw(&self.gpu, &shot, Vec2::ZERO);
            self.gpu.wait().map(|()| start.elapsed())
        };
        (0..frames).map(frame).collect()
    }

    fn prepare<'a>(&'a self, options: &'a Options, size: [u32; 2]) -> Result<(Canvas, Shot<'a>)> {
        options.validate()?;
        if options.view != View::Raymarch {
            let levels = self.meshes.as_ref().map_or(0, |meshes| meshes.levels);
            require(levels > 0, "this view shows a mesh, and the renderer was given none")?;
            let cause = format!("there is no level {}: the last is {}", options.level, levels - 1);
            require(options.level < levels, &cause)?;
        }
        Ok((Canvas::new(&self.gpu, size.into())?, Shot::new(&self.field, self.meshes.as_ref(), options, size.into())))
    }

    fn measure(&self, canvas: &Canvas, shot: &Shot<'_>) -> Result<Difference> {
        let shot = Shot { options: &Options { view: View::Diff, ..shot.options.clone() }, ..*shot };
        canvas.draw(&self.gpu, &shot, Vec2::ZERO);
        Ok(canvas.tally(&self.gpu, &shot)?.difference(&shot))
    }
}

impl fmt::Debug for Renderer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Renderer").field("adapter", self.adapter()).finish_non_exhaustive()
    }
}

impl Picture {
    /// Writes the picture as a PNG. If that fails, an existing file stays as it was.
    /// One of the scene's [files](Scene::files) is never replaced.
    pub fn write_png(&self, path: impl AsRef<Path>) -> Result<()> {
        let [width, height] = self.size;
        let is_whole = width as usize * height as usize == self.pixels.len();
        require(is_whole, "the picture's size does not match its pixels")?;
        self.writer
            .replace(path.as_ref(), named, |out| Ok(marks::write_png(out, self.size, self.pixels.as_flattened())?))
    }
}

/// A shot's legends, as egui would paint them in the window.
struct Legends {
    renderer: egui_wgpu::Renderer,
    shapes: Vec<egui::ClippedPrimitive>,
    screen: egui_wgpu::ScreenDescriptor,
}

impl Legends {
    fn new(gpu: &Gpu, shot: &Shot<'_>) -> Self {
        let size = shot.camera.size;
        let pixels_per_point = (size / LEGEND_SIZE).min_element().max(0.75);
        let picture = egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(size.x, size.y) / pixels_per_point);
        let mut input = egui::RawInput { screen_rect: Some(picture), ..Default::default() };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point = Some(pixels_per_point);

        let context = egui::Context::default();
        let mut output = context.run_ui(input, |ui| legend::paint(ui.painter(), picture, shot));
        let mut renderer = egui_wgpu::Renderer::new(&gpu.device, COLOUR, egui_wgpu::RendererOptions::default());
        for (id, changes) in std::mem::take(&mut output.textures_delta.set) {
            changes.iter().for_each(|change| renderer.update_texture(&gpu.device, &gpu.queue, id, change));
        }
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: UVec2::into(size.as_uvec2()), pixels_per_point };
        Self { renderer, shapes: context.tessellate(std::mem::take(&mut output.shapes), pixels_per_point), screen }
    }

    fn draw(&mut self, gpu: &Gpu, canvas: &Canvas) {
        gpu.submit(|encoder| {
            self.renderer.update_buffers(&gpu.device, &gpu.queue, encoder, &self.shapes, &self.screen);
            let color_attachments = &[canvas.picture.attachment(wgpu::LoadOp::Load)];
            let pass =
                encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
            self.renderer.render(&mut pass.forget_lifetime(), &self.shapes, &self.screen);
        });
    }
}
