// Asks the monitor for its snapshot each second, and shows the headline, the overview and one table.
import { addressOf, link, overviewLine } from './overview.js';
import { SIGNS, inState, isGated, unknown } from './states.js';
import { TableCard } from './table.js';
import { count, duration, element, fill, keyed, nextStep, none, sentence } from './text.js';

const PAUSE_MILLIS = 1000;
const TIMEOUT_MILLIS = 5000;
const LISTED_TROUBLES = 4;
/** The monitor gives the detail of so many tables unasked. A longer list gets a search, and begins with those that need attention. */
const DETAILED = 32;
const LISTED_TABLES = 50;
const URGENCY = ['TROUBLED', 'UNKNOWN', 'WAITING', 'READY', 'HEALTHY', 'ENDED'];

const byId = (id) => document.getElementById(id);
const card = new TableCard(byId('table'));
let snapshot = { tables: [] };
let readAt = null;
/** Why the snapshot is not to be believed, or null. */
let doubt = null;
let shownTarget = null;

function trouble({ targets, trouble: { summary, detail, next } }) {
  const first = snapshot.tables.find(({ status }) => status.target === targets[0]).status;
  const others = targets.length > 1 && ` and ${count(targets.length - 1, 'other table')}`;
  const item = element(
    'li',
    element('div', element('strong', summary), element('p.whose', link(first), others)),
    element('div', element('p', sentence(detail)), nextStep(next)),
  );
  return keyed(`${targets[0]} ${summary}`, inState(first.state, item));
}

function showHeadline({ state, title, summary, troubles, next }) {
  const unlisted = troubles.length - LISTED_TROUBLES;
  byId('gate').dataset.state = state;
  document.title = `${title} · Thaw`;
  fill(byId('sign'), SIGNS[state]);
  fill(byId('title'), title);
  fill(byId('summary'), sentence(summary));
  fill(byId('next'), troubles.length === 0 && nextStep(next));
  fill(
    byId('troubles'),
    troubles.slice(0, LISTED_TROUBLES).map(trouble),
    unlisted > 0 && element('li', none(`And ${unlisted} more, in the tables below.`)),
  );
}

function headlineInDoubt() {
  const gated = snapshot.tables.length === 0 || snapshot.tables.some(({ status }) => isGated(status));
  return {
    state: 'UNKNOWN',
    title: gated ? 'Gate unknown' : 'Status unknown',
    summary: doubt.reason + (gated ? ' Treat the gate as closed.' : ''),
    troubles: [],
    next: doubt.next,
  };
}

/** The table that the reader chose. Until they choose, it is one in trouble, and changes only for that. */
function choose(views) {
  const ranks = [
    (status) => addressOf(status) === location.hash,
    (status) => status.troubles.length > 0 && status.target === shownTarget,
    (status) => status.state === 'TROUBLED' && !status.error,
    (status) => status.troubles.length > 0 && !status.error,
    (status) => status.target === shownTarget,
    (status) => status.mirrored === false,
  ];
  return ranks.map((fits) => views.find(({ status }) => fits(status))).find(Boolean) ?? views[0];
}

function showOverview(all, shown) {
  const many = all.length > DETAILED;
  const wanted = byId('search').value.trim().toLowerCase();
  const found = all.filter(({ source, target }) => `${source} ${target}`.toLowerCase().includes(wanted));
  if (many) found.sort((one, other) => URGENCY.indexOf(one.state) - URGENCY.indexOf(other.state));
  byId('finder').hidden = !many;
  fill(byId('listed'), `${Math.min(found.length, LISTED_TABLES)} of ${count(all.length, 'table')}, the worst off first`);
  fill(byId('overview').querySelector('tbody'), found.slice(0, LISTED_TABLES).map((status) => overviewLine(status, shown)));
}

function draw() {
  const views = doubt ? snapshot.tables.map(unknown) : snapshot.tables;
  const age = readAt === null ? null : duration((Date.now() - readAt) / 1000);
  document.body.classList.toggle('stale', doubt !== null);
  fill(byId('name'), snapshot.name);
  fill(byId('pulse'), doubt ? (age ? `Stale for ${age}` : 'No data') : 'Live');
  showHeadline(doubt ? headlineInDoubt() : snapshot.headline);
  byId('overview').hidden = byId('table').hidden = views.length === 0;
  if (views.length === 0) return;
  const view = choose(views);
  shownTarget = view.status.target;
  showOverview(views.map(({ status }) => status), view.status);
  fill(byId('remarks'), snapshot.headline.remarks.map((remark) => none(sentence(remark))));
  card.update(view, snapshot.maxLagSeconds, doubt && age);
}

async function ask(target) {
  // Without the credentials that the page's own address may hold, which fetch refuses.
  const address = new URL('status.json', location.origin + location.pathname);
  address.search = `table=${encodeURIComponent(target)}`;
  const response = await fetch(address, { signal: AbortSignal.timeout(TIMEOUT_MILLIS) }).catch(() => {
    throw new Error('The monitor does not answer.');
  });
  if (!response.ok) throw new Error(`The monitor answers with status ${response.status}.`);
  return response.json().catch(() => {
    throw new Error("The monitor's answer cannot be read.");
  });
}

async function refresh() {
  // A tab that slept must not show an old verdict while it waits for a new one.
  if (readAt !== null && Date.now() - readAt > 3 * TIMEOUT_MILLIS && !doubt) {
    doubt = { reason: 'This page was asleep.', next: 'Wait for the monitor to answer.' };
    draw();
  }
  try {
    const asked = shownTarget;
    let answer = await ask(asked);
    const chosen = answer.tables.length > DETAILED ? choose(answer.tables).status.target : asked;
    if (chosen !== asked) answer = await ask(chosen);
    snapshot = answer;
    readAt = snapshot.headline ? Date.now() - snapshot.ageSeconds * 1000 : null;
    doubt = snapshot.stale
      ? { reason: snapshot.problem ?? 'The monitor is waiting for Kafka.', next: 'Run `thaw check`.' }
      : null;
  } catch (error) {
    doubt = { reason: error.message, next: 'Check that `thaw run` is running, or ask Kafka itself with `thaw status`.' };
  }
  draw();
}

async function follow() {
  try {
    await refresh();
  } catch (error) {
    // What is on the screen would otherwise pass for live, as after an upgrade of the monitor.
    reportError(error);
    snapshot = { tables: [] };
    doubt = { reason: "This page cannot show the monitor's answer.", next: 'Reload the page.' };
    draw();
  }
  setTimeout(follow, PAUSE_MILLIS);
}

function openTable(event) {
  const anchor = event.target.closest('a') ?? event.target.closest('#overview tbody tr')?.querySelector('a');
  // A drag that selects a name is no request to open it.
  if (!anchor || event.ctrlKey || event.metaKey || (event.detail > 0 && anchor.closest('tr, li').contains(selected()))) return;
  event.preventDefault();
  location.hash = anchor.hash;
  draw();
  byId('table').focus({ preventScroll: true });
  if (byId('table').getBoundingClientRect().top > innerHeight / 2) byId('table').scrollIntoView();
}

const selected = () => (getSelection().isCollapsed ? null : getSelection().anchorNode);

document.querySelector('main').addEventListener('click', openTable);
addEventListener('hashchange', () => (snapshot.tables.length > DETAILED ? refresh() : snapshot.tables.length > 0 && draw()));
byId('search').addEventListener('input', draw);
document.addEventListener('visibilitychange', () => document.hidden || refresh());
follow();
