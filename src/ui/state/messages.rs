//! What the page has to tell the user, wherever they are looking.

use leptos::prelude::*;

/// Who raised an error. Its next error takes that one's place, and its next success clears it.
pub type Reporter = u32;

/// The reporter of errors that belong to no task, such as a refused edit.
pub const EDITS: Reporter = 0;

#[derive(Clone, Copy, Default)]
pub struct Messages {
    errors: RwSignal<Vec<(Reporter, String)>>,
    /// News that is no error.
    pub note: RwSignal<Option<String>>,
}

impl Messages {
    /// Each different error, oldest first.
    pub fn errors(self) -> Vec<String> {
        let mut texts: Vec<String> = Vec::new();
        for (_, text) in self.errors.get() {
            if !texts.contains(&text) {
                texts.push(text);
            }
        }
        texts
    }

    pub fn report(self, reporter: Reporter, outcome: Result<(), String>) {
        self.errors.maybe_update(|errors| {
            let had_error = errors.extract_if(.., |(from, _)| *from == reporter).count() > 0;
            errors.extend(outcome.clone().err().map(|text| (reporter, text)));
            had_error || outcome.is_err()
        });
    }

    pub fn dismiss(self, error: &str) {
        self.errors.write().retain(|(_, text)| text != error);
    }

    pub fn clear(self) {
        self.errors.set(Vec::new());
        self.note.set(None);
    }
}
