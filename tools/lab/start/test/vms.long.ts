import { start } from './run';

jest.setTimeout(2_400_000);

test('--vms says what it needs, shows its progress, and ends in an SSH login on compute-0', async () => {
  const run = start(['--vms', '--once', '--yes']);
  expect([await run.exited, run.output]).toEqual([
    0,
    expect.stringContaining('\n$ ssh cloud-admin@192.0.2.100 hostname\ncompute-0\n'),
  ]);
  expect(run.output).toMatch(
    /^This needs root, .* of disk, .* minutes[^]*worker-0: inspecting[^]*worker-0: provisioning[^]*worker-0: provisioned/,
  );
});
