import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parse, parseAllDocuments } from 'yaml';
import { EXAMPLES, plinth } from './plinth';

test('validate exits 0 for the examples, and 1 with file, line and field for a mistake on standard input', async () => {
  expect(await plinth(['validate', ...EXAMPLES])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Valid: \d+ objects/),
  });
  const input = readFileSync('deploy/examples/controlplane/computes.yaml', 'utf8').replace(
    'count:',
    'cuont:',
  );
  const { code, stdout } = await plinth(['validate', '-f', '-'], { input });
  expect([code, stdout.split('\n')[0]]).toEqual([
    1,
    '<stdin>:9: OpenStackBaremetalSet compute: spec.cuont: there is no such field; did you mean count?',
  ]);
});

test('validate and plan say what an exported Vino without a password waits for, and its templates are still checked', async () => {
  const vino = parse(readFileSync('deploy/examples/vino-bmh/vino.yaml', 'utf8'));
  delete vino.spec.bmcCredentials.password;
  const stamp = JSON.stringify({ uid: 'elsewhere', IPPool: ['pool'] });
  const exported = {
    ...vino,
    metadata: { ...vino.metadata, annotations: { 'plinth.internal/state': stamp } },
  };
  const template = readFileSync('deploy/examples/vino-bmh/network-data.yaml', 'utf8');
  const run = (args, object, more = '') =>
    plinth([...args, '-f', '-'], { input: `${JSON.stringify(object)}\n---\n${template}${more}` });

  expect(await run(['validate'], exported)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Vino lab has no .*password.*\nTaken from a cluster: Vino lab\..*\nValid/),
  });
  expect(await run(['validate'], exported, '    {{ .Nope }}\n')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Nope'),
  });
  expect((await run(['plan', '--offline'], exported)).stdout).toContain(
    'was restored, and waits for IPPool pool',
  );
  const { stdout } = await run(['plan', '--offline'], vino);
  expect(stdout).toContain('set spec.bmcCredentials.password');
  expect(stdout).not.toContain('ConfigMap');
});

test.concurrent.each([
  [['validate'], "required option '-f, --filename <path>'"],
  [['validate', '-f', 'absent.yaml'], 'cannot read absent.yaml: no such file or directory'],
  [['validate', '-f', '-'], 'the files hold no object'],
  [
    ['plan', '--offline', ...EXAMPLES, '--app-flag=keystone.default-imag=x'],
    'did you mean keystone.default-image?',
  ],
  [['status'], 'cannot use the kubeconfig: there is none'],
  [['addresses', '010.0.0.1'], 'neither an IP address nor a MAC address'],
  [['stats'], 'Did you mean status?'],
])('%j exits 2, and says why', async (args, cause) => {
  expect(await plinth(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(cause) });
});

test('crds prints what deploy holds, and run starts an app', async () => {
  const [printed] = parseAllDocuments((await plinth(['crds', 'placement'])).stdout);
  expect(printed.toJS()).toEqual(
    parse(readFileSync('deploy/crds/placement/placement.openstack.org_placementapis.yaml', 'utf8')),
  );
  expect((await plinth(['run', 'vino-bmh', '--help'])).stdout).toContain('--runtime-namespace');
});

test("as kubectl's plugin its help uses that name, and bash completes commands, flags and their values", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'plinth-cli-'));
  try {
    for (const name of ['plinth', 'kubectl-plinth'])
      symlinkSync(resolve('dist/tools/cli/main.js'), join(folder, name));
    expect(
      (await plinth(['status', '--help'], { program: join(folder, 'kubectl-plinth') })).stdout,
    ).toContain('  kubectl plinth status -n openstack');
    const script = `source <(plinth completion bash)
      for line in 'plinth va' 'plinth plan --off' 'plinth addresses -o c'; do
        COMP_WORDS=($line); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _plinth; echo "\${COMPREPLY[*]}"
      done`;
    expect(
      execFileSync('bash', ['--norc', '-c', script], {
        env: { PATH: `${folder}:${process.env.PATH}` },
        encoding: 'utf8',
      }),
    ).toBe('validate\n--offline\ncsv\n');
  } finally {
    rmSync(folder, { recursive: true });
  }
});
