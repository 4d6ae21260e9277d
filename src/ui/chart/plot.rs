//! The canvas, kept painted, with the crosshair, tooltip and drag to zoom over it.

use leptos::{ev, html, prelude::*};
use loadline::chart::{Chart, Frame, Point, Reading, Rect, reading, scene};
use wasm_bindgen::{JsCast, prelude::Closure};
use web_sys::ResizeObserver;

use super::{
    ChartLink,
    paint::{self, Palette},
};
use crate::{state::app, widgets::can_wait};

/// A shorter drag is a click.
const SHORTEST_DRAG_PX: f64 = 6.0;

pub fn plot(
    chart: Memo<Chart>,
    link: ChartLink,
    canvas: NodeRef<html::Canvas>,
    caption_id: String,
) -> AnyView {
    let area = NodeRef::new();
    let frame = keep_painted(chart, link, canvas, can_wait(area));
    // The y of this chart's own pointer or keyboard focus. Linked charts show a cursor without it.
    let own_y = RwSignal::new(None::<f64>);
    let drag_from = RwSignal::new(None::<f64>);
    let reading = Memo::new(move |_| {
        let x = link.cursor.get()?;
        let frame = frame.get().filter(|frame| frame.x.holds(x))?;
        Some((reading(&chart.read(), &frame, x, own_y.get().unwrap_or(0.0))?, frame))
    });
    let point_at = move |event: &ev::PointerEvent| {
        let (x, y) = frame.get_untracked()?.values(pointer(event));
        link.cursor.set(Some(x));
        own_y.set(Some(y));
        Some(x)
    };
    let leave = move || {
        link.cursor.set(None);
        own_y.set(None);
        drag_from.set(None);
    };
    let on_down = move |event: ev::PointerEvent| {
        let can_drag =
            chart.read_untracked().can_zoom() && event.button() == 0 && event.pointer_type() != "touch";
        drag_from.set(point_at(&event).filter(|_| can_drag));
        if can_drag {
            _ = event_target::<web_sys::Element>(&event).set_pointer_capture(event.pointer_id());
        }
    };
    let on_up = move |event: ev::PointerEvent| {
        if let (Some(from), Some(to), Some(frame)) =
            (drag_from.get_untracked(), point_at(&event), frame.get_untracked())
            && frame.x_strip(from, to).width() >= SHORTEST_DRAG_PX
        {
            link.zoom_between(from, to);
        }
        drag_from.set(None);
    };
    let on_key = move |event: ev::KeyboardEvent| {
        let Some(frame) =
            frame.get_untracked().filter(|_| !(event.ctrl_key() || event.meta_key() || event.alt_key()))
        else {
            return;
        };
        let chart = chart.read_untracked();
        let rows = match event.key().as_str() {
            "ArrowDown" if chart.heat.is_some() => 1.0,
            "ArrowUp" if chart.heat.is_some() => -1.0,
            key if link.press(key, &chart, &frame) => 0.0,
            _ => return,
        };
        event.prevent_default();
        own_y.update(|y| *y = Some((y.unwrap_or(0.0) + rows).min(frame.y.to - 0.5).max(0.0)));
    };
    let dragged =
        move || Some(region("chart-drag", frame.get()?.x_strip(drag_from.get()?, link.cursor.get()?)));
    let keys = move || {
        let zoom = if chart.read().can_zoom() { "; drag, or press plus and minus, to zoom" } else { "" };
        format!("{}. Arrow keys read the values{zoom}.", chart.read().title)
    };
    let height = Memo::new(move |_| format!("{}px", chart.read().height_px()));
    view! {
        <div class="plot" node_ref=area style:height=height>
            <canvas
                node_ref=canvas
                role="img"
                tabindex="0"
                aria-label=keys
                aria-describedby=caption_id
                on:pointermove=move |event| _ = point_at(&event)
                on:pointerdown=on_down
                on:pointerup=on_up
                on:pointerleave=move |event| if event.pointer_type() != "touch" { leave() }
                on:blur=move |_| leave()
                on:dblclick=move |_| link.zoom.set(None)
                on:keydown=on_key
            ></canvas>
            {dragged}
            <div aria-live=move || if own_y.read().is_some() { "polite" } else { "off" }>
                {move || reading.get().map(|(reading, frame)| tooltip(reading, &frame))}
            </div>
        </div>
    }
    .into_any()
}

