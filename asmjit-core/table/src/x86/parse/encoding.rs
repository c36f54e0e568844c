//! The encoding column.

use crate::source::Result;
use crate::x86::form::{Encoding, Field, Scheme};

/// An encoding, before a scheme and the sizes are chosen.
pub struct Template<'a> {
    pub encoding: Encoding,
    pub variants: Vec<Variant>,
    /// W is set in the EVEX forms alone.
    pub evex_w: bool,
    pub layout: Layout<'a>,
}

/// One scheme at one vector length.
#[derive(Clone, Copy, Default)]
pub struct Variant {
    pub scheme: Scheme,
    /// Which of the row's schemes it is.
    pub position: usize,
    pub length: u8,
    /// Whether the length field gives the width of the vectors.
    pub is_vector: bool,
}

/// Where the operands go that do not say so themselves.
#[derive(Clone, Copy)]
pub enum Layout<'a> {
    /// There are none.
    Empty,
    /// One goes to `rm`, and the others to these fields, in order.
    AroundRm(&'static [Field]),
    /// A letter names each one's field.
    Spelled(&'a str),
}

impl<'a> Template<'a> {
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut template = Self {
            encoding: Encoding::default(),
            variants: Vec::new(),
            evex_w: false,
            layout: Layout::Empty,
        };
        let mut words = text.split_ascii_whitespace().peekable();
        while let Some(word) = words.next_if(|word| word.contains('.')) {
            template.add_scheme(word).ok_or_else(|| bad(word))?;
        }
        if template.variants.is_empty() {
            template.variants.push(Variant::default());
        }

        let mut take = |options: &[&str]| {
            let found = options.iter().position(|o| Some(o) == words.peek())?;
            words.next();
            Some(found)
        };
        let encoding = &mut template.encoding;
        encoding.wait = take(&["wait"]).is_some();
        encoding.operand_size_16 = take(&["o16"]).is_some();
        encoding.address_size = take(&["a16", "a32", "a64"]).map_or(0, |i| 16 << i);
        encoding.prefix = take(&["NP", "66", "F2", "F3"]).map_or(0, |i| [0, 0x66, 0xF2, 0xF3][i]);
        let maps = [
            "0F", "0F38", "0F3A", "M4", "M5", "M6", "M7", "M8", "M9", "M10",
        ];
        encoding.map = take(&maps).map_or(0, |i| i as u8 + 1);
        encoding.w = take(&["W0", "W1"]) == Some(1);
        template.evex_w = take(&["eW0", "eW1"]) == Some(1);

        let opcode = words.next().ok_or("no opcode")?;
        if opcode.ends_with("+r") {
            template.layout = Layout::Spelled("o");
        }
        encoding.opcode = byte(opcode.trim_end_matches("+r"))?;
        if let Some(word) = words.next_if(|word| !word.starts_with(['=', 'N'])) {
            (encoding.modrm, template.layout) = modrm(word)?;
        }
        if let Some(word) = words.next_if(|word| word.starts_with('=')) {
            encoding.suffix = Some(byte(&word[1..])?);
        }
        if let Some(word) = words.next_if(|word| word.starts_with('N')) {
            encoding.disp8_scale = word[1..].parse().map_err(|_| bad(word))?;
        }
        words.next().map_or(Ok(template), |word| Err(bad(word)))
    }

    fn add_scheme(&mut self, word: &str) -> Option<()> {
        let (scheme, lengths) = word.split_once('.').filter(|(_, l)| !l.is_empty())?;
        let scheme = match scheme {
            "vex" => Scheme::Vex,
            "xop" => Scheme::Xop,
            "evex" => Scheme::Evex,
            _ => return None,
        };
        let position = self.variants.last().map_or(0, |last| last.position + 1);
        for letter in lengths.chars() {
            let (length, is_vector) = match letter {
                '0' => (0, false),
                '1' => (1, false),
                'x' => (0, true),
                'y' => (1, true),
                'z' if scheme == Scheme::Evex => (2, true),
                _ => return None,
            };
            self.variants.push(Variant {
                scheme,
                position,
                length,
                is_vector,
            });
        }
        Some(())
    }
}

impl Layout<'_> {
    /// The fields of `count` operands, of which the one at `memory` can be memory.
    pub fn fields(self, count: usize, memory: Option<usize>) -> Result<Vec<Field>> {
        let fields = match self {
            Self::Empty => Vec::new(),
            Self::AroundRm(others) => {
                let last = count.checked_sub(1).ok_or("ModRM has no operand")?;
                let mut fields = others.get(..last).ok_or("too many operands")?.to_vec();
                fields.insert(memory.unwrap_or(last), Field::Rm);
                fields
            }
            Self::Spelled(letters) => letters.chars().map(field).collect::<Result<_>>()?,
        };
        if fields.len() != count {
            return Err(format!("{} fields for {count} operands", fields.len()));
        }
        if memory.is_some_and(|memory| fields[memory] != Field::Rm) {
            return Err("memory must go to `rm`".into());
        }
        Ok(fields)
    }
}

fn field(letter: char) -> Result<Field> {
    Ok(match letter {
        'r' => Field::Reg,
        'm' => Field::Rm,
        'b' => Field::RegAndRm,
        'v' => Field::Vvvv,
        'l' => Field::Is4,
        'o' => Field::Opcode,
        _ => return Err(format!("no field is called `{letter}`")),
    })
}

/// The fixed bits of ModRM, and where the operands go.
fn modrm(word: &str) -> Result<(Option<u8>, Layout<'_>)> {
    const FIELDS: &[Field] = &[Field::Reg, Field::Vvvv, Field::Is4];
    Ok(match word.as_bytes() {
        b"/r" => (None, Layout::AroundRm(FIELDS)),
        b"/r0" => (Some(0xC0), Layout::Spelled("r")),
        [b'/', digit @ b'0'..=b'7'] => (Some((digit - b'0') << 3), Layout::AroundRm(&FIELDS[1..])),
        [b'/', ..] => (None, Layout::Spelled(&word[1..])),
        [.., b'+', b'i'] => (Some(byte(&word[..word.len() - 2])?), Layout::Spelled("m")),
        _ => (Some(byte(word)?), Layout::Empty),
    })
}

/// A sum of hexadecimal terms.
fn byte(word: &str) -> Result<u8> {
    let add = |sum: u8, term| sum.checked_add(u8::from_str_radix(term, 16).ok()?);
    word.split('+').try_fold(0, add).ok_or_else(|| bad(word))
}

fn bad(word: &str) -> String {
    format!("`{word}` is out of place in the encoding")
}
