// Every page works as links and forms. This adds the 3D views, and lets a choice change one without a new page.

import { Viewer } from "./viewer.js";

const groups = {};
const viewers = [...document.querySelectorAll(".viewer")].map(
  (element) => new Viewer(element, element.dataset.group ? (groups[element.dataset.group] ??= []) : []),
);
viewers.forEach((viewer) => viewer.show(viewer.element.dataset.scene));

async function choose(address) {
  const response = await fetch(address);
  if (address !== location.href) return; // a later choice has overtaken it
  if (response.status !== 200) return location.reload();
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.querySelector("#caption").replaceWith(page.querySelector("#caption"));
  const marks = page.querySelectorAll(".choice");
  document.querySelectorAll(".choice").forEach((link, k) => (link.ariaCurrent = marks[k]?.ariaCurrent ?? null));
  const viewer = viewers.find((each) => each.element.closest(".stage"));
  viewer.show(page.querySelector(".stage .viewer").dataset.scene);
  viewer.element.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

document.addEventListener("click", (event) => {
  const row = event.target.closest("a") ? null : event.target.closest(".choices tr");
  const link = event.target.closest("a.choice") ?? row?.querySelector("a.choice");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  choose(location.href).catch(() => location.reload());
});

if (document.querySelector(".choice")) addEventListener("popstate", () => choose(location.href));

for (const matrix of document.querySelectorAll("[data-leaves]")) {
  const leaves = JSON.parse(matrix.dataset.leaves);
  const pairAt = (event) => {
    const { left, top, width } = matrix.getBoundingClientRect();
    const leaf = (offset) => leaves[Math.max(0, Math.min(Math.floor((offset / width) * leaves.length), leaves.length - 1))];
    return { a: leaf(event.clientY - top), b: leaf(event.clientX - left) };
  };
  matrix.addEventListener("pointermove", (event) => {
    const { a, b } = pairAt(event);
    matrix.querySelector("title").textContent = `Lay ${b} on ${a}`;
  });
  matrix.addEventListener("click", (event) => {
    location.assign(`${matrix.dataset.compare}?${new URLSearchParams(pairAt(event))}`);
  });
}

for (const box of document.querySelectorAll(".search textarea")) {
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    box.form.requestSubmit();
  });
}

for (const input of document.querySelectorAll("input[data-limit]")) {
  input.addEventListener("change", () => {
    const isLarge = input.files[0]?.size > Number(input.dataset.limit);
    input.setCustomValidity(isLarge ? "This file is too large. Gzip it, or run qsdb classify on it." : "");
  });
}
