//! Scenarios to records and back, packing each usage only once.

use std::{cell::RefCell, sync::Arc};

use loadline::{
    engine::{
        demand::Profile,
        scenario::{Scenario, Settings},
    },
    formats::link::{self, LinkError, Record},
    worker::jobs::share::ExactLink,
};

use crate::workers;

const MOST_REMEMBERED: usize = 16;

thread_local! {
    /// Recent usage and a link that holds it. Going back then gives the very same profile, by which
    /// the page knows that a worker still has its rows.
    static PACKED: RefCell<Vec<(Arc<Profile>, Arc<str>)>> = RefCell::default();
}

fn remember(profile: Option<&Arc<Profile>>, link: Option<Arc<str>>) {
    PACKED.with_borrow_mut(|packed| {
        packed.extend(profile.cloned().zip(link));
        packed.drain(..packed.len().saturating_sub(MOST_REMEMBERED));
    });
}

pub async fn make(scenario: &Scenario, answer: String) -> Result<Record, String> {
    let usage = match &scenario.profile {
        Some(profile) => Some(pack(profile).await?),
        None => None,
    };
    Ok(Record::new(&scenario.settings, usage, super::today(), answer))
}

async fn pack(profile: &Arc<Profile>) -> Result<Arc<str>, String> {
    let known =
        PACKED.with_borrow(|packed| packed.iter().find(|(known, _)| Arc::ptr_eq(known, profile)).cloned());
    if let Some((_, link)) = known {
        return Ok(link);
    }
    let job = ExactLink(Scenario { settings: Settings::default(), profile: Some(profile.clone()) });
    let link: Arc<str> = workers::run(&job, &[], |_| ()).await?.into();
    remember(Some(profile), Some(link.clone()));
    Ok(link)
}

pub fn open(record: &Record) -> Result<Scenario, LinkError> {
    let holds_it = |(_, link): &&(Arc<Profile>, Arc<str>)| record.usage.as_ref() == Some(link);
    match PACKED.with_borrow(|packed| packed.iter().rfind(holds_it).cloned()) {
        Some((profile, _)) => Ok(Scenario { settings: record.settings()?, profile: Some(profile) }),
        None => record.open().inspect(|scenario| remember(scenario.profile.as_ref(), record.usage.clone())),
    }
}

pub fn open_link(text: &str) -> Result<Scenario, LinkError> {
    link::decode(text).inspect(|scenario| remember(scenario.profile.as_ref(), Some(text.into())))
}
