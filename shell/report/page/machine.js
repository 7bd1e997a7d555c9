// The PEs on their network, coloured by what they do or by the load on its links.
const HEAT = ["#31446b", "#2f6fb8", "#22b1c4", "#5fc25a", "#e3cf2f", "#f58a2b"];
const [UNUSED, SLOW] = ["#56657c", "#d946ef"];
const isFaulty = ({ down, slow }) => down || slow > 1;
const ROLES = { app: [PALETTE[0], "application"], cmd: [PALETTE[2], "command"], spare: [PALETTE[5], "hot spare"], os: [PALETTE[3], "OS"] };
const heat = (share) => HEAT[Math.min(HEAT.length - 1, Math.floor(share * HEAT.length))];
const bands = (most, text) => HEAT.map((colour, i) => [colour, text(Math.ceil((most * i) / HEAT.length), Math.ceil((most * (i + 1)) / HEAT.length))]);

// Each way gives {of(pe), legend}, and perhaps note(pe) for the tip.
function colourings(pes, jobs) {
  const total = pes.x.length;
  const labels = [...new Set(pes.label.filter((label, i) => label && pes.state[i] === "up"))];
  const ofLabel = (label) => (labels.includes(label) ? colourOf(labels.indexOf(label)) : UNUSED);
  const application = (when) => {
    const stays = jobs.stays.filter(({ start, end, fate }) => start <= when && (when < end || fate === "running")), on = [];
    for (const { job, first, pes } of stays) for (let pe = first; pe < first + pes; pe++) on[pe] = [...(on[pe] ?? []), job];
    const running = [...new Set(stays.map(({ job }) => job))].sort((a, b) => b.size - a.size);
    const more = running.length > 10 ? [["transparent", `and ${count(running.length - 10)} more`]] : [];
    return {
      of: (i) => (on[i] ? colourOf(running.indexOf(on[i][0])) : UNUSED),
      note: (i) => lines(...(on[i] ?? []).map(jobTitle)),
      legend: [...running.slice(0, 10).map((job, i) => [colourOf(i), jobTitle(job)]), ...more, [UNUSED, jobs.shading ? "none, or one too small to be kept" : "none"]],
    };
  };
  return {
    role: () => ({ of: (i) => ROLES[pes.spare[i] ? "spare" : pes.role[i]][0], legend: Object.values(ROLES) }),
    ...(jobs && { application }),
    label: () => ({ of: (i) => ofLabel(pes.label[i]), legend: [...labels, null].map((label) => [ofLabel(label), label ?? "no label"]) }),
    "logical number": () => ({ of: (i) => heat(i / total), legend: bands(total, (low, high) => `${low}-${high - 1}`) }),
    load: () => ({ of: (i) => heat(pes.load[i]), legend: bands(100, (low, high) => `${low}-${high}% busy`) }),
  };
}

function describePe({ pes, deaths }, network, names, i) {
  const death = pes.state[i] === "down" && deaths[network.physical[i]];
  const where = network.level ? `on ${network.names[network.router_of[i]]}` : `at ${pes.x[i]},${pes.y[i]},${pes.z[i]}`;
  return lines(
    `PE ${i} (0x${i.toString(16)}) ${where}`,
    death ? `down since ${names.text(death.when)}, when it was ${ROLES[death.role][1]} PE ${death.pe}` : `${ROLES[pes.spare[i] ? "spare" : pes.role[i]][1]} PE, ${pes.state[i]}, ${pes.memory_mb[i]} MB`,
    death && death.pe !== i && "a reboot gives the highest numbers to dead PEs",
    !death && network.physical[i] !== i && `PE ${network.physical[i]} until a reboot gave it this number`,
    !death && pes.label[i] && `label ${pes.label[i]}`,
    pes.apid[i] && `now runs apid ${pes.apid[i]}`,
    `${percent(100 * pes.load[i])} busy since boot`,
  );
}

function describeCable({ names }, { from, to, out, back, down, slow }) {
  return lines(down && "dead link", slow > 1 && `${number(slow)} times slower, by a fault`, `${names[from]} > ${names[to]}: ${bytes(out)}`, back !== null && `${names[to]} > ${names[from]}: ${bytes(back)}`);
}

function distanceToLine(x, y, points) {
  return Math.min(...points.slice(1).map((b, i) => {
    const a = points[i], [dx, dy] = [b.x - a.x, b.y - a.y];
    const along = clamp(((x - a.x) * dx + (y - a.y) * dy) / (dx * dx + dy * dy || 1), 0, 1);
    return Math.hypot(a.x + along * dx - x, a.y + along * dy - y);
  }));
}

