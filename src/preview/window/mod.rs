//! The window.
//!
//! Each frame, widgets edit the document. The field and the mesh follow it from other threads, and the picture follows them.

mod bakery;
mod clock;
mod commands;
mod course;
mod display;
mod editing;
mod files;
mod gizmo;
mod inspector;
mod lens;
mod loader;
mod navigate;
mod outliner;
mod overlay;
mod palette;
mod pick;
mod prompt;
mod rehearsal;
mod screen;
mod selection;
mod status;
mod task;
#[cfg(test)]
mod tests;
mod toolbar;
mod tools;
mod trickle;
mod viewport;
mod weather;

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use eframe::egui::{self, CentralPanel, Context, Panel, RawInput, Ui, ViewportCommand};
use eframe::egui_wgpu::{RenderState, RendererOptions, WgpuConfiguration, WgpuSetupCreateNew};

use self::bakery::Bakery;
use self::clock::Clock;
use self::files::{Files, Then};
use self::gizmo::Gizmo;
use self::inspector::Tab;
use self::lens::Lens;
use self::loader::Loader;
use self::navigate::Navigator;
use self::outliner::Outliner;
use self::palette::Palette;
use self::prompt::{Errand, Reply};
pub use self::rehearsal::{DragTimes, time_drag};
use self::screen::Screen;
use self::selection::Selection;
use self::tools::{Brush, Tool};
use self::trickle::Trickle;
use self::weather::Forecast;
use super::Options;
use super::document::{Document, Journal};
use super::draw::{Gpu, Relief};
use crate::backend;
use crate::bake::Baker;
use crate::error::{Error, Result, panic_message};

/// Opens a window that shows and edits a scene file, and returns when it is closed.
///
/// Call it from the main thread. The options are where the window starts.
pub fn open(scene: impl AsRef<Path>, baker: &Baker, options: &Options) -> Result<()> {
    run(Some(scene.as_ref()), baker, options, None)
}

/// Like [`open`], but starts at this time, in seconds, instead of the scene's.
pub fn open_at(scene: impl AsRef<Path>, baker: &Baker, options: &Options, time: f32) -> Result<()> {
    run(Some(scene.as_ref()), baker, options, Some(time))
}

/// Like [`open`], but starts with an empty scene that has no file yet.
pub fn open_new(baker: &Baker, options: &Options) -> Result<()> {
    run(None, baker, options, None)
}

fn run(scene: Option<&Path>, baker: &Baker, options: &Options, time: Option<f32>) -> Result<()> {
    options.validate()?;
    let document = scene.map_or_else(|| Ok(Document::new()), Document::load)?;
    backend::adapters().first().ok_or(Error::NoAdapter)?;
    let window = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default().with_inner_size([1400.0, 850.0]).with_min_inner_size([800.0, 400.0]),
        wgpu_options: device_configuration(),
        ..Default::default()
    };
    let has_opened = std::cell::Cell::new(false);
    let start: eframe::AppCreator<'_> = Box::new(|creation| {
        let state = creation.wgpu_render_state.clone().ok_or(Error::NoAdapter)?;
        // On a slow adapter, a button may be down for a frame that takes longer than a click is meant to.
        creation.egui_ctx.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        let journal = Journal::new(Journal::usual_folder());
        has_opened.set(true);
        Ok(Box::new(Preview::new(state, document, journal, baker.clone(), options.clone(), time)?))
    });
    // The window system's bindings panic where one of its libraries is missing, and the interface when its device is lost.
    match panic::catch_unwind(AssertUnwindSafe(|| eframe::run_native("dunebake", window, start))) {
        Ok(Ok(())) => Ok(()),
        Ok(Err(eframe::Error::AppCreation(error))) => Err(error.downcast().map_or_else(Error::device, |error| *error)),
        Ok(Err(error)) => {
            let cause = error.to_string();
            Err(Error::NoDisplay { cause: cause.rsplit(": ").next().unwrap_or(&cause).trim_end_matches('.').into() })
        }
        Err(panic) if has_opened.get() => Err(Error::device(format_args!(
            "{}\nYour edits are kept, and the next start offers them back",
            panic_message(&*panic).trim()
        ))),
        Err(_) => Err(Error::NoDisplay { cause: "it failed with the message above".into() }),
    }
}

fn device_configuration() -> WgpuConfiguration {
    let setup =
        WgpuSetupCreateNew { device_descriptor: Arc::new(Gpu::wanted), ..WgpuSetupCreateNew::without_display_handle() };
    let setup = WgpuSetupCreateNew { instance_descriptor: backend::instance_options(), ..setup };
    WgpuConfiguration { wgpu_setup: setup.into(), ..Default::default() }
}

/// For an interface that has no window.
fn unseen_device() -> Result<RenderState> {
    let configuration = device_configuration();
    let instance = pollster::block_on(configuration.wgpu_setup.new_instance());
    pollster::block_on(RenderState::create(&configuration, &instance, None, RendererOptions::default()))
        .map_err(Error::device)
}

