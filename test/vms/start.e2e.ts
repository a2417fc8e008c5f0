import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

jest.setTimeout(2_400_000);

test('npm start -- --vms shows its progress, and ends in an SSH login on compute-0 [slow]', async () => {
  const args = ['dist/tools/lab/start/main.js', '--vms', '--once'];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args);
  expect(stdout).toBe('\n$ ssh cloud-admin@192.0.2.100 hostname\ncompute-0\n\n');
  expect(stderr).toMatch(/worker-0: inspecting[^]*worker-0: provisioning[^]*worker-0: provisioned/);
});
