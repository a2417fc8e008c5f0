// What others do to a lifecycle's objects between its phases. Each sequence must leave the state as it found it.
import { setTimeout } from 'node:timers/promises';
import { annotationOf, isTerminating, type KubeObject, nameOf } from '@plinth/api-kubernetes';
import type { Random } from '@plinth/lab/random';
import { type ApiClient, ifFound } from '@plinth/runtime';
import { FOREIGN_ANNOTATION } from './snapshot';
import type { Lifecycle } from './lifecycles/lifecycle';

export interface InterferenceContext {
  readonly lifecycle: Lifecycle;
  readonly client: ApiClient;
  readonly namespace: string;
  readonly random: Random;
  objects(): KubeObject[];
  countInjection(): void;
}

const ACTIONS = 14;

/** A random pause, so that the next action comes before, during or after the app's work on the last. */
const randomPause = (random: Random) => setTimeout(random.pick([0, 20, 150, 600, 1500]));

export async function edit(context: InterferenceContext): Promise<void> {
  const { lifecycle, client, namespace, random } = context;
  const made = new Set<Lifecycle['edits'][number]>();
  for (let count = 0; count < ACTIONS; count++) {
    const chosen = random.pick(lifecycle.edits);
    const [there, back] = chosen;
    await (made.delete(chosen) ? back : (made.add(chosen), there))(client, namespace);
    context.countInjection();
    await randomPause(random);
  }
  for (const [, back] of made) await back(client, namespace);
}

/** Resolves to a check, for afterwards, that the foreign annotations were kept. */
export async function damage(context: InterferenceContext): Promise<() => string[]> {
  const { lifecycle, client, random } = context;
  const annotated = new Set<string | undefined>();
  for (let count = 0; count < ACTIONS; count++) {
    const { kind, name, patch, isKept } = random.pick(lifecycle.children);
    const candidates = context
      .objects()
      .filter((object) => kind.is(object) && name.test(object.metadata.name) && !isTerminating(object));
    if (candidates.length === 0) continue;
    const { metadata } = random.pick(candidates);
    const annotation = { metadata: { annotations: { [FOREIGN_ANNOTATION]: 'kept' } } };
    const choices = [
      () =>
        ifFound(client.mergePatch(kind, metadata, annotation)).then((live) =>
          annotated.add(live?.metadata.uid),
        ),
      ...(patch ? [() => ifFound(client.mergePatch(kind, metadata, patch))] : []),
      ...(isKept ? [] : [() => client.delete(kind, metadata)]),
    ];
    await random.pick<() => Promise<unknown>>(choices)();
    context.countInjection();
    await randomPause(random);
  }
  return () =>
    context
      .objects()
      .filter((object) => annotated.has(object.metadata.uid) && !annotationOf(object, FOREIGN_ANNOTATION))
      .map((object) => `someone else's annotation was taken off ${nameOf(object)}`);
}
