//! Whether a JSON object is a record itself, or holds its records in lists.

use crate::formats::{
    text::json::{self, Columns, List, Record},
    usage::{field::Field, spelling::is_among, vocabulary},
};

/// Keys under which APIs list their records.
const ENVELOPES: &str = "data result results value rows records items logs events hits observations buckets usage MetricDataResults";
/// So many items are looked at, of so many lists under one key. Most lists are messages and hold no counts.
const PROBED: (usize, u8) = (50, 20);

/// What an object has among its own values.
#[derive(Clone, Copy, Default)]
pub struct Has {
    pub time: bool,
    pub counts: bool,
    id: bool,
}

/// A file's columns, and what has been learnt of each.
pub struct Keys {
    pub columns: Columns,
    fields: Vec<Option<Field>>,
    /// For a list, the most that an item had, and how often that was looked at.
    items: Vec<(Has, u8)>,
}

impl Default for Keys {
    fn default() -> Self {
        let is_wanted = |name: &str| {
            vocabulary::field(name).is_some() || name.ends_with("usage") || name.ends_with("details")
        };
        Self { columns: Columns::new(is_wanted), fields: Vec::new(), items: Vec::new() }
    }
}

impl Keys {
    pub fn field(&mut self, column: usize) -> Option<Field> {
        if column >= self.fields.len() {
            let new = &self.columns.names[self.fields.len()..];
            self.fields.extend(new.iter().map(|name| vocabulary::field(name)));
            self.items.resize(self.fields.len(), Default::default());
        }
        self.fields[column]
    }

    pub fn has(&mut self, record: &Record) -> Has {
        let mut has = Has::default();
        for (column, _) in record.values.iter().filter(|(_, (from, to))| from < to) {
            match self.field(*column) {
                Some(Field::Time) => has.time = true,
                Some(Field::Id) => has.id = true,
                field => has.counts |= field.is_some_and(Field::is_main),
            }
        }
        has
    }

    /// Makes a list of block ids a value of its record, with its brackets.
    pub fn take_blocks_as_value(&mut self, bytes: &[u8], record: &mut Record) {
        for list in record.lists.iter().filter(|list| self.field(list.column) == Some(Field::Blocks)) {
            let end = json::close(bytes, list.at + 1, 1).unwrap_or(list.at);
            record.values.push((list.column, (list.at as u32, end as u32)));
        }
    }

    fn key(&self, list: &List) -> &str {
        self.columns.names[list.column].rsplit('.').next().unwrap_or("")
    }

    pub fn is_envelope(&self, list: &List) -> bool {
        is_among(self.key(list), ENVELOPES)
    }

    /// The lists that hold an object's records. Where these have times, any counts beside them are their sum.
    pub fn record_lists(&mut self, bytes: &[u8], record: &Record, has: Has) -> Vec<List> {
        let mut lists = Vec::new();
        for list in record.lists.iter().filter(|list| list.first == b'{') {
            let items = self.probe(bytes, list);
            lists.extend((items.counts && (items.time || !has.counts)).then_some(*list));
        }
        // A summary may give the same days again by the week and by the month.
        let finest = ["hourly", "daily", "weekly"]
            .iter()
            .find_map(|key| lists.iter().find(|list| self.key(list) == *key));
        if !lists.is_empty() || has.time && has.counts {
            return finest.map_or_else(|| lists.clone(), |list| vec![*list]);
        }
        // A span's events are its own, and a bucket without results is a row too.
        let is_own = |list: &List| {
            has.time && (list.first != b'{' || has.id && is_among(self.key(list), "events logs"))
        };
        let is_known =
            |list: &&List| matches!(list.first, b'{' | b']') && self.is_envelope(list) && !is_own(list);
        lists.extend(record.lists.iter().filter(is_known));
        if lists.is_empty() && !has.time && !has.counts {
            lists.extend(record.lists.iter().filter(|list| list.first == b'{'));
        }
        lists
    }

    fn probe(&mut self, bytes: &[u8], list: &List) -> Has {
        self.field(list.column);
        let (mut found, times) = self.items[list.column];
        if found.counts || times >= PROBED.1 {
            return found;
        }
        // Items that are not read must add no columns.
        let (mut keys, mut item, mut at) = (Self::default(), Record::default(), list.at + 1);
        for _ in 0..PROBED.0 {
            at += bytes[at..].iter().take_while(|byte| json::is_spacing(**byte)).count();
            let scanned =
                bytes[at..].starts_with(b"{").then(|| item.scan(&bytes[at..], None, &mut keys.columns));
            let Some(Ok(length)) = scanned else { break };
            found = keys.has(&item);
            if found.counts {
                break;
            }
            at += length;
        }
        self.items[list.column] = (found, times + 1);
        found
    }
}
