//! `loadline simulate`.

use crate::output::{Output, Result};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: &Args) -> Result<Output> {
    Err("this command is not built yet".into())
}
