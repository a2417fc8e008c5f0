import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineKind } from '@plinth/api-kubernetes';
import { Lab, until, upstreamFolder } from '@plinth/lab';
import { parse } from 'yaml';

// The steps are those of docs/how-to/take-over.md.

const GENERATIONS = {
  older: ['osp-director/baseline', 'keystone/baseline'],
  newer: ['osp-director/current', 'keystone/current', 'placement/current', 'vino/current'],
};
const WORDS = ['word', '/word', '1', '192.0.2.1', '02:00:00:00:00:01'];

/** An object that has every field of the schema. */
function filled(schema) {
  if (schema.enum) return schema.enum[0];
  if (schema['x-kubernetes-int-or-string']) return 1;
  if (schema.type === 'array') return [filled(schema.items)];
  if (schema.type === 'boolean') return true;
  if (schema.type === 'integer' || schema.type === 'number') return schema.minimum || 1;
  if (schema.format === 'date-time') return '2026-01-01T00:00:00Z';
  if (schema.type === 'string') return WORDS.find((word) => new RegExp(schema.pattern ?? '').test(word));
  if (schema.additionalProperties?.type) return { public: filled(schema.additionalProperties) };
  return Object.fromEntries(
    Object.entries(schema.properties ?? {}).map(([name, field]) => [name, filled(field)]),
  );
}

const webhookFor = (groups) => ({
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'ValidatingWebhookConfiguration',
  metadata: { name: 'original' },
  webhooks: [
    {
      name: 'original.example.org',
      // The Service went with the operator, so nothing is dialled.
      clientConfig: { service: { namespace: 'default', name: 'stopped' } },
      rules: [{ apiGroups: groups, apiVersions: ['*'], resources: ['*'], operations: ['CREATE', 'UPDATE'] }],
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
    },
  ],
});

async function takeOver(lab, folders) {
  const files = folders.flatMap((folder) => {
    const crds = join(upstreamFolder(), folder, 'crds');
    // The core kinds stay another operator's.
    return readdirSync(crds).flatMap((name) => (name.startsWith('core.') ? [] : join(crds, name)));
  });
  await lab.kubectl(['create', ...files.flatMap((file) => ['-f', file])]);
  await lab.kubectl([
    'create',
    '-f',
    join(upstreamFolder(), 'placement/current/crds', 'core.openstack.org_openstackversions.yaml'),
  ]);
  await lab.install([]);

  const stored = [];
  for (const { spec } of files.map((file) => parse(readFileSync(file, 'utf8'), { version: '1.1' }))) {
    for (const { name, schema, subresources } of spec.versions.filter(({ served }) => served)) {
      const kind = defineKind({ group: spec.group, version: name, ...spec.names, namespaced: true });
      const full = {
        ...filled(schema.openAPIV3Schema),
        apiVersion: kind.apiVersion,
        kind: kind.kind,
        metadata: { namespace: 'default', name },
      };
      const created = await lab.client.create(kind, full);
      if (subresources?.status) await lab.client.replaceStatus(kind, created, full.status);
      stored.push([kind, await lab.client.get(kind, full.metadata)]);
    }
  }
  const touch = ([kind, { metadata }]) =>
    lab.client.mergePatch(kind, metadata, { metadata: { labels: { by: 'plinth' } } });
  await lab.kubectl(['create', '-f', '-'], [webhookFor([...new Set(stored.map(([kind]) => kind.group))])]);
  await until(() => expect(touch(stored[0])).rejects.toThrow('failed calling webhook'));

  await lab.kubectl(['delete', 'validatingwebhookconfiguration', 'original']);
  await lab.kubectl(['apply', '--server-side', '--force-conflicts', '-R', '-f', 'deploy/crds']);
  await expect(lab.kubectl(['create', '-f', 'deploy/optional-crds'])).rejects.toThrow('already exists');
  // Each at its first generation: the one that was there has stayed, and the other has been made.
  const core = ['openstackversions', 'openstackcontrolplanes'].map(
    (plural) => `${plural}.core.openstack.org`,
  );
  expect(await lab.kubectl(['get', 'crd', ...core, '-o', 'jsonpath={.items[*].metadata.generation}'])).toBe(
    '1 1',
  );
  await lab.install([]);
  // Only our CRD has this, so the server has taken the new ones up.
  await until(() => lab.kubectl(['get', 'keystoneapi/v1beta1', '--subresource=scale']));
  return Promise.all(stored.map(async (entry) => [entry[1], await until(() => touch(entry))]));
}

if (!upstreamFolder()) {
  test.skip("takeover from the originals' CRDs: set PLINTH_UPSTREAM to run this", () => undefined);
} else {
  test.concurrent.each(Object.entries(GENERATIONS))(
    "our CRDs replace the %s originals', and objects of each served version can be written again with every field",
    async (_generation, folders) => {
      const lab = await Lab.start();
      try {
        const pairs = await takeOver(lab, folders);
        expect(pairs.length).toBeGreaterThan(10);
        for (const [{ apiVersion, kind, spec, status, metadata }, after] of pairs)
          expect(after).toMatchObject({
            apiVersion,
            kind,
            metadata: { uid: metadata.uid },
            spec,
            ...(status && { status }),
          });
      } finally {
        await lab.stop();
      }
    },
    600_000,
  );
}
