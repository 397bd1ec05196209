//! How values flow through one turn of a loop, and into the next.
//!
//! The loop's blocks are read as one straight line. That blurs values which depend on a branch, and
//! vector loops have next to none.

use std::collections::HashMap;

use super::components::reachable;
use super::graph::Graph;
use crate::inspect::isa::{Instruction, Memory, Op, Register, Registers, Work};

/// The narrowest vector register, in bytes.
pub const VECTOR_BYTES: u8 = 16;
/// The width of a value that fills whichever register holds it.
const FULL: u8 = u8::MAX;

/// Somewhere that a value is kept. Memory at an address that the loop never changes (a spill, a
/// constant, a field) acts as one more register.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
enum Place {
    Register(Register),
    Fixed(Option<Register>, Option<Register>, i64),
}

/// Where one of an instruction's inputs was made.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub node: usize,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Usage {
    /// Lane for lane, from a vector register or from fixed memory.
    Lanes,
    /// As any other operand.
    Value,
    Address,
}

/// One instruction of the body.
#[derive(Debug)]
pub struct Node<'a> {
    /// Its index in the graph.
    pub at: usize,
    pub instruction: &'a Instruction,
    /// Only those made inside the loop.
    pub inputs: Vec<Input>,
    /// Its memory operand, if the address changes from turn to turn.
    pub stream: Option<Memory>,
    /// It depends on what the loop loads, as opposed to counters and constants.
    pub is_data: bool,
    /// Its result goes on into a vector register or is stored.
    pub makes_data: bool,
    /// How many bytes of its operation are in use. `addps` on a value from `movss` uses 4.
    pub used_bytes: u8,
}

impl Node<'_> {
    pub fn values(&self) -> impl Iterator<Item = usize> + '_ {
        self.inputs.iter().filter(|input| input.usage != Usage::Address).map(|input| input.node)
    }

    /// How many lanes of real data a packed instruction works on.
    pub fn lanes(&self) -> u8 {
        match self.instruction.work {
            Work::Packed(element) => self.used_bytes / element.bytes(),
            _ => 0,
        }
    }
}

#[derive(Debug)]
pub struct Body<'a> {
    pub nodes: Vec<Node<'a>>,
}

impl<'a> Body<'a> {
    pub fn of_loop(graph: &'a Graph, blocks: &[usize]) -> Self {
        let mut changes = Registers::default();
        changes.extend(blocks.iter().flat_map(|&block| graph.blocks[block].changes.iter()));
        Self::new(graph, blocks, true, |memory| {
            !memory.registers().any(|register| changes.contains(register))
        })
    }

    /// Code that runs once, for which only the stack and constants count as fixed.
    pub fn of_straight_code(graph: &'a Graph, blocks: &[usize], stack_pointer: Register) -> Self {
        Self::new(graph, blocks, false, |memory| {
            memory.registers().all(|register| register == stack_pointer)
        })
    }

    fn new(
        graph: &'a Graph,
        blocks: &[usize],
        repeats: bool,
        is_fixed: impl Fn(&Memory) -> bool,
    ) -> Self {
        let mut blocks: Vec<_> = blocks.iter().map(|&block| &graph.blocks[block]).collect();
        blocks.sort_by_key(|block| block.rank);
        let node = |at: usize| {
            let instruction = &graph.instructions[at];
            let stream = instruction.memory.filter(|memory| !is_fixed(memory));
            let used_bytes = instruction.bytes;
            Node {
                at,
                instruction,
                inputs: Vec::new(),
                stream,
                is_data: false,
                makes_data: false,
                used_bytes,
            }
        };
        let mut body = Self {
            nodes: blocks.iter().flat_map(|block| block.instructions.clone()).map(node).collect(),
        };

        // The second turn sees what the first one left behind.
        let mut makers = HashMap::new();
        (0..=u8::from(repeats)).for_each(|_| body.connect(&mut makers));
        body.trace_data();
        body.trace_widths();
        body
    }

