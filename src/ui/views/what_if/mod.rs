//! The What-if view.

mod levers;
mod stress;

use crate::prelude::*;

pub fn view() -> AnyView {
    view! {
        {levers::cards()}
        {stress::cards()}
        <Card
            title="Future events"
            caption="Lay these over the demand. The plan is sized again for them, and every view follows."
        >
            <div class="overlays">
                {["growth", "cascade", "batch_window", "surge", "new_customer"]
                    .map(|overlay| view! { <div><Input key=format!("overlays.{overlay}") /></div> })
                    .collect_view()}
            </div>
        </Card>
    }
    .into_any()
}
