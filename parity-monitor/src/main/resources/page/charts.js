// The two charts. Each function returns the way to draw new data.
import uPlot from './uPlot.esm.js';
import { duration } from './text.js';

const HEIGHT = 180;
const SOURCES = ['kafka', 'snowflake', 'clickhouse'];
const PIXELS_PER_MINUTE = 30;
const BAR = 0.26;
const COMPACT = new Intl.NumberFormat('en-US', { notation: 'compact' });
const LAG_TICKS = [0.5, 1, 2, 5, 10, 15, 30, ...[1, 2, 5, 10, 30, 60, 180, 360, 1440, 10080, 100800].map((minutes) => minutes * 60)];
const LEAST_SPAN_SECONDS = 60;
/** Points further apart than this have a time between them when no monitor ran. */
const GAP_SECONDS = 30;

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
    { ...size(), legend: { show: false }, cursor: { show: false }, padding: [10, 16, 0, 0], ...options, series: [{}, ...series] },
    [[], ...series.map(() => [])],
    node,
  );
  new ResizeObserver(() => node.clientWidth && chart.setSize(size())).observe(node);
  return chart;
}

export function lagChart(node) {
  let limit = 1;
  // The limit joins the picture once the lag comes near it.
  const top = (highest) => (highest > limit / 2 ? Math.max(highest, limit) * 1.1 : Math.max(highest * 1.4, 1));
  const chart = plot(
    node,
    {
      scales: {
        x: { time: false, range: (_, from, to) => (to ? [Math.min(from, to - LEAST_SPAN_SECONDS), to] : [null, null]) },
        y: { range: (_, __, highest) => [0, top(highest ?? 0)] },
        limit: { from: 'y', range: (_, from, to) => [from, to] },
      },
      axes: [
        axis({
          size: 26,
          space: 75,
          incrs: [15, 30, 60, 120, 300, 600],
          grid: { show: false },
          values: (_, ticks, __, ___, step) => ticks.map((at) => clock(at, step < 60 ? 8 : 5)),
        }),
        axis({ size: 52, incrs: LAG_TICKS, values: (_, ticks) => ticks.map(duration) }),
      ],
    },
    [
      { stroke: colour('accent'), fill: colour('accent-soft'), width: 2, points: { show: false } },
      { stroke: colour('bad'), dash: [6, 4], scale: 'limit', points: { show: false } },
    ],
  );
  return (history, maxLag) => {
    limit = maxLag;
    const points = history.flatMap((point, i) =>
      i > 0 && point.at - history[i - 1].at > GAP_SECONDS ? [{ at: point.at - 1, seconds: null }, point] : [point],
    );
    chart.setData([points.map(({ at }) => at), points.map(({ seconds }) => seconds), points.map(() => limit)]);
  };
}

export function countsChart(node) {
  let shown = [];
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
        y: { range: (_, __, highest) => [0, Math.max(highest ?? 0, 4) * 1.1] },
      },
      axes: [
        axis({ size: 26, space: 48, incrs: [1, 2, 3, 5], grid: { show: false }, values: (_, ticks) => ticks.map(label) }),
        axis({ size: 56, values: (_, ticks) => ticks.map((rows) => COMPACT.format(rows)) }),
      ],
    },
    SOURCES.map((source, place) => ({ fill: colour(source), width: 0, paths: bars(place), points: { show: false } })),
  );
  return (minutes) => {
    shown = minutes.slice(-Math.max(4, Math.floor(node.clientWidth / PIXELS_PER_MINUTE) - 2));
    chart.setData([shown.map((_, i) => i), ...SOURCES.map((source) => shown.map((minute) => minute[source]))]);
  };
}
