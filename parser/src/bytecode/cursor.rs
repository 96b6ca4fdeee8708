//! The numbers, lists and blobs that bytecode is made of.

/// The error says what was being read, and what is wrong with it.
pub(super) type Result<T> = std::result::Result<T, String>;

const PADDING: u8 = 0xCB;

/// What is left to read of a part of the file.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    /// From the start of the file, which is what alignments count from.
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        Self { rest: file, offset: 0 }
    }

    pub fn rest(self) -> &'a [u8] {
        self.rest
    }

    pub fn is_empty(self) -> bool {
        self.rest.is_empty()
    }

    /// Reads with `read`, which must leave nothing.
    pub fn whole<T>(mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let found = read(&mut self)?;
        match self.rest.len() {
            0 => Ok(found),
            left => Err(format!("{left} bytes are left over at offset {}", self.offset)),
        }
    }

    pub fn take(&mut self, size: usize) -> Result<Self> {
        let Self { rest, offset } = *self;
        let (taken, rest) = rest.split_at_checked(size).ok_or_else(|| self.too_short(size))?;
        *self = Self { rest, offset: offset + size };
        Ok(Self { rest: taken, offset })
    }

    fn too_short(self, size: usize) -> String {
        let (offset, left) = (self.offset, self.rest.len());
        format!(
            "it needs {size} bytes at offset {offset}, but has {left}, so the file is truncated or corrupt"
        )
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?.rest[0])
    }

    /// The zeros at the low end of the first byte count the bytes that follow it.
    pub fn number(&mut self) -> Result<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let high = self.take(more as usize)?.rest.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
        Ok(if first == 0 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    /// In zigzag form, with the sign in the lowest bit.
    pub fn signed(&mut self) -> Result<i64> {
        self.number().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// A number that is yet to be held to the size of something.
    pub fn index(&mut self) -> Result<usize> {
        self.number().map(|number| usize::try_from(number).unwrap_or(usize::MAX))
    }

    /// `index|flag`
    pub fn flagged(&mut self) -> Result<(usize, bool)> {
        self.index().map(|both| (both >> 1, both & 1 == 1))
    }

    /// `list<item>`
    pub fn list<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.index()?;
        self.repeat(count, item)
    }

    /// Each item takes at least a byte, which bounds the count.
    pub fn repeat<T>(
        &mut self,
        count: usize,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        if count > self.rest.len() {
            return Err(self.too_short(count));
        }
        (0..count).map(|_| item(self)).collect()
    }

    /// `size byte*`
    pub fn sized(&mut self) -> Result<Self> {
        let size = self.index()?;
        self.take(size)
    }

    /// Text up to a zero byte.
    pub fn terminated(&mut self) -> Result<&'a str> {
        let text = self.take(self.rest.iter().take_while(|&&byte| byte != 0).count())?;
        self.byte()?;
        str::from_utf8(text.rest).map_err(|_| format!("the text at offset {} is not UTF-8", text.offset))
    }

    pub fn alignment(&mut self) -> Result<u32> {
        let found = self.number()?;
        let alignment = u32::try_from(found).ok().filter(|alignment| alignment.is_power_of_two());
        alignment.ok_or_else(|| format!("the alignment {found} is not a power of two of 32 bits"))
    }

    pub fn align(&mut self, alignment: u32) -> Result<()> {
        let padding = self.take(self.offset.wrapping_neg() % alignment as usize)?;
        if padding.rest.iter().any(|&byte| byte != PADDING) {
            return Err(format!("the padding at offset {} is corrupt", padding.offset));
        }
        Ok(())
    }
}

/// An item of one of the file's tables.
pub(super) fn look_up<'t, T>(table: &'t [T], index: usize, noun: &str) -> Result<&'t T> {
    table.get(index).ok_or_else(|| format!("it refers to {noun} {index}, but there are only {}", table.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length() {
        for more in 0..8 {
            let largest = (1_u64 << (7 * (more + 1))) - 1;
            let bytes = ((largest << 1 | 1) << more).to_le_bytes();
            assert_eq!(Cursor::new(&bytes[..=more]).whole(Cursor::number), Ok(largest));
        }
        let longest = [0, 255, 255, 255, 255, 255, 255, 255, 255];
        assert_eq!(Cursor::new(&longest).whole(Cursor::signed), Ok(i64::MIN));
    }
}
