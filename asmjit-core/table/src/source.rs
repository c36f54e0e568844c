//! The text of a table.

/// A file under `rows`.
#[derive(Clone, Copy)]
pub struct File {
    pub name: &'static str,
    pub text: &'static str,
}

/// The `File` of this name in an instruction set's folder.
macro_rules! file_of_rows {
    ($folder:literal, $name:literal) => {
        $crate::source::File {
            name: concat!($folder, "/", $name, ".txt"),
            text: include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/rows/",
                $folder,
                "/",
                $name,
                ".txt"
            )),
        }
    };
}
pub(crate) use file_of_rows;

/// The error says what is wrong with a line.
pub type Result<T> = std::result::Result<T, String>;

/// A line that is neither blank nor a comment.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    file: &'static str,
    number: usize,
    pub text: &'static str,
}

impl Line {
    /// Fails the build, naming this line.
    pub fn refuse(&self, problem: &str) -> ! {
        let Self { file, number, text } = self;
        panic!("rows/{file}:{number}: {problem}\n    {text}")
    }
}

impl File {
    pub fn lines(self) -> impl Iterator<Item = Line> {
        let file = self.name;
        self.text
            .lines()
            .zip(1..)
            .filter_map(move |(text, number)| {
                let text = text.trim();
                (!text.is_empty() && !text.starts_with('#')).then_some(Line { file, number, text })
            })
    }
}
