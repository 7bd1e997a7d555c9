// A sweep's page: each figure against a variable, with a line for each combination of the others.
const HEADLINES = {
  speedup: "Speedup", efficiency: "Efficiency", elapsed_ns: "Run time",
  profile_compute_ns: "Computing, over all ranks", profile_communication_ns: "Communication, over all ranks",
  mean_wait_s: "Mean wait", p95_wait_s: "95th percentile of waits", mean_bounded_slowdown: "Mean bounded slowdown", utilization: "Utilization",
  latency_cycles: "Latency in cycles", accepted: "Accepted load",
};
const isNumeric = (value) => value !== "" && Number.isFinite(Number(value));
const shownValue = (value) => (value === "" || value === undefined ? "(none)" : String(value));

// A figure is multiplied by `scale`, and then written by `text`.
function unitOf(key) {
  if (key.endsWith("_ns")) return { scale: 1e-9, text: duration, isTime: true };
  if (key.endsWith("_s") && !/(_pe|_per|bytes|_cpu)_s$/.test(key)) return { scale: 1, text: duration, isTime: true };
  if (["efficiency", "utilization", "fragmentation"].includes(key)) return { scale: 100, text: percent };
  return { scale: 1, text: (value) => (Math.abs(value) >= 1e4 ? compact(value) : number(value)) };
}

// Words stand side by side. Numbers are to scale, which is logarithmic where they are bunched at the low end.
function variableAxis(name, values) {
  const numbers = values.map(Number).sort((a, b) => a - b);
  const numeric = values.every(isNumeric) && numbers[0] < numbers.at(-1);
  const logarithmic = numeric && numbers[0] > 0 && numbers[(numbers.length - 1) >> 1] < 0.26 * numbers.at(-1) && numbers.length > 2;
  const place = (value) => (logarithmic ? Math.log2(value) : numeric ? Number(value) : values.indexOf(value));
  const names = new Map(values.map((value) => [place(value), shownValue(value)]));
  const marks = [...names.keys()].sort((a, b) => a - b);
  const margin = numeric ? 0.04 * (marks.at(-1) - marks[0]) : 0.5;
  return { name, numeric, place, marks, from: marks[0] - margin, to: marks.at(-1) + margin, text: (at) => names.get(at) };
}

function sweepChart(parent, { rows, variables, sized_by }, variable, key) {
  const measured = rows.filter((row) => `${key}_mean` in row && variable in row);
  if (!measured.length) return;
  const across = variableAxis(variable, [...new Set(measured.map((row) => row[variable]))]);
  const nameOf = (row) => variables.filter((other) => other !== variable).map((other) => `${other}=${shownValue(row[other])}`).join(", ") || key;
  const groups = new Map(measured.map((row) => [nameOf(row), []]));
  for (const row of measured) groups.get(nameOf(row)).push(row);
  const { scale, ...unit } = unitOf(key);
  const pointsOf = (line, figure) => line.map((row) => [across.place(row[variable]), ...figure(row)]).sort(([a], [b]) => a - b);
  const series = [...groups].slice(0, 2 * PALETTE.length).map(([name, line]) => ({ name, points: pointsOf(line, (row) => [scale * row[`${key}_mean`], scale * row[`${key}_ci95`]]) }));
  if (key === "speedup" && variable === sized_by)
    series.push({ name: "ideal", colour: "#9aa6b4", points: pointsOf([...groups.values()][0], (row) => [row.speedup_mean / row.efficiency_mean]) });
  const title = (HEADLINES[key] ?? key) + (groups.size > 2 * PALETTE.length ? ` (the first ${2 * PALETTE.length} of ${groups.size} lines)` : "");
  lineChart(parent, { title, across, series, ...unit, dotted: true, apart: !across.numeric, keyed: series.length > 1, height: 260 });
}

function showSweep(sweep) {
  const { rows } = sweep;
  showTitle("Sweep", `t3e ${sweep.arguments}`, `Written by t3e ${data.version}. All times are virtual.`);
  showFigures(document.querySelector("header"), { runs: count(sweep.runs), failed: sweep.failed && count(sweep.failed), seeds: sweep.seeded && count(largest(rows.map((row) => row.seeds))) });
  showWarnings(document.querySelector("header"), sweep.warnings);
  if (rows.some((row) => "offered" in row) && !sweep.variables.includes("offered")) sweep.variables.push("offered");
  const keys = [...new Set(rows.flatMap(Object.keys))].filter((key) => key.endsWith("_mean") && !sweep.variables.includes(key)).map((key) => key.slice(0, -5));
  const changing = keys.filter((key) => rows.some((row) => row[`${key}_ci95`] || row[`${key}_mean`] !== rows[0][`${key}_mean`]));
  const known = Object.keys(HEADLINES).filter((key) => keys.includes(key));
  const headlines = known.length ? known : (changing.length ? changing : keys).slice(0, 4);
  if (!sweep.variables.length) {
    sweep.variables.push("seed");
    for (const row of rows) row.seed = "all";
  }
  const numeric = sweep.variables.filter((name) => new Set(rows.map((row) => row[name])).size > 1 && rows.every((row) => !(name in row) || isNumeric(row[name])));
  const notes = [
    sweep.seeded && "A point is the mean over the seeds, and its bar the 95% confidence interval of that mean.",
    sweep.sized_by && "Speedup and efficiency are against the run with the fewest PEs, and take the work to be the same in each.",
  ];
  const parent = section("plots", "Results", notes.filter(Boolean).join(" "));
  const controls = add(parent, "div", { className: "controls" });
  const plots = add(parent, "div", { className: "pair" });
  const draw = () => {
    plots.replaceChildren();
    for (const key of figure.selectedIndex ? [figure.value] : headlines) sweepChart(plots, sweep, variable.value, key);
    redrawAll();
  };
  const figure = menu(controls, "Show", ["the main figures", ...changing, ...keys.filter((key) => !changing.includes(key))], draw);
  const variable = menu(controls, "against", sweep.variables, draw);
  variable.value = sweep.sized_by ?? numeric.at(-1) ?? sweep.variables[0];
  draw();
  const withInterval = (key) => (mean, row) => {
    const { scale, text } = unitOf(key);
    return [mean, row[`${key}_ci95`]].filter((value) => value !== null).map((value) => text(scale * value)).join(" ± ");
  };
  dataTable(section("summary", "Summary", "summary.csv has every figure, and results.csv every run."), rows, [
    ...sweep.variables.map((name) => ({ title: name, of: (row) => (isNumeric(row[name]) ? Number(row[name]) : row[name]), text: shownValue })),
    ...(sweep.failed ? [{ title: "failed", of: (row) => row.seeds_failed }] : []),
    ...headlines.map((key) => ({ title: HEADLINES[key] ?? key, of: (row) => row[`${key}_mean`], text: withInterval(key) })),
  ]);
}
