//! The cycles of a directed graph.

const UNSEEN: usize = usize::MAX;

/// The strongly connected components that hold a cycle, each in ascending order. `edges[node]` lists
/// where `node` leads. This is Tarjan's algorithm without recursion, as functions can be huge.
pub fn cycles(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut order = vec![UNSEEN; edges.len()];
    let mut lowest = vec![0; edges.len()];
    let mut is_open = vec![false; edges.len()];
    let (mut open, mut cycles, mut seen) = (Vec::new(), Vec::new(), 0);

    for root in 0..edges.len() {
        let mut path = if order[root] == UNSEEN { vec![(root, 0)] } else { continue };
        while let Some((node, edge)) = path.pop() {
            if edge == 0 {
                (order[node], lowest[node], is_open[node]) = (seen, seen, true);
                seen += 1;
                open.push(node);
            }
            if let Some(&next) = edges[node].get(edge) {
                path.push((node, edge + 1));
                if order[next] == UNSEEN {
                    path.push((next, 0));
                } else if is_open[next] {
                    lowest[node] = lowest[node].min(order[next]);
                }
                continue;
            }
            if let Some(&(parent, _)) = path.last() {
                lowest[parent] = lowest[parent].min(lowest[node]);
            }
            if lowest[node] == order[node] {
                let first =
                    open.iter().rposition(|&member| member == node).expect("the node is open");
                let mut members = open.split_off(first);
                members.iter().for_each(|&member| is_open[member] = false);
                if members.len() > 1 || edges[node].contains(&node) {
                    members.sort_unstable();
                    cycles.push(members);
                }
            }
        }
    }
    cycles.sort_unstable();
    cycles
}

/// Which of `count` nodes can be reached from `starts`, those included.
pub fn reachable<I: IntoIterator<Item = usize>>(
    count: usize,
    starts: impl IntoIterator<Item = usize>,
    next: impl Fn(usize) -> I,
) -> Vec<bool> {
    let mut is_reached = vec![false; count];
    let mut pending: Vec<_> = starts.into_iter().collect();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut is_reached[node], true) {
            pending.extend(next(node));
        }
    }
    is_reached
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_graph_of_four_nodes_agrees_with_mutual_reachability() {
        for bits in 0..1u32 << 16 {
            let edges: Vec<Vec<usize>> = (0..4)
                .map(|from| (0..4).filter(|to| bits >> (4 * from + to) & 1 == 1).collect())
                .collect();
            let reach: Vec<_> = edges
                .iter()
                .map(|next| reachable(4, next.clone(), |node| edges[node].clone()))
                .collect();
            let mut expected: Vec<Vec<usize>> =
                (0..4).map(|a| (0..4).filter(|&b| reach[a][b] && reach[b][a]).collect()).collect();
            expected.retain(|members| !members.is_empty());
            expected.sort();
            expected.dedup();
            assert_eq!(cycles(&edges), expected, "{edges:?}");
        }
    }
}
