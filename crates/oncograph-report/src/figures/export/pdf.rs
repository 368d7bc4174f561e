//! A laid-out figure as a page of PDF. It knows what the canvas draws: paths and text in plain colours.

use std::error::Error;
use std::io::{self, Write};

use flate2::write::ZlibEncoder;
use pdf_writer::types::{CidFontType, FontFlags, LineCapStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Name, Pdf, Rect, Ref, Str};
use resvg::tiny_skia::{PathSegment, Point, Transform};
use resvg::usvg::layout::Span;
use resvg::usvg::{Group, LineCap, Node, Paint, Path, Tree};
use skrifa::MetadataProvider;
use skrifa::instance::{LocationRef, Size};
use subsetter::GlyphRemapper;

use crate::figures::style::font::{FACE, FONT, GLYPH_WIDTHS};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Points for each unit of the SVG: a full-width figure has 183 mm.
const ZOOM: f32 = 0.72;
/// PDF measures glyphs in thousandths of the font's size.
const EM: f32 = 1000.0;
const FONT_KEY: Name = Name(b"font");
const IDENTITY: SystemInfo =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

struct Page {
    content: Content,
    /// The opacities of fill and stroke that occur. PDF sets them through named states.
    opacities: Vec<[f32; 2]>,
    glyphs: GlyphRemapper,
    /// The text that each glyph but the first, which is the box of a missing letter, stands for.
    letters: Vec<String>,
}

pub fn document(tree: &Tree) -> Result<Vec<u8>> {
    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| side * ZOOM);
    let mut page = Page {
        content: Content::new(),
        opacities: Vec::new(),
        glyphs: GlyphRemapper::new(),
        letters: Vec::new(),
    };
    // The axis of heights points up in PDF. A mitre is cut off at 4 widths in SVG.
    page.content.transform([ZOOM, 0.0, 0.0, -ZOOM, 0.0, height]).set_miter_limit(4.0);
    page.group(tree.root())?;

    let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
    let [catalog, pages, sheet, content] = std::array::from_fn(|_| next.bump());
    let font = embed_font(&mut pdf, &mut next, &page)?;
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([sheet]).count(1);
    pdf.stream(content, &deflated(&page.content.finish())?).filter(Filter::FlateDecode);
    {
        let mut sheet = pdf.page(sheet);
        sheet.parent(pages).media_box(Rect::new(0.0, 0.0, width, height)).contents(content);
        let mut resources = sheet.resources();
        resources.fonts().pair(FONT_KEY, font);
        let mut states = resources.ext_g_states();
        for (at, &[fill, stroke]) in page.opacities.iter().enumerate() {
            let state = states.insert(Name(state_name(at).as_bytes()));
            state
                .start::<pdf_writer::writers::ExtGraphicsState>()
                .non_stroking_alpha(fill)
                .stroking_alpha(stroke);
        }
    }
    Ok(pdf.finish())
}

impl Page {
    fn group(&mut self, group: &Group) -> Result<()> {
        if group.should_isolate() {
            return Err("it has a clipped, masked or translucent group".into());
        }
        self.content.transform(matrix(group.transform()));
        for node in group.children() {
            self.content.save_state();
            match node {
                Node::Group(group) => self.group(group)?,
                Node::Path(path) => self.path(path)?,
                Node::Text(text) => text.layouted().iter().try_for_each(|span| self.text(span))?,
                Node::Image(_) => return Err("it has a picture".into()),
            }
            self.content.restore_state();
        }
        Ok(())
    }

    fn path(&mut self, path: &Path) -> Result<()> {
        let (fill, stroke) = (path.fill(), path.stroke());
        self.set_opacity([
            fill.map_or(1.0, |fill| fill.opacity().get()),
            stroke.map_or(1.0, |stroke| stroke.opacity().get()),
        ]);
        let content = &mut self.content;
        if let Some(fill) = fill {
            let [red, green, blue] = colour(fill.paint())?;
            content.set_fill_rgb(red, green, blue);
        }
        if let Some(stroke) = stroke {
            let [red, green, blue] = colour(stroke.paint())?;
            content.set_stroke_rgb(red, green, blue).set_line_width(stroke.width().get());
            content.set_line_cap(match stroke.linecap() {
                LineCap::Butt => LineCapStyle::ButtCap,
                LineCap::Round => LineCapStyle::RoundCap,
                LineCap::Square => LineCapStyle::ProjectingSquareCap,
            });
            if let Some(dashes) = stroke.dasharray() {
                content.set_dash_pattern(dashes.iter().copied(), stroke.dashoffset());
            }
        }
        for segment in path.data().segments() {
            match segment {
                PathSegment::MoveTo(Point { x, y }) => content.move_to(x, y),
                PathSegment::LineTo(Point { x, y }) => content.line_to(x, y),
                PathSegment::CubicTo(a, b, end) => content.cubic_to(a.x, a.y, b.x, b.y, end.x, end.y),
                PathSegment::Close => content.close_path(),
                PathSegment::QuadTo(..) => return Err("it has a quadratic curve".into()),
            };
        }
        match (fill, stroke) {
            (Some(_), Some(_)) => content.fill_nonzero_and_stroke(),
            (Some(_), None) => content.fill_nonzero(),
            (None, Some(_)) => content.stroke(),
            (None, None) => content.end_path(),
        };
        Ok(())
    }

