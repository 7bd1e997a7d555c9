// Canvases with tips, axes, and line charts.
const PALETTE = ["#3b82cf", "#f08c2e", "#3fa66b", "#a06cd5", "#22b1c4", "#c9a227", "#2c6e7f", "#8a9a3a", "#7a86e8", "#b0764f"];
const ALARM = "#e5312f";
const colourOf = (i) => PALETTE[i % PALETTE.length];

// From pale to dark, for a share from 0 to 1.
function shade(share) {
  const stops = [[244, 246, 249], [253, 220, 130], [240, 130, 50], [190, 40, 70], [60, 15, 90]];
  const at = clamp(share, 0, 1) * (stops.length - 1), low = Math.min(stops.length - 2, Math.floor(at));
  return `rgb(${stops[low].map((value, i) => Math.round(value + (at - low) * (stops[low + 1][i] - value)))})`;
}

function redrawAll() {
  for (const canvas of document.querySelectorAll("canvas")) canvas.redraw();
}

function showTip(text, x, y) {
  const tip = document.getElementById("tip");
  tip.textContent = text || "";
  tip.hidden = !text;
  tip.style.left = "0";
  tip.style.left = `${scrollX + clamp(x + 14, 0, document.documentElement.clientWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${scrollY + (y + 18 + tip.offsetHeight < innerHeight ? y + 18 : Math.max(0, y - 18 - tip.offsetHeight))}px`;
}

// The arrow keys move a cross over the canvas, which reads it as a pointer would.
function readByKeys(canvas) {
  const cross = add(canvas.parentNode, "div", { className: "cross", hidden: true });
  canvas.addEventListener("keydown", (event) => {
    const [right, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    if (right === undefined || event.altKey || event.defaultPrevented) return;
    event.preventDefault();
    const { x, y } = canvas.cursor ?? { x: canvas.clientWidth / 2, y: canvas.clientHeight / 2 };
    const step = event.shiftKey ? 2 : 12;
    canvas.cursor = { x: clamp(x + step * right, 0, canvas.clientWidth), y: clamp(y + step * down, 0, canvas.clientHeight) };
    Object.assign(cross.style, { left: `${canvas.cursor.x}px`, top: `${canvas.cursor.y}px` });
    cross.hidden = false;
    canvas.read(canvas.cursor.x, canvas.cursor.y);
  });
  canvas.addEventListener("blur", () => {
    cross.hidden = true;
    showTip();
  });
}

// A canvas that redraws when its width changes. `describe(x, y)` gives the tip for a mouse, a finger or the keys.
function surface(parent, height, label, draw, describe) {
  const canvas = add(add(parent, "div", { className: "surface" }), "canvas", { role: "application", ariaLabel: label, tabIndex: 0 });
  canvas.style.height = typeof height === "number" ? `${height}px` : height;
  canvas.redraw = () => {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    draw(pen, canvas.clientWidth, canvas.clientHeight);
  };
  canvas.read = (x, y) => {
    const { left, top } = canvas.getBoundingClientRect();
    showTip(describe(x, y), left + x, top + y);
  };
  canvas.addEventListener("pointermove", (event) => (event.buttons ? showTip() : canvas.read(event.offsetX, event.offsetY)));
  canvas.addEventListener("click", (event) => canvas.dragged || canvas.read(event.offsetX, event.offsetY));
  canvas.addEventListener("pointerleave", () => showTip());
  return canvas;
}

// Follows a drag wherever it goes. `end` is told whether it counts: the browser cancels one that becomes a scroll.
function onDrag(canvas, move, end = () => {}) {
  let start, last;
  const place = (event) => ({ x: event.clientX - canvas.getBoundingClientRect().left, y: event.clientY - canvas.getBoundingClientRect().top });
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button || !event.isPrimary) return;
    start = last = place(event);
    canvas.dragged = false;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const now = place(event);
    if (!start || !event.isPrimary || (!canvas.dragged && Math.hypot(now.x - start.x, now.y - start.y) < 6)) return;
    canvas.dragged = true;
    move(start, now, last);
    last = now;
  });
  for (const type of ["pointerup", "pointercancel"])
    canvas.addEventListener(type, () => {
      if (start) end(start, last, type === "pointerup" && canvas.dragged);
      start = null;
    });
}

