// Lays out the page: a section for each kind of data that is there.
const data = JSON.parse(document.getElementById("data").textContent);

function section(id, title, text) {
  const element = add(document.querySelector("main"), "section", { id });
  add(element, "h2", { textContent: title });
  add(element, "p", { textContent: text });
  add(document.querySelector("nav"), "a", { href: `#${id}`, textContent: title });
  return element;
}

function showTitle(name, description, footer) {
  document.title = `${name}: t3e report`;
  document.querySelector("h1").textContent = name;
  document.getElementById("description").textContent = description;
  document.querySelector("footer").textContent = footer;
}

// Those that are 0 or absent are left out.
function showFigures(parent, figures) {
  const list = add(parent, "dl", { className: "figures" });
  for (const [name, value] of Object.entries(figures).filter(([, value]) => value)) {
    const figure = add(list, "div");
    add(figure, "dt", { textContent: name });
    add(figure, "dd", { textContent: value });
  }
}

function showWarnings(parent, warnings = []) {
  for (const textContent of warnings) add(parent, "p", { className: "warning", textContent });
}

// Every figure is a key of the replay's own result, to the console's digits.
function showReplay(parent, result) {
  const figure = (key, text) => typeof result[key] === "number" && text(result[key]);
  const share = (value) => `${(100 * value).toFixed(1)}%`;
  const title = [result.log?.split("/").at(-1), result.policy && `under ${result.policy}`, result.gang > 1 && `with --gang ${result.gang}`];
  add(parent, "h3", { textContent: title.filter(Boolean).join(" ") || result.description });
  showFigures(parent, {
    "jobs completed": `${count(result.completed)} of ${count(result.jobs)}`,
    skipped: result.skipped && count(result.skipped),
    utilization: figure("utilization", share),
    fragmentation: figure("fragmentation", share),
    "mean wait": figure("mean_wait_s", duration),
    "longest wait": figure("max_wait_s", duration),
    "mean wait in the log": figure("recorded_mean_wait_s", duration),
    "mean bounded slowdown": figure("mean_bounded_slowdown", (value) => value.toFixed(2)),
    ...Object.fromEntries(["faults", "requeued", "reboots", "migrations"].map((key) => [key, result[key] && count(result[key])])),
  });
  showWarnings(parent, result.warnings);
}

function showReport() {
  const names = calendar(data.calendar ?? {}, data.seconds), time = sharedTime(data.seconds, names);
  const network = readNetwork(data.network), jobs = data.jobs && readJobs(data.jobs);
  const clock = data.calendar ? `The first boot was at ${names.text(0)} by the clock of what was replayed.` : "They count from the first boot.";
  showTitle(data.name, data.description, `Written by t3e ${data.version} with seed ${data.seed}. All times are virtual. ${clock}`);
  showFigures(document.querySelector("header"), {
    topology: network.name,
    PEs: count(data.machine.pes.x.length),
    "PEs down": data.machine.counts.down,
    "dead links": data.machine.dead_links.length,
    "virtual time": data.seconds && duration(data.seconds),
    applications: jobs && count(jobs.applications),
  });
  if (data.replays) {
    const parent = section("replays", "Replays", "The figures that each replay printed when it ended.");
    for (const result of data.replays) showReplay(parent, result);
  }
  const moving = network.level ? "Drag to move the view" : "Drag to turn the view";
  const thinned = network.cables_left_out ? ` The ${count(network.cables_left_out)} least busy cables are not drawn.` : "";
  showMachine(section("torus", "The PEs", `${moving}, and point at a PE or a dead link for its details.${network.level ? thinned : " Larger PEs have more memory."}`), data, network, jobs, names);
  if (data.programs) showPrograms(section("programs", "Programs", "The latest that were run with --profile or --check."), data.programs);
  if (jobs?.stays.length) {
    const parent = section("jobs", "Jobs over PEs and time", "Logical PEs go up. Drag across any chart of time to zoom them all. On a chart, the arrow keys read it, + and - zoom, [ and ] move, and 0 shows all.");
    showJobs(parent, jobs, data.events, time);
    showWaits(parent, jobs, time);
  }
  if (jobs) {
    const kept = jobs.list.length < jobs.applications ? ` Of ${count(jobs.applications)} jobs, these are the largest, those that waited longest, and the first that failed.` : "";
    showJobTable(section("waits", "Every job", `A heading sorts, and an apid zooms to its job.${kept}`), jobs, time, names);
  }
  if (data.usage) showUsage(section("usage", "Utilization and queue length", "Work counts here even if a fault later undid it."), data.usage, time);
  if (data.system) showSystem(data.system, time);
  if (data.activity) showActivity(section("activity", "Each PE through the day", "From sar's samples. PEs have their present numbers; the OS PEs are at the top."), data.activity, data.machine, time);
  if (data.links) showLinks(section("links", "Link loads", `The payload that each link has carried. A cable has the colour of its busier direction.${thinned}`), data, network, names);
  if (data.curves) showCurves(section("curves", "Network experiments", "A curve for each netsim command. A dashed line is its saturation load."), data.curves);
}

if (data.sweep) showSweep(data.sweep);
else showReport();
redrawAll();
addEventListener("resize", redrawAll);
addEventListener("keydown", (event) => event.key === "Escape" && showTip());
