// The network as SVG. Positions come with the data, so that the page and the figure agree.

const [WIDTH, HEIGHT, MARGIN] = [720, 600, 36];
const MOST_LABELS = 70;

/** Blue through white to red, for −1 to 1. */
function diverging(value) {
  const end = value > 0 ? [208, 64, 43] : [31, 111, 181];
  return `rgb(${end.map((channel) => Math.round(255 + (channel - 255) * Math.abs(value)))})`;
}

class NetworkDrawing {
  constructor(element, nodes, chooseGene, chooseEdge) {
    Object.assign(this, { element, nodes, chooseGene, chooseEdge });
    const [xs, ys] = [nodes.map((node) => node.x), nodes.map((node) => node.y)];
    const span = (values) => greatest(values) - least(values) || 1;
    const middle = (values) => (greatest(values) + least(values)) / 2;
    this.unit = Math.min((WIDTH - 2 * MARGIN) / span(xs), (HEIGHT - 2 * MARGIN) / span(ys));
    this.home = { x: middle(xs), y: middle(ys), zoom: 1 };
    this.camera = this.home;
    element.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
    element.addEventListener("pointermove", (event) => this.drag(event));
    element.addEventListener("pointerdown", (event) => (this.grip = { event, camera: this.camera }));
    window.addEventListener("pointerup", () => (this.grip = null));
  }

  drag({ clientX, clientY }) {
    if (!this.grip) return;
    const { event, camera } = this.grip;
    const [dx, dy] = [clientX - event.clientX, clientY - event.clientY];
    // Redrawing under a hand that trembles would swallow the click.
    if (Math.hypot(dx, dy) < 4) return;
    const perPixel = WIDTH / this.element.getBoundingClientRect().width / this.unit / camera.zoom;
    this.look({ x: camera.x - dx * perPixel, y: camera.y - dy * perPixel });
  }

  look(change) {
    this.camera = { ...this.camera, ...change };
    this.draw(this.scene);
  }

  zoom(factor) {
    const { x, y } = this.nodes[this.scene.gene] ?? this.camera;
    this.look({ x, y, zoom: Math.max(1, Math.min(30, this.camera.zoom * factor)) });
  }

  /** `edges` pass the filters. A patient's genes are sized and coloured by `all` of theirs; the group's as in the figure. */
  draw(scene) {
    this.scene = scene;
    const { edges, all, isGroup, gene, edge: chosen } = scene;
    const { x, y, zoom } = this.camera;
    const spots = this.nodes.map((node, position) => ({
      position,
      name: node.gene,
      x: WIDTH / 2 + (node.x - x) * this.unit * zoom,
      y: HEIGHT / 2 + (node.y - y) * this.unit * zoom,
      degree: 0,
      edges: [],
      isNear: gene < 0 || position === gene,
    }));
    const isNear = (edge) => gene < 0 || edge.a === gene || edge.b === gene;
    const ends = (edge) => [spots[edge.a], spots[edge.b]];
    all.forEach((edge) => ends(edge).forEach((spot) => spot.edges.push(edge)));
    for (const edge of edges) {
      for (const spot of ends(edge)) [spot.degree, spot.isNear] = [spot.degree + 1, spot.isNear || isNear(edge)];
    }
    for (const spot of spots) {
      const { degree, mean_delta } = this.nodes[spot.position];
      spot.size = isGroup ? degree : spot.edges.filter((edge) => edge.class !== "invariant").length;
      spot.mean = isGroup ? (mean_delta ?? 0) : spot.edges.reduce((sum, edge) => sum + edge.weight, 0) / (spot.edges.length || 1);
    }
    const largest = greatest(spots.map((spot) => spot.size)) || 1;
    spots.forEach((spot) => (spot.radius = 2.5 + 6 * Math.sqrt(spot.size / largest)));
    const strongest = greatest(all.map((edge) => Math.abs(edge.weight))) || 1;
    const deepest = greatest(spots.map((spot) => Math.abs(spot.mean))) || 1;

    const line = (edge) => {
      const [a, b] = ends(edge);
      const place = { x1: a.x, y1: a.y, x2: b.x, y2: b.y };
      const state = `${edge.position === chosen ? "chosen" : ""} ${isNear(edge) ? "" : "faded"}`;
      return svg(
        "g",
        { class: `edge ${edge.class} ${state}`, onclick: () => this.chooseEdge(edge.position) },
        svg("title", {}, `${a.name} – ${b.name}: ${edge.class}`),
        svg("line", { class: "reach", ...place }),
        svg("line", { class: "ink", ...place, "stroke-width": 0.7 + (2 * Math.abs(edge.weight)) / strongest }),
      );
    };
    const dot = (spot) => {
      const state = spot.position === gene ? "chosen" : spot.isNear && spot.degree ? "" : "faded";
      const look = { class: `node ${state}`, cx: spot.x, cy: spot.y, r: spot.radius, fill: diverging(spot.mean / deepest) };
      return svg("circle", { ...look, onclick: () => this.chooseGene(spot.position) }, svg("title", {}, spot.name));
    };
    refill(this.element, [...edges].reverse().map(line), spots.map(dot), labels(spots, gene));
  }
}

/** Names the chosen gene and then the busiest ones, wherever a name covers no other. */
function labels(spots, chosen) {
  const priority = (spot) => (spot.position === chosen ? Infinity : spot.degree);
  const boxes = [];
  for (const spot of spots.filter((spot) => spot.isNear && priority(spot)).sort((a, b) => priority(b) - priority(a))) {
    const text = clipped(spot.name, 18);
    const half = 3.9 * text.length + 2;
    const x = Math.max(half, Math.min(WIDTH - half, spot.x));
    const isFree = (y) => boxes.every((box) => Math.abs(box.x - x) > box.half + half || Math.abs(box.y - y) > 13);
    const y = [spot.y - spot.radius - 3, spot.y + spot.radius + 11].find(isFree);
    const isInView = spot.x > 0 && spot.x < WIDTH && y > 10 && y < HEIGHT;
    if (isInView && boxes.length < MOST_LABELS) boxes.push({ x, y, half, text });
  }
  return boxes.map((box) => words(box.x, box.y, "middle", box.text, { class: "label" }));
}
