//! Rules on the source that the compiler does not enforce.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use oncograph::request::Usage;

const LIBRARIES: [&str; 5] =
    ["oncograph-core", "oncograph-io", "oncograph-results", "oncograph-report", "oncograph"];

type Module = Vec<String>;

/// Each module of a crate, with its code but for comments and tests.
fn modules(name: &str) -> BTreeMap<Module, String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src");
    let (mut paths, mut modules) = (vec![root.clone()], BTreeMap::new());
    while let Some(path) = paths.pop() {
        let parts = path.strip_prefix(&root).unwrap().with_extension("");
        let module: Module = parts
            .iter()
            .map(|part| part.to_str().unwrap().into())
            .filter(|part| part != "mod" && part != "lib")
            .collect();
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|ending| ending == "rs")
            && !module.iter().any(|part| part == "tests" || part == "naive")
        {
            let text = fs::read_to_string(path).unwrap();
            let lines = text.lines().take_while(|line| !line.starts_with("mod tests {"));
            modules.insert(
                module,
                lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"),
            );
        }
    }
    modules
}

/// The paths in some code that follow `start`, with braces spelled out.
fn paths(code: &str, start: &str) -> Vec<Module> {
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    let after = |(at, _): (usize, &str)| {
        let rest = &code[at + start.len()..];
        let (stem, tail) = rest.split_at(rest.find(|c| !is_name(c) && c != ':').unwrap_or(rest.len()));
        let ends = tail.strip_prefix('{').map_or("", |list| list.split('}').next().unwrap());
        let path = |end: &str| format!("{stem}{}", end.trim()).split("::").map(String::from).collect();
        ends.split(',').map(path).collect::<Vec<_>>()
    };
    code.match_indices(start).filter(|&(at, _)| !code[..at].ends_with(':')).flat_map(after).collect()
}

/// The module that declares what a path names, following `pub use`.
fn home(modules: &BTreeMap<Module, String>, mut module: Module, path: &[String]) -> Module {
    for name in path {
        let child = [&module[..], std::slice::from_ref(name)].concat();
        if name == "super" {
            module.pop();
        } else if modules.contains_key(&child) {
            module = child;
        } else {
            let passed_on = ["pub use self::", "pub use ", "pub(crate) use self::"]
                .iter()
                .flat_map(|start| paths(&modules[&module], start));
            let is_it = |path: &Module| {
                path.last() == Some(name) && modules.contains_key(&[&module[..], &path[..1]].concat())
            };
            return passed_on
                .into_iter()
                .find(is_it)
                .map_or(module.clone(), |path| home(modules, module.clone(), &path));
        }
    }
    module
}

/// The modules that import each other in a circle, among the children of one parent.
fn circles(modules: &BTreeMap<Module, String>) -> BTreeSet<[String; 2]> {
    let mut imports = BTreeSet::new();
    for (module, code) in modules {
        let parent = module[..module.len().saturating_sub(1)].to_vec();
        for (start, base) in [("crate::", Vec::new()), ("super::", parent)] {
            for target in paths(code, start).iter().map(|path| home(modules, base.clone(), path)) {
                let fork = module.iter().zip(&target).position(|(a, b)| a != b);
                imports.extend(fork.map(|at| [module, &target].map(|end| end[..=at].join("::"))));
            }
        }
    }
    // An import is in no circle if nothing imports its source, or if its target imports nothing.
    loop {
        let before = imports.clone();
        imports.retain(|[from, to]| {
            before.iter().any(|[_, end]| end == from) && before.iter().any(|[start, _]| start == to)
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let found: Vec<_> = LIBRARIES
        .iter()
        .map(|name| (name, circles(&modules(name))))
        .filter(|(_, found)| !found.is_empty())
        .collect();
    assert!(found.is_empty(), "{found:?}");

    let made_up = [
        ("", "pub use b::Thing;"),
        ("a", "use crate::Thing;"),
        ("b", "use super::{c, other};"),
        ("c", "use crate::a::f;"),
    ];
    let made_up =
        made_up.map(|(name, code)| (name.split_terminator(' ').map(String::from).collect(), code.to_owned()));
    assert_eq!(circles(&made_up.into()).len(), 3);
}

#[test]
fn messages_name_real_options_and_only_the_program_spells_them_as_flags() {
    let options: BTreeSet<&str> =
        Usage::all().iter().flat_map(|usage| &usage.fields).map(|field| field.name).collect();
    let mut named = 0;
    for (module, code) in LIBRARIES.iter().flat_map(|name| modules(name)) {
        let names = code.split('⟨').skip(1).filter_map(|rest| Some(rest.split_once('⟩')?.0));
        for name in names.filter(|name| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')) {
            assert!(options.contains(name), "{module:?} names `{name}`");
            named += 1;
        }
        let flag = options.iter().find(|option| code.contains(&format!("--{}", option.replace('_', "-"))));
        assert!(flag.is_none() || module[0] == "cli", "{module:?} spells {flag:?} as a flag");
    }
    assert!(named > 100);
}
