//! Time zones by name.

use jiff::{
    Timestamp,
    tz::{Offset, TimeZone},
};

use crate::engine::demand::Clock;

/// A zone from the IANA database, or a fixed offset such as `+05:30` or `UTC-8`.
pub fn find_zone(name: &str) -> Result<TimeZone, String> {
    let name = name.trim();
    fixed_offset(name).map(TimeZone::fixed).or_else(|| TimeZone::get(name).ok()).ok_or_else(|| {
        format!("\"{name}\" is not a time zone. Write it like America/New_York, UTC or +05:30.")
    })
}

fn fixed_offset(name: &str) -> Option<Offset> {
    let offset = name.trim_start_matches("UTC").trim_start_matches("GMT");
    let (sign, digits) =
        offset.strip_prefix('+').map(|rest| (1, rest)).or(offset.strip_prefix('-').map(|rest| (-1, rest)))?;
    let (hours, minutes) = digits.split_once(':').unwrap_or((digits, "0"));
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    Offset::from_seconds(sign * (i32::from(hours) * 3_600 + i32::from(minutes) * 60)).ok()
}

/// A clock that knows the zone's offsets over a period.
pub(super) fn clock(name: &str, (from_s, to_s): (f64, f64)) -> Option<Clock> {
    let zone = find_zone(name).ok()?;
    let start = Timestamp::from_second(from_s as i64).ok()?;
    let changes =
        zone.following(start).map(|change| (change.timestamp().as_second(), change.offset().seconds()));
    let mut offsets = vec![(start.as_second(), zone.to_offset(start).seconds())];
    offsets.extend(changes.take_while(|(at_s, _)| *at_s as f64 <= to_s));
    if offsets.iter().all(|(_, offset_s)| *offset_s == 0) {
        offsets.clear();
    }
    Some(Clock::Calendar { zone: name.trim().to_owned(), offsets })
}
