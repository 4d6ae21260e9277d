//! The blocks and sessions that a log's rows name, and the runs of shared text that they make.

use foldhash::HashMap;

use crate::engine::{
    demand::usage::{Prefixes, Reach, Request, TextRun},
    random::mixed,
};

/// Just under what a hash table of 2^22 slots holds. Past it, earlier blocks and sessions are forgotten: by then
/// they are far older than any cache keeps them.
const MAX_REMEMBERED: usize = 3_600_000;
pub const MAX_BLOCKS: usize = 20_000_000;
/// Text is common, as a system prompt is, if so many different blocks follow it, over such a part of the log's time.
const COMMON_BRANCHES: u32 = 8;
const COMMON_SPAN: f64 = 0.25;
const NONE: u32 = u32::MAX;

/// What a row said of its prompt.
#[derive(Debug, Clone, Copy)]
pub enum Link {
    /// `node` is that of its last block.
    Blocks {
        node: u32,
        listed: u32,
        line: u32,
    },
    Session {
        node: u32,
    },
}

/// A node is a block after all the blocks before it, or a session.
#[derive(Default)]
pub struct PrefixTree {
    /// For each node, the one before it, which has a lower number.
    parents: Vec<u32>,
    /// By the digest of a node's parent and id.
    nodes: HashMap<u64, u32>,
}

/// What the log's requests make of a node.
#[derive(Clone, Copy)]
struct Node {
    requests: u32,
    /// The first and the last of them, as indexes.
    rows: (u32, u32),
    branches: u32,
    /// The child with the most requests, which continues its run.
    heir: u32,
    is_common: bool,
    /// Where the shared part of a prompt that reaches it ends.
    run: u32,
    blocks: u32,
}

impl PrefixTree {
    pub fn is_full(&self) -> bool {
        self.parents.len() >= MAX_BLOCKS
    }

    pub fn blocks(&mut self, ids: &[u64], line: u64) -> Link {
        let node = ids.iter().fold(NONE, |parent, id| self.node(mixed(mixed(parent.into()) ^ id), parent));
        Link::Blocks { node, listed: ids.len() as u32, line: line as u32 }
    }

    pub fn session(&mut self, digest: u64) -> Link {
        Link::Session { node: self.node(digest, NONE) }
    }

    fn node(&mut self, digest: u64, parent: u32) -> u32 {
        if self.nodes.len() == MAX_REMEMBERED && parent == NONE {
            self.nodes.clear();
        }
        let (parents, has_room) = (&mut self.parents, self.nodes.len() < MAX_REMEMBERED);
        let add = || {
            parents.push(parent);
            parents.len() as u32 - 1
        };
        match has_room {
            true => *self.nodes.entry(digest).or_insert_with(add),
            false => self.nodes.get(&digest).copied().unwrap_or_else(add),
        }
    }

    /// `links` has one for each of the `requests`, which are in time order.
    pub fn finish(self, links: &[Option<Link>], requests: &[Request]) -> Prefixes {
        drop(self.nodes);
        let mut nodes = counted(&self.parents, links, requests);
        let runs = cut_into_runs(&self.parents, &mut nodes);
        // For each session, its last prompt and answer.
        let mut context = vec![0_u32; runs.len()];
        let reach = |(link, request): (&Option<Link>, &Request)| match *link {
            Some(Link::Blocks { node, listed, line }) if node != NONE => {
                let Node { run, blocks, .. } = nodes[node as usize];
                Reach::Blocks { run, shared: blocks, listed, line }
            }
            Some(Link::Session { node }) if nodes[node as usize].blocks > 0 => {
                let run = nodes[node as usize].run;
                let own = request.input_tokens + request.output_tokens;
                let last = std::mem::replace(&mut context[run as usize], own);
                Reach::Session { run, reusable_tokens: last.min(request.input_tokens) }
            }
            _ => Reach::Nothing,
        };
        let reaches = links.iter().zip(requests).map(reach).collect();
        Prefixes::new(runs, reaches, requests)
    }
}

fn counted(parents: &[u32], links: &[Option<Link>], requests: &[Request]) -> Vec<Node> {
    let unused =
        Node { requests: 0, rows: (NONE, 0), branches: 0, heir: NONE, is_common: false, run: 0, blocks: 0 };
    let mut nodes = vec![unused; parents.len()];
    let add = |node: &mut Node, requests: u32, rows: (u32, u32)| {
        node.requests += requests;
        node.rows = (node.rows.0.min(rows.0), node.rows.1.max(rows.1));
    };
    for (row, link) in (0..).zip(links) {
        let Some(Link::Blocks { node, .. } | Link::Session { node }) = link else { continue };
        nodes.get_mut(*node as usize).into_iter().for_each(|node| add(node, 1, (row, row)));
    }
    let span_s = |rows: (u32, u32)| requests[rows.1 as usize].time_s - requests[rows.0 as usize].time_s;
    for index in (0..nodes.len()).rev() {
        let node = &mut nodes[index];
        if node.requests == 0 {
            continue;
        }
        node.is_common |= node.branches >= COMMON_BRANCHES
            && span_s(node.rows) >= COMMON_SPAN * span_s((0, requests.len() as u32 - 1));
        let child = *node;
        let Some(heir) = nodes.get(parents[index] as usize).map(|parent| parent.heir) else { continue };
        let is_heir = nodes.get(heir as usize).is_none_or(|heir| child.requests >= heir.requests);
        let parent = &mut nodes[parents[index] as usize];
        add(parent, child.requests, child.rows);
        parent.branches += 1;
        parent.is_common |= child.is_common;
        parent.heir = if is_heir { index as u32 } else { heir };
    }
    nodes
}

/// Each run follows the child with the most requests, so a prompt crosses few runs however many turns it has. What only
/// one request has is in none.
fn cut_into_runs(parents: &[u32], nodes: &mut [Node]) -> Vec<TextRun> {
    let mut runs: Vec<TextRun> = Vec::new();
    for index in 0..nodes.len() {
        let (parent, node) = (nodes.get(parents[index] as usize).copied(), &mut nodes[index]);
        (node.run, node.blocks) = parent.map_or((0, 0), |parent| (parent.run, parent.blocks));
        if node.requests < 2 {
            continue;
        }
        // Common text ends its run where prompts part, so that each common prefix is a run of its own.
        let continues = |parent: Node| {
            parent.heir == index as u32
                && parent.is_common == node.is_common
                && !(node.is_common && parent.branches > 1)
        };
        if !parent.is_some_and(continues) {
            let session = parent.and_then(|parent| runs[parent.run as usize].session);
            node.run = runs.len() as u32;
            runs.push(TextRun {
                parent: parent.map(|parent| parent.run),
                first_block: node.blocks,
                session: (!node.is_common).then_some(session.unwrap_or(node.run)),
            });
        }
        node.blocks += 1;
    }
    runs
}
