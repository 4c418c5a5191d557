// The strip of minutes by verdict, and the minute that is open.
import { count, element, fill, grid, identifier, keyed, minuteName, none, number, sentence, withAttributes } from './text.js';

const SIGNS = { equal: '✓', pending: '·', different: '✕', unknown: '?' };
const KINDS = {
  MISSING: 'Missing from ClickHouse',
  EXTRA: 'In ClickHouse only',
  CHANGED: 'Changed',
  STALE: 'An older row is still in ClickHouse',
  LOST_DELETE: 'Its deletion is no longer recorded in ClickHouse',
  DUPLICATE_KEY: 'In Snowflake more than once',
  NULL_KEY: 'NULL key in Snowflake',
  FORGED: 'Has a version that Thaw never issued',
};

const value = (text) => (text == null ? element('i', 'NULL') : element('code', text));

const cure = ({ kind, fix }) => (kind === 'FORGED' ? element('p', 'Remove it with ', value(fix)) : element('p', sentence(fix)));

function differences({ rows, examples }, targetColumns) {
  const named = (column, text) => element('span', identifier(column), ' ', value(text));
  const line = ({ key, kind }, cell) => [
    element('span', value(key)),
    KINDS[kind],
    cell && named(cell.column, cell.expected),
    cell && named(targetColumns[cell.column], cell.actual),
  ];
  const lines = examples.flatMap((row) => (row.cells.length ? row.cells.map((cell) => line(row, cell)) : [line(row)]));
  return [
    lines.length > 0 && grid(['Key', 'Difference', 'Should be', 'ClickHouse has'], lines),
    ...examples.filter(({ fix }) => fix).map(cure),
    rows > examples.length && none(sentence(`${count(rows, 'different row')} in all. \`thaw verify\` lists more.`)),
  ];
}

function detail(minute, targetColumns) {
  const counts = `Kafka ${number(minute.kafka)} · Snowflake ${number(minute.snowflake)} · ClickHouse ${number(minute.clickhouse)}`;
  return element(
    `div.minute.${minute.verdict}`,
    element(
      'p',
      element('b', minute.name),
      element(`span.word.${minute.verdict}`, minute.verdict),
      'kafka' in minute && element('span.none', counts),
    ),
    minute.finding && differences(minute.finding, targetColumns),
  );
}

/** The latest minutes, and the different ones however old. */
function merge(latest, different) {
  const all = new Map(latest.map((minute) => [minute.minute, minute]));
  for (const finding of different) {
    all.set(finding.minute, { ...all.get(finding.minute), minute: finding.minute, verdict: 'different', finding });
  }
  return [...all.values()]
    .map((minute) => ({ ...minute, name: minuteName(minute.minute) }))
    .sort((a, b) => ((a.minute ?? '') < (b.minute ?? '') ? -1 : 1));
}

/** Says what is proven, since the strip holds only a few of a table's minutes. */
function caption(minutes, { status, compared, different }) {
  const names = minutes.filter(({ minute }) => minute).map(({ name }) => name);
  const unlisted = status.differentMinutes - different.length;
  return [
    status.unchecked && 'The rows from before the cutover can no longer be compared, so no minute is known to be equal.',
    !status.unchecked && (compared ? 'Every row of the table was compared, however old.' : 'The table has yet to be compared as a whole.'),
    names.length > 1 && `These are only the latest minutes and any that differ, from ${names[0]} to ${names.at(-1)}.`,
    names.length === 1 && `This is only its latest minute that was counted, ${names[0]}.`,
    names.length < minutes.length && 'Rows without an event time count as one minute.',
    unlisted > 0 && `Not shown: ${count(unlisted, 'more different minute')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

function legend(minutes) {
  const verdicts = minutes.some(({ verdict }) => verdict === 'unknown')
    ? ['unknown', 'pending', 'different']
    : ['equal', 'pending', 'different'];
  return verdicts.map((verdict) => element('li', element(`span.cell.${verdict}`, SIGNS[verdict]), ` ${verdict}`));
}

export class MinuteStrip {
  constructor(root) {
    this.part = (selector) => root.querySelector(selector);
    this.cells = this.part('.cells');
    this.cells.addEventListener('click', ({ target }) => target.dataset.key && this.open(target.dataset.key));
    this.cells.addEventListener('keydown', (event) => this.move(event));
  }

  update(view) {
    if (view.status.target !== this.view?.status.target) {
      this.minutes = [];
      this.opened = null;
    }
    const before = new Set(this.minutes.filter(({ finding }) => finding).map(({ name }) => name));
    this.view = view;
    this.minutes = merge(view.status.minutes, view.different);
    // A difference opens by itself, unless the reader is looking at another.
    const open = this.minutes.find(({ name }) => name === this.opened);
    const isNews = ({ finding, name }) => finding && (!open || before.has(open.name) || !before.has(name));
    if (!open?.finding) this.opened = (this.minutes.find(isNews) ?? open)?.name;
    this.draw();
  }

  open(name) {
    this.opened = name;
    this.draw();
  }

  /** The arrows, Home and End move as in any toolbar. Page Up and Page Down go to the next difference. */
  move(event) {
    const { minutes } = this;
    const at = [...this.cells.children].indexOf(event.target);
    const perRow = [...this.cells.children].filter((cell) => cell.offsetTop === this.cells.firstChild.offsetTop).length;
    const to = {
      ArrowLeft: at - 1,
      ArrowRight: at + 1,
      ArrowUp: at - perRow,
      ArrowDown: at + perRow,
      Home: 0,
      End: minutes.length - 1,
      PageUp: minutes.findLastIndex(({ finding }, i) => finding && i < at),
      PageDown: minutes.findIndex(({ finding }, i) => finding && i > at),
    }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (minutes[to]) this.open(minutes[to].name);
  }

  draw() {
    const { minutes, view } = this;
    const open = minutes.find(({ name }) => name === this.opened);
    const stop = open ?? minutes.at(-1);
    const cell = (minute) =>
      withAttributes(keyed(minute.name, element(`button.cell.${minute.verdict}`, SIGNS[minute.verdict])), {
        title: `${minute.name}: ${minute.verdict}`,
        'aria-label': `${minute.name}: ${minute.verdict}`,
        'aria-expanded': minute === open,
        tabindex: minute === stop ? 0 : -1,
      });
    const hadFocus = this.cells.contains(document.activeElement);
    fill(this.cells, minutes.map(cell));
    if (hadFocus) this.cells.querySelector('[tabindex="0"]')?.focus({ preventScroll: true });
    fill(this.part('.legend'), minutes.length > 0 && legend(minutes));
    fill(this.part('.caption'), caption(minutes, view));
    fill(this.part('.opened'), open && detail(open, view.targetColumns));
  }
}
