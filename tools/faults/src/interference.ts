// What others do to a story's objects between its phases. Each sequence must leave the state as it found it.
import { setTimeout } from 'node:timers/promises';
import { annotationOf, isTerminating, type KubeObject, nameOf } from '@plinth/api-kubernetes';
import type { Random } from '@plinth/lab/random';
import { type ApiClient, ifFound } from '@plinth/runtime';
import { FOREIGN_ANNOTATION } from './snapshot';
import type { Story } from './stories/story';

export interface Scene {
  readonly story: Story;
  readonly client: ApiClient;
  readonly namespace: string;
  readonly random: Random;
  objects(): KubeObject[];
  struck(): void;
}

const MOVES = 14;

/** Some moves come before the app has seen the last, some in the middle of its work, and some after it. */
const breathe = (random: Random) => setTimeout(random.pick([0, 20, 150, 600, 1500]));

export async function edit(scene: Scene): Promise<void> {
  const { story, client, namespace, random } = scene;
  const made = new Set<Story['edits'][number]>();
  for (let count = 0; count < MOVES; count++) {
    const chosen = random.pick(story.edits);
    const [there, back] = chosen;
    await (made.delete(chosen) ? back : (made.add(chosen), there))(client, namespace);
    scene.struck();
    await breathe(random);
  }
  for (const [, back] of made) await back(client, namespace);
}

/** Resolves to a check, for afterwards, that the foreign annotations were kept. */
export async function damage(scene: Scene): Promise<() => string[]> {
  const { story, client, random } = scene;
  const annotated = new Set<string | undefined>();
  for (let count = 0; count < MOVES; count++) {
    const { kind, name, patch, isKept } = random.pick(story.children);
    const candidates = scene
      .objects()
      .filter((object) => kind.is(object) && name.test(object.metadata.name) && !isTerminating(object));
    if (candidates.length === 0) continue;
    const { metadata } = random.pick(candidates);
    const annotation = { metadata: { annotations: { [FOREIGN_ANNOTATION]: 'kept' } } };
    const harms = [
      () =>
        ifFound(client.mergePatch(kind, metadata, annotation)).then((live) =>
          annotated.add(live?.metadata.uid),
        ),
      ...(patch ? [() => ifFound(client.mergePatch(kind, metadata, patch))] : []),
      ...(isKept ? [] : [() => client.delete(kind, metadata)]),
    ];
    await random.pick<() => Promise<unknown>>(harms)();
    scene.struck();
    await breathe(random);
  }
  return () =>
    scene
      .objects()
      .filter((object) => annotated.has(object.metadata.uid) && !annotationOf(object, FOREIGN_ANNOTATION))
      .map((object) => `someone else's annotation was taken off ${nameOf(object)}`);
}
