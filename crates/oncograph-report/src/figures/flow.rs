//! Patient flow: from the samples in the files to those that each analysis used.

use std::collections::BTreeMap;

use oncograph_core::data::Table;
use oncograph_io::words::{count, thousands};
use oncograph_results::Kind;
use oncograph_results::tables::{CLINICAL_TABLE, Role, SampleUse};

use super::rows::any;
use super::style::canvas::{Area, Canvas, Pen, WIDTH};
use super::style::colour::{BLUE, GREY};
use super::style::font::{BODY, HEADING};
use super::{Drawing, Request};

/// Those that choose their samples, with the ones on patient networks together.
const ANALYSES: [Kind; 8] = [
    Kind::Differential,
    Kind::Pathways,
    Kind::Evaluate,
    Kind::Predict,
    Kind::Networks,
    Kind::Compare,
    Kind::Propagate,
    Kind::Classify,
];
const MOST_REASONS: usize = 7;
const LINE: f64 = 17.0;
const ARROW: Pen = Pen::new(GREY, 1.2);

/// A box: its heading, and what it counts.
struct Stage {
    name: &'static str,
    heading: String,
    parts: Vec<(String, usize)>,
}

impl Stage {
    fn draw(&self, canvas: &mut Canvas, [x, y]: [f64; 2], width: f64, colour: &'static str) -> Area {
        let area = Area::new(x, y, width, LINE * (1 + self.parts.len()) as f64 + 14.0);
        canvas.rectangle(area, colour, 0.07);
        canvas.outline(area, Pen::new(colour, 1.0));
        canvas.text([x + 10.0, y + 15.0], &self.heading, HEADING);
        for ((part, samples), line) in self.parts.iter().zip(1..) {
            let y = y + 15.0 + LINE * f64::from(line);
            canvas.text([x + 46.0, y], &thousands(*samples), BODY.end());
            canvas.text([x + 54.0, y], &BODY.fit(part, width - 62.0), BODY);
        }
        area
    }
}

fn arrow(canvas: &mut Canvas, from: [f64; 2], to @ [x, y]: [f64; 2]) {
    let [dx, dy] = if from[0] == x { [0.0, 1.0] } else { [1.0, 0.0] };
    let barb = |side: f64| [x - 8.0 * dx + side * dy, y - 8.0 * dy + side * dx];
    canvas.line(&[from, to], ARROW);
    canvas.polygon(&[to, barb(4.0), barb(-4.0)], GREY, 1.0);
}

/// The commonest labels of some samples, and their counts.
fn tally(samples: &[SampleUse], label: impl Fn(&SampleUse) -> String) -> Vec<(String, usize)> {
    let mut counts = BTreeMap::new();
    samples.iter().for_each(|sample| *counts.entry(label(sample)).or_insert(0) += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(_, samples)| std::cmp::Reverse(samples));
    if counts.len() > MOST_REASONS {
        let others = counts.drain(MOST_REASONS - 1..).map(|(_, samples)| samples).sum();
        counts.push(("other".into(), others));
    }
    counts
}

pub fn patient_flow(Request { whole, part, .. }: Request) -> Option<Drawing> {
    let all = any(part.samples()?.iter())?;
    let (used, unused): (Vec<_>, Vec<_>) = all.iter().cloned().partition(|row| row.used);
    let used_by = |kind: Kind| {
        Some((kind.to_string(), whole.part(kind)?.samples()?.iter().filter(|row| row.used).count()))
    };
    let role = |row: &SampleUse| row.role.to_string();
    let with_layers = |row: &SampleUse| {
        let layers = row.layers.iter().filter(|&&(layer, _)| layer != CLINICAL_TABLE);
        let lacking: Vec<&str> =
            layers.clone().filter(|(_, has_it)| !has_it).map(|&(layer, _)| layer).collect();
        match &lacking[..] {
            _ if row.role != Role::Patient || layers.count() < 2 => role(row),
            [] => "patient, with every layer".into(),
            _ => format!("patient, without {}", lacking.join(", ")),
        }
    };
    let stage = |name, heading, parts| Stage { name, heading, parts };
    let stages = [
        stage("in the files", format!("{} in the files", count(all.len(), "sample")), tally(&all, role)),
        stage(
            "set aside",
            format!("{} incomplete or set aside", thousands(unused.len())),
            tally(&unused, |row| row.reason.into()),
        ),
        stage("usable", format!("{} usable", thousands(used.len())), tally(&used, with_layers)),
        stage(
            "analysis",
            "Samples that each analysis used".into(),
            ANALYSES.into_iter().filter_map(used_by).collect(),
        ),
    ];
    let mut canvas = Canvas::default();
    let first = stages[0].draw(&mut canvas, [20.0, 10.0], 260.0, BLUE);
    let mut top = first.bottom();
    if !stages[3].parts.is_empty() {
        let analyses = stages[3].draw(&mut canvas, [340.0, first.y], 360.0, BLUE);
        arrow(&mut canvas, [first.right(), first.y + 15.0], [analyses.x, first.y + 15.0]);
        top = top.max(analyses.bottom());
    }
    let lost = stages[1].draw(&mut canvas, [340.0, top + 14.0], 360.0, GREY);
    let kept = stages[2].draw(&mut canvas, [20.0, lost.y + 50.0], 260.0, BLUE);
    let (x, bottom) = (first.centre()[0], kept.bottom().max(lost.bottom()));
    arrow(&mut canvas, [x, first.bottom()], [x, kept.y]);
    arrow(&mut canvas, [x, lost.y + 15.0], [lost.x, lost.y + 15.0]);
    let parts = || stages.iter().flat_map(|stage| stage.parts.iter().map(|part| (stage.name, part)));
    let source = Table::new()
        .text("stage", parts().map(|(name, _)| name))
        .text("part", parts().map(|(_, part)| &part.0))
        .counts("samples", parts().map(|(_, part)| part.1));
    let caption = "A patient is usable with every layer of genes, and the outcome if there is one. Each analysis takes \
                   all samples that have what it needs, which may be more or fewer.";
    Some(Drawing {
        title: "Who was analysed".into(),
        caption: caption.into(),
        canvas,
        size: [WIDTH, bottom + 10.0],
        source,
    })
}
