//! A figure as PNG and PDF. Both use the built-in font alone, so they are the same on every machine.

mod pdf;

use oncograph_core::{Error, Result};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};

use super::Figure;
use super::style::font::FONT;

/// Pixels for each unit of the SVG: a full-width figure has 300 dpi at 183 mm.
const ZOOM: f32 = 3.0;

/// Sets all text in the built-in font.
struct BuiltIn;

impl FontResolver for BuiltIn {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(FONT, 0))
    }
}

impl Figure {
    /// The figure as a PNG file.
    pub fn png(&self) -> Result<Vec<u8>> {
        let tree = self.tree()?;
        let [width, height] = [tree.size().width(), tree.size().height()].map(|side| (side * ZOOM) as u32);
        let mut pixels = Pixmap::new(width, height).ok_or_else(|| self.failure("it has no area"))?;
        resvg::render(&tree, Transform::from_scale(ZOOM, ZOOM), &mut pixels.as_mut());
        // The background is opaque, so the alpha channel says nothing.
        let rgb: Vec<[u8; 3]> =
            pixels.pixels().iter().map(|pixel| [pixel.red(), pixel.green(), pixel.blue()]).collect();
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Balanced);
        encoder.set_filter(png::Filter::Up);
        encoder.set_pixel_dims(Some(png::PixelDimensions {
            xppu: 11811,
            yppu: 11811,
            unit: png::Unit::Meter,
        }));
        let written =
            encoder.write_header().and_then(|mut writer| writer.write_image_data(rgb.as_flattened()));
        written.map_err(|error| self.failure(error))?;
        Ok(file)
    }

    /// The figure as a PDF file of one page, whose text can be selected.
    pub fn pdf(&self) -> Result<Vec<u8>> {
        pdf::document(&self.tree()?).map_err(|error| self.failure(error))
    }

    fn tree(&self) -> Result<Tree> {
        Tree::from_str(&self.svg, &Options::default(), &Resolvers { font: &BuiltIn, ..Resolvers::default() })
            .map_err(|error| self.failure(error))
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Error {
        Error::Unsuitable(format!("the figure {} cannot be exported: {cause}", self.name))
    }
}
