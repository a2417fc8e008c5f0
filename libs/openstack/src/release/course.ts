import { type Outcome, stalled } from '@plinth/conditions';
import { releaseOf, ROLL, stepName, stepsTo, successorsOf, type UpgradePath } from './path';
import { type Build, buildIn, type ReleaseRecord } from './record';

/** Names an image that may run although it would be refused. */
export const ALLOW_IMAGE = 'plinth.internal/allow-image';

/** Lets the next sync make a schema that is gone, or migrate one that is older than the record says. */
export const ALLOW_NEW_SCHEMA = 'plinth.internal/allow-new-schema';

export interface Request {
  readonly path: UpgradePath;
  readonly record: ReleaseRecord;
  readonly image: string;
  /** Another image that has served, for when nothing is recorded. */
  readonly predecessor?: string;
  readonly isForced: boolean;
  readonly now: string;
}

/** What to do about the spec's image. `record` is stored first, and `serving` is what the pods run meanwhile. */
export type Course = { readonly record: ReleaseRecord; readonly serving?: Build } & (
  | { readonly kind: 'examine'; readonly image: string; readonly as: 'current' | 'examined' }
  | { readonly kind: 'install'; readonly serving: Build }
  | { readonly kind: 'keep' }
  | { readonly kind: 'upgrade'; readonly from: Build; readonly upgrade: Upgrade }
  | { readonly kind: 'refuse'; readonly refusal: Outcome }
);

type Upgrade = NonNullable<ReleaseRecord['upgrade']>;

/** How far an upgrade is from its roll: negative before it. A step that is not known starts it again. */
function progressOf(path: UpgradePath, upgrade: Upgrade): number {
  const names = stepsTo(path, releaseOf(upgrade)).map(stepName);
  return names.indexOf(upgrade.step) - names.indexOf(ROLL);
}

export const buildOf = ({ image, version, migrations }: Build): Build => ({ image, version, migrations });

export function chooseCourse(request: Request): Course {
  const { path, record, image, predecessor, isForced } = request;
  const { current, upgrade } = record;
  if (!current && predecessor !== undefined && !isForced && !record.renewed)
    return { kind: 'examine', record, image: predecessor, as: 'current' };

  const serving = upgrade && progressOf(path, upgrade) >= 0 ? upgrade : current;
  const known = buildIn(record, image);
  if (!known) return { kind: 'examine', record, serving, image, as: 'examined' };
  const wanted = buildOf(known);
  if (!current) return { kind: 'install', record, serving: wanted };

  const release = releaseOf(wanted);
  if (upgrade && release === releaseOf(upgrade))
    return upgrading(request, current, { ...upgrade, ...wanted });
  // Past the roll, the schema is the new release's alone.
  const schema = upgrade && progressOf(path, upgrade) > 0 ? upgrade : current;
  if (release === releaseOf(schema)) {
    const abandoned = upgrade?.version ?? record.abandoned;
    return { kind: 'keep', record: { current: wanted, abandoned }, serving: wanted };
  }
  if (isForced && release < releaseOf(schema))
    return { kind: 'install', record: { ...record, examined: wanted }, serving: wanted };
  if (!upgrade && release > releaseOf(current))
    if (isForced || successorsOf(path, releaseOf(current)).includes(release))
      return upgrading(request, current, { ...wanted, step: '', started: request.now });
  return { kind: 'refuse', record, serving, refusal: refusal(request, schema, wanted) };
}

function upgrading({ path }: Request, from: Build, begun: Upgrade): Course {
  const isKnown = stepsTo(path, releaseOf(begun)).some((step) => stepName(step) === begun.step);
  const upgrade = isKnown ? begun : { ...begun, step: path.before[0].name };
  const serving = progressOf(path, upgrade) >= 0 ? upgrade : from;
  return { kind: 'upgrade', record: { current: from, upgrade }, serving, from, upgrade };
}

function refusal({ path, record: { upgrade } }: Request, schema: Build, wanted: Build): Outcome {
  const found = `the image ${wanted.image} has version ${wanted.version}`;
  const override = `annotate this object with ${ALLOW_IMAGE}=${wanted.image}`;
  const reachable = upgrade ? [releaseOf(upgrade)] : successorsOf(path, releaseOf(schema));
  const allowed = `use an image of release ${[...new Set([releaseOf(schema), ...reachable])].join(' or ')}`;
  const refuse = (reason: string, cause: string, remedy: string) =>
    stalled(reason, cause, { remedy, field: 'spec.containerImage' });
  if (releaseOf(wanted) < releaseOf(schema))
    return refuse(
      'Downgrade',
      `${found}, but the schema is of ${schema.version}, and OpenStack has no downgrade`,
      `${allowed}, or restore a backup of the database from release ${releaseOf(wanted)} and then ${override}`,
    );
  if (upgrade)
    return refuse(
      'UpgradeUnfinished',
      `${found}, but the upgrade to ${upgrade.version} is not finished`,
      `${allowed} first`,
    );
  return refuse(
    'UnsupportedUpgrade',
    `${found}, and OpenStack does not support that jump from ${schema.version}`,
    `${allowed}, or to try it all the same ${override}`,
  );
}

/** The record once the upgrade's step has succeeded. */
export function afterStep(path: UpgradePath, from: Build, upgrade: Upgrade): ReleaseRecord {
  const names = stepsTo(path, releaseOf(upgrade)).map(stepName);
  const step = names[names.indexOf(upgrade.step) + 1];
  return step === undefined
    ? { current: buildOf(upgrade) }
    : { current: from, upgrade: { ...upgrade, step } };
}
