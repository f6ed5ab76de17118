package console

import (
	"context"
	"fmt"
	"slices"

	"github.com/loc-host/loc-host/agents/events"
)

// The bounds of a graph, and its measures in pixels.
const (
	mostNodes, mostHops, eventsPerHop = 30, 3, 20

	nodeWidth, nodeHeight, columnGap, rowGap = 180, 30, 140, 26
)

// A lineage is a graph of identities, with an arrow for each label from a source to a target.
type lineage struct {
	Nodes         []*node
	Arrows        []*arrow
	Width, Height int
	// Partial tells that the bounds left something out.
	Partial bool
}

type node struct {
	Name   string
	X, Y   int
	Chosen bool

	column int
}

// An arrow has the newest of its events.
type arrow struct {
	events.Event
	Path string
	X, Y int

	from, to *node
}

// lineage draws some events, and what led to and came from an identity, if one is chosen.
func (c *console) lineage(ctx context.Context, listed []events.Event, identity string) (graph lineage, err error) {
	graph.add(listed)
	upstream, downstream := []string{identity}, []string{identity}
	for hop := 0; identity != "" && hop < mostHops; hop++ {
		if upstream, err = c.follow(ctx, &graph, events.Filter{Targets: upstream}); err != nil {
			return graph, err
		}
		if downstream, err = c.follow(ctx, &graph, events.Filter{Sources: downstream}); err != nil {
			return graph, err
		}
	}
	graph.place(identity)
	return graph, nil
}

// follow adds the events of one hop, and gives the identities at their far ends.
func (c *console) follow(ctx context.Context, graph *lineage, hop events.Filter) (next []string, err error) {
	if hop.Sources == nil && hop.Targets == nil {
		return nil, nil
	}
	found, total, err := c.Events.List(ctx, hop, 0, eventsPerHop)
	graph.add(found)
	graph.Partial = graph.Partial || total > len(found)
	for _, event := range found {
		if hop.Sources == nil {
			next = append(next, event.Source)
		} else {
			next = append(next, event.Target)
		}
	}
	return next, err
}

func (g *lineage) add(found []events.Event) {
	for _, event := range found {
		if slices.ContainsFunc(g.Arrows, func(a *arrow) bool {
			return a.Source == event.Source && a.Target == event.Target && a.Label == event.Label
		}) {
			continue
		}
		known := len(g.Nodes)
		if from, to := g.node(event.Source), g.node(event.Target); len(g.Nodes) <= mostNodes {
			g.Arrows = append(g.Arrows, &arrow{Event: event, from: from, to: to})
		} else {
			g.Nodes, g.Partial = g.Nodes[:known], true
		}
	}
}

func (g *lineage) node(name string) *node {
	if i := slices.IndexFunc(g.Nodes, func(n *node) bool { return n.Name == name }); i >= 0 {
		return g.Nodes[i]
	}
	g.Nodes = append(g.Nodes, &node{Name: name})
	return g.Nodes[len(g.Nodes)-1]
}

// place puts each target to the right of its sources, except where an arrow closes a cycle.
func (g *lineage) place(chosen string) {
	var visit func(*node)
	finished := map[*node]bool{} // false while it is being visited
	visit = func(n *node) {
		if _, seen := finished[n]; seen {
			return
		}
		finished[n] = false
		for _, a := range g.Arrows {
			if a.to == n {
				if visit(a.from); finished[a.from] {
					n.column = max(n.column, a.from.column+1)
				}
			}
		}
		finished[n] = true
	}
	rows := map[int]int{}
	for _, n := range g.Nodes {
		visit(n)
		n.X, n.Y, n.Chosen = 2+n.column*(nodeWidth+columnGap), rowGap+rows[n.column]*(nodeHeight+rowGap), n.Name == chosen
		rows[n.column]++
		g.Width, g.Height = max(g.Width, n.X+nodeWidth+2), max(g.Height, n.Y+nodeHeight+rowGap)
	}
	parallel := map[[2]*node]int{}
	for _, a := range g.Arrows {
		a.draw(parallel[[2]*node{a.from, a.to}])
		parallel[[2]*node{a.from, a.to}]++
		g.Height = max(g.Height, a.Y+rowGap)
	}
}

// draw bends an arrow below the earlier ones between the same nodes. One that leads back runs underneath.
func (a *arrow) draw(earlier int) {
	x1, y1, x2, y2 := a.from.X+nodeWidth, a.from.Y+nodeHeight/2, a.to.X, a.to.Y+nodeHeight/2
	reach, sag := columnGap/2, earlier*24
	if a.to.column <= a.from.column {
		x1, y1, x2, y2 = a.from.X+nodeWidth/3, a.from.Y+nodeHeight, a.to.X+nodeWidth*2/3, a.to.Y+nodeHeight
		reach, sag = 0, sag+28
	} else if a.to.column > a.from.column+1 {
		sag += 48
	}
	a.Path = fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, x1+reach, y1+sag, x2-reach, y2+sag, x2, y2)
	a.X, a.Y = (x1+x2)/2, (y1+y2)/2+sag*3/4-4
}
