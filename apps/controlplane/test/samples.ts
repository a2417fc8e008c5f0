import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BaremetalSet, Client, ControlPlane, VmSet } from '@plinth/api-director';
import { VirtualMachine } from '@plinth/api-machines';
import { upstreamFolder } from '@plinth/lab';
import { baseImage } from '@plinth/lab-stand-ins';
import { suite } from '@plinth/lab/testing';
import { parse } from 'yaml';
import { CONTROL, generatedSecrets, host, INTERNAL, network, secret, TENANT } from './fixtures';
import { ControlplaneNamespace } from './setup';

const folder = upstreamFolder();

const samplesOf = (kind) =>
  ['baseline', 'current'].flatMap((generation) => {
    const samples = join(folder, 'osp-director', generation, 'samples');
    return readdirSync(samples)
      .map((name) => ({
        path: join(samples, name),
        ...parse(readFileSync(join(samples, name), 'utf8'), { version: '1.1' }),
      }))
      .filter((sample) => sample.kind === kind.kind);
  });

const NETWORKS = [
  CONTROL,
  INTERNAL,
  TENANT,
  network('External', 'external', 3),
  network('Storage', 'storage', 4),
  network('StorageMgmt', 'storage_mgmt', 5),
];

/** The originals' samples. They all name one namespace, so those of a kind take turns. */
export function testSamples() {
  if (!folder) return test.skip("the originals' samples: set PLINTH_UPSTREAM to run these", () => undefined);

  test("the originals' samples apply unchanged and become ready, before or after what they refer to", async () => {
    const ns = await ControlplaneNamespace.empty('openstack');
    const apply = ({ path }) => suite.lab.kubectl(['apply', '--validate=strict', '-f', path]);
    const [planes, vmSets, baremetalSets, clients] = [ControlPlane, VmSet, BaremetalSet, Client].map(
      samplesOf,
    );
    expect([planes, vmSets, baremetalSets, clients].map(({ length }) => length)).toEqual([8, 3, 2, 2]);

    const inTurn = async (kind, samples, check = () => undefined) => {
      // The generations have some in common.
      const distinct = new Map(samples.map((sample) => [JSON.stringify({ ...sample, path: '' }), sample]));
      for (const sample of distinct.values()) {
        await apply(sample);
        const { name } = sample.metadata;
        await check(await ns.provisioned(kind, name), sample);
        await ns.delete(kind, name);
        await ns.gone(kind, name);
      }
    };
    const firsts = [
      [VmSet, vmSets[0]],
      [BaremetalSet, baremetalSets[0]],
      [Client, clients[0]],
    ];
    await ns.put(...generatedSecrets());
    for (const [kind, sample] of [...firsts, [ControlPlane, planes[0]]]) {
      await apply(sample);
      await ns.reports(kind, sample.metadata.name, 'Waiting/');
    }
    await ns.put(
      ns.netConfig({ networks: NETWORKS }),
      secret('userpassword', { NodeRootPassword: 'secret' }),
      baseImage({ name: 'controller-base-img' }),
      baseImage({ name: 'openstack-base-img' }),
      host('samples', 'a', {}, { arbitraryKey: 'arbitraryValue' }),
    );

    const planesThenClients = async () => {
      await inTurn(ControlPlane, planes, ({ status }, { spec }) => {
        expect(status.provisioningStatus.readyCount).toBe(Object.keys(spec.virtualMachineRoles).length);
        expect(Object.keys(status.vipStatus)).toEqual([
          'controlplane',
          ...(spec.openStackRelease === 'wallaby' ? ['ovndbs', 'redis'] : []),
        ]);
      });
      await ns.gone(Client, 'openstackclient');
      await inTurn(Client, clients);
    };
    await Promise.all([
      planesThenClients(),
      inTurn(VmSet, vmSets, async (_set, { spec }) => {
        const vm = await ns.get(VirtualMachine, 'somecustomrole-0');
        expect(vm.spec.dataVolumeTemplates).toHaveLength(1 + (spec.additionalDisks?.length ?? 0));
      }),
      inTurn(BaremetalSet, baremetalSets, ({ status }) =>
        expect(status.baremetalHosts['compute-0'].provisioningState).toBe('provisioned'),
      ),
    ]);
  });
}
