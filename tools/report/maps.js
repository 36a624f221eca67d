"use strict";
// Pictures of a failure's attachments. Every string goes in as a text node.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(2)) if (child !== null && child !== undefined) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function square(x, y, width, height, tone, tip, extra = {}) {
  return svg("rect", {x, y, width: width - 1, height: height - 1, class: tone, ...extra}, svg("title", {}, tip));
}

function figure(kind, width, height, shapes, caption) {
  const picture = svg("svg", {viewBox: `0 0 ${width} ${height}`, width, role: "img", "aria-label": caption}, shapes);
  return html("figure", {class: kind}, picture, html("figcaption", {}, caption));
}

// One row of lanes for each wave that has a wrong element.
function drawWaves(map) {
  const kinds = {".": ["passed", "right"], X: ["failed", "wrong"], U: ["not-run", "never written"]};
  const left = 104, top = 12, height = 13, step = 416 / map["wave-size"];
  const shapes = [];
  for (let lane = 0; lane < Math.min(map["wave-size"], 64); lane += 8)
    shapes.push(svg("text", {x: left + lane * step, y: 9}, lane));
  map.waves.forEach((wave, row) => {
    const y = top + row * height;
    shapes.push(svg("text", {x: 0, y: y + 9}, `block ${wave.block} wave ${wave.wave}`));
    [...wave.lanes].forEach((mark, lane) => {
      const [tone, meaning] = kinds[mark] ?? ["skipped", "no data"];
      shapes.push(square(left + lane * step, y, step, height, tone, `lane ${lane}: ${meaning}`));
    });
  });
  const omitted = map.omitted ? ` ${map.omitted} more waves differ.` : "";
  return figure("lane-map", 520, top + map.waves.length * height, shapes,
                `Lanes: red is wrong, purple was never written.${omitted}`);
}

// Rows of 16 lanes. Each shows the lane that its value came from and, if that is wrong, the right one.
function drawExchange(map) {
  const width = 32, height = 24;
  const shapes = [];
  let top = 0;
  for (const register of map.registers) {
    shapes.push(svg("text", {x: 0, y: top + 10}, register.name));
    top += 14;
    register.actual.forEach((actual, lane) => {
      const x = (lane % 16) * width, y = top + Math.floor(lane / 16) * height;
      const expected = register.expected[lane], wrong = actual !== expected;
      const resting = register.active?.[lane] === false ? "skipped" : "passed";
      shapes.push(square(x, y, width, height, wrong ? "failed" : resting,
                         `lane ${lane}: from ${actual}, expected ${expected}`, wrong ? {opacity: 0.45} : {}));
      shapes.push(svg("text", {class: "source", x: x + width / 2, y: y + (wrong ? 10 : 15)}, actual));
      if (wrong) shapes.push(svg("text", {class: "source", x: x + width / 2, y: y + 20}, `(${expected})`));
    });
    top += Math.ceil(register.actual.length / 16) * height;
  }
  return figure("lane-map", 16 * width, top, shapes,
                `${map.title ?? "Exchange"}: each lane's source, and in red the (expected) one. Grey is inactive.`);
}

// The matrix, coarsened. A digit from 0 to 9 is the share of a cell's elements that are wrong.
function drawErrorMap(map) {
  const columns = map.cells[0].length, cellRows = map["cell-rows"], cellColumns = map["cell-columns"];
  const step = Math.min(20, 512 / columns, 256 / map.cells.length);
  const shapes = map.cells.map((line, row) => [...line].map((digit, column) => {
    const share = Number(digit) / 9;
    return square(column * step, row * step, step + 0.5, step + 0.5, share ? "failed" : "passed",
                  `from row ${row * cellRows}, column ${column * cellColumns}`,
                  share ? {opacity: 0.4 + 0.6 * share} : {});
  }));
  return figure("error-map", columns * step, map.cells.length * step, shapes,
                `Errors in ${map.rows} × ${map.columns}, ${cellRows} × ${cellColumns} to a square.`);
}

// What is unknown or malformed is shown as it came.
function drawAttachment(attachment) {
  try {
    if (attachment.type === "error-map") return drawErrorMap(attachment);
    if (attachment.type === "lane-map") return attachment.waves ? drawWaves(attachment) : drawExchange(attachment);
  } catch (error) {
    console.warn("cannot draw an attachment", error);
  }
  return html("pre", {}, JSON.stringify(attachment));
}

