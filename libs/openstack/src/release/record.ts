import { ConfigMap, own } from '@plinth/api-kubernetes';
import { beside, update, type Write } from '@plinth/runtime';
import type { Subject } from '../service/subject';
import { versionIn } from './path';

/** An image, and the version of the service in it. */
export interface Build {
  readonly image: string;
  readonly version: string;
  /** The last migrations in the image, separated by spaces, where they are known. */
  readonly migrations?: string;
}

/** What is known of the schema's release. A step is stored here before it starts, so a crash cannot hide one. */
export interface ReleaseRecord {
  /** The release that the schema was completed for. */
  readonly current?: Build;
  /** The last other image whose release was looked up. */
  readonly examined?: Build;
  readonly upgrade?: Build & { readonly step: string; readonly started: string };
  /** The version of an upgrade that was given up. The schema may have its additions. */
  readonly abandoned?: string;
  /** When a new schema was last allowed. Whatever filled the old one has to run again. */
  readonly renewed?: string;
}

export const recordName = ({ profile }: Subject): string => `${profile.name}-release`;

/** A part that cannot be read counts as absent, and is learned again. */
export function recordIn(live: ConfigMap | undefined): ReleaseRecord {
  const field = (key: string) => own(live?.data, key);
  const build = (part: string): Build | undefined => {
    const image = field(`${part}.image`);
    const version = versionIn(field(`${part}.version`));
    return image && version ? { image, version, migrations: field(`${part}.migrations`) } : undefined;
  };
  const current = build('current');
  const target = build('upgrade');
  const progress = { step: field('upgrade.step') ?? '', started: field('upgrade.started') ?? '' };
  return {
    current,
    examined: build('examined'),
    upgrade: current && target && { ...target, ...progress },
    abandoned: field('abandoned'),
    renewed: field('renewed'),
  };
}

/** The image's version, if it has been looked up. */
export const buildIn = ({ current, upgrade, examined }: ReleaseRecord, image: string): Build | undefined =>
  [current, upgrade, examined].find((build) => build?.image === image);

/** It has no owner: it describes the database, which outlives the object too. */
export function store(subject: Subject, record: ReleaseRecord, live?: ConfigMap): Write {
  const { abandoned, renewed = recordIn(live).renewed, ...parts } = record;
  const fields = Object.entries(parts).flatMap(([part, build]: [string, Build | undefined]) =>
    Object.entries({ ...build }).flatMap(([key, value]) =>
      value ? [[`${part}.${key}`, value] as const] : [],
    ),
  );
  const data = {
    ...Object.fromEntries(fields),
    ...(abandoned && { abandoned }),
    ...(renewed && { renewed }),
  };
  return update(
    ConfigMap,
    { metadata: live?.metadata ?? beside(subject.owner, recordName(subject)), data },
    live,
  );
}
