// A patient's edges from the factored networks, as oncograph-core's `Networks::patient_edges` computes them.

const CLASSES = ["gained", "lost", "reversed", "invariant"];
const ROUNDING = 1e-12;
const LEAST_VARIATION = 1e-9;

/** Little-endian single-precision numbers, from base64. */
function unpack(text) {
  const bytes = atob(text);
  const view = new DataView(new ArrayBuffer(bytes.length));
  for (let k = 0; k < bytes.length; k++) view.setUint8(k, bytes.charCodeAt(k));
  return Float32Array.from({ length: bytes.length / 4 }, (_, k) => view.getFloat32(4 * k, true));
}

class PatientNetworks {
  constructor({ nodes, edges, factors }) {
    Object.assign(this, factors, { nodes, edges });
    this.reference = factors.reference.map(unpack);
    this.deviations = factors.deviations.map(unpack);
  }

  /** The class is null where the patient lacks either gene. */
  edge(position, patient) {
    const [{ a, b }, r] = [this.edges[position], this.correlations[position]];
    const [base, perturbedScale, perturbedPull, extraScale, extraPull] = this.coefficients[patient];
    const [x, y] = [this.deviations[a][patient], this.deviations[b][patient]];
    const pulled = (pull) => {
      const [u, v] = [1 + pull * x * x, 1 + pull * y * y];
      return Math.min(u, v) >= LEAST_VARIATION ? (r + pull * x * y) / Math.sqrt(u * v) : NaN;
    };
    const perturbed = Math.max(-1, Math.min(1, pulled(perturbedPull)));
    const isMember = perturbedPull < 0;
    const [before, after] = isMember ? [perturbed, r] : [r, perturbed];
    const others = this.reference[a].length - isMember;
    const z = (after - before) / Math.max((1 - before * before) / (others - 1), ROUNDING);
    const delta = Math.abs(after) - Math.abs(before);
    const weight = this.is_delta ? delta : base * r + perturbedScale * perturbed + extraScale * pulled(extraPull);
    return { before, after, weight, z, class: PatientNetworks.classOf(z, before * after, delta) };
  }

  static classOf(z, product, delta) {
    if (Number.isNaN(z)) return null;
    if (Math.abs(z) < 1) return "invariant";
    if (product < 0) return "reversed";
    return delta > 0 ? "gained" : "lost";
  }

  edgesOf(patient) {
    return this.edges.map((edge, position) => ({ a: edge.a, b: edge.b, position, ...this.edge(position, patient) }));
  }

  /** A gene's values in the reference. */
  referenceValues(gene) {
    const [mean, length] = this.scales[gene];
    return Array.from(this.reference[gene], (unit) => mean + length * unit);
  }

  /** A gene's values in the patients. */
  patientValues(gene) {
    const [[mean, length], n] = [this.scales[gene], this.reference[gene].length];
    return Array.from(this.deviations[gene], (deviation) => mean + length * deviation * Math.sqrt((n + 1) / n));
  }

  /** Some of a patient's edges, with the columns of `oncograph edges`. */
  table(edges) {
    const [name, tidy] = [(gene) => this.nodes[gene].gene, (value) => Number(value.toPrecision(6))];
    const numbers = (edge) => [edge.before, edge.after, edge.weight, edge.z].map(tidy);
    return {
      columns: columnsOf(["gene_a", "gene_b", "class"], ["r_reference", "r_perturbed", "weight", "z"]),
      rows: edges.map((edge) => [name(edge.a), name(edge.b), edge.class, ...numbers(edge)]),
    };
  }
}

const strongestFirst = (edges) => [...edges].sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight));
