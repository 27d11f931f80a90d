// Keeps the wall live. Everything else on the site works without JavaScript.
const posts = document.getElementById("posts");
const live = document.getElementById("live");
const here = document.getElementById("viewers");
const localTime = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" });
const names = new Map(); // by user
const namesShown = 12;
let unlisted = false; // there are viewers beyond those in names
let stream;

// Users' text only ever goes in textContent.
function element(tag, textContent, more) {
  return Object.assign(document.createElement(tag), { textContent, dir: "auto" }, more);
}

function remove(post) {
  document.getElementById(`post-${post.id}`)?.remove();
}

// The newest post is first. Ids can be too large for a Number.
function show(post, className = "") {
  const item = element("li", "", { id: `post-${post.id}`, dir: "ltr", className });
  const time = element("time", localTime.format(new Date(post.created)), { dateTime: post.created });
  item.append(element("b", post.author), " ", time, element("p", post.body));
  remove(post);
  const older = [...posts.children].find((other) => BigInt(other.id.replace("post-", "")) < BigInt(post.id));
  posts.insertBefore(item, older ?? null);
  while (posts.children.length > Number(posts.dataset.size)) posts.lastElementChild.remove();
}

function showViewers() {
  const shown = [...names.values()].sort().slice(0, namesShown).map((name) => element("bdi", name));
  here.replaceChildren("Here now:", ...shown, unlisted || names.size > namesShown ? " and others" : "");
  here.hidden = names.size === 0;
}

const addViewer = (viewer) => names.set(viewer.user, viewer.profile.name);

const handlers = {
  reset(wall) {
    posts.replaceChildren();
    for (const post of wall.posts) show(post);
  },
  posted: (post) => show(post, "new"),
  edited: show,
  "moved-in": show,
  deleted: remove,
  "moved-out": remove,
  "viewers-reset"(list) {
    names.clear();
    list.viewers.forEach(addViewer);
    unlisted = list.more;
    showViewers();
    live.hidden = false;
  },
  joined(viewer) {
    addViewer(viewer);
    showViewers();
  },
  left(viewer) {
    names.delete(viewer.user);
    showViewers();
  },
};

// A browser allows six connections to a site, so a hidden tab gives its own up.
function connect() {
  stream?.close();
  live.hidden = true;
  if (document.hidden) return;
  stream = new EventSource("/wall/events");
  for (const [kind, handle] of Object.entries(handlers)) {
    stream.addEventListener(kind, (event) => handle(JSON.parse(event.data)));
  }
  stream.addEventListener("error", () => (live.hidden = here.hidden = true));
}

if (posts) {
  document.addEventListener("visibilitychange", connect);
  connect();
}
