// The frame around the views, and which of them the URL asks for.

import { showAgent } from "./agent.js";
import { showAudit } from "./audit.js";
import { showChange } from "./change.js";
import { showClaims } from "./claims.js";
import { showCost } from "./cost.js";
import { showCouncil } from "./council.js";
import { h, morph } from "./dom.js";
import { showFleet } from "./fleet.js";
import { showInvitation } from "./invitation.js";
import { showLetters } from "./letters.js";
import { Refused, Unanswered } from "./listener.js";
import { keepLive } from "./live.js";
import { showOverview } from "./overview.js";
import { badge, embeddedReport, heading, link, notice } from "./parts.js";
import { currentPlace, historyEntry, refocus, returnTo } from "./place.js";
import { reportScene } from "./report.js";
import { currentRoute, hrefOf } from "./routes.js";
import { showRun } from "./run.js";
import { showSearch } from "./search.js";
import { closeSheet, isSheetOpen } from "./sheet.js";
import { signIn, takeTicket } from "./ticket.js";
import { explanationOf, prose } from "./trouble.js";
import { showWhy } from "./why.js";

/** @typedef {import("./place.js").Place} Place */

const views = new Map(
  Object.entries({
    overview: showOverview,
    fleet: showFleet,
    run: showRun,
    agent: showAgent,
    council: showCouncil,
    change: showChange,
    claims: showClaims,
    letters: showLetters,
    audit: showAudit,
    why: showWhy,
    cost: showCost,
    search: showSearch,
    passkey: showInvitation,
  }),
);

const stage = h("main");
const menu = h("nav");
const connection = h("div", { role: "status" });
const banner = h("div", { role: "alert" });
const searchBox = /** @type {HTMLInputElement} */ (
  h("input", { type: "search", placeholder: "Search  ( / )", "aria-label": "Search" })
);

/**
 * Says how the connection stands. A `warning` goes above the view, which it casts doubt on.
 * @param {Child} state
 * @param {Child} [warning]
 */
function tell(state, warning) {
  morph(connection, h("div", { role: "status" }, state));
  morph(banner, h("div", { role: "alert" }, warning && h("p", { class: "banner" }, warning)));
}

/** @param {Scene} scene */
function present({ title, content }) {
  document.title = `${title} · meshledger`;
  const place = currentPlace();
  morph(stage, h("main", {}, content));
  refocus(place);
}

/** @param {Moment | undefined} moment None for a view that asked nothing. */
function noteAnswer(moment) {
  if (!moment) return tell(null);
  if (moment.may_be_stale === undefined)
    return tell(badge("running", moment.may_act ? "live, can act" : "live"));
  tell(badge("lost", "cut off, may be stale"), [
    prose(moment.may_be_stale),
    prose(
      ". Nothing can be written until the cluster is back; `meshledger cluster status` says more.",
    ),
  ]);
}

const noteDelay = () =>
  tell(
    badge("lost", "not answering"),
    prose(
      "The listener is not answering. It may be catching up with a long log, or `meshledger serve` may be suspended: `fg` in its terminal resumes it. This page keeps waiting.",
    ),
  );

/** @param {unknown} failure */
function complain(failure) {
  if (failure instanceof Unanswered) {
    // What was last drawn is more use than an apology, so it stays.
    return tell(badge("lost", "reconnecting"), [
      explanationOf(failure),
      " This page keeps trying.",
    ]);
  }
  const status = failure instanceof Refused ? failure.status : 0;
  const title = { 401: "Sign in", 404: "Not found" }[status] ?? "This cannot be shown";
  const back = status !== 401 && link(hrefOf("overview"), "Go to the overview");
  tell(status === 401 ? badge("lost", "signed out") : badge("running", "live"));
  present({ title, content: [heading(null, title, null), notice(explanationOf(failure), back)] });
}

/** @param {Route} route */
function drawMenu({ view, params }) {
  const items = ["Overview", "Why", "Cost", "Claims", "Letters", "Audit"].map((label) => {
    const to = label.toLowerCase();
    return h("a", { href: hrefOf(to), "aria-current": to === view && "page" }, label);
  });
  morph(menu, h("nav", { "aria-label": "Views" }, items));
  searchBox.value = view === "search" ? (params.q ?? "") : "";
}

/** @type {{route?: Route, entry?: number, leave?: AbortController}} */
let visit = {};
/** Where each entry of the history was left. @type {Map<number | undefined, Place>} */
const places = new Map();
/** Where the open panel was opened from. @type {Place | undefined} */
let opener;

/** @param {string} selector */
const focusOn = (selector) =>
  /** @type {HTMLElement | null} */ (stage.querySelector(selector))?.focus();

/** @param {Route} route */
const panelOf = ({ params }) => params.message ?? params.task ?? params.letter;

/** Another search, or another page of a list, is another place. @param {Route} route */
const pageOf = ({ view, id, params }) => hrefOf(view, id, { q: params.q, before: params.before });

/**
 * Notes where the reader is, and returns what puts them in their place once `route` is drawn.
 * @param {Route} route
 * @returns {() => void}
 */
function depart(route) {
  const [before, here] = [visit.route, currentPlace()];
  places.set(visit.entry, here);
  const isElsewhere = !before || pageOf(before) !== pageOf(route);
  const [wasOpen, isOpen] = [!isElsewhere && panelOf(before), panelOf(route)];
  if (isElsewhere) {
    stage.replaceChildren();
    scrollTo(0, 0);
    tell(badge("waiting", "loading"));
  }

  const known = places.get(historyEntry());
  if (known) return () => returnTo(known);
  if (isOpen && isOpen !== wasOpen) {
    opener = isElsewhere ? undefined : here;
    return () => focusOn(".panel");
  }
  if (wasOpen && !isOpen) return () => (opener ? returnTo(opener) : focusOn("h1"));
  return () => before && isElsewhere && focusOn("h1");
}

function navigate() {
  takeTicket();
  const [route, leave] = [currentRoute(), new AbortController()];
  visit.leave?.abort();
  /** @type {(() => void) | undefined} */
  let arrive = depart(route);
  visit = { route, entry: historyEntry(), leave };
  drawMenu(route);

  /**
   * @param {Scene} scene
   * @param {Moment | undefined} moment
   */
  const draw = (scene, moment) => {
    noteAnswer(moment);
    present(scene);
    arrive?.();
    arrive = undefined;
  };
  const show = views.get(route.view);
  if (show)
    keepLive(
      (ask, isFirst) => show(route, ask, isFirst),
      { draw, complain, noteDelay },
      leave.signal,
    );
  else complain(new Refused(404, "there is no such view"));
}

/** @param {EventTarget | null} target */
const isForTyping = (target) =>
  target instanceof HTMLTextAreaElement ||
  (target instanceof HTMLInputElement && target.type === "text");

/** @param {KeyboardEvent} press */
function obey(press) {
  if (press.target === searchBox) {
    if (press.key === "Enter") location.hash = hrefOf("search", "", { q: searchBox.value });
  } else if (press.key === "Escape" && isSheetOpen()) {
    closeSheet();
  } else if (press.key === "/" && !isForTyping(press.target)) {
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
    banner,
    stage,
  );
  // The browser would scroll before there is anything to scroll to.
  history.scrollRestoration = "manual";
  addEventListener("keydown", obey);
  signIn().then(() => {
    addEventListener("hashchange", navigate);
    navigate();
  });
}
