// One patient: their risk, the pathways behind it with their genes and layers, and their changed edges.

class PatientView {
  /** `explorer` is null without stored networks. */
  constructor(data, explorer) {
    Object.assign(this, data, { explorer, field: byId("patient-id") });
    const ranked = [...this.risks].sort((a, b) => b.risk - a.risk);
    const named = [...ranked, ...this.subtypes].map((row) => row.sample);
    this.ids = [...new Set([...named, ...(explorer?.networks.patients ?? [])])];
    offer(byId("patient-ids"), this.ids);
    this.field.addEventListener("input", () => this.update());
    byId("patient-previous").addEventListener("click", () => this.step(-1));
    byId("patient-next").addEventListener("click", () => this.step(1));
    this.step(1);
  }

  step(by) {
    this.field.value = this.ids.at((find(this.ids, this.field.value) + by) % this.ids.length);
    this.update();
  }

  update() {
    const [id, view] = [this.ids[find(this.ids, this.field.value)], byId("patient-view")];
    if (id === undefined) return refill(view, note(`Choose one of the ${counted(this.ids.length, "patient")}.`));
    const isTheirs = (row) => row.sample === id;
    const subtype = this.subtypes.filter(isTheirs).map((row) => html("p", {}, `Network subtype ${row.subtype}.`));
    const pathways = this.pathways(this.contributions.filter(([sample]) => sample === id));
    refill(view, html("h3", {}, `Risk of ${id}`), this.risk(this.risks.find(isTheirs)), subtype, pathways, this.edges(id));
  }

  risk(patient) {
    if (!patient) return note("These results hold no prediction for this patient.");
    const risks = this.risks.map((row) => row.risk).filter(Number.isFinite);
    const lower = Math.floor((100 * risks.filter((risk) => risk < patient.risk).length) / risks.length);
    const known = (values) => (values ?? []).filter(([, value]) => value !== null);
    const percentages = (start, values) => known(values).map(([name, value]) => `${start} ${name}: ${Math.round(100 * value)}%.`);
    const shares = known(patient.parts).filter(([name, value]) => name !== "clinical" || value !== 0);
    const unmeasured = (patient.parts ?? []).filter(([, value]) => value === null).map(([name]) => name);
    const sentences = [
      patient.risk_group ? `Risk group: ${patient.risk_group}.` : "",
      patient.predicted ? `Predicted class: ${patient.predicted}.` : "",
      Number.isFinite(patient.risk) ? `The risk is ${shown(patient.risk)}, above that of ${lower}% of the ${counted(risks.length, "patient")}.` : "",
      unmeasured.length ? `Not measured: ${unmeasured.join(", ")}.` : "",
      patient.risk_group ? "It is a log relative hazard: 0.7 more means twice the rate of events." : "",
      ...percentages("Survival probability at", patient.survival),
      ...percentages("Probability of", patient.probabilities),
      patient.withheld ? `The probabilities are withheld: ${patient.withheld}.` : "",
      patient.days ? `Observed: ${patient.event ? "the event" : "no event when last seen,"} on day ${shown(patient.days)}.` : "",
      patient.class ? `Observed class: ${patient.class}.` : "",
    ];
    const charts = [
      Number.isFinite(patient.risk) ? histogram(risks, patient.risk, "risk in the cohort") : null,
      shares.length ? signedBars(shares, "lowers ← the risk → raises") : null,
    ];
    return [html("p", {}, sentences.join(" ")), html("div", { class: "pair" }, charts), note(this.source)];
  }

  pathways(contributions) {
    if (!contributions.length) return null;
    const unit = 62 / greatest(contributions.map(([, , , value]) => Math.abs(value)));
    const entry = ([, pathway, title, value]) =>
      html(
        "div",
        { class: "contribution" },
        html("span", {}, html("strong", {}, title), " ", html("span", { class: "file" }, pathway)),
        svg("svg", { viewBox: "0 0 130 16" }, signedBar(value * unit, 65, 2), svg("path", { class: "axis", d: "M65 0V16" })),
        html("span", { class: "number" }, signed(value)),
        this.genesOf(pathway),
      );
    const about = "How far each pathway's genes move this patient's risk. Pathways overlap, so these do not add up.";
    const genes = " Under each are its genes that are most strongly associated with the outcome in the whole cohort (↑ higher with a worse outcome or the positive class, ↓ lower).";
    return [html("h3", {}, "The pathways behind it"), note(about + (this.genes.length ? genes : "")), contributions.map(entry)];
  }

  genesOf(id) {
    const genes = this.genes.filter(([pathway]) => pathway === id);
    const name = ([, , feature, score]) => feature + (score > 0 ? "\u00a0↑" : score < 0 ? "\u00a0↓" : "");
    const ofLayer = (wanted) => note(`${wanted}: ${genes.filter(([, layer]) => layer === wanted).map(name).join(", ")}`);
    return [...new Set(genes.map(([, layer]) => layer))].map(ofLayer);
  }

  edges(id) {
    if (!this.explorer) return null;
    const [{ networks }, title] = [this.explorer, html("h3", {}, "Changed edges")];
    const patient = networks.patients.indexOf(id);
    if (patient < 0) return [title, note("This patient has no network.")];
    const changed = strongestFirst(networks.edgesOf(patient).filter((edge) => edge.class && edge.class !== "invariant"));
    const open = (edge) => {
      this.explorer.show(id, edge);
      byId("explorer").scrollIntoView();
    };
    const count = `This patient changes ${shown(changed.length)} of the ${counted(networks.edges.length, "edge")} in the network view, which are those that change most often. `;
    return [
      title,
      html("p", {}, count, html("button", { id: "patient-network", onclick: () => open() }, "Show in the network")),
      tableView("changed-edges", networks.table(changed), (row) => open(changed[row].position)),
    ];
  }
}
