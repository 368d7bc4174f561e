//! A figure as PNG and PDF. Both use the built-in font alone, so they are the same on every machine.

use std::sync::{Arc, LazyLock};

use oncograph_core::{Error, Result};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Tree, fontdb};

use super::Figure;
use super::style::font::FONT;

/// Pixels for each unit of the SVG: a full-width figure has 300 dpi at 183 mm.
const ZOOM: f32 = 3.0;

static DATABASE: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
    let mut database = fontdb::Database::new();
    database.load_font_data(FONT.to_vec());
    Arc::new(database)
});

impl Figure {
    /// The figure as a PNG file.
    pub fn png(&self) -> Result<Vec<u8>> {
        let tree = self.tree()?;
        let [width, height] = [tree.size().width(), tree.size().height()].map(|side| (side * ZOOM) as u32);
        let mut pixels = Pixmap::new(width, height).ok_or_else(|| self.failure("it has no area"))?;
        resvg::render(&tree, Transform::from_scale(ZOOM, ZOOM), &mut pixels.as_mut());
        // The background is opaque, so the alpha channel says nothing.
        let rgb: Vec<[u8; 3]> =
            pixels.pixels().iter().map(|own| [own.red(), own.green(), own.blue()]).collect();
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Default);
        encoder.set_filter(png::FilterType::Up);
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
        let page = svg2pdf::PageOptions { dpi: 100.0 };
        let file =
            svg2pdf::to_pdf(&self.tree()?, Default::default(), page).map_err(|error| self.failure(error))?;
        Ok(with_sorted_states(&file))
    }

    fn tree(&self) -> Result<Tree> {
        let options = Options { fontdb: DATABASE.clone(), ..Options::default() };
        Tree::from_str(&self.svg, &options).map_err(|error| self.failure(error))
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Error {
        Error::Invalid(format!("the figure {} cannot be exported: {cause}", self.name))
    }
}

/// svg2pdf lists a page's opacities (`/gs0 5 0 R`, …) in a hash map's order. Sorting those lines moves no object.
fn with_sorted_states(pdf: &[u8]) -> Vec<u8> {
    let is_state = |line: &[u8]| line.trim_ascii_start().starts_with(b"/gs") && line.ends_with(b" 0 R\n");
    let mut lines: Vec<&[u8]> = pdf.split_inclusive(|&byte| byte == b'\n').collect();
    lines.chunk_by_mut(|a, b| is_state(a) && is_state(b)).for_each(<[_]>::sort_unstable);
    lines.concat()
}
