// A program's ranks over time, with its critical path. Times are seconds since its launch.
const STATES = [["#8fd0a8", "computing"], ["#f7b977", "waiting for another rank"], ["#6ba3e0", "transfer"], ["#b892e0", "system calls"]];
const PATH_COLOUR = "#1d2733";

// Gives the packed lists their names, and each span its start and end.
function readTimeline({ start_ns, sites, rows }) {
  return rows.map(({ rank, spans }) => {
    let now = start_ns;
    const read = (packed) => {
      const spent = packed.slice(0, STATES.length), [calls = 0, site, peer, tag] = packed.slice(STATES.length), start = now;
      now += spent.reduce((a, b) => a + b);
      return { start: start / 1e9, end: now / 1e9, spent: spent.map((time) => time / 1e9), calls, site: sites[site], peer, tag };
    };
    return { rank, spans: spans.map(read) };
  });
}

// Parts of {rank, start, end}. Of a path that was too long to keep in order there are only samples.
function readPath({ start_ns, samples }, parts = []) {
  if (samples) return samples.ranks.map((rank, i) => ({ rank, start: (start_ns + i * samples.gap_ns) / 1e9, end: (start_ns + (i + 1) * samples.gap_ns) / 1e9, sampled: true }));
  let now = 0;
  return parts.map((part) => {
    now += part.time_ns;
    return { ...part, start: (now - part.time_ns) / 1e9, end: now / 1e9 };
  });
}

// The time in each state, in each of `columns` equal parts of the time in view. Within one call the waiting comes
// first. Of merged spans only the shares are known.
function statesByColumn(spans, { from, to }, columns) {
  const sums = STATES.map(() => new Float64Array(columns)), step = (to - from) / columns;
  const spread = (state, start, end, share) => {
    const [left, right] = [start, end].map((time) => clamp((time - from) / step, 0, columns));
    for (let column = Math.floor(left); column < right; column++) sums[state][column] += share * (Math.min(right, column + 1) - Math.max(left, column));
  };
  for (const { start, end, spent, site } of spans.filter(({ start, end }) => end > from && start < to)) {
    let now = start;
    for (const [state, time] of spent.entries()) {
      if (site) spread(state, now, now + time, 1);
      else if (time) spread(state, start, end, time / (end - start));
      now += time;
    }
  }
  return sums;
}

// Each pixel of a row has the colours of its states, mixed by their shares.
function drawRow(pen, box, spans, time, high, low) {
  const columns = Math.max(1, Math.round((box.right - box.left) * devicePixelRatio)), sums = statesByColumn(spans, time, columns);
  const colours = STATES.map(([colour]) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16)));
  const image = new ImageData(columns, 1);
  for (let column = 0; column < columns; column++) {
    const covered = sums.reduce((sum, shares) => sum + shares[column], 0);
    for (let channel = 0; channel < 3; channel++) image.data[4 * column + channel] = sums.reduce((sum, shares, state) => sum + shares[column] * colours[state][channel], 0) / covered;
    image.data[4 * column + 3] = 255 * covered;
  }
  const strip = new OffscreenCanvas(columns, 1);
  strip.getContext("2d").putImageData(image, 0, 0);
  Object.assign(pen, { imageSmoothingEnabled: false }).drawImage(strip, box.left, high, box.right - box.left, low - high);
}

function drawPath(pen, box, path, time) {
  const inView = path.filter(({ start, end }) => end >= time.from && start <= time.to), seen = inView.filter(({ kind }) => kind !== "launch");
  const place = (when, rank) => ({ x: clamp(box.x(when), box.left, box.right), y: box.y(rank) });
  // The launch and the exit are the kernel's work, and belong to no rank.
  for (const { start, end, where } of inView.filter(({ kind }) => kind === "launch")) {
    const [left, right] = [place(start, 0).x, place(end, 0).x];
    if (right - left > 50) Object.assign(pen, { fillStyle: "#566372", textAlign: "center" }).fillText(where, (left + right) / 2, (box.top + box.bottom) / 2);
  }
  if (!path[0]?.sampled) return stroke(pen, PATH_COLOUR, seen.length > 400 ? 1 : 1.8, seen.flatMap(({ start, end, rank }) => [place(start, rank), place(end, rank)]));
  pen.fillStyle = PATH_COLOUR;
  for (const { start, rank } of seen) pen.fillRect(box.x(start) - 1.25, box.y(rank) - 1.25, 2.5, 2.5);
}

function describeSpan({ start, end, spent, calls, site, peer, tag }, time) {
  const what = site ? site.filter(Boolean).join(" in ") : calls ? `${counted(calls, "call")}, merged with what lies between` : "computing";
  return lines(what, peer >= 0 && `with rank ${peer}${tag >= 0 ? `, tag ${tag}` : ""}`, `from ${time.text(start)} for ${duration(end - start)}`,
    ...(calls ? spent.map((part, state) => part && `${STATES[state][1]}: ${duration(part)}`) : []));
}

function showTimeline(parent, { timeline, profile, size, elapsed_ns }) {
  const { each } = timeline, rows = readTimeline(timeline), path = readPath(timeline, profile.critical_path);
  const time = sharedTime(elapsed_ns / 1e9, calendar({}, elapsed_ns / 1e9));
  let box;
  const draw = (pen, width, height) => {
    box = axes(pen, width, height, time, { from: -0.5, to: size - 0.5, whole: true, text: (rank) => String(rank + 0) });
    rows.forEach(({ spans }, row) => {
      const [high, low] = [Math.min(size, (row + 1) * each), row * each].map((rank) => Math.round(box.y(rank - 0.5)));
      drawRow(pen, box, spans, time, low - high > 7 ? high + 1 : high, low);
    });
    drawPath(pen, box, path, time);
  };
  const describe = (x, y) => {
    const row = Math.floor((box.heightAt(y) + 0.5) / each), holds = ({ start, end }) => start <= box.valueAt(x) && box.valueAt(x) < end;
    if (!rows[row] || x < box.left || x > box.right) return null;
    const span = rows[row].spans.find(holds), part = path.find(holds);
    return lines(`rank ${rows[row].rank}${each > 1 ? `, for ranks ${row * each}-${Math.min(size, (row + 1) * each) - 1}` : ""}`, span ? describeSpan(span, time) : "not running",
      part && (part.sampled ? `critical path at ${time.text(part.start)}: rank ${part.rank}` : `critical path: ${part.kind === "launch" ? "" : `rank ${part.rank}, `}${part.where} for ${duration(part.time_ns / 1e9)}`));
  };
  const holder = add(parent, "div", { className: "timeline" });
  add(holder, "h3", { textContent: `The ranks over time since the launch${each > 1 ? `: of each ${each}, the one that computes longest` : ""}` });
  add(holder, "p", { textContent: "Drag across it to zoom. Where spans are too short to tell apart, their colours are mixed." });
  time.addButtons(holder);
  legend(holder, [...STATES, [PATH_COLOUR, `the critical path${timeline.samples ? `, sampled every ${duration(timeline.samples.gap_ns / 1e9)}` : ""}`]]);
  const canvas = surface(holder, 48 + clamp(24 * rows.length, 96, 3 * 128), "The ranks over time", draw, describe);
  readByKeys(canvas);
  time.join(canvas, () => box);
}
