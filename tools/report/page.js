// The tables and filters. Only a page of rows is ever in the document, so large reports stay quick.

const PAGE_ROWS = 100;
// A cell looks like its status, or if it failed, like its cause.
const MARKS = {passed: "✓", "wrong-number": "≠", finding: "F", error: "✕", refusal: "R", skipped: "–",
               "known-failure": "K", "not-run": "!", missing: "?"};
const FILTERS = ["failed", ...Object.keys(MARKS)];
const MEANINGS = {
  "wrong-number": "A check of the results failed.",
  finding: "The emulator found a fault that a GPU may hide, whatever the numbers were.",
  refusal: "The emulator does not model something that this kernel does. That says nothing of the kernel.",
};
const byId = id => document.getElementById(id);
const words = status => status.replace("-", " ");
const NOUNS = ["wrong-number", "finding", "error", "refusal", "known-failure"];
const counted = (count, look) => `${count} ${words(look)}${count > 1 && NOUNS.includes(look) ? "s" : ""}`;
const data = JSON.parse(byId("data").textContent);

const cases = data.cases.map(([name, area, packed]) => {
  const cells = packed.map(([target, now, before, changes, setup, note, seconds, details, cause]) => ({
    name, target, changes, seconds, details,
    status: data.statuses[now] ?? "missing",
    look: data.causes[cause]?.replace(" ", "-") ?? data.statuses[now] ?? "missing",
    before: data.statuses[before],
    setup: data.setups[setup],
    note: data.notes[note],
  }));
  // Changes are numbered from the gravest, so the lowest bit set gives a case its place.
  const changes = cells.reduce((all, cell) => all | cell.changes, 1 << data.changes.length);
  const onlyRefused = cells.some(cell => cell.look === "refusal") &&
                      cells.every(cell => cell.look === "refusal" || cell.status !== "failed");
  return {name, area, cells, gravity: changes & -changes, onlyRefused, lowerName: name.toLowerCase()};
}).sort((a, b) => a.gravity - b.gravity || a.onlyRefused - b.onlyRefused);

const view = {change: null, rows: PAGE_ROWS, selected: null};

function fillTable(id, headings, rows) {
  byId(id).replaceChildren(html("thead", {}, html("tr", {}, headings.map(text => html("th", {scope: "col"}, text)))),
                           html("tbody", {}, rows));
}

function showSummary() {
  const total = {}, tallies = data.areas.map(() => data.targets.map(() => ({})));
  for (const test of cases)
    for (const cell of test.cells)
      for (const tally of [total, tallies[test.area][cell.target]]) tally[cell.look] = (tally[cell.look] ?? 0) + 1;
  const each = (tally, draw) => Object.keys(MARKS).filter(status => tally[status]).map(draw);
  const summary = tally => html("td", {},
    html("div", {class: "bar"}, each(tally, status => html("span", {class: status, style: `flex:${tally[status]}`}))),
    each(tally, status => html("span", {class: `count ${status}`, title: words(status)},
                               `${MARKS[status]} ${tally[status]}`)));
  fill(byId("verdict"), {class: data.clean ? "passed" : "failed"}, [data.verdict]);
  fill(byId("totals"), {}, each(total, status =>
    html("span", {class: `count ${status}`, title: MEANINGS[status] ?? ""},
         `${MARKS[status]} ${counted(total[status], status)}`)));
  fill(byId("refusals"), {}, data.refusals.map(line => html("p", {class: "failed"}, `Refused: ${line}`)));
  fillTable("areas", ["area", ...data.targets], data.areas.map((area, index) =>
    html("tr", {}, html("th", {scope: "row"}, area), tallies[index].map(summary))));
}

function showSetups() {
  const keys = ["target", "ran on", "device", "HIP", "compiler", "runtime", "host", "tier", "seed", "checks", "started"];
  fillTable("setups", keys, data.setups.map(setup => html("tr", {}, keys.map(key => html("td", {}, setup[key] ?? "–")))));
  fill(byId("files"), {}, data.files.map(line => html("p", {class: "quiet"}, line)));
}

function describeFailure(event) {
  const place = event.file ? ` at ${event.file}:${event.line ?? 0}` : "";
  const lines = [event.expression, event.expansion, event.message, ...(event.info ?? [])].filter(Boolean);
  return [html("h3", {}, `${event.kind ?? "assertion"}${place}`), html("pre", {}, lines.join("\n")),
          event.attachment ? drawAttachment(event.attachment) : null];
}

