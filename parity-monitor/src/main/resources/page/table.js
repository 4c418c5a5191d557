// The detail of one table.
import { countsChart, lagChart, paceChart, paces } from './charts.js';
import { MinuteStrip } from './minutes.js';
import { progressBar } from './overview.js';
import { inState, isGated, mark, phaseName, statusOf } from './states.js';
import { count, duration, element, fill, grid, identifier, keyed, minuteName, nextStep, none, number, sentence, time } from './text.js';

const LATEST_MINUTES = 5;
/** A minute counts as still filling for this long after a record last arrived for it. */
const FILLING_SECONDS = 60;

const isOver = (status) => status.phase === 'COMPLETE' || status.phase === 'ABORTED';
const markOf = (status, name) => status.checks.find((check) => check.name === name)?.mark;
const seconds = (instant) => Date.parse(instant) / 1000;

function phases(status, history) {
  const ahead = ['BACKFILL', 'DUAL_WRITE', !status.mirrored && 'CUT_OVER', 'COMPLETE'].filter(Boolean);
  const path = status.phase === 'ABORTED' ? [...new Set(history.map((step) => step.to))] : ahead;
  const now = path.indexOf(status.phase);
  return path.map((phase, i) => element(i < now ? 'li.done' : i === now ? 'li.now' : 'li', phaseName(status, phase)));
}

function work({ backfill, progress, rebuild, relay }) {
  return [
    ...(backfill ? [element('p', progress), progressBar(backfill)] : []),
    ...(rebuild ? [element('p', `Rebuild: ${rebuild.text}`), progressBar(rebuild, 'Rebuild')] : []),
    ...(relay ? [element('p', `Relay: ${relay.text}`)] : []),
  ];
}

function notes(status, staleFor) {
  const lines = staleFor
    ? [`This is what the monitor last saw, ${staleFor} ago. Any of it may have changed.`]
    : [
        status.error && status.troubles[0].detail,
        status.phase === 'CUT_OVER' && 'Snowflake stopped at the cutover. A later row is equal if ClickHouse holds what was written to Kafka.',
        isOver(status) && 'The migration has ended, and nothing is compared any more.',
        ...(status.notes ?? []),
      ];
  return [
    lines.filter(Boolean).map((note) => element('p.note', sentence(note))),
    !staleFor && nextStep(status.next),
  ];
}

function check({ name, label, mark: state, detail }) {
  const item = element('li', mark(state), element('div', element('strong', label), element('span', sentence(detail))));
  return keyed(name, inState(state, item));
}

function figures({ status, appliedRows, timeColumn, different }, isStale) {
  const plain = (name, value) => element('div', element('dt', name), element('dd', value));
  const unknown = (name) => (status.backfill ? plain(name, '–') : inState('UNKNOWN', plain(name, 'Unknown')));
  const failed = (name, value) => inState('FAILED', plain(name, value));
  // What was found stands until it is mended, but only fresh evidence can say that there is nothing to find.
  const faults = (name, found, isKnown) => (found > 0 ? failed(name, number(found)) : isKnown ? plain(name, '0') : unknown(name));
  const lag = status.parityLagSeconds;
  const lagFigure = markOf(status, 'LAG') === 'FAILED' ? failed : plain;
  const isEqual = markOf(status, 'EQUAL') === 'MET';
  const rowsName = status.differentMinutes > different.length ? 'Different rows, at least' : 'Different rows';
  const isWatched = !isStale && markOf(status, 'FRESH') === 'MET';
  return [
    !isOver(status) && [
      lag == null ? unknown('Parity lag') : lagFigure('Parity lag', duration(lag)),
      timeColumn !== null && faults('Different minutes', status.differentMinutes, isEqual),
      (timeColumn === null || status.differentRows > 0) && faults(rowsName, status.differentRows, isEqual),
    ],
    faults('Dead letters', status.deadLetters, !isStale),
    (status.phase === 'CUT_OVER' || status.heldChanges > 0) && faults('Held changes', status.heldChanges, isWatched),
    isGated(status) && (isWatched ? plain('Foreign writes', number(status.foreignWrites.count)) : unknown('Foreign writes')),
    plain('Rows written', number(appliedRows)),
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
    ...shown.map(({ id, origin, reason }) =>
      keyed(id, element('p.entry', element('b', sentence(`${id} · ${origin}`)), element('span', sentence(reason)))),
    ),
    none(sentence(`${number(status.deadLetters)} in all. See \`thaw dead-letters list\`.`)),
  ];
}

