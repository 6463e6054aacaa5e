
// The list, the search and the details. The address says which table is in focus, so Back works.

const search = document.getElementById('search')
const list = document.getElementById('tables')
const details = document.getElementById('details')

const swatch = owner => html('span', { class: 'swatch', style: `--owner: ${colourOf(owner)}` })
const badge = pending => pending ? html('span', { class: `badge ${pending}` }, pending) : ''
const note = text => text ? html('small', {}, text) : ''

function tableInAddress() {
  return tables.find(table => linkTo(table.name) === location.hash)
}

function section(title, items) {
  return items.length === 0 ? [] : [html('h3', {}, title), html('ul', {}, ...items.map(parts => html('li', {}, ...parts)))]
}

function showDetails(table) {
  details.hidden = !table
  if (!table) return
  const linked = name => [tableNamed.has(name) ? html('a', { href: linkTo(name) }, name) : name]
  details.replaceChildren(
    html('h2', {}, table.name, badge(table.pending)),
    html('small', {}, swatch(table.owner), table.owner),
    note(table.file),
    ...section('Columns', table.columns.map(column =>
      [column.name, badge(column.pending), note([column.type, column.remarks].filter(Boolean).join(', '))])),
    ...section('Indexes and checks', table.constraints.map(([name, text]) => [name, note(text)])),
    ...section('Migrations', table.migrations.map(name => [name])),
    ...section('Refers to', table.parents.map(linked)),
    ...section('Referred to by', childrenOf(table).map(child => linked(child.name))),
  )
  details.scrollTop = 0
}

/** Tables that match by name come first, then those with a matching column. */
function matches(query) {
  const has = ({ name }) => name.toLowerCase().includes(query)
  const byName = tables.filter(has).sort((a, b) => Number(b.name.startsWith(query)) - Number(a.name.startsWith(query)))
  const byColumn = tables.filter(table => !has(table) && table.columns.some(has))
  return [...byName.map(table => ({ table })), ...byColumn.map(table => ({ table, column: table.columns.find(has) }))]
}

function showMatches() {
  const query = search.value.trim().toLowerCase()
  const found = matches(query)
  const focus = tableInAddress()
  list.replaceChildren(...found.map(({ table, column }) => html('li', {}, html(
    'a',
    { 'href': linkTo(table.name), 'title': table.name, 'aria-current': table === focus },
    swatch(table.owner),
    table.name,
    note(column && `.${column.name}`),
    badge(table.pending),
  ))))
  const names = new Set(found.map(({ table }) => table.name))
  scene.classList.toggle('searching', query !== '' && !focus)
  for (const box of scene.querySelectorAll('.table')) box.classList.toggle('found', names.has(box.dataset.table))
}

function showLegend() {
  const count = test => tables.filter(test).length
  const pending = Object.keys(SIGNS).filter(kind => count(table => table.pending === kind) > 0)
  const counted = (number, noun) => `${number} ${noun}${number === 1 ? '' : 's'}`
  const views = count(table => table.owner === 'view')
  const parts = [counted(tables.length - views, 'table'), views > 0 && counted(views, 'view'), dialect]
  document.getElementById('summary').textContent = parts.filter(Boolean).join(' · ')
  document.getElementById('legend').append(
    ...owners.map(owner => html('li', {}, swatch(owner), `${owner} (${count(table => table.owner === owner)})`)),
    ...pending.map(kind => html('li', {}, `${count(table => table.pending === kind)} pending:`, badge(kind))),
  )
}

function show() {
  const focus = tableInAddress()
  document.title = focus ? `${focus.name} · Schema` : 'Schema'
  document.getElementById('overview').hidden = !focus
  showDetails(focus)
  draw(focus)
  showMatches()
}

search.addEventListener('input', showMatches)
search.addEventListener('keydown', (event) => {
  if (event.key === 'Enter') list.querySelector('a')?.click()
})
window.addEventListener('keydown', (event) => {
  if (event.target === search) return
  if (event.key === 'Escape') location.hash = ''
  if (event.key !== '/') return
  event.preventDefault()
  search.select()
})
window.addEventListener('hashchange', show)
showLegend()
show()
