import { ConfigMap, type Kind, type KubeObject, type Labels } from '@plinth/api-kubernetes';
import { ensureMarker, isOrphaning, markerRef, noteOrphaning, wasOrphaned } from '../plan/marker';
import type { Reader } from '../plan/reader';
import { RESTORED_ANNOTATION } from '../plan/restore';
import { annotate, isRedundant } from '../plan/write';
import { OutdatedError, type Writer } from '../write/writer';

interface MarkerIo {
  readonly read: Reader;
  readonly writer: Pick<Writer, 'write' | 'writeDeclared'>;
}

/** Creates or adopts the object's marker. Returns the object as it is stored afterwards. */
export async function keepMarker(
  kind: Kind,
  object: KubeObject,
  { data, hasState }: { data: Labels; hasState: boolean },
  { read, writer }: MarkerIo,
): Promise<KubeObject> {
  const live = await read.get(ConfigMap, markerRef(object));
  const write = ensureMarker(object, data, live);
  if (isRedundant(write)) return object;
  // The marker may have lost its owner to an orphaning delete that the cache does not show yet.
  const current = live ? await read.get(kind, object.metadata, { fresh: true }) : object;
  if (current?.metadata.resourceVersion !== object.metadata.resourceVersion)
    throw new OutdatedError('the object has changed since it was read');
  // Orphans name an earlier owner too, but they are no sign of a restore.
  const { stored } =
    hasState && live && wasOrphaned(live)
      ? await writer.write(annotate(kind, object, { [RESTORED_ANNOTATION]: object.metadata.uid }))
      : { stored: undefined };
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
