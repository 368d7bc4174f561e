const data = JSON.parse(byId("data").textContent);

for (const details of document.querySelectorAll("details[data-table]")) {
  const fill = () => details.append(tableView(details.dataset.table, data.tables[details.dataset.table]));
  if (details.open) fill();
  else details.addEventListener("toggle", fill, { once: true });
}

const networks = data.network?.factors ? new PatientNetworks(data.network) : null;
const explorer = data.network ? new Explorer(data.network, networks) : null;
if (data.patients) new PatientView(data.patients, networks && explorer);
