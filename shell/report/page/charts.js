// What the sections share: elements, units, tips, axes and line charts. Text only ever enters as textContent.
const PALETTE = ["#3b82cf", "#f08c2e", "#3fa66b", "#a06cd5", "#22b1c4", "#c9a227", "#2c6e7f", "#8a9a3a", "#7a86e8", "#b0764f"];
const ALARM = "#e5312f";
const TIME_UNITS = [[86400, "d"], [3600, "h"], [60, "m"], [1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]];

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

const number = (value) => Number(value.toPrecision(4)).toLocaleString("en", { maximumFractionDigits: 6 });
const percent = (value) => `${number(value)}%`;
const count = (value) => value.toLocaleString("en");
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);

function scaled(value, units) {
  const [size, name] = units.find(([size]) => value >= size) ?? units.at(-1);
  return value ? number(value / size) + name : "0";
}
const duration = (seconds) => scaled(seconds, TIME_UNITS);
const bytes = (value) => scaled(value, [[1e12, " TB"], [1e9, " GB"], [1e6, " MB"], [1e3, " kB"], [1, " B"]]);
const compact = (value) => scaled(value, [[1e9, "G"], [1e6, "M"], [1e3, "k"], [1, ""]]);

function menu(parent, label, choices, onchange) {
  const select = add(add(parent, "label", { textContent: `${label} ` }), "select", { onchange });
  for (const choice of choices) add(select, "option", { textContent: choice, value: choice });
  return select;
}

function redrawAll() {
  for (const canvas of document.querySelectorAll("canvas")) canvas.redraw();
}

function legend(parent, entries) {
  const box = add(parent, "div", { className: "legend" });
  for (const [colour, text] of entries) {
    const entry = add(box, "span");
    add(entry, "i").style.background = colour;
    entry.append(text);
  }
  return box;
}

// A canvas that redraws when its width changes. `describe(x, y)` gives the tip under the pointer.
function surface(parent, height, label, draw, describe) {
  const canvas = add(parent, "canvas", { role: "img", ariaLabel: label });
  const tip = document.getElementById("tip");
  canvas.style.height = `${height}px`;
  canvas.redraw = () => {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    draw(pen, canvas.clientWidth, height);
  };
  canvas.addEventListener("pointermove", (event) => {
    const box = canvas.getBoundingClientRect();
    tip.textContent = event.buttons ? "" : describe(event.clientX - box.left, event.clientY - box.top) ?? "";
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
  });
  canvas.addEventListener("pointerleave", () => {
    tip.hidden = true;
  });
  addEventListener("resize", canvas.redraw);
  return canvas;
}

// Round values from `from` to `to`, in whole days, hours and so on where `unit` says so.
function ticks({ from, to, unit = 1 }, most) {
  const rough = (to - from) / unit / most;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= rough) * power * unit;
  const first = Math.ceil(from / step - 1e-9);
  return Array.from({ length: Math.floor(to / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step);
}

function timeAxis(from, to) {
  const [unit, name] = TIME_UNITS.find(([size]) => to - from >= 3 * size) ?? TIME_UNITS.at(-1);
  return { from, to, unit, text: (value) => Number((value / unit).toPrecision(9)) + name, tip: duration };
}

// Draws the grid, and returns the plot's box and the maps between values and pixels.
function axes(pen, width, height, across, up, top = 10) {
  const box = { left: 58, right: width - 22, top, bottom: height - (across.name ? 40 : 24) };
  box.x = (value) => box.left + ((value - across.from) / (across.to - across.from)) * (box.right - box.left);
  box.y = (value) => box.bottom - ((value - up.from) / (up.to - up.from)) * (box.bottom - box.top);
  box.valueAt = (x) => across.from + ((x - box.left) / (box.right - box.left)) * (across.to - across.from);
  const mark = (text, align, x, y, line) => {
    Object.assign(pen, { fillStyle: "#e4e9ef", textAlign: align }).fillRect(...line);
    Object.assign(pen, { fillStyle: "#566372" }).fillText(text, x, y);
  };
  for (const value of ticks(up, height / 45))
    mark(up.text(value), "right", box.left - 6, box.y(value) + 4, [box.left, box.y(value), box.right - box.left, 1]);
  for (const value of across.marks ?? ticks(across, width / 80))
    mark(across.text(value), "center", box.x(value), box.bottom + 17, [box.x(value), top, 1, box.bottom - top]);
  pen.fillText(across.name ?? "", (box.left + box.right) / 2, height - 5);
  return box;
}

// Each of `series` is {name, points: [[x, y], ...]}, and may have its own colour.
function lineChart(parent, { title, across, series, text = compact, most, filled, dotted, apart, keyed, height = 210 }) {
  const holder = add(parent, "div");
  const top = most ?? (1.05 * largest(series.map(({ points }) => largest(points.map(([, y, spread]) => y + (spread ?? 0))))) || 1);
  const colour = (i) => series[i].colour ?? PALETTE[i % PALETTE.length];
  let box;
  const draw = (pen, width) => {
    box = axes(pen, width, height, across, { from: 0, to: top, text });
    series.forEach(({ points }, i) => {
      Object.assign(pen, { strokeStyle: colour(i), fillStyle: colour(i), lineWidth: 1.6, lineJoin: "round" }).beginPath();
      for (const [x, y] of points) pen.lineTo(box.x(x), box.y(y));
      if (!apart) pen.stroke();
      for (const [x, y, spread] of points) pen.fillRect(box.x(x) - 1, box.y(y + spread), 2, box.y(y - spread) - box.y(y + spread));
      for (const [x, y] of dotted || points.length === 1 ? points : []) pen.fillRect(box.x(x) - 3, box.y(y) - 3, 6, 6);
      if (!filled) return;
      pen.lineTo(box.x(points.at(-1)[0]), box.bottom);
      pen.lineTo(box.x(points[0][0]), box.bottom);
      Object.assign(pen, { fillStyle: `${colour(i)}30` }).fill();
    });
  };
  const describe = (x) =>
    series.filter(({ points }) => points.length).map(({ name, points }) => {
      const away = (point) => Math.abs(point[0] - box.valueAt(x));
      const [at, value] = points.reduce((a, b) => (away(b) < away(a) ? b : a));
      return `${name}: ${text(value)} at ${(across.tip ?? across.text)(at)}`;
    }).join("\n");
  add(holder, "h3", { textContent: title });
  if (keyed) legend(holder, series.map(({ name }, i) => [colour(i), name]));
  surface(holder, height, title, draw, describe);
}
