// Search, the light and dark switch, and tracing in graphs. Every page reads well without it.
"use strict";

function setUpTheme() {
  const root = document.documentElement;
  const button = document.querySelector("button.theme");
  const remember = (act) => {
    try {
      act(localStorage);
    } catch {
      // Some browsers give a local file no storage.
    }
  };
  remember((storage) => (root.style.colorScheme = storage.getItem("bowsim-theme") ?? ""));
  button.hidden = false;
  button.addEventListener("click", () => {
    const chosen = root.style.colorScheme;
    const dark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.style.colorScheme = dark ? "light" : "dark";
    remember((storage) => storage.setItem("bowsim-theme", root.style.colorScheme));
  });
}

function setUpSearch() {
  const input = document.querySelector("input[name=q]");
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== input) {
      event.preventDefault();
      input.focus();
    }
  });
  const rows = [...document.querySelectorAll("tr[data-words]")];
  if (rows.length === 0) return;
  const plain = (text) => text.normalize("NFKC").toLowerCase();
  const texts = rows.map((row) => `${plain(row.dataset.words).replace(/[\s,;:]+/g, " ")} `);
  const filter = () => {
    // A number belongs to the word before it, so that "lemma 2" finds neither Lemma 26 nor 2^p.
    const terms = plain(input.value).match(/\S+ \d+(?!\S)|\S+/g) ?? [];
    const wanted = terms.map((term) => (term.includes(" ") ? `${term} ` : term.replace(/[,;:]$/, "")));
    const holds = (text, term) => text.includes(term) || text.includes(term.replace(/ $/, "."));
    rows.forEach((row, k) => (row.hidden = !wanted.every((term) => holds(texts[k], term))));
    const count = rows.filter((row) => !row.hidden).length;
    document.querySelector(".overview").hidden = terms.length > 0;
    document.querySelector(".found").textContent = terms.length ? `${count} of ${rows.length}` : "";
  };
  input.value = new URLSearchParams(location.search).get("q") ?? "";
  input.addEventListener("input", filter);
  input.form.addEventListener("submit", (event) => event.preventDefault());
  filter();
}

function setUpGraph(graph) {
  const edges = [...graph.querySelectorAll(".edge")];
  const trace = (event) => {
    const start = event.target.closest(".node")?.dataset.node;
    const lit = new Set();
    for (const [near, far] of start ? [["from", "to"], ["to", "from"]] : []) {
      const reached = new Set([start]);
      for (const node of reached) {
        lit.add(node);
        for (const edge of edges.filter((each) => each.dataset[near] === node)) {
          lit.add(edge);
          reached.add(edge.dataset[far]);
        }
      }
    }
    for (const part of graph.querySelectorAll(".edge, .node")) {
      part.classList.toggle("faded", lit.size > 0 && !lit.has(part.dataset.node ?? part));
    }
  };
  // A focus listener on the SVG itself would make it a tab stop.
  for (const type of ["pointerover", "pointerleave", "focusin"]) {
    graph.parentElement.addEventListener(type, trace);
  }
}

setUpTheme();
setUpSearch();
document.querySelectorAll("svg.graph").forEach(setUpGraph);
