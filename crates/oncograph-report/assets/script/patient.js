// One patient: their risk, the pathways behind it with their genes and layers, and their changed edges.

class PatientView {
  /** `explorer` is null without stored networks. */
  constructor(data, explorer) {
    Object.assign(this, { data, explorer, field: byId("patient-id") });
    for (const name of ["risks", "parts", "drivers", "genes", "subtypes"]) this[name] = records(data[name]);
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
    const own = (rows) => rows.filter((row) => row.sample === id);
    const subtype = own(this.subtypes).map((row) => html("p", {}, `Network subtype ${row.subtype}.`));
    refill(view, html("h3", {}, `Risk of ${id}`), this.risk(own(this.risks)[0], own(this.parts)[0]), subtype, this.pathways(own(this.drivers)), this.edges(id));
  }

  risk(own, parts) {
    if (!own) return note("These results hold no prediction for this patient.");
    const risks = this.risks.map((row) => row.risk).filter(Number.isFinite);
    const lower = Math.floor((100 * risks.filter((risk) => risk < own.risk).length) / risks.length);
    const chances = Object.entries(own).filter(([name, value]) => /^(survival|probability)_/.test(name) && value !== null);
    const sources = Object.entries(parts ?? own).filter(([name]) => name.startsWith("from_"));
    const isCounted = ([name, value]) => value !== null && !(name === "from_clinical" && value === 0);
    const shares = sources.filter(isCounted);
    const unmeasured = sources.filter(([, value]) => value === null).map(([name]) => name.slice(5));
    const sentences = [
      own.risk_group ? `Risk group: ${own.risk_group}.` : "",
      own.predicted ? `Predicted class: ${own.predicted}.` : "",
      Number.isFinite(own.risk) ? `The risk is ${shown(own.risk)}, above that of ${lower}% of the ${counted(risks.length, "patient")}.` : "",
      unmeasured.length ? `Not measured: ${unmeasured.join(", ")}.` : "",
      own.risk_group ? "It is a log relative hazard: 0.7 more means twice the rate of events." : "",
      ...chances.map(([name, value]) => `${name}: ${Math.round(100 * value)}%.`),
      own.withheld ? `The probabilities are withheld: ${own.withheld}.` : "",
      own.days ? `Observed: ${own.event ? "the event" : "no event when last seen,"} on day ${shown(own.days)}.` : "",
      own.class ? `Observed class: ${own.class}.` : "",
    ];
    const charts = [
      Number.isFinite(own.risk) ? histogram(risks, own.risk, "risk in the cohort") : null,
      shares.length ? signedBars(shares.map(([name, value]) => [name.slice(5), value]), "lowers ← the risk → raises") : null,
    ];
    return [html("p", {}, sentences.join(" ")), html("div", { class: "pair" }, charts), note(this.data.source)];
  }

  pathways(drivers) {
    if (!drivers.length) return null;
    const unit = 62 / greatest(drivers.map((driver) => Math.abs(driver.contribution)));
    const entry = (driver) =>
      html(
        "div",
        { class: "driver" },
        html("span", {}, html("strong", {}, driver.name ?? driver.pathway), " ", html("span", { class: "file" }, driver.pathway)),
        svg("svg", { viewBox: "0 0 130 16" }, signedBar(driver.contribution * unit, 65, 2), svg("path", { class: "axis", d: "M65 0V16" })),
        html("span", { class: "number" }, signed(driver.contribution)),
        this.genesOf(driver.pathway),
      );
    const about = "How far each pathway's genes move this patient's risk. Pathways overlap, so these do not add up.";
    const genes = " Under each are its genes that go most with the outcome in the whole cohort (↑ higher with a worse outcome or the positive class, ↓ lower).";
    return [html("h3", {}, "The pathways behind it"), note(about + (this.genes.length ? genes : "")), drivers.map(entry)];
  }

  genesOf(pathway) {
    const genes = this.genes.filter((gene) => gene.pathway === pathway);
    const name = (gene) => gene.feature + (gene.score > 0 ? "\u00a0↑" : gene.score < 0 ? "\u00a0↓" : "");
    const ofLayer = (layer) => note(`${layer}: ${genes.filter((gene) => gene.layer === layer).map(name).join(", ")}`);
    return [...new Set(genes.map((gene) => gene.layer))].map(ofLayer);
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
