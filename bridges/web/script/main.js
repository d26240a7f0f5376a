// The frame around the views, and which of them the URL asks for.

import { showAgent } from "./agent.js";
import { showAudit } from "./audit.js";
import { showCouncil } from "./council.js";
import { h, morph } from "./dom.js";
import { showFleet } from "./fleet.js";
import { keepLive, Refused } from "./live.js";
import { showOverview } from "./overview.js";
import { badge, code, embeddedReport, heading, link, notice } from "./parts.js";
import { reportScene } from "./report.js";
import { currentRoute, hrefOf } from "./routes.js";
import { showRun } from "./run.js";
import { showSearch } from "./search.js";

const views = new Map(
  Object.entries({
    overview: showOverview,
    fleet: showFleet,
    run: showRun,
    agent: showAgent,
    council: showCouncil,
    audit: showAudit,
    search: showSearch,
  }),
);

const stage = h("main");
const menu = h("nav");
const connection = h("div", { role: "status" });
const searchBox = /** @type {HTMLInputElement} */ (
  h("input", { type: "search", placeholder: "Search  ( / )", "aria-label": "Search" })
);

/** @param {Child} content */
const tell = (content) => morph(connection, h("div", { role: "status" }, content));

/** @param {Scene} scene */
function present({ title, content }) {
  document.title = `${title} · meshledger`;
  morph(stage, h("main", {}, content));
}

/**
 * @param {string} title
 * @param {string} fault
 * @param {Child[]} advice
 * @returns {Scene}
 */
const apology = (title, fault, ...advice) => ({
  title,
  content: [heading(null, title, null), notice(fault, advice)],
});

/** @param {unknown} failure */
function complain(failure) {
  const back = link(hrefOf("overview"), "Go to the overview");
  if (!(failure instanceof Refused)) {
    tell(badge("lost", "reconnecting"));
    const advice = ["Is ", code("meshledger serve"), " running? This page keeps trying."];
    // What was last drawn is more use than an apology.
    if (!stage.hasChildNodes()) present(apology("No connection", String(failure), advice));
  } else if (failure.status === 401) {
    tell(badge("lost", "signed out"));
    const advice = ["Open the link that ", code("meshledger serve"), " printed when it started."];
    present(apology("Sign in", "This browser has no valid ticket for this ledger", advice));
  } else {
    tell(badge("running", "live"));
    const title = failure.status === 404 ? "Not found" : "This cannot be shown";
    present(
      apology(
        title,
        failure.message.replace(/^./, (first) => first.toUpperCase()),
        back,
      ),
    );
  }
}

/** @param {Route} route */
function drawMenu({ view, params }) {
  const items = ["Overview", "Audit"].map((label) => {
    const to = label.toLowerCase();
    return h("a", { href: hrefOf(to), "aria-current": to === view && "page" }, label);
  });
  morph(menu, h("nav", { "aria-label": "Views" }, items));
  searchBox.value = view === "search" ? (params.q ?? "") : "";
}

/** @type {{route?: Route, leave?: AbortController}} */
let visit = {};

function navigate() {
  const [before, route] = [visit.route, currentRoute()];
  visit.leave?.abort();
  const leave = new AbortController();
  visit = { route, leave };
  drawMenu(route);

  const isElsewhere = before?.view !== route.view || before.id !== route.id;
  const opensPanel = ["message", "task"].some(
    (name) => route.params[name] && route.params[name] !== before?.params[name],
  );
  if (isElsewhere) stage.replaceChildren();
  let target = opensPanel ? ".panel" : before && isElsewhere && "h1";
  /** @param {Scene} scene */
  const draw = (scene) => {
    tell(badge("running", "live"));
    present(scene);
    if (target) /** @type {HTMLElement | null} */ (stage.querySelector(target))?.focus();
    target = false;
  };
  const show = views.get(route.view);
  if (show) keepLive((ask, isFirst) => show(route, ask, isFirst), draw, complain, leave.signal);
  else complain(new Refused(404, "there is no such view"));
}

/** @param {KeyboardEvent} press */
function obey(press) {
  if (press.target === searchBox) {
    if (press.key === "Enter") location.hash = hrefOf("search", "", { q: searchBox.value });
  } else if (press.key === "/") {
    press.preventDefault();
    searchBox.focus();
  } else if (press.key === "Escape") {
    /** @type {HTMLElement | null} */ (stage.querySelector(".close"))?.click();
  }
}

if (embeddedReport) {
  document.body.className = "report";
  document.body.replaceChildren(stage);
  present(reportScene(embeddedReport));
} else {
  const brand = h("a", { class: "brand", href: hrefOf("overview") }, "meshledger");
  document.body.replaceChildren(
    h("header", { class: "top" }, brand, menu, searchBox, connection),
    stage,
  );
  addEventListener("hashchange", navigate);
  addEventListener("keydown", obey);
  navigate();
}
