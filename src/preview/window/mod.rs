//! The window.
//!
//! Each frame, widgets edit a copy of the current draft, which then joins the history. The field and
//! the mesh follow the history from other threads, and the picture follows them.

mod bakery;
mod clock;
mod display;
mod files;
mod gizmo;
mod inspector;
mod lens;
mod loader;
mod navigate;
mod roller;
mod screen;
mod selection;
mod slots;
mod spheres;
mod status;
mod task;
#[cfg(test)]
mod tests;
mod toolbar;
mod viewport;
mod watch;
mod weather;

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Arc;

use eframe::egui::{self, CentralPanel, Context, Panel, ScrollArea, Ui, ViewportCommand};
use eframe::egui_wgpu::{RenderState, WgpuConfiguration, WgpuSetupCreateNew};

use self::bakery::Bakery;
use self::clock::Clock;
use self::files::Files;
use self::gizmo::Gizmo;
use self::lens::Lens;
use self::loader::Loader;
use self::navigate::Navigator;
use self::roller::Roller;
use self::screen::Screen;
use self::selection::Selection;
use self::weather::Forecast;
use super::Options;
use super::document::{Document, Draft};
use super::draw::Gpu;
use crate::backend;
use crate::bake::Baker;
use crate::error::{Error, Result};

/// Opens a window that shows and edits a scene file, and returns when it is closed.
///
/// Call it from the main thread. The options are where the window starts.
pub fn open(scene: impl AsRef<Path>, baker: &Baker, options: &Options) -> Result<()> {
    run(scene.as_ref(), baker, options, None)
}

/// Like [`open`], but starts at this time, in seconds, instead of the scene's.
pub fn open_at(scene: impl AsRef<Path>, baker: &Baker, options: &Options, time: f32) -> Result<()> {
    run(scene.as_ref(), baker, options, Some(time))
}

fn run(scene: &Path, baker: &Baker, options: &Options, time: Option<f32>) -> Result<()> {
    options.validate()?;
    let document = Document::load(scene)?;
    backend::adapters().first().ok_or(Error::NoAdapter)?;
    let window = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default().with_inner_size([1400.0, 850.0]).with_min_inner_size([800.0, 400.0]),
        wgpu_options: WgpuConfiguration { wgpu_setup: device_setup().into(), ..Default::default() },
        ..Default::default()
    };
    let start: eframe::AppCreator<'_> = Box::new(|creation| {
        let state = creation.wgpu_render_state.clone().ok_or(Error::NoAdapter)?;
        Ok(Box::new(Preview::new(state, document, baker.clone(), options.clone(), time)?))
    });
    // The window system's bindings panic where one of its libraries is missing.
    match panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native("dunebake", window, start))) {
        Ok(Ok(())) => Ok(()),
        Ok(Err(eframe::Error::AppCreation(error))) => Err(error.downcast().map_or_else(Error::device, |error| *error)),
        Ok(Err(error)) => {
            let cause = error.to_string();
            Err(Error::NoDisplay { cause: cause.rsplit(": ").next().unwrap_or(&cause).trim_end_matches('.').into() })
        }
        Err(_) => Err(Error::NoDisplay { cause: "it failed with the message above".into() }),
    }
}

fn device_setup() -> WgpuSetupCreateNew {
    WgpuSetupCreateNew { device_descriptor: Arc::new(Gpu::wanted), ..WgpuSetupCreateNew::without_display_handle() }
}

struct Preview {
    files: Files,
    loader: Loader,
    bakery: Bakery,
    screen: Screen,
    draw_error: Option<Error>,
    options: Options,
    /// As of the last frame.
    lens: Option<Lens>,
    navigator: Navigator,
    selection: Option<Selection>,
    gizmo: Gizmo,
    roller: Roller,
    clock: Clock,
    forecast: Forecast,
    title: String,
}

impl Preview {
    fn new(state: RenderState, document: Document, baker: Baker, options: Options, time: Option<f32>) -> Result<Self> {
        let (screen, mut clock) = (Screen::new(state), Clock::new(document.history.current(), time));
        let moment = clock.moment(document.history.current());
        let loader = Loader::new(&screen.gpu, moment)?;
        Ok(Self {
            roller: Roller::new(loader.field.program.lattice.voxel),
            loader,
            bakery: Bakery::new(baker, moment),
            clock,
            forecast: Forecast::default(),
            files: Files::new(document),
            screen,
            draw_error: None,
            options,
            lens: None,
            navigator: Navigator::new(),
            selection: None,
            gizmo: Gizmo::default(),
            title: String::new(),
        })
    }

    /// All that goes on while the window is hidden, too.
    fn update(&mut self, context: &Context) {
        self.files.update(context);
        self.follow(context);
    }

    fn follow(&mut self, context: &Context) {
        let Document { path, history, .. } = &self.files.document;
        let moment = self.clock.moment(history.current());
        self.loader.follow(context, &self.screen.gpu, moment);
        self.bakery.follow(context, &self.screen.gpu, moment, &self.options.export);
        let mark = if history.is_saved() { "" } else { "* " };
        let title = format!("{mark}{} - dunebake", path.file_name().unwrap_or_default().display());
        if title != self.title {
            self.title.clone_from(&title);
            context.send_viewport_cmd(ViewportCommand::Title(title));
            context.request_repaint();
        }
    }

    fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        Panel::top("toolbar").show(ui, |ui| ui.horizontal_wrapped(|ui| self.toolbar(ui)));
        self.follow(&context);
        Panel::bottom("status").show(ui, |ui| ui.horizontal(|ui| self.status(ui)));

        let mut draft = Draft::clone(self.files.document.history.current());
        self.selection = self.selection.take().and_then(|selection| selection.within(&draft));
        let mut is_edited = self.sphere_keys(&context, &mut draft);
        let lattice = &self.loader.field.program.lattice;
        Panel::left("inspector").default_size(300.0).min_size(300.0).show(ui, |ui| {
            is_edited |= scrolled(ui, |ui| inspector::show(ui, &mut draft, &mut self.selection, lattice));
        });
        Panel::right("display").default_size(250.0).show(ui, |ui| {
            scrolled(ui, |ui| display::show(ui, &mut self.options, lattice));
        });
        is_edited |= CentralPanel::no_frame().show(ui, |ui| self.viewport(ui, &mut draft)).inner;
        self.show_errors(&context);

        let history = &mut self.files.document.history;
        if is_edited {
            history.edit(draft);
            self.files.save_error = None;
        }
        if !context.input(|input| input.pointer.any_down()) {
            history.end_step();
        }
        self.files.ask(&context);
        self.follow(&context);
    }
}

fn scrolled<T>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ScrollArea::both().auto_shrink(false).show(ui, contents).inner
}

impl eframe::App for Preview {
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        self.update(context);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
