//! The answer in a sentence, and the four figures beside it.

use crate::prelude::*;

pub fn answer() -> AnyView {
    view! { <div class="answer"><p data-testid="answer"></p></div> }.into_any()
}
