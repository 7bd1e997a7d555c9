// Lays out the page: a section for each kind of data that is there.
const data = JSON.parse(document.getElementById("data").textContent);

function section(id, title, text) {
  const element = add(document.querySelector("main"), "section", { id });
  add(element, "h2", { textContent: title });
  add(element, "p", { textContent: text });
  return element;
}

function showTitle(name, description, footer) {
  document.title = `${name}: t3e report`;
  document.querySelector("h1").textContent = name;
  document.getElementById("description").textContent = description;
  document.querySelector("footer").textContent = footer;
}

function showHeader() {
  showTitle(data.name, data.description, `Written by t3e ${data.version} with seed ${data.seed}. All times are virtual, from the first boot.`);
  const mean = (values) => values.reduce((a, b) => a + b) / values.length;
  const figures = {
    "virtual time": data.seconds && duration(data.seconds),
    PEs: count(data.machine.pes.x.length),
    "PEs down": data.machine.counts.down,
    applications: data.usage && count(data.usage.applications),
    utilization: data.usage && `${mean(data.usage.utilization).toFixed(1)}%`,
    ...Object.fromEntries(Object.entries(data.events).map(([kind, all]) => [`${kind}s`, all.count && count(all.count)])),
  };
  showFigures(figures);
}

function showFigures(figures) {
  for (const [name, value] of Object.entries(figures).filter(([, value]) => value)) {
    const figure = add(document.getElementById("figures"), "div");
    add(figure, "dt", { textContent: name });
    add(figure, "dd", { textContent: value });
  }
}

function showUsage(parent, { utilization, queued }) {
  const pair = add(parent, "div", { className: "pair" });
  const across = timeAxis(0, data.seconds);
  const series = (name, values, colour) => [{ name, colour, points: values.map((value, i) => [((i + 0.5) * data.seconds) / values.length, value]) }];
  lineChart(pair, { title: "Application PEs in use", across, series: series("in use", utilization), text: percent, most: Math.max(100, largest(utilization)), filled: true });
  lineChart(pair, { title: "Applications waiting", across, series: series("waiting", queued, PALETTE[1]), filled: true });
}

function seriesLegend(parent, series) {
  legend(parent, series.map(({ name }, i) => [PALETTE[i % PALETTE.length], name]));
}

function showSystem({ times, pes }) {
  const across = timeAxis(0, data.seconds);
  const seriesOf = (key) => pes.map((pe) => ({ name: pe.name, points: pe[key].map((value, i) => [times[i], value]) }));
  const parent = section("system", "The operating system", "The busiest OS PEs, with the servers that run on them.");
  seriesLegend(parent, pes);
  lineChart(parent, { title: "CPU in use", across, series: seriesOf("cpu"), text: percent });
  lineChart(parent, { title: "Messages received a second", across, series: seriesOf("messages") });
  const queues = pes.flatMap((pe) => Object.entries(pe.queues).map(([kind, depths]) => ({ name: `${pe.name}: ${kind}`, depths })))
    .filter(({ depths }) => largest(depths)).sort((a, b) => largest(b.depths) - largest(a.depths)).slice(0, PALETTE.length)
    .map(({ name, depths }) => ({ name, points: depths.map((value, i) => [times[i], value]) }));
  if (!queues.length) return;
  const depths = section("queues", "Queue depths", "Requests waiting on those PEs when each sample was taken.");
  seriesLegend(depths, queues);
  lineChart(depths, { title: "Requests waiting", across, series: queues });
}

function showLinks(parent, { count, busiest, ranked }) {
  const pair = add(parent, "div", { className: "pair" });
  const across = { from: 0, to: count, text: number, name: "links, busiest first" };
  lineChart(pair, { title: "All links", across, series: [{ name: "carried", points: ranked }], text: bytes, filled: true, height: 260 });
  const holder = add(pair, "div");
  add(holder, "h3", { textContent: "The busiest" });
  const table = add(holder, "table");
  for (const [name, carried] of busiest) {
    const row = add(table, "tr");
    add(row, "td", { textContent: name });
    add(row, "td", { textContent: bytes(carried) });
    add(add(row, "td"), "div").style.width = `${(100 * carried) / busiest[0][1]}%`;
  }
}

function showCurves(parent, curves) {
  const seriesOf = (key, wanted) => curves.map((curve) => ({
    name: [curve.topology, curve.routing, curve.traffic].filter(Boolean).join(", "),
    points: curve.points.filter(wanted).map((point) => [point.offered, point[key]]).sort(([a], [b]) => a - b),
  }));
  const most = largest(curves.map(({ points }) => largest(points.map(({ offered }) => offered))));
  const across = { from: 0, to: 1.05 * most || 1, text: number, name: "offered load, in flits a node a cycle" };
  const throughput = seriesOf("accepted", () => true);
  seriesLegend(parent, throughput);
  const pair = add(parent, "div", { className: "pair" });
  lineChart(pair, { title: "Latency in cycles, below saturation", across, series: seriesOf("latency_cycles", ({ state }) => state === "stable"), dotted: true, height: 280 });
  lineChart(pair, { title: "Accepted load", across, series: throughput, text: number, dotted: true, height: 280 });
}

function showMachine() {
  showHeader();
  showTorus(section("torus", "The PEs", "Drag to turn the view, and point at a PE for its details. Larger PEs have more memory."), data.machine);
  if (data.jobs) showJobs(section("jobs", "Jobs over PEs and time", "Logical PEs go up. Drag across a time to zoom in, and double-click to zoom out."), data);
  if (data.usage) showUsage(section("usage", "Utilization and queue length", `Means over steps of ${duration(data.seconds / data.usage.queued.length)}.`), data.usage);
  if (data.system) showSystem(data.system);
  if (data.links) showLinks(section("links", "Link loads", "The payload that each link has carried, each way counted by itself."), data.links);
  if (data.curves) showCurves(section("curves", "Network experiments", "A curve for each netsim command."), data.curves);
}

if (data.sweep) showSweep(data.sweep);
else showMachine();
redrawAll();
