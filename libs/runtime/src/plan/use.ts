import type { Kind, Labels, Selector } from '@plinth/api-kubernetes';
import type { Action, Write } from './write';

/** Among a use's `namespaces`, this stands for all. */
export const ALL_NAMESPACES = '';

/** What an app does with a kind. Its watches and its RBAC both follow from this. */
export interface Use {
  readonly kind: Kind;
  /** The writes that plans may make. Any other is refused before it is sent. */
  readonly writes?: readonly Exclude<Write['type'], 'invoke'>[];
  /** They are made in this namespace alone, so an app that is limited to `--namespaces` only reads the others. */
  readonly writesOnlyIn?: string;
  /** With `writesOnlyIn`: those of the writes that are also made in the namespaces of `--namespaces`. */
  readonly writesInManaged?: Use['writes'];
  /** The actions that plans may invoke. */
  readonly actions?: readonly Action[];
  /** Writes change the owners of objects that exist. Clusters that check this, as OpenShift does, want the right to delete. */
  readonly setsOwners?: boolean;
  /** The verbs on subresources that the API server checks when the object itself is written. */
  readonly subresources?: Readonly<Record<string, readonly string[]>>;
  /** The original's CRD may drop the fields that it lacks. Any other kind's write is then refused, so that nothing is lost. */
  readonly mayBePruned?: boolean;
  /** Watch only objects with these labels. All others count as absent. */
  readonly labels?: Selector;
  /** Watch only objects that have these values, in fields that the API server can select by. */
  readonly fields?: Labels;
  /** Watch these namespaces, whatever `--namespaces` says. */
  readonly namespaces?: readonly string[];
  /** Watch these namespaces beside those of `--namespaces`. */
  readonly alsoIn?: readonly string[];
  /** Nothing irreversible rests on this kind, so such plans need not ask the API server whether it is current. */
  readonly mayLag?: boolean;
  /** Hold only names and versions, and fetch an object when it is read: for kinds that are mostly other people's. */
  readonly onDemand?: boolean;
  /**
   * With `onDemand`: the watch carries whole objects, so those that were read stay current without a request. The rest
   * are still dropped. For kinds whose status we wait for, and which hold no secrets.
   */
  readonly followed?: boolean;
}
