//! Progress bars and the closing summary, all on standard error.

use std::io::Write;
use std::path::Path;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use oncograph_core::{Observer, Result, spell};
use oncograph_io::words::{flag, list};
use oncograph_results::statements::{Statement, Warning};
use oncograph_results::{FIGURES, Manifest, PAGE, Results};

/// Shows progress when standard error is a terminal.
pub struct Terminal {
    bar: ProgressBar,
    quiet: bool,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        let target = if quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        Self { bar: ProgressBar::with_draw_target(None, target), quiet }
    }

    pub fn summarise(&self, results: &Results, folder: &Path) {
        self.bar.finish_and_clear();
        let manifests = || std::iter::once(results).chain(&results.parts).map(|part| &part.manifest);
        if !self.quiet {
            section(
                "Input",
                distinct(manifests().flat_map(|part| &part.notes).map(|note| spell(note, flag))),
            );
            for Manifest { command, findings, .. } in manifests().skip(1).chain([&results.manifest]) {
                section(
                    &(command[..1].to_uppercase() + &command[1..]),
                    findings.iter().map(|finding| finding.line(flag)).collect(),
                );
            }
        }
        for warning in distinct(manifests().flat_map(|part| &part.warnings).map(|warning| warning.line(flag)))
        {
            say(&format!("warning: {warning}"));
        }
        if !self.quiet {
            let reused = results.manifest.reused.as_ref().filter(|reused| !reused.is_empty());
            reused.inspect(|kinds| {
                say(&format!("Reused from an earlier run with the same inputs: {}.", list(*kinds, 20)))
            });
            say(&format!("The results are in {}", folder.display()));
        }
        results.manifest.hides_patients.inspect(|&hides_patients| self.name_report(folder, hides_patients));
    }

    pub fn remark(&self, notes: &[String], warnings: &[Warning]) {
        notes.iter().filter(|_| !self.quiet).for_each(|note| say(&spell(note, flag)));
        warnings.iter().for_each(|warning| say(&format!("warning: {}", warning.line(flag))));
    }

    pub fn name_report(&self, folder: &Path, hides_patients: bool) {
        if !self.quiet {
            let [page, figures] = [PAGE, FIGURES].map(|name| folder.join(name).display().to_string());
            let kind = if hides_patients { "groups only" } else { "with data on single patients" };
            say(&format!("Open {page} for the report ({kind}); its figures are in {figures}"));
        }
    }
}

impl Observer for Terminal {
    fn begin(&self, task: &str, steps: usize) {
        let template = if steps > 0 { "{msg:32} [{bar:30}] {percent:>3}% {eta}" } else { "{msg}" };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style.progress_chars("=> "));
        }
        self.bar.set_length(steps as u64);
        self.bar.reset();
        self.bar.set_message(task.to_owned());
    }

    fn advance(&self, steps: usize) -> Result<()> {
        self.bar.inc(steps as u64);
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn distinct(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    lines.filter(|line| seen.insert(line.clone())).collect()
}

fn section(title: &str, lines: Vec<String>) {
    if !lines.is_empty() {
        say(title);
        lines.iter().for_each(|line| say(&format!("  {line}")));
        say("");
    }
}

/// Prints a line. Control characters in users' ids are shown, not obeyed, and a closed stream is no fault.
pub fn say(line: &str) {
    let shown: String = line
        .chars()
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() })
        .collect();
    writeln!(std::io::stderr(), "{shown}").ok();
}
