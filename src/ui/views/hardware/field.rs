//! A number field for a benchmark's figures, which are not scenario keys.

use web_sys::HtmlInputElement;

use crate::prelude::*;

/// `on_change` gets `None` for a field that was emptied. A number outside `range` is refused in place.
pub fn number_field(
    label: String,
    range: (f64, f64),
    value: impl Fn() -> Option<f64> + Send + Sync + 'static,
    on_change: impl Fn(Option<f64>) + 'static,
) -> AnyView {
    let text = move || value().map(|value| words::number(value).replace(',', "")).unwrap_or_default();
    let changed = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        if input.report_validity() {
            on_change(Some(input.value_as_number()).filter(|number| number.is_finite()));
        }
    };
    view! { <input type="number" step="any" min=range.0 max=range.1 aria-label=label prop:value=text on:change=changed /> }
        .into_any()
}