// The first days of the months between two times, which count from the date `zero`.
function monthStarts({ from, to, zero }, every) {
  const values = [], year = new Date(1000 * (zero + from)).getUTCFullYear();
  const startOf = (month) => Date.UTC(year, month) / 1000 - zero;
  for (let month = 0; startOf(month) <= to; month += every) if (startOf(month) >= from) values.push(startOf(month));
  return values;
}

// At most about `most` round values on an axis: whole minutes, hours and days if it `isTime`, or months if it is `dated`.
function ticks({ from, to, isTime, dated, whole, zero = 0 }, most) {
  const decimal = (rough) => [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(rough))).find((step) => step >= rough);
  const rough = Math.max(whole ? 1 : 0, (to - from) / most);
  const step = isTime && rough > 1 ? TIME_STEPS.find((step) => step >= rough) ?? DAY * decimal(rough / DAY) : decimal(rough);
  if (dated && step >= 30 * DAY) return { step, values: monthStarts({ from, to, zero }, [1, 2, 3, 6].find((n) => n * 31 * DAY >= rough) ?? 12 * Math.ceil(rough / (366 * DAY))) };
  const shift = zero % step, first = Math.ceil((from + shift) / step - 1e-9);
  return { step, values: Array.from({ length: Math.floor((to + shift) / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step - shift) };
}

// Labels that would run into the one before are left out. A second line is written only where it changes.
function labelAcross(pen, box, across, width) {
  const { step, values } = across.marks ? { values: across.marks } : ticks(across, (box.right - box.left) / 75);
  let free = 0, previous;
  for (const value of values) {
    const [text, under] = across.label?.(value, step) ?? [across.text(value)];
    const half = pen.measureText(text).width / 2, x = clamp(box.x(value), half, width - half);
    Object.assign(pen, { fillStyle: "#e4e9ef" }).fillRect(box.x(value), box.top, 1, box.bottom - box.top);
    if (x - half < free) continue;
    free = x + half + 6;
    Object.assign(pen, { fillStyle: "#566372", textAlign: "center" }).fillText(text, x, box.bottom + 16);
    if (under && under !== previous) pen.fillText(under, Math.min(x, width - pen.measureText(under).width / 2), box.bottom + 31);
    previous = under;
  }
  Object.assign(pen, { fillStyle: "#566372", textAlign: "center" }).fillText(across.name ?? "", (box.left + box.right) / 2, box.bottom + 33);
}

// Draws the grid and clips to it. Returns the plot's box and the maps between values and pixels.
function axes(pen, width, height, across, up, top = 10) {
  const marks = up.marks ?? ticks(up, (height - top) / 42).values;
  const left = Math.max(58, 10 + largest(marks.map((value) => pen.measureText(up.text(value)).width)));
  const box = { left, right: width - 12, top, bottom: height - 38 };
  box.x = (value) => left + ((value - across.from) / (across.to - across.from)) * (box.right - left);
  box.y = (value) => box.bottom - ((value - up.from) / (up.to - up.from)) * (box.bottom - top);
  box.valueAt = (x) => across.from + ((x - left) / (box.right - left)) * (across.to - across.from);
  box.heightAt = (y) => up.from + ((box.bottom - y) / (box.bottom - top)) * (up.to - up.from);
  for (const value of marks) {
    Object.assign(pen, { fillStyle: "#e4e9ef" }).fillRect(left, box.y(value), box.right - left, 1);
    Object.assign(pen, { fillStyle: "#566372", textAlign: "right" }).fillText(up.text(value), left - 6, box.y(value) + 4);
  }
  labelAcross(pen, box, across, width);
  pen.beginPath();
  pen.rect(left - 3, 0, box.right - left + 6, box.bottom + 3);
  pen.clip();
  return box;
}

function stroke(pen, colour, lineWidth, points) {
  Object.assign(pen, { strokeStyle: colour, lineWidth, lineJoin: "round" }).beginPath();
  for (const { x, y } of points) pen.lineTo(x, y);
  pen.stroke();
}

function drawSeries(pen, box, { points, colour, limit }, { filled, dotted, apart }, shift) {
  const places = points.map(([x, y, spread]) => ({ x: box.x(x) + shift, y: box.y(y), reach: box.y(0) - box.y(spread ?? 0) }));
  if (!apart) stroke(pen, colour, 1.6, places);
  if (filled && places.length) {
    pen.lineTo(places.at(-1).x, box.bottom);
    pen.lineTo(places[0].x, box.bottom);
    Object.assign(pen, { fillStyle: `${colour}30` }).fill();
  }
  pen.fillStyle = colour;
  for (const { x, y, reach } of dotted || places.length === 1 ? places : []) {
    pen.fillRect(x - 3, y - 3, 6, 6);
    if (reach) for (const bar of [[x - 0.75, y - reach, 1.5, 2 * reach], [x - 5, y - reach, 10, 1.5], [x - 5, y + reach, 10, 1.5]]) pen.fillRect(...bar);
  }
  for (let y = box.top; limit && y < box.bottom; y += 8) pen.fillRect(box.x(limit) - 0.5, y, 1.5, 4);
}

// Each of `series` is {name, points: [[x, y, half of its error bar], ...]}, and may have a colour and a `limit`, which
// is a dashed line. `points` may be a function of the times in view. The scale reaches at least `least`.
function lineChart(parent, { title, across, series, text = compact, least = 0, most, isTime, whole, keyed, height = 220, ...style }) {
  const holder = add(parent, "div");
  let box, shown;
  const draw = (pen, width) => {
    shown = series.map((one, i) => ({ colour: colourOf(i), ...one, points: typeof one.points === "function" ? one.points(across) : one.points }));
    const top = most ?? Math.max(least, 1.05 * largest(shown.map(({ points }) => largest(points.map(([, y, spread]) => y + (spread ?? 0))))));
    box = axes(pen, width, height, across, { from: 0, to: top || 1, text, isTime, whole });
    for (const [i, one] of shown.entries()) drawSeries(pen, box, one, style, style.apart ? (i - (shown.length - 1) / 2) * Math.min(12, 48 / shown.length) : 0);
  };
  const describe = (x) =>
    lines(...shown.filter(({ points }) => points.length).map(({ name, points }) => {
      const away = (point) => Math.abs(point[0] - box.valueAt(x));
      const [at, value, spread] = points.reduce((a, b) => (away(b) < away(a) ? b : a));
      return `${name}: ${text(value)}${spread ? ` ± ${text(spread)}` : ""} at ${across.text(at)}`;
    }));
  add(holder, "h3", { textContent: title });
  if (keyed) legend(holder, series.map(({ name, colour }, i) => [colour ?? colourOf(i), name]));
  const canvas = surface(holder, height, title, draw, describe);
  readByKeys(canvas);
  across.join?.(canvas, () => box);
}

// A grid of `values[row][column]`, shaded. `edges` are the columns' bounds; a row is `up.each` high.
function heatMap(parent, { title, across, up, edges, values, most, root = 1, text, describe, height = 400 }) {
  const holder = add(parent, "div");
  let box;
  const draw = (pen, width) => {
    box = axes(pen, width, height, across, up);
    values.forEach((row, r) => {
      const [high, low] = [Math.min(up.to, up.from + (r + 1) * up.each), up.from + r * up.each].map((value) => Math.round(box.y(value)));
      row.forEach((value, c) => {
        if (!value || edges[c + 1] < across.from || edges[c] > across.to) return;
        const [left, right] = [edges[c], edges[c + 1]].map((edge) => Math.round(clamp(box.x(edge), box.left, box.right)));
        Object.assign(pen, { fillStyle: shade((value / most) ** (1 / root)) }).fillRect(left, high, right - left, low - high);
      });
    });
  };
  const cell = (x, y) => {
    const [row, column] = [Math.floor((box.heightAt(y) - up.from) / up.each), edges.findIndex((edge) => edge > box.valueAt(x)) - 1];
    return values[row]?.[column] === undefined ? null : describe(row, column, values[row][column]);
  };
  add(holder, "h3", { textContent: title });
  legend(holder, [0.25, 0.5, 0.75, 1].map((share) => [shade(share), text(most * share ** root)]));
  const canvas = surface(holder, height, title, draw, cell);
  readByKeys(canvas);
  across.join?.(canvas, () => box);
}
