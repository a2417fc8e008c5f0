import type {
  Deployment,
  Event,
  Job,
  KubeObject,
  NetworkPolicy,
  Pod,
  PodDisruptionBudget,
  Secret,
  Service,
} from '@plinth/api-kubernetes';
import type { Topology } from '@plinth/api-openstack';
import type { Replica } from '@plinth/runtime';
import type { NamedSecret } from '../config/custom';
import type { DatabaseInputs, SharedLogin } from '../database/gather';
import type { Exposure } from '../exposure';
import type { Checking } from '../health/check';
import type { RouteInputs } from '../network/route';
import type { RbacInputs } from '../rbac';
import type { CatalogInputs, Registration } from '../registration/gather';
import type { ReleaseInputs } from '../release/gather';
import type { TlsSource } from '../tls';
import type { Attachment } from '../workload/attachments';
import type { Owner, Subject } from './subject';

/** What a service's spec decides before anything is read. */
export interface Layout {
  readonly names: { readonly deployment: string; readonly container: string; readonly dbSync: string };
  readonly exposures: readonly Exposure[];
  readonly sharedLogin: SharedLogin;
  /** Set for a service that is in Keystone's catalog and has Keystone validate its tokens. */
  readonly registration?: Registration;
}

/** What the plan of every service rests on. */
export interface ServiceInputs<Api extends Owner = Owner> extends Layout {
  readonly api: Api;
  readonly subject: Subject;
  /** The image that the spec asks for. */
  readonly image: string;
  /** The object of this kind that serves the namespace. */
  readonly serving: KubeObject | undefined;
  /** The Secret of `spec.secret`. */
  readonly secret: Secret | undefined;
  readonly database: DatabaseInputs;
  /** The Secrets with the pods' files, of every revision. */
  readonly revisions: readonly Secret[];
  readonly configSecrets: readonly NamedSecret[];
  readonly tls: readonly TlsSource[];
  readonly topologies: readonly Topology[];
  readonly attachments: readonly Attachment[];
  readonly rbac: RbacInputs;
  readonly services: readonly Service[];
  readonly wayIn: RouteInputs;
  readonly networkPolicy: NetworkPolicy | undefined;
  readonly dbSync: Job | undefined;
  /** The Events in which Jobs say that a pod was refused. */
  readonly refusals: readonly Event[];
  readonly release: ReleaseInputs;
  readonly deployment: Deployment | undefined;
  readonly budget: PodDisruptionBudget | undefined;
  /** All the service's pods, those of Jobs too. */
  readonly pods: readonly Pod[];
  readonly apiPods: readonly Pod[];
  /** Present where `registration` is. */
  readonly catalog: CatalogInputs | undefined;
  readonly checking: Checking;
  readonly replica: Replica | undefined;
  readonly publicRoots: readonly string[];
  readonly now: Date;
}
