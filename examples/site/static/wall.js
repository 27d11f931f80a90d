// Keeps the wall live. Everything else on the site works without JavaScript.
const posts = document.getElementById("posts");
const live = document.getElementById("live");
const localTime = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" });
let stream;

// The server renders and escapes the posts.
function add(event) {
  posts.insertAdjacentHTML("afterbegin", JSON.parse(event.data));
  while (posts.children.length > Number(posts.dataset.size)) posts.lastElementChild.remove();
  for (const time of posts.querySelectorAll("time")) time.textContent = localTime.format(new Date(time.dateTime));
}

// A browser allows six connections to a site, so a hidden tab gives its own up.
function connect() {
  stream?.close();
  live.hidden = true;
  if (document.hidden) return;
  stream = new EventSource("/wall/events");
  stream.addEventListener("wall", (event) => {
    posts.replaceChildren();
    add(event);
    live.hidden = false;
  });
  stream.addEventListener("post", (event) => {
    add(event);
    posts.firstElementChild.classList.add("new");
  });
  stream.addEventListener("error", () => (live.hidden = true));
}

if (posts) {
  document.addEventListener("visibilitychange", connect);
  connect();
}
