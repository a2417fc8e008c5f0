import { complete, hasLabels, nameOf, Secret, secretData, secretValue } from '@plinth/api-kubernetes';
import { isRedundant, targetOf } from '@plinth/runtime';
import { stringify } from 'yaml';

export const NOW = new Date('2026-01-01T00:00:00Z');

/** An object as the API server would return it from the namespace `cloud`. */
export const stored = (kind, name, body = {}, metadata = {}) =>
  complete(kind, {
    ...body,
    metadata: { namespace: 'cloud', name, uid: `uid-${name}`, generation: 1, ...metadata },
  });

export const storedSecret = (name, values) => stored(Secret, name, { data: secretData(values) });

function readerOf(objects, notInstalled) {
  return {
    get: async (kind, { name }) => objects.find((object) => kind.is(object) && object.metadata.name === name),
    list: async (kind, { labels, namePrefix = '' } = {}) =>
      objects.filter(
        (object) =>
          kind.is(object) && hasLabels(object, labels) && object.metadata.name.startsWith(namePrefix),
      ),
    isInstalled: (kind) => !notInstalled.includes(kind),
  };
}

/** Gathers, plans and reports once on plain data, as if no write changed anything. */
export async function runPass(controller, object, others = [], { notInstalled = [] } = {}) {
  const pass = await controller.gather(object, {
    read: readerOf([object, ...others], notInstalled),
    now: NOW,
    randomBytes: (count) => Uint8Array.from({ length: count }, (_, index) => index),
    publicRoots: [],
  });
  const { steps } = pass.plan();
  const ready = new Set();
  const results = steps.map((step) => {
    const outcome = (step.needs ?? []).every((id) => ready.has(id)) ? step.outcome : undefined;
    if (outcome?.kind === 'ready') ready.add(step.id);
    return { step, outcome, stored: [], changed: false };
  });
  const writesOf = (some) => some.flatMap(({ writes = [] }) => writes).filter((write) => !isRedundant(write));
  const made = writesOf(results.filter(({ outcome }) => outcome).map(({ step }) => step));
  const status = pass.report(results, NOW);
  return {
    status,
    condition: (type) => status.conditions.find((condition) => condition.type === type),
    /** The writes of the steps that run, such as `apply Secret nova`. */
    writes: made.map((write) => `${write.type} ${nameOf(targetOf(write))}`),
    /** The object of that name, such as `Secret nova` and without a revision, that a step would write once its turn came. */
    rendered: (name) =>
      writesOf(steps)
        .map(targetOf)
        .find((target) => nameOf(target).replace(/-[0-9a-f]{10}$/, '') === name),
  };
}

/** A Secret's files, one below the other, for a golden file. */
export const filesOf = (secret) =>
  Object.keys(secret.data)
    .sort()
    .map((name) => `--- ${name}\n${secretValue(secret, name)}`)
    .join('\n');

export const yamlOf = (object) =>
  stringify(JSON.parse(JSON.stringify(object)), { sortMapEntries: true, lineWidth: 0 });
