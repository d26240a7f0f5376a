// Keeps one view up to date: draw it, wait for the log to grow, and draw it again.

import { queryOf } from "./routes.js";
import { fetchWithTicket } from "./ticket.js";

const shortestPause = 250;
const longestPause = 3000;
/** Well past the time after which the listener answers a wait for news anyway. */
const patience = 60_000;

/** The listener's own no, as against its silence. */
export class Refused extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {number} span */
const pause = (span) => new Promise((resolve) => setTimeout(resolve, span));

/** A browser gives a host six connections, so a hidden tab must not hold one. */
async function untilVisible() {
  while (document.hidden)
    await new Promise((resolve) => addEventListener("visibilitychange", resolve, { once: true }));
}

/**
 * @param {AbortSignal} left
 * @param {(moment: Moment) => void} note
 * @returns {Ask}
 */
const asker =
  (left, note) =>
  async (view, params = {}) => {
    const signal = AbortSignal.any([left, AbortSignal.timeout(patience)]);
    const response = await fetchWithTicket(view + queryOf(params), signal);
    const answer = await response.json();
    if (!response.ok) throw new Refused(response.status, answer.error);
    note(answer);
    return answer;
  };

/**
 * Goes on until the view is `left`. It needs no state of the listener, so it outlasts a restart.
 * @param {(ask: Ask, isFirst: boolean) => Promise<Scene>} show
 * @param {(scene: Scene, isCutOff: boolean) => void} draw
 * @param {(failure: unknown) => void} complain
 * @param {AbortSignal} left
 */
export async function keepLive(show, draw, complain, left) {
  let isCutOff = false;
  const ask = asker(left, (moment) => (isCutOff = moment.may_be_stale !== undefined));
  for (let failures = 0, isFirst = true; !left.aborted; await untilVisible()) {
    try {
      const scene = await show(ask, isFirst || failures > 0);
      if (left.aborted) return;
      draw(scene, isCutOff);
      [failures, isFirst] = [0, false];
      if (scene.events === undefined) return;
      const news = scene.staleIn ? pause(scene.staleIn) : ask("news", { events: scene.events });
      await Promise.all([news, pause(shortestPause)]);
    } catch (failure) {
      if (left.aborted) return;
      complain(failure);
      await pause(Math.min(shortestPause * 2 ** failures++, longestPause));
    }
  }
}
