import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

/** Growth doubles it, so this stops it at 16 MiB. With much less, a pass's garbage fills the old generation. */
const ENOUGH_BYTES = 12 * 2 ** 20;

const youngBytes = () =>
  getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space')?.space_size ?? 0;

/**
 * Keeps V8's young generation to a size that suits a controller. V8 reads `--max-semi-space-size` only as it starts,
 * and a bundle cannot choose its command line.
 */
export function limitYoungGeneration(): void {
  let factor: number | undefined;
  new PerformanceObserver(() => {
    const wanted = youngBytes() < ENOUGH_BYTES ? 2 : 1;
    if (wanted !== factor) setFlagsFromString(`--semi-space-growth-factor=${(factor = wanted)}`);
  }).observe({ type: 'gc' });
}
