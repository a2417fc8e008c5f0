import { readFileSync } from 'node:fs';
import { start } from './run';

jest.setTimeout(600_000);

test('--once prints the table that the README shows, and exits 0', async () => {
  const run = start(['--once']);
  expect([await run.exited, run.output]).toEqual([0, expect.stringContaining('The lab is down')]);
  const shape = (text) =>
    text
      .match(/^OWNER +HOSTNAME .*\n(.+\n)+?(?=\n|```)/m)[0]
      .replace(/\d+\/(\d+)/g, 'n/$1')
      .replace(/hv-\d-worker-\d/g, 'vm');
  // Which host gets which free address and machine depends on the order in which the sets arrive.
  expect(shape(run.output)).toBe(shape(readFileSync('README.md', 'utf8')));
  expect(run.output).toMatch(
    /^\$ plinth status -A\n(.+\n)+(\d+) of \2 objects ready\n\n\$ plinth addresses -A\n/m,
  );
  expect(run.output).toMatch(/^ +192\.0\.2\.10 +controller-0 /m);
});
