//! Prints the public items in rustdoc's JSON files, one to a line, for `cargo xtask api`.
//!
//! rustdoc names an item by the module that defines it. The listing names it as a program does, so
//! that moving a private file changes no line.

use std::collections::{BTreeSet, HashMap};
use std::error::Error;
use std::path::PathBuf;

use public_api::{Builder, PublicItem};
use rustdoc_types::{Crate, Id, ItemEnum, ItemKind, Type};

/// Traits that stable Rust cannot name, and the type that a provider selects, which may change.
const NOT_PROMISED: [&str; 4] = [
    "marker::Freeze",
    "marker::StructuralPartialEq",
    "marker::UnsafeUnpin",
    "::Impl = ",
];

/// The start of a path in the one crate that programs depend on.
const KIT: &str = "hpke_kit::";

fn main() -> Result<(), Box<dyn Error>> {
    let flags = xflags::parse_or_exit! {
        /// rustdoc's JSON for each library.
        repeated files: PathBuf
    };
    let mut crates = Vec::new();
    for file in &flags.files {
        crates.push(serde_json::from_slice(&std::fs::read(file)?)?);
    }
    let names = Names::of(&crates)?;

    let mut lines = BTreeSet::new();
    for file in flags.files {
        let api = Builder::from_rustdoc_json(file)
            .omit_blanket_impls(true)
            .build()?;
        for line in api.items().map(|item| names.rewrite(&text_of(item))) {
            if !NOT_PROMISED.iter().any(|text| line.contains(text)) {
                lines.insert((subject(&line).to_owned(), line));
            }
        }
    }
    lines.iter().for_each(|(_, line)| println!("{line}"));
    Ok(())
}

/// The item as `public-api` prints it, with the colon that it leaves out of `Trait<Type: Bound>`.
fn text_of(item: &PublicItem) -> String {
    item.tokens().fold(String::new(), |line, token| {
        let joined =
            line.ends_with(char::is_alphanumeric) && token.text().starts_with(char::is_alphabetic);
        line + if joined { ": " } else { "" } + token.text()
    })
}

/// From each path that rustdoc may print for an item to the one in the listing.
struct Names(HashMap<String, String>);

impl Names {
    fn of(crates: &[Crate]) -> Result<Self, Box<dyn Error>> {
        let mut names = HashMap::new();
        let mut exports = Exports::new();
        for krate in crates {
            let summaries = krate.paths.values();
            for item in
                summaries.filter(|item| !matches!(item.kind, ItemKind::Module | ItemKind::Variant))
            {
                let name = match &item.path[..] {
                    // No program can name it, unless an export below says otherwise.
                    [library, .., name] if library.starts_with("hpke_") => {
                        format!("{library}::_::{name}")
                    }
                    [library, module, _, .., name]
                        if ["core", "alloc", "std"].contains(&&**library) =>
                    {
                        format!("{library}::{module}::{name}")
                    }
                    _ => continue,
                };
                names.insert(item.path.join("::"), name);
            }
            let root = krate.paths[&krate.root].path.join("::");
            collect(krate, krate.root, &root, &mut exports)?;
        }

        for (definition, paths) in exports {
            let preference = |path: &&String| {
                let renamed = last(path) != last(&definition);
                (!path.starts_with(KIT), renamed, path.matches("::").count())
            };
            let best = paths.iter().min_by_key(preference).unwrap_or(&definition);
            names.insert(definition.clone(), best.clone());
            for path in &paths {
                // Each of `hpke-kit`'s own paths is a promise, so each keeps its line.
                let name = if path.starts_with(KIT) { path } else { best };
                names.insert(path.clone(), name.clone());
            }
        }
        Ok(Self(names))
    }

    fn rewrite(&self, line: &str) -> String {
        let ends_path = |c: char| !c.is_alphanumeric() && !"_:".contains(c);
        let rewrite_piece = |piece: &str| {
            // The longest known start, since a member's name may follow the item's.
            let ends = piece.match_indices(|c| c == ':' || ends_path(c));
            let mut ends = ends.map(|(at, _)| at).chain([piece.len()]).rev();
            ends.find_map(|at| Some(self.0.get(&piece[..at])?.clone() + &piece[at..]))
                .unwrap_or_else(|| piece.to_owned())
        };
        line.split_inclusive(ends_path).map(rewrite_piece).collect()
    }
}

/// Each item's public paths, by the path of its definition.
type Exports = HashMap<String, BTreeSet<String>>;

/// Adds the item `id`, which is public as `path`, or what it holds if it is a module.
fn collect(krate: &Crate, id: Id, path: &str, exports: &mut Exports) -> Result<(), String> {
    let definition = |id| krate.paths.get(id).map(|item| item.path.join("::"));
    let defined_at = match krate.index.get(&id).map(|item| &item.inner) {
        Some(ItemEnum::Module(module)) => {
            for child in module.items.iter().filter_map(|id| krate.index.get(id)) {
                let (id, path) = match (&child.inner, &child.name) {
                    (ItemEnum::Use(import), _) if import.is_glob => {
                        return Err(format!(
                            "{path} exports {}::*; name each item",
                            import.source
                        ));
                    }
                    (ItemEnum::Use(import), _) => (import.id, format!("{path}::{}", import.name)),
                    (_, Some(name)) => (Some(child.id), format!("{path}::{name}")),
                    (_, None) => continue,
                };
                id.map_or(Ok(()), |id| collect(krate, id, &path, exports))?;
            }
            return Ok(());
        }
        // An alias that only adds a default, as `Suite` does, is how programs name its target.
        Some(ItemEnum::TypeAlias(alias)) => match &alias.type_ {
            Type::ResolvedPath(target) if last(&target.path) == last(path) => {
                let own = exports.entry(definition(&id).unwrap_or(path.to_owned()));
                own.or_default().insert(path.to_owned());
                definition(&target.id)
            }
            _ => definition(&id),
        },
        _ => definition(&id),
    };
    let paths = exports.entry(defined_at.unwrap_or(path.to_owned()));
    paths.or_default().insert(path.to_owned());
    Ok(())
}

fn last(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

/// The line from the item that it is about, so that sorting keeps an item's lines together.
fn subject(line: &str) -> &str {
    let line = line
        .split_once(" for ")
        .map_or(line, |(_, implementer)| implementer);
    &line[line.find("hpke_").unwrap_or(0)..]
}
