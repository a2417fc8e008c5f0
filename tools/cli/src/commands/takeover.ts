import { labelOf, resourceName } from '@plinth/api-kubernetes';
import { APPS } from '../apps';
import { appFlags } from '../cluster/app-flags';
import { type Cluster, type ClusterOptions, withCluster } from '../cluster/connect';
import type { Forecast } from '../dry-run/outcome';
import { CommandError } from '../errors';
import { showChange } from '../output/changes';
import { count, type Format, print, printable, section } from '../output/print';
import {
  crdsInTheWay,
  flagsFor,
  novaRunsPlacement,
  operatorsIn,
  quoted,
  runningOriginals,
  webhooksInTheWay,
  type Obstacle,
  type Operator,
} from '../takeover/obstacles';
import { NOVA, UMBRELLA } from '../takeover/originals';
import { lossesOf, namespacesIn, rehearse } from '../takeover/rehearsal';
import { readSurvey, type Survey } from '../takeover/survey';

interface Options extends ClusterOptions {
  readonly output: Format;
  readonly appFlag?: readonly string[];
}

interface Step {
  readonly title: string;
  readonly commands: readonly string[];
}

interface Report extends Pick<Forecast, 'objects' | 'restarts' | 'notReady' | 'assumptions'> {
  readonly operators: readonly Operator[];
  readonly inTheWay: readonly Obstacle[];
  readonly ignoredKinds: readonly { kind: string; objects: number }[];
  readonly losses: readonly string[];
  readonly steps: readonly Step[];
}

const commandsOf = (obstacles: readonly Obstacle[]) => obstacles.flatMap(({ commands }) => commands);

function installCommand({ deployments }: Survey, apps: readonly string[], flags: readonly string[]): string {
  const installed = deployments.find((each) => labelOf(each, 'app.kubernetes.io/part-of') === 'plinth');
  const start = installed
    ? [
        `helm upgrade ${quoted(labelOf(installed, 'app.kubernetes.io/instance') ?? 'plinth')} deploy/chart`,
        `-n ${installed.metadata.namespace ?? ''} --reset-then-reuse-values`,
        ...apps.map((name) => `--set ${name}.enabled=true`),
      ]
    : [
        'helm install plinth deploy/chart -n plinth-system --create-namespace',
        ...APPS.filter(({ name }) => !apps.includes(name)).map(({ name }) => `--set ${name}.enabled=false`),
      ];
  const values = flags.map((flag) => `--set-literal ${quoted(flag.replace('.', '.flags.'))}`);
  return [...start, '--set image.repository="${IMAGE_REPOSITORY:?}"', ...values].join(' ');
}

function stepsFor(survey: Survey, flags: readonly string[]): Step[] {
  const apps = survey.originals.flatMap((original) => original.apps);
  const crds = crdsInTheWay(survey);
  const inUse = survey.kinds
    .filter(({ objects }) => objects.length > 0)
    .map(({ kind }) => resourceName(kind));
  const kinds = [...inUse, 'secrets', 'configmaps'].join();
  const steps = [
    {
      title: "Check that IMAGE_REPOSITORY says where you have pushed Plinth's images",
      commands: ['echo "${IMAGE_REPOSITORY:?set it as in registry.example.org/plinth}"'],
    },
    {
      title: 'Back up the objects and their Secrets',
      commands: namespacesIn(survey).map(
        (name) => `(umask 077 && kubectl get ${kinds} -n ${name} -o yaml > ${name}.yaml)`,
      ),
    },
    {
      title: 'Stop the original',
      commands: commandsOf(runningOriginals(survey)),
    },
    { title: 'Remove its webhooks', commands: commandsOf(webhooksInTheWay(survey)) },
    {
      title: 'Replace its CRDs',
      commands: [
        ...commandsOf(crds),
        ...(crds.length > 0 ? apps : []).map(
          (app) => `plinth crds ${app} | kubectl apply --server-side --force-conflicts -f -`,
        ),
      ],
    },
    { title: 'Install the apps', commands: [installCommand(survey, apps, flags)] },
    { title: 'Wait until everything is ready', commands: ['plinth status -A --wait'] },
  ];
  return steps.filter(({ commands }) => commands.length > 0);
}

async function reportOn(cluster: Cluster, given: readonly string[]): Promise<Report> {
  const found = await readSurvey(cluster);
  const replacesUmbrella = given.includes('placement.control-plane-mode=standalone');
  const survey = replacesUmbrella ? { ...found, originals: [...found.originals, UMBRELLA] } : found;
  if (found.originals.length === 0)
    throw new CommandError('this cluster has no CRD of an operator that Plinth replaces');
  const nameOf = (flag: string) => flag.split('=')[0];
  const inherited = survey.originals.flatMap((original) => flagsFor(original, survey));
  const flags = [...inherited.filter((flag) => !given.map(nameOf).includes(nameOf(flag))), ...given];
  const forecast = await rehearse(cluster, survey, (await appFlags(cluster, flags)).flags);
  const { objects, restarts, notReady, assumptions } = forecast;
  return {
    operators: operatorsIn(survey),
    inTheWay: [...runningOriginals(survey), ...webhooksInTheWay(survey), ...crdsInTheWay(survey)],
    ignoredKinds: survey.kinds
      .filter(({ isKnown }) => !isKnown)
      .map(({ kind, objects: stored }) => ({ kind: kind.kind, objects: stored.length })),
    objects,
    restarts,
    notReady,
    assumptions,
    losses: [
      ...(novaRunsPlacement(survey)
        ? [`${NOVA} runs Placement's controller, and stopping it leaves Nova without an operator`]
        : []),
      ...lossesOf(survey, forecast),
    ],
    steps: stepsFor(survey, flags),
  };
}

function showOperator({ original, deployment, isRunning }: Operator): string {
  if (!deployment) return `${original}: no Deployment of it was found; stop it if it runs in another way`;
  return `${original} ${isRunning ? 'still runs' : 'is stopped'}: Deployment ${deployment}`;
}

function show(report: Report): string[] {
  const { operators, inTheWay, ignoredKinds, objects, restarts, notReady, assumptions, losses, steps } =
    report;
  return [
    ...section('Originals', operators.map(showOperator)),
    ...section(
      'In the way',
      inTheWay.map(({ object, why }) => printable(`${object}: ${why}`)),
    ),
    ...section(
      'Kinds that Plinth does not act on',
      ignoredKinds.map((each) => `${each.kind}: ${count(each.objects, 'object')}`),
    ),
    // Nearly every object gains labels or annotations, so the fields are left to the other formats.
    ...section(
      'Objects',
      objects.flatMap((change) => showChange({ ...change, fields: [] })),
    ),
    ...section('Pods that restart', restarts),
    ...section(
      'Not ready afterwards',
      notReady.map(({ object, message }) => `${object}: ${printable(message)}`),
    ),
    ...section('Assuming that', assumptions),
    ...section(
      'Steps',
      steps.flatMap(({ title, commands }, index) => [
        `${index + 1}. ${title}:`,
        ...commands.map((command) => `     ${printable(command)}`),
      ]),
    ),
    ...section('What would be lost', losses.map(printable)),
    losses.length === 0 ? 'Nothing would be lost.' : 'Settle these before you take over.',
  ];
}

/** Exits 1 if something would be lost, and 0 otherwise. */
export const takeover = (options: Options): Promise<number> =>
  withCluster(options, async (cluster) => {
    const report = await reportOn(cluster, options.appFlag ?? []);
    print(options.output, report, () => show(report));
    return report.losses.length > 0 ? 1 : 0;
  });
