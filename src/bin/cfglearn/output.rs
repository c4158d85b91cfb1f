//! Files that a command writes at its end.

use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::{Failure, Result};

/// A file that has been found writable. It is replaced whole or not at all.
#[derive(Debug)]
pub struct Output<'a> {
    path: &'a Path,
    /// Where the path leads. `None` for a device or a pipe, which must be written to and not replaced.
    file: Option<PathBuf>,
}

impl<'a> Output<'a> {
    /// Fails now if writing would fail later.
    pub fn check(path: &'a Path) -> Result<Self> {
        let file = match fs::metadata(path) {
            _ if path.as_os_str().as_encoded_bytes().ends_with(b"/") => Err(ErrorKind::IsADirectory.into()),
            Ok(found) if found.is_dir() => Err(ErrorKind::IsADirectory.into()),
            Ok(found) if !found.is_file() => Ok(None),
            Ok(found) if found.permissions().readonly() => Err(ErrorKind::PermissionDenied.into()),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => resolved(path).and_then(|file| draft(&file).map(|_| Some(file))),
        };
        Ok(Self { path, file: file.map_err(|error| cannot_write(path, &error))? })
    }

    pub fn write(&self, contents: &str) -> Result<()> {
        let written = match &self.file {
            None => fs::write(self.path, contents),
            Some(file) => draft(file).and_then(|mut draft| {
                draft.write_all(contents.as_bytes())?;
                if let Ok(old) = fs::metadata(file) {
                    draft.as_file().set_permissions(old.permissions())?;
                }
                draft.as_file().sync_all()?;
                draft.persist(file)?;
                Ok(())
            }),
        };
        written.map_err(|error| cannot_write(self.path, &error))
    }
}

/// Fails if the folder could not be made and written to. It makes nothing.
pub fn check_folder(path: &Path) -> Result<()> {
    let existing = path.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    draft_in(existing).map(drop).map_err(|error| cannot_write(path, &error))
}

/// The one name of a file that need not exist yet, with links followed. Its folder must exist.
pub fn resolved(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|missing| {
        let path = path::absolute(path)?;
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(missing)?;
        Ok(folder.canonicalize()?.join(name))
    })
}

fn draft(file: &Path) -> io::Result<NamedTempFile> {
    draft_in(file.parent().unwrap_or(file))
}

/// An empty file with the permissions that any new file gets.
fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".cfglearn-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
}

pub fn cannot_write(path: &Path, error: &io::Error) -> Failure {
    Failure::input(format!("cannot write {}: {error}", path.display()))
}
