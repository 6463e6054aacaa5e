
// The diagram: drawing, panning and zooming. Whatever comes from the schema is only ever set as text.

const { dialect, tables } = JSON.parse(document.getElementById('schema').textContent)
const tableNamed = new Map(tables.map(table => [table.name, table]))
const owners = [...new Set(tables.map(table => table.owner))]
const canvas = document.getElementById('canvas')
const scene = document.getElementById('scene')

const CHARACTER = 7.3
const HEAD = 24
const ROW = 18
const PADDING = 9
const LONGEST_NAME = 48
const MOST_LINES = 15
const SIGNS = { added: '+ ', changed: '~ ', removed: '− ' }

function colourOf(owner) {
  const known = { 'application': '#2f81f7', 'framework': '#a371f7', 'no model': '#8b949e', 'view': '#3fb950' }
  return known[owner] ?? `hsl(${(170 + 137 * owners.indexOf(owner)) % 360} 60% 42%)`
}

const linkTo = name => `#${encodeURIComponent(name)}`
const childrenOf = table => tables.filter(other => other.parents.includes(table.name))

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value)
  node.append(...children)
  return node
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children)
const svg = (tag, attributes, ...children) => fill(document.createElementNS(canvas.namespaceURI, tag), attributes, children)

function caption({ name, pending }) {
  return (SIGNS[pending] ?? '') + (name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name)
}

function boxFor(table, rows) {
  const characters = Math.max(caption(table).length, ...rows.map(row => caption(row).length + row.type.length + 2))
  return { table, rows, width: characters * CHARACTER + 2 * PADDING, height: HEAD + rows.length * ROW + (rows.length > 0 ? 6 : 0) }
}

function drawBox({ table, rows, x, y, width, height }) {
  const lines = rows.flatMap((row, position) => {
    const middle = HEAD + 3 + (position + 0.5) * ROW
    const style = `${row.isKey ? 'key' : ''} ${row.parent ? 'link' : ''} ${row.pending ?? ''}`
    return [svg('text', { class: style, x: PADDING, y: middle }, caption(row)), svg('text', { class: 'type', x: width - PADDING, y: middle }, row.type)]
  })
  const box = svg(
    'a',
    { class: `table ${table.pending}`, href: linkTo(table.name), transform: `translate(${x} ${y})`, style: `--owner: ${colourOf(table.owner)}` },
    svg('rect', { class: 'frame', width, height, rx: 4 }),
    svg('rect', { class: 'head', width, height: HEAD, rx: 4 }),
    svg('text', { class: 'title', x: PADDING, y: HEAD / 2 }, caption(table)),
    ...lines,
  )
  box.dataset.table = table.name
  return box
}

/** A smooth line through the layout's bends, from the parent's side to the child's. */
function drawLink({ parent, child, points }, boxes) {
  const [from, to] = [parent, child].map(({ table }) => boxes.find(box => box.table === table))
  const side = (box, towards) => ({ x: towards.x > box.x ? box.x + box.width : box.x, y: box.y + box.height / 2 })
  const stops = [side(from, points[1]), ...points.slice(1, -1), side(to, points.at(-2))]
  const curves = stops.slice(1, -1).map((bend, position) => {
    const next = stops[position + 2]
    return `Q${bend.x} ${bend.y} ${(bend.x + next.x) / 2} ${(bend.y + next.y) / 2}`
  })
  const edge = svg('path', { class: 'edge', d: `M${stops[0].x} ${stops[0].y}${curves.join('')}L${stops.at(-1).x} ${stops.at(-1).y}` })
  Object.assign(edge.dataset, { parent: parent.table.name, child: child.table.name })
  return edge
}

/** Every table by name, or one table with all its columns, and its neighbours with the columns that tie them to it. */
function arrange(focus) {
  const rowsOf = table => table.columns.filter(column => table === focus || (focus && column.parent === focus.name))
  const isNear = table => table === focus || focus.parents.includes(table.name) || table.parents.includes(focus.name)
  const boxNamed = new Map(tables.filter(table => !focus || isNear(table)).map(table => [table.name, boxFor(table, rowsOf(table))]))
  const boxes = [...boxNamed.values()]
  const links = boxes
    .flatMap(child => child.table.parents.map(name => ({ parent: boxNamed.get(name), child })))
    .filter(({ parent, child }) => parent && parent !== child && (!focus || parent.table === focus || child.table === focus))
  // Dozens of lines to one table would bury all the others, so such a hub gets a count instead.
  for (const box of boxes) {
    const count = links.filter(link => link.parent === box).length
    if (count <= MOST_LINES) continue
    Object.assign(box, boxFor(box.table, [...box.rows, { name: `← ${count} tables`, type: '', parent: true }]), { isHub: true })
  }
  return layOut(boxes, links.filter(link => !link.parent.isHub))
}

const arrangements = new Map()
let shown
let view = { x: 0, y: 0, scale: 1 }

function setView(next) {
  view = next
  scene.setAttribute('transform', `translate(${view.x} ${view.y}) scale(${view.scale})`)
}

function fit() {
  const { width, height } = canvas.getBoundingClientRect()
  const scale = Math.min(1.25, (width - GAP) / shown.width, (height - 2.5 * GAP) / shown.height)
  setView({ x: (width - shown.width * scale) / 2, y: (height + GAP / 2 - shown.height * scale) / 2, scale })
}

function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
  const scale = Math.min(4, Math.max(0.02, view.scale * factor))
  setView({ x: x - (x - view.x) * scale / view.scale, y: y - (y - view.y) * scale / view.scale, scale })
}

function draw(focus) {
  if (!arrangements.has(focus)) arrangements.set(focus, arrange(focus))
  shown = arrangements.get(focus)
  scene.replaceChildren(...shown.clusters.map(({ x, y, boxes, links }) =>
    svg('g', { transform: `translate(${x} ${y})` }, ...links.map(link => drawLink(link, boxes)), ...boxes.map(drawBox))))
  fit()
}

let dragged = 0
canvas.addEventListener('pointerdown', () => { dragged = 0 })
canvas.addEventListener('pointermove', (event) => {
  if (event.buttons !== 1) return
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY)
  setView({ ...view, x: view.x + event.movementX, y: view.y + event.movementY })
})
canvas.addEventListener('dragstart', event => event.preventDefault())
canvas.addEventListener('click', (event) => {
  if (dragged > 5 && event.detail > 0) event.preventDefault()
})
canvas.addEventListener('pointerover', (event) => {
  const name = event.target.closest('.table')?.dataset.table
  for (const edge of scene.querySelectorAll('.edge')) edge.classList.toggle('lit', edge.dataset.parent === name || edge.dataset.child === name)
  const parents = tableNamed.get(name)?.parents ?? []
  for (const box of scene.querySelectorAll('.table')) {
    box.classList.toggle('lit', parents.includes(box.dataset.table) || tableNamed.get(box.dataset.table).parents.includes(name))
  }
})
canvas.addEventListener('wheel', (event) => {
  event.preventDefault()
  const { left, top } = canvas.getBoundingClientRect()
  zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top)
}, { passive: false })
document.getElementById('zoom-in').addEventListener('click', () => zoom(1.4))
document.getElementById('zoom-out').addEventListener('click', () => zoom(1 / 1.4))
document.getElementById('fit').addEventListener('click', fit)
window.addEventListener('resize', fit)
