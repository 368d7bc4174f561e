use oncograph_core::Choice;
use oncograph_core::data::{Column, Matrix};
use oncograph_results::schema::{Schema, Type};

use super::layout::Layout;
use super::style::axes::Scale;
use super::*;
use oncograph_core::patient::Class;

const FIGURES: usize = 21;

const MARKUP: &str = "<script>&\"x\u{1}";

/// A table from lines of cells with spaces between them. `@` stands for a name with markup.
fn table(text: &str, schema: &Schema) -> Table {
    let lines: Vec<Vec<&str>> =
        text.split(['\n', ';']).map(|line| line.split_whitespace().collect()).collect();
    let column = |at: usize, name: &str| {
        let cells = lines[1..].iter().map(|line| line[at].replace('@', MARKUP));
        let holds = schema.field(name).map_or(Type::Text, |field| field.holds);
        match holds {
            Type::Number | Type::Count => Column::Numbers(cells.map(|cell| cell.parse().unwrap()).collect()),
            Type::Flag => Column::Flags(cells.map(|cell| cell == "true").collect()),
            Type::Text => Column::Text(cells.collect()),
            Type::Label => Column::Labels(cells.collect(), (0..lines.len() as u32 - 1).collect()),
        }
    };
    lines[0].iter().enumerate().fold(Table::new(), |table, (at, name)| table.with(name, column(at, name)))
}

const CURVES: &str = "model group subtype days at_risk censored survival low high
    default low 1 0 3 0 1 1 1; default low 1 417 3 0 0.67 0.3 1; default low 1 1300 2 1 0.67 0.3 1
    default high 2 0 2 0 1 1 1; default high 2 233 2 0 0 NaN NaN";
const CALIBRATION: &str = "model group days predicted observed low high; default low 365.25 0.9 0.8 0.7 1";
const METRICS: &str =
    "model metric mean low high protocol; @ auc 0.7 0.6 0.8 nested; genes auc 0.6 0.5 0.7 nested";
const PATHWAYS: &str = "pathway name p q; P1 @ 0 0; P2 two 0.2 0.2";

const TABLES: &[(&str, &str, &str)] = &[
    ("check", "samples", "sample role used reason; PATIENT1 patient true -; PATIENT2 patient false @"),
    (
        "differential",
        "differential",
        "layer feature effect p q standard_error; @ @ 1 0 0 0.1; @ B -1 0.5 0.5 2",
    ),
    ("pathways", "pathways", PATHWAYS),
    (
        "pathways",
        "pathway_patients",
        "name layer feature sample z cnv mutation; @ a @ PATIENT1 1 2 0; @ a @ PATIENT2 -1 0 1",
    ),
    ("evaluate", "metrics", METRICS),
    (
        "evaluate",
        "gains",
        "model control metric gain low high differs_in; @ genes auc 0.1 0.05 0.15 features",
    ),
    ("evaluate", "contributions", "part gain low high; @ 0.1 0 0.2"),
    ("evaluate", "kaplan_meier", CURVES),
    ("evaluate", "calibration", CALIBRATION),
    ("evaluate", "overlap", "simpson; 1; 0.5"),
    ("evaluate", "overlap_order", "axis model node name; row a 0 @; row a 1 two; column b 0 @"),
    ("evaluate", "overlap_merges", "axis node left right height; row 2 0 1 0.5"),
    ("evaluate", "network_genes", "gene degree hub methylated; @ 1 true true; B 1 false false"),
    ("evaluate", "network_edges", "gene_a gene_b; @ B"),
    ("predict", "kaplan_meier", CURVES),
    ("predict", "calibration", CALIBRATION),
    ("networks", "enrichment", PATHWAYS),
    ("networks", "group_genes", "gene mean_delta; @ 0.1; B -0.2"),
    (
        "networks",
        "group_edges",
        "gene_a gene_b mean_delta gained lost reversed invariant dominant
         @ B 0.1 6 1 0 3 gained; B C -0.1 0 9 0 1 lost; C D 0 1 1 0 8 invariant",
    ),
    ("propagate", "roc", "layers seed_ratio false_positive_rate true_positive_rate; @ 0.05 0 0; @ 0.05 1 1"),
    ("classify", "metrics", METRICS),
    ("subtypes", "stability", "clusters stability null_stability chosen; 2 0.9 0.5 true; 3 0.6 0.5 false"),
    ("subtypes", "kaplan_meier", CURVES),
];

