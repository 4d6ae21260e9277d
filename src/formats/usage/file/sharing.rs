//! What a row says of the text that its prompt shares: the ids of its blocks, or its session.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::{
    engine::{
        demand::usage::store::{Log, MAX_BLOCKS},
        words,
    },
    formats::{
        text::{hide_secrets, is_blank},
        usage::{
            report::{Remarks, Skip},
            rows::Row,
            schema::Roles,
        },
    },
};

/// Hashes may be signed, but a negative number as small as this is a mark for padding or for a missing id.
const MARKS: std::ops::Range<i128> = -1_000..0;

#[derive(Default)]
pub struct SharingRows {
    ids: Vec<u64>,
    malformed: Skip,
    /// The first row for whose blocks there was no room.
    full_from: Option<u64>,
}

impl SharingRows {
    /// For the request that was last pushed to the log.
    #[inline(never)]
    pub fn link(&mut self, row: &Row, roles: &Roles, log: &mut Log) {
        let filled = |column: &usize| row.raw(*column).len() > 9 || !is_blank(&row.text(*column));
        let link = match (roles.blocks.filter(filled), roles.session.filter(filled)) {
            (None, None) => return,
            _ if log.is_reduced() => return,
            _ if log.prefix_tree.is_full() => return self.full_from = self.full_from.or(Some(row.line)),
            (Some(column), _) => match self.read_ids(&row.text(column), row.is_json()) {
                Ok(()) => log.prefix_tree.blocks(&self.ids, row.line),
                Err(problem) => {
                    return self
                        .malformed
                        .add(row.line, || format!("column {}: {problem}", row.name(column)));
                }
            },
            // Two customers may each have a session 1.
            (None, Some(column)) => {
                let tenant = roles.labels[1].map(|tenant| row.text(tenant));
                log.prefix_tree.session(FixedState::default().hash_one((row.text(column), tenant)))
            }
        };
        log.link_last(link);
    }

    /// A table's cell may have no brackets, and spaces, semicolons or bars between the ids.
    fn read_ids(&mut self, text: &str, needs_brackets: bool) -> Result<(), String> {
        let quoted = |text: &str| {
            format!(
                "\"{}\"",
                hide_secrets(text).chars().filter(|c| !c.is_control()).take(40).collect::<String>()
            )
        };
        let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let list = list
            .or((!needs_brackets).then_some(text))
            .ok_or_else(|| format!("{} is not a list", quoted(text)))?;
        self.ids.clear();
        let is_gap = |c: char| matches!(c, ',' | ';' | '|') || c.is_ascii_whitespace();
        for item in list.split(is_gap).filter(|item| !item.is_empty()) {
            // A data frame writes an id as 1.0 once its column has a gap, and some writers quote large numbers.
            let digits = item.trim_matches(['"', '\'']).trim_end_matches(".0");
            let id = digits.parse::<i128>().ok().filter(|id| !MARKS.contains(id));
            self.ids.push(id.ok_or_else(|| format!("{} is not a block's id", quoted(item)))? as u64);
        }
        Ok(())
    }

    pub fn remark(&self, remarks: &mut Remarks) {
        if self.malformed.rows > 0 {
            remarks.warnings.push(format!(
                "The ids of blocks cannot be read in {}, first at {}. Such a request counts, but shares nothing. Write a list of whole numbers, as in [0, 1, 2].",
                words::plural(self.malformed.rows as f64, "row"),
                self.malformed.first_text()
            ));
        }
        if let Some(line) = self.full_from {
            remarks.warnings.push(format!(
                "The files name more than {} different blocks or sessions, so from line {line} on requests share nothing. Open a shorter period.",
                words::count(MAX_BLOCKS as f64)
            ));
        }
    }
}
