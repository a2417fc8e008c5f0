import { ConfigMap, finalizersOf, type KubeObject, type Labels } from '@plinth/api-kubernetes';
import type { Controller } from '../plan/controller';
import { ensureMarker, isOrphaning, markerRef, noteOrphaning, wasOrphaned } from '../plan/marker';
import type { Reader } from '../plan/reader';
import { RESTORED_ANNOTATION, signOfRestore } from '../plan/restore';
import { annotate, isRedundant } from '../plan/write';
import { OutdatedError, type Writer } from '../write/writer';

interface MarkerIo {
  readonly read: Reader;
  readonly writer: Pick<Writer, 'write' | 'writeDeclared'>;
}

/** Our finalizer is added after the marker, so an object with the finalizer and no marker came from a backup. */
const isNewWithFinalizer = (controller: Controller, object: KubeObject): boolean =>
  object.status === undefined &&
  finalizersOf(object).some((name) => controller.finalizersFor(object).includes(name));

/** What the marker tells about a restore, which has to be put on the object before the marker changes. */
function restoreNotes(controller: Controller, object: KubeObject, marker: ConfigMap | undefined) {
  if (!controller.hasState) return {};
  // Orphans name an earlier owner too, but they are no sign of a restore.
  if (marker && wasOrphaned(marker)) return { [RESTORED_ANNOTATION]: object.metadata.uid };
  return !marker && isNewWithFinalizer(controller, object) ? signOfRestore(object) : {};
}

/** Creates or adopts the object's marker. Returns the object as it is stored afterwards. */
export async function keepMarker(
  controller: Controller,
  object: KubeObject,
  data: Labels,
  { read, writer }: MarkerIo,
): Promise<KubeObject> {
  const { kind } = controller;
  const ref = markerRef(object);
  // Another replica may have made the marker, and this cache may show its finalizer first.
  const live =
    (await read.get(ConfigMap, ref)) ??
    (isNewWithFinalizer(controller, object) ? await read.get(ConfigMap, ref, { fresh: true }) : undefined);
  const write = ensureMarker(object, data, live);
  if (isRedundant(write)) return object;
  // The marker may have lost its owner to an orphaning delete that the cache does not show yet.
  const current = live ? await read.get(kind, object.metadata, { fresh: true }) : object;
  if (current?.metadata.resourceVersion !== object.metadata.resourceVersion)
    throw new OutdatedError('the object has changed since it was read');
  const { stored } = await writer.write(annotate(kind, object, restoreNotes(controller, object, live)));
  await writer.writeDeclared(write);
  return stored ?? object;
}

/** Whether the deletion of the object leaves its dependants. If so, the marker says so from then on. */
export async function checkOrphaning(object: KubeObject, { read, writer }: MarkerIo): Promise<boolean> {
  const marker = await read.get(ConfigMap, markerRef(object), { fresh: true });
  if (!isOrphaning(object, marker)) return false;
  if (marker) await writer.writeDeclared(noteOrphaning(marker));
  return true;
}
