// Results as one types, and keys. Every link and form works without this file.
"use strict";

const TYPING_PAUSE_MS = 120;
// Browsers allow no longer address.
const LONGEST_QUERY = 2_000_000;
const items = () => [...document.querySelectorAll("[data-item]")];

// Put the server's newer version of one part of the page in its place.
async function refill(id, address, signal) {
  const response = await fetch(address, { signal });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const part = page.getElementById(id);
  if (!part) throw new Error(`The server answered ${response.status}.`);
  document.getElementById(id).replaceChildren(...part.childNodes);
}

function searchAsOneTypes(form) {
  let timer, request;
  async function search() {
    request?.abort();
    request = new AbortController();
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    const fits = `${query}`.length < LONGEST_QUERY;
    form.q.setCustomValidity(fits ? "" : "That is too long. Pipe it to `metadocs search -`.");
    if (!form.q.reportValidity()) return;
    try {
      await refill("results", `?${query}&part=results`, request.signal);
      history.replaceState(null, "", `?${query}`);
      for (const tab of document.querySelectorAll("[data-carry-query] a")) {
        tab.search = new URLSearchParams({ q: form.q.value });
      }
    } catch (error) {
      // Loading the whole page shows what went wrong.
      if (error.name !== "AbortError") form.submit();
    }
  }
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE_MS);
  });
  form.q.setSelectionRange(form.q.value.length, form.q.value.length);
  form.q.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowDown") return;
    event.preventDefault();
    move(1);
  });
}

function guardUnsaved(form) {
  let unsaved = form.dataset.editor === "unsaved";
  form.addEventListener("input", () => (unsaved = true));
  // To leave for a server that is gone would lose the text, so it is asked first.
  let asking = false;
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    event.stopPropagation();
    if (asking) return;
    asking = true;
    const answer = await fetch(form.action, { method: "HEAD" }).catch(() => null);
    if (answer && answer.status !== 403) {
      unsaved = false;
      return form.submit();
    }
    asking = false;
    const warning = form.querySelector("[data-unreachable]");
    warning.hidden = false;
    warning.scrollIntoView({ block: "nearest" });
  });
  addEventListener("pageshow", () => (asking = false));
  form.querySelector("[data-discard]").addEventListener("click", () => (unsaved = false));
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  });
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
}

function move(by) {
  const all = items();
  const at = all.indexOf(document.activeElement.closest("[data-item]"));
  const next = all[Math.min(Math.max(at + by, 0), all.length - 1)];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
}

// A key of an item works only on the item that has the focus.
function controlFor(key) {
  const item = document.activeElement.closest("[data-item]");
  if (key === "Enter") return item === document.activeElement && item.querySelector("a");
  return [...document.querySelectorAll("[data-key]")].find(
    (one) => one.dataset.key === key && [null, item].includes(one.closest("[data-item]")),
  );
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input, textarea, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.key === "j" || event.key === "k") return move(event.key === "j" ? 1 : -1);
  const control = controlFor(event.key);
  // A key that is held down must not approve one item after another.
  if (!control || event.repeat) return;
  event.preventDefault();
  if (control.matches("input")) control.focus();
  else control.click();
}

// The second click of a double click, while the first is on its way. Once the next page is there,
// its style `settling` stops it.
function sendOnce() {
  let sent = false;
  addEventListener("pageshow", () => (sent = false));
  addEventListener("submit", (event) => {
    if (event.target.method !== "post") return;
    if (sent) event.preventDefault();
    sent = true;
    setTimeout(() => (sent = false), 5000);
  });
}

// A form in a list comes back to its place, which the next item has moved into. With the page
// scrolled as it was, that item's buttons are where the pointer is.
function keepOurPlace() {
  addEventListener("formdata", ({ formData }) => {
    const then = formData.get("then");
    if (then?.includes("#item-")) formData.set("then", `${then}-${Math.abs(Math.round(scrollY))}`);
  });
  const place = /^#item-(\d+)(?:-(\d+))?$/.exec(location.hash);
  const item = place
    ? (items()[place[1] - 1] ?? items().at(-1))
    : document.querySelector("[data-first]");
  item?.focus({ preventScroll: true });
  if (!item || !place?.[2]) return;
  scrollTo(0, place[2]);
  const { top } = item.getBoundingClientRect();
  if (top < 0 || top > innerHeight) item.scrollIntoView();
}

document.documentElement.classList.add("keys-work");
document.querySelectorAll("[data-live]").forEach(searchAsOneTypes);
document.querySelectorAll("[data-editor]").forEach(guardUnsaved);
document.querySelectorAll("[data-fill]").forEach((part) => {
  // Each has a link to a page that tells what went wrong.
  refill(part.id, part.dataset.fill).catch(() => {});
});
document.querySelector("[data-dismiss]")?.addEventListener("click", (event) => {
  event.preventDefault();
  event.target.closest(".toast").remove();
});
addEventListener("keydown", onKey);
sendOnce();
keepOurPlace();
