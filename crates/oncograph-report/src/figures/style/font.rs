//! The built-in font, and how much room text takes in it. Arial and Helvetica have the same widths.

use std::sync::LazyLock;

use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, GlyphId, MetadataProvider};

pub const FONT: &[u8] = include_bytes!("../../../fonts/OncographSans-Regular.ttf");
pub const FAMILIES: &str = "'Oncograph Sans',Arial,'Liberation Sans',Helvetica,sans-serif";

pub static FACE: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::new(FONT).expect("the built-in font is valid"));

/// The width of each glyph, as a share of the font's size.
pub static GLYPH_WIDTHS: LazyLock<Vec<f64>> = LazyLock::new(|| {
    let em = f64::from(FACE.metrics(Size::unscaled(), LocationRef::default()).units_per_em);
    let glyphs = FACE.glyph_metrics(Size::unscaled(), LocationRef::default());
    (0..)
        .map_while(|glyph| glyphs.advance_width(GlyphId::new(glyph)))
        .map(|units| f64::from(units) / em)
        .collect()
});

static GLYPHS: LazyLock<Charmap> = LazyLock::new(|| FACE.charmap());

/// How a text is set.
#[derive(Clone, Copy)]
pub struct Font {
    pub size: f64,
    pub colour: &'static str,
    /// `start`, `middle` or `end`.
    pub anchor: &'static str,
    /// Whether it reads upwards.
    pub upright: bool,
}

pub const BODY: Font = Font { size: 12.0, colour: super::colour::INK, anchor: "start", upright: false };
pub const SMALL: Font = Font { size: 10.0, ..BODY };
pub const HEADING: Font = Font { size: 13.0, ..BODY };

impl Font {
    pub fn middle(self) -> Self {
        Self { anchor: "middle", ..self }
    }

    pub fn end(self) -> Self {
        Self { anchor: "end", ..self }
    }

    pub fn upright(self) -> Self {
        Self { upright: true, ..self }
    }

    pub fn coloured(self, colour: &'static str) -> Self {
        Self { colour, ..self }
    }

    /// A letter that the font lacks counts as a full square, as in Chinese.
    fn advance(self, letter: char) -> f64 {
        self.size * GLYPHS.map(letter).map_or(1.0, |glyph| GLYPH_WIDTHS[glyph.to_u32() as usize])
    }

    pub fn width(self, text: &str) -> f64 {
        text.chars().map(|letter| self.advance(letter)).sum()
    }

    /// The width of the widest text, but at most `most`.
    pub fn widest<T: AsRef<str>>(self, texts: impl IntoIterator<Item = T>, most: f64) -> f64 {
        texts.into_iter().map(|text| self.width(text.as_ref())).fold(0.0, f64::max).min(most)
    }

    /// The text, cut short with an ellipsis if it is wider than `room`.
    pub fn fit(self, text: &str, room: f64) -> String {
        if self.width(text) <= room {
            return text.to_owned();
        }
        let mut used = self.advance('…');
        let fits = |&letter: &char| {
            used += self.advance(letter);
            used <= room
        };
        text.chars().take_while(fits).chain(['…']).collect()
    }
}
