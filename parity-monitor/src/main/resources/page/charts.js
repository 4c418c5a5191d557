// The charts. Each function returns the way to draw new data.
import uPlot from './uPlot.esm.js';
import { duration } from './text.js';

const HEIGHT = 160;
const SOURCES = ['kafka', 'snowflake', 'clickhouse'];
const PIXELS_PER_MINUTE = 12;
const BAR = 0.26;
const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact' });
const LAG_TICKS = [0.5, 1, 2, 5, 10, 15, 30, ...[1, 2, 5, 10, 30, 60, 180, 360, 1440, 10080, 100800].map((minutes) => minutes * 60)];
const LEAST_SPAN_SECONDS = 60;
/** Points further apart than this have a time between them when no monitor ran. */
const GAP_SECONDS = 30;
/** Rows are written in batches, so a pace is the mean of this long. */
const PACE_SECONDS = 30;

/** Looked up at each drawing, so that the charts follow the colour scheme. */
const colour = (name) => () => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const clock = (seconds, length) => new Date(seconds * 1000).toISOString().substr(11, length);

function axis(options) {
  return {
    stroke: colour('muted'),
    font: `11px ${getComputedStyle(document.body).fontFamily}`,
    ticks: { show: false },
    grid: { stroke: colour('line'), width: 1 },
    ...options,
  };
}

function plot(node, options, series) {
  const size = () => ({ width: node.clientWidth, height: HEIGHT });
  const chart = new uPlot(
    { ...size(), legend: { show: false }, cursor: { show: false }, padding: [16, 26, 0, 0], ...options, series: [{}, ...series] },
    [[], ...series.map(() => [])],
    node,
  );
  new ResizeObserver(() => node.clientWidth && chart.setSize(size())).observe(node);
  return chart;
}

/** A chart of the recent past. It ends at the present, so that a line which has stopped is seen to have. */
function timeChart(node, scales, yAxis, series) {
  let present = 0;
  const range = (_, from) => [Math.min(from ?? present, present - LEAST_SPAN_SECONDS), present];
  const xAxis = axis({
    size: 26,
    space: 75,
    incrs: [15, 30, 60, 120, 300, 600],
    grid: { show: false },
    values: (_, ticks, __, ___, step) => ticks.map((at) => clock(at, step < 60 ? 8 : 5)),
  });
  const chart = plot(node, { scales: { x: { time: false, range }, ...scales }, axes: [xAxis, axis(yAxis)] }, series);
  return (history, now, ...constants) => {
    present = now;
    const points = [...history, { at: now + 1 }].flatMap((point, i) =>
      i > 0 && point.at - history[i - 1].at > GAP_SECONDS ? [{ at: point.at - 1 }, point] : [point],
    );
    chart.setData([
      points.map(({ at }) => at),
      points.map(({ value }) => value ?? null),
      ...constants.map((constant) => points.map(() => constant)),
    ]);
  };
}

const area = () => ({ stroke: colour('accent'), fill: colour('accent-soft'), width: 2, points: { show: false } });
const rowsAxis = () => ({ size: 44, values: (_, ticks) => ticks.map((rows) => COMPACT.format(rows)) });

export function lagChart(node) {
  let limit = 1;
  // The limit joins the picture once the lag comes near it.
  const top = (highest) => (highest > limit / 2 ? Math.max(highest, limit) * 1.1 : Math.max(highest * 1.4, 1));
  const draw = timeChart(
    node,
    { y: { range: (_, __, highest) => [0, top(highest ?? 0)] }, limit: { from: 'y', range: (_, from, to) => [from, to] } },
    { size: 52, incrs: LAG_TICKS, values: (_, ticks) => ticks.map(duration) },
    [area(), { stroke: colour('bad'), dash: [6, 4], scale: 'limit', points: { show: false } }],
  );
  return (history, now, maxLag) => {
    limit = maxLag;
    draw(history.map(({ at, seconds }) => ({ at, value: seconds })), now, limit);
  };
}

/** Rows a minute, from the running total at each point. */
export function paces(history) {
  const points = history.filter(({ rows }) => rows != null);
  return points.map(({ at, rows }) => {
    const start = points.find((point) => point.at >= at - PACE_SECONDS);
    return { at, value: start.at < at ? Math.round((60 * (rows - start.rows)) / (at - start.at)) : null };
  });
}

export function paceChart(node) {
  return timeChart(node, { y: { range: (_, __, highest) => [0, Math.max(highest ?? 0, 4) * 1.3] } }, rowsAxis(), [area()]);
}

/** Veils the minutes from this one on, which are low only because rows still arrive for them. */
function veil(chart, first) {
  const { ctx, bbox } = chart;
  const left = chart.valToPos(first - 0.5, 'x', true);
  const right = bbox.left + bbox.width;
  ctx.save();
  ctx.globalAlpha = 0.62;
  ctx.fillStyle = colour('inset')();
  ctx.fillRect(left, bbox.top, right - left, bbox.height);
  ctx.globalAlpha = 1;
  ctx.fillStyle = colour('muted')();
  ctx.fillRect(left, bbox.top, right - left, uPlot.pxRatio);
  ctx.font = `${11 * uPlot.pxRatio}px ${getComputedStyle(document.body).fontFamily}`;
  Object.assign(ctx, { textAlign: 'right', textBaseline: 'bottom' });
  ctx.fillText('still filling', right, bbox.top - 2);
  ctx.restore();
}

export function countsChart(node) {
  let shown = [];
  let filling = -1;
  const bars = (place) =>
    uPlot.paths.bars({
      disp: {
        x0: { unit: 1, values: (chart) => chart.data[0].map((x) => x + (place - 1.5) * BAR) },
        size: { unit: 1, values: () => [BAR] },
      },
    });
  const label = (i) => (shown[i] ? (shown[i].minute?.slice(-9, -4) ?? 'None') : '');
  const chart = plot(
    node,
    {
      scales: {
        x: { time: false, range: () => [-0.5, Math.max(shown.length, 6) - 0.5] },
        y: { range: (_, __, highest) => [0, Math.max(highest ?? 0, 4) * 1.25] },
      },
      axes: [
        axis({ size: 26, space: 48, incrs: [1, 2, 3, 5, 10], grid: { show: false }, values: (_, ticks) => ticks.map(label) }),
        axis(rowsAxis()),
      ],
      hooks: { draw: [(drawn) => filling >= 0 && veil(drawn, filling)] },
    },
    SOURCES.map((source, place) => ({ fill: colour(source), width: 0, paths: bars(place), points: { show: false } })),
  );
  return (minutes, isFilling) => {
    shown = minutes.slice(-Math.max(4, Math.floor(node.clientWidth / PIXELS_PER_MINUTE) - 4));
    filling = shown.findIndex(isFilling);
    chart.setData([shown.map((_, i) => i), ...SOURCES.map((source) => shown.map((minute) => minute[source]))]);
  };
}
