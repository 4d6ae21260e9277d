//! The jobs that the opening did before the page was loaded, so that its answer stays on screen without a gap.

use js_sys::{Array, Reflect, Uint8Array};
use loadline::worker::message;
use wasm_bindgen::JsCast;

/// The reply to exactly this job, if the opening did it. It is given once.
///
/// The boot script leaves a list in `window.openingJobs`: each job's bytes, its output and its stamp.
pub fn take_reply(name: &str, body: &Array) -> Option<Array> {
    let all: Array = Reflect::get(&gloo::utils::window(), &"openingJobs".into()).ok()?.dyn_into().ok()?;
    let bytes = |list: &Array| list.get(0).dyn_ref().map(Uint8Array::to_vec);
    let is_same = |done: &Array| done.get(2) == message::stamp(name) && bytes(done) == bytes(body);
    let place = all.iter().position(|done| is_same(done.unchecked_ref()))?;
    let reply = all.get(place as u32).unchecked_into();
    all.set(place as u32, Array::new().into());
    Some(reply)
}
