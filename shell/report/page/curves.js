// netsim's curves.

// A curve is named by its network and traffic, and by the options in which the curves differ.
function curveNames(curves) {
  const named = ["load", "output", "routing", "traffic"];
  const options = [...new Set(curves.flatMap(({ options }) => Object.keys(options)))]
    .filter((name) => !named.includes(name) && curves.some(({ options }) => options[name] !== curves[0].options[name]));
  const names = curves.map(({ result, options: given }) =>
    [result.topology, result.routing, result.traffic, ...options.filter((name) => name in given).map((name) => `--${name} ${given[name]}`.trim())].filter(Boolean).join(", "));
  return names.map((name, i) => (names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} (run ${i + 1})`));
}

function showCurves(parent, curves) {
  const names = curveNames(curves);
  const results = curves.map(({ result }, i) => ({ ...result, name: names[i] }));
  const seriesOf = (key, wanted) => results.map(({ name, points, saturation_load }) =>
    ({ name, limit: saturation_load, points: points.filter(wanted).map((point) => [point.offered, point[key]]).sort(([a], [b]) => a - b) }));
  const most = largest(results.map(({ points }) => largest(points.map(({ offered }) => offered))));
  const across = { from: 0, to: 1.05 * most || 1, text: number, name: "offered load, in flits a node a cycle" };
  legend(parent, names.map((name, i) => [colourOf(i), name]));
  const pair = add(parent, "div", { className: "pair" });
  lineChart(pair, { title: "Latency in cycles, below saturation", across, series: seriesOf("latency_cycles", ({ state }) => state === "stable"), dotted: true, height: 280 });
  lineChart(pair, { title: "Accepted load", across, series: seriesOf("accepted", () => true), text: number, dotted: true, height: 280 });
  dataTable(parent, results, [
    { title: "experiment", of: ({ name }) => name },
    { title: "saturation load", of: ({ saturation_load }) => saturation_load ?? "not sought, as --load was given" },
    { title: "most accepted", of: ({ points, peak_accepted }) => peak_accepted ?? largest(points.map(({ accepted }) => accepted)), text: number },
    { title: "deadlocks", of: ({ points }) => points.filter(({ state }) => state === "deadlock").length },
  ]);
}
