//! A function's control-flow graph.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::callee::{Callee, Returns};
use super::components::{cycles, reachable};
use super::values;
use crate::inspect::binary::{Binary, FunctionId};
use crate::inspect::isa::{Flow, Instruction, Registers, Target};

/// A jump table can reveal code that holds another, but not endlessly.
const MAX_ROUNDS: usize = 4;

/// Instructions that always run together.
#[derive(Debug, Default)]
pub struct Block {
    pub instructions: Range<usize>,
    pub successors: Vec<usize>,
    pub predecessors: Vec<usize>,
    pub changes: Registers,
    /// It runs only on the way to a panic, or while one unwinds.
    pub is_cold: bool,
    /// Its place in an order in which each block comes before those it leads to, cycles aside.
    pub rank: usize,
}

#[derive(Debug)]
pub struct Graph {
    pub instructions: Vec<Instruction>,
    /// In address order; the first is the entry.
    pub blocks: Vec<Block>,
    /// What each call, and each jump out of the function, leads to.
    pub callees: BTreeMap<usize, Callee>,
    /// The instructions that each jump through a table may lead to.
    pub tables: BTreeMap<usize, Vec<usize>>,
    /// The calls that do not come back.
    pub dead_ends: BTreeSet<usize>,
}

impl Graph {
    pub fn new(binary: &Binary, function: FunctionId, returns: &Returns) -> Self {
        let start = binary.functions[function].addresses.start;
        let mut instructions = binary.arch.decode(binary.code(function), start);
        trim_padding(&mut instructions);
        let (callees, tables, dead_ends) = Default::default();
        let mut graph = Self { instructions, blocks: Vec::new(), callees, tables, dead_ends };

        // Targets in registers are found by walking the graph, which in turn depends on them.
        for round in 0..MAX_ROUNDS {
            let known = (graph.tables.len(), graph.dead_ends.len());
            (0..graph.instructions.len()).for_each(|at| graph.resolve(binary, returns, at));
            if round > 0 && known == (graph.tables.len(), graph.dead_ends.len()) {
                break;
            }
            graph.link();
        }
        graph.mark_cold();
        graph.rank();
        graph
    }

    /// The instruction that starts at `address`.
    pub fn index_of(&self, address: u64) -> Option<usize> {
        self.instructions.binary_search_by_key(&address, |instruction| instruction.address).ok()
    }

    pub fn block_of(&self, instruction: usize) -> usize {
        self.blocks.partition_point(|block| block.instructions.end <= instruction)
    }

    /// The instructions of this function that the one at `at` may jump to.
    pub fn targets(&self, at: usize) -> Vec<usize> {
        match self.instructions[at].flow {
            Flow::Branch(address) | Flow::Jump(Target::Address(address)) => {
                Vec::from_iter(self.index_of(address))
            }
            _ => self.tables.get(&at).cloned().unwrap_or_default(),
        }
    }

    /// The call in which a cold block's path ends.
    pub fn dead_end_after(&self, mut block: usize) -> Option<&Callee> {
        // A cold path has no cycle unless it is one that unwinds, so any way along it will do.
        for _ in 0..self.blocks.len() {
            let Block { instructions, successors, .. } = &self.blocks[block];
            match successors.first() {
                Some(&next) => block = next,
                None => return self.callees.get(&(instructions.end - 1)),
            }
        }
        None
    }

    fn resolve(&mut self, binary: &Binary, returns: &Returns, at: usize) {
        let flow = self.instructions[at].flow;
        let target = match flow {
            Flow::Branch(address) => Target::Address(address),
            Flow::Jump(target) | Flow::Call(target) => target,
            _ => return,
        };
        let is_call = matches!(flow, Flow::Call(_));
        let is_known = self.callees.get(&at).is_some_and(|callee| *callee != Callee::Pointer);
        if is_known || !(is_call || self.targets(at).is_empty()) {
            return;
        }
        if !is_call && let Some(targets) = values::jump_table(binary, self, at, target) {
            self.callees.remove(&at);
            self.tables.insert(at, targets);
            return;
        }
        let callee = values::callee(binary, self, at, target);
        let is_followed = self.instructions.get(at + 1).is_some_and(|next| next.flow != Flow::Trap);
        if is_call && !(is_followed && returns.may_return(binary, &callee)) {
            self.dead_ends.insert(at);
        }
        self.callees.insert(at, callee);
    }

