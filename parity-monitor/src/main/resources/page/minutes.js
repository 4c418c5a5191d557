// The strip of minutes by verdict, and the minute that is open.
import { count, element, fill, grid, minuteName, number, sentence } from './text.js';

const SIGNS = { equal: '✓', pending: '·', different: '✕' };
const KINDS = {
  MISSING: 'Missing from ClickHouse',
  EXTRA: 'In ClickHouse only',
  CHANGED: 'Changed',
  DUPLICATE_KEY: 'In Snowflake more than once',
  NULL_KEY: 'NULL key in Snowflake',
  FORGED: 'Has a version that Thaw never issued',
};

const value = (text) => (text == null ? element('i', 'NULL') : element('code', text));

function differences({ rows, examples }) {
  const lines = examples.flatMap(({ key, kind, cells }) =>
    cells.length
      ? cells.map((cell) => [value(key), KINDS[kind], cell.column, value(cell.expected), value(cell.actual)])
      : [[value(key), KINDS[kind], null, null, null]],
  );
  return [
    grid(['Key', 'Difference', 'Column', 'Should be', 'ClickHouse has'], lines),
    ...examples.filter(({ fix }) => fix).map(({ fix }) => element('p', 'Remove it with ', value(fix))),
    rows > examples.length && element('p.none', sentence(`${count(rows, 'row')} differ. \`thaw verify\` lists more.`)),
  ];
}

function detail(minute) {
  const counts = `Kafka ${number(minute.kafka)} · Snowflake ${number(minute.snowflake)} · ClickHouse ${number(minute.clickhouse)}`;
  return element(
    `div.minute.${minute.verdict}`,
    element(
      'p',
      element('b', minuteName(minute.minute)),
      element(`span.word.${minute.verdict}`, minute.verdict),
      'kafka' in minute && element('span.none', counts),
    ),
    minute.finding && differences(minute.finding),
  );
}

/** The latest minutes, and the different ones however old. */
function merge(latest, different) {
  const all = new Map(latest.map((minute) => [minuteName(minute.minute), minute]));
  for (const finding of different) {
    const name = minuteName(finding.minute);
    all.set(name, { ...all.get(name), minute: finding.minute, verdict: 'different', finding });
  }
  return [...all.values()].sort((a, b) => ((a.minute ?? '') < (b.minute ?? '') ? -1 : 1));
}

function span(minutes) {
  const names = minutes.filter(({ minute }) => minute).map(({ minute }) => minuteName(minute));
  if (names.length) return `${count(names.length, 'minute')} from ${names[0]} to ${names.at(-1)}. Choose one to open it.`;
  return minutes.length ? 'Rows without an event time are compared as one minute.' : 'No minute has been compared yet.';
}

export class MinuteStrip {
  constructor(strip, opened) {
    Object.assign(this, { strip, opened, cells: element('div.cells'), ends: element('p.ends') });
    strip.append(this.cells, this.ends);
    strip.addEventListener('click', ({ target }) => {
      if (!target.dataset.minute) return;
      this.chosen = this.chosen === target.dataset.minute ? null : target.dataset.minute;
      this.draw();
    });
  }

  update(latest, different, differentMinutes) {
    this.minutes = merge(latest, different);
    this.unlisted = differentMinutes - different.length;
    this.draw();
  }

  cell(minute, isOpen) {
    const name = minuteName(minute.minute);
    const button = element(`button.cell.${minute.verdict}`, SIGNS[minute.verdict]);
    button.dataset.minute = name;
    button.title = button.ariaLabel = `${name}: ${minute.verdict}`;
    button.ariaExpanded = String(isOpen);
    return button;
  }

  draw() {
    const { minutes } = this;
    const open =
      minutes.find((minute) => minuteName(minute.minute) === this.chosen) ?? minutes.find((minute) => minute.finding);
    const focused = this.strip.contains(document.activeElement) && document.activeElement.dataset.minute;
    fill(this.cells, minutes.map((minute) => this.cell(minute, minute === open)));
    [...this.cells.children].find((button) => button.dataset.minute === focused)?.focus({ preventScroll: true });
    fill(this.ends, span(minutes), this.unlisted > 0 && ` Not shown: ${count(this.unlisted, 'more different minute')}.`);
    fill(this.opened, open && detail(open));
  }
}
