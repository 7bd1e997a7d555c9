// The pool's use, the OS PEs, and every PE against the time of day.

// From running totals at `times`: a function that gives the mean rates over equal parts of the time in view.
function meansOf(times, totals) {
  const totalAt = (time) => {
    const next = times.findIndex((later) => later >= time);
    if (next <= 0) return totals.at(next);
    return totals[next - 1] + ((totals[next] - totals[next - 1]) * (time - times[next - 1])) / (times[next] - times[next - 1]);
  };
  return ({ from, to }) => {
    const step = (to - from) / 300, mean = (i) => (totalAt(from + (i + 1) * step) - totalAt(from + i * step)) / step;
    return Array.from({ length: 300 }, (_, i) => [from + (i + 0.5) * step, Number(mean(i).toFixed(3))]);
  };
}

function showUsage(parent, { times, busy, queued }, across) {
  across.addButtons(parent);
  lineChart(parent, { title: "Application PEs at work", across, series: [{ name: "at work", points: meansOf(times, busy.map((value) => 100 * value)) }], text: percent, most: 100, filled: true });
  lineChart(parent, { title: "Applications waiting", across, series: [{ name: "waiting", points: meansOf(times, queued), colour: PALETTE[1] }], least: 2, whole: true, filled: true });
}

// The scales have a floor, so that an idle PE looks idle.
function showSystem({ times, pes }, across) {
  const over = (values) => values.map((value, i) => [times[i], value]);
  const seriesOf = (key) => pes.map((pe) => ({ name: pe.name, points: over(pe[key]) }));
  const parent = section("system", "The operating system", "The busiest OS PEs, with the servers that run on them.");
  across.addButtons(parent);
  lineChart(parent, { title: "CPU in use", across, series: seriesOf("cpu"), text: percent, most: 100, keyed: true });
  lineChart(parent, { title: "Messages received a second", across, series: seriesOf("messages"), least: 100 });
  const queues = pes.flatMap((pe) => Object.entries(pe.queues).map(([kind, depths]) => ({ name: `${pe.name}: ${kind}`, depths })))
    .filter(({ depths }) => largest(depths)).sort((a, b) => largest(b.depths) - largest(a.depths)).slice(0, PALETTE.length)
    .map(({ name, depths }) => ({ name, points: over(depths) }));
  if (!queues.length) return;
  const depths = section("queues", "Queue depths", "Requests waiting on those PEs when each sample was taken.");
  lineChart(depths, { title: "Requests waiting", across, series: queues, least: 4, whole: true, keyed: true });
}

function showActivity(parent, { times, views }, { pes }, across) {
  const hex = (pe) => `0x${pe.toString(16)}`;
  const draw = () => {
    const { first, each, cpu, messages } = views[views.length > 1 ? choice.selectedIndex : 0];
    const step = 2 ** Math.ceil(Math.log2(Math.max(1, (pes.x.length - first) / 8)));
    const marks = Array.from({ length: Math.ceil(pes.x.length / step) }, (_, i) => i * step).filter((pe) => pe >= first);
    const up = { from: first, to: pes.x.length, each, marks, text: hex };
    const rowName = (pe) => (each > 1 ? `The mean of PE ${pe}-${Math.min(pe + each, pes.x.length) - 1}` : `PE ${pe} (${hex(pe)}), ${ROLES[pes.role[pe]][1]}`);
    const describe = (text) => (row, column, value) => lines(rowName(first + row * each), `${across.text(times[column])} to ${across.text(times[column + 1])}`, text(value));
    const rate = (value) => `${compact(Number(value.toPrecision(3)))} a second`;
    pictures.replaceChildren();
    heatMap(pictures, { title: "CPU in use", across, up, edges: times, values: cpu, most: 100, text: percent, describe: describe(percent) });
    heatMap(pictures, { title: "Messages received", across, up, edges: times, values: messages, most: Math.max(100, largest(messages.map(largest))), root: 3, text: rate, describe: describe(rate) });
  };
  across.addButtons(parent);
  const choice = views.length > 1 && menu(parent, "Show", views.map(({ first, each }) => (each > 1 ? `all PEs, ${each} to a row` : `PE ${hex(first)} and above`)), () => {
    draw();
    redrawAll();
  });
  const pictures = add(parent, "div");
  draw();
}
