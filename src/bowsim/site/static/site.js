// Search, the light and dark switch, signs of scrolling, and graphs. Every page reads well without it.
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

function setUpMenu() {
  const nav = document.querySelector("nav");
  nav.addEventListener("click", (event) => event.target.closest("a") && nav.togglePopover(false));
}

const plain = (text = "") => text.normalize("NFKC").toLowerCase();
const spaced = (text) => ` ${plain(text).replace(/[\s,;:]+/g, " ")} `;
const STATUS = /(?<!\S)(not proved|partly proved|not checked|tested only|proved|refuted|open)(?!\S)/;

function hasStatus(row, status) {
  if (status !== "not proved") return !status || row.status === status;
  return row.isGoal && row.status !== "proved";
}

// How well a row answers a query: the less the better, and Infinity if it does not.
function rank(row, query) {
  const name = query.replaceAll(" ", "_");
  if (row.name === name) return 0;
  if (row.names.some((each) => `.${each}`.endsWith(`.${name}`))) return 1;
  const status = query.match(STATUS)?.[1];
  if (!hasStatus(row, status)) return Infinity;
  // A number belongs to the word before it, so that "lemma 2" finds neither Lemma 26 nor 2^p.
  const terms = query.replace(STATUS, "").match(/\S+ \d+(?!\S)|\S+/g) ?? [];
  const holds = (text, term) =>
    term.includes(" ")
      ? text.includes(`${term} `) || text.includes(`${term}.`)
      : text.includes(term.replace(/[,;:]$/, ""));
  const place = row.texts.findIndex((text) => terms.every((term) => holds(text, term)));
  return place < 0 ? Infinity : 2 + place + (row.status ? 0 : row.texts.length);
}

function searchable(element) {
  const { names, status, source, words, code } = element.dataset;
  let text = "";
  return {
    element,
    status,
    name: plain(element.cells[0].textContent),
    names: plain(names).split(" "),
    texts: [source, element.cells[0].textContent, names, words, code].map((more) => (text += spaced(more))),
    isGoal: "goal" in element.dataset,
    isExtra: "extra" in element.dataset,
  };
}

function setUpSearch() {
  const input = document.querySelector("input[name=q]");
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && !event.target.matches("input")) {
      event.preventDefault();
      input.focus();
    }
  });
  const select = document.querySelector("select[name=status]");
  if (!select) return;
  const body = document.querySelector(".index tbody");
  const rows = [...body.rows].map(searchable);
  const show = () => {
    const query = plain(input.value).trim().replace(/\s+/g, " ");
    for (const row of rows) {
      const found = query ? rank(row, query) : row.isExtra && !select.value ? Infinity : 0;
      row.rank = hasStatus(row, select.value) ? found : Infinity;
      row.element.hidden = row.rank === Infinity;
    }
    const shown = rows.filter((row) => row.rank < Infinity).sort((a, b) => a.rank - b.rank);
    body.prepend(...shown.map((row) => row.element));
    document.querySelector(".overview").hidden = query !== "";
    document.querySelector(".found").textContent = query || select.value ? `${shown.length} found` : "";
  };
  // The address holds the query, so that Back, reload and a bookmark all keep it.
  const restore = () => {
    const given = new URLSearchParams(location.search);
    input.value = given.get("q") ?? "";
    select.value = given.get("status") ?? "";
    select.selectedIndex = Math.max(select.selectedIndex, 0);
    show();
  };
  const change = () => {
    const address = new URL(location);
    const given = [input, select].filter((field) => field.value);
    address.search = new URLSearchParams(given.map((field) => [field.name, field.value]));
    show();
    history.replaceState(null, "", address);
  };
  for (const field of [input, select]) field.addEventListener("input", change);
  input.form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("pageshow", restore);
  select.parentElement.hidden = false;
  restore();
}

