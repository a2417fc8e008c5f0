import { TIMEOUT_MS } from './lifecycles/lifecycle';

const MOST_CRASHES = 100;

/**
 * Gives the function that says why a phase may not go on, if so. Crashes are counted and not timed, since how long a
 * process takes to start depends on the machine.
 */
export function phaseLimit(startsBefore: number, beganAt: number) {
  let last = { starts: startsBefore, at: beganAt };
  return (starts: number, now: number): string | undefined => {
    if (starts !== last.starts) last = { starts, at: now };
    if (starts - startsBefore > MOST_CRASHES) return `cut off after ${MOST_CRASHES} crashes`;
    return now - last.at > TIMEOUT_MS ? `cut off after ${TIMEOUT_MS / 1000} s` : undefined;
  };
}