struct Preview {
    files: Files,
    loader: Loader,
    bakery: Bakery,
    /// Where the user has chosen to export to.
    export_path: Option<PathBuf>,
    screen: Screen,
    draw_error: Option<Error>,
    /// Why the last command was not carried out.
    refusal: Option<String>,
    options: Options,
    /// As of the last frame.
    lens: Option<Lens>,
    navigator: Navigator,
    selection: Selection,
    /// The ground under the last path that was selected and has no heights.
    relief: Option<Relief>,
    tool: Tool,
    gizmo: Gizmo,
    brush: Brush,
    outliner: Outliner,
    tab: Tab,
    palette: Option<Palette>,
    clock: Clock,
    forecast: Forecast,
    trickle: Trickle,
    title: String,
}

impl Preview {
    fn new(
        state: RenderState,
        mut document: Document,
        journal: Journal,
        baker: Baker,
        options: Options,
        time: Option<f32>,
    ) -> Result<Self> {
        let (screen, clock) = (Screen::new(state), Clock::new(time));
        let moment = clock.moment(document.draft());
        let loader = Loader::new(&screen.gpu, moment.clone())?;
        Ok(Self {
            brush: Brush::new(loader.loaded.field.program.lattice.voxel),
            loader,
            bakery: Bakery::new(baker, moment),
            export_path: None,
            clock,
            forecast: Forecast::default(),
            files: Files::new(document, journal),
            screen,
            draw_error: None,
            refusal: None,
            options,
            lens: None,
            navigator: Navigator::new(),
            selection: Selection::default(),
            relief: None,
            tool: Tool::Select,
            gizmo: Gizmo::new(),
            outliner: Outliner::default(),
            tab: Tab::Shape,
            palette: None,
            trickle: Trickle::default(),
            title: String::new(),
        })
    }

    /// All that goes on while the window is hidden, too.
    fn update(&mut self, context: &Context) {
        let faulty = self.loader.error.as_ref().and_then(Error::file);
        self.files.update(context, self.loader.loaded.scene.files().into_iter().chain(faulty));
        if std::mem::take(&mut self.files.is_replaced) {
            (self.selection, self.outliner, self.export_path, self.bakery.batch) = Default::default();
            self.tool = Tool::Select;
            self.catch_up(context);
            self.frame_all();
        }
        self.follow(context);
    }

    fn follow(&mut self, context: &Context) {
        let (is_held, document) = (self.is_held(context), &mut self.files.document);
        let moment = self.clock.moment(document.draft());
        self.loader.follow(context, &self.screen.gpu, &moment, is_held);
        self.bakery.follow(context, &self.screen.gpu, &moment, &self.options.export, &self.loader);
        let mark = if document.is_saved() { "" } else { "* " };
        let title = format!(
            "{mark}{} - dunebake",
            document.path().and_then(Path::file_name).unwrap_or("untitled".as_ref()).display()
        );
        if title != self.title {
            self.title.clone_from(&title);
            context.send_viewport_cmd(ViewportCommand::Title(title));
            context.request_repaint();
        }
    }

    fn catch_up(&mut self, context: &Context) {
        self.loader.catch_up(context, &self.screen.gpu, &self.clock.moment(self.files.document.draft()));
    }

    fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        self.run_pressed(&context);
        self.selection.mend(&self.files.document);
        Panel::top("menus").show(ui, |ui| ui.horizontal_wrapped(|ui| self.menu_bar(ui)));
        Panel::bottom("status").show(ui, |ui| ui.horizontal(|ui| self.status(ui)));
        Panel::left("outliner").default_size(200.0).min_size(140.0).show(ui, |ui| self.outliner(ui));
        Panel::right("inspector").default_size(340.0).min_size(340.0).show(ui, |ui| self.inspector(ui));
        Panel::top("tools").show(ui, |ui| ui.horizontal_wrapped(|ui| self.tool_bar(ui)));
        CentralPanel::no_frame().show(ui, |ui| self.viewport(ui));
        self.show_errors(&context);
        // The key that answers one of these must not reach the one that it opens.
        self.files.ask(&context);
        self.show_prompt(&context);
        self.show_palette(&context);

        if !self.is_held(&context) && self.files.document.end_step() {
            self.after_step();
        }
        self.follow(&context);
    }

    /// Whether an edit may be under way.
    fn is_held(&self, context: &Context) -> bool {
        self.gizmo.is_grabbed() || context.input(|input| input.pointer.any_down())
    }

    fn after_step(&mut self) {
        (self.refusal, self.files.save_error) = (None, None);
        self.files.keep_journal();
    }

    fn show_prompt(&mut self, context: &Context) {
        match self.files.prompt.take().map(|prompt| prompt.show(context)) {
            Some(Reply::Pending(prompt)) => self.files.prompt = Some(prompt),
            Some(Reply::Given(Errand::Open, path)) => self.files.leave(context, Then::Open(path)),
            Some(Reply::Given(Errand::Save(then), path)) => self.files.save_as(context, path, then),
            Some(Reply::Given(Errand::Export, path)) => {
                self.export_path = Some(path);
                self.export();
            }
            Some(Reply::Given(Errand::Key(route), path)) => {
                let name = self.files.document.name_of(&path);
                self.files.document.source.set(&route, name);
            }
            Some(Reply::Given(Errand::Add(template, spot), path)) => self.add(template, Some(path), spot),
            Some(Reply::Cancelled) | None => {}
        }
    }
}

impl eframe::App for Preview {
    fn raw_input_hook(&mut self, context: &Context, input: &mut RawInput) {
        self.trickle.meter(context, &mut input.events);
    }

    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        self.update(context);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
