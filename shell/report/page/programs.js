// Programs that were run with --profile or --check: findings, where the time went, and who talks to whom.
const nanoseconds = (time) => duration(time / 1e9);

function showRanks(parent, ranks) {
  const line = (name, key, colour) => ({ name, colour, points: ranks.map((row) => [row.rank, row[key] / 1e9]) });
  const across = { from: -0.5, to: ranks.length - 0.5, whole: true, text: (rank) => String(rank + 0), name: "rank" };
  const series = [line("computing", "compute_ns", PALETTE[2]), line("waiting", "wait_ns", PALETTE[1])];
  lineChart(parent, { title: "Each rank's time", across, series, text: duration, isTime: true, dotted: ranks.length <= 64, keyed: true, height: 400 });
}

function showMatrix(parent, { each, cells }, ranks) {
  const side = Math.ceil(ranks / each), [messages, carried] = [0, 1].map(() => Array.from({ length: side }, () => Array(side).fill(0)));
  for (const [from, to, ...sums] of cells) [messages[from][to], carried[from][to]] = sums;
  const [values, text] = carried.some(largest) ? [carried, bytes] : [messages, compact];
  const axis = { from: -0.5, to: ranks - 0.5, each, whole: true, text: (rank) => String(rank + 0) };
  const name = (i) => (each > 1 ? `ranks ${i * each}-${Math.min(ranks, (i + 1) * each) - 1}` : `rank ${i}`);
  heatMap(add(parent, "div", { className: "matrix" }), {
    title: "Who talks to whom: senders go up", up: axis, across: { ...axis, name: "receiver" },
    edges: Array.from({ length: side + 1 }, (_, i) => i * each - 0.5), values, most: largest(values.map(largest)), root: 2, text: (value) => text(Math.ceil(value)),
    describe: (from, to) => `${name(from)} to ${name(to)}: ${counted(messages[from][to], "message")}, ${bytes(carried[from][to])}`,
  });
}

// The twelve largest sums of `time_ns` over the entries that have one name.
function longest(entries, nameOf) {
  const sums = new Map();
  for (const entry of entries) sums.set(nameOf(entry), (sums.get(nameOf(entry)) ?? 0) + entry.time_ns);
  return [...sums].filter(([, sum]) => sum).sort((a, b) => b[1] - a[1]).slice(0, 12);
}

// Computing has the place of the call that ends it.
const partName = ({ where, place }) => (place ? `${where} ${where === "compute" ? "before" : "at"} ${place.split(" at ").at(-1)}` : where);

function showFindings(parent, findings) {
  add(parent, "h3", { textContent: findings.length ? "Findings of --check" : "--check found nothing wrong" });
  const holder = add(parent, "div", { className: "findings" });
  if (findings.length) dataTable(holder, findings, Object.entries({ kind: "kind", text: "finding", count: "times", rank_count: "ranks" }).map(([key, title]) => ({ title, of: (finding) => finding[key] })));
}

function showProgram(parent, result) {
  const { profile = {}, matrix } = result, { ranks = [], calls = [], critical_path: path = [] } = profile;
  const total = profile.compute_ns + profile.communication_ns + profile.system_ns;
  const share = (key) => total && `${((100 * profile[key]) / total).toFixed(1)}%`;
  showFigures(parent, {
    state: result.state, PEs: count(result.size), "run time": nanoseconds(result.elapsed_ns),
    compute: share("compute_ns"), communication: share("communication_ns"), "system calls": share("system_ns"), "slowest rank": profile.slowest_rank?.toString(),
  });
  showWarnings(parent, [result.reason, ...result.left_out.map((key) => `The profile's list "${key}" is too long for this page; --json has it.`)].filter(Boolean));
  if (result.findings) showFindings(parent, result.findings);
  if (profile.limit) add(parent, "p", { className: "limit", textContent: profile.limit });
  if (result.timeline && result.elapsed_ns) showTimeline(parent, result);
  const pair = add(parent, "div", { className: "pair" });
  if (ranks.length) showRanks(pair, ranks);
  if (matrix?.cells.length) showMatrix(pair, matrix, result.size);
  if (path.length) barList(pair, "The longest parts of the critical path", longest(path, partName), nanoseconds);
  if (calls.some(({ time_ns }) => time_ns)) barList(pair, "Time in calls, over all ranks", longest(calls, ({ name }) => name), nanoseconds);
}

function showPrograms(parent, programs) {
  const draw = () => {
    holder.replaceChildren();
    showProgram(holder, programs[choice.selectedIndex]);
  };
  const choice = menu(parent, "Show", programs.map((result) => `apid ${result.apid}: ${result.name}`), () => {
    draw();
    redrawAll();
  });
  const holder = add(parent, "div");
  choice.selectedIndex = programs.length - 1;
  draw();
}
