// All that says what is on the screen is in the URL, as in `#/fleet/ID?message=ID`.

/**
 * With its question mark, and without the parameters that have no value.
 * @param {Params} params
 */
export function queryOf(params) {
  const given = Object.entries(params).filter(([, value]) => value != null);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `?${query}` : "";
}

/**
 * @param {string} view
 * @param {Params} params
 */
export const hrefOf = (view, id = "", params = {}) =>
  `#/${view}${id && `/${encodeURIComponent(id)}`}${queryOf(params)}`;

/**
 * The same view with other parameters.
 * @param {Route} route
 * @param {Params} changes
 */
export const hrefWith = ({ view, id, params }, changes) =>
  hrefOf(view, id, { ...params, ...changes });

/** @param {Fleet} fleet */
export const isRun = ({ kind }) => kind === "goal" || kind === "orchestration";

/** @param {Fleet} fleet */
export const homeOf = (fleet) => hrefOf(isRun(fleet) ? "run" : "fleet", fleet.id);

/** @returns {Route} */
export function currentRoute() {
  const [, view, id, query] = location.hash.match(/^#\/([^/?]*)\/?([^?]*)(.*)/) ?? [];
  return {
    view: view || "overview",
    // Unlike decodeURIComponent, this takes a stray percent sign.
    id: new URLSearchParams(`id=${id ?? ""}`).get("id") ?? "",
    params: Object.fromEntries(new URLSearchParams(query)),
  };
}
