//! The textual part of the notation: choices in brackets, and named lists.

use crate::source::Result;

/// For each shape of bracket, and for lists: the choice made, and out of how many.
#[derive(Clone, Copy, Debug, Default)]
pub struct Choices([Option<(usize, usize)>; 4]);

/// What a list's name stands for.
#[derive(Clone, Copy)]
enum Part {
    Word,
    Value,
}

/// The named lists.
#[derive(Default)]
pub struct Lists(Vec<List>);

struct List {
    /// With its `$`.
    name: &'static str,
    words: Vec<&'static str>,
    values: Vec<&'static str>,
}

impl Lists {
    pub fn is_definition(line: &str) -> bool {
        line.starts_with('$') && !line.contains('|')
    }

    /// Adds the entries of `$name = word:value ..` to that list.
    pub fn define(&mut self, line: &'static str) -> Result<()> {
        let (name, entries) = line.split_once(" = ").ok_or("a list needs ` = `")?;
        let name = name.trim_end();
        if self.0.iter().any(|list| list.name == name) {
            return Err(format!("`{name}` is defined twice"));
        }
        let entries = entries.split_whitespace().map(|e| e.split_once(':'));
        let (words, values) = entries.collect::<Option<_>>().ok_or("an entry needs `:`")?;
        self.0.push(List {
            name,
            words,
            values,
        });
        Ok(())
    }

    /// The mnemonics of a row, each with the choices that spell it.
    pub fn names(&self, row: &str) -> Result<Vec<(String, Choices)>> {
        let (column, _) = row.split_once('|').ok_or("a row has columns")?;
        let mut names = Vec::new();
        for (text, choices) in self.expand(column.trim_end(), Part::Word, Choices::default())? {
            for name in text.split_ascii_whitespace() {
                if !name
                    .bytes()
                    .all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_'))
                {
                    return Err(format!("bad mnemonic `{name}`"));
                }
                names.push((name.to_owned(), choices));
            }
        }
        Ok(names)
    }

    /// Each text that the other columns of a row stand for, given the choices of one of its `names`.
    pub fn columns(&self, row: &str, choices: Choices) -> Result<impl Iterator<Item = String>> {
        let (_, columns) = row.split_once('|').ok_or("a row has columns")?;
        let texts = self.expand(columns, Part::Value, choices)?;
        Ok(texts.into_iter().map(|(text, _)| text))
    }

    /// Every text that `text` stands for, given the choices already made.
    fn expand(&self, text: &str, part: Part, made: Choices) -> Result<Vec<(String, Choices)>> {
        let Some((start, axis)) = first_choice(text) else {
            return Ok(vec![(text.to_owned(), made)]);
        };
        let (before, rest) = text.split_at(start);
        let (options, after) = if rest.starts_with('$') {
            self.entries(rest, part)?
        } else {
            bracketed(rest)?
        };
        let picks = match made.0[axis] {
            None => 0..options.len(),
            Some((pick, count)) if count == options.len() => pick..pick + 1,
            Some((_, count)) => return Err(format!("{} choices after {count}", options.len())),
        };
        let mut texts = Vec::new();
        for pick in picks {
            let mut made = made;
            made.0[axis] = Some((pick, options.len()));
            texts.append(&mut self.expand(&[before, options[pick], after].concat(), part, made)?);
        }
        Ok(texts)
    }

    /// The entries of the list that `text` starts with, and the text after its name.
    fn entries<'a>(&self, text: &'a str, part: Part) -> Result<(Vec<&'a str>, &'a str)> {
        let lists = self.0.iter().filter(|list| text.starts_with(list.name));
        let list = lists
            .max_by_key(|list| list.name.len())
            .ok_or("unknown list")?;
        let entries = match part {
            Part::Word => &list.words,
            Part::Value => &list.values,
        };
        Ok((entries.clone(), &text[list.name.len()..]))
    }
}

/// Where the first choice starts, and its place in `Choices`.
fn first_choice(text: &str) -> Option<(usize, usize)> {
    // An index loop, since this runs unoptimised over every row.
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        match bytes[at] {
            b'{' => return Some((at, 0)),
            b'<' => return Some((at, 1)),
            b'[' => return Some((at, 2)),
            b'$' => return Some((at, 3)),
            _ => at += 1,
        }
    }
    None
}

/// The choices in the brackets that `text` starts with, and the text after them.
fn bracketed(text: &str) -> Result<(Vec<&str>, &str)> {
    let mut closers = Vec::new();
    let mut options = Vec::new();
    let mut start = 1;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' => closers.push(b'}'),
            b'<' => closers.push(b'>'),
            b'[' => closers.push(b']'),
            b',' if closers.len() == 1 => {
                options.push(&text[start..at]);
                start = at + 1;
            }
            b'}' | b'>' | b']' if closers.last() == Some(&byte) => {
                closers.pop();
                if closers.is_empty() {
                    options.push(&text[start..at]);
                    return Ok((options, &text[at + 1..]));
                }
            }
            _ => {}
        }
    }
    Err("a bracket is not closed".into())
}
