import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { IpSet, NetConfig } from '@plinth/api-director';
import { missingFromOurCrd, upstreamFolder } from '@plinth/lab';
import { suite } from '@plinth/lab/testing';
import { parse } from 'yaml';
import { shownOn, vmSet } from './fixtures';
import { NetconfigNamespace, useNetconfig } from './setup';

const folder = upstreamFolder();
const files = (kind, pattern) =>
  ['baseline', 'current'].flatMap((generation) =>
    readdirSync(join(folder, 'osp-director', generation, kind))
      .filter((name) => pattern.test(name))
      .map((name) => `${generation}/${kind}/${name}`),
  );
const path = (file) => join(folder, 'osp-director', file);
const read = (file) => parse(readFileSync(path(file), 'utf8'), { version: '1.1' });
const kubectl = (ns, ...args) => suite.lab.kubectl([...args, '-n', ns.namespace]);

if (!folder) {
  test.skip("the originals' samples and CRDs: set PLINTH_UPSTREAM to run these", () => undefined);
} else {
  useNetconfig();

  test.each(files('samples', /openstacknetconfig/))(
    '%s applies unchanged, becomes ready and can be deleted',
    async (file) => {
      const ns = await NetconfigNamespace.create();
      const { metadata, spec } = read(file);
      const subnets = spec.networks.flatMap((network) => network.subnets.map(({ name }) => name));
      await kubectl(ns, 'apply', '-f', path(file));
      await ns.settled();
      const config = await ns.inState(NetConfig, metadata.name, 'Configured', {
        message: `OpenStackNetConfig ${metadata.name} all resources configured`,
      });
      expect(config.status.provisioningStatus).toMatchObject({
        netDesiredCount: subnets.length,
        netReadyCount: subnets.length,
      });

      if (subnets.includes('internal_api')) {
        const [sample] = files('samples', /openstackipset/);
        await kubectl(ns, 'apply', '-f', path(sample));
        const set = await ns.inState(IpSet, read(sample).metadata.name, 'Provisioned');
        expect(shownOn(set, 'internal_api')).toEqual({
          redis: spec.reservations ? '172.17.0.11/24' : '172.17.0.10/24',
        });
        await kubectl(ns, 'delete', '-f', path(sample));
      }
      if (spec.reservations?.['controller-0']) {
        const { ipReservations, macReservations } = spec.reservations['controller-0'];
        await ns.put(vmSet('Controller', ['controller-0'], subnets));
        await ns.until(NetConfig, metadata.name, ({ status }) =>
          expect(status.hosts['controller-0']).toEqual({
            ipaddresses: Object.fromEntries(
              Object.entries(ipReservations).map(([name, ip]) => [name, `${ip}/24`]),
            ),
            ovnBridgeMacAdresses: macReservations,
          }),
        );
        await kubectl(ns, 'delete', 'osvmset', 'controller');
      }
      // The samples share their bridges, so each must be gone before the next.
      await kubectl(ns, 'delete', '-f', path(file), '--timeout=40s');
    },
  );

  describe('the consumer kinds', () => {
    beforeAll(() => suite.lab.kubectl(['create', 'namespace', 'openstack']));

    test.each(files('samples', /controlplane|vmset|baremetalset|client/))(
      '%s passes our CRD',
      async (file) => {
        expect(
          await suite.lab.kubectl(['apply', '--dry-run=server', '--validate=strict', '-f', path(file)]),
        ).toContain('created');
      },
    );
  });

  test.each(files('crds', /^(?!.*backuprequests)/))(
    'our CRD has every version, field, short name and column of %s',
    (file) => {
      expect(missingFromOurCrd(path(file))).toEqual([]);
    },
  );
}
