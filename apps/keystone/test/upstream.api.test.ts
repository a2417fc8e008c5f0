import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { KeystoneEndpoint, KeystoneService } from '@plinth/api-keystone';
import { Route } from '@plinth/api-openstack';
import { missingFromOurCrd, upstreamFolder } from '@plinth/lab';
import { suite } from '@plinth/lab/testing';
import { certificates, memcached, passwords, valuesOf } from './fixtures';
import { namespaceWith, useKeystone } from './setup';

const folder = upstreamFolder();
const files = (kind, pattern) =>
  ['baseline', 'current'].flatMap((generation) =>
    readdirSync(join(folder, 'keystone', generation, kind))
      .filter((name) => pattern.test(name))
      .map((name) => `${generation}/${kind}/${name}`),
  );

if (!folder) {
  test.skip("the originals' samples and CRDs: set PLINTH_UPSTREAM to run these", () => undefined);
} else {
  useKeystone();

  test.concurrent.each(files('samples', /keystoneapi/))(
    '%s applies unchanged and becomes ready, and so does its catalog',
    async (file) => {
      const ns = await namespaceWith();
      const apply = (sample) =>
        suite.lab.kubectl(['apply', '-n', ns.namespace, '-f', join(folder, 'keystone', sample)]);
      const [bundle, outer, inner] = certificates(ns.namespace);
      suite.keystone.present(ns.namespace, valuesOf(inner));
      await apply(file);
      await ns.put(
        passwords({ KeystoneDatabasePassword: 'database-pw-1' }),
        memcached(),
        bundle,
        outer,
        inner,
      );
      if (file.startsWith('baseline'))
        await ns.eventually(() =>
          ns.patch(Route, 'keystone-public', { spec: { host: 'keystone.example.org' } }),
        );
      await ns.ready();
      for (const sample of files('samples', /service|endpoint/).filter((name) => name[0] === file[0]))
        await apply(sample);
      await ns.ready(KeystoneService, 'placement');
      expect(Object.keys((await ns.ready(KeystoneEndpoint, 'placement')).status.endpointIDs)).toEqual([
        'admin',
        'internal',
        'public',
      ]);
    },
  );

  test.each(files('crds', /./))('our CRD has every version, field and column of %s', (file) => {
    expect(missingFromOurCrd(join(folder, 'keystone', file))).toEqual([]);
  });
}