/// Repaints when the chart, the zoom, the theme or the width changes.
fn keep_painted(
    chart: Memo<Chart>,
    link: ChartLink,
    canvas: NodeRef<html::Canvas>,
    can_wait: Memo<bool>,
) -> RwSignal<Option<Frame>> {
    let frame = RwSignal::new(None);
    let size = watch_size(canvas);
    let palette = Memo::new(move |_| {
        app().theme.is_dark();
        size.track();
        canvas.get().map(|canvas| Palette::of(&canvas))
    });
    Effect::new(move || {
        let (width, pixel_ratio) = size.get();
        if let (Some(canvas), Some(palette)) = (canvas.get(), palette.get())
            && width > 0.0
            && !can_wait.get()
        {
            let chart = chart.read();
            let (scene, size) = (scene(&chart, width, link.zoom_of(&chart)), (width, chart.height_px()));
            frame.set(Some(scene.frame));
            // Setting a canvas's font lays the page out, so it waits for the other changes of this move.
            queue_microtask(move || paint::paint(&canvas, &scene, size, pixel_ratio, &palette));
        }
    });
    frame
}

/// The canvas's width in CSS pixels, and the device pixels in one of them.
fn watch_size(canvas: NodeRef<html::Canvas>) -> Memo<(f64, f64)> {
    let size = RwSignal::new((0.0, 1.0));
    let measure = move || {
        if let Some(canvas) = canvas.try_get_untracked().flatten() {
            size.try_set((canvas.get_bounding_client_rect().width(), window().device_pixel_ratio()));
        }
    };
    let callback = Closure::<dyn Fn()>::new(measure);
    let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok();
    let watcher = StoredValue::new_local((observer, callback));
    canvas.on_load(move |canvas| {
        _ = watcher.try_with_value(|(observer, _)| observer.iter().for_each(|it| it.observe(&canvas)))
    });
    // A change of zoom or of screen changes the pixel ratio and perhaps no width.
    let on_resize = window_event_listener(ev::resize, move |_| measure());
    on_cleanup(move || {
        on_resize.remove();
        watcher.try_with_value(|(observer, _)| observer.iter().for_each(ResizeObserver::disconnect));
    });
    Memo::new(move |_| size.get())
}

fn pointer(event: &ev::PointerEvent) -> Point {
    (f64::from(event.offset_x()), f64::from(event.offset_y()))
}

fn px(length: f64) -> String {
    format!("{}px", length.round())
}

fn region(class: &'static str, rect: Rect) -> impl IntoView {
    view! {
        <div class=class style:left=px(rect.left) style:top=px(rect.top) style:width=px(rect.width()) style:height=px(rect.height())></div>
    }
}

fn tooltip(reading: Reading, frame: &Frame) -> AnyView {
    let line = frame.x_strip(reading.x, reading.x);
    let row = |(ink, name, value): (loadline::chart::Ink, String, String)| {
        view! { <div><span class=format!("swatch solid ink-{}", ink.name())></span><span>{name}</span><b>{value}</b></div> }
    };
    let (left, top) = if frame.horizontal { (line.right, line.top) } else { (line.left, line.top) };
    let is_in_right_half = left > (frame.plot.left + frame.plot.right) / 2.0;
    view! {
        {region("crosshair", line)}
        <div class="tooltip" class:flipped=is_in_right_half style:left=px(left) style:top=px(top)>
            <p>{reading.heading}</p>
            {reading.rows.into_iter().map(row).collect_view()}
        </div>
    }
    .into_any()
}
