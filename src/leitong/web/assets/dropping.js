
/** The files of each zone, each with its path. */
const chosen = { papers: [], template: [], earlier: [] };

async function filesOf(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ file, name: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return found.flat();
    found.push(...(await Promise.all(entries.map(filesOf))));
  }
}

function choose(zone, more) {
  const files = (chosen[zone.dataset.role] = more ? chosen[zone.dataset.role].concat(more) : []);
  const names = [...new Set(files.map(({ name }) => name.split("/")[0]))];
  one(".chosen", zone).hidden = !files.length;
  one(".chosen b", zone).textContent = document.body.dataset.files.replace("#", files.length);
  one(".chosen span", zone).textContent = names.slice(0, 3).join(", ") + (names[3] ? ", …" : "");
  one("#read").disabled = !chosen.papers.length;
}

/** As on the command line, a lone folder's own name is no part of its files' ids. */
function named(files) {
  const top = `${files[0]?.name.split("/")[0]}/`;
  const skip = files.every(({ name }) => name.startsWith(top)) ? top.length : 0;
  return files.map(({ file, name }) => ({ file, name: name.slice(skip) }));
}

for (const zone of all(".zone")) {
  for (const input of all("input", zone)) {
    input.onchange = () => {
      choose(zone, [...input.files].map((file) => ({ file, name: file.webkitRelativePath || file.name })));
      input.value = "";
    };
  }
  one(".clear", zone).onclick = () => choose(zone, null);
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
}

// Anywhere on the page, since a browser would otherwise leave it to show the file.
addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  if (!items.length) return;
  event.preventDefault();
  const zone = event.target.closest(".zone") ?? one(".zone");
  zone.classList.remove("over");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesOf(entry) : [{ file, name: file.name }];
  });
  Promise.all(found).then((files) => choose(zone, files.flat()), complain);
});
