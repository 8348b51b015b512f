package chat

import (
	"slices"
	"time"
)

// Values of [Node.Parent] that are not an index, and the index of no node.
const (
	NoNode   = -1
	LostNode = -2 // the export names a parent that it does not hold
)

// Node is a message's place in the tree that edits and retries make.
type Node struct {
	Parent int
	Time   time.Time // zero if unknown
}

// LiveBranch returns the indexes of the nodes from the root to tip or, if tip
// is NoNode, to the newest leaf. It stops at a cycle. Where a parent is
// missing, it goes on from the newest older leaf of another part of the tree,
// and reports that it rejoined them.
func LiveBranch(nodes []Node, tip int) (branch []int, rejoined bool) {
	if len(nodes) == 0 {
		return nil, false
	}
	times, roots := trace(nodes)
	leaves := leavesByAge(nodes, times, roots)
	if tip == NoNode {
		tip = leaves[len(leaves)-1]
	}
	visited := make([]bool, len(nodes))
	var earliest time.Time
	for at := tip; at >= 0 && !visited[at]; {
		visited[at] = true
		branch = append(branch, at)
		if !times[at].IsZero() {
			earliest = times[at]
		}
		at = nodes[at].Parent
		for at == LostNode && len(leaves) > 0 {
			leaf := leaves[len(leaves)-1]
			leaves = leaves[:len(leaves)-1]
			if !visited[roots[leaf]] && (earliest.IsZero() || !times[leaf].After(earliest)) {
				at, rejoined = leaf, true
			}
		}
	}
	slices.Reverse(branch)
	return branch, rejoined
}

// AddTree adds a turn for every node: the live branch in order, and then the
// others, oldest first and marked as superseded. It calls fill with each
// node's index and its turn, which has its number and its time already.
func (c *Conversation) AddTree(nodes []Node, tip int, fill func(i int, t *Turn)) {
	var order []int
	order, c.Rejoined = LiveBranch(nodes, tip)
	live, liveCount := make([]bool, len(nodes)), len(order)
	for _, i := range order {
		live[i] = true
	}
	for i := range nodes {
		if !live[i] {
			order = append(order, i)
		}
	}
	times, _ := trace(nodes)
	slices.SortStableFunc(order[liveCount:], func(a, b int) int { return times[a].Compare(times[b]) })
	for _, i := range order {
		t := Turn{Number: i + 1, Time: nodes[i].Time, Superseded: !live[i]}
		if t.Superseded {
			t.branchTime = times[i]
		}
		fill(i, &t)
		c.Turns = append(c.Turns, t)
	}
}

// trace gives each node its own time or else its nearest ancestor's, and the
// root of its part of the tree.
func trace(nodes []Node) (times []time.Time, roots []int) {
	times, roots = make([]time.Time, len(nodes)), make([]int, len(nodes))
	visited := make([]bool, len(nodes))
	var path []int
	for i := range nodes {
		if visited[i] {
			continue
		}
		path = path[:0]
		at := i
		for ; at >= 0 && !visited[at]; at = nodes[at].Parent {
			visited[at] = true
			path = append(path, at)
		}
		var latest time.Time
		root := path[len(path)-1]
		if at >= 0 && !slices.Contains(path, at) {
			latest, root = times[at], roots[at]
		}
		for _, n := range slices.Backward(path) {
			if !nodes[n].Time.IsZero() {
				latest = nodes[n].Time
			}
			times[n], roots[n] = latest, root
		}
	}
	return times, roots
}

// leavesByAge returns the childless nodes, oldest first and then in file
// order. In a part that is all one cycle, every node counts.
func leavesByAge(nodes []Node, times []time.Time, roots []int) []int {
	isParent := make([]bool, len(nodes))
	for i, n := range nodes {
		if n.Parent >= 0 && n.Parent != i {
			isParent[n.Parent] = true
		}
	}
	hasLeaf := make([]bool, len(nodes)) // by root
	for i, root := range roots {
		hasLeaf[root] = hasLeaf[root] || !isParent[i]
	}
	var leaves []int
	for i := range nodes {
		if !isParent[i] || !hasLeaf[roots[i]] {
			leaves = append(leaves, i)
		}
	}
	slices.SortStableFunc(leaves, func(a, b int) int { return times[a].Compare(times[b]) })
	return leaves
}
