// Signing in, and showing the view that the address names. A view is a script and its markup.

import { $ } from "../widgets/dom.js";
import { get, persist } from "./api.js";
import { complain, handler, say } from "./notices.js";

const VIEWS = { jobs: "jobs", upload: "upload/upload", try: "try/try", desk: "desk/desk" };
const query = new URLSearchParams(location.search);

const markup = async (file) => (await fetch(`page/${file}.html`)).text();

/** The token's caps. Only a token that works is stored, so a mistyped one signs nobody out. */
async function signIn(token) {
  if (!/^[\w-]+$/.test(token)) throw new Error("The token is unknown or revoked");
  const caps = await persist(() => get("token", {}, { token }));
  // No token may find the drafts of another.
  for (const store of [localStorage, sessionStorage].filter((each) => each.token !== token)) {
    store.clear();
    store.token = token;
  }
  return caps;
}

async function askForToken(reason) {
  $("main").innerHTML = await markup("sign-in");
  if (reason) complain(reason);
  $("form").onsubmit = handler(async () => {
    // The whole link that the command prints will do as well as the token at its end.
    await signIn($("form").token.value.trim().replace(/^.*(token=|Bearer )/, ""));
    location.reload();
  });
}

async function start() {
  // A link has the token in its fragment, which no server or log sees.
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  history.replaceState(null, "", location.pathname + location.search);
  const name = query.get("view") ?? (query.has("job") ? "desk" : "jobs");
  const file = VIEWS[name] ?? VIEWS.jobs;
  const loading = Promise.all([import(`./${file}.js`), markup(file)]);
  let caps, refusal;
  for (const token of [linked, localStorage.token].filter(Boolean)) {
    caps ??= await signIn(token).catch((error) => void (refusal = error));
  }
  if (!caps) return askForToken(refusal);
  const [view, html] = await loading;
  $("main").innerHTML = html;
  $("nav").hidden = false;
  document.body.dataset.view = name;
  for (const link of $("nav").children) {
    if (link.pathname === location.pathname && link.search === (name === "jobs" ? "" : `?view=${name}`)) link.ariaCurrent = "page";
  }
  if (refusal) say("The link’s token was refused, so you are still signed in as before.", "error");
  // What someone waits for goes before ordinary jobs.
  await view.open(query, Math.min(10, caps.max_priority ?? 10)).catch(complain);
}

$("#sign-out").onclick = () => {
  localStorage.clear();
  sessionStorage.clear();
  location.replace("./");
};
// Whenever the token may have changed, start afresh, so that no token sees another's work.
addEventListener("hashchange", () => location.reload());
addEventListener("storage", ({ key }) => (key ?? "token") === "token" && location.reload());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("click", ({ target }) => target.closest("[data-close]")?.closest("dialog").close());
start();
