
const words = document.body.dataset;
const [PARCEL_FILES, PARCEL_BYTES] = [200, 2 ** 24];
/** It is in the address too, so that a reload finds it again. */
let batch = location.hash.slice(1).replace(/[^\w-]/g, "");

async function ask(method, path, body) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(path + location.search, {
    method,
    headers: isJson ? { "Content-Type": "application/json" } : {},
    body: isJson ? JSON.stringify(body) : body,
  }).catch(() => Promise.reject(new Error(words.stopped)));
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? response.statusText);
  return answer;
}

function complain(error) {
  one("#error").hidden = !error;
  one("#error").textContent = error?.message ?? "";
  if (error) one("#error").scrollIntoView({ block: "nearest" });
}

function show(step) {
  for (const section of all(".step")) section.hidden = section.id !== step;
  for (const item of step === "working" ? [] : all("[data-step]")) {
    item.setAttribute("aria-current", item.dataset.step === step ? "step" : "false");
  }
}

function showProgress(activity, share) {
  show("working");
  one("#activity").textContent = `${activity}…`;
  if (share) one("progress").value = share;
  else one("progress").removeAttribute("value");
}

/** If it fails, say why and go back to that step. */
const attempt = (work, step) => async (event) => {
  event?.preventDefault();
  complain(null);
  try {
    await work();
  } catch (error) {
    if (step) show(step);
    complain(error);
  }
};

async function follow() {
  for (;;) {
    const status = await ask("GET", `batches/${batch}`);
    if (status.stage === "failed") throw new Error(status.error);
    if (status.stage !== "working") return status;
    showProgress(status.activity, status.share);
    await new Promise((resolve) => setTimeout(resolve, 150));
  }
}

async function forget() {
  if (batch) await ask("DELETE", `batches/${batch}`).catch(() => {});
  history.replaceState(null, "", location.pathname + location.search);
  batch = "";
}

async function upload() {
  const files = Object.entries(chosen).flatMap(([role, some]) => named(some).map((file) => ({ role, ...file })));
  const large = files.find(({ file }) => file.size > Number(words.maxBytes));
  if (large) throw new Error(words.tooLarge.replace("#", () => large.name));
  await forget();
  const { id } = await ask("POST", "batches");
  history.replaceState(null, "", `#${(batch = id)}`);
  try {
    let sent = 0;
    for (const parcel of parcels(files)) {
      showProgress(words.uploading, sent / files.length);
      const form = new FormData();
      for (const { file, name } of parcel) {
        form.append("files", file, "file");
        form.append("names", name);
      }
      await ask("PUT", `batches/${id}/${parcel[0].role}`, form);
      sent += parcel.length;
    }
  } catch (error) {
    await forget();
    throw error;
  }
}

/** A request for each file would take longer than the check. */
function* parcels(files) {
  let [parcel, size] = [[], 0];
  for (const next of files) {
    const isFull = parcel.length === PARCEL_FILES || size + next.file.size > PARCEL_BYTES;
    if (parcel.length && (isFull || next.role !== parcel[0].role)) {
      yield parcel;
      [parcel, size] = [[], 0];
    }
    parcel.push(next);
    size += next.file.size;
  }
  yield parcel;
}

/** One box names the student. Each of several files has a box of its own, to take it out. */
function rowOf({ author, name, files }) {
  const box = (label, id) => Object.assign(make("input"), { type: "text", name: id, value: author, ariaLabel: label });
  if (files.length === 1) return make("tr", "", make("td", "", box(files[0], files[0])), make("td", "", files[0]));
  const [whole, boxes] = [box(author, ""), files.map((id) => box(id, id))];
  whole.oninput = () => boxes.forEach((one) => (one.value = whole.value));
  const summary = make("summary", "", [name, files.map((id) => id.split("/").pop()).join(", ")].filter(Boolean).join(" — "));
  const each = files.map((id, at) => make("label", "small", id, boxes[at]));
  return make("tr", "", make("td", "", whole), make("td", "", make("details", "", summary, ...each)));
}

function showStatus({ stage, authors, skipped, side_files }) {
  if (stage === "uploading") return show("files");
  one("#authors tbody").replaceChildren(...authors.map(rowOf));
  one("#side-files").textContent = side_files;
  one("#skipped").hidden = !skipped.length;
  one("#skipped ul").replaceChildren(...skipped.map(({ id, reason }) => make("li", "", make("b", "", id), ` — ${reason}`)));
  one("#open").href = `batches/${batch}/report/index.html`;
  one("#download").href = `batches/${batch}/report.zip`;
  one("#filed").textContent = "";
  show(stage === "done" ? "report" : "authors");
}

one("#read").onclick = attempt(async () => {
  showProgress(words.uploading, 0);
  await upload();
  const [code, library] = [one("#code").checked, Boolean(one("#against")?.checked)];
  await ask("POST", `batches/${batch}/read`, { code, library, addresses: one("#addresses").value });
  showStatus(await follow());
}, "files");

one("#check").onclick = attempt(async () => {
  const authors = Object.fromEntries(all("#authors input").filter(({ name }) => name).map(({ name, value }) => [name, value]));
  await ask("POST", `batches/${batch}/check`, authors);
  showStatus(await follow());
}, "authors");

one("#back").onclick = () => show("authors");
for (const button of all(".again")) {
  button.onclick = attempt(async () => {
    await forget();
    for (const zone of all(".zone")) choose(zone, null);
    one("#addresses").value = "";
    show("files");
  });
}

one("#file")?.addEventListener("click", attempt(async () => {
  one("#filed").textContent = "…";
  const { message, size } = await ask("POST", `batches/${batch}/file`);
  one("#filed").textContent = message;
  for (const figure of all(".size")) figure.textContent = size.toLocaleString("en");
}));

one("#search")?.addEventListener("submit", attempt(async () => {
  const { hits } = await ask("POST", "search", { text: one("#search textarea").value });
  const rows = hits.map(({ id, similarity, paragraph, held, holds }) => {
    const excerpt = make("p", "quiet small", [...(paragraph?.text ?? "")].slice(0, 300).join(""));
    return make("tr", "", make("td", "", make("b", "", id), " ", holds ? make("span", "holds small", words.holds.replace("#", `${Math.round(100 * held)}%`)) : "", excerpt), make("td", "figure", similarity.toFixed(3)));
  });
  one("#hits tbody").replaceChildren(...rows);
  one("#nothing").hidden = hits.length > 0;
}));

show("files");
if (batch) attempt(async () => showStatus(await follow()), "files")();
