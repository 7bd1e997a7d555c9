// An axis of time that several charts share, so that they zoom together.
function sharedTime(span, names) {
  const members = new Map();
  const axis = { from: 0, to: span, isTime: true, zero: names.zero, dated: names.dated, label: names.label };
  axis.text = (time) => names.text(time, Math.min(1, (axis.to - axis.from) / 1000));
  const readouts = [];
  axis.show = (from, to) => {
    const length = clamp(to - from, Math.min(span, Math.max(span * 1e-9, names.zero ? 1e-3 : 1e-8)), span);
    axis.from = clamp(from, 0, span - length);
    axis.to = axis.from + length;
    showTip();
    for (const readout of readouts) readout.textContent = `${axis.text(axis.from)} to ${axis.text(axis.to)}`;
    for (const canvas of members.keys()) canvas.isConnected ? canvas.redraw() : members.delete(canvas);
  };
  const scale = (factor, about = (axis.from + axis.to) / 2) => axis.show(about - (about - axis.from) * factor, about + (axis.to - about) * factor);
  const slide = (share) => axis.show(axis.from + share * (axis.to - axis.from), axis.to + share * (axis.to - axis.from));
  const actions = [
    ["Zoom in", "+=", (about) => scale(0.5, about)],
    ["Zoom out", "-", (about) => scale(2, about)],
    ["Earlier", "[", () => slide(-0.5)],
    ["Later", "]", () => slide(0.5)],
    ["All", "0", () => axis.show(0, span)],
  ];
  axis.addButtons = (parent) => {
    const controls = add(parent, "div", { className: "controls zoom" });
    for (const [textContent, keys, act] of actions) add(controls, "button", { textContent, title: `Key: ${keys[0]}`, onclick: () => act() });
    readouts.push(add(controls, "span", { textContent: `${axis.text(axis.from)} to ${axis.text(axis.to)}` }));
  };
  axis.join = (canvas, boxOf) => {
    members.set(canvas, boxOf);
    const selection = add(canvas.parentNode, "div", { className: "selection", hidden: true });
    const between = (...places) => places.map(({ x }) => clamp(x, boxOf().left, boxOf().right)).sort((a, b) => a - b);
    const move = (start, now) => {
      const [left, right] = between(start, now);
      Object.assign(selection.style, { left: `${left}px`, width: `${right - left}px` });
      selection.hidden = false;
    };
    onDrag(canvas, move, (start, end, counts) => {
      const [left, right] = between(start, end);
      selection.hidden = true;
      if (counts && right - left > 5) axis.show(boxOf().valueAt(left), boxOf().valueAt(right));
    });
    canvas.addEventListener("dblclick", () => axis.show(0, span));
    canvas.addEventListener("keydown", (event) => {
      const action = actions.find(([, keys]) => event.key.length === 1 && keys.includes(event.key));
      if (action && !event.ctrlKey && !event.metaKey) action[2](canvas.cursor && boxOf().valueAt(canvas.cursor.x));
    });
  };
  return axis;
}