function drawCross(pen, { x, y, radius }) {
  const arm = clamp(1.5 * radius, 5, 12);
  for (const [colour, lineWidth] of [["#fff", 6], [ALARM, 3.5]])
    for (const side of [-arm, arm]) stroke(pen, colour, lineWidth, [{ x: x - arm, y: y - side }, { x: x + arm, y: y + side }]);
}

function drawMachine(pen, pes, network, scene, way) {
  const drawCable = (cable, colour, width) => {
    for (const line of scene.route(cable)) stroke(pen, colour, width, line);
  };
  const most = network.cables.at(-1)?.most, thin = network.cables.length > 3000 ? 0.5 : 1;
  for (const cable of network.cables) {
    if (way.ofLinks && cable.most) drawCable(cable, heat(cable.most / most), thin * (1 + (2 * cable.most) / most));
    else if (network.level) drawCable(cable, thin < 1 ? "#8fa3bf28" : "#8fa3bf58", thin);
  }
  for (const i of [...scene.pes.keys()].sort((a, b) => (scene.pes[b].depth ?? 0) - (scene.pes[a].depth ?? 0))) {
    const { x, y, radius, depth = -1 } = scene.pes[i];
    Object.assign(pen, { fillStyle: way.of(i), globalAlpha: Math.min(1, 0.8 - 0.9 * depth) }).beginPath();
    pen.arc(x, y, way.ofLinks && !network.level ? radius / 2 : radius, 0, 2 * Math.PI);
    pen.fill();
  }
  Object.assign(pen, { globalAlpha: 1, fillStyle: "#c5d0de" });
  scene.decorate?.(pen);
  for (const { x, y, radius } of network.level ? scene.routers : []) pen.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  for (const cable of network.cables.filter(isFaulty)) {
    drawCable(cable, "#fff", 5.5);
    drawCable(cable, cable.down ? ALARM : SLOW, 3.5);
  }
  for (const router of network.dead_routers) drawCross(pen, scene.routers[router]);
  for (const [i, place] of scene.pes.entries()) if (pes.state[i] === "down") drawCross(pen, place);
}

// The view and its controls. Returns a function that takes the way to colour it.
function machineView(parent, machine, network, names) {
  const { pes } = machine, isGrid = !network.level;
  const home = { yaw: 0.5, pitch: 0.32, zoom: 1, x: 0, y: 0 }, view = { ...home };
  const [controls, key] = [add(parent, "div", { className: "controls" }), add(parent, "div")];
  let scene, way;
  const sought = () => (finder.value !== "" && scene.pes[finder.value] ? Number(finder.value) : null);
  const draw = (pen, width, height) => {
    scene = network.layout(machine, network, view, width, height);
    drawMachine(pen, pes, network, scene, way);
    const { x, y, radius } = scene.pes[sought()] ?? {};
    if (radius) Object.assign(pen, { strokeStyle: "#fff", lineWidth: 2 }).strokeRect(x - radius - 4, y - radius - 4, 2 * radius + 8, 2 * radius + 8);
  };
  const aboutPe = (i) => lines(describePe(machine, network, names, i), way.note?.(i));
  // What is dead comes first, as it is drawn on top.
  const describe = (x, y) => {
    const away = (place) => Math.hypot(place.x - x, place.y - y) - place.radius;
    const near = (places) => [...places.keys()].filter((i) => away(places[i]) <= 5).sort((a, b) => away(places[a]) - away(places[b]));
    const cableAt = (wanted) => network.cables.findLast((cable) => wanted(cable) && scene.route(cable).some((line) => distanceToLine(x, y, line) < 4));
    const hits = near(scene.pes), dead = hits.find((i) => pes.state[i] === "down"), [router] = isGrid ? [] : near(scene.routers);
    if (dead !== undefined) return aboutPe(dead);
    if (router !== undefined) return `${network.names[router]}${network.dead_routers.includes(router) ? ", dead" : ""}, with ${counted(network.members[router].length, "PE")}`;
    const cable = cableAt(isFaulty) ?? cableAt(({ most }) => way.ofLinks && most);
    return cable ? describeCable(network, cable) : hits.length > 0 && aboutPe(hits[0]);
  };
  const canvas = surface(parent, "min(600px, 100vw)", "The PEs and their network", draw, describe);
  canvas.className = "machine";
  canvas.locate = () => scene;
  const change = (changes) => {
    Object.assign(view, changes);
    // A finger scrolls the page, unless it is needed to move a view that has been enlarged.
    canvas.style.touchAction = view.zoom > 1 ? "none" : "";
    canvas.redraw();
  };
  const move = (right, down) => change(isGrid ? { yaw: view.yaw + right / 150, pitch: clamp(view.pitch + down / 150, -1.57, 1.57) } : { x: view.x + right, y: view.y + down });
  const zoom = (factor) => view.zoom * factor >= 1 && change({ zoom: view.zoom * factor, x: view.x * factor, y: view.y * factor });
  const actions = new Map([["+", ["Zoom in", () => zoom(2)]], ["-", ["Zoom out", () => zoom(0.5)]], ["0", ["Reset", () => change(home)]]]);
  for (const [textContent, onclick] of actions.values()) add(controls, "button", { textContent, onclick });
  const finder = add(add(controls, "label", { textContent: "Find PE " }), "input", { type: "number", min: 0, max: pes.x.length - 1 });
  const found = add(parent, "p", { className: "found", role: "status" });
  finder.oninput = () => {
    found.textContent = sought() === null ? "" : aboutPe(sought()).replaceAll("\n", "; ");
    canvas.redraw();
  };
  onDrag(canvas, (_, now, last) => move(now.x - last.x, now.y - last.y));
  canvas.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [-15, 0], ArrowRight: [15, 0], ArrowUp: [0, -15], ArrowDown: [0, 15] }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(step || actions.has(event.key))) return;
    event.preventDefault();
    if (step) move(...step);
    else actions.get(event.key)[1]();
  });
  return (chosen) => {
    way = chosen;
    key.replaceChildren();
    legend(key, [...way.legend, ...(isGrid ? [] : [["#c5d0de", "a switch (square)"]]), [ALARM, "down (a cross), or a dead link (a line)"], ...(network.cables.some(({ slow }) => slow > 1) ? [[SLOW, "a slowed link"]] : [])]);
    if (scene) canvas.redraw();
  };
}

