//! An input as lines of tokens, which gives the same bytes back.

#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub line: usize,
    pub token: usize,
}

#[derive(Clone)]
pub struct Text {
    pub lines: Vec<Vec<Vec<u8>>>,
}

impl Text {
    pub fn parse(input: &[u8]) -> Self {
        let input = input.strip_suffix(b"\n").unwrap_or(input);
        let tokens = |line: &[u8]| line.split(|&byte| byte == b' ').map(<[u8]>::to_vec).collect();
        Self { lines: input.split(|&byte| byte == b'\n').map(tokens).collect() }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for tokens in &self.lines {
            bytes.extend(tokens.join(&b' '));
            bytes.push(b'\n');
        }
        bytes
    }

    pub fn places(&self) -> impl Iterator<Item = Place> {
        let lines = self.lines.iter().enumerate();
        lines.flat_map(|(line, tokens)| (0..tokens.len()).map(move |token| Place { line, token }))
    }

    /// The integer at a place. A token such as `0110` is a string, and no number.
    pub fn number(&self, place: Place) -> Option<i128> {
        let token = str::from_utf8(self.lines.get(place.line)?.get(place.token)?).ok()?;
        // Leaves room for the arithmetic of shrinking.
        let number =
            token.parse::<i128>().ok().filter(|number| number.unsigned_abs() >> 120 == 0)?;
        (number.to_string() == token).then_some(number)
    }

    pub fn set(&mut self, place: Place, number: i128) {
        self.lines[place.line][place.token] = number.to_string().into_bytes();
    }
}