function setUpScrolling() {
  const mark = (scroller) => {
    const left = scroller.scrollLeft;
    const right = scroller.scrollWidth - scroller.clientWidth - left;
    return () => {
      scroller.parentElement.classList.toggle("more-left", left > 1);
      scroller.parentElement.classList.toggle("more-right", right > 1);
      if (left + right > 1 && !scroller.matches(".frame")) scroller.tabIndex = 0;
      else scroller.removeAttribute("tabindex");
    };
  };
  // All are measured before any is changed, or the page would be laid out once for each.
  const markAll = (scrollers) => scrollers.map(mark).forEach((change) => change());
  const scrollers = [...document.querySelectorAll(".scrolls > *")];
  const observer = new ResizeObserver((changes) => markAll(changes.map((change) => change.target)));
  for (const scroller of scrollers) {
    observer.observe(scroller);
    scroller.addEventListener("scroll", () => markAll([scroller]));
  }
  document.fonts.addEventListener("loadingdone", () => markAll(scrollers));
}

function setUpGraph(graph) {
  const edges = [...graph.querySelectorAll(".edge")];
  const nodes = [...graph.querySelectorAll(".node")];
  const leaving = (node, side) => edges.filter((edge) => nodes[edge.dataset[side]] === node);
  const trace = (start) => {
    const lit = new Set();
    for (const [near, far] of nodes.includes(start) ? [["from", "to"], ["to", "from"]] : []) {
      const reached = new Set([start]);
      for (const node of reached) {
        lit.add(node);
        for (const edge of leaving(node, near)) {
          lit.add(edge);
          reached.add(nodes[edge.dataset[far]]);
        }
      }
    }
    for (const part of [...edges, ...nodes]) part.classList.toggle("faded", lit.size > 0 && !lit.has(part));
  };
  // A graph is one tab stop, and the arrow keys move within it.
  const stopAt = (stop) => nodes.forEach((node) => (node.tabIndex = node === stop ? 0 : -1));
  const next = (node, key) => ({
    ArrowLeft: nodes[leaving(node, "to")[0]?.dataset.from] ?? node,
    ArrowRight: nodes[leaving(node, "from")[0]?.dataset.to] ?? node,
    ArrowUp: nodes.at(nodes.indexOf(node) - 1),
    ArrowDown: nodes[(nodes.indexOf(node) + 1) % nodes.length],
    Home: nodes[0],
    End: nodes.at(-1),
  })[key];
  // A focus listener on the SVG itself would make it a tab stop.
  const on = (type, listener) => graph.parentElement.addEventListener(type, listener);
  on("pointerover", (event) => trace(event.target.closest(".node") ?? document.activeElement));
  on("pointerleave", () => trace(document.activeElement));
  on("focusout", () => trace(null));
  on("focusin", (event) => {
    trace(event.target);
    if (nodes.includes(event.target)) stopAt(event.target);
  });
  on("keydown", (event) => {
    const node = nodes.includes(event.target) && !event.altKey && !event.metaKey && next(event.target, event.key);
    if (!node) return;
    event.preventDefault();
    node.focus();
  });
  stopAt(nodes[0]);
}

function setUpFinder() {
  const form = document.querySelector(".finder");
  if (!form) return;
  const boxes = [...document.querySelectorAll(".node[id]")];
  const input = form.querySelector("input");
  const go = (box) => {
    box?.focus({ preventScroll: true });
    box?.scrollIntoView({ block: "center", inline: "center" });
  };
  input.list.append(...[...new Set(boxes.map((box) => box.dataset.name))].sort().map((name) => new Option(name)));
  input.addEventListener("input", () => input.setCustomValidity(""));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const name = plain(input.value).trim();
    const named = (test) => boxes.find((box) => test(plain(box.dataset.name)));
    const box = named((each) => each === name) ?? named((each) => each.includes(name));
    input.setCustomValidity(box ? "" : "No box has this name.");
    if (input.reportValidity()) go(box);
  });
  const follow = () => go(boxes.find((box) => `#${box.id}` === location.hash));
  addEventListener("hashchange", follow);
  addEventListener("load", follow);
  form.hidden = false;
}

setUpTheme();
setUpMenu();
setUpSearch();
setUpScrolling();
document.querySelectorAll("svg.graph").forEach(setUpGraph);
setUpFinder();
