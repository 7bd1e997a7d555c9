// Jobs: over PEs and time with faults, reboots and migrations in rows above; their waits; and a table of them.
const MARKS = { fault: ALARM, reboot: "#1d2733", migration: "#a06cd5" };
const MARK_HEIGHT = 14;
const LOST = "lost and queued again";
const [DEAD_FILL, DEAD_EDGE] = ["#f5b5b2", "#8f1210"];

function shadingImage({ rows, columns, digits }) {
  const image = new ImageData(columns, rows);
  for (let i = 0; i < digits.length; i++)
    image.data.set([110, 130, 155, 28 * digits[i]], 4 * ((rows - 1 - Math.floor(i / columns)) * columns + (i % columns)));
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

// Gives the packed lists their names.
function readJobs({ boxes, jobs, texts, ...rest }) {
  const list = jobs.map(([apid, size, name, user, state, why, runs, submitted, wait, ran, restarted, id]) =>
    ({ apid, size, name: texts[name], user: texts[user], state: texts[state], why: texts[why], runs, submitted, wait, ran, restarted: restarted || null, id }));
  const stays = boxes.map(([index, first, pes, start, length, ending, cause]) => {
    const job = list[index];
    const fate = [job.state, "moved", LOST][ending];
    return { job, first, pes, start, end: start + length, fate, why: ending ? texts[cause] : job.why, died: !["exited", "running", "moved"].includes(fate) };
  });
  for (const { job, fate, why } of stays) if (fate === LOST) job.lost = fateText("a run was lost", why);
  return { ...rest, list, stays };
}

const jobTitle = (job) =>
  [`apid ${job.apid}: ${job.name}${job.id === null ? "" : ` ${job.id}`}`, job.user && `user ${job.user}`, counted(job.size, "PE")].filter(Boolean).join(", ");
const jobWait = (job, time) =>
  `submitted ${time.text(job.submitted)}, waited ${duration(job.wait)}${job.restarted ? `; the last of ${job.runs} starts came after ${duration(job.restarted)}` : ""}`;
const fateText = (fate, why) => (why ? `${fate}: ${why}` : fate);

// However brief a run that died, it stays wider than the line of the fault that ended it, and inside the plot.
function deadEdges(box, { start, end }) {
  const left = Math.max(box.left, Math.min(box.x(start), box.x(end) - 6));
  return [left, Math.max(left + 6, Math.min(box.right + 9, box.x(end)))];
}

function drawStays(pen, box, stays, thinnest) {
  for (const { job, first, pes, start, end, died } of stays) {
    const [left, right] = [Math.max(0, box.x(start)), Math.min(box.right + 9, box.x(end))];
    const [high, low] = [box.y(first + pes), box.y(first)];
    const gap = right - left > 5 && low - high > 4 ? 1 : 0;
    if (died) {
      const [from, to] = deadEdges(box, { start, end }), shape = [from, high, to - from, Math.max(3, low - high)];
      Object.assign(pen, { fillStyle: DEAD_FILL }).fillRect(...shape);
      Object.assign(pen, { strokeStyle: DEAD_EDGE, lineWidth: 1 }).strokeRect(...shape);
    } else {
      Object.assign(pen, { fillStyle: colourOf(job.apid) }).fillRect(left, high, Math.max(thinnest, right - left - gap), Math.max(0.5, low - high - gap));
    }
  }
}

function showJobs(parent, jobs, events, time) {
  const span = time.to, shading = jobs.shading && shadingImage(jobs.shading);
  const marks = Object.entries(events).filter(([, { count }]) => count);
  const top = 10 + MARK_HEIGHT * marks.length;
  let box;
  const draw = (pen, width, height) => {
    const seen = jobs.stays.filter(({ start, end }) => end >= time.from && start <= time.to);
    box = axes(pen, width, height, time, { from: 0, to: jobs.height, text: count, whole: true }, top);
    if (shading) pen.drawImage(shading, box.x(0), top, box.x(span) - box.x(0), box.bottom - top);
    drawStays(pen, box, seen.filter(({ died }) => !died), seen.length < 2000 ? 1 : 0.2);
    marks.forEach(([kind, { shown }], row) => {
      const near = shown.filter(([when]) => when >= time.from && when <= time.to);
      pen.fillStyle = MARKS[kind];
      for (const [when] of near) {
        pen.fillRect(box.x(when) - 1, 4 + row * MARK_HEIGHT, 2, MARK_HEIGHT - 2);
        if (near.length <= 30 && kind !== "migration") pen.fillRect(box.x(when) - 0.5, top, 1, box.bottom - top);
      }
    });
    drawStays(pen, box, seen.filter(({ died }) => died));
  };
  const describe = (x, y) => {
    const row = marks[Math.floor((y - 4) / MARK_HEIGHT)];
    if (row) return lines(...row[1].shown.filter(([when]) => Math.abs(box.x(when) - x) < 7).slice(0, 6).map(([when, text]) => `${time.text(when)}: ${text}`));
    const under = jobs.stays.filter(({ first, pes, start, end, died }) => {
      const [left, right] = died && end >= time.from ? deadEdges(box, { start, end }) : [box.x(start), box.x(end)];
      return x >= left - 1 && x <= right + 2 && y <= box.y(first) + (died ? 3 : 0) && y >= box.y(first + pes);
    });
    const stay = under.findLast(({ died }) => died) ?? under.at(-1);
    return stay && lines(jobTitle(stay.job), jobWait(stay.job, time),
      `on PE ${stay.first}-${stay.first + stay.pes - 1} from ${time.text(stay.start)} for ${duration(stay.end - stay.start)}`, fateText(stay.fate, stay.why));
  };
  time.addButtons(parent);
  legend(parent, [
    [PALETTE[0], "a job (colours only tell jobs apart)"],
    [DEAD_FILL, "a run that was killed, crashed or lost"],
    ...(shading ? [["#6e829b", `${count(jobs.shading.boxes)} smaller boxes, as shading`]] : []),
    ...marks.map(([kind, all]) => [MARKS[kind], `${counted(all.count, kind)}${all.shown.length < all.count ? " (a sample is marked)" : ""}`]),
  ]);
  const canvas = surface(parent, 440, "Jobs over PEs and time", draw, describe);
  readByKeys(canvas);
  time.join(canvas, () => box);
}

function showWaits(parent, jobs, time) {
  let box, seen;
  const draw = (pen, width, height) => {
    seen = jobs.list.filter(({ submitted }) => submitted >= time.from && submitted <= time.to);
    box = axes(pen, width, height, time, { from: 0, to: Math.max(1, 1.05 * largest(seen.map(({ wait }) => wait))), text: duration, isTime: true });
    const size = seen.length > 2000 ? 2 : 5;
    pen.fillStyle = `${PALETTE[0]}b0`;
    for (const { submitted, wait } of seen) pen.fillRect(box.x(submitted) - size / 2, box.y(wait) - size / 2, size, size);
  };
  const describe = (x, y) => {
    const away = (job) => Math.hypot(box.x(job.submitted) - x, box.y(job.wait) - y);
    const job = seen.reduce((a, b) => (away(b) < away(a) ? b : a), seen[0]);
    return job && away(job) < 30 && lines(jobTitle(job), jobWait(job, time), fateText(job.state, job.why));
  };
  add(parent, "h3", { textContent: "Each job's wait, by when it was submitted" });
  const canvas = surface(parent, 220, "Each job's wait", draw, describe);
  readByKeys(canvas);
  time.join(canvas, () => box);
}

function showJobTable(parent, jobs, time, names) {
  const choose = (job) => {
    const length = Math.max((job.restarted ?? job.wait) + job.ran, 1e-6);
    time.show(job.submitted - 0.1 * length, job.submitted + 1.1 * length);
    document.querySelector("#jobs canvas")?.focus();
  };
  const column = (title, key, text) => ({ title, of: (job) => job[key], text });
  const columns = [
    column("apid", "apid"), column("id in the log", "id"), column("name", "name"), column("user", "user"), column("PEs", "size"),
    column("submitted", "submitted", (when) => names.text(when)), column("wait", "wait", duration), column("ran", "ran", duration),
    column("restarted after", "restarted", duration), column("state", "state"), { title: "cause", of: (job) => job.why || (job.lost ?? "") },
  ].filter(({ of }) => jobs.list.some((job) => of(job) !== null && of(job) !== ""));
  dataTable(parent, jobs.list, columns, { sorted: columns.findIndex(({ title }) => title === "wait"), choose });
}
