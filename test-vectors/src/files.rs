//! Finding and reading the official vector files.

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fmt, fs, io};

use serde_json::Value;

const ADVICE: &str = "run `cargo xtask vectors`, or name its folder in HPKE_VECTORS";

/// Why a vector file, or a field in it, could not be read.
#[derive(Clone, PartialEq, Eq)]
pub struct LoadError(pub(crate) String);

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for LoadError {}

/// Reads the official file `name`, such as `"rfc9180.json"`.
///
/// It looks first in the folder that `HPKE_VECTORS` names, then in the workspace's `.vectors`, which
/// `cargo xtask vectors` fills. A file that is not found gives `None`, and a notice on standard
/// error that the test harness does not hide.
///
/// # Errors
/// The file cannot be read or is not JSON, or it is missing and `HPKE_REQUIRE_VECTORS` is `1`.
pub fn load(name: &str) -> Result<Option<Value>, LoadError> {
    Lookup::from_env().load(name)
}

/// The bytes of the hex string in `object[field]`.
///
/// # Errors
/// The field is absent, or is not hex.
pub fn bytes(object: &Value, field: &str) -> Result<Vec<u8>, LoadError> {
    hex::decode(text(object, field)?)
        .map_err(|error| LoadError(format!("the field `{field}` is not hex: {error}")))
}

pub(crate) fn text<'a>(object: &'a Value, field: &str) -> Result<&'a str, LoadError> {
    object[field]
        .as_str()
        .ok_or_else(|| LoadError(format!("the field `{field}` is absent or not a string")))
}

pub(crate) fn number<T: TryFrom<u64>>(object: &Value, field: &str) -> Result<T, LoadError> {
    object[field]
        .as_u64()
        .and_then(|number| number.try_into().ok())
        .ok_or_else(|| LoadError(format!("the field `{field}` is absent or out of range")))
}

/// The items of an array, or none if `value` is something else.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Where files are looked for, and whether a missing one is an error.
pub(crate) struct Lookup {
    folders: Vec<PathBuf>,
    required: bool,
}

impl Lookup {
    pub(crate) fn from_env() -> Self {
        Self::new(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join(".."),
            env::var_os("HPKE_VECTORS"),
            env::var_os("HPKE_REQUIRE_VECTORS").is_some_and(|value| value == "1"),
        )
    }

    pub(crate) fn new(workspace: &Path, named: Option<OsString>, required: bool) -> Self {
        // Cargo runs each crate's tests in that crate's folder, so a relative name is the workspace's.
        let folders = named
            .filter(|folder| !folder.is_empty())
            .into_iter()
            .chain([".vectors".into()])
            .map(|folder| workspace.join(folder))
            .collect();
        Self { folders, required }
    }

    pub(crate) fn load(&self, name: &str) -> Result<Option<Value>, LoadError> {
        let found = self.find(name)?;
        if found.is_none() {
            notify_once(format!(
                "SKIPPED: the official vectors in {name} were not found: {ADVICE}"
            ));
        }
        Ok(found)
    }

    fn find(&self, name: &str) -> Result<Option<Value>, LoadError> {
        for path in self.folders.iter().map(|folder| folder.join(name)) {
            let fail = |error: &dyn fmt::Display| LoadError(format!("{}: {error}", path.display()));
            match fs::read(&path) {
                Ok(json) => {
                    return serde_json::from_slice(&json)
                        .map_err(|error| fail(&error))
                        .map(Some);
                }
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(fail(&error)),
            }
        }
        if self.required {
            return Err(LoadError(format!(
                "{name} is missing and HPKE_REQUIRE_VECTORS is 1: {ADVICE}"
            )));
        }
        Ok(None)
    }
}

/// Writes past the test harness, which hides the `eprintln!` of a test that passes.
fn notify_once(notice: String) {
    static GIVEN: Mutex<Vec<String>> = Mutex::new(Vec::new());
    if let Ok(mut given) = GIVEN.lock()
        && !given.contains(&notice)
    {
        // The report lists the file too, so a closed standard error loses nothing.
        let _ = writeln!(io::stderr(), "{notice}");
        given.push(notice);
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// A workspace folder inside a temporary one.
    pub(crate) struct Scratch(PathBuf);

    impl Scratch {
        pub(crate) fn new(test: &str) -> Self {
            let folder = env::temp_dir().join(format!("hpke-kit-{test}-{}", std::process::id()));
            fs::create_dir_all(folder.join("workspace")).unwrap();
            Self(folder)
        }

        pub(crate) fn write(&self, path: &str, contents: &str) {
            let path = self.0.join("workspace").join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, contents).unwrap();
        }

        pub(crate) fn lookup(&self, required: bool) -> Lookup {
            Lookup::new(&self.0.join("workspace"), Some("named".into()), required)
        }
    }

    impl Drop for Scratch {
        fn drop(&mut self) {
            let _ = fs::remove_dir_all(&self.0);
        }
    }

    #[test]
    fn each_folder_hides_the_later_ones() {
        let scratch = Scratch::new("order");
        for (index, folder) in [".vectors", "named"].iter().enumerate() {
            scratch.write(&format!("{folder}/a.json"), &index.to_string());
            assert_eq!(scratch.lookup(true).load("a.json"), Ok(Some(index.into())));
        }
    }

    #[test]
    fn a_missing_file_is_an_error_only_when_required() {
        let scratch = Scratch::new("missing");
        let name = "absent.json";
        assert_eq!(scratch.lookup(false).find(name), Ok(None));
        let error = scratch.lookup(true).load(name).unwrap_err();
        assert!(error.0.contains(name) && error.0.contains("HPKE_REQUIRE_VECTORS"));
    }

    #[test]
    fn a_damaged_file_is_an_error_even_with_a_good_copy_behind_it() {
        let scratch = Scratch::new("damaged");
        scratch.write("named/a.json", "[1,");
        scratch.write(".vectors/a.json", "[1]");
        let error = scratch.lookup(false).load("a.json").unwrap_err();
        assert!(
            error.0.contains("a.json") && error.0.contains("EOF"),
            "{error}"
        );
    }

    #[test]
    fn a_bad_field_is_named() {
        let object = serde_json::json!({"good": "0aFf", "odd": "abc"});
        assert_eq!(bytes(&object, "good"), Ok(vec![0x0a, 0xff]));
        for field in ["odd", "absent"] {
            assert!(bytes(&object, field).unwrap_err().0.contains(field));
        }
    }
}
