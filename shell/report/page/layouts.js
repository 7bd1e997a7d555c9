// Where the PEs and routers go on the screen. A layout gives {pes, routers, route(cable), decorate(pen)}: a place is
// {x, y, radius}, and a cable's route is a list of lines, each a list of places.

// A mesh or a torus, in perspective. Each router is where its PE is.
function gridLayout({ pes }, network, view, width, height) {
  const size = [pes.x, pes.y, pes.z].map(largest);
  const reach = Math.hypot(...size) + 1.5;
  const scale = view.zoom * Math.min(90, (0.97 * Math.min(width, height)) / reach);
  const [cos, sin] = [Math.cos, Math.sin];
  const place = (position) => {
    const [x, y, z] = position.map((value, d) => value - size[d] / 2);
    const [across, away] = [y * cos(view.yaw) - x * sin(view.yaw), y * sin(view.yaw) + x * cos(view.yaw)];
    const depth = away * cos(view.pitch) - z * sin(view.pitch);
    const near = scale / (1 + depth / (3 * reach));
    return { x: width / 2 + across * near, y: height / 2 - (z * cos(view.pitch) + away * sin(view.pitch)) * near, depth: depth / reach, near, position };
  };
  const least = pes.memory_mb.reduce((a, b) => Math.min(a, b));
  const places = pes.x.map((x, i) => place([x, pes.y[i], pes.z[i]]));
  const routers = [];
  places.forEach((point, i) => {
    point.radius = Math.max(0.8, 0.15 * point.near * Math.min(2.4, Math.cbrt(pes.memory_mb[i] / least)));
    if (network.physical[i] === network.router_of[i]) routers[network.router_of[i]] = point;
  });
  // A cable that closes a ring is a stub at each end.
  const stub = (from, to) => [from, place(from.position.map((value, d) => value + 0.6 * Math.sign(value - to.position[d])))];
  const route = ({ from, to, wraps }) => (wraps ? [stub(routers[from], routers[to]), stub(routers[to], routers[from])] : [[routers[from], routers[to]]]);
  const decorate = (pen) =>
    size.forEach((length, d) => {
      const along = (distance) => place(size.map((_, k) => (k === d ? distance : -0.7)));
      if (!length) return;
      stroke(pen, "#66768c", 1, [along(-0.7), along(length + 0.6)]);
      Object.assign(pen, { fillStyle: "#c5d0de" }).fillText("XYZ"[d], along(length + 1).x - 4, along(length + 1).y + 4);
    });
  return { pes: places, routers, route, decorate };
}

// Points along the curve from one place to another that is pulled towards a third.
const curve = (from, towards, to) => Array.from({ length: 9 }, (_, i) => {
  const mix = (key) => (1 - i / 8) ** 2 * from[key] + 2 * (i / 8) * (1 - i / 8) * towards[key] + (i / 8) ** 2 * to[key];
  return { x: mix("x"), y: mix("y") };
});

// Calls place(router, column, row) for each PE, which lie in a block of cells by their router. Columns are about 0.
function blocks(network, room, depth, place) {
  const most = largest(network.members.map((pes) => pes.length));
  const cells = Array.from({ length: Math.min(most, 400) }, (_, i) => Math.min((0.9 * room) / (i + 1), depth / Math.ceil(most / (i + 1)), 26));
  const cell = largest(cells), columns = cells.lastIndexOf(cell) + 1, places = [];
  network.members.forEach((pes, router) => {
    const wide = Math.min(columns, pes.length);
    for (const [i, pe] of pes.entries())
      places[pe] = { ...place(router, ((i % wide) - (wide - 1) / 2) * cell, 12 + (Math.floor(i / wide) + 0.5) * cell), radius: Math.max(0.7, 0.42 * cell) };
  });
  return places;
}

// Switches in rows by their distance from the PEs: trees, fat trees and multistage networks.
function rowLayout(_, network, view, width, height) {
  const { rows, level } = network, routers = [];
  const wide = (width - 20) * view.zoom, floor = rows.length > 1 ? 0.7 * height : 0.2 * height, rise = (floor - 24) / Math.max(1, rows.length - 1);
  rows.forEach((row, r) => {
    for (const [i, router] of row.entries())
      routers[router] = { x: width / 2 + view.x + ((i + 0.5) / row.length - 0.5) * wide, y: floor - r * rise, radius: clamp((0.3 * wide) / row.length, 1, 6) };
  });
  const pes = blocks(network, wide / rows[0].length, height - floor - 22, (router, across, down) => ({ x: routers[router].x + across, y: routers[router].y + down }));
  const route = ({ from, to }) =>
    [level[from] === level[to] ? curve(routers[from], { x: (routers[from].x + routers[to].x) / 2, y: routers[from].y - rise / 2 }, routers[to]) : [routers[from], routers[to]]];
  return { pes, routers, route };
}

// Routers round a circle by number, with their PEs outside: networks in which every router has PEs.
function circleLayout(_, network, view, width, height) {
  const total = network.level.length, outer = (view.zoom * Math.min(width, height)) / 2 - 6, radius = 0.72 * outer;
  const centre = { x: width / 2 + view.x, y: height / 2 + view.y }, room = Math.min(radius, (2 * Math.PI * radius) / total);
  const place = (router, across, out) => {
    const angle = (2 * Math.PI * router) / total + across / radius;
    return { x: centre.x + (radius + out) * Math.sin(angle), y: centre.y - (radius + out) * Math.cos(angle) };
  };
  const routers = network.level.map((_, router) => ({ ...place(router, 0, 0), radius: clamp(0.3 * room, 1, 6) }));
  const route = ({ from, to }) => {
    const inward = (key) => centre[key] + ((routers[from][key] + routers[to][key]) / 2 - centre[key]) * (1 - Math.hypot(routers[from].x - routers[to].x, routers[from].y - routers[to].y) / (2 * radius));
    return [curve(routers[from], { x: inward("x"), y: inward("y") }, routers[to])];
  };
  return { pes: blocks(network, room, outer - radius - 12, place), routers, route };
}

// Gives the packed lists their names, and chooses the layout.
function readNetwork(packed) {
  const cables = packed.cables.map(([from, to, out, back, down, wraps, slow]) => ({ from, to, out, back, down, wraps, slow, most: Math.max(out, back ?? 0) }));
  const network = { ...packed, cables: cables.sort((a, b) => a.most - b.most), layout: gridLayout };
  if (!packed.level) return network;
  network.members = packed.level.map(() => []);
  for (const [pe, router] of packed.router_of.entries()) network.members[router].push(pe);
  network.rows = Array.from({ length: largest(packed.level) + 1 }, () => []);
  for (const [router, level] of packed.level.entries()) network.rows[level].push(router);
  // A switch goes above the middle of those that hang from it, so that fewer cables cross.
  const below = packed.level.map(() => []), order = [];
  for (const { from, to } of cables)
    for (const [upper, lower] of [[from, to], [to, from]]) if (packed.level[upper] === packed.level[lower] + 1) below[upper].push(lower);
  const middle = (router) => below[router].reduce((sum, lower) => sum + order[lower], 0) / below[router].length || 0;
  for (const row of network.rows) {
    if (!packed.cables_left_out) row.sort((a, b) => middle(a) - middle(b));
    for (const [i, router] of row.entries()) order[router] = i;
  }
  network.layout = network.rows.length > 1 || packed.level.length === 1 ? rowLayout : circleLayout;
  return network;
}