// The moment to show applications at: now if any is running, and otherwise the middle of the largest.
function tellingMoment({ stays }, since, now) {
  const area = ({ start, end, pes }) => (end - Math.max(start, since)) * pes;
  const stay = stays.reduce((a, b) => (area(b) > area(a) ? b : a), stays[0]);
  return !stay || area(stay) <= 0 || stays.some(({ fate }) => fate === "running") ? now : (Math.max(stay.start, since) + stay.end) / 2;
}

function showMachine(parent, { machine, seconds }, network, jobs, names) {
  const ways = colourings(machine.pes, jobs);
  const buttons = add(parent, "div", { className: "controls", textContent: "Colour by" });
  // PEs have had their present numbers only since the last reboot.
  const moment = add(parent, "label", { className: "controls" }), reading = add(moment, "span");
  const slider = add(moment, "input", { type: "range", min: machine.mapped, max: seconds, step: "any", ariaLabel: "The moment shown" });
  slider.value = jobs ? tellingMoment(jobs, machine.mapped, seconds) : seconds;
  const colour = machineView(parent, machine, network, names);
  const choose = (way) => {
    for (const button of buttons.children) button.ariaPressed = button.textContent === way;
    moment.hidden = way !== "application";
    reading.textContent = `At ${names.text(slider.valueAsNumber)}`;
    colour(ways[way](slider.valueAsNumber));
  };
  slider.oninput = () => choose("application");
  for (const way of Object.keys(ways)) add(buttons, "button", { textContent: way, onclick: () => choose(way) });
  choose("role");
  const dead = [
    ...[...machine.pes.state.keys()].filter((i) => machine.pes.state[i] === "down").map((i) => describePe(machine, network, names, i).split("\n").slice(0, -1).join("; ")),
    ...network.dead_routers.map((router) => `The router ${network.names[router]} is dead`),
    ...machine.dead_links.map(({ name }) => `The link ${name} is dead`),
  ];
  const list = add(parent, "ul", { className: "dead" });
  for (const textContent of dead.length > 20 ? [...dead.slice(0, 20), `and ${count(dead.length - 20)} more`] : dead) add(list, "li", { textContent });
}

function showLinks(parent, { machine, links }, network, names) {
  const key = bands(network.cables.at(-1).most, (_, high) => `to ${bytes(high)}`);
  machineView(parent, machine, network, names)({ of: () => UNUSED, ofLinks: true, legend: key });
  const pair = add(parent, "div", { className: "pair" });
  const across = { from: 0, to: links.count, text: count, whole: true, name: "links, busiest first" };
  lineChart(pair, { title: "All links", across, series: [{ name: "carried", points: links.ranked }], text: bytes, filled: true, height: 260 });
  barList(pair, "The busiest", links.busiest, bytes);
}
