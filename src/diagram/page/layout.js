'use strict'

// Where the boxes go. A box is { table, rows, width, height, isHub }; a link is { parent, child }, both boxes.

const GAP = 36
const PAGE_SHAPE = 1.35 // Width over height.

/** The sets of boxes that links hold together. */
function clustersOf(boxes, links) {
  const clusterOf = new Map(boxes.map(box => [box, [box]]))
  for (const { parent, child } of links) {
    const [smaller, larger] = [clusterOf.get(parent), clusterOf.get(child)].sort((a, b) => a.length - b.length)
    if (smaller === larger) continue
    for (const box of smaller) {
      larger.push(box)
      clusterOf.set(box, larger)
    }
  }
  return [...new Set(clusterOf.values())]
}

/** Lays one cluster out with parents on the left. */
function layOutCluster(boxes, links) {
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

/** Packs the clusters in columns, hubs first and then the widest, and gives each its `x` and `y`. */
function layOut(boxes, links) {
  const clusters = clustersOf(boxes, links).map((members) => {
    const inside = new Set(members)
    return layOutCluster(members, links.filter(link => inside.has(link.child)))
  })
  const weight = cluster => 2 * Number(cluster.boxes.some(box => box.isHub)) + Number(cluster.links.length > 0)
  clusters.sort((a, b) => weight(b) - weight(a) || (weight(a) > 0 ? b.width - a.width : 0))
  const gapAfter = cluster => weight(cluster) > 0 ? GAP / 2 : GAP / 5
  const area = clusters.reduce((sum, cluster) => sum + (cluster.width + 2 * GAP) * (cluster.height + gapAfter(cluster)), 0)
  const height = Math.max(Math.sqrt(area / PAGE_SHAPE), ...clusters.map(cluster => cluster.height))
  let [x, y, width] = [0, 0, 0]
  for (const cluster of clusters) {
    if (y + cluster.height > height) [x, y] = [width + GAP / 2, 0]
    Object.assign(cluster, { x, y })
    y += cluster.height + gapAfter(cluster)
    width = Math.max(width, x + cluster.width)
  }
  return { clusters, width, height }
}
