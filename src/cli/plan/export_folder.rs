//! `plan --export`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use loadline::{
    engine::study::totals::Planned,
    formats::deploy::{self, File},
};
use serde_json::json;

use crate::{
    out_file::OutFile,
    output::{Output, Result},
};

pub struct Folder {
    path: PathBuf,
    /// In the order of [`deploy::NAMES`].
    files: Vec<OutFile>,
}

/// What was written, and the names in the folder that are left from another plan.
pub struct Written {
    folder: PathBuf,
    files: Vec<File>,
    stale: Vec<&'static str>,
}

impl Folder {
    pub fn new(path: &Path, inputs: &[&Path]) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err(format!("{} is a file. Give --export a folder.", path.display()).into());
        }
        let files = deploy::NAMES.iter().map(|name| OutFile::new("--export", &path.join(name), inputs));
        Ok(Self { path: path.to_owned(), files: files.collect::<Result<_>>()? })
    }

    pub fn write(self, planned: Planned) -> Result<Written> {
        let (files, mut stale) = (deploy::files(planned.workload, &planned.answer.outcome), Vec::new());
        if files.is_empty() {
            return Err("The plan has no GPUs and no provider, so there is nothing to export.".into());
        }
        fs::create_dir_all(&self.path).map_err(|error| {
            format!("{} cannot be made: {}. Give --export another path.", self.path.display(), error.kind())
        })?;
        for (name, out) in deploy::NAMES.into_iter().zip(&self.files) {
            match files.iter().find(|file| file.name == name) {
                Some(file) => out.write(&file.text)?,
                None => stale.extend(self.path.join(name).exists().then_some(name)),
            }
        }
        Ok(Written { folder: self.path, files, stale })
    }
}

impl Written {
    pub fn add_to(&self, output: &mut Output, as_json: bool) {
        let path = |name: &str| self.folder.join(name).display().to_string();
        let stale =
            |name: &&str| format!("{} is not of this plan, which needs no such file. Delete it.", path(name));
        output.warnings.extend(self.stale.iter().map(stale));
        if as_json {
            output.json["export"] =
                self.files.iter().map(|file| json!({ "file": file.name, "notes": file.notes })).collect();
            return;
        }
        output.text = format!("{}\n\nExported\n", output.text.trim_end());
        for file in &self.files {
            output.text += &format!("  {}: {}\n", path(&file.name), file.summary);
            output.text.extend(file.notes.iter().map(|note| format!("    {note}\n")));
        }
    }
}
