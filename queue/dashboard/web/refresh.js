"use strict";
const live = document.getElementById("live");
const stale = document.getElementById("stale");
let updated = new Date();

// An action's notice is shown once, and is not part of a copied address.
history.replaceState(null, "", location.href.replace(/\bdid=[^&]*&|\bn=\d+&/g, ""));

// A control is known by where it leads, so that it never comes to mean another job.
function target(control) {
  return control.getAttribute("href") ?? control.form?.getAttribute("action");
}

function ancestry(node, main) {
  return node === main ? [] : [node, ...ancestry(node.parentNode, main)];
}

// update replaces everything but the focused control and its ancestors. It does
// nothing, and returns false, if the new page does not have that control.
function update(main, fresh) {
  const focused = document.activeElement;
  if (!main.contains(focused) || !target(focused)) {
    main.replaceChildren(...fresh.childNodes);
    return true;
  }
  const alike = root => [...root.querySelectorAll("a, button")].filter(control =>
    target(control) === target(focused) && ancestry(control, root).length === ancestry(focused, main).length);
  const twins = alike(fresh);
  const twin = twins[alike(main).indexOf(focused)] ?? twins[0];
  if (!twin) return false;

  const models = ancestry(twin, fresh);
  focused.replaceChildren(...twin.childNodes);
  ancestry(focused, main).forEach((kept, depth) => {
    const model = models[depth];
    const siblings = [...model.parentNode.childNodes];
    kept.className = model.className;
    while (kept.previousSibling) kept.previousSibling.remove();
    while (kept.nextSibling) kept.nextSibling.remove();
    kept.before(...siblings.slice(0, siblings.indexOf(model)));
    kept.after(...siblings.slice(siblings.indexOf(model) + 1));
  });
  return true;
}

// refresh returns the reason that the page is out of date, if it is.
async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(10000), redirect: "error" });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("main");
  if (!fresh || !page.getElementById("stale")) return `the server answers ${response.status}`;
  if (getSelection().type === "Range") return "text is selected";
  if (!update(document.querySelector("main"), fresh)) return "the focused item is gone";
  updated = new Date();
}

async function tick() {
  if (live.checked && !document.hidden) {
    const reason = await refresh().catch(() => "the server does not answer");
    const message = reason ? `Not updated since ${updated.toLocaleTimeString()}: ${reason}.` : "";
    if (stale.textContent !== message) stale.textContent = message;
  }
}

if (live) {
  live.parentNode.hidden = false;
  live.addEventListener("change", tick);
  document.addEventListener("visibilitychange", tick);
  const later = () => setTimeout(() => tick().then(later), 5000);
  later();
}
