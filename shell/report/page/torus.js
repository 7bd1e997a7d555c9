// The PEs in three dimensions.
const HEAT = ["#31446b", "#2f6fb8", "#22b1c4", "#5fc25a", "#e3cf2f", "#f58a2b"];
const heat = (share) => HEAT[Math.min(HEAT.length - 1, Math.floor(share * HEAT.length))];

function colourings(pes) {
  const total = pes.x.length;
  const roles = { app: [PALETTE[0], "application"], cmd: [PALETTE[2], "command"], spare: [PALETTE[5], "hot spare"], os: [PALETTE[3], "OS"] };
  const labels = [...new Set(pes.label.filter((label, i) => label && pes.state[i] === "up"))];
  const ofLabel = (label) => (label ? PALETTE[labels.indexOf(label) % PALETTE.length] : "#56657c");
  const bands = (most, text) => HEAT.map((colour, i) => [colour, text(Math.ceil((most * i) / HEAT.length), Math.ceil((most * (i + 1)) / HEAT.length))]);
  return {
    role: { of: (i) => roles[pes.spare[i] ? "spare" : pes.role[i]][0], legend: Object.values(roles) },
    label: { of: (i) => ofLabel(pes.label[i]), legend: [...labels, null].map((label) => [ofLabel(label), label ?? "no label"]) },
    "logical number": { of: (i) => heat(i / total), legend: bands(total, (low, high) => `${low}-${high - 1}`) },
    load: { of: (i) => heat(pes.load[i]), legend: bands(100, (low, high) => `${low}-${high}% busy`) },
  };
}

function describePe(pes, i) {
  return [
    `PE ${i} (0x${i.toString(16)}) at ${pes.x[i]},${pes.y[i]},${pes.z[i]}`,
    `${pes.role[i]}${pes.spare[i] ? ", hot spare" : ""}, ${pes.state[i]}, ${pes.memory_mb[i]} MB`,
    pes.label[i] && `label ${pes.label[i]}`,
    pes.apid[i] && `runs apid ${pes.apid[i]}`,
    `${number(100 * pes.load[i])}% busy since boot`,
  ].filter(Boolean).join("\n");
}

// Each PE's place on the screen, and the function that gives it for any position.
function project(pes, view, width, height) {
  const size = [pes.x, pes.y, pes.z].map(largest);
  const reach = Math.hypot(...size) + 1;
  const scale = Math.min(90, (0.97 * Math.min(width, height)) / reach);
  const [cos, sin] = [Math.cos, Math.sin];
  const place = (...position) => {
    const [x, y, z] = position.map((value, d) => value - size[d] / 2);
    const [across, away] = [y * cos(view.yaw) - x * sin(view.yaw), y * sin(view.yaw) + x * cos(view.yaw)];
    const depth = away * cos(view.pitch) - z * sin(view.pitch);
    const near = scale / (1 + depth / (3 * reach));
    return { x: width / 2 + across * near, y: height / 2 - (z * cos(view.pitch) + away * sin(view.pitch)) * near, depth: depth / reach, near };
  };
  const least = pes.memory_mb.reduce((a, b) => Math.min(a, b));
  const points = pes.x.map((x, i) => Object.assign(place(x, pes.y[i], pes.z[i]), { i }));
  for (const point of points) point.radius = Math.max(0.8, 0.15 * point.near * Math.min(2.4, Math.cbrt(pes.memory_mb[point.i] / least)));
  return { size, place, points };
}

function stroke(pen, colour, lineWidth, ...points) {
  Object.assign(pen, { strokeStyle: colour, lineWidth }).beginPath();
  for (const { x, y } of points) pen.lineTo(x, y);
  pen.stroke();
}

function drawTorus(pen, machine, { size, place, points }, colourOf) {
  size.forEach((length, d) => {
    const along = (distance) => place(...size.map((_, k) => (k === d ? distance : -0.7)));
    if (!length) return;
    stroke(pen, "#66768c", 1, along(-0.7), along(length + 0.6));
    Object.assign(pen, { fillStyle: "#c5d0de" }).fillText("XYZ"[d], along(length + 1).x - 4, along(length + 1).y + 4);
  });
  for (const { x, y, radius, depth, i } of [...points].sort((a, b) => b.depth - a.depth)) {
    Object.assign(pen, { fillStyle: colourOf(i), globalAlpha: Math.min(1, 0.8 - 0.9 * depth) }).beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  }
  pen.globalAlpha = 1;
  for (const { from, to } of machine.dead_links.filter(({ from, to }) => from !== null && to !== null))
    stroke(pen, ALARM, 3, points[from], points[to]);
  for (const { x, y, radius } of points.filter(({ i }) => machine.pes.state[i] === "down")) {
    const arm = Math.max(5, 1.5 * radius);
    for (const [colour, lineWidth] of [["#fff", 6], [ALARM, 3.5]])
      for (const side of [-arm, arm]) stroke(pen, colour, lineWidth, { x: x - arm, y: y - side }, { x: x + arm, y: y + side });
  }
}

function showTorus(parent, machine) {
  const { pes } = machine;
  const ways = colourings(pes);
  const view = { yaw: 0.5, pitch: 0.32, way: "role" };
  const buttons = add(parent, "div", { textContent: "Colour by " });
  const key = add(parent, "div");
  let scene, last;
  const draw = (pen, width, height) => {
    scene = project(pes, view, width, height);
    drawTorus(pen, machine, scene, ways[view.way].of);
  };
  const describe = (x, y) => {
    const hits = scene.points.filter((point) => Math.hypot(point.x - x, point.y - y) <= point.radius + 4);
    const rank = (point) => point.depth - (pes.state[point.i] === "down" ? 9 : 0);
    return hits.length ? describePe(pes, hits.reduce((a, b) => (rank(b) < rank(a) ? b : a)).i) : null;
  };
  const canvas = surface(parent, 600, "The PEs in three dimensions", draw, describe);
  const turn = (right, down) => {
    view.yaw += right / 150;
    view.pitch = Math.max(-1.57, Math.min(1.57, view.pitch + down / 150));
    canvas.redraw();
  };
  const choose = (way) => {
    view.way = way;
    for (const button of buttons.children) button.ariaPressed = button.textContent === way;
    key.replaceChildren();
    legend(key, [...ways[way].legend, [ALARM, "down (a cross), or a dead link (a line)"]]);
    canvas.redraw();
  };
  for (const way of Object.keys(ways)) add(buttons, "button", { textContent: way, onclick: () => choose(way) });
  canvas.tabIndex = 0;
  canvas.addEventListener("pointerdown", (event) => {
    last = event;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.buttons && last) turn(event.clientX - last.clientX, event.clientY - last.clientY);
    last = event;
  });
  canvas.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [-15, 0], ArrowRight: [15, 0], ArrowUp: [0, -15], ArrowDown: [0, 15] }[event.key];
    if (!step) return;
    event.preventDefault();
    turn(...step);
  });
  choose(view.way);
}