    fn connect(&mut self, makers: &mut HashMap<Place, usize>) {
        for (index, node) in self.nodes.iter_mut().enumerate() {
            let Instruction { reads, spreads, writes, memory, .. } = *node.instruction;
            let fixed = memory.filter(|_| node.stream.is_none());
            let place = |memory: Memory| Place::Fixed(memory.base, memory.index, memory.offset);

            let operands = reads.iter().map(|register| {
                let by_lane = register.is_vector() && !spreads.contains(register);
                (Place::Register(register), if by_lane { Usage::Lanes } else { Usage::Value })
            });
            let addresses = memory
                .iter()
                .flat_map(Memory::registers)
                .map(|r| (Place::Register(r), Usage::Address));
            let reloaded =
                fixed.filter(|memory| memory.loads).map(|memory| (place(memory), Usage::Lanes));
            node.inputs = (operands.chain(addresses).chain(reloaded))
                .filter_map(|(place, usage)| Some(Input { node: *makers.get(&place)?, usage }))
                .collect();

            makers.extend(writes.iter().map(|register| (Place::Register(register), index)));
            makers
                .extend(fixed.filter(|memory| memory.stores).map(|memory| (place(memory), index)));
        }
    }

    /// Whether the graph's instruction `at` depends on what the loop loads.
    pub fn is_data_at(&self, at: usize) -> bool {
        self.nodes.iter().any(|node| node.at == at && node.is_data)
    }

    /// Whether `node` reads or writes at an address that depends on what the loop loads.
    pub fn is_lookup(&self, node: &Node) -> bool {
        let is_data =
            |input: &Input| input.usage == Usage::Address && self.nodes[input.node].is_data;
        node.stream.is_some() && node.inputs.iter().any(is_data)
    }

    /// For each node, the nodes that take its result as a value.
    pub fn users(&self) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            node.values().for_each(|input| users[input].push(index));
        }
        users
    }

    /// For each node, whether it only works out addresses, or flags that become an AVX-512 mask.
    pub fn steering(&self) -> Vec<bool> {
        let (nodes, count) = (&self.nodes, self.nodes.len());
        let makes_mask = |node: &Node| {
            node.instruction.work == Work::Shuffle
                && node.instruction.writes.iter().any(Register::is_mask)
        };
        let steered = nodes.iter().flat_map(|node| {
            node.inputs
                .iter()
                .filter(move |input| input.usage == Usage::Address || makes_mask(node))
        });
        let steers = reachable(count, steered.map(|input| input.node), |node| nodes[node].values());
        let others = (0..count).filter(|&node| !steers[node]);
        let does_more = reachable(count, others, |node| {
            nodes[node].values().filter(move |_| !makes_mask(&nodes[node]))
        });
        does_more.into_iter().map(|does_more| !does_more).collect()
    }

    fn trace_data(&mut self) {
        let (nodes, users) = (&self.nodes, self.users());
        let those =
            |test: fn(&Node) -> bool| (0..nodes.len()).filter(move |&index| test(&nodes[index]));
        let sources = those(|node| {
            node.stream.is_some_and(|memory| memory.loads)
                || node.instruction.uses_vector_registers()
        });
        let sinks = those(|node| {
            node.stream.is_some_and(|memory| memory.stores)
                || node.instruction.uses_vector_registers()
        });
        let is_data = reachable(nodes.len(), sources, |node| users[node].iter().copied());
        let makes_data = reachable(nodes.len(), sinks, |node| nodes[node].values());
        for (index, node) in self.nodes.iter_mut().enumerate() {
            (node.is_data, node.makes_data) = (is_data[index], makes_data[index]);
        }
    }

    /// An operation is as narrow as its narrowest input. Widths only shrink, so this ends.
    fn trace_widths(&mut self) {
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for index in 0..self.nodes.len() {
                let node = &self.nodes[index];
                let inputs = node.inputs.iter().filter(|input| input.usage == Usage::Lanes);
                let narrowest =
                    inputs.map(|input| self.nodes[input.node].result_bytes()).min().unwrap_or(FULL);
                if narrowest < node.used_bytes {
                    (self.nodes[index].used_bytes, has_changed) = (narrowest, true);
                }
            }
        }
    }
}

impl Node<'_> {
    fn result_bytes(&self) -> u8 {
        let Instruction { work, op, reads, memory, .. } = *self.instruction;
        let is_constant = reads == Registers::default() && memory.is_none();
        match work {
            Work::Shuffle | Work::None => FULL,
            Work::Move if op == Op::Extract => self.used_bytes.min(VECTOR_BYTES / 2),
            _ if is_constant || self.used_bytes >= VECTOR_BYTES => FULL,
            _ => self.used_bytes,
        }
    }
}
