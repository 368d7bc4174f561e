//! Shards merge into what a single run gives, and only if they belong together.

use crate::folder::Folder;
use crate::small_study::small_study;

const EVALUATE: &str = "evaluate --study study.toml --repeats 2 --folds 3 --permutations 4 --seed 9";

fn shards(folder: &Folder, command: &str, name: &str, count: usize) -> Vec<String> {
    let shard = |number: usize| {
        folder.run(&format!("{command} --shard {number}/{count} --threads {number} -o {name}{number}"));
        format!("{name}{number}")
    };
    (1..=count).rev().map(shard).collect()
}

#[test]
fn merged_shards_equal_the_single_run() {
    let folder = small_study();
    let commands = [
        (EVALUATE, 4),
        ("evaluate --study study.toml --class grade --repeats 1 --models all --hidden 4", 7),
        ("evaluate --study study.toml --horizon 2y --repeats 2 --protocol published", 3),
        ("pathways --study study.toml --permutations 100", 3),
        ("pathways --study study.toml --no-outcome", 2),
        ("classify --study study.toml --ppi graph.tsv --folds 2 --repeats 2 --min-r 0.5", 3),
    ];
    for (case, (command, count)) in commands.into_iter().enumerate() {
        let single = folder.run(&format!("{command} -o single{case}"));
        let shards = shards(&folder, command, &format!("part{case}-"), count);
        let merged = folder.run(&format!("merge {} -o merged{case}", shards.join(" ")));
        folder.assert_same(&format!("single{case}"), &format!("merged{case}"));
        let summary = |messages: &str| messages.split("\n\n").nth(1).unwrap().to_owned();
        assert_eq!(summary(&single), summary(&merged));
    }
}

#[test]
fn shards_that_do_not_belong_together_are_refused() {
    let folder = small_study();
    shards(&folder, EVALUATE, "s", 3);
    folder.assert_refused("merge s1 s3", &["1 shard of 3 is missing: 2"]);
    folder.assert_refused("merge s1 s2 s3 s2/shard.ogs", &["2/3", "repeated"]);
    folder.assert_refused("merge s1 s2 nowhere", &["nowhere", "shard"]);
    folder.assert_refused(&format!("{EVALUATE} --shard 2/3 -o s1"), &["holds shard 1/3"]);
    folder.assert_refused("report s1", &["merge"]);
    folder.assert_refused(&format!("{EVALUATE} --shard 4/3"), &["I/N"]);

    folder.edit("clinical.tsv", "older.tsv", |cells| cells[1][3] = "99".into());
    let others = [
        (EVALUATE.replace("--seed 9", "--seed 8 --shard 3/3"), "seed (8 and 9)"),
        (EVALUATE.replace("--folds 3", "--folds 4 --shard 3/3"), "folds"),
        (format!("{EVALUATE} --shard 3/4"), "number of shards"),
        (format!("{EVALUATE} --shard 3/3 --horizon 2y"), "horizon"),
        (format!("{EVALUATE} --shard 3/3 --clinical older.tsv"), "content of older.tsv"),
        ("pathways --study study.toml --shard 3/3".into(), "command"),
    ];
    for (command, difference) in others {
        folder.run(&format!("{command} -o other"));
        folder.assert_refused("merge s1 s2 other", &["other", difference]);
    }

    let mut bytes = std::fs::read(folder.path("s3/shard.ogs")).unwrap();
    *bytes.iter_mut().nth_back(20).unwrap() ^= 1;
    folder.write("damaged.ogs", bytes);
    folder.assert_refused("merge s1 s2 damaged.ogs", &["damaged.ogs", "checksum"]);

    folder.write("moved.tsv", folder.read("clinical.tsv"));
    folder.write("clinical.tsv", folder.read("older.tsv"));
    folder.assert_refused("merge s1 s2 s3", &["content of", "clinical.tsv"]);
    folder.run("merge s1 s2 s3 --study study.toml --clinical moved.tsv");
    assert!(folder.path("oncograph-evaluate/metrics.tsv").is_file());
}

#[test]
fn folds_of_the_wrong_size_are_refused_although_their_checksums_hold() {
    use oncograph_io::store::{Kind, Reader, Writer};
    const KIND: Kind = Kind { tag: *b"shard\0\0\0", version: 1, name: "shard", command: "" };
    let folder = small_study();
    for command in ["classify --models expression", "evaluate --models genes"] {
        folder.run(&format!("{command} --study study.toml --folds 4 --repeats 1 --shard 1/1 -o shard"));
        let (mut reader, mut header): (_, serde_json::Value) =
            Reader::open(&folder.path("shard/shard.ogs"), KIND).unwrap();
        let kinds = header["kinds"].as_array().unwrap().len();
        let options = &mut header["analysis"][command.split(' ').next().unwrap()];
        (options["folds"], options["repeats"]) = (2.into(), 2.into());
        let mut forged = Vec::new();
        let writer = (0..kinds).fold(Writer::new(&mut forged, KIND, &header).unwrap(), |writer, _| {
            writer.array(&reader.array::<u8>().unwrap()).unwrap()
        });
        writer.finish().unwrap();
        folder.write("forged.ogs", forged);
        folder.assert_refused("merge forged.ogs -o out", &["lacks its folds"]);
    }
}