    fn falls_through(&self, at: usize) -> bool {
        let continues =
            matches!(self.instructions[at].flow, Flow::Next | Flow::Branch(_) | Flow::Call(_));
        continues && !self.dead_ends.contains(&at) && at + 1 < self.instructions.len()
    }

    fn link(&mut self) {
        let mut bounds = BTreeSet::from([0, self.instructions.len()]);
        for (at, instruction) in self.instructions.iter().enumerate() {
            if matches!(instruction.flow, Flow::Branch(_)) || !self.falls_through(at) {
                bounds.insert(at + 1);
                bounds.extend(self.targets(at));
            }
        }
        let ranges = bounds.iter().zip(bounds.iter().skip(1)).map(|(&start, &end)| start..end);
        self.blocks =
            ranges.map(|instructions| Block { instructions, ..Block::default() }).collect();

        for block in 0..self.blocks.len() {
            let range = self.blocks[block].instructions.clone();
            let last = range.end - 1;
            let next = self.falls_through(last).then_some(range.end);
            for target in self.targets(last).into_iter().chain(next) {
                let successor = self.block_of(target);
                self.blocks[block].successors.push(successor);
                self.blocks[successor].predecessors.push(block);
            }
            let changes = self.instructions[range].iter().flat_map(Instruction::changed);
            self.blocks[block].changes.extend(changes);
        }
    }

    fn mark_cold(&mut self) {
        let count = self.blocks.len();
        let edges: Vec<_> = self.blocks.iter().map(|block| block.successors.clone()).collect();
        // Code that only an unresolved jump can reach must not be taken for a landing pad.
        let entries = if self.has_unknown_jump() { 0..count } else { 0..1 };
        let is_entered = reachable(count, entries, |block| edges[block].iter().copied());

        let leaves = (0..count).filter(|&block| {
            let last = self.blocks[block].instructions.end - 1;
            let is_tail_call = self.callees.contains_key(&last)
                && !matches!(self.instructions[last].flow, Flow::Call(_));
            is_tail_call || self.instructions[last].flow == Flow::Return
        });
        let goals =
            leaves.chain(cycles(&edges).into_iter().flatten()).filter(|&block| is_entered[block]);
        let goes_on =
            reachable(count, goals, |block| self.blocks[block].predecessors.iter().copied());
        for (index, block) in self.blocks.iter_mut().enumerate() {
            // A function that always panics has no other path to be compared with.
            block.is_cold = !is_entered[index] || (goes_on[0] && !goes_on[index]);
        }
    }

    /// Whether some jump may lead to places in the function that the graph does not know of.
    pub fn has_unknown_jump(&self) -> bool {
        self.callees.iter().any(|(&at, callee)| {
            *callee == Callee::Pointer && matches!(self.instructions[at].flow, Flow::Jump(_))
        })
    }

    fn rank(&mut self) {
        let mut next_rank = self.blocks.len();
        let mut is_seen = vec![false; self.blocks.len()];
        for root in 0..self.blocks.len() {
            let mut path = vec![(root, 0)];
            while let Some((block, edge)) = path.pop() {
                if edge == 0 && std::mem::replace(&mut is_seen[block], true) {
                    continue;
                }
                if let Some(&next) = self.blocks[block].successors.get(edge) {
                    path.extend([(block, edge + 1), (next, 0)]);
                } else {
                    next_rank -= 1;
                    self.blocks[block].rank = next_rank;
                }
            }
        }
    }
}

/// Where symbols have no size, a function runs on into the filler before the next one.
fn trim_padding(instructions: &mut Vec<Instruction>) {
    let is_filler = |instruction: &Instruction| {
        let does_nothing = instruction.work == crate::inspect::isa::Work::None
            && instruction.changed().next().is_none();
        does_nothing && matches!(instruction.flow, Flow::Next | Flow::Trap)
    };
    let last = instructions.iter().rposition(|instruction| !is_filler(instruction)).unwrap_or(0);
    let is_end = matches!(instructions[last].flow, Flow::Return | Flow::Jump(_));
    instructions.truncate(last + if is_end { 1 } else { 2 });
}