/// Sets a table to what `make` gives for its schema.
fn set(results: &mut Results, command: &str, name: &str, make: impl FnOnce(&Schema) -> Table) {
    let kind = Kind::named(command).unwrap();
    if results.part(kind).is_none() {
        results.parts.push(Results { tables: kind.tables(), ..Results::default() });
        results.parts.last_mut().unwrap().manifest.command = command.into();
    }
    let part = results.parts.iter_mut().find(|part| part.manifest.command == command).unwrap();
    let sheet = part.tables.sheets_mut().into_iter().find(|sheet| sheet.name == name).unwrap();
    *sheet.table = make(sheet.schema);
}

fn add(results: &mut Results, command: &str, name: &str, text: &str) {
    set(results, command, name, |schema| table(text, schema));
}

fn draw(results: &Results, with_patients: bool) -> Vec<Figure> {
    crate::draw(
        results,
        &Methods::default(),
        if with_patients { Audience::Private } else { Audience::Public },
    )
}

fn activities(patients: usize) -> Table {
    let samples = (1..=patients).map(|n| format!("PATIENT{n}")).collect();
    let values = (0..2 * patients).map(|n| (n * 37 % 101) as f64).collect();
    Table::from_matrix("pathway", Matrix::new(vec!["P1".into(), "P2|@".into()], samples, values).unwrap())
}

fn results() -> Results {
    let mut results = Results::default();
    TABLES.iter().for_each(|(command, name, text)| add(&mut results, command, name, text));
    set(&mut results, "pathways", "activity", |_| activities(2));
    results
}

fn figure(results: &Results, name: &str) -> Figure {
    draw(results, true).into_iter().find(|figure| figure.name == name).unwrap()
}

#[test]
fn every_figure_is_exported_repeatably_and_keeps_markup_as_text() {
    let figures = draw(&results(), true);
    assert_eq!(figures.len(), FIGURES);
    for (figure, again) in figures.iter().zip(draw(&results(), true)) {
        assert!(!figure.svg.contains("<script") && figure.source.rows() > 0, "{}", figure.name);
        let (png, pdf) = (figure.png().unwrap(), figure.pdf().unwrap());
        assert!(png.starts_with(b"\x89PNG") && pdf.starts_with(b"%PDF"));
        assert!(String::from_utf8_lossy(&pdf).contains("OncographSans"), "{} lost its text", figure.name);
        assert!(figure.svg == again.svg && png == again.png().unwrap() && pdf == again.pdf().unwrap());
    }
    assert!(figure(&results(), "models").svg.contains("&lt;script&gt;&amp;&quot;x"));
    assert!(draw(&Results::default(), true).is_empty());
}

#[test]
fn without_patients_no_id_or_date_is_left() {
    let is_personal = |figure: &Figure| {
        let source = format!("{:?}", figure.source);
        source.contains("PATIENT") || source.contains(" 417.0") || figure.svg.contains("PATIENT")
    };
    assert_eq!(draw(&results(), true).iter().filter(|figure| is_personal(figure)).count(), 5);
    let figures = draw(&results(), false);
    assert!(figures.len() == FIGURES - 2 && !figures.iter().any(is_personal));
}

#[test]
fn an_odd_column_gives_no_panic_and_no_broken_number() {
    for (command, name, text) in TABLES {
        let names: Vec<&str> = text.split(['\n', ';']).next().unwrap().split_whitespace().collect();
        let odd_numbers = [f64::NAN, f64::INFINITY, 0.0, -1e300, 1e14].map(Some).into_iter().chain([None]);
        for (spoiled, odd) in names.iter().flat_map(|name| odd_numbers.clone().map(move |odd| (name, odd))) {
            let with = |table: Table, (name, column): &(String, Column)| {
                let empty = Column::Text(vec![String::new(); column.rows()]);
                let odd = odd.map_or(empty, |odd| Column::Numbers(vec![odd; column.rows()]));
                table.with(name, if name == spoiled { odd } else { column.clone() })
            };
            let mut results = results();
            results.parts.retain(|part| part.manifest.command == *command);
            set(&mut results, command, name, |schema| {
                table(text, schema).columns().iter().fold(Table::new(), with)
            });
            for figure in [true, false].into_iter().flat_map(|with_patients| draw(&results, with_patients)) {
                assert!(
                    !figure.svg.contains("NaN") && !figure.svg.contains("inf"),
                    "{name} {spoiled} {odd:?}"
                );
            }
        }
    }
}

