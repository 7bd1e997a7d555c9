// Elements, and numbers and times as text. Text only ever enters the page as textContent.
const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const TIME_STEPS = [1, MINUTE].flatMap((unit) => [1, 2, 5, 10, 15, 30].map((n) => n * unit))
  .concat([1, 2, 3, 6, 12].map((n) => n * HOUR), [1, 2, 7, 14, 30, 60].map((n) => n * DAY));

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function menu(parent, label, choices, onchange) {
  const select = add(add(parent, "label", { textContent: `${label} ` }), "select", { onchange });
  for (const choice of choices) add(select, "option", { textContent: choice, value: choice });
  return select;
}

function legend(parent, entries) {
  const box = add(parent, "div", { className: "legend" });
  for (const [colour, text] of entries) {
    const entry = add(box, "span");
    add(entry, "i").style.background = colour;
    entry.append(text);
  }
  return box;
}

const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const lines = (...texts) => texts.filter(Boolean).join("\n");
const number = (value) => Number(value.toPrecision(4)).toLocaleString("en", { maximumFractionDigits: 9 });
const percent = (value) => `${number(value)}%`;
const count = (value) => value.toLocaleString("en");
const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

function scaled(value, units) {
  const [size, name] = units.find(([size]) => Math.abs(value) >= size) ?? units.at(-1);
  return value ? number(value / size) + name : "0";
}
const bytes = (value) => scaled(value, [[1e12, " TB"], [1e9, " GB"], [1e6, " MB"], [1e3, " kB"], [1, " B"]]);
const compact = (value) => scaled(value, [[1e12, "T"], [1e9, "G"], [1e6, "M"], [1e3, "k"], [1, ""]]);
const SHORT_TIMES = [[1, " s"], [1e-3, " ms"], [1e-6, " µs"], [1e-9, " ns"]];

// A length of time: "12.5 ms", "8m 35s", "14h 50m", "328d 21h".
function duration(seconds) {
  if (seconds < MINUTE) return scaled(seconds, SHORT_TIMES);
  const [large, small, names] = seconds >= DAY ? [DAY, HOUR, "dh"] : seconds >= HOUR ? [HOUR, MINUTE, "hm"] : [MINUTE, 1, "ms"];
  const whole = Math.round(seconds / small) * small;
  return `${Math.floor(whole / large)}${names[0]}${whole % large ? ` ${(whole % large) / small}${names[1]}` : ""}`;
}

// Names moments, on axes and in tips alike. `zero` is the clock's reading at time 0, since 1970 if it is `dated`.
// label(time, step) gives the time of day, to that step, and the day. A run of moments has only its stopwatch.
function calendar({ zero = 0, dated = false }, span) {
  const digits = (step) => clamp(Math.ceil(-Math.log10(step) - 1e-9), 0, 9);
  const stopwatch = (time, step) => {
    const [size, name] = SHORT_TIMES.find(([size]) => span >= size) ?? SHORT_TIMES.at(-1);
    return [(time / size).toFixed(digits(step / size)) + name];
  };
  const clock = (time, step) => {
    const [whole, fraction] = (Math.max(0, zero + time)).toFixed(Math.min(6, digits(step))).split(".");
    const [date, hours] = new Date(1000 * whole).toISOString().split("T");
    const day = dated ? date : (zero + span >= DAY && `day ${Math.floor(whole / DAY) + 1}`);
    return [step < DAY && hours.slice(0, step < MINUTE ? 8 : 5) + (fraction ? `.${fraction}` : ""), day].filter(Boolean);
  };
  const label = zero || span >= MINUTE ? clock : stopwatch;
  return { zero, dated, label, text: (time, step = Math.min(1, span / 1000)) => label(time, step).reverse().join(" ") };
}