function foreign(status) {
  const { count: seen, last, key } = status.foreignWrites;
  if (status.mirrored) return none('Writes in Snowflake are expected.', last && ` The last was at ${time(last)}.`);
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

export class TableCard {
  constructor(root) {
    this.root = root;
    this.strip = new MinuteStrip(this.part('.minutes'));
    this.arrivals = new Map();
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  /** @param staleFor the view's age in words if the monitor is silent, and otherwise null */
  update(view, maxLag, staleFor) {
    const { status } = view;
    fill(this.part('h2'), identifier(status.source), ' ', element('span.none', '→ ', identifier(status.target)));
    fill(this.part('.state'), statusOf(status));
    fill(this.part('.notes'), notes(status, staleFor));
    this.part('.body').hidden = Boolean(status.error);
    if (status.error) return;

    const isCompared = !isOver(status) && status.phase !== 'BACKFILL';
    this.root.classList.toggle('old', isCompared && markOf(status, 'FRESH') !== 'MET');
    ['.minutes', '.latest-minutes', '.parity-lag'].forEach((selector) => (this.part(selector).hidden = !isCompared));
    this.part('.charts').hidden = isOver(status);
    fill(this.part('.phases'), phases(status, view.history));
    fill(this.part('.backfill'), work(status));
    fill(this.part('.figures'), figures(view, staleFor !== null));
    fill(this.part('.checks-name'), isGated(status) ? "The gate's conditions" : 'Checks');
    fill(this.part('.checks'), status.checks.map(check));
    fill(this.part('.latest'), latest(status.minutes));
    fill(this.part('.letters'), letters(view));
    fill(this.part('.foreign'), foreign(status));
    fill(this.part('.history'), steps(view));
    this.strip.update(view);
    if (!isOver(status)) this.drawCharts(view, maxLag, staleFor === null);
  }

  drawCharts(view, maxLag, isLive) {
    const { status, timeColumn } = view;
    const now = seconds(view.readAt);
    // Beside the backfill's pace, that of any live feed would look like none.
    const backfillEnd = view.history[1] ? seconds(view.history[1].at) : 0;
    const pace = paces(view.lag.filter(({ at }) => at > backfillEnd));
    const current = isLive && pace.at(-1)?.at > now - FILLING_SECONDS ? pace.at(-1).value : null;
    const isByEventTime = timeColumn !== null && status.minutes.length > 1;
    this.part('.by-event-time').hidden = !isByEventTime;
    fill(this.part('.limit'), `Must be under ${duration(maxLag)}`);
    fill(this.part('.pace'), current !== null && `Now ${number(current)} a minute`);
    this.drawLag ??= lagChart(this.part('.lag'));
    this.drawPace ??= paceChart(this.part('.written'));
    this.drawLag(view.lag, now, maxLag);
    this.drawPace(pace, now);
    if (!isByEventTime) return;
    fill(this.part('.by-event-time .caption'), 'By ', identifier(timeColumn), ', not by arrival. The newest minutes are low while they are still filling.');
    this.noteArrivals(status, now);
    this.drawCounts ??= countsChart(this.part('.counts'));
    this.drawCounts(status.minutes, ({ minute }) => this.arrivals.get(`${status.target} ${minute}`) > now - FILLING_SECONDS);
  }

  /** A minute is pending for only a moment after each record, so the page remembers when it last was. */
  noteArrivals(status, now) {
    this.arrivals.forEach((at, key) => at > now - FILLING_SECONDS || this.arrivals.delete(key));
    status.minutes
      .filter(({ verdict }) => verdict === 'pending')
      .forEach(({ minute }) => this.arrivals.set(`${status.target} ${minute}`, now));
  }
}
