// Keys, and pages that change in place. Every link and form works without this.

const PULSE_MS = 1000;
const TOAST_MS = 10000;
// What a Chinese keyboard, or a key without Shift, gives for ours.
const SAME_KEY = { "！": "!", "？": "?", "＋": "+", "=": "+", "－": "-", "、": "/", Escape: "u" };

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const stops = () => $$(".open, .choice a").filter((stop) => !stop.closest("details:not([open])"));
const currentItem = () => $("[data-reading]") ?? document.activeElement.closest("[data-item]");
const contentOf = (page) => $("#side", page).innerHTML + $("main", page).innerHTML;
const lastList = () => JSON.parse(sessionStorage.list ?? "null");

// One thing at a time, so that a quick second key meets the page that the first has left.
let queue = Promise.resolve();
const inTurn = (job) => (queue = queue.then(job).catch(() => say(document.body.dataset.stopped, true)));
let shown = contentOf(document);
let toastTimer;
let isStopped = false;

function say(text, stopped = false) {
  const toast = Object.assign(document.createElement("div"), { className: "toast" });
  toast.append(Object.assign(document.createElement("p"), { textContent: text }));
  toast.toggleAttribute("data-stays", (isStopped = stopped));
  showToast(toast);
}

function showToast(toast) {
  if (toast?.textContent === $(".toast")?.textContent && toast?.dataset.done === $(".toast")?.dataset.done) return;
  $("#toast").replaceChildren(...(toast ? [toast] : []));
  clearTimeout(toastTimer);
  if (toast && !toast.hasAttribute("data-stays")) toastTimer = setTimeout(() => toast.remove(), TOAST_MS);
}

// Keeps the user's place: what is open, unticked and in focus.
function swap(page, advances) {
  const [old, fresh] = [$("main"), $("main", page)];
  const focused = document.activeElement;
  shown = contentOf(page);
  const item = focused.closest("[data-item]");
  const place = $$("[data-item]").indexOf(item);
  const following = $$("[data-item]")[place + 1]?.dataset.item;
  const twin = (element, within) => within && $$(element.tagName, within).find((e) => e.isEqualNode(element));
  const itemNamed = (name) => $(`[data-item="${name}"]`, fresh);
  for (const box of $$("input[type=checkbox]:not(:checked)", old)) {
    $(`input[value="${box.value}"]`, fresh)?.removeAttribute("checked");
  }
  for (const open of $$("details[open]", old)) {
    twin($("summary", open), fresh)?.parentElement.setAttribute("open", "");
  }
  const hadFocus = old.contains(focused);
  const side = $("#side").contains(focused) && focused.getAttribute("href");
  old.replaceWith(fresh);
  $("#side").replaceWith($("#side", page));
  document.title = page.title;
  if (side) $(`#side a[href="${side}"]`)?.focus();
  if (!hadFocus) return;
  const same = itemNamed(item?.dataset.item);
  const items = $$("[data-item]");
  const next = item && (itemNamed(following) ?? same ?? items[Math.min(place, items.length - 1)]);
  const target = advances && !$("[data-reading]") ? next : item ? same : fresh;
  const stop = target && (twin(focused, target) ?? $(".open, .choice a", target) ?? $("a, button", target));
  (stop ?? fresh).focus({ preventScroll: !advances });
}

async function fetchPage(url, options) {
  const response = await fetch(url, options);
  if (response.status === 403) throw new Error("another run has the port");
  return [new DOMParser().parseFromString(await response.text(), "text/html"), response.ok];
}

async function submit(form, button) {
  const body = new URLSearchParams(new FormData(form, button));
  const [page, isDone] = await fetchPage(form.getAttribute("action"), { method: "POST", body });
  if (!isDone) return say($("[data-problem]", page)?.textContent ?? page.body.textContent);
  const isUndo = form.getAttribute("action").endsWith("/undo");
  swap(page, !isUndo);
  $("#toast").replaceChildren();
  showToast($(".toast", page));
  if (isUndo) $(`[data-item="${$(".toast")?.dataset.about}"] .open`)?.focus();
}

async function pulse() {
  const version = await (await fetch(`${document.body.dataset.root}/version`)).text();
  if (!/^\d+$/.test(version)) throw new Error("another run has the port");
  if (isStopped) showToast(null);
  isStopped = false;
  if (version === $("main").dataset.version || !$("main[data-live]") || !getSelection().isCollapsed) return;
  const url = new URL(location.href);
  const done = $(".toast")?.dataset.done;
  done ? url.searchParams.set("done", done) : url.searchParams.delete("done");
  const [page] = await fetchPage(url);
  if (!$("main", page)) return;
  if (contentOf(page) === shown) $("main").dataset.version = $("main", page).dataset.version;
  else swap(page, false);
  if (done && $(".toast")) showToast($(".toast", page));
}

function step(by) {
  if ($("[data-reading]")) {
    const links = lastList()?.links ?? [];
    const place = links.indexOf(location.pathname);
    if (place >= 0 && links[place + by]) location.replace(links[place + by]);
    return;
  }
  const all = stops();
  const place = all.findIndex((stop) => stop.parentElement.contains(document.activeElement));
  const inItem = all.find((stop) => currentItem()?.contains(stop));
  (place < 0 ? (inItem ?? all[0]) : all[place + by])?.focus();
}

function press(key) {
  if (key === "j" || key === "k") return step(key === "j" ? 1 : -1);
  if (key === "x") return $("input", document.activeElement.closest(".choice") ?? $("head"))?.click();
  const usable = $$("[data-keys]").filter((c) => [null, currentItem()].includes(c.closest("[data-item]")));
  const control = usable.find((control) => control.dataset.keys.split(" ").includes(key));
  return control?.form ? submit(control.form, control) : control?.click();
}

addEventListener("keydown", (event) => {
  const key = SAME_KEY[event.key] ?? event.key;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("dialog[open]")) return;
  if (event.target.matches("input[type=search]")) {
    if (event.key === "Escape") event.target.blur();
  } else if (key === "/") {
    event.preventDefault();
    $("input[type=search]").select();
    $("input[type=search]").focus();
  } else if (key.length === 1 && (!event.repeat || "jk".includes(key))) {
    inTurn(() => press(key));
  }
});

addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (form.method !== "post" || form.matches(".language")) return;
  event.preventDefault();
  if (form.dataset.sent) return;  // a double click
  form.dataset.sent = true;
  inTurn(() => submit(form, submitter).finally(() => delete form.dataset.sent));
});

addEventListener("click", (event) => {
  const clicked = (selector) => event.target.closest(selector);
  if (clicked("[data-help]")) $("#help").showModal();
  if (clicked("[data-dismiss]")) {
    event.preventDefault();
    showToast(null);
  }
  if (clicked(".open, .choice a")) {
    sessionStorage.list = JSON.stringify({ url: location.href, links: stops().map((stop) => stop.pathname) });
  }
  if (clicked("[data-list]") && lastList()) clicked("[data-list]").href = lastList().url;
});

// Back in a list, the message that was read is the current one.
if ($("[data-reading]")) sessionStorage.read = location.pathname;
else if (lastList()?.url === location.href) stops().find((stop) => stop.pathname === sessionStorage.read)?.focus();
if (!$("[data-reading]")) sessionStorage.removeItem("read");

while (true) {
  await new Promise((resume) => setTimeout(resume, PULSE_MS));
  if (!document.hidden) await inTurn(pulse);
}
