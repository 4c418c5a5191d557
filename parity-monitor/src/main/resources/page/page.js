// Asks the monitor for its snapshot each second, and shows the gate.
import { TableCard } from './table.js';
import { duration, element, fill, sentence } from './text.js';

const PAUSE_MILLIS = 1000;
const PATIENCE_MILLIS = 5000;
const OPEN_CARDS = 3;
const SIGNS = { open: '✓', closed: '✕', calm: '✓', troubled: '!', unknown: '?' };
const CONDITIONS = {
  ROLES: 'Roles',
  BACKFILL: 'Backfill',
  EQUAL: 'Equal',
  DEAD_LETTERS: 'Dead letters',
  QUIET: 'Foreign writes',
  FRESH: 'Fresh evidence',
  LAG: 'Parity lag',
  STABLE: 'Stable',
  PHASE: 'Phase',
};

const byId = (id) => document.getElementById(id);
const cards = new Map();
let readAt = null;

function showVerdict(state, title, ...next) {
  byId('gate').dataset.state = state;
  document.body.classList.toggle('stale', state === 'unknown');
  document.title = `${title} · Thaw`;
  fill(byId('sign'), SIGNS[state]);
  fill(byId('title'), title);
  fill(byId('next'), ...next);
}

function showStale(reason) {
  const age = readAt === null ? null : duration((Date.now() - readAt) / 1000);
  showVerdict('unknown', 'Gate unknown', sentence(reason), ' Treat the gate as closed.', age && ` What is below is ${age} old.`);
  fill(byId('pulse'), age ? `Stale for ${age}` : 'No data');
}

function condition({ name, met, detail }) {
  return element(
    met ? 'li.met' : 'li.unmet',
    element('span.mark', met ? '✓' : '✕'),
    element('div', element('strong', CONDITIONS[name]), element('span', sentence(detail))),
  );
}

function showTables(snapshot) {
  const targets = snapshot.tables.map((view) => view.status.target);
  for (const [target, card] of cards) {
    if (!targets.includes(target)) {
      card.root.remove();
      cards.delete(target);
    }
  }
  const live = snapshot.tables.filter((view) => !view.status.mirrored);
  const open = (live.length ? live : snapshot.tables).slice(0, OPEN_CARDS);
  snapshot.tables.forEach((view, i) => {
    if (!cards.has(targets[i])) cards.set(targets[i], new TableCard(byId('tables'), open.includes(view)));
    cards.get(targets[i]).update(view, snapshot.maxLagSeconds);
  });
}

function show(snapshot) {
  const { headline } = snapshot;
  fill(byId('name'), snapshot.name);
  if (headline) {
    readAt = Date.now() - snapshot.ageSeconds * 1000;
    fill(byId('conditions'), headline.conditions.map(condition));
    showTables(snapshot);
  }
  if (snapshot.stale) {
    showStale(snapshot.problem ?? 'The monitor is waiting for Kafka.');
  } else {
    showVerdict(headline.state.toLowerCase(), headline.title, element('b', 'Next '), sentence(headline.next));
    fill(byId('pulse'), 'Live');
  }
}

async function ask() {
  // Without the credentials that the page's own address may hold, which fetch refuses.
  const address = new URL('status.json', location.origin + location.pathname);
  const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MILLIS) }).catch(() => {
    throw new Error('The monitor does not answer.');
  });
  if (!response.ok) throw new Error(`The monitor answers with status ${response.status}.`);
  return response.json();
}

async function refresh() {
  // A tab that slept must not show an old verdict while it waits for a new one.
  if (readAt !== null && Date.now() - readAt > 3 * PATIENCE_MILLIS && !document.body.classList.contains('stale')) {
    showStale('This page was asleep.');
  }
  try {
    show(await ask());
  } catch (error) {
    showStale(error.message);
  }
}

async function follow() {
  await refresh();
  setTimeout(follow, PAUSE_MILLIS);
}

document.addEventListener('visibilitychange', () => document.hidden || refresh());
follow();
