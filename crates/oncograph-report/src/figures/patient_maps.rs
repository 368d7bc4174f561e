//! Heat maps with a column for each patient: pathway activities, and one pathway's genes with their calls.

use std::collections::HashMap;

use oncograph_core::data::{Matrix, Table, pick};
use oncograph_core::learn::metrics::mean_present;
use oncograph_core::stats::{Dendrogram, Scaling, ascending};
use oncograph_io::words::count;
use oncograph_results::tables::{PathwayTest, PathwayValues, PatientGene, pathway_title};

use super::rows::{any, grouped};
use super::style::canvas::{Area, Canvas, Pen, WIDTH};
use super::style::colour::{GREY, Ramp};
use super::style::font::{BODY, HEADING, SMALL};
use super::style::legend::colour_bar;
use super::{Drawing, Request};

const PATHWAYS: usize = 25;
const MOST_GENES: usize = 30;
/// With more patients, neighbours share a column.
const MOST_COLUMNS: usize = 250;
const ROW_HEIGHT: f64 = 11.5;

/// A map under a heading, with its colour bar.
struct Block<'a> {
    heading: &'a str,
    unit: &'a str,
    ramp: Ramp,
    names: Vec<String>,
    rows: Vec<Vec<f64>>,
}

impl Block<'_> {
    /// Returns the y below it.
    fn draw(&self, canvas: &mut Canvas, left: f64, top: f64) -> f64 {
        let area = Area::new(left, top + 42.0, WIDTH - left - 10.0, ROW_HEIGHT * self.rows.len() as f64);
        canvas.text([left, top + 30.0], &HEADING.fit(self.heading, area.width - 124.0), HEADING);
        colour_bar(canvas, [area.right() - 110.0, top + 4.0], self.unit, self.ramp);
        canvas.cells(area, &self.rows.iter().map(|row| binned(row)).collect::<Vec<_>>(), self.ramp);
        canvas.outline(area, Pen::new(GREY, 0.5));
        for (n, name) in self.names.iter().enumerate() {
            let y = area.y + ROW_HEIGHT * (n as f64 + 0.5);
            canvas.text([left - 5.0, y], &SMALL.fit(name, left - 9.0), SMALL.end());
        }
        area.bottom()
    }
}

fn binned(values: &[f64]) -> Vec<f64> {
    let (all, bins) = (values.len(), values.len().min(MOST_COLUMNS));
    (0..bins)
        .map(|bin| mean_present(values[bin * all / bins..(bin + 1) * all / bins].iter().copied()))
        .collect()
}

fn drawing(title: String, caption: &str, blocks: &[Block], order: &str, source: Table) -> Drawing {
    let (patients, mut canvas) = (blocks[0].rows[0].len(), Canvas::default());
    let left = SMALL.widest(blocks.iter().flat_map(|block| &block.names), 270.0) + 12.0;
    let bottom = blocks.iter().fold(0.0, |top, block| block.draw(&mut canvas, left, top) + 2.0);
    let axis = format!("{}, from low to high {order}", count(patients, "patient"));
    canvas.text([(left + WIDTH) / 2.0, bottom + 12.0], &axis, BODY.middle());
    let shared =
        if patients > MOST_COLUMNS { " Each column is the mean of a few neighbouring patients." } else { "" };
    Drawing { title, caption: format!("{caption}{shared}"), canvas, size: [WIDTH, bottom + 28.0], source }
}

