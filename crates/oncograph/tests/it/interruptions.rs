//! What the system may do to a job: earlier results stay, nothing partial looks finished, and a run resumes.

use std::fs;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::folder::Folder;
use crate::small_study::small_study;

const RUN: &str = "run study.toml --repeats 1 --skip subtypes";
/// It reaches `evaluate` soon, and stays there.
const ENDLESS: &str = "run study.toml --repeats 1 --skip subtypes --permutations 10000 --threads 1";
const HIDDEN: &str = "out/.oncograph-unfinished";

impl Folder {
    /// Starts the program after some commands of the shell.
    fn start(&self, setup: &str, arguments: &str) -> Child {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{setup} exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_oncograph")]);
        command.current_dir(self.path(".")).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, setup: &str, arguments: &str, words: &[&str]) {
        let before = self.contents(".");
        let output = self.start(setup, arguments).wait_with_output().unwrap();
        let messages = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{arguments}: {messages}");
        assert!(words.iter().all(|word| messages.contains(word)), "{messages} lacks one of {words:?}");
        assert!(before == self.contents("."), "{arguments} changed the folder");
    }

    fn wait_for(&self, file: &str, child: &mut Child) {
        while !self.path(file).exists() {
            assert!(child.try_wait().unwrap().is_none(), "it ended without {file}");
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn reused(&self) -> String {
        let record: serde_json::Value = serde_json::from_str(&self.read("out/run.json")).unwrap();
        record["reused"]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| name.as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    }
}

fn signal(child: &mut Child, name: &str) -> Option<i32> {
    assert!(
        Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success()
    );
    std::os::unix::process::ExitStatusExt::signal(&child.wait().unwrap())
}

#[test]
fn a_stopped_run_leaves_earlier_results_and_resumes() {
    let folder = small_study();
    folder.run(&format!("{RUN} -o straight"));
    for (name, number) in [("KILL", 9), ("INT", 2), ("TERM", 15)] {
        folder.run(&format!("{RUN} --seed 5 -o out"));
        let (earlier, record) = (folder.contents("out"), folder.read("out/run.json"));
        let mut child = folder.start("", &format!("{ENDLESS} -o out"));
        folder.wait_for(&format!("{HIDDEN}/new/pathways/run.json"), &mut child);
        folder.assert_refused(&format!("{RUN} -o out"), &["another oncograph job", "--out"]);
        assert_eq!(signal(&mut child, name), Some(number));
        let mut now = folder.contents("out");
        now.retain(|path, _| !path.starts_with('.'));
        assert!(now == earlier && folder.read("out/run.json") == record);

        folder.assert_refused(&format!("{RUN} --folds 1 -o out"), &["folds"]);
        assert!(folder.run(&format!("{RUN} -o out")).contains("Reused"));
        assert!(
            folder.reused().starts_with("check networks compare") && folder.reused().ends_with("pathways")
        );
        assert!(folder.contents("out") == folder.contents("straight"));
    }
}

#[test]
fn a_kill_at_any_moment_never_leaves_a_mixture_that_looks_finished() {
    let folder = small_study();
    let command = |seed: u64| format!("pathways --study study.toml --permutations 19 --seed {seed}");
    let results = [1, 2].map(|seed| {
        folder.run(&format!("{} -o whole{seed}", command(seed)));
        folder.contents(&format!("whole{seed}"))
    });
    for step in 0..40 {
        folder.run(&format!("{} -o out", command(1)));
        assert!(folder.contents("out") == results[0]);
        let mut child = folder.start("", &format!("{} -o out", command(2)));
        std::thread::sleep(Duration::from_micros(step * step * 30));
        child.kill().and_then(|()| child.wait()).unwrap();
        let mut now = folder.contents("out");
        now.retain(|path, _| !path.starts_with('.'));
        assert!(!folder.path("out/run.json").exists() || results.contains(&now));
    }
}

#[test]
fn a_stage_is_reused_only_with_the_same_inputs_and_options() {
    let folder = small_study();
    folder.write("seeds.txt", "node1\nnode2\nnode3\n");
    folder.write("pairs.tsv", folder.read("graph.tsv"));
    let run = |flags: &str| {
        let command = format!("{RUN} --ppi graph.tsv --seeds seeds.txt --background pairs.tsv {flags}");
        folder.run(&format!("{command} -o out"));
        folder.run(&format!("{command} --fresh -o fresh"));
        folder.assert_same("out", "fresh");
        folder.reused()
    };
    assert_eq!(run(""), "");
    assert_eq!(run(""), "check networks compare propagate classify differential pathways evaluate train");
    assert_eq!(run("--folds 3 --method ssn"), "check classify differential pathways train");
    fs::remove_file(folder.path("out/pathways/activity.tsv")).unwrap();
    assert_eq!(run("--folds 3"), "check classify differential evaluate train");
    folder.edit("pairs.tsv", "pairs.tsv", |cells| cells.truncate(50));
    assert_eq!(run("--folds 3"), "check classify differential pathways evaluate train");
    folder.edit("expression.tsv", "expression.tsv", |cells| cells[1][1] = "9.5".into());
    assert_eq!(run("--folds 3"), "");
    assert_eq!(run("--folds 3 --format parquet"), "");
    assert_eq!(run("--folds 3 --format parquet --seed 2"), "");
}

#[test]
fn ctrl_c_leaves_nothing_of_a_single_analysis() {
    let folder = small_study();
    let mut child = folder.start("", "evaluate --study study.toml --permutations 10000 --threads 1 -o out");
    folder.wait_for(&format!("{HIDDEN}/lock"), &mut child);
    assert_eq!(signal(&mut child, "INT"), Some(2));
    assert!(!folder.path("out").exists());
}

#[test]
fn a_write_that_fails_changes_nothing() {
    let folder = small_study();
    folder.run("pathways --study study.toml -o out");
    let full = "ulimit -f 4;";
    folder.assert_fails(full, "pathways --study study.toml --seed 2 -o out", &["out/", "too large"]);
    folder.assert_fails(full, "pathways --study study.toml -o new/out", &["new/out/", "too large"]);
    folder.assert_fails(full, "report out", &["out/", "too large"]);
    folder.assert_fails(full, "convert expression.tsv --force -o graph.tsv", &["graph.tsv", "too large"]);
    if cfg!(target_os = "linux") {
        folder.assert_fails("", "pathways --study study.toml -o /proc/out", &["/proc/out"]);
        folder.assert_fails("", "convert expression.tsv > /dev/full", &["No space left"]);
    }
}

#[test]
fn a_closed_pipe_is_no_fault() {
    let folder = small_study();
    for command in [
        "networks --study study.toml --background all -o out",
        "edges out",
        "convert expression.tsv",
        "completions bash",
    ] {
        // The program starts only once the pipes are closed.
        let mut child = folder.start("while [ ! -e go ]; do sleep 0.01; done; rm go;", command);
        drop((child.stdout.take(), child.stderr.take()));
        folder.write("go", "");
        assert_eq!(child.wait().unwrap().code(), Some(0), "{command}");
    }
}

#[test]
fn a_job_that_cannot_fit_is_refused_with_its_estimate() {
    let folder = small_study();
    let small = "export ONCOGRAPH_MEMORY_MB=20;";
    folder.assert_fails(small, "demo -o out", &["run needs about", "MB", "allows 20 MB"]);
    let row = "\t1".repeat(2000);
    let header: String = (0..2000).map(|sample| format!("\ts{sample}")).collect();
    folder.write(
        "wide.tsv",
        (0..4000).fold(format!("gene{header}\n"), |text, gene| text + &format!("g{gene}{row}\n")),
    );
    folder.assert_fails(small, "inspect wide.tsv", &["reading wide.tsv needs about"]);
    if cfg!(target_os = "linux") {
        folder.assert_fails(
            "ulimit -v 250000;",
            "demo --threads 2 -o out",
            &["needs about", "ulimit allows 256 MB"],
        );
    }
}

#[test]
fn skipping_keeps_the_results_that_still_hold() {
    let folder = small_study();
    let run = |flags: &str| folder.run(&format!("{RUN} {flags} -o out"));
    run("");
    let whole = folder.contents("out/train");
    assert!(run("--skip train,evaluate,networks").contains("results of train still hold"));
    assert!(folder.contents("out/train") == whole && folder.path("out/evaluate/run.json").exists());
    assert!(run("--skip train --seed 2").contains("warning: the earlier results of train"));
    assert!(!folder.path("out/train").exists());
}
