//! Names beside points. A name that finds no free place is left out, so no two ever overlap.

use super::canvas::{Area, Canvas, Pen, Point};
use super::colour::{GREY, WHITE};
use super::font::{Font, SMALL};

const FONT: Font = Font { size: 9.0, ..SMALL };
const DIRECTIONS: [Point; 8] =
    [[1.0, 0.0], [-1.0, 0.0], [0.0, -1.0], [0.0, 1.0], [0.7, -0.7], [-0.7, -0.7], [0.7, 0.7], [-0.7, 0.7]];

/// So many of the first names may lie on their own mark where it has no room around it.
const INSISTENT: usize = 12;

/// A round mark: its centre and radius.
pub type Mark = (Point, f64);

/// Names marks within `bounds`, the most important first. No name covers another, and only the first few
/// may cover `obstacles`.
pub fn place<T: AsRef<str>>(
    canvas: &mut Canvas,
    bounds: Area,
    obstacles: &[Mark],
    names: impl IntoIterator<Item = (Mark, T)>,
) {
    let square =
        |&([x, y], radius): &Mark| Area::new(x - 0.8 * radius, y - 0.8 * radius, 1.6 * radius, 1.6 * radius);
    let obstacles: Vec<Area> = obstacles.iter().map(square).collect();
    let mut placed: Vec<(Area, String)> = Vec::new();
    for (rank, (([x, y], radius), name)) in names.into_iter().enumerate() {
        let name = FONT.fit(name.as_ref(), 110.0);
        let (width, height) = (FONT.width(&name) + 2.0, FONT.size + 1.0);
        let candidates =
            [1.0, 9.0, 18.0].into_iter().flat_map(|gap| DIRECTIONS.map(|towards| (gap, towards)));
        let candidate = |(gap, [dx, dy]): (f64, Point)| {
            let [from, to] = [radius, radius + gap].map(|distance| [x + dx * distance, y + dy * distance]);
            let [left, top] =
                [to[0] + (dx.round() - 1.0) * width / 2.0, to[1] + (dy.round() - 1.0) * height / 2.0];
            (Area::new(left, top, width, height), [from, to])
        };
        let is_free = |(area, _): &(Area, _)| {
            let is_inside = area.x >= bounds.x && area.right() <= bounds.right();
            is_inside
                && (area.y >= bounds.y && area.bottom() <= bounds.bottom())
                && !placed.iter().any(|(other, _)| other.overlaps(*area))
        };
        let is_clear = |(area, _): &(Area, _)| !obstacles.iter().any(|other| other.overlaps(*area));
        let on_top = (Area::new(x - width / 2.0, y - height / 2.0, width, height), [[x, y]; 2]);
        let clear = candidates.map(candidate).filter(is_clear);
        if let Some((area, leader)) = clear.chain((rank < INSISTENT).then_some(on_top)).find(is_free) {
            canvas.line(&leader, Pen::new(GREY, 0.6));
            placed.push((area, name));
        }
    }
    for (area, name) in placed {
        canvas.rectangle(area, WHITE, 0.75);
        canvas.text(area.centre(), &name, FONT.middle());
    }
}