function showDetails(cell) {
  view.selected = cell;
  const details = cell.details ?? {}, setup = cell.setup ?? {}, events = details.events ?? [];
  const facts = [cell.before && `baseline: ${words(cell.before)}`, setup["ran on"], setup.host,
                 cell.seconds && `${cell.seconds.toFixed(3)} s`];
  const block = (title, text) => text ? [html("h3", {}, title), html("pre", {}, text)] : null;
  byId("details").replaceChildren(html("div", {},
    html("h2", {}, `${data.targets[cell.target]}/${cell.name}`),
    html("p", {class: "quiet"}, html("strong", {class: cell.look}, words(cell.look)),
         facts.filter(Boolean).map(fact => ` · ${fact}`)),
    html("p", {}, cell.status === "failed" && events.length ? MEANINGS[cell.look] : cell.note),
    block("Reproduce", details.reproduce),
    events.map(describeFailure),
    block("Kernel log", details["kernel-log"]), block("Output", details.output), block("Errors", details.errors)));
}

function cellButton(cell) {
  const flaky = cell.status === "passed" && cell.details;
  const tone = flaky ? "known-failure" : cell.look;
  const label = flaky ? "flake" : words(cell.look);
  const button = html("button", {class: tone + (cell.changes ? " changed" : ""), title: label, "aria-label": label},
                      flaky ? "~" : MARKS[cell.look]);
  if (cell === view.selected) button.setAttribute("aria-current", "true");
  button.onclick = () => {
    byId("cases").querySelector("[aria-current]")?.removeAttribute("aria-current");
    button.setAttribute("aria-current", "true");
    showDetails(cell);
    byId("details").scrollIntoView({block: "nearest"});
  };
  return button;
}

function showCases() {
  const text = byId("search").value.toLowerCase(), status = FILTERS[byId("status").selectedIndex - 1];
  const area = byId("area").selectedIndex - 1, target = byId("target").selectedIndex - 1;
  const wanted = cell => (target < 0 || cell.target === target) &&
                         (!status || cell.status === status || cell.look === status) &&
                         (view.change === null || cell.changes >> view.change & 1);
  const matching = cases.filter(test =>
    (area < 0 || test.area === area) && test.lowerName.includes(text) && test.cells.some(wanted));
  const columns = target < 0 ? [...data.targets.keys()] : [target];
  const rows = matching.slice(0, view.rows).map(test => html("tr", {}, html("th", {scope: "row"}, test.name),
    columns.map(column => html("td", {}, test.cells.filter(cell => cell.target === column).map(cellButton)))));
  fillTable("cases", ["case", ...columns.map(column => data.targets[column])], rows);
  byId("shown").textContent = `${rows.length} of ${matching.length} cases`;
  byId("more").hidden = rows.length === matching.length;
}

function refilter() {
  view.rows = PAGE_ROWS;
  showCases();
}

function changeButton(change, index) {
  const button = html("button", {class: change.regression ? "failed" : "", "aria-pressed": false},
                      `${change.title} ${change.count}`);
  button.onclick = () => {
    view.change = view.change === index ? null : index;
    for (const other of byId("changes").children)
      other.setAttribute("aria-pressed", other === button && view.change !== null);
    refilter();
  };
  return button;
}

function setUpFilters() {
  const choices = {area: ["All areas", ...data.areas], target: ["All targets", ...data.targets],
                   status: ["Any status", ...FILTERS.map(words)]};
  for (const [id, names] of Object.entries(choices))
    fill(byId(id), {}, names.map(name => html("option", {}, name))).onchange = refilter;
  fill(byId("changes"), {}, data.changes.map((change, index) => change.count ? changeButton(change, index) : null));
  byId("search").oninput = refilter;
  byId("more").onclick = () => {
    view.rows += 5 * PAGE_ROWS;
    showCases();
  };
}

showSummary();
showSetups();
setUpFilters();
const changed = cases[0]?.cells.filter(cell => cell.changes & cases[0].gravity) ?? [];
const gravest = changed.find(cell => cell.look !== "refusal") ?? changed[0];
if (gravest) showDetails(gravest);
else byId("details").append(html("p", {class: "quiet"}, "Choose a result to see its details."));
showCases();
