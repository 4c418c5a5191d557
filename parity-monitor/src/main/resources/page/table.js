// One table's card.
import { countsChart, lagChart } from './charts.js';
import { MinuteStrip } from './minutes.js';
import { count, duration, element, fill, grid, minuteName, number, sentence, time } from './text.js';

const PHASES = {
  BACKFILL: 'Backfill',
  DUAL_WRITE: 'Dual write',
  CUT_OVER: 'Cut over',
  COMPLETE: 'Complete',
  ABORTED: 'Aborted',
};
const LATEST_MINUTES = 5;

const isOver = (status) => status.phase === 'COMPLETE' || status.phase === 'ABORTED';
const isMet = (status, name) => status.gate.conditions.some((condition) => condition.name === name && condition.met);
const phaseName = (status, phase) => (status.mirrored && phase === 'DUAL_WRITE' ? 'Mirrored' : PHASES[phase]);

function badges(status) {
  const gated = !status.mirrored && (status.phase === 'BACKFILL' || status.phase === 'DUAL_WRITE');
  return [
    status.differentMinutes > 0 && element('span.badge.bad', count(status.differentMinutes, 'different minute')),
    status.deadLetters > 0 && element('span.badge.bad', count(status.deadLetters, 'dead letter')),
    element('span.badge', phaseName(status, status.phase)),
    gated && (status.gate.open ? element('span.badge.good', '✓ Gate open') : element('span.badge.bad', '✕ Gate closed')),
  ];
}

function phases(status, history) {
  const ahead = ['BACKFILL', 'DUAL_WRITE', !status.mirrored && 'CUT_OVER', 'COMPLETE'].filter(Boolean);
  const path = status.phase === 'ABORTED' ? [...new Set(history.map((step) => step.to))] : ahead;
  const now = path.indexOf(status.phase);
  return path.map((phase, i) => element(i < now ? 'li.done' : i === now ? 'li.now' : 'li', phaseName(status, phase)));
}

function backfill({ rows, total, secondsLeft }) {
  const bar = Object.assign(element('progress'), { max: Math.max(total, 1), value: rows });
  const left = secondsLeft == null ? 'time left not known yet' : `${duration(secondsLeft)} left`;
  return [element('p', element('b', `${number(rows)} of ${count(total, 'row')}`), ` copied, ${left}`), bar];
}

function notes(status, isStale) {
  return [
    isStale && 'The monitor has no fresh reading of this table, so the minutes and charts below are old.',
    status.phase === 'CUT_OVER' && 'Snowflake stopped at the cutover. Equal now means that ClickHouse holds what was written to Kafka.',
    isOver(status) && 'The migration has ended, and nothing is compared any more.',
    ...status.notes,
  ]
    .filter(Boolean)
    .map((note) => element('p.note', sentence(note)));
}

function figures({ status, appliedRows }) {
  const figure = (name, value, bad) => element(bad ? 'div.bad' : 'div', element('dt', name), element('dd', value));
  const lag = status.parityLagSeconds;
  return [
    figure('Parity lag', lag == null ? '–' : duration(lag), lag != null && !isMet(status, 'LAG')),
    figure('Different minutes', number(status.differentMinutes), status.differentMinutes > 0),
    figure('Dead letters', number(status.deadLetters), status.deadLetters > 0),
    figure('Foreign writes', status.mirrored ? '–' : number(status.foreignWrites.count)),
    figure('Rows written', number(appliedRows)),
  ];
}

function latest(minutes) {
  const rows = minutes.slice(-LATEST_MINUTES).reverse().map((minute) => [
    minute.minute ? minuteName(minute.minute).slice(-5) : 'None',
    number(minute.kafka),
    number(minute.snowflake),
    number(minute.clickhouse),
    element(`span.word.${minute.verdict}`, minute.verdict),
  ]);
  return rows.length ? grid(['Minute', 'Kafka', 'Snowflake', 'ClickHouse', 'Verdict'], rows) : none('None yet.');
}

function letters({ status, letters: shown }) {
  if (status.deadLetters === 0) return none('None is unresolved.');
  return [
    ...shown.map(({ id, origin, reason }) => element('p.entry', element('b', `${id} · ${origin}`), element('span', reason))),
    none(sentence(`${number(status.deadLetters)} in all. See \`thaw dead-letters list\`.`)),
  ];
}

function foreign(status) {
  const { count: seen, last, key } = status.foreignWrites;
  if (status.mirrored) return none('Writes in Snowflake are expected.');
  if (!last) return none('None seen.');
  return element(
    'p.entry',
    element('b', `${count(seen, 'write')} straight to Snowflake`),
    element('span', `The last at ${time(last)}`, key != null && ', on key ', key != null && element('code', key)),
  );
}

function steps({ status, history }) {
  const step = ({ to, at, by, forced }, i) =>
    element(
      'li.entry',
      element('b', to === 'DUAL_WRITE' && history[i - 1].to === 'CUT_OVER' ? 'Rolled back' : phaseName(status, to)),
      element('span', time(at), by && ` by ${by}`),
      forced != null && element('span.forced', `Forced: ${forced}`),
    );
  return history.map(step).reverse();
}

const none = (text) => element('p.none', text);

export class TableCard {
  constructor(parent, open) {
    this.root = document.getElementById('table').content.firstElementChild.cloneNode(true);
    this.root.open = open;
    parent.append(this.root);
    this.strip = new MinuteStrip(this.part('.strip'), this.part('.opened'));
    this.root.addEventListener('toggle', () => this.drawBody());
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  update(view, maxLag) {
    Object.assign(this, { view, maxLag });
    fill(this.part('h2'), view.status.source, ' ', element('span', `→ ${view.status.target}`));
    fill(this.part('.badges'), badges(view.status));
    this.drawBody();
  }

  drawBody() {
    if (!this.root.open) return;
    const { view, maxLag } = this;
    const { status } = view;
    const isStale = !isOver(status) && status.parityLagSeconds != null && !isMet(status, 'FRESH');
    this.root.classList.toggle('old', isStale);
    fill(this.part('.phases'), phases(status, view.history));
    fill(this.part('.backfill'), status.backfill && backfill(status.backfill));
    fill(this.part('.notes'), notes(status, isStale));
    fill(this.part('.figures'), figures(view));
    fill(this.part('.limit'), `The gate needs under ${duration(maxLag)}`);
    fill(this.part('.latest'), latest(status.minutes));
    fill(this.part('.letters'), letters(view));
    fill(this.part('.foreign'), foreign(status));
    fill(this.part('.history'), steps(view));
    this.strip.update(status.minutes, view.different, status.differentMinutes);
    this.drawLag ??= lagChart(this.part('.lag'));
    this.drawCounts ??= countsChart(this.part('.counts'));
    this.drawLag(view.lag, maxLag);
    this.drawCounts(status.minutes);
  }
}
