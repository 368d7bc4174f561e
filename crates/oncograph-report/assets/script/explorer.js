// The controls of the network, and the panel that explains one edge.

class Explorer {
  /** `networks` is null in a report without patients. */
  constructor(view, networks) {
    Object.assign(this, { view, networks, patient: -1, edge: -1 });
    this.genes = view.nodes.map((node) => node.gene);
    this.group = view.edges.map((edge, position) => ({ ...edge, position }));
    const field = byId("network-gene");
    const chooseGene = (gene) => {
      field.value = field.value === this.genes[gene] ? "" : this.genes[gene];
      this.update();
    };
    this.drawing = new NetworkDrawing(byId("network-view"), view.nodes, chooseGene, (edge) => this.chooseEdge(edge));
    this.boxes = CLASSES.map((value) => html("input", { type: "checkbox", value, checked: "", oninput: () => this.update() }));
    refill(byId("network-classes"), this.boxes.map((box) => html("label", { class: box.value }, box, " ", box.value)));
    offer(byId("network-genes"), [...this.genes].sort(collator.compare));
    [field, byId("network-strength")].forEach((input) => input.addEventListener("input", () => this.update()));
    byId("network-in").addEventListener("click", () => this.drawing.zoom(1.6));
    byId("network-out").addEventListener("click", () => this.drawing.zoom(1 / 1.6));
    byId("network-fit").addEventListener("click", () => this.drawing.look(this.drawing.home));
    if (networks) offer(byId("network-patients"), networks.patients);
    byId("network-patient")?.addEventListener("input", () => this.update());
    byId("network-group")?.addEventListener("click", () => this.show(""));
    this.edge = strongestFirst(this.group)[0].position;
    this.update();
  }

  /** Switches to a patient, or with an empty id to the group. */
  show(patient, edge = this.edge) {
    [byId("network-patient").value, this.edge] = [patient, edge];
    this.update();
  }

  chooseEdge(edge) {
    this.edge = edge;
    this.drawing.draw({ ...this.drawing.scene, edge });
    this.explain();
  }

  update() {
    const [typedPatient, typedGene] = [byId("network-patient")?.value ?? "", byId("network-gene").value];
    this.patient = this.networks ? find(this.networks.patients, typedPatient) : -1;
    const gene = find(this.genes, typedGene);
    const all = strongestFirst((this.patient < 0 ? this.group : this.networks.edgesOf(this.patient)).filter((edge) => edge.class));
    const weakest = (byId("network-strength").value / 100) * Math.abs(all[0]?.weight ?? 0);
    const classes = this.boxes.filter((box) => box.checked).map((box) => box.value);
    const edges = all.filter((edge) => classes.includes(edge.class) && Math.abs(edge.weight) >= weakest);
    byId("network-least").value = shown(weakest);
    this.drawing.draw({ edges, all, isGroup: this.patient < 0, gene, edge: this.edge });

    const listed = edges.filter((edge) => gene < 0 || edge.a === gene || edge.b === gene);
    const table = this.patient < 0 ? this.groupTable(listed) : this.networks.table(listed);
    refill(byId("network-edges"), tableView("edges", table, (row) => this.chooseEdge(listed[row].position)));
    const who = this.patient < 0 ? "The group, each edge by its most common change" : `Patient ${this.networks.patients[this.patient]}`;
    byId("network-status").textContent = [
      typedPatient && this.patient < 0 ? `There is no patient “${typedPatient}”.` : "",
      typedGene && gene < 0 ? `“${typedGene}” is not among the ${counted(this.genes.length, "gene")} of this view.` : "",
      `${who}: ${shown(edges.length)} of ${counted(this.group.length, "edge")} pass the filters.`,
      gene >= 0 ? `${this.genes[gene]} has ${shown(listed.length)} of them.` : "",
      "A gene's size is its changed edges, and its colour the mean weight of all (red above 0, blue below).",
      this.view.cap ?? "",
    ].join(" ");
    this.explain();
  }

  groupTable(edges) {
    const row = (edge) => [this.genes[edge.a], this.genes[edge.b], edge.class, edge.r, edge.weight, ...edge.counts];
    return { columns: columnsOf(["gene_a", "gene_b", "change"], ["r_reference", "mean_delta", ...CLASSES]), rows: edges.map(row) };
  }

  explain() {
    const edge = this.group[this.edge];
    const [a, b] = [this.genes[edge.a], this.genes[edge.b]];
    const chosen = this.patient < 0 ? null : this.networks.edge(this.edge, this.patient);
    const facts = chosen
      ? [["Class", chosen.class ?? "not measured"], ["r without the patient", chosen.before], ["r with the patient", chosen.after], ["Weight", chosen.weight], ["Z", chosen.z]]
      : [["r in the reference", edge.r], ["Mean weight", edge.weight], ...CLASSES.map((name, k) => [`Patients: ${name}`, edge.counts[k]])];
    refill(
      byId("network-edge"),
      html("h3", {}, `${a} – ${b}`),
      this.networks ? this.samples(edge) : null,
      html("dl", { class: "facts" }, facts.map(([name, value]) => [html("dt", {}, name), html("dd", {}, shown(value))])),
      note("Click an edge to see it here, or a gene to see its neighbours. Drag to move."),
    );
  }

  samples({ a, b }) {
    const { networks, patient } = this;
    const reference = { kind: "reference", radius: 2, x: networks.referenceValues(a), y: networks.referenceValues(b) };
    const [x, y] = [networks.patientValues(a), networks.patientValues(b)];
    const arePatientsTheReference = networks.coefficients.every(([, , pull]) => pull < 0);
    const others = patient < 0 && !arePatientsTheReference ? [{ kind: "tumour", radius: 1.6, x, y }] : [];
    const chosen = patient < 0 ? [] : [{ kind: "chosen", radius: 5.5, x: [x[patient]], y: [y[patient]] }];
    const key = `Grey: the ${counted(reference.x.length, "sample")} of the reference.`;
    return [
      scatter([...others, reference, ...chosen], this.genes[a], this.genes[b]),
      note(key + (chosen.length ? " Red: this patient." : others.length ? " Orange: the patients." : "")),
    ];
  }
}
