import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MacAddress, Net, NetConfig } from '@plinth/api-director';
import { IpPool } from '@plinth/api-vino';
import { Lab, until } from '@plinth/lab';
import { FOREIGN_KINDS, startEnvironment } from '@plinth/lab-start';
import { APPS } from '../src/apps';
import { allocationsIn } from '../src/ledgers';
import { plinth } from './plinth';

export const eventually = (check) => until(check, { timeoutMs: 120_000 });
export const example = (name) => readFileSync(`deploy/examples/${name}.yaml`, 'utf8');
export const withVms = (count) =>
  example('controlplane/control-plane').replace('roleCount: 3', `roleCount: ${count}`);

const labs = [];
afterAll(() => Promise.all(labs.map((lab) => lab.stop())));

/** All five apps on an empty cluster. */
export async function startCloud() {
  const lab = await Lab.start({ crds: ['deploy/crds', 'deploy/optional-crds'], foreignKinds: FOREIGN_KINDS });
  labs.push(lab);
  const play = await startEnvironment({ lab, image: undefined });
  const flags = [...play.flags].flatMap(([app, own]) =>
    Object.entries(own).map(([name, value]) => [app, `${name}=${value}`]),
  );
  const apps = await Promise.all(
    APPS.map(({ name }) =>
      lab.startApp(name, { args: flags.filter(([app]) => app === name).map(([, flag]) => `--${flag}`) }),
    ),
  );
  const run = (args, input) => plinth(args, { input, env: { KUBECONFIG: lab.controlPlane.kubeconfig } });
  const list = async (kind) => (await lab.client.list(kind)).items;
  const idle = async () => {
    for (const app of [...apps, ...apps]) await app.idle();
  };
  return {
    lab,
    play,
    run,
    list,
    idle,
    async plan(args, input) {
      const { code, stdout, stderr } = await run(
        ['plan', '-o', 'json', ...flags.map(([app, flag]) => `--app-flag=${app}.${flag}`), ...args],
        input,
      );
      expect(stderr).toBe('');
      return { code, text: stdout, ...JSON.parse(stdout) };
    },
    async apply(text) {
      writeFileSync(join(lab.folder, 'edit.yaml'), text);
      await lab.kubectl(['apply', '-f', join(lab.folder, 'edit.yaml')]);
    },
    /** What the examples need from others. */
    async prepare() {
      await lab.kubectl(['apply', '-f', 'deploy/examples/00-namespace.yaml']);
      await play.provide();
    },
    async applyExamples() {
      await lab.kubectl(['apply', '-R', '-f', 'deploy/examples']);
      await this.settled();
    },
    /** A lower count then takes this VM, and frees its addresses. */
    async markVm(name) {
      await lab.kubectl([
        'annotate',
        '-n',
        'openstack',
        'virtualmachine',
        name,
        'osp-director.openstack.org/delete-host=true',
      ]);
      await lab.client.mergePatch(
        NetConfig,
        { namespace: 'openstack', name: 'cloud' },
        { spec: { preserveReservations: false } },
      );
      await this.settled();
    },
    async settled() {
      const { code, stdout } = await run(['status', '-A', '--wait', '--timeout=90s']);
      expect(code && stdout).toBe(0);
      await idle();
    },
    allocations: async () =>
      (await Promise.all([Net, MacAddress, IpPool].map(list))).flat().flatMap(allocationsIn),
  };
}
