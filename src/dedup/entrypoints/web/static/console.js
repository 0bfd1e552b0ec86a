// Conveniences. Every page also works without this file.
"use strict";

// Set once a form is on its way, so that a second press cannot decide the case again.
let leaving = false;
addEventListener("pageshow", () => { leaving = false; });

addEventListener("submit", (event) => {
  if (leaving) event.preventDefault();
  else leaving = event.target.method === "post" && !("download" in event.target.dataset);
});

addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  for (const question of document.querySelectorAll("details.ask")) question.open = false;
});

addEventListener("click", (event) => {
  for (const question of document.querySelectorAll("details.ask[open]")) {
    question.open = question.contains(event.target);
  }
});

for (const button of document.querySelectorAll("[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}

// Comparing takes one record or two.
const chosen = document.getElementById("chosen");
if (chosen) {
  const update = () => {
    const count = new FormData(chosen).getAll("link").length;
    chosen.querySelector("button").disabled = count < 1 || count > 2;
  };
  addEventListener("change", update);
  addEventListener("pageshow", update);
}

// A page that answers a form would make Back ask to send it again.
if (document.body.dataset.address) history.replaceState(null, "", document.body.dataset.address);

// A note outlasts the way to Sort, or through the sign-in, until a decision is saved.
if (["saved", "decided"].includes(new URLSearchParams(location.search).get("notice"))) {
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") sessionStorage.clear();
}
for (const form of document.querySelectorAll("form[data-about]")) {
  const about = JSON.parse(form.dataset.about);
  const draft = JSON.parse(sessionStorage.getItem("note"));
  const field = form.elements.note;
  if (!field.value && draft?.about.some((link) => about.includes(link))) field.value = draft.text;
  field.addEventListener("input", () => {
    sessionStorage.setItem("note", JSON.stringify({ about, text: field.value }));
  });
}
document.querySelector("form[action='/sign-out']")?.addEventListener("submit", () => sessionStorage.clear());
