import { isRecord, type KubeObject, own } from '@plinth/api-kubernetes';
import { BoundedMap } from '../bounded-map';

const MAX_SHARED = 200;

/** The `managedFields` of objects that are rendered alike are alike too, and larger than the objects. */
export class SharedFields {
  private readonly trees = new BoundedMap<string, unknown>(MAX_SHARED);

  /** An equal object, whose trees of spec and status fields are those of any earlier one with the same. */
  share(object: KubeObject): KubeObject {
    const managedFields = object.metadata.managedFields?.map((entry) => {
      const fieldsV1: unknown = entry.fieldsV1;
      if (!isRecord(fieldsV1)) return entry;
      const parts = ['f:spec', 'f:status'].filter((part) => Object.hasOwn(fieldsV1, part));
      const shared = Object.fromEntries(parts.map((part) => [part, this.first(own(fieldsV1, part))]));
      return { ...entry, fieldsV1: { ...fieldsV1, ...shared } };
    });
    return { ...object, metadata: { ...object.metadata, managedFields } };
  }

  private first(tree: unknown): unknown {
    return this.trees.getOrCompute(JSON.stringify(tree), () => tree);
  }
}
