import { execFileSync } from 'node:child_process';
import { buildSync } from 'esbuild';

/** Both halves of the young generation, in MiB, after a process has long kept what it allocates for a while. */
function youngSizeAfter(setUp) {
  const contents = `
    import v8 from 'node:v8';
    import { limitYoungGeneration } from './heap';
    ${setUp};
    const kept = [];
    (function work(round) {
      kept[round % 100] = Array.from({ length: 5000 }, (_, index) => ({ index }));
      if (round < 2000) setImmediate(work, round + 1);
      else console.log(v8.getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').space_size / 2 ** 20);
    })(0);`;
  const [{ text }] = buildSync({
    stdin: { contents, resolveDir: __dirname },
    bundle: true,
    platform: 'node',
    write: false,
  }).outputFiles;
  return Number.parseFloat(execFileSync(process.execPath, { input: text, encoding: 'utf8', env: {} }));
}

test('the young generation grows to its limit and stops, where V8 would go on', () => {
  expect(youngSizeAfter('')).toBeGreaterThan(24);
  expect(youngSizeAfter('limitYoungGeneration()')).toBeCloseTo(16, -1);
});
