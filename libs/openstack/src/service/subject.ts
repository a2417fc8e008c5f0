import type { Kind, KubeObject, Labels, ObjectMeta } from '@plinth/api-kubernetes';
import type { ServiceSpec, ServiceSpecWithDefaults, ServiceStatus } from '@plinth/api-openstack';
import { annotate, childMetadata, type Write } from '@plinth/runtime';
import type { FinalizerNames } from '../finalizers';
import type { UpgradePath } from '../release/path';

/** A KeystoneAPI, a PlacementAPI or their like, as it is stored. */
export interface ServiceObject extends KubeObject {
  spec: ServiceSpec;
  status?: ServiceStatus;
}

/** The same, with its defaults. */
export interface Owner extends ServiceObject {
  spec: ServiceSpecWithDefaults & { secret: string };
}

/** The constants that differ from one OpenStack service to the next. */
export interface Profile {
  /** The kind that asks for the service. */
  readonly kind: Kind<ServiceObject>;
  /** Names its schema, its folder in `/etc`, its `service` label and its `-manage` command. */
  readonly name: string;
  /** Its name on PyPI. */
  readonly distribution: string;
  readonly port: number;
  /** The user in the Kolla images. Other images run under it just as well. */
  readonly uid: number;
  /** Answers without a token. */
  readonly probePath: string;
  /** A request that a new pod sends itself, and the status that it must get, without the words of `unless`. */
  readonly trial: {
    readonly path: string;
    readonly body?: unknown;
    readonly status: number;
    readonly unless?: string;
  };
  /** For a service in the catalog: a request that needs a token and the database, and changes nothing. */
  readonly checkPath?: string;
  /** Patterns of `section/option` for the options that no library declares, as their names are the user's. */
  readonly freeOptions?: readonly string[];
  /** Python modules of its own. `launch.sh <service> script <name>` calls `main`, and the pods answer with `check`. */
  readonly scripts?: Readonly<Record<string, string>>;
  /** The Python function that returns its WSGI application. */
  readonly wsgi: {
    readonly module: string;
    readonly factory: string;
    /** Words of a message that is never logged, by the name of its logger. */
    readonly muted?: Readonly<Record<string, string>>;
  };
  /** The section of its configuration that has the database connection. */
  readonly databaseSection: string;
  readonly schema: {
    /** The folder of its Alembic migrations, from its package on. */
    readonly migrations: string;
    /** A module whose `RELEASES` names the subfolders that count. Without it, all do. */
    readonly releases?: string;
    /** A table that has rows once the service is in use. */
    readonly table: string;
  };
  /** The launcher's arguments that migrate the schema all at once. */
  readonly syncSchema: readonly string[];
  readonly upgrades: UpgradePath;
  /** Its finalizer on other operators' objects, and then that finalizer's earlier spellings. */
  readonly finalizers: FinalizerNames;
}

/** The service that is being planned. */
export interface Subject {
  readonly profile: Profile;
  readonly owner: Owner;
}

/** `Placement`, for the profile `placement`. */
export const titleOf = ({ name }: Profile): string => name.charAt(0).toUpperCase() + name.slice(1);

export const labelsOf = ({ profile, owner }: Subject): Labels => ({
  service: profile.name,
  owner: owner.metadata.name,
});

/** What tells the API pods from those of Jobs. A Deployment's selector cannot change, so it lacks this. */
export const COMPONENT = { api: { component: 'api' }, job: { component: 'job' } };

export const ownedMetadata = (subject: Subject, name: string, labels = labelsOf(subject)): ObjectMeta =>
  childMetadata(subject.owner, name, labels);

/** The labels of its ConfigMaps and Secrets. */
export function ownerLabelsOf({ profile, owner }: Subject): Labels {
  const { name, namespace = '', uid = '' } = owner.metadata;
  const prefix = `${profile.name}.openstack.org`;
  return { [`${prefix}/name`]: name, [`${prefix}/namespace`]: namespace, [`${prefix}/uid`]: uid };
}

/** An annotation that permits something dangerous is removed once it has been used. */
export const removeAnnotation = ({ profile, owner }: Subject, name: string): Write[] => [
  annotate(profile.kind, owner, { [name]: undefined }),
];
