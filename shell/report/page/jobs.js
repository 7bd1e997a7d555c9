// Jobs over PEs and time, with faults, reboots and migrations in rows above.
const MARKS = { fault: ALARM, reboot: "#1d2733", migration: "#a06cd5" };
const MARK_HEIGHT = 12;

function shadingImage({ rows, columns, digits }) {
  const image = new ImageData(columns, rows);
  for (let i = 0; i < digits.length; i++)
    image.data.set([110, 130, 155, 28 * digits[i]], 4 * ((rows - 1 - Math.floor(i / columns)) * columns + (i % columns)));
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function readBoxes({ boxes, jobs, texts, ticks }, seconds) {
  const tick = seconds / ticks;
  return boxes.map(([job, first, pes, start, length, ending]) => {
    const [apid, size, name, user, state, submitted] = jobs[job];
    const fate = [texts[state], "moved", "lost and queued again"][ending];
    return { apid, size, name: texts[name], user: texts[user], fate, first, pes, submitted: submitted * tick, start: start * tick, end: (start + length) * tick };
  });
}

const describeBox = (job) =>
  `apid ${job.apid}: ${job.name}${job.user && ` of ${job.user}`}, ${count(job.size)} PEs\n` +
  `on PE ${job.first}-${job.first + job.pes - 1} from ${duration(job.start)} for ${duration(job.end - job.start)}\n` +
  `submitted at ${duration(job.submitted)}; ${job.fate}`;

function showJobs(parent, data) {
  const boxes = readBoxes(data.jobs, data.seconds);
  const shading = data.jobs.shading && shadingImage(data.jobs.shading);
  const marks = Object.entries(data.events).filter(([, { count }]) => count);
  const top = 10 + MARK_HEIGHT * marks.length;
  let range = [0, data.seconds], box, dragged;
  const draw = (pen, width, height) => {
    box = axes(pen, width, height, timeAxis(...range), { from: 0, to: data.jobs.height, text: compact }, top);
    pen.beginPath();
    pen.rect(box.left - 3, 0, box.right - box.left + 6, box.bottom);
    pen.clip();
    if (shading) pen.drawImage(shading, box.x(0), top, box.x(data.seconds) - box.x(0), box.bottom - top);
    for (const job of boxes.filter(({ start, end }) => end >= range[0] && start <= range[1])) {
      const [left, right] = [Math.max(0, box.x(job.start)), Math.min(width, box.x(job.end))];
      const [high, low] = [box.y(job.first + job.pes), box.y(job.first)];
      const gap = right - left > 5 && low - high > 4 ? 1 : 0;
      pen.fillStyle = ["exited", "running", "moved"].includes(job.fate) ? PALETTE[job.apid % PALETTE.length] : "#f5b5b2";
      pen.fillRect(left, high, Math.max(boxes.length < 2000 ? 1 : 0.2, right - left - gap), Math.max(0.5, low - high - gap));
    }
    marks.forEach(([kind, { shown }], row) => {
      pen.fillStyle = MARKS[kind];
      for (const [when] of shown) {
        pen.fillRect(box.x(when) - 1, 4 + row * MARK_HEIGHT, 2, MARK_HEIGHT - 2);
        if (shown.length <= 30 && kind !== "migration") pen.fillRect(box.x(when) - 0.5, top, 1, box.bottom - top);
      }
    });
  };
  const describe = (x, y) => {
    const row = marks[Math.floor((y - 4) / MARK_HEIGHT)];
    if (row) return row[1].shown.filter(([when]) => Math.abs(box.x(when) - x) < 4).slice(0, 6).map(([when, text]) => `${duration(when)}: ${text}`).join("\n");
    const job = boxes.findLast((job) => x >= box.x(job.start) - 1 && x <= box.x(job.end) + 1 && y <= box.y(job.first) && y >= box.y(job.first + job.pes));
    return job && describeBox(job);
  };
  legend(parent, [
    [PALETTE[0], "a job (colours only tell jobs apart)"],
    ["#f5b5b2", "a run that was killed, crashed or lost"],
    ...(shading ? [["#6e829b", `${count(data.jobs.shading.boxes)} smaller boxes, as shading`]] : []),
    ...marks.map(([kind, all]) => [MARKS[kind], `${count(all.count)} ${kind}${all.count > 1 ? "s" : ""}${all.shown.length < all.count ? " (a sample is marked)" : ""}`]),
  ]);
  const canvas = surface(parent, 440, "Jobs over PEs and time", draw, describe);
  const zoom = (from, to) => {
    range = [from, to];
    canvas.redraw();
  };
  canvas.addEventListener("pointerdown", (event) => {
    dragged = event.offsetX;
  });
  canvas.addEventListener("pointerup", (event) => {
    const [from, to] = [dragged, event.offsetX].sort((a, b) => a - b).map((x) => Math.max(0, Math.min(data.seconds, box.valueAt(x))));
    if (Math.abs(dragged - event.offsetX) > 5 && to - from > data.seconds * 1e-7) zoom(from, to);
  });
  canvas.addEventListener("dblclick", () => zoom(0, data.seconds));
}
