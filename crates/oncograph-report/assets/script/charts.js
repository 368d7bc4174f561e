// The small charts that change with the reader's choice.

/** Maps the range of some values onto `from`…`to`, and offers round ticks. */
function scale(values, from, to) {
  const [low, high] = [least(values), greatest(values)];
  const margin = 0.06 * (high - low) || 0.5;
  const [start, span] = [low - margin, high - low + 2 * margin];
  const unit = 10 ** Math.floor(Math.log10(span / 5));
  const step = unit * [1, 2, 5, 10].find((multiple) => span / (unit * multiple) <= 6);
  const ticks = [];
  for (let k = Math.ceil(start / step); k * step <= start + span; k++) ticks.push(Number((k * step).toPrecision(6)));
  return Object.assign((value) => from + ((value - start) / span) * (to - from), { ticks });
}

const words = (x, y, anchor, text, more = {}) => svg("text", { x, y, "text-anchor": anchor, ...more }, text);

const clipped = (text, most) => ([...text].length > most ? [...text].slice(0, most - 1).join("") + "…" : text);

/** Each series is `{ kind, radius, x, y }`; later ones lie on top. */
function scatter(series, xName, yName) {
  const x = scale(series.flatMap((set) => set.x), 42, 262);
  const y = scale(series.flatMap((set) => set.y), 214, 6);
  const dots = (set) =>
    set.x.map((value, k) =>
      Number.isNaN(value + set.y[k]) ? null : svg("circle", { class: set.kind, cx: x(value), cy: y(set.y[k]), r: set.radius }),
    );
  return svg(
    "svg",
    { viewBox: "0 0 270 250", role: "img", "aria-label": `${yName} against ${xName}` },
    svg("path", { class: "axis", d: "M42 6V214H262" }),
    x.ticks.map((tick) => words(x(tick), 228, "middle", tick)),
    y.ticks.map((tick) => words(38, y(tick) + 4, "end", tick)),
    words(152, 245, "middle", clipped(xName, 30)),
    words(-110, 11, "middle", clipped(yName, 30), { transform: "rotate(-90)" }),
    series.map(dots),
  );
}

/** The cohort's values as a histogram, with a mark at one of them. */
function histogram(values, marked, name) {
  const [bins, x] = [new Array(42).fill(0), scale(values, 10, 430)];
  values.forEach((value) => bins[Math.floor((x(value) - 10) / 10)]++);
  const unit = 85 / greatest(bins);
  const bar = (count, k) =>
    svg("rect", { class: "bar invariant", x: 10 + 10 * k, y: 110 - count * unit, width: 9, height: count * unit });
  return svg(
    "svg",
    { viewBox: "0 0 440 146", role: "img", "aria-label": name },
    bins.map(bar),
    svg("path", { class: "axis", d: "M10 110H430" }),
    x.ticks.map((tick) => words(x(tick), 124, "middle", tick)),
    words(220, 141, "middle", name),
    svg("rect", { class: "bar gained", x: x(marked) - 1, y: 18, width: 2, height: 92 }),
    words(x(marked), 12, "middle", "this patient"),
  );
}

/** A bar from `centre`, to the right if it is positive. */
function signedBar(length, centre, y) {
  const kind = length > 0 ? "gained" : "lost";
  return svg("rect", { class: `bar ${kind}`, x: centre + Math.min(length, 0), y, width: Math.abs(length), height: 12 });
}

/** Named parts of a sum. */
function signedBars(parts, name) {
  const unit = 120 / (greatest(parts.map(([, value]) => Math.abs(value))) || 1);
  const row = ([label, value], k) => [
    words(110, 22 * k + 16, "end", clipped(label, 18)),
    signedBar(value * unit, 245, 22 * k + 6),
    words(436, 22 * k + 16, "end", signed(value)),
  ];
  const height = 22 * parts.length + 4;
  return svg(
    "svg",
    { viewBox: `0 0 440 ${height + 20}`, role: "img", "aria-label": name },
    parts.map(row),
    svg("path", { class: "axis", d: `M245 0V${height}` }),
    words(245, height + 15, "middle", name),
  );
}
