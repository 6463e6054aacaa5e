'use strict'

// Where the boxes go. A box is { table, rows, width, height, isHub }; a link is { parent, child }, both boxes.

const GAP = 36
const PAGE_SHAPE = 1.35 // Width over height.

/** The sets of boxes that links hold together. */
function islandsOf(boxes, links) {
  const islandOf = new Map(boxes.map(box => [box, [box]]))
  for (const { parent, child } of links) {
    const [smaller, larger] = [islandOf.get(parent), islandOf.get(child)].sort((a, b) => a.length - b.length)
    if (smaller === larger) continue
    for (const box of smaller) {
      larger.push(box)
      islandOf.set(box, larger)
    }
  }
  return [...new Set(islandOf.values())]
}

/** Lays one island out with parents on the left. */
function layOutIsland(boxes, links) {
  if (boxes.length === 1) return { ...boxes[0], boxes: [{ ...boxes[0], x: 0, y: 0 }], links: [] }
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: 'LR', nodesep: 6, edgesep: 2, ranksep: 44 })
  const ids = new Map(boxes.map((box, position) => [box, `t${position}`]))
  for (const box of boxes) graph.setNode(ids.get(box), { width: box.width, height: box.height })
  for (const { parent, child } of links) graph.setEdge(ids.get(parent), ids.get(child), {})
  dagre.layout(graph)
  return {
    width: graph.graph().width,
    height: graph.graph().height,
    boxes: boxes.map((box) => {
      const centre = graph.node(ids.get(box))
      return { ...box, x: centre.x - box.width / 2, y: centre.y - box.height / 2 }
    }),
    links: links.map(link => ({ ...link, points: graph.edge(ids.get(link.parent), ids.get(link.child)).points })),
  }
}

/** Packs the islands in columns, hubs first and then the widest, and gives each its `x` and `y`. */
function layOut(boxes, links) {
  const islands = islandsOf(boxes, links).map((members) => {
    const inside = new Set(members)
    return layOutIsland(members, links.filter(link => inside.has(link.child)))
  })
  const weight = island => 2 * Number(island.boxes.some(box => box.isHub)) + Number(island.links.length > 0)
  islands.sort((a, b) => weight(b) - weight(a) || (weight(a) > 0 ? b.width - a.width : 0))
  const gapAfter = island => weight(island) > 0 ? GAP / 2 : GAP / 5
  const area = islands.reduce((sum, island) => sum + (island.width + 2 * GAP) * (island.height + gapAfter(island)), 0)
  const height = Math.max(Math.sqrt(area / PAGE_SHAPE), ...islands.map(island => island.height))
  let [x, y, width] = [0, 0, 0]
  for (const island of islands) {
    if (y + island.height > height) [x, y] = [width + GAP / 2, 0]
    Object.assign(island, { x, y })
    y += island.height + gapAfter(island)
    width = Math.max(width, x + island.width)
  }
  return { islands, width, height }
}
