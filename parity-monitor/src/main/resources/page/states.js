// The signs and names of the states that the monitor reports.
import { element, withAttributes } from './text.js';

export const SIGNS = {
  OPEN: '✓', CALM: '✓', READY: '✓', HEALTHY: '✓', MET: '✓',
  WAITING: '···',
  TROUBLED: '✕', FAILED: '✕',
  UNKNOWN: '?',
  ENDED: '–',
};
const PHASES = {
  BACKFILL: 'Backfill',
  DUAL_WRITE: 'Dual write',
  CUT_OVER: 'Cut over',
  COMPLETE: 'Complete',
  ABORTED: 'Aborted',
};

export const inState = (state, node) => withAttributes(node, { 'data-state': state });

export const mark = (state) => withAttributes(element('span.mark', SIGNS[state]), { role: 'img', 'aria-label': state.toLowerCase() });

export const statusOf = ({ state, summary }) => inState(state, element('span.status', mark(state), summary));

export const phaseName = (status, phase) => (status.mirrored && phase === 'DUAL_WRITE' ? 'Mirrored' : PHASES[phase]);

export const isGated = ({ mirrored, phase }) => !mirrored && (phase === 'BACKFILL' || phase === 'DUAL_WRITE');

/** A table as it is once its monitor is silent: what was wrong may still be, and nothing is known to be right. */
export function unknown(view) {
  const { status } = view;
  return {
    ...view,
    status: {
      ...status,
      state: 'UNKNOWN',
      summary: 'Unknown',
      progress: 'Unknown',
      backfill: null,
      parityLagSeconds: null,
      checks: status.checks.map((check) => ({ ...check, mark: 'UNKNOWN', detail: 'Unknown.' })),
      minutes: status.minutes?.map((minute) => ({ ...minute, verdict: minute.verdict === 'different' ? 'different' : 'unknown' })),
    },
  };
}