pub fn activity(request: Request) -> Option<Drawing> {
    let (table, pathways) = (request.rows::<PathwayValues>()?, any(request.rows::<PathwayTest>()?.iter())?);
    let activities: Vec<PathwayValues> = table.iter().collect();
    let by_id: HashMap<_, usize> = activities.iter().map(|row| row.pathway).zip(0..).collect();
    let rows_of = |test: &PathwayTest| {
        let title = pathway_title(test.pathway, test.name);
        let of_class = |(row, at): (&PathwayValues, usize)| {
            Some((format!("{}: {title}", row.class_of(test.pathway)?), at))
        };
        by_id.get(test.pathway).map_or_else(
            || activities.iter().zip(0..).filter_map(of_class).collect(),
            |&at| vec![(title.into(), at)],
        )
    };
    let shown: Vec<(String, usize)> = pathways.iter().flat_map(rows_of).take(PATHWAYS).collect();
    let (samples, _) = table.per_sample(shown.first()?.1);
    let standardised = |&(_, row): &(String, usize)| {
        let values = table.per_sample(row).1.to_vec();
        let scaling = Scaling::fit(values.clone());
        values
            .iter()
            .map(|&value| Some(scaling.apply(value)).filter(|z| z.abs() < 1e9).unwrap_or(0.0))
            .collect()
    };
    samples.first()?;
    let z: Vec<Vec<f64>> = shown.iter().map(standardised).collect();
    let patients =
        ascending(&(0..samples.len()).map(|n| z.iter().map(|row| row[n]).sum()).collect::<Vec<f64>>());
    let leaves = Dendrogram::complete(&z).leaves;
    let block = Block {
        heading: "Activity",
        unit: "z-score",
        ramp: Ramp::diverging(2.0),
        names: leaves.iter().map(|&leaf| shown[leaf].0.clone()).collect(),
        rows: leaves.iter().map(|&leaf| pick(&z[leaf], &patients)).collect(),
    };
    let ids = leaves.iter().map(|&leaf| activities[shown[leaf].1].pathway.into()).collect();
    let source =
        Table::from_matrix("pathway", Matrix::new(ids, pick(samples, &patients), block.rows.concat()).ok()?);
    let which = if pathways[0].p.is_finite() {
        "pathways of smallest p"
    } else {
        "first pathways, as none was tested"
    };
    let caption = format!(
        "The {which}, each standardised, with similar ones together. Patients are sorted by these same values, so \
         a gradient is no evidence."
    );
    Some(drawing("Pathway activity by patient".into(), &caption, &[block], "mean activity", source))
}

pub fn pathway_genes(request: Request) -> Option<Drawing> {
    let table = request.rows::<PatientGene>()?;
    let all = any(table.iter())?;
    let layers = grouped(&all, |row| row.layer);
    let genes: Vec<_> =
        layers.iter().flat_map(|(_, rows)| grouped(rows, |row| row.feature)).take(MOST_GENES).collect();
    let block = |value: fn(&PatientGene) -> Option<f64>, names_layers: bool, heading, unit, ramp| {
        let (mut names, mut rows) = (Vec::new(), Vec::new());
        let value = |row| value(row).filter(|value| value.is_finite());
        for (gene, patients) in
            genes.iter().filter(|(_, patients)| patients.iter().any(|row| value(row).is_some()))
        {
            let name =
                if names_layers { format!("{gene} ({})", patients[0].layer) } else { gene.to_string() };
            if !names.contains(&name) {
                names.push(name);
                rows.push(patients.iter().map(|row| value(row).unwrap_or(f64::NAN)).collect());
            }
        }
        (!rows.is_empty()).then_some(Block { heading, unit, ramp, names, rows })
    };
    let name = pathway_title(all[0].pathway, all[0].name);
    let blocks = [
        Some(block(|row| Some(row.z), layers.len() > 1, name, "z-score", Ramp::diverging(2.0))?),
        block(|row| row.cnv, false, "Copy number", "loss or gain", Ramp::diverging(2.0)),
        block(|row| row.mutation, false, "Mutations", "share mutated", Ramp::shares()),
    ];
    let caption = "The significant genes of the pathway of smallest p, at most the 20 that weigh most, with their calls \
                   where the cohort has them. Grey is not measured. The genes were chosen on these same patients, \
                   and patients are sorted by them, so a gradient is no evidence.";
    let blocks: Vec<Block> = blocks.into_iter().flatten().collect();
    Some(drawing(
        format!("The genes of {name}"),
        caption,
        &blocks,
        "activity of these genes",
        table.table().clone(),
    ))
}
