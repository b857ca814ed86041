//! What can go wrong, and what a bake warns about.

use std::fmt;
use std::path::{Path, PathBuf};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Where something was written. Both parts are absent for a scene that was built in Rust.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The scene, sphere list or shader.
    pub file: Option<PathBuf>,
    /// Counted from one.
    pub line: Option<usize>,
}

impl Place {
    pub(crate) fn new(file: Option<&Path>, line: Option<usize>) -> Self {
        Self { file: file.map(Path::to_owned), line }
    }

    pub(crate) fn invalid(self, cause: impl Into<String>) -> Error {
        Error::Invalid { place: self, cause: cause.into() }
    }

    pub(crate) fn too_large(self, cause: impl Into<String>) -> Error {
        Error::TooLarge { place: self, cause: cause.into() }
    }

    /// What opens a message about this place.
    fn prefix(&self) -> String {
        match (&self.file, self.line) {
            (None, None) => String::new(),
            _ => format!("{self}: "),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}:{line}", file.display()),
            (Some(file), None) => write!(f, "{}", file.display()),
            (None, Some(line)) => write!(f, "line {line}"),
            (None, None) => Ok(()),
        }
    }
}

/// Why a scene could not be loaded, baked or written.
///
/// `Debug` prints the message too, so an error that `main` returns reads well.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The scene, or a file that it names, says something that cannot be baked.
    #[error("{}{cause}", place.prefix())]
    #[non_exhaustive]
    Invalid {
        /// Where it says so.
        place: Place,
        /// What is wrong.
        cause: String,
    },
    /// The job or its output is past a stated limit.
    #[error("{}{cause}", place.prefix())]
    #[non_exhaustive]
    TooLarge {
        /// What asked for it.
        place: Place,
        /// Which limit, and how to get under it.
        cause: String,
    },
    /// A file could not be read.
    #[error("{}cannot read {}: {source}", place.prefix(), path.display())]
    #[non_exhaustive]
    Read {
        /// Where the file is named.
        place: Place,
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
    /// A file could not be written. What was there before is untouched.
    #[error("cannot write {}: {source}", path.display())]
    #[non_exhaustive]
    Write {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        source: std::io::Error,
    },
    /// A `code` shape or a closure returned NaN.
    #[error("{}{shape} is NaN at {position:?}", place.prefix())]
    #[non_exhaustive]
    NotANumber {
        /// Where the shape is defined.
        place: Place,
        /// The shape, as messages name it.
        shape: String,
        /// The sample, in world space.
        position: [f32; 3],
    },
    /// A [closure](crate::Shape::from_fn) panicked.
    #[error("{shape} panicked: {message}")]
    #[non_exhaustive]
    Panicked {
        /// The shape, as messages name it.
        shape: String,
        /// What the panic said.
        message: String,
    },
    /// The field has one sign at every lattice point.
    #[error(
        "{}the scene has no surface within its bounds: it is all air or all solid, or thinner than a quarter voxel",
        place.prefix()
    )]
    #[non_exhaustive]
    NoSurface {
        /// The scene.
        place: Place,
    },
    /// The chosen backend needs a graphics adapter, and there is none.
    #[error("no GPU adapter found: install a Vulkan, Metal or DirectX 12 driver (on Debian, mesa-vulkan-drivers)")]
    NoAdapter,
    /// The device failed, was lost, or gave answers that cannot be right.
    #[error("the device failed: {cause}")]
    #[non_exhaustive]
    Device {
        /// What was seen.
        cause: String,
    },
    /// The worker threads could not be started.
    #[error("cannot start worker threads: {cause}")]
    #[non_exhaustive]
    Threads {
        /// The system's reason.
        cause: String,
    },
    /// The preview's window could not be opened.
    #[error(
        "cannot open a window: {cause}\nIt needs a desktop (on Linux, X11 or XWayland, with Debian's libxkbcommon-x11-0, \
         libx11-xcb1, libxcursor1 and libxi6). `dunebake render` draws the same views without one"
    )]
    #[non_exhaustive]
    NoDisplay {
        /// The system's reason.
        cause: String,
    },
    /// The cancel callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

pub(crate) fn panic_message(panic: &(dyn std::any::Any + Send)) -> String {
    let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
    text.unwrap_or("it gave no reason").to_owned()
}

impl Error {
    /// The file whose repair would get a scene further.
    #[must_use]
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Read { path, .. } => Some(path),
            Self::Invalid { place, .. } | Self::TooLarge { place, .. } => place.file.as_deref(),
            _ => None,
        }
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |source| Self::Read { place: Place::default(), path: path.to_owned(), source }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        |source| Self::Write { path: path.to_owned(), source }
    }

    pub(crate) fn device(cause: impl fmt::Display) -> Self {
        Self::Device { cause: cause.to_string() }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Something that did not stop the bake, but that its author should know.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about.
    pub place: Place,
    /// What was seen, and what would help.
    pub message: String,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.place.prefix(), self.message)
    }
}

/// As its text.
impl serde::Serialize for Warning {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