#[test]
fn the_published_protocol_is_marked_in_its_own_figures() {
    let mut results = results();
    add(&mut results, "evaluate", "metrics", &METRICS.replace("nested", "published"));
    for figure in draw(&results, true) {
        assert_eq!(figure.svg.contains("Published protocol"), figure.analysis == Kind::Evaluate);
    }
}

#[test]
fn many_patients_share_columns_but_stay_in_the_source() {
    let mut results = results();
    set(&mut results, "pathways", "activity", |_| activities(2000));
    let figure = figure(&results, "activity");
    assert_eq!(figure.source.block().0.len(), 2000);
    assert!(figure.svg.len() < 30_000 && figure.svg.contains("2,000 patients"));
}

#[test]
fn the_view_has_the_strongest_changes_and_counts_the_rest() {
    let mut results = results();
    let view = NetworkView::of(results.of().unwrap()).unwrap();
    let edges: Vec<_> = view.edges.iter().map(|edge| (edge.class, edge.strength)).collect();
    assert_eq!(
        (edges, view.left_out, view.background),
        (vec![(Class::Lost, 0.9), (Class::Gained, 0.6)], 0, 3)
    );
    assert_eq!((&*view.nodes[0].gene, view.nodes[0].degree, view.nodes[0].mean_delta), ("B", 2, -0.2));

    let rows: String = (0..800).map(|n| format!("; A{} B{} 0.1 9 0 0 1 gained", n / 20, n % 20)).collect();
    let header = "gene_a gene_b mean_delta gained lost reversed invariant dominant";
    add(&mut results, "networks", "group_edges", &format!("{header}{rows}"));
    assert_eq!(NetworkView::of(results.of().unwrap()).unwrap().left_out, 300);
    assert!(figure(&results, "group_network").caption.contains("capped"));
}

#[test]
fn a_layout_keeps_nodes_apart_and_inside() {
    let edges: Vec<[usize; 2]> = (0..100).filter(|n| n % 10 != 0).map(|n| [n, n / 3]).collect();
    let Layout { points, size } = Layout::of(110, &edges);
    for (n, a) in points.iter().enumerate() {
        assert!((0.0..size[0]).contains(&a[0]) && (0.0..size[1]).contains(&a[1]));
        assert!(points[..n].iter().all(|b| (a[0] - b[0]).hypot(a[1] - b[1]) > 0.8));
    }
}

#[test]
fn crowded_names_are_left_out() {
    let mut canvas = Canvas::default();
    let names = (0..100).map(|_| (([20.0, 5.0], 1.0), "GENE"));
    style::labels::place(&mut canvas, Area::new(0.0, 0.0, 60.0, 10.0), &[], names);
    assert_eq!(canvas.finish([60.0, 10.0], "").matches("GENE").count(), 1);
}

#[test]
fn ticks_are_round() {
    let labels =
        |values: [f64; 2]| Scale::around(values).ticks().into_iter().map(|tick| tick.1).collect::<Vec<_>>();
    assert_eq!(labels([0.5, 0.72]), ["0.50", "0.55", "0.60", "0.65", "0.70", "0.75"]);
    assert_eq!(labels([-3.0, 23.0]), ["−5", "0", "5", "10", "15", "20", "25"]);
}

#[test]
fn a_curve_without_patients_does_not_hold_a_value_until_the_next_reading() {
    let curve = draw(&results(), false).into_iter().find(|figure| figure.name == "kaplan_meier").unwrap();
    let line = curve
        .svg
        .lines()
        .flat_map(|line| line.split("<path"))
        .find(|path| path.contains(r#"stroke-width="1.8""#))
        .unwrap();
    let data = line.split('"').nth(1).unwrap();
    let numbers =
        data.split(|c: char| !c.is_ascii_digit() && c != '.').filter_map(|number| number.parse().ok());
    let xs: Vec<f64> = numbers.step_by(2).collect();
    // A stair has two points at each time.
    assert!(xs.len() > 10 && xs.is_sorted_by(|a, b| a < b), "{data}");
}