    /// One run of glyphs along a line, so that an editor sees a word and not single letters.
    fn text(&mut self, span: &Span) -> Result<()> {
        let (Some(fill), Some(first)) = (&span.fill, span.positioned_glyphs.first()) else { return Ok(()) };
        self.set_opacity([fill.opacity().get(), 1.0]);
        let ([red, green, blue], size, start) =
            (colour(fill.paint())?, span.font_size.get(), first.transform());
        self.content.set_fill_rgb(red, green, blue).begin_text().set_font(FONT_KEY, size);
        self.content.set_text_matrix([1.0, 0.0, 0.0, -1.0, start.tx, start.ty]);
        {
            let (mut line, mut pen, mut run) = (self.content.show_positioned(), start.tx, Vec::new());
            let mut items = line.items();
            for glyph in &span.positioned_glyphs {
                let code = self.glyphs.remap(glyph.id.0 as u16);
                if usize::from(code) > self.letters.len() {
                    self.letters.push(glyph.text.clone());
                }
                let kerning = ((pen - glyph.transform().tx) / size * EM).round();
                if kerning != 0.0 {
                    items.show(Str(&std::mem::take(&mut run))).adjust(kerning);
                }
                run.extend(code.to_be_bytes());
                pen += (GLYPH_WIDTHS[glyph.id.0 as usize] as f32 - kerning / EM) * size;
            }
            items.show(Str(&run));
        }
        self.content.end_text();
        Ok(())
    }

    fn set_opacity(&mut self, opacity: [f32; 2]) {
        if opacity != [1.0; 2] {
            let at = self.opacities.iter().position(|known| *known == opacity).unwrap_or_else(|| {
                self.opacities.push(opacity);
                self.opacities.len() - 1
            });
            self.content.set_parameters(Name(state_name(at).as_bytes()));
        }
    }
}

/// The glyphs that the page uses, with the letters that they stand for.
fn embed_font(pdf: &mut Pdf, next: &mut Ref, page: &Page) -> Result<Ref> {
    let [font, glyphs, descriptor, file, letters] = std::array::from_fn(|_| next.bump());
    let subset = subsetter::subset(FONT, 0, &page.glyphs)?;
    // Six capitals tell subsets of one font apart, as they must be when figures are joined in a document.
    let digest = <sha2::Sha256 as sha2::Digest>::digest(&subset);
    let tag = digest[..6].iter().map(|byte| b'A' + byte % 26);
    let name: Vec<u8> = tag.chain(*b"+OncographSans").collect();
    let name = Name(&name);

    pdf.type0_font(font)
        .base_font(name)
        .encoding_predefined(Name(b"Identity-H"))
        .descendant_font(glyphs)
        .to_unicode(letters);
    let widths = page.glyphs.remapped_gids().map(|glyph| GLYPH_WIDTHS[usize::from(glyph)] as f32 * EM);
    pdf.cid_font(glyphs)
        .subtype(CidFontType::Type2)
        .base_font(name)
        .system_info(IDENTITY)
        .font_descriptor(descriptor)
        .cid_to_gid_map_predefined(Name(b"Identity"))
        .widths()
        .consecutive(0, widths);
    let metrics = FACE.metrics(Size::new(EM), LocationRef::default());
    let bounds = metrics.bounds.unwrap_or_default();
    pdf.font_descriptor(descriptor)
        .name(name)
        .flags(FontFlags::SYMBOLIC)
        .bbox(Rect::new(bounds.x_min, bounds.y_min, bounds.x_max, bounds.y_max))
        .italic_angle(metrics.italic_angle)
        .ascent(metrics.ascent)
        .descent(metrics.descent)
        .cap_height(metrics.cap_height.unwrap_or(metrics.ascent))
        .stem_v(0.0)
        .font_file2(file);
    pdf.stream(file, &deflated(&subset)?)
        .filter(Filter::FlateDecode)
        .pair(Name(b"Length1"), subset.len() as i32);

    let mut map = UnicodeCmap::new(Name(b"Letters"), IDENTITY);
    for (code, text) in (1_u16..).zip(&page.letters).filter(|(_, text)| !text.is_empty()) {
        map.pair_with_multiple(code, text.chars());
    }
    pdf.cmap(letters, &map.finish());
    Ok(font)
}

fn state_name(at: usize) -> String {
    format!("opacity{at}")
}

fn matrix(Transform { sx, ky, kx, sy, tx, ty }: Transform) -> [f32; 6] {
    [sx, ky, kx, sy, tx, ty]
}

fn colour(paint: &Paint) -> Result<[f32; 3]> {
    let Paint::Color(colour) = paint else { return Err("it has a gradient or pattern".into()) };
    Ok([colour.red, colour.green, colour.blue].map(|part| f32::from(part) / 255.0))
}

fn deflated(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes)?;
    encoder.finish()
}
