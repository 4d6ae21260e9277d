//! Telling files apart. It takes every reader's tables, which the page is spared this way.

use serde::{Deserialize, Serialize};
use web_sys::File;

use crate::{
    formats::detect::{self, Content},
    worker::{Context, Job},
};

#[derive(Serialize, Deserialize)]
pub struct Detect;

impl Job for Detect {
    const NAME: &str = "detect";
    /// One for each file.
    type Output = Vec<Content>;

    async fn run(self, context: &Context) -> Result<Vec<Content>, String> {
        let mut contents = Vec::new();
        for file in &context.files {
            let length = detect::head_bytes(&head(file, 8.0).await?);
            contents.push(detect::content(&head(file, length).await?));
        }
        Ok(contents)
    }
}

async fn head(file: &File, length: f64) -> Result<Vec<u8>, String> {
    let unreadable =
        || format!("{} could not be read. If it is a folder, open the files in it.", file.name());
    let head = file.slice_with_f64_and_f64(0.0, length).map_err(|_| unreadable())?;
    gloo::file::futures::read_as_bytes(&head.into()).await.map_err(|_| unreadable())
}
