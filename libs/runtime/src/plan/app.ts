import type { Controller } from './controller';
import type { PolicyRule } from './permissions';
import type { Reader } from './reader';
import type { Use } from './use';

export interface Flag {
  /** How `--help` shows the value, such as `host:port`. */
  readonly value: string;
  readonly description: string;
  readonly default?: string;
  /** Environment variables that work beside `PLINTH_<FLAG>`. */
  readonly aliases?: readonly string[];
}

/** A metric that is worked out from the cache at each scrape, so it cannot outlive its object. */
export interface GaugeDefinition {
  readonly name: string;
  readonly help: string;
  readonly labelNames: readonly string[];
  /** `onError` is for what spoils only some of the samples. */
  collect(
    read: Reader,
    onError?: (error: unknown) => void,
  ): Promise<{ labels: Record<string, string>; value: number }[]>;
}

export interface AppParts {
  /** Every kind that a controller reconciles, reads or writes. */
  readonly uses: readonly Use[];
  readonly controllers: readonly Controller[];
  /** Rights that the app hands on in Roles. Kubernetes lets it grant only what it has. */
  readonly grants?: readonly PolicyRule[];
  readonly gauges?: readonly GaugeDefinition[];
}

export interface App {
  readonly name: string;
  readonly summary: string;
  /** Its namespaces share so much that one replica must work on them all. */
  readonly isUnsharded?: boolean;
  /** Flags beside those that every app has. */
  readonly flags?: Readonly<Record<string, Flag>>;
  assemble(flags: ReadonlyMap<string, string>): AppParts;
}

/** The app's field manager, user agent and role, and the start of its Lease's name. */
export const identityOf = (app: App): string => `plinth-${app.name}`;
