// The keys that stand for buttons. Every page also works without this file.
"use strict";

// A key acts only if no other follows this soon: else it was the first letter of a note.
const TYPING_MS = 600;
// A case that has just replaced another cannot be decided before anyone could have read it.
const READING_MS = 1000;

const verdicts = document.querySelector(".case .verdicts");
const note = verdicts?.elements.note;
// The key that is about to act: its letter, its control and its timer.
let armed = null;

function disarm() {
  const was = armed;
  clearTimeout(was?.timer);
  was?.control.classList.remove("armed");
  armed = null;
  return was;
}

function arm(letter, control) {
  // Judged now, since the button may be enabled by the time that the key would act.
  const act = control.disabled ? disarm : () => disarm().control.click();
  armed = { letter, control, act, timer: setTimeout(act, TYPING_MS) };
  control.classList.toggle("armed", !control.disabled);
}

function pressOnCase(event, control) {
  if (armed && event.key === "Enter") {
    event.preventDefault();
    armed.act();
  } else if (armed?.control === control) {
    // No word begins with one of these letters twice, so this is one press that bounced.
    event.preventDefault();
  } else if (event.key.length !== 1) {
    if (event.key !== "Shift" && event.key !== "AltGraph") disarm();
  } else if (control && !armed) {
    event.preventDefault();
    arm(event.key, control);
  } else if (armed || event.key !== " ") {
    // The browser then types this key into the note, after the one that was held back.
    note.value += disarm()?.letter ?? "";
    note.dispatchEvent(new Event("input"));
    note.focus();
    note.setSelectionRange(note.value.length, note.value.length);
  }
}

// With no note to take them, the letters of a word must do nothing.
let typedAt = -Infinity;

function pressElsewhere(event, control) {
  if (event.key.length !== 1 || armed?.control === control) return;
  disarm();
  if (control && event.timeStamp - typedAt > READING_MS) arm(event.key, control);
  typedAt = event.timeStamp;
}

addEventListener("keydown", (event) => {
  // Polish letters are typed with AltGr, which Windows reports as Ctrl and Alt, or with Option.
  const chord = event.ctrlKey || event.metaKey || (event.altKey && /^[ -~]$/.test(event.key));
  if ((chord && !event.getModifierState("AltGraph")) || event.repeat) return;
  if (event.key === "Escape" || (event.key === "Enter" && event.target === note)) {
    // The note is written; the keys decide again.
    event.preventDefault();
    disarm();
    if (verdicts) verdicts.focus({ preventScroll: true });
    else event.target.blur();
    return;
  }
  if (event.target.matches("input:not([type=checkbox], [type=radio]), select, textarea")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (control?.matches("input") && !armed) {
    event.preventDefault();
    control.select();
  } else if (note) pressOnCase(event, control);
  else pressElsewhere(event, control);
});

addEventListener("pointerdown", disarm);
addEventListener("pagehide", disarm);

// From here, one Tab reaches the note.
verdicts?.focus({ preventScroll: true });

if (verdicts && "unread" in verdicts.dataset) {
  const buttons = verdicts.querySelectorAll("[name=verdict]");
  for (const button of buttons) button.disabled = true;
  setTimeout(() => {
    for (const button of buttons) button.disabled = false;
  }, READING_MS);
}

// An outcome belongs to the choices that it was worked out for.
document.querySelector(".sorting")?.addEventListener("change", () => {
  document.getElementById("outcome")?.remove();
});
